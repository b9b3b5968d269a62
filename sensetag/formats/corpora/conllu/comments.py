"""The comments of CoNLL-U that describe a sentence or a document."""

import re
from collections.abc import Iterable

from sensetag.records.text.lines import Document

DOCUMENT_COMMENT_PATTERN = r"^#\s*(newdoc|meta::)"
TEXT_COMMENT_PATTERN = r"^#\s*text\s*=\s*"
"""Matches the part of the comment that precedes the sentence's text."""
SENTENCE_ID_COMMENT_PATTERN = r"^#\s*sent_id\s*=\s*"

_DOCUMENT_COMMENT = re.compile(DOCUMENT_COMMENT_PATTERN)
_NEWDOC_COMMENT = re.compile(r"#\s*newdoc(\s*$|[\s_.:]+id\b)")
_COMMENT = re.compile(r"#\s*(newdoc(?:[\s_.:]+|\b)|meta::)?([^=]*)=?(.*)")
_SENTENCE_FIELD = re.compile(r"sent|newpar|text(?:_|$)")


def is_document_comment(line: str) -> bool:
    """Return whether `line` starts a document or gives its metadata."""
    return bool(_DOCUMENT_COMMENT.match(line))


def is_newdoc_comment(line: str) -> bool:
    """Return whether `line` starts a document."""
    return bool(_NEWDOC_COMMENT.match(line))


def parse_document_comments(comments: Iterable[str]) -> tuple[str | None, dict[str, str]]:
    """Return the id of the document that a sentence's `comments` start, or None, and their metadata.

    Metadata is `meta::x = …`, `newdoc x = …`, and any `x = …` between `newdoc` and the sentence's own comments.
    """
    document_id = None
    metadata = {}
    is_in_document_header = False
    for comment in comments:
        match = _COMMENT.match(comment)
        if not match:
            continue
        prefix, name, value = (group.strip() for group in match.groups(""))
        if prefix.startswith("newdoc") and (name == "id" or not value):
            document_id = value
            is_in_document_header = True
        elif not prefix and _SENTENCE_FIELD.match(name):
            is_in_document_header = False
        elif name and value and (prefix or (is_in_document_header and not name.startswith("global."))):
            metadata[name] = value
    return document_id, metadata


def format_document_comments(document: Document) -> list[str]:
    """Return the `newdoc` comment and the metadata comments of `document`."""
    comments = [f"# newdoc id = {document.id}" if document.id.strip() else "# newdoc"]
    comments += [f"# meta::{name} = {value}" for name, value in document.metadata.items()]
    return [" ".join(comment.split()) for comment in comments]
