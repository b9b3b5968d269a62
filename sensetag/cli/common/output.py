"""Command output: tables or JSON on stdout, and warnings and progress bars on stderr."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from sensetag.progress import Progress
from sensetag.records.text import layout

if TYPE_CHECKING:
    from sensetag.records.tags import Change
    from sensetag.records.text.lines import Line

type Row = Mapping[str, Any]
"""A table row, keyed by column heading."""

type Section = str | Sequence[Row]
"""A piece of text output: a message or a table."""

BLANK_LINE = " "
"""A section that prints as a blank line. An empty section is omitted."""

_UNPRINTABLE_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Controls, line separators, surrogates, and the direction controls that would reorder a table's other cells."""
_PROGRESS_FORMAT = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}"
_PROGRESS_DELAY_SECONDS = 0.5
_TERMINAL_REFRESH_SECONDS = 0.1
_REDIRECTED_REFRESH_SECONDS = 5


def print_warnings(warnings: Iterable[str]) -> None:
    """Print each warning on stderr."""
    for warning in warnings:
        click.echo(warning, err=True)


def print_result(as_json: bool, document: Mapping[str, Any], *sections: Section) -> None:
    """Print `document` as JSON if `as_json` is set, and otherwise the non-empty `sections` as text."""
    if as_json:
        click.echo(json.dumps(document))
    else:
        click.echo("\n".join(_format_section(section) for section in sections if section))


def print_change(change: Change | None, as_json: bool, prefix: str = "Done") -> None:
    """Print the result of an undoable action. `change` is None if there was nothing to undo or redo."""
    if change is None:
        print_result(as_json, {"action": None, "lines": 0}, "There is nothing to do.")
        return
    document = {"action": change.label, "lemma": change.lemma, "lines": len(change.tags)}
    print_result(as_json, document, f"{prefix}: {change.label} ({change.lemma}).")


def _format_section(section: Section) -> str:
    return section if isinstance(section, str) else _format_table(section)


def _format_table(rows: Sequence[Row]) -> str:
    columns = [_format_column(key, rows) for key in rows[0]]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def _format_column(key: str, rows: Sequence[Row]) -> list[str]:
    """Return a column's heading, rule and cells, padded to one width. Numbers and left contexts are right-aligned."""
    heading = key.replace("_", " ")
    cells = [_format_cell(row[key]) for row in rows]
    width = max(map(len, [heading, *cells]))
    is_numeric = any(type(row[key]) in (int, float) for row in rows)
    pad_text = str.rjust if is_numeric or key == "left" else str.ljust
    return [pad_text(text, width) for text in (heading, "-" * width, *cells)]


def _format_cell(value: object) -> str:
    """Format one table cell. A float is a proportion, and is shown as a percentage."""
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.1%}"
        case list() | tuple():
            return _replace_unprintable(" | ".join(value))
        case _:
            return _replace_unprintable(str(value))


def _replace_unprintable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNPRINTABLE_CHARACTER.sub(" ", text)


def build_context_columns(line: Line, token_count: int | None = None) -> dict[str, Any]:
    """Return a line's text, with at most `token_count` tokens on each side, both in three parts and with offsets."""
    text, spans = line.compute_text_and_spans(token_count)
    start, stop = layout.compute_hull(spans)
    left = text[:start].strip()
    right = text[stop:].strip()
    return {"left": left, "keyword": text[start:stop], "right": right, "text": text, "spans": spans}


def truncate_context(row: Row, max_length: int = 45) -> dict[str, Any]:
    """Return the table row for `row`, whose `left` and `right` columns have at most `max_length` characters.

    The spans of a discontinuous keyword are in brackets.
    """
    table_row = {**row, "left": row["left"][-max_length:], "right": row["right"][:max_length]}
    del table_row["text"]
    spans = table_row.pop("spans")
    if len(spans) > 1:
        start, _ = layout.compute_hull(spans)
        table_row["keyword"] = layout.bracket_spans(row["keyword"], layout.shift_spans(spans, -start))
    return table_row


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Yield a progress callback that draws a bar on stderr once the operation has run for half a second."""
    from tqdm import tqdm

    refresh_seconds = _TERMINAL_REFRESH_SECONDS if sys.stderr.isatty() else _REDIRECTED_REFRESH_SECONDS
    with tqdm(
        total=1,
        bar_format=_PROGRESS_FORMAT,
        delay=_PROGRESS_DELAY_SECONDS,
        leave=False,
        miniters=0,
        mininterval=refresh_seconds,
    ) as progress_bar:

        def update_bar(stage: str, proportion: float) -> None:
            progress_bar.set_description_str(stage, refresh=False)
            progress_bar.n = min(proportion, 1)
            progress_bar.update(0)

        yield update_bar
