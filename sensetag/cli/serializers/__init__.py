"""Convert records to `--json` objects. Keys are literals, so renaming a field does not change the output."""
