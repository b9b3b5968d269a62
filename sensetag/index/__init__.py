"""The memory-mapped corpus index."""
