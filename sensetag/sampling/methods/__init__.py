"""Pure functions of the `sampling` package: no files, database or clock."""
