"""Commands that count, freeze and export the gold standard."""

from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import (
    POLICY_CHOICE,
    coarse_option,
    json_option,
    output_directory_option,
    overwrite_option,
    parse_split,
    policy_option,
    project_argument,
)
from sensetag.cli.serializers.gold import serialize_gold_counts, serialize_release
from sensetag.records.export import EXPORT_FORMATS
from sensetag.records.formatting import format_count
from sensetag.records.gold import GOLD_VERDICTS, format_conflict_note

_CONTEXT_TOKENS = 12


def _build_verdict_rows(project: sensetag.Project, verdict: str) -> list[output.Row]:
    """Return a row for each line that has this verdict."""
    rows: list[output.Row] = []
    for lemma, line_ids in project.counted_lines(verdict).items():
        line_filter = sensetag.LineFilter(ids=frozenset(line_ids))
        for tagged_line in project.lines(lemma, only=line_filter):
            line = tagged_line.line
            rows.append({"id": line.id, "lemma": lemma, **output.build_context_columns(line, _CONTEXT_TOKENS)})
    return rows


@click.command("gold")
@project_argument
@click.option("--policy", type=POLICY_CHOICE, help="Set what is gold where the lead has not ruled.")
@click.option("--list", "verdict", type=click.Choice(list(GOLD_VERDICTS)), help="List the lines in one count.")
@json_option
def count_gold_lines(project_path: str, policy: str | None, verdict: str | None, as_json: bool) -> None:
    """Count the gold lines and the excluded lines."""
    with sensetag.Project(project_path) as project:
        if policy:
            project.set_policy(policy)
        counts_row = {"policy": project.policy(), **serialize_gold_counts(project.gold_counts())}
        document = dict(counts_row)
        notes = []
        if conflict_count := len(project.conflicts()):
            notes.append(format_conflict_note(conflict_count))
            document["conflicts"] = conflict_count
        table_rows = []
        if verdict:
            line_rows = _build_verdict_rows(project, verdict)
            document["lines"] = line_rows
            table_rows = [output.truncate_context(row) for row in line_rows]
    output.print_result(as_json, document, table_rows, [counts_row], *notes)


@click.command("freeze")
@project_argument
@click.argument("name", required=False)
@json_option
def freeze_release(project_path: str, name: str | None, as_json: bool) -> None:
    """Store the gold standard as a named release. Then list the releases."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        if name is not None:
            project.freeze(name, progress=progress)
        rows = [serialize_release(release) for release in project.releases()]
    output.print_result(as_json, {"releases": rows}, rows or "There is no release yet. Name one to freeze it.")


@click.command("export")
@project_argument
@click.option("--format", "export_format", required=True, metavar="|".join(EXPORT_FORMATS))
@output_directory_option
@click.option("--release", metavar="NAME", help="A frozen release, instead of the current gold standard.")
@policy_option
@click.option(
    "--split",
    is_flag=False,
    flag_value="80,10,10",
    callback=parse_split,
    metavar="[80,10,10]",
    help="The proportions of train, dev and test.",
)
@click.option("--seed", type=int, default=1, show_default=True, help="For the split, and for WiC's pairs.")
@click.option("--raw", is_flag=True, help="Add every annotator's labels.")
@coarse_option
@click.option("--standoff", is_flag=True, help="Omit all corpus text and dictionary text.")
@overwrite_option
@json_option
def export_gold_standard(
    project_path: str, export_format: str, output_directory: str, as_json: bool, **options: Any
) -> None:
    """Write the gold standard, a manifest and a data card."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        report = project.export(export_format, output_directory, progress=progress, **options)
    file_names = [str(path) for path in report.files]
    heading = f"Wrote {format_count(report.lines, 'gold line')} to:"
    document = {"lines": report.lines, "files": file_names, "notes": list(report.notes)}
    output.print_result(as_json, document, heading, *file_names, *report.notes)


COMMANDS = [count_gold_lines, freeze_release, export_gold_standard]
