"""Pure functions of the `dominance` package: no files, database or clock."""
