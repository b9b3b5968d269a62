"""Pure functions of the `annotation` package: no files, database or clock."""
