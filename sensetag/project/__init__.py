"""The open project file, its backups, and utilities that several features share."""
