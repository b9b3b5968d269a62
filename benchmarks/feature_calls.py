"""Each feature as an API call and as a command line, and the input files that they need."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from benchmarks.sizes import ANNOTATORS
from benchmarks.window.records import RULE_PATTERN, SEARCH_QUERY, FeatureInputs
from sensetag import LEAD, Project

_IMPORTED_LINE_COUNT = 1000
_CLEARED_LINE_COUNT = 40
_LARGEST_LEMMA_QUERY = "SELECT lemma, min(id) FROM lines WHERE active GROUP BY lemma ORDER BY count(*) DESC, lemma"
_ANNOTATOR_TAGS_QUERY = "SELECT line, senses FROM tags WHERE annotator = ? AND senses != ''"


class Feature(NamedTuple):
    """One operation, through the API and through the command line."""

    api_call: Callable[[], object]
    cli_arguments: list[str]


def prepare_inputs(source_path: Path, directory: Path, runs_longest_jobs: bool) -> FeatureInputs:
    """Create `directory`, with a copy of the project at `source_path` and the files that the features read."""
    directory.mkdir()
    answers_path = directory / "system.txt"
    with closing(sqlite3.connect(source_path)) as connection:
        lemma, first_line_id = connection.execute(_LARGEST_LEMMA_QUERY).fetchone()
        tags = connection.execute(_ANNOTATOR_TAGS_QUERY, [ANNOTATORS[1]])
        answers_path.write_text("".join(f"{line_id} {senses.split()[0]}\n" for line_id, senses in tags))
    lines_path = directory / "lines.csv"
    rows = (f"newt.n,Line {index} has a,newt,in it\n" for index in range(_IMPORTED_LINE_COUNT))
    lines_path.write_text("lemma,left,keyword,right\n" + "".join(rows))
    return FeatureInputs(
        project_path=str(shutil.copy(source_path, directory)),
        answers_path=str(answers_path),
        lines_path=str(lines_path),
        pack_path=str(directory / "pack.sensetag"),
        report_path=str(directory / "report.html"),
        export_directory=str(directory / "gold"),
        lemma=lemma,
        line_id=first_line_id,
        runs_longest_jobs=runs_longest_jobs,
    )


def prepare_quick_features(project: Project, inputs: FeatureInputs) -> dict[str, Feature]:
    """Clear some tags, and return the features whose time should not grow with the project (except `status`)."""
    path = inputs.project_path
    lemma = inputs.lemma
    line_id = inputs.line_id
    annotator = ANNOTATORS[0]
    annotator_option = ["--annotator", annotator]
    sheet = project.sheet(lemma, annotator)
    disputes = project.disputes(lemma)
    sheet.tag(sheet.lines[-_CLEARED_LINE_COUNT:], [])
    sense_id = sheet.senses[0].id

    # Each repetition of a call must change the project, so it uses a different label, pattern or gloss.
    labels = cycle("UP")
    gloss_numbers = count()

    def tag_line() -> None:
        project.tag(line_id, next(labels), annotator)

    def add_rule() -> None:
        max_gap = len(sheet.rules) + 1
        sheet.add_rule(f"{RULE_PATTERN} []{{0,{max_gap}}}", sense_id)

    def read_page() -> None:
        project.page(project.sheet(lemma, annotator, suggest=True))

    def adjudicate_line() -> None:
        disputes.tag(disputes.lines[:1], [next(labels)])

    def add_sense() -> None:
        project.revise(lemma).add(f"gloss {next(gloss_numbers)}")

    features = {
        "open": Feature(lambda: Project(path).close(), ["guidelines", path]),
        "status": Feature(lambda: project.status(annotator), ["status", path, *annotator_option]),
        "lines": Feature(lambda: project.lines(lemma, annotator), ["lines", path, lemma, *annotator_option]),
        "tag": Feature(tag_line, ["tag", path, line_id, "X", *annotator_option]),
        "undo": Feature(lambda: project.undo(annotator), ["undo", path, *annotator_option]),
        "rules": Feature(add_rule, ["rule", "add", path, lemma, RULE_PATTERN, sense_id, *annotator_option]),
        "sketch": Feature(sheet.sketch, ["rule", "discover", path, lemma]),
        "page": Feature(read_page, ["page", path, lemma, *annotator_option]),
        "ruling": Feature(adjudicate_line, ["adjudicate", path, line_id, "--sense", "U"]),
        "revising": Feature(add_sense, ["revise", "add", path, lemma, "another"]),
    }
    if project.info().corpus:
        corpus = project.corpus()
        features["grid"] = Feature(project.grid, ["grid", path])
        features["search"] = Feature(
            lambda: corpus.search(SEARCH_QUERY).lines(500), ["kwic", os.fspath(corpus), SEARCH_QUERY]
        )
    return features


def build_whole_project_features(project: Project, inputs: FeatureInputs) -> dict[str, Feature]:
    """Return the features that process the whole project. Run them in order: some use earlier ones' output."""
    path = inputs.project_path
    annotator = ANNOTATORS[0]
    return {
        "agreement": Feature(lambda: project.agreement().report, ["agreement", path]),
        "disputes": Feature(lambda: project.status(LEAD), ["disputes", path]),
        "dominance": Feature(project.dominance, ["dominance", path]),
        "domains": Feature(lambda: project.domains().study, ["domains", path]),
        "gold counts": Feature(project.gold_counts, ["gold", path]),
        "keep a system": Feature(
            lambda: project.add_systems(inputs.answers_path), ["system", "add", path, inputs.answers_path]
        ),
        "score": Feature(lambda: project.score().estimates, ["score", "--project", path]),
        "report": Feature(lambda: project.report(inputs.report_path), ["report", path, "--out", inputs.report_path]),
        "freeze": Feature(lambda: project.freeze("1"), ["freeze", path, "1"]),
        "export": Feature(
            lambda: project.export("senseval", inputs.export_directory),
            ["export", path, "--format", "senseval", "--out", inputs.export_directory],
        ),
        "assign": Feature(lambda: project.assign(ANNOTATORS), ["assign", path, *ANNOTATORS]),
        "pack": Feature(
            lambda: project.pack(annotator, inputs.pack_path),
            ["pack", path, "--annotator", annotator, "--out", inputs.pack_path, "--overwrite"],
        ),
        "merge": Feature(lambda: project.merge(inputs.pack_path), ["merge", path, inputs.pack_path]),
        "import": Feature(lambda: project.import_files(inputs.lines_path), ["import", path, inputs.lines_path]),
        "check": Feature(project.check, ["check", path]),
        "backup": Feature(project.back_up, ["backups", path, "--now"]),
    }
