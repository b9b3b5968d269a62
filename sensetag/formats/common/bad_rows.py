"""The policy for a row that a reader cannot parse: refuse the file, or skip the row and report it."""

import re

from sensetag.errors import BadRowError

_MAX_NAMED_ROWS = 5


def is_skipped_row_summary(note: str) -> bool:
    """Return whether `note` is the first of those that `BadRowLog.list_notes` returns."""
    return re.match(r"Skipped [\d,]+ bad row", note) is not None


class BadRowLog:
    """Collects the errors of skipped rows. If `should_skip` is false, the first error is raised instead."""

    def __init__(self, should_skip: bool = False) -> None:
        self.should_skip = should_skip
        self.messages: list[str] = []

    def report_row(self, error: BadRowError) -> None:
        """Record `error`, or raise it if rows may not be skipped."""
        if not self.should_skip:
            raise error
        self.messages.append(str(error))

    def list_notes(self) -> list[str]:
        """Return the count of skipped rows, followed by the first rows' errors. Empty if none was skipped."""
        row_count = len(self.messages)
        if not row_count:
            return []
        summary = "Skipped 1 bad row." if row_count == 1 else f"Skipped {row_count:,} bad rows."
        if row_count > _MAX_NAMED_ROWS:
            summary += f" The first {_MAX_NAMED_ROWS} are listed."
        return [summary, *self.messages[:_MAX_NAMED_ROWS]]
