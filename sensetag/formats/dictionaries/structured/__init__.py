"""Dictionaries whose entries are trees: TEI, LIFT and Wiktionary."""
