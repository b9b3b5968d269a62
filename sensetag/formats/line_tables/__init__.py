"""Tables of lines: the keyword in its own column, at an offset, or marked in a sentence."""
