"""Helpers that inspect a corpus preview."""


def list_texts(preview):
    return [line.text for line in preview.lines]


def list_documents(preview):
    """Return the metadata of each document, by its id."""
    return {line.document.id: line.document.metadata for line in preview.lines}
