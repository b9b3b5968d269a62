"""Run queries on a text: CQL patterns, and plain words."""
