"""Records of the `evaluation` package."""
