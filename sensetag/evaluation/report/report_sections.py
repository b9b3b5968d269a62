"""Build the report's sections on a project's sources, sample, progress, gold standard, agreement and dominance."""

from collections.abc import Iterator, Mapping

from sensetag.annotation import completion, work_status
from sensetag.collaboration.agreement_study import AgreementStudy
from sensetag.collaboration.records import AgreementStatistics
from sensetag.dominance import observations, project_analysis
from sensetag.dominance.records.fit import ClassMean
from sensetag.dominance.records.points import LemmaDominance
from sensetag.evaluation.cell_assignment import format_band_labels
from sensetag.evaluation.records.scores import format_interval
from sensetag.formats.report.html_page import (
    HtmlContent,
    HtmlElement,
    TableRow,
    build_details_element,
    build_heat_map,
    build_heat_map_cell,
    build_html_table,
)
from sensetag.formats.report.svg_chart import build_svg_figure
from sensetag.gold import gold_standard
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace
from sensetag.records.charts import CHART_VIEWS
from sensetag.records.completion import LemmaCompletion, format_completion
from sensetag.records.formatting import format_count, format_decimal
from sensetag.records.gold import POLICIES, GoldRelease
from sensetag.records.sampling import Cell, CellTotals, DrawnLemma, FilledGrid
from sensetag.sampling import sample_design, sample_rounds
from sensetag.store.tables import sample_table


def build_sources_section(workspace: Workspace) -> Iterator[HtmlContent]:
    """Yield a table of the sources that the project has, and its annotator count."""
    info = work_status.get_project_info(workspace)
    corpus_description = None
    if info.corpus:
        corpus_description = f"{info.corpus}, {format_count(info.tokens, 'token')}"
    dictionary_description = None
    if info.dictionary:
        dictionary_description = f"{info.dictionary.name} {info.dictionary.version}"
    descriptions = {
        "Corpus": corpus_description,
        "Frequency list": info.frequency_list,
        "Dictionary": dictionary_description,
        "Sense counts": info.polysemy,
        "Further axis": info.axis,
        "Annotators": f"{len(info.annotators):,}",
    }
    rows = [{"source": source, "": description} for source, description in descriptions.items() if description]
    yield build_html_table(rows)


def build_sample_section(workspace: Workspace) -> Iterator[HtmlContent]:
    """Yield a heat map of each grid, and the latest sample. Yield nothing if the project cannot be sampled."""
    if not work_status.get_project_info(workspace).can_sample:
        return
    rounds, _ = sample_rounds.get_sampling_log(workspace)
    scheme = rounds[-1].scheme if rounds else None
    filled_grid = sample_design.load_filled_grid(workspace, scheme)
    for grid_index in range(len(filled_grid.scheme.grids)):
        yield _build_token_heat_map(filled_grid, grid_index, show_quotas=bool(rounds))
    if not rounds:
        yield "No sample has been drawn."
        return

    latest_round = rounds[-1]
    lexicon_size_text = format_count(CellTotals.from_cells(filled_grid.cells).lemmas, "lemma")
    yield (
        f"The sample has {len(latest_round.lemmas):,} of the grid's {lexicon_size_text}, "
        f"from seed {latest_round.seed}. {filled_grid.scheme.draw.summary}."
    )
    yield from filled_grid.shortfalls
    rows = [_build_drawn_lemma_row(lemma) for lemma in latest_round.lemmas]
    yield build_details_element("The sample", build_html_table(rows))


def _build_token_heat_map(filled_grid: FilledGrid, grid_index: int, show_quotas: bool) -> HtmlElement:
    grid = filled_grid.scheme.grids[grid_index]
    cells = [cell for cell in filled_grid.cells if cell.grid == grid_index]
    max_token_count = max(cell.tokens for cell in cells)
    column_labels, row_labels = format_band_labels(grid)
    cell_rows: list[list[HtmlElement]] = [[] for _ in row_labels]
    for cell in cells:
        cell_rows[cell.row].append(_build_token_cell(cell, max_token_count, show_quotas))
    return build_heat_map(f"{grid.title}, shaded by tokens", column_labels, row_labels, cell_rows)


def _build_token_cell(cell: Cell, max_token_count: int, show_quota: bool) -> HtmlElement:
    details = [format_count(cell.lemmas, "lemma"), format_count(cell.tokens, "token")]
    if show_quota and cell.quota:
        details.append(f"draw {cell.quota:,} × {cell.lines_per_lemma:,} lines")
    intensity = cell.tokens / max(1, max_token_count)
    return build_heat_map_cell(intensity, cell.name, *details)


def _build_drawn_lemma_row(lemma: DrawnLemma) -> TableRow:
    return {"lemma": lemma.lemma, "cell": lemma.cell, "lines": lemma.lines, "inclusion": lemma.inclusion or "pinned"}


def build_progress_section(workspace: Workspace) -> Iterator[HtmlContent]:
    """Yield the number of tagged lines, in total and by lemma."""
    lemmas = [lemma for lemma in completion.list_lemma_completion(workspace, None, ignore_progress) if lemma.lines]
    yield format_completion(lemmas)
    with workspace.read_transaction() as db:
        cell_by_lemma = sample_table.get_cell_by_lemma(db)
    rows = [_build_progress_row(lemma, cell_by_lemma.get(lemma.lemma)) for lemma in lemmas]
    yield build_details_element("By lemma", build_html_table(rows))


def _build_progress_row(lemma: LemmaCompletion, cell: str | None) -> TableRow:
    return {"lemma": lemma.lemma, "cell": cell, "lines": lemma.lines, "tagged": lemma.tagged}


def build_gold_section(workspace: Workspace) -> Iterator[HtmlContent]:
    """Yield the gold standard's size and policy, the excluded lines by reason, and the releases."""
    counts = gold_standard.compute_gold_counts(workspace)
    policy_description = POLICIES[gold_standard.get_policy(workspace)]
    yield (
        f"The gold standard has {format_count(counts.gold, 'line')} of {format_count(counts.lemmas, 'lemma')}. "
        f"The policy is a ruling, or else: {policy_description}."
    )
    excluded_counts = {
        "untagged": counts.untagged,
        "awaiting another tag": counts.awaiting,
        "disputed": counts.disputed,
        "ruling out of date": counts.stale,
        "sense not yet approved": counts.unapproved,
        "not this lemma": counts.not_this_lemma,
    }
    yield build_html_table([{"left out": reason, "lines": count} for reason, count in excluded_counts.items() if count])
    yield build_html_table([_build_release_row(release) for release in gold_standard.list_releases(workspace)])


def _build_release_row(release: GoldRelease) -> TableRow:
    return {"release": release.name, "frozen": release.time, "policy": release.policy, "lines": release.lines}


def build_agreement_section(workspace: Workspace, progress: Progress) -> Iterator[HtmlContent]:
    """Yield fine-grained inter-annotator agreement: overall, by cell, by tag origin and by lemma."""
    report = AgreementStudy(workspace, coarse=False, progress=progress).report
    yield _build_agreement_table("", {"All lemmas": report.overall, **report.cells})
    yield report.overall.remark or None
    yield build_details_element("By origin of the tags", _build_agreement_table("pairs of tags", report.origins))
    yield build_details_element("By lemma", _build_agreement_table("lemma", report.lemmas))


def _build_agreement_table(
    group_heading: str, statistics_by_group: Mapping[str, AgreementStatistics]
) -> HtmlElement | None:
    rows = []
    for group_name, statistics in statistics_by_group.items():
        if not statistics.items:
            continue
        alpha_interval = "–"
        if statistics.alpha_low is not None:
            alpha_interval = f"{format_decimal(statistics.alpha_low)} to {format_decimal(statistics.alpha_high)}"
        row = {
            group_heading: group_name,
            "lines": statistics.items,
            "observed": statistics.observed,
            "95%": format_interval(statistics.observed_low, statistics.observed_high),
            "alpha": format_decimal(statistics.alpha),
            # The trailing space keeps this key distinct from the first interval's.
            "95% ": alpha_interval,
            "kappa": format_decimal(statistics.kappa),
            "commonest sense's share": statistics.commonest,
        }
        rows.append(row)
    return build_html_table(rows)


def build_dominance_section(workspace: Workspace, progress: Progress) -> Iterator[HtmlContent]:
    """Yield the observed dominance against the model's prediction. Yield nothing if no lemma can be analysed."""
    spectrum = observations.load_spectrum("bnc")
    analysis = project_analysis.analyse_dominance(
        workspace, spectrum, annotator=None, ties=True, lemmas=None, progress=progress
    )
    if not analysis.points:
        return
    yield f"The commonest sense's share, against the model with the BNC's spectrum. {analysis.fit.summary}"
    for view in CHART_VIEWS:
        yield build_svg_figure(analysis.chart(view))
    yield analysis.monosemous.summary
    class_rows = [_build_class_mean_row(mean) for mean in analysis.compute_class_means()]
    yield build_details_element("Class means", build_html_table(class_rows))
    lemma_rows = [_build_dominance_row(point) for point in analysis.points]
    yield build_details_element("By lemma", build_html_table(lemma_rows))


def _build_class_mean_row(mean: ClassMean) -> TableRow:
    return {
        "senses": mean.senses,
        "size": mean.size,
        "lemmas": mean.lemmas,
        "mean lines": round(mean.mean_lines),
        "observed": mean.observed,
        "low": mean.low,
        "high": mean.high,
        "expected": mean.expected,
    }


def _build_dominance_row(point: LemmaDominance) -> TableRow:
    return {
        "lemma": point.lemma,
        "lines": point.lines,
        "senses": point.senses,
        "observed": point.observed,
        "expected": point.expected,
    }
