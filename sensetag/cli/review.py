"""Commands with which the lead reviews the tags."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import coarse_option, json_option, project_argument
from sensetag.cli.serializers.team import (
    format_annotator_pair,
    serialize_agreement_report,
    serialize_confusion_matrix,
    serialize_opinion,
    serialize_reliability,
    serialize_sense_merge,
    serialize_spot_check_result,
)
from sensetag.records.formatting import format_decimal
from sensetag.records.roles import Role

if TYPE_CHECKING:
    from sensetag.collaboration.agreement_study import AgreementStudy
    from sensetag.collaboration.records import AgreementReport, AgreementStatistics, ConfusionMatrix
    from sensetag.records.desk import Opinion

_MAX_MERGE_ROWS = 20
_DISPUTE_CONTEXT_LENGTH = 30
_NO_DISPUTES_MESSAGE = "Nothing is disputed."


def _select_agreement_groups(report: AgreementReport, group_by: str) -> dict[str, AgreementStatistics]:
    """Return the statistics of each group by name, followed by the overall statistics."""
    pairs = {format_annotator_pair(pair): statistics for pair, statistics in report.pairs.items()}
    groupings = {"lemma": report.lemmas, "cell": report.cells, "pair": pairs, "origin": report.origins}
    return {**groupings[group_by], "(all)": report.overall}


def _build_agreement_columns(statistics: AgreementStatistics) -> output.Row:
    alpha_interval = None
    if statistics.alpha_low is not None:
        alpha_interval = f"{format_decimal(statistics.alpha_low)} to {format_decimal(statistics.alpha_high)}"
    return {
        "items": statistics.items,
        "commonest": statistics.commonest,
        "observed": statistics.observed,
        "alpha": format_decimal(statistics.alpha),
        "95%": alpha_interval,
        "kappa": format_decimal(statistics.kappa),
    }


def _format_remarks(groups: Mapping[str, AgreementStatistics]) -> list[str]:
    """Return each distinct remark once, prefixed with the names of the groups that it applies to."""
    names_by_remark = defaultdict(list)
    for name, statistics in groups.items():
        if statistics.remark:
            names_by_remark[statistics.remark].append(name)
    return [f"{', '.join(names)}: {remark}" for remark, names in names_by_remark.items()]


def _build_confusion_rows(study: AgreementStudy, matrix: ConfusionMatrix) -> list[output.Row]:
    names_by_sense_id = study.get_sense_input_names(matrix.lemma)
    sense_names = [names_by_sense_id[sense_id] for sense_id in matrix.senses]
    rows: list[output.Row] = []
    for sense_name, counts in zip(sense_names, matrix.counts, strict=True):
        count_by_sense_name = dict(zip(sense_names, counts, strict=True))
        rows.append({"sense": sense_name, **count_by_sense_name})
    return rows


@click.command("agreement")
@project_argument
@coarse_option
@click.option(
    "--by",
    "group_by",
    type=click.Choice(["lemma", "cell", "pair", "origin"]),
    default="lemma",
    help="The table's rows.",
)
@click.option("--confusion", "lemma", metavar="LEMMA", help="Add that lemma's confusion matrix.")
@click.option("--merges", is_flag=True, help="Add the merges of senses that would raise agreement most.")
@click.option("--reliability", is_flag=True, help="Add each annotator's Dawid–Skene accuracy.")
@json_option
def measure_agreement(
    project_path: str, coarse: bool, group_by: str, lemma: str | None, merges: bool, reliability: bool, as_json: bool
) -> None:
    """Measure the agreement between annotators."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        study = project.agreement(coarse=coarse, progress=progress)
        matrix = study.confusion(lemma) if lemma else None
    document = serialize_agreement_report(study.report)
    groups = _select_agreement_groups(study.report, group_by)
    table_rows = [{group_by: name, **_build_agreement_columns(statistics)} for name, statistics in groups.items()]
    sections: list[output.Section] = [table_rows, *_format_remarks(groups)]
    if matrix:
        document["confusion"] = serialize_confusion_matrix(matrix)
        sections += [output.BLANK_LINE, _build_confusion_rows(study, matrix)]
    if merges:
        document["merges"] = [serialize_sense_merge(merge) for merge in study.merges]
        merge_descriptions = "\n".join(study.describe(merge) for merge in study.merges[:_MAX_MERGE_ROWS])
        sections += [output.BLANK_LINE, merge_descriptions or "No merge would raise agreement."]
    if reliability:
        reliability_rows = [serialize_reliability(estimate) for estimate in study.reliability]
        document["reliability"] = reliability_rows
        sections += [output.BLANK_LINE, reliability_rows or "Reliability needs three annotators on one lemma."]
    output.print_result(as_json, document, *sections)


def _format_opinion(opinion: Opinion) -> str:
    text = f"{opinion.annotator}: {'+'.join(opinion.tag.senses)}"
    if opinion.tag.unsure:
        text += "?"
    if opinion.tag.note:
        text += f" ({opinion.tag.note})"
    return text


def _print_dispute_counts(project: sensetag.Project, as_json: bool) -> None:
    rows = [
        {"lemma": status.lemma, "open": status.lines - status.tagged, "ruled": status.tagged}
        for status in project.status(Role.LEAD)
    ]
    output.print_result(as_json, {"lemmas": rows}, rows or _NO_DISPUTES_MESSAGE)


def _print_disputed_lines(project: sensetag.Project, lemma: str, as_json: bool) -> None:
    sheet = project.disputes(lemma)
    json_rows = []
    table_rows = []
    for line, ruling, advice in sheet.rows():
        row = {
            "id": line.id,
            **output.build_context_columns(line),
            "ruling": ruling.senses,
            "advice": advice.sense if advice else None,
        }
        opinions = sheet.opinions(line)
        json_opinions = [serialize_opinion(opinion) for opinion in opinions]
        json_rows.append({**row, "pair": sheet.pair(line), "tags": json_opinions})
        table_row = output.truncate_context(row, _DISPUTE_CONTEXT_LENGTH)
        table_row["tags"] = [_format_opinion(opinion) for opinion in opinions]
        table_rows.append(table_row)
    output.print_result(as_json, {"lines": json_rows}, table_rows or _NO_DISPUTES_MESSAGE)


@click.command("disputes")
@project_argument
@click.argument("lemma", required=False)
@json_option
def list_disputes(project_path: str, lemma: str | None, as_json: bool) -> None:
    """List a lemma's disputed and ruled lines. With no LEMMA, count them for every lemma."""
    with sensetag.Project(project_path) as project:
        if lemma is None:
            _print_dispute_counts(project, as_json)
        else:
            _print_disputed_lines(project, lemma, as_json)


@click.command("adjudicate")
@project_argument
@click.argument("line_ids", nargs=-1, required=True, metavar="LINE_ID...")
@click.option("--sense", "senses", multiple=True, help="May be repeated. With none, the ruling is withdrawn.")
@json_option
def adjudicate_lines(project_path: str, line_ids: Sequence[str], senses: Sequence[str], as_json: bool) -> None:
    """Rule on lines of one lemma. The annotators' tags are unchanged."""
    with sensetag.Project(project_path) as project:
        change = project.tag(line_ids, senses, Role.LEAD)
        output.print_change(change, as_json)


@click.command("spotcheck")
@project_argument
@click.option("--draw", "draw_size", type=click.IntRange(1), metavar="N", help="First draw N lines of each kind.")
@click.option("--seed", type=int, default=1, show_default=True)
@json_option
def run_spot_check(project_path: str, draw_size: int | None, seed: int, as_json: bool) -> None:
    """Estimate the error rate by blind retagging. Tag the drawn lines as the annotator "(spot check)"."""
    with sensetag.Project(project_path) as project:
        results = project.draw_spot_check(draw_size, seed) if draw_size else project.spot_check()
        pending_lemmas = [status.lemma for status in project.status(Role.CHECKER) if status.tagged < status.lines]
    document = {"results": [serialize_spot_check_result(result) for result in results], "lemmas": pending_lemmas}
    messages = [result.summary for result in results]
    if not results:
        messages.append("No lines have been drawn.")
    if pending_lemmas:
        messages.append(f"Waiting: {', '.join(pending_lemmas)}")
    output.print_result(as_json, document, *messages)


COMMANDS = [measure_agreement, list_disputes, adjudicate_lines, run_spot_check]
