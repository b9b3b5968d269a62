"""The types of the items that corpus readers yield."""

from collections.abc import Callable, Iterable

from sensetag.errors import BadRowError
from sensetag.formats.corpora.omissions import Omission
from sensetag.records.text.reader_options import Paragraph
from sensetag.records.text.tokens import TokenBlock

type ParsedItem = TokenBlock | Paragraph | Omission | BadRowError
"""Tokenized text, running text that a tagger has yet to process, or a report of what was left out.

A reader yields the error of a bad row, and continues without the row. `OmissionLog` raises or records the error.
"""

type CorpusItem = ParsedItem | Callable[[], Iterable[ParsedItem]]
"""A parsed item, or a job that a worker process can run to produce parsed items."""
