"""Readers and writers of file formats, one format per module."""
