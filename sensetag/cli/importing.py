"""The command that imports lines and tags."""

from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import encoding_option, json_option, language_option, project_argument
from sensetag.cli.common.previews import open_without_backup, print_preview, table_options

_PREVIEW_OPTIONS = ("lemma", "format", "columns", "header", "offsets", "skip_bad_rows", "encoding", "language")


@click.command("import")
@project_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--annotator", metavar="NAME", help="The annotator of the tags whose file names none.")
@click.option("--key", multiple=True, metavar="FILE", help="The lines' tags, as a Senseval or all-words key.")
@click.option("--sense-map", multiple=True, metavar="FILE", help="Which senses are subsenses of which.")
@click.option("--lemma", help="The lemma of the lines whose file names none.")
@click.option(
    "--format",
    metavar="table|concordance|senseval|unified|semcor|jsonl|conllu|cas",
    help="The files' format, if it is detected wrongly.",
)
@click.option("--replace", is_flag=True, help="Replace the annotator's earlier imported tags where the files differ.")
@click.option(
    "--independent",
    is_flag=True,
    help="Also import the rows that repeat this project's export: the annotator tagged them without seeing it.",
)
@language_option
@click.option("--offsets", metavar="UNIT,BASE,END", help="How a table counts, such as characters,1-based,inclusive.")
@table_options
@encoding_option
@json_option
def import_files(project_path: str, files: tuple[str, ...], preview_only: bool, as_json: bool, **options: Any) -> None:
    """Import lines and tags. The files may be tables, concordances or gold standards."""
    if preview_only:
        preview_options = {name: options[name] for name in _PREVIEW_OPTIONS}
        with open_without_backup(project_path) as project, output.show_progress() as progress:
            preview = project.preview_import(files, progress=progress, **preview_options)
        print_preview(preview, as_json)
        return
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        report = project.import_files(files, progress=progress, **options)
    output.print_warnings(report.warnings)
    unknown_senses = [{"lemma": lemma, "id": sense_id} for lemma, sense_id in report.unknown_senses]
    document = {
        "lines": report.lines,
        "tags": report.tags,
        "replaced": report.replaced,
        "unknown_senses": unknown_senses,
    }
    output.print_result(as_json, document, report.summary)


COMMANDS = [import_files]
