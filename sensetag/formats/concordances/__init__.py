"""Readers of concordances exported by other tools. `concordance_exports` detects the layout."""
