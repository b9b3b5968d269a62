"""Import concordance lines and their tags into a project."""
