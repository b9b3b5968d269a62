"""Protection of an open project file: logging its writes, finding lost work, and upgrading it atomically."""
