"""Tokenizers and part-of-speech taggers for plain text."""
