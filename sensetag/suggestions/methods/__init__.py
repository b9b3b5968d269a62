"""Pure functions of the `suggestions` package: no files, database or clock."""
