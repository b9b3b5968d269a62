"""What corpus readers leave out, and the notes that report it.

A reader yields an `Omission` or a `BadRowError` among its items. Both can be pickled, so a job in a worker process
yields them in the same way.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sensetag.errors import BadFileError, BadRowError
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.corpora.word_counts import count_words
from sensetag.records.formatting import format_count

_MAX_NAMED_FILES = 5
_MIN_SENTENCE_WORDS = 10


class Omission(NamedTuple):
    """An amount of content that a reader left out. It is reported as "Left out {count} {unit}s {description}."."""

    description: str
    """Such as `in footnotes`. The counts of equal descriptions and units are summed."""
    unit_count: int
    unit: str = "word"


class OmissionLog:
    """Removes omissions and errors from a stream of items, and summarizes them."""

    def __init__(self, skip_bad_rows: bool) -> None:
        self._bad_rows = BadRowLog(skip_bad_rows)
        self._bad_files = BadRowLog(skip_bad_rows)
        self._counts: Counter[tuple[str, str]] = Counter()

    def filter_items(self, items: Iterable[Any]) -> Iterator[Any]:
        """Yield the other `items`. Raise the first `BadRowError` among them, unless bad rows are skipped."""
        for item in items:
            if isinstance(item, Omission):
                self._counts[item.unit, item.description] += item.unit_count
            elif isinstance(item, BadFileError):
                self._bad_files.report_row(item)
            elif isinstance(item, BadRowError):
                self._bad_rows.report_row(item)
            else:
                yield item

    def list_notes(self) -> list[str]:
        """Return the notes on skipped rows, skipped files and omitted content. The counts precede the errors."""
        row_notes = self._bad_rows.list_notes()
        notes = row_notes[:1]
        if file_errors := self._bad_files.messages:
            file_count = format_count(len(file_errors), "bad file")
            notes.append(f"Skipped {file_count}, except for any text that was read before the error.")
        phrases = [
            f"{format_count(unit_count, unit)} {description}"
            for (unit, description), unit_count in self._counts.items()
            if unit_count
        ]
        if phrases:
            notes.append(f"Left out {'; '.join(phrases)}.")
        return [*notes, *row_notes[1:], *file_errors[:_MAX_NAMED_FILES]]


def report_metadata_text(metadata: Mapping[str, str], min_word_count: int = _MIN_SENTENCE_WORDS) -> Iterator[Omission]:
    """Yield an omission for each value that is as long as a sentence: metadata is not indexed as text."""
    for name, value in metadata.items():
        if len(value) >= min_word_count and (word_count := count_words(value)) >= min_word_count:
            yield Omission(f"in {name!r}, which is only metadata", word_count)
