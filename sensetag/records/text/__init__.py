"""Records of corpus text: lines, tokens, tag sets and reader options."""
