"""The project's sense inventory: dictionaries and wordnets."""
