"""Readers that convert corpus files to blocks of tokens. `corpus_files` is the entry point."""
