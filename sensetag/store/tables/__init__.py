"""The SQL for each of the project file's tables."""
