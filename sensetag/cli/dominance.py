"""Commands on the dominance of the commonest sense."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import CommandDecorator, json_option, overwrite_option, project_argument
from sensetag.cli.serializers.dominance import (
    serialize_class_mean,
    serialize_domain_baselines,
    serialize_domain_change,
    serialize_domain_sense,
    serialize_dominance,
    serialize_fit,
    serialize_monosemous,
    serialize_paper_table,
    serialize_prediction,
    serialize_sense_profile,
)

if TYPE_CHECKING:
    from sensetag.records.charts import Chart

_LAYER_NAMES = ("lemmas", "bands", "means", "semcor")
_MAX_DOMAIN_CHANGE_ROWS = 30

_ties_option = click.option(
    "--ties/--no-ties", default=True, help="Count words in which two senses are equally common."
)
_raw_option = click.option("--raw", is_flag=True, help="Do not smooth the spectrum.")
_annotator_option = click.option("--annotator", metavar="NAME", help="Use only this annotator's tags.")


def _build_plot_option(
    flag: str = "--plot", parameter: str = "plot_paths", subject: str = "the plot"
) -> CommandDecorator:
    help_text = f"Save {subject} as .png or .pdf, or its data as .csv."
    return click.option(flag, parameter, multiple=True, metavar="FILE", help=help_text)


def _save_chart_files(chart: Chart, output_paths: Sequence[str]) -> None:
    for output_path in output_paths:
        sensetag.save_chart(chart, output_path)


@click.command("model")
@click.option("--spectrum", default="bnc", show_default=True, metavar="zipf|brown|bnc|INDEX")
@click.option("--lines", "line_count", type=int, required=True, metavar="N", help="The number of tagged lines.")
@click.option("--senses", "sense_count", type=int, required=True, metavar="K", help="The number of attested senses.")
@_ties_option
@_raw_option
@click.option("--distribution", is_flag=True, help="Add the probability of each count of the commonest sense.")
@json_option
def predict_dominance(
    spectrum: str, line_count: int, sense_count: int, ties: bool, raw: bool, distribution: bool, as_json: bool
) -> None:
    """Predict the commonest sense's share, with a 90% band."""
    prediction = sensetag.model(line_count, sense_count, spectrum, ties=ties, smoothed=not raw)
    if prediction.sparse:
        output.print_warnings([f"This spectrum is too sparse near {line_count:,} for the figures to be trusted."])
    prediction_row = serialize_prediction(prediction)
    if not distribution:
        output.print_result(as_json, prediction_row, [prediction_row])
        return
    probabilities = sensetag.model_distribution(line_count, sense_count, spectrum, ties=ties, smoothed=not raw)
    rows = [{"lines": count, "chance": probability} for count, probability in enumerate(probabilities) if probability]
    output.print_result(as_json, {**prediction_row, "distribution": rows}, [prediction_row], rows)


@click.command("spectrum")
@click.argument("spectrum", metavar="zipf|brown|bnc|INDEX")
@_build_plot_option()
@json_option
def show_spectrum(spectrum: str, plot_paths: Sequence[str], as_json: bool) -> None:
    """Show a frequency spectrum, raw and smoothed."""
    chart = sensetag.spectrum_chart(spectrum)
    _save_chart_files(chart, plot_paths)
    # The Zipf spectrum has one series. A counted spectrum has a raw and a smoothed one.
    series_keys = ("zipf",) if len(chart.series) == 1 else ("raw", "smoothed")
    json_rows = []
    table_rows = []
    for frequency in map(int, chart.series[0].x):
        json_row: dict[str, float] = {"frequency": frequency}
        table_row: dict[str, object] = {"frequency": frequency}
        for key, series in zip(series_keys, chart.series, strict=True):
            item_count = series.y[frequency - 1]
            if math.isnan(item_count):
                item_count = 0.0
            json_row[key] = item_count
            table_row[key] = f"{item_count:12.6g}"
        json_rows.append(json_row)
        table_rows.append(table_row)
    output.print_result(as_json, {"spectrum": json_rows}, table_rows)


@click.command("table")
@click.argument("table_number", metavar="NUMBER", type=click.IntRange(1, 3))
@click.option("--part", type=click.Choice(["brown1", "all"]), default="brown1", help="The part of SemCor, for Table 3.")
@click.option("--csv", "csv_path", metavar="FILE", help="Also write the table as CSV.")
@json_option
def show_paper_table(table_number: int, part: str, csv_path: str | None, as_json: bool) -> None:
    """Recompute Table 1, 2 or 3 of the 2004 paper. The published figures are shown beside it."""
    table = sensetag.paper_table(table_number, part)
    if csv_path:
        sensetag.write_csv(table.rows, csv_path)
    output.print_result(as_json, serialize_paper_table(table), table.title, table.text_rows, table.note)


def _parse_layer_names(text: str) -> set[str]:
    layer_names = set(text.replace(",", " ").lower().split())
    if not layer_names.issubset(_LAYER_NAMES):
        raise click.BadParameter(f"choose from {', '.join(_LAYER_NAMES)}.", param_hint="--layers")
    return layer_names


@click.command("dominance")
@project_argument
@click.option("--spectrum", default="bnc", show_default=True, metavar="zipf|brown|bnc|corpus|INDEX")
@_annotator_option
@_ties_option
@_raw_option
@_build_plot_option()
@click.option("--view", type=click.Choice(["lines", "senses", "residuals"]), default="lines", help="The plot to save.")
@click.option("--layers", default="lemmas,bands,means", show_default=True, help="Any of these, and semcor.")
@click.option("--senses", "sense_class", type=click.Choice(["1", "2", "3", "4", "5+"]), help="Plot only this class.")
@json_option
def analyse_dominance(
    project_path: str,
    raw: bool,
    plot_paths: Sequence[str],
    view: str,
    layers: str,
    sense_class: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare each lemma's commonest sense with the model. Also report the fit."""
    layer_names = _parse_layer_names(layers)
    with sensetag.Project(project_path) as project:
        analysis = project.analyse(smoothed=not raw, **options)
    if plot_paths:
        visibility_by_layer = {name: name in layer_names for name in _LAYER_NAMES}
        chart = analysis.chart(view, sensetag.Layers(senses=sense_class, **visibility_by_layer))
        _save_chart_files(chart, plot_paths)
    lemma_rows = [serialize_dominance(point) for point in analysis.points]
    mean_rows = [serialize_class_mean(mean) for mean in analysis.compute_class_means()]
    document = {
        "lemmas": lemma_rows,
        "class_means": mean_rows,
        "fit": serialize_fit(analysis.fit),
        "monosemous": serialize_monosemous(analysis.monosemous),
    }
    rounded_mean_rows = [{**row, "mean_lines": round(row["mean_lines"])} for row in mean_rows]
    sections: list[output.Section] = [lemma_rows, output.BLANK_LINE, rounded_mean_rows, output.BLANK_LINE]
    output.print_result(as_json, document, *sections, analysis.fit.summary, analysis.monosemous.summary)


@click.command("profile")
@project_argument
@click.argument("lemma")
@_annotator_option
@_build_plot_option(subject="the sense distribution")
@_build_plot_option("--curve", "curve_paths", "the curve of senses found")
@json_option
def show_sense_profile(
    project_path: str,
    lemma: str,
    annotator: str | None,
    plot_paths: Sequence[str],
    curve_paths: Sequence[str],
    as_json: bool,
) -> None:
    """Show one lemma's sense distribution, with intervals. Also estimate what more lines would add."""
    with sensetag.Project(project_path) as project:
        study = project.profile(lemma, annotator)
    if plot_paths:
        _save_chart_files(study.distribution, plot_paths)
    if curve_paths:
        _save_chart_files(study.discovery, curve_paths)
    document = serialize_sense_profile(study.profile)
    output.print_result(as_json, document, document["shares"], study.profile.summary)


def _format_p_values(row: output.Row) -> output.Row:
    """Format a row's floats as decimals, which a table would otherwise show as percentages."""
    formatted_row = dict(row)
    for key, value in row.items():
        if isinstance(value, float):
            formatted_row[key] = f"{value:.4f}"
    return formatted_row


@click.command("domains")
@project_argument
@click.option("--field", default="genre", show_default=True, help="The metadata field that names the domain.")
@_annotator_option
@click.option("--lemma", help="Show this lemma's commonest sense in each domain.")
@_build_plot_option(subject="that lemma's plot")
@click.option(
    "--lexicon", "lexicon_path", metavar="FILE", help="Write each lemma's commonest sense in each domain, as CSV."
)
@overwrite_option
@json_option
def compare_domains(
    project_path: str,
    lemma: str | None,
    plot_paths: Sequence[str],
    lexicon_path: str | None,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare the commonest sense across genres or domains. Also report the gain from knowing the domain."""
    if plot_paths and not lemma:
        raise click.UsageError("--plot needs --lemma.")
    with sensetag.Project(project_path) as project:
        with output.show_progress() as progress:
            analysis = project.domains(progress=progress, **options)
        domain_senses = analysis.study.senses
        if lemma:
            lemma_name = project.profile(lemma).lemma
            domain_senses = [sense for sense in domain_senses if sense.lemma == lemma_name]
            if plot_paths:
                _save_chart_files(analysis.build_chart(lemma_name), plot_paths)
    if lexicon_path:
        analysis.export_lexicon(lexicon_path, overwrite)
    study = analysis.study
    sense_rows = [serialize_domain_sense(sense) for sense in domain_senses]
    change_rows = [serialize_domain_change(change) for change in study.changes]
    document = {
        "senses": sense_rows,
        "changes": change_rows,
        "tested": study.tested,
        "baselines": serialize_domain_baselines(study.baselines),
    }
    if lemma:
        output.print_result(as_json, document, sense_rows, study.summary)
    else:
        table_rows = [_format_p_values(row) for row in change_rows[:_MAX_DOMAIN_CHANGE_ROWS]]
        output.print_result(as_json, document, table_rows, study.summary)


COMMANDS = [predict_dominance, show_spectrum, show_paper_table, analyse_dominance, show_sense_profile, compare_domains]
