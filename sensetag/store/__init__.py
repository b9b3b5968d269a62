"""All the SQL, as named functions over a `sqlite_utils.Database`."""
