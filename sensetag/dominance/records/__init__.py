"""Records of the `dominance` package."""
