"""Turn key events into sense keys, on any keyboard layout."""
