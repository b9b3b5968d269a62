"""Sense-tagged CoNLL-U: its reader and its writer."""
