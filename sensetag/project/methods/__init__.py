"""Pure functions of the `project` package: no files, database or clock."""
