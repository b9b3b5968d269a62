"""Dictionary entries: their display text, their links, and wordnets."""
