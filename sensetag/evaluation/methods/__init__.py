"""Pure functions of the `evaluation` package: no files, database or clock."""
