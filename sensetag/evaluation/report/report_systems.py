"""Build the report's section on system scores."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sensetag.evaluation.records.score_tables import build_estimate_rows, build_system_rows, format_with_interval
from sensetag.evaluation.records.scores import (
    AGREEMENT_BOUND,
    RecallStatistic,
    ScoreGrid,
    SystemComparison,
    SystemScore,
    format_interval,
    format_points,
    format_points_interval,
)
from sensetag.evaluation.score_results import ScoringResults
from sensetag.formats.report.html_page import (
    HtmlContent,
    HtmlElement,
    TableRow,
    build_details_element,
    build_element,
    build_heat_map,
    build_heat_map_cell,
    build_html_table,
)
from sensetag.formats.report.svg_chart import build_svg_figure
from sensetag.records.formatting import format_count, format_percent
from sensetag.records.gold import COMMONEST_SENSE_BOUND


def build_scores_section(results: ScoringResults) -> Iterator[HtmlContent]:
    """Yield the overall scores, then the scores by cell, the comparisons, the estimates and the scores by lemma."""
    system_names = [system.name for system in results.systems]
    bound_names = [bound.name for bound in results.bounds if bound.name in (COMMONEST_SENSE_BOUND, AGREEMENT_BOUND)]

    yield " ".join([results.summary, *results.notes, "Intervals are for other lemmas like these."])
    yield build_html_table(build_system_rows(results.systems + results.bounds))
    yield build_details_element("Faults in the answers", _build_issue_table(results.systems))

    yield from _build_grid_subsection(results, system_names + bound_names)

    ranked_names = list(system_names)
    if COMMONEST_SENSE_BOUND in bound_names:
        ranked_names.append(COMMONEST_SENSE_BOUND)
    yield from _build_comparison_subsection(results, ranked_names)

    yield build_element("h3", "The lexicon and running text")
    yield build_html_table(build_estimate_rows(results.estimates))
    yield results.estimates.summary

    figures = [build_svg_figure(results.chart(name)) for name in system_names]
    yield build_element("h3", "By lemma")
    yield figures[0]
    yield build_details_element("The other systems", *figures[1:])
    yield build_details_element("The figures", _build_lemma_table(results, system_names + bound_names))


def _build_issue_table(systems: Sequence[SystemScore]) -> HtmlElement | None:
    rows = []
    for system in systems:
        for message in system.faults.sentences:
            rows.append({"system": system.name, "": message})
    return build_html_table(rows)


def _build_grid_subsection(results: ScoringResults, names: Sequence[str]) -> Iterator[HtmlContent]:
    """Yield each grid's heat maps. All grids but the first are collapsed."""
    cell_recall_by_system = {name: results.cells(name) for name in names}
    for grid_index, grid in enumerate(results.grids):
        title = f"Recall on the grid: {grid.title.lower()}"
        heat_maps = [_build_recall_heat_map(name, grid, cell_recall_by_system[name]) for name in names]
        container = build_element("div", *heat_maps, class_="maps")
        if grid_index == 0:
            yield build_element("h3", title)
            yield container
        else:
            yield build_details_element(title, container)


def _build_recall_heat_map(title: str, grid: ScoreGrid, recall_by_cell: Mapping[str, RecallStatistic]) -> HtmlElement:
    cell_rows = []
    for row in grid.cells:
        cell_rows.append([_build_recall_cell(recall_by_cell.get(cell.name)) for cell in row])
    return build_heat_map(title, grid.columns, grid.rows, cell_rows)


def _build_recall_cell(statistic: RecallStatistic | None) -> HtmlElement | None:
    if statistic is None or statistic.value is None:
        return None
    intensity = statistic.value**2
    interval = format_interval(statistic.low, statistic.high, decimals=0)
    lemma_count_text = format_count(statistic.lemmas, "lemma")
    return build_heat_map_cell(intensity, format_percent(statistic.value), interval, lemma_count_text)


def _build_comparison_subsection(results: ScoringResults, ranked_names: Sequence[str]) -> Iterator[HtmlContent]:
    """Yield a table that compares each system with the next in `ranked_names`, if there are at least two."""
    comparisons = [results.compare(first, second) for first, second in pairwise(ranked_names)]
    if comparisons:
        yield build_element("h3", "Each against the next")
        yield "The difference in recall, in points, with paired bootstraps for other lemmas and for other lines."
        has_disputed_ranges = any(comparison.with_disputed for comparison in comparisons)
        yield build_html_table([_build_comparison_row(comparison, has_disputed_ranges) for comparison in comparisons])


def _build_comparison_row(comparison: SystemComparison, has_disputed_ranges: bool) -> TableRow:
    row: dict[str, object] = {
        "system": comparison.first,
        "against": comparison.second,
        "gain": format_points(comparison.difference),
        "over lemmas": comparison.over_lemmas.text if comparison.over_lemmas else None,
        "over lines": comparison.over_lines.text if comparison.over_lines else None,
    }
    if has_disputed_ranges:
        disputed_range = comparison.with_disputed
        row["with disputed lines"] = format_points_interval(*disputed_range) if disputed_range else None
    return row


def _build_lemma_table(results: ScoringResults, names: Sequence[str]) -> HtmlElement | None:
    """Return a table with a row for each lemma and a column for each of `names`."""
    lemma_recall_by_system = {name: results.lemmas(name) for name in names}
    rows = []
    for lemma, statistic in lemma_recall_by_system[names[0]].items():
        # The trailing spaces keep these keys distinct from a system named "lemma" or "lines".
        row: dict[str, object] = {"lemma ": lemma, "lines ": statistic.lines}
        for name, recall_by_lemma in lemma_recall_by_system.items():
            row[name] = format_with_interval(recall_by_lemma.get(lemma))
        rows.append(row)
    return build_html_table(rows)
