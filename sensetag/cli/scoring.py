"""Commands that score systems, store their answers and write the report."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import (
    combine_options,
    encoding_option,
    json_option,
    output_file_option,
    overwrite_option,
    parse_split,
    policy_option,
    project_argument,
)
from sensetag.cli.common.score_output import build_score_sections
from sensetag.cli.serializers.scoring import serialize_comparison, serialize_prediction_error, serialize_scores
from sensetag.evaluation.records.score_tables import format_answer
from sensetag.evaluation.records.scores import GRAINS, PARTITION_CHOICES

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

_KEY_ONLY_OPTIONS = ("sense_map", "train", "frequencies", "word_classes", "corpus", "inventory", "polysemy")
_PROJECT_ONLY_OPTIONS = ("release", "policy", "part", "split", "seed")

_gold_options = combine_options(
    click.option("--grain", type=click.Choice(GRAINS), help="By default coarse for a coarse export, else fine."),
    click.option("--release", metavar="NAME", help="A frozen release of the project."),
    policy_option,
    click.option(
        "--part",
        type=click.Choice(PARTITION_CHOICES),
        help="By default test once a split has been exported (dev if a system answered only that), else all.",
    ),
    click.option(
        "--split",
        callback=parse_split,
        metavar="80,10,10",
        help="The export's proportions. By default, those of the project's own export.",
    ),
    click.option("--seed", type=int, help="The seed for --split."),
)
_column_option = click.option(
    "--column", metavar="HEADING", help="The column of a table that holds the system's answers."
)


def _drop_unset_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _reject_options(options: Collection[str], invalid_names: Sequence[str], required_flag: str) -> None:
    """Raise a usage error if `options` has any of `invalid_names`, which are valid only with `required_flag`."""
    for name in invalid_names:
        if name in options:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with {required_flag}.")


def _score_against_project(answers: Sequence[str], project_path: str, **options: Any) -> ScoringResults:
    _reject_options(options, _KEY_ONLY_OPTIONS, "--key")
    with output.show_progress() as progress, sensetag.Project(project_path) as project:
        if not answers and not project.systems():
            raise click.UsageError("Name a file of answers, or keep some with `sensetag system add`.")
        return project.score(answers, progress=progress, **options)


def _score_against_key(answers: Sequence[str], key_path: str, **options: Any) -> ScoringResults:
    _reject_options(options, _PROJECT_ONLY_OPTIONS, "--project")
    if not answers or not key_path:
        raise click.UsageError("Name a file of answers, and a key.")
    with output.show_progress() as progress:
        return sensetag.score(answers, key_path, progress=progress, **options)


def _compute_scores(
    answers: Sequence[str], key_path: str | None, project_path: str | None, **options: Any
) -> ScoringResults:
    if key_path is not None and project_path is None:
        return _score_against_key(answers, key_path, **options)
    if project_path is not None and key_path is None:
        return _score_against_project(answers, project_path, **options)
    raise click.UsageError("Give --key or --project, and not both.")


def _print_scoring_warnings(results: ScoringResults) -> None:
    output.print_warnings(results.notes)
    for system in results.systems:
        output.print_warnings(f"{system.name}: {fault}" for fault in system.faults.sentences)


@click.command("score")
@click.argument("answers", nargs=-1)
@click.option("--key", "key_path", metavar="FILE", help="The correct answers.")
@click.option("--sense-map", metavar="FILE", help="The key's sense hierarchy, for mixed and coarse scores.")
@click.option("--train", metavar="KEY", help="The training lines. They are not scored, and teach the commonest sense.")
@click.option("--frequencies", metavar="FILE", help="Assigns the key's lemmas to the grid's cells.")
@click.option("--word-classes", metavar="s=n,g=v,…", help="The class of each of that list's suffixes or labels.")
@click.option("--corpus", metavar="INDEX", help="Instead of --frequencies.")
@click.option("--inventory", metavar="wordnet|FILE|FOLDER", help="The key's dictionary.")
@click.option("--polysemy", metavar="wordnet|FILE|FOLDER", help="Another source of sense counts.")
@click.option(
    "--project", "project_path", metavar="PROJECT", help="Instead of --key. With no ANSWERS, score its stored systems."
)
@_gold_options
@click.option("--scheme", metavar="FILE|kilgarriff-1997", help="The grid's bands.")
@click.option(
    "--by",
    "breakdowns",
    type=click.Choice(["cell", "class", "lemma"]),
    multiple=True,
    help="Add scores by cell, by each word class's cells, or by lemma.",
)
@click.option("--compare", "compared_names", nargs=2, metavar="NAME NAME", help="Two systems, by paired bootstrap.")
@click.option("--wrong", "inspected_name", metavar="NAME", help="List the lines that this system gets wrong.")
@click.option(
    "--plot", "plots", multiple=True, nargs=2, metavar="NAME FILE", help="Save its scores by lemma: .png, .pdf or .csv."
)
@_column_option
@encoding_option
@json_option
def score_systems(
    answers: Sequence[str],
    key_path: str | None,
    project_path: str | None,
    breakdowns: Sequence[str],
    compared_names: tuple[str, str] | None,
    inspected_name: str | None,
    plots: Sequence[tuple[str, str]],
    as_json: bool,
    **options: Any,
) -> None:
    """Score systems' answers. The baselines and the annotators' agreement are shown as bounds."""
    results = _compute_scores(answers, key_path, project_path, **_drop_unset_options(options))
    needs_grid = "cell" in breakdowns or "class" in breakdowns
    if needs_grid and not results.grids:
        raise click.ClickException(
            "There is no grid. Give frequencies: with a key, --frequencies; in a project, `attach`."
        )
    # Both forms are slow to compute, so only the one that is printed is built.
    document = serialize_scores(results) if as_json else {}
    sections = [] if as_json else build_score_sections(results, breakdowns)
    if compared_names:
        comparison = results.compare(*compared_names)
        document["comparison"] = serialize_comparison(comparison)
        sections += [output.BLANK_LINE, comparison.summary]
    if inspected_name:
        error_rows = [serialize_prediction_error(error) for error in results.wrong(inspected_name)]
        document["wrong"] = error_rows
        table_rows = [{**row, "answer": format_answer(row["answer"])} for row in error_rows]
        sections += [output.BLANK_LINE, table_rows or "No line is wrong."]
    for system_name, plot_path in plots:
        sensetag.save_chart(results.chart(system_name), plot_path)
    _print_scoring_warnings(results)
    output.print_result(as_json, document, *sections)


@click.group("system")
def manage_systems() -> None:
    """Store systems' answers in the project. The window and the report score them."""


@manage_systems.command("add")
@project_argument
@click.argument("answers", nargs=-1, required=True)
@click.option("--release", metavar="NAME", help="The frozen release whose sense ids the answers use.")
@overwrite_option
@_column_option
@encoding_option
@json_option
def add_systems(project_path: str, answers: Sequence[str], as_json: bool, **options: Any) -> None:
    """Store each file's answers under the file's name."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        names = project.add_systems(answers, progress=progress, **options)
    output.print_result(as_json, {"systems": names}, f"Added {', '.join(names)}.")


@manage_systems.command("list")
@project_argument
@json_option
def list_systems(project_path: str, as_json: bool) -> None:
    """List the project's systems."""
    with sensetag.Project(project_path) as project:
        names = project.systems()
    rows = [{"system": name} for name in names]
    output.print_result(as_json, {"systems": names}, rows or "There are no systems.")


@manage_systems.command("remove")
@project_argument
@click.argument("name")
@json_option
def remove_system(project_path: str, name: str, as_json: bool) -> None:
    """Delete a system's answers from the project."""
    with sensetag.Project(project_path) as project:
        project.remove_system(name)
    output.print_result(as_json, {"removed": name}, f"Removed {name}.")


@click.command("report")
@project_argument
@output_file_option
@_gold_options
@overwrite_option
@json_option
def write_report(project_path: str, output_path: str, as_json: bool, **options: Any) -> None:
    """Write the project's tables and plots as one HTML file."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        report_path = project.report(output_path, progress=progress, **_drop_unset_options(options))
    output.print_result(as_json, {"file": str(report_path)}, f"Wrote {report_path}.")


COMMANDS = [score_systems, manage_systems, write_report]
