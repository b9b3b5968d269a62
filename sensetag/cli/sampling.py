"""Commands that design and draw the sample."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import MetadataPairs, build_where_option, json_option, project_argument
from sensetag.cli.serializers.sampling import (
    serialize_cell,
    serialize_cell_progress,
    serialize_lexicon_entry,
    serialize_override,
    serialize_round,
    serialize_sample,
)
from sensetag.files import protected_paths
from sensetag.records.formatting import format_count

if TYPE_CHECKING:
    from sensetag.records.sampling import CellProgress, FilledGrid, SamplingOverride, SamplingRound
    from sensetag.sampling.records import Sample

_scheme_option = click.option(
    "--scheme", metavar="FILE|kilgarriff-1997|scaled", help="By default the project's scheme, initially scaled."
)
_reason_option = click.option("--reason", required=True, help="The reason to record in the sampling log.")


def _print_grid(grid: FilledGrid, as_json: bool, progress_by_cell: Mapping[str, CellProgress] | None = None) -> None:
    rows = []
    for cell in grid.cells:
        row = serialize_cell(cell)
        if progress_by_cell:
            row |= serialize_cell_progress(progress_by_cell.get(cell.name))
        rows.append(row)
    document = {"total_lines": grid.total_lines, "cells": rows, "shortfalls": grid.shortfalls}
    summary = f"{format_count(grid.total_lines, 'line')} in all. {grid.scheme.draw.summary}."
    output.print_result(as_json, document, rows, summary, *grid.shortfalls)


def _print_sample(sample: Sample, as_json: bool, *, list_lemmas: bool) -> None:
    output.print_warnings(f"Shortfall in {shortfall}" for shortfall in sample.shortfalls)
    document = serialize_sample(sample)
    table_rows = document["lemmas"] if list_lemmas else []
    output.print_result(as_json, document, table_rows, sample.summary)


@click.command("grid")
@project_argument
@_scheme_option
@click.option("--cell", "cell_name", metavar="NAME", help="List this cell's lemmas.")
@click.option("--progress", "with_progress", is_flag=True, help="Add each cell's progress, agreement and dominance.")
@json_option
def show_grid(project_path: str, scheme: str | None, cell_name: str | None, with_progress: bool, as_json: bool) -> None:
    """Show the lexicon on the grid of frequency by polysemy."""
    with sensetag.Project(project_path) as project:
        grid = project.grid(scheme)
        if cell_name:
            rows = [serialize_lexicon_entry(entry) for entry in grid.get_cell(cell_name).members]
            output.print_result(as_json, {"lemmas": rows}, rows)
        elif with_progress:
            _print_grid(grid, as_json, project.board(grid.scheme))
        else:
            _print_grid(grid, as_json)


def _parse_band_counts(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d+)\s*[x×,]\s*(\d+)", text.strip().lower())
    if match is None:
        raise click.BadParameter(f"expected frequency bands by polysemy bands, such as 5x3, not {text!r}.")
    return int(match[1]), int(match[2])


@click.command("scheme")
@project_argument
@_scheme_option
@click.option("--classes", metavar="n,v,a,r|all", help="A grid for each of these word classes.")
@click.option(
    "--bands", metavar="4x4", callback=_parse_band_counts, help="The numbers of frequency and polysemy bands."
)
@click.option("--by", "frequency_by", type=click.Choice(["rank", "count"]), help="How frequency bands are defined.")
@click.option("--lemmas", type=click.IntRange(1), help="Propose quotas for this many lemmas.")
@click.option("--lines", type=click.IntRange(1), help="Propose quotas for this many lines.")
@click.option("--hours", type=click.FloatRange(0, 1e6, min_open=True), help="Propose quotas for this many hours.")
@click.option("--lines-per-hour", type=click.FloatRange(1, 1e6), help="By default the project's own rate, or 360.")
@build_where_option("Sample a subcorpus.")
@click.option("--whole-corpus", is_flag=True, help="Stop sampling a subcorpus.")
@click.option("--spread", metavar="FIELD", help='Draw lines evenly across a field; "" clears it.')
@click.option("--skip-duplicates/--keep-duplicates", default=None, help="Whether duplicate lines are skipped.")
@click.option("--reserves", type=float, metavar="SHARE", help="The proportion of reserve lines; initially 0.1.")
@click.option("--save", "output_path", metavar="FILE", help="Also write the scheme as TOML.")
@json_option
def revise_scheme(
    project_path: str,
    classes: str | None,
    where: MetadataPairs,
    whole_corpus: bool,
    output_path: str | None,
    as_json: bool,
    **changes: Any,
) -> None:
    """Revise the project's sampling scheme, without drawing."""
    if changes["lines"] and changes["hours"]:
        raise click.UsageError("Give --lines or --hours, not both.")
    if classes:
        changes["classes"] = classes.split(",")
    if whole_corpus:
        changes["where"] = ()
    elif where:
        changes["where"] = where
    if output_path:
        # A refused output must not leave the project's scheme revised.
        if changes["scheme"]:
            protected_paths.register_input(changes["scheme"])
        protected_paths.require_unprotected_path(Path(output_path))
    with sensetag.Project(project_path) as project:
        grid = project.revise_scheme(**changes)
        _print_grid(grid, as_json)
        if output_path:
            project.save_scheme(output_path)


@click.command("sample")
@project_argument
@click.option("--seed", type=int, help="The same seed gives the same sample. By default the last one, or 1.")
@_scheme_option
@click.option("--top-up", is_flag=True, help="Keep the sample, and add what the scheme still requires.")
@json_option
def draw_sample(project_path: str, seed: int | None, scheme: str | None, top_up: bool, as_json: bool) -> None:
    """Draw lemmas from the grid, then their lines. Every tag is kept."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        sample = project.sample(seed, scheme, top_up=top_up, progress=progress)
    _print_sample(sample, as_json, list_lemmas=True)


def _print_override_result(sample: Sample | None, as_json: bool) -> None:
    """Print the sample after an override. `sample` is None before the first draw."""
    if sample:
        _print_sample(sample, as_json, list_lemmas=False)
    else:
        output.print_result(as_json, {"lemmas": []}, "Logged. It applies to any imported lines now, and to each draw.")


@click.command("pin")
@project_argument
@click.argument("lemma")
@_reason_option
@json_option
def pin_lemma(project_path: str, lemma: str, reason: str, as_json: bool) -> None:
    """Add a lemma to the sample, marked as not random."""
    with sensetag.Project(project_path) as project:
        sample = project.pin(lemma, reason)
        _print_override_result(sample, as_json)


@click.command("exclude")
@project_argument
@click.argument("lemma")
@_reason_option
@json_option
def exclude_lemma(project_path: str, lemma: str, reason: str, as_json: bool) -> None:
    """Exclude a lemma from the sample."""
    with sensetag.Project(project_path) as project:
        sample = project.exclude(lemma, reason)
        _print_override_result(sample, as_json)


@click.command("replace")
@project_argument
@click.argument("lemma")
@_reason_option
@json_option
def replace_lemma(project_path: str, lemma: str, reason: str, as_json: bool) -> None:
    """Exclude a drawn lemma, and draw another from its cell."""
    with sensetag.Project(project_path) as project:
        sample = project.replace(lemma, reason)
        _print_override_result(sample, as_json)


@click.command("release")
@project_argument
@click.argument("lemma")
@_reason_option
@json_option
def release_lemma(project_path: str, lemma: str, reason: str, as_json: bool) -> None:
    """Cancel a lemma's pin or exclusion."""
    with sensetag.Project(project_path) as project:
        sample = project.release(lemma, reason)
        _print_override_result(sample, as_json)


def _print_sampling_log(rounds: Sequence[SamplingRound], overrides: Sequence[SamplingOverride], as_json: bool) -> None:
    json_rows = [serialize_round(sampling_round) for sampling_round in rounds]
    table_rows = []
    for row in json_rows:
        table_row = {key: row[key] for key in ("number", "kind", "seed", "time")}
        table_row["lemmas"] = len(row["lemmas"])
        table_rows.append(table_row)
    override_rows = [serialize_override(override) for override in overrides]
    document = {"rounds": json_rows, "choices": override_rows}
    output.print_result(as_json, document, table_rows or "Nothing has been drawn.", output.BLANK_LINE, override_rows)


@click.command("rounds")
@project_argument
@click.option(
    "--round", "round_number", type=int, metavar="N", help="List that round's lemmas and inclusion probabilities."
)
@json_option
def list_rounds(project_path: str, round_number: int | None, as_json: bool) -> None:
    """Show the log of draws, top-ups and overrides."""
    with sensetag.Project(project_path) as project:
        rounds = project.rounds()
        overrides = project.choices()
    if round_number is None:
        _print_sampling_log(rounds, overrides, as_json)
        return
    if not 1 <= round_number <= len(rounds):
        round_count = format_count(len(rounds), "round")
        raise click.ClickException(f"There is no round {round_number}. The project has {round_count}.")
    document = serialize_round(rounds[round_number - 1])
    output.print_result(as_json, document, document["lemmas"])


COMMANDS = [show_grid, revise_scheme, draw_sample, pin_lemma, exclude_lemma, replace_lemma, release_lemma, list_rounds]
