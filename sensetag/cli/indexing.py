"""The command that indexes a corpus."""

from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import encoding_option, json_option, skip_bad_rows_option
from sensetag.cli.serializers.corpus import serialize_preview_tag, serialize_preview_token
from sensetag.corpus.records import CorpusPreviewResult
from sensetag.records.text.reader_options import CORPUS_FORMATS

_PREVIEW_LINE_COUNT = 3


def _print_preview(preview: CorpusPreviewResult, as_json: bool) -> None:
    output.print_warnings(preview.notes)
    json_lines = []
    sections: list[output.Section] = [preview.summary]
    for line in preview.lines:
        token_rows = [serialize_preview_token(token) for token in line.tokens]
        json_lines.append(
            {"document": line.document.id, "metadata": line.document.metadata, "text": line.text, "tokens": token_rows}
        )
        sections += [f"\n{line.about}\n{line.text}", token_rows]
    tag_rows = [serialize_preview_tag(tag) for tag in preview.tags]
    if tag_rows and not preview.tagset:
        sections += ["\nMap these tags to word classes with --tags:", tag_rows]
    document = {
        **preview.choices,
        "files": preview.files,
        "tagset": preview.tagset or None,
        "lines": json_lines,
        "tags": tag_rows,
    }
    output.print_result(as_json, document, *sections)


def _print_corpus_size(corpus: sensetag.Corpus, as_json: bool) -> None:
    output.print_warnings(corpus.notes)
    counts = {"tokens": corpus.token_count, "sentences": corpus.sentence_count, "documents": corpus.document_count}
    document = {**counts, "tagset": corpus.tagset or None}
    table_row = {**counts, "tags": corpus.tagset}
    output.print_result(as_json, document, [table_row])


@click.command("index")
@click.argument("files", nargs=-1, required=True, metavar="FILE_OR_FOLDER...")
@click.option("--out", "output_directory", metavar="INDEX", help="The index directory to write.")
@click.option("--preview", "preview_only", is_flag=True, help="Show how the first lines are read, and write nothing.")
@click.option("--language", default="en", show_default=True, help="A BCP 47 tag, such as de or pt-BR.")
@click.option("--format", metavar="FORMAT", help=f"One of {', '.join(CORPUS_FORMATS)}.")
@click.option("--columns", metavar="word,pos,lemma", help="A vertical file's columns; - skips one.")
@click.option("--document", metavar="NAME", help="The structure that marks a document in a vertical file.")
@click.option("--sentence", metavar="NAME", help="The structure that marks a sentence in a vertical file.")
@click.option("--text-column", metavar="HEADING", help="The table column or JSON field that holds the texts.")
@click.option("--tagger", metavar="nltk|none|PIPELINE", help="For plain text; a spaCy pipeline's name or directory.")
@click.option("--tags", metavar="FILE", help="A table of tag and class, for a custom tag set.")
@encoding_option
@skip_bad_rows_option
@json_option
def index_corpus(
    files: tuple[str, ...], output_directory: str | None, preview_only: bool, as_json: bool, **options: Any
) -> None:
    """Index a corpus.

    The files may be plain text, Word, HTML, PDF, tables, JSON Lines, verticals, CoNLL-U, BNC XML, TEI, SemCor,
    unified WSD XML or word/TAG text.
    """
    if preview_only:
        with output.show_progress() as progress:
            preview = sensetag.Corpus.preview(files, _PREVIEW_LINE_COUNT, progress=progress, **options)
        _print_preview(preview, as_json)
        return
    if not output_directory:
        raise click.UsageError("Missing option '--out'.")
    with output.show_progress() as progress:
        corpus = sensetag.Corpus.index(files, output_directory, progress=progress, **options)
    _print_corpus_size(corpus, as_json)


COMMANDS = [index_corpus]
