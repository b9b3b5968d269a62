"""Readers of dictionaries, wordnets and lemma lists."""
