"""Commands for annotators."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import (
    MetadataPairs,
    annotator_option,
    build_where_option,
    json_option,
    project_argument,
)
from sensetag.cli.serializers.tagging import serialize_lemma_progress, serialize_sense, serialize_tagging_rate
from sensetag.records.roles import Role

if TYPE_CHECKING:
    from sensetag.records.desk import TaggedLine

_line_argument = click.argument("line_id", metavar="LINE_ID")
_history_annotator_option = click.option("--annotator", metavar="NAME", help="This annotator's actions.")
_lead_option = click.option("--lead", is_flag=True, help="The lead's rulings and revisions of senses.")


def _print_lines(
    tagged_lines: Sequence[TaggedLine], sheet: sensetag.Sheet | None, as_json: bool, footer: str = ""
) -> None:
    """Print lines with their tags. `sheet` supplies evidence and rule conflicts, and is None for the agreed tags."""
    json_rows = []
    table_rows = []
    for line, tag, proposal in tagged_lines:
        row = {
            "id": line.id,
            **output.build_context_columns(line),
            "senses": tag.senses,
            "suggestion": proposal.sense if proposal else None,
            "confidence": proposal.confidence if proposal else None,
            "evidence": sheet.evidence(line) if sheet else (),
        }
        details = {
            "origin": tag.origin or None,
            "proposed_by": proposal.origin if proposal else None,
            "note": tag.note,
            "unsure": tag.unsure,
            "example": tag.example,
            "metadata": line.document.metadata,
            "conflict": sheet.conflicts.get(line.id, []) if sheet else [],
        }
        json_rows.append({**row, **details})
        table_rows.append(output.truncate_context(row))
    output.print_result(as_json, {"lines": json_rows}, table_rows, footer)


@click.command("senses")
@project_argument
@click.argument("lemma")
@click.option("--add", "new_gloss", metavar="GLOSS", help="First add a sense that the entry lacks.")
@click.option("--name", default="", help="A short name for the added sense.")
@click.option("--annotator", metavar="NAME", help="Number the senses as this annotator sees them. Needed by --add.")
@json_option
def list_senses(
    project_path: str, lemma: str, new_gloss: str | None, name: str, annotator: str | None, as_json: bool
) -> None:
    """List a lemma's senses."""
    with sensetag.Project(project_path) as project:
        if new_gloss is not None:
            if annotator is None:
                raise click.UsageError("--add needs --annotator.")
            project.sheet(lemma, annotator).add_sense(new_gloss, name)
        senses = project.senses(lemma) if annotator is None else project.sheet(lemma, annotator).senses
    json_rows = [serialize_sense(sense) for sense in senses]
    table_rows = [
        {"number": position, "id": sense.id, "gloss": sense.gloss} for position, sense in enumerate(senses, 1)
    ]
    output.print_result(as_json, {"senses": json_rows}, table_rows)


@click.command("lines")
@project_argument
@click.argument("lemma")
@click.option("--annotator", metavar="NAME", help="Show this annotator's tags and proposals, not the agreed tags.")
@click.option("--sort", "order", default="random", metavar="ORDER", help="random, sense, keyword, L1, R2, R1:pos, ...")
@click.option("--sense", metavar="ID", help="Only lines with this sense.")
@click.option(
    "--origin", type=click.Choice(["typed", "rule", "suggestion", "imported"]), help="Only tags of this origin."
)
@click.option("--untagged", is_flag=True, help="Only untagged lines.")
@click.option("--unsure", is_flag=True, help="Only lines flagged as unsure.")
@click.option("--noted", is_flag=True, help="Only lines with a note.")
@build_where_option("Only lines with this metadata, such as genre=news.")
@click.option("--text", default="", help="Only lines with this text in the sentence or the note.")
@click.option("--pattern", metavar="CQL", help="Only lines that this pattern would match as a rule.")
@json_option
def list_lines(
    project_path: str,
    lemma: str,
    annotator: str | None,
    order: str,
    where: MetadataPairs,
    as_json: bool,
    **conditions: Any,
) -> None:
    """List a lemma's lines."""
    line_filter = sensetag.LineFilter(metadata=where, **conditions)
    with sensetag.Project(project_path) as project:
        if annotator is None:
            _print_lines(project.lines(lemma, None, order, line_filter), None, as_json)
        else:
            sheet = project.sheet(lemma, annotator, suggest=True)
            _print_lines(sheet.rows(order, line_filter), sheet, as_json)


@click.command("page")
@project_argument
@click.argument("lemma")
@click.option("--accept", is_flag=True, help="First accept the page that was last printed.")
@click.option("--size", type=click.IntRange(1), default=20, show_default=True, help="The number of lines.")
@annotator_option
@json_option
def show_page(project_path: str, lemma: str, accept: bool, size: int, annotator: str, as_json: bool) -> None:
    """Print the next untagged lines, grouped by proposal. Correct them with `tag`."""
    with sensetag.Project(project_path) as project:
        if accept:
            change = project.accept_page(lemma, annotator)
            output.print_warnings([f"Done: {change.label}."])
        sheet = project.sheet(lemma, annotator, suggest=True)
        page_lines = project.page(sheet, size)
        footer = "" if page_lines else f"{lemma} is finished."
        _print_lines(page_lines, sheet, as_json, footer)


@click.command("tag")
@project_argument
@_line_argument
@click.argument("senses", nargs=-1, metavar="SENSE...")
@click.option("--clear", is_flag=True, help="Make the line untagged.")
@annotator_option
@json_option
def tag_line(
    project_path: str, line_id: str, senses: tuple[str, ...], clear: bool, annotator: str, as_json: bool
) -> None:
    """Tag a line with sense ids or escapes.

    The escapes are U (no sense fits), P (proper name) and X (not this lemma).
    """
    if bool(senses) == clear:
        raise click.UsageError("Give one or more senses, or --clear.")
    with sensetag.Project(project_path) as project:
        change = project.tag(line_id, senses, annotator)
        output.print_change(change, as_json)


@click.command("phrase")
@project_argument
@_line_argument
@click.argument("sense_id", required=False, metavar="[SENSE]")
@click.option("--new", "new_phrase", nargs=2, metavar="PHRASE GLOSS", help="Use a sense that the dictionary lacks.")
@click.option("--annotator", metavar="NAME", help="Who is tagging. Needed by SENSE and --new.")
@json_option
def tag_phrase(
    project_path: str,
    line_id: str,
    sense_id: str | None,
    new_phrase: tuple[str, str] | None,
    annotator: str | None,
    as_json: bool,
) -> None:
    """Tag a line with a sense of a phrasal verb or idiom. With no sense, list those that fit."""
    if sense_id and new_phrase:
        raise click.UsageError("Give SENSE or --new, not both.")
    if (sense_id or new_phrase) and not annotator:
        raise click.UsageError("Tagging needs --annotator.")
    with sensetag.Project(project_path) as project:
        if sense_id and annotator:
            output.print_change(project.tag_phrase(line_id, sense_id, annotator), as_json)
        elif new_phrase and annotator:
            output.print_change(project.tag_new_phrase(line_id, *new_phrase, annotator), as_json)
        else:
            senses = project.list_phrase_senses(line_id)
            table_rows = [{"id": sense.id, "gloss": sense.gloss} for sense in senses]
            footer = "" if senses else "The dictionary has no phrase with this line's words. Use --new."
            output.print_result(as_json, {"senses": list(map(serialize_sense, senses))}, table_rows, footer)


@click.command("mark")
@project_argument
@_line_argument
@click.option("--note", metavar="TEXT", help="Replace the line's note.")
@click.option("--unsure/--sure", default=None, help="Set or clear the unsure flag.")
@click.option("--example/--no-example", default=None, help="Pin the line as an example of its sense.")
@annotator_option
@json_option
def mark_line(project_path: str, line_id: str, annotator: str, as_json: bool, **marks: Any) -> None:
    """Set a line's note, unsure flag or example pin."""
    with sensetag.Project(project_path) as project:
        change = project.mark(line_id, annotator, **marks)
        output.print_change(change, as_json)


def _select_history_author(annotator: str | None, lead: bool) -> str:
    """Return the name whose undo history to use. Exactly one of `annotator` and `lead` must be set."""
    if lead == (annotator is not None):
        raise click.UsageError("Give --annotator or --lead.")
    return annotator or Role.LEAD


@click.command("undo")
@project_argument
@_history_annotator_option
@_lead_option
@json_option
def undo_action(project_path: str, annotator: str | None, lead: bool, as_json: bool) -> None:
    """Reverse an annotator's last action, or the lead's."""
    author = _select_history_author(annotator, lead)
    with sensetag.Project(project_path) as project:
        change = project.undo(author)
        output.print_change(change, as_json, "Undone")


@click.command("redo")
@project_argument
@_history_annotator_option
@_lead_option
@json_option
def redo_action(project_path: str, annotator: str | None, lead: bool, as_json: bool) -> None:
    """Repeat the last undone action."""
    author = _select_history_author(annotator, lead)
    with sensetag.Project(project_path) as project:
        change = project.redo(author)
        output.print_change(change, as_json, "Redone")


@click.command("status")
@project_argument
@click.option("--annotator", metavar="NAME", help="Count only this annotator's tags.")
@json_option
def show_status(project_path: str, annotator: str | None, as_json: bool) -> None:
    """Show the tagging progress and rate."""
    with sensetag.Project(project_path) as project:
        statuses = project.status(annotator)
        completion_rows = project.completion() if annotator is None else []
        annotators = project.info().annotators
        tagging_rate = project.pace(annotator)
    rows = [serialize_lemma_progress(status) for status in statuses]
    line_count = sum(status.lines for status in statuses)
    tagged_count = sum(status.tagged for status in statuses)
    document = {
        "lemmas": rows,
        "lines": line_count,
        "tagged": tagged_count,
        "annotators": annotators,
        **serialize_tagging_rate(tagging_rate),
    }
    summary = f"{tagged_count:,} of {line_count:,} lines tagged"
    if annotator is None:
        awaiting_count = sum(row.awaiting for row in completion_rows)
        document["awaiting"] = awaiting_count
        document["finished"] = [row.lemma for row in completion_rows if row.finished]
        if awaiting_count:
            summary += f"; {awaiting_count:,} more await another annotator (`sensetag assign --clear` ends the wait)"
    output.print_result(as_json, document, rows, summary, tagging_rate.summary)


COMMANDS = [list_senses, list_lines, show_page, tag_line, tag_phrase, mark_line, undo_action, redo_action, show_status]
