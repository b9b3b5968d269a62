"""Commands that create a project, attach its sources and change its settings."""

from pathlib import Path
from typing import Any

import click

import sensetag
from sensetag.cli.common import output, sense_questions
from sensetag.cli.common.arguments import (
    combine_options,
    encoding_option,
    json_option,
    language_option,
    project_argument,
)
from sensetag.cli.common.previews import open_without_backup, print_preview, table_options
from sensetag.cli.serializers.tagging import serialize_anchoring, serialize_proposal_settings
from sensetag.inventory.records import AmbiguousSensesError
from sensetag.setup.records import AttachReport

_source_options = combine_options(
    click.option("--corpus", metavar="INDEX", help="A corpus index."),
    click.option("--frequencies", metavar="FILE", help="A frequency list, instead of a corpus."),
    click.option("--word-classes", metavar="s=n,g=v,…", help="The class of each of that list's suffixes or labels."),
    click.option("--inventory", metavar="wordnet|wn:ID|FILE|FOLDER", help="The dictionary."),
    click.option("--polysemy", metavar="wordnet|FILE|FOLDER|none", help="Count senses from another source."),
    click.option("--axis", metavar="FILE|none", help="A table of lemmas' levels on a further axis of the grid."),
    click.option("--axis-column", metavar="NAME", help="The column of that table that holds the levels."),
    language_option,
    table_options,
    encoding_option,
)

_MAX_LISTED_LINES = 20


def _print_sources(project: sensetag.Project, as_json: bool, report: AttachReport | None = None) -> None:
    info = project.info()
    output.print_warnings(report.notes if report else project.creation_notes)
    dictionary_name = None
    dictionary_summary = ""
    if dictionary := info.dictionary:
        output.print_warnings(dictionary.notes)
        dictionary_name = f"{dictionary.name} {dictionary.version}"
        if dictionary.lemmas:
            dictionary_summary = dictionary.summary
    row = {"project": str(project.path), "corpus": info.corpus or info.frequency_list, "dictionary": dictionary_name}
    document: dict[str, Any] = dict(row)
    document["language"] = info.language
    sections: list[output.Section] = [[row], dictionary_summary]
    if coverage := report.coverage if report else project.coverage():
        output.print_warnings([coverage.warning] if coverage.warning else [])
        document["coverage"] = {
            "lemmas": coverage.lemma_count,
            "found": coverage.found_count,
            "cause": coverage.cause,
            "missing_examples": coverage.missing_examples,
        }
    if report and report.lines and report.lines.summary:
        missing_rows = [line._asdict() for line in report.lines.missing_lines]
        document["lines"] = report.lines._asdict() | {"missing_lines": missing_rows}
        sections.append(report.lines.summary)
        if missing_rows:
            sections += ["Not found:", missing_rows[:_MAX_LISTED_LINES]]
        if omitted_rows := missing_rows[_MAX_LISTED_LINES:]:
            sections.append(f"… and {len(omitted_rows):,} more; see --json.")
    if report and report.senses:
        output.print_warnings(report.senses.notes)
        document["senses"] = sense_questions.serialize_changes(report.senses)
        sections += sense_questions.format_changes(report.senses)
    output.print_result(as_json, document, *sections)


def _preview_inventory(sources: dict[str, Any], as_json: bool, project_path: str | None = None) -> None:
    """Print the preview of `--inventory`, as it would be read for the project at `project_path` or for a new one."""
    if not sources["inventory"]:
        raise click.UsageError("--preview shows a dictionary. Give --inventory too.")
    options = {name: sources[name] for name in ("columns", "header", "skip_bad_rows", "encoding")}
    if project_path:
        with open_without_backup(project_path) as project:
            options |= {"replaces": project.info().dictionary, "language": project.language}
    if sources["corpus"]:
        options["language"] = sensetag.Corpus(sources["corpus"]).language
    if sources["language"]:
        options["language"] = sources["language"]
    with output.show_progress() as progress:
        preview = sensetag.preview_dictionary(sources["inventory"], progress=progress, **options)
    print_preview(preview, as_json)


@click.command("new")
@project_argument
@_source_options
@json_option
def create_project(project_path: str, preview_only: bool, as_json: bool, **sources: Any) -> None:
    """Create a project."""
    if preview_only:
        _preview_inventory(sources, as_json)
        return
    with output.show_progress() as progress:
        project = sensetag.Project.new(project_path, progress=progress, **sources)
    with project:
        _print_sources(project, as_json)


@click.command("attach")
@project_argument
@_source_options
@click.option("--map", "sense_map", metavar="FILE", help="A table of lemma, old id and new id, `keep` or `retire`.")
@click.option("--write-map", "map_output", metavar="FILE", help="Write any uncertain senses to a new map, to edit.")
@json_option
def attach_sources(
    project_path: str, map_output: str | None, preview_only: bool, as_json: bool, **sources: Any
) -> None:
    """Set, replace or relocate a project's sources.

    With a changed dictionary, each tag follows its sense. If a successor is uncertain, nothing is changed: the
    command prints its questions and a map to edit and pass as --map, and exits with 1.
    """
    if preview_only:
        _preview_inventory(sources, as_json, project_path)
        return
    with sensetag.Project(project_path) as project:
        try:
            with output.show_progress() as progress:
                report = project.attach(progress=progress, **sources)
        except AmbiguousSensesError as error:
            sense_questions.report_questions(error, Path(map_output) if map_output else None, as_json)
            raise
        _print_sources(project, as_json, report)


@click.command("semcor")
@project_argument
@json_option
def create_semcor_project(project_path: str, as_json: bool) -> None:
    """Create a project of SemCor's text and tags. Its dictionary is WordNet 3.0."""
    with output.show_progress() as progress:
        project = sensetag.Project.semcor_study(project_path, progress=progress)
    with project:
        _print_sources(project, as_json)


@click.command("guidelines")
@project_argument
@click.argument("lemma", required=False)
@click.option("--set", "new_text", metavar="TEXT", help="Replace the guidelines.")
@json_option
def edit_guidelines(project_path: str, lemma: str | None, new_text: str | None, as_json: bool) -> None:
    """Show or set the guidelines for one lemma or for all."""
    with sensetag.Project(project_path) as project:
        if new_text is not None:
            project.set_guidelines(new_text, lemma)
        guidelines = project.guidelines(lemma)
    output.print_result(as_json, {"guidelines": guidelines}, guidelines or "There are none.")


@click.command("proposals")
@project_argument
@click.option("--on/--off", "enabled", default=None, help="Whether rules and suggestions propose senses.")
@click.option(
    "--hide", "hidden_share", type=float, metavar="SHARE", help="The proportion of suggestions hidden; initially 0.05."
)
@click.option("--encoder", metavar="english|multilingual|FOLDER|none", help="A named model is downloaded.")
@json_option
def configure_proposals(project_path: str, as_json: bool, **settings: Any) -> None:
    """Show or set how senses are proposed. Also report the anchoring check."""
    with sensetag.Project(project_path) as project:
        with output.show_progress() as progress:
            project.set_proposals(progress=progress, **settings)
        settings_row = serialize_proposal_settings(project.info().proposals)
        anchoring = project.anchoring()
    json_rows = [serialize_anchoring(statistics) for statistics in anchoring]
    table_rows = [{**row, "annotator": row["annotator"] or "(everyone)"} for row in json_rows]
    document = {**settings_row, "anchoring": json_rows}
    overall_verdict = anchoring[0].verdict
    output.print_result(as_json, document, [settings_row], output.BLANK_LINE, table_rows, overall_verdict)


SETUP_COMMANDS = [create_project, attach_sources, create_semcor_project]
SETTINGS_COMMANDS = [edit_guidelines, configure_proposals]
