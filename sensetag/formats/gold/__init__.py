"""Read and write sense-tagged lines, keys and systems' answers."""
