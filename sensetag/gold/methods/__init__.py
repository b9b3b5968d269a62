"""Pure functions of the `gold` package: they access no file, database or clock."""
