"""Commands that query a corpus index."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import build_where_option, json_option
from sensetag.cli.serializers.corpus import serialize_collocate
from sensetag.corpus.records import DEFAULT_WINDOW_TOKENS
from sensetag.errors import QueryWarning


@contextmanager
def _print_query_warnings() -> Iterator[None]:
    """Print the warnings of the block on stderr, without Python's source locations."""
    with warnings.catch_warnings(record=True, action="always", category=QueryWarning) as caught_warnings:
        yield
    output.print_warnings(str(warning.message) for warning in caught_warnings)


def _parse_window(context: click.Context, option: click.Parameter, text: str) -> tuple[int, int]:
    """Parse `N` or `BEFORE,AFTER` into the numbers of tokens before and after a hit."""
    match = re.fullmatch(r"(\d{1,9})(?:,(\d{1,9}))?", text.replace(" ", ""))
    if match is None:
        raise click.BadParameter(f"expected N or BEFORE,AFTER, not {text!r}.")
    before, after = match.groups()
    return int(before), int(after or before)


_index_argument = click.argument("index_path", metavar="INDEX")
_where_option = build_where_option("A subcorpus, such as genre=news.")
_class_option = click.option("--class", "word_class", metavar="n|v|a|r", help="Only lemmas of this word class.")
_window_option = click.option(
    "--window",
    default=str(DEFAULT_WINDOW_TOKENS),
    show_default=True,
    metavar="N|BEFORE,AFTER",
    callback=_parse_window,
    help="A collocate's maximum distance in tokens, within the sentence.",
)


@click.command("frequencies")
@_index_argument
@click.option("--top", "limit", type=click.IntRange(1), metavar="N", help="Only the N most frequent.")
@click.option("--all", "everything", is_flag=True, help="Include words outside the four word classes.")
@_class_option
@click.option("--containing", default="", metavar="TEXT", help="Only lemmas that contain this text.")
@_where_option
@click.option("--multiwords", "project_path", metavar="PROJECT", help="Add this project's dictionary's multiwords.")
@json_option
def list_frequencies(
    index_path: str, limit: int | None, project_path: str | None, as_json: bool, **options: Any
) -> None:
    """List a corpus's lemmas by frequency."""
    multiwords = []
    if project_path:
        with sensetag.Project(project_path) as project:
            multiwords = project.multiwords()
    lemma_counts = sensetag.Corpus(index_path).frequencies(limit, multiwords=multiwords, **options)
    rows = [{"lemma": lemma, "frequency": frequency} for lemma, frequency in lemma_counts]
    output.print_result(as_json, {"lemmas": rows}, rows)


@click.command("kwic")
@_index_argument
@click.argument("query", metavar="CQL")
@click.option("--lines", type=click.IntRange(0), default=20, show_default=True, help="The number of lines to print.")
@click.option("--seed", type=int, help="Print random lines, not the first.")
@click.option("--sort", metavar="ORDER", help="Such as keyword, L1, R2 or R1:pos. With --seed, sorts the sample.")
@click.option("--skip", type=click.IntRange(0), default=0, metavar="N", help="Start after N lines, for the next page.")
@_where_option
@click.option("--near", metavar="LEMMA", help="Only hits with this collocate.")
@_window_option
@click.option(
    "--context", "context_tokens", type=click.IntRange(0), default=12, show_default=True, help="Tokens on each side."
)
@json_option
def search_corpus(index_path: str, context_tokens: int, as_json: bool, **options: Any) -> None:
    """Search a corpus with CQL, plain words or a lemma."""
    with _print_query_warnings(), output.show_progress() as progress:
        concordance = sensetag.Corpus(index_path).kwic(progress=progress, **options)
    json_rows = []
    table_rows = []
    for line in concordance.lines:
        row = {"id": line.id, **output.build_context_columns(line, context_tokens)}
        json_rows.append({**row, "document": line.document.id, "metadata": line.document.metadata})
        table_rows.append(output.truncate_context(row))
    document = {"hits": concordance.hits, "lines": json_rows}
    output.print_result(as_json, document, table_rows, f"{concordance.hits:,} hits")


@click.command("collocates")
@_index_argument
@click.argument("lemma")
@_window_option
@click.option("--top", "limit", type=click.IntRange(1), default=100, show_default=True, help="The number to list.")
@_class_option
@click.option("--least", type=click.IntRange(1), default=1, metavar="N", help="The minimum co-occurrence count.")
@_where_option
@json_option
def list_collocates(index_path: str, as_json: bool, **options: Any) -> None:
    """List the collocates of a lemma or CQL query, by logDice."""
    with _print_query_warnings(), output.show_progress() as progress:
        collocates = sensetag.Corpus(index_path).collocates(progress=progress, **options)
    json_rows = [serialize_collocate(collocate) for collocate in collocates]
    table_rows = [{**row, "log_dice": f"{row['log_dice']:8.2f}"} for row in json_rows]
    output.print_result(as_json, {"collocates": json_rows}, table_rows or "No collocates.")


COMMANDS = [list_frequencies, search_corpus, list_collocates]
