"""Pure functions of the `inventory` package: no files, database or clock."""
