"""Input files, atomic output, application paths, and thread and process pools."""
