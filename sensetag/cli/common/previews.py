"""The options that say how a dictionary or a line table is read, and the output of `--preview`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import combine_options, skip_bad_rows_option
from sensetag.records.table_options import SourcePreview

_MAX_CELL_LENGTH = 40

table_options = combine_options(
    click.option(
        "--columns", metavar="ROLE=COLUMN,...", help="A table's columns by heading or number, or its roles in order."
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether a table has a header row, if it is detected wrongly."
    ),
    skip_bad_rows_option,
    click.option(
        "--preview", "preview_only", is_flag=True, help="Show how the first rows are read, and write nothing."
    ),
)


@contextmanager
def open_without_backup(project_path: str) -> Iterator[sensetag.Project]:
    """Open a project for a preview, which writes nothing."""
    project = sensetag.Project(project_path)
    try:
        yield project
    finally:
        project.close(back_up=False)


def _truncate_cell(name: str, cell: str) -> str:
    if len(cell) <= _MAX_CELL_LENGTH:
        return cell
    return f"…{cell[-_MAX_CELL_LENGTH:]}" if name == "left" else f"{cell[:_MAX_CELL_LENGTH]}…"


def print_preview(preview: SourcePreview, as_json: bool) -> None:
    """Print the columns and the first rows. Exit with 1 afterwards if the file would be refused."""
    output.print_warnings(preview.notes)
    json_columns = []
    column_rows = []
    for number, column in enumerate(preview.layout.columns, 1):
        column_row = {"column": number, "heading": column.heading, "role": column.role}
        json_columns.append(column_row | {"examples": column.examples})
        column_rows.append(column_row | {"examples": _truncate_cell("examples", " | ".join(column.examples))})
    document = {
        "summary": preview.summary,
        "columns": json_columns,
        "roles": preview.layout.roles,
        "rows": preview.rows,
        "bad_rows": preview.bad_row_count,
        "problem": preview.problem or None,
    }
    sections: list[output.Section] = [preview.summary]
    if column_rows:
        sections += [output.BLANK_LINE, column_rows, f"Roles: {', '.join(preview.layout.roles)}"]
    if preview.rows:
        names = [name for name in preview.rows[0] if any(row[name] for row in preview.rows)]
        text_rows = [{name: _truncate_cell(name, row[name]) for name in names} for row in preview.rows]
        sections += [output.BLANK_LINE, text_rows]
    output.print_result(as_json, document, *sections)
    if preview.problem:
        raise click.ClickException(f"{preview.problem} {preview.remedy}".strip())
