"""Index, preview and search a corpus."""
