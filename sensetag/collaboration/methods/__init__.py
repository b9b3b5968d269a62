"""Pure functions of the `collaboration` package: no files, database or clock."""
