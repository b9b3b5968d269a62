"""Scoring 55,000 lines from the command line, with the grid, intervals and estimates.

Usage: python -m benchmarks.scoring [--work DIRECTORY]

The official scorer2 is also timed if it is on PATH. It reports only precision and recall.
"""

import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.sizes import provide_paper_project
from benchmarks.timing import ResourceUsage, ResultTable, format_duration, measure_cli, measure_command
from sensetag import Project

LIMIT_SECONDS = 3
RUN_COUNT = 3


class _KeyRow(NamedTuple):
    lemma: str
    line_id: str
    sense_ids: list[str]


def _read_key(key_path: Path) -> list[_KeyRow]:
    rows = []
    for line in key_path.read_text().splitlines():
        lemma, line_id, *sense_ids = line.split()
        rows.append(_KeyRow(lemma=lemma, line_id=line_id, sense_ids=sense_ids))
    return rows


def _write_answer_files(key_rows: Sequence[_KeyRow], directory: Path) -> list[Path]:
    """Write two systems' random answers: one gives a single sense, and one weights every sense of the lemma."""
    generator = random.Random(1)
    senses_by_lemma: defaultdict[str, list[str]] = defaultdict(list)
    for row in key_rows:
        for sense_id in row.sense_ids:
            if sense_id not in senses_by_lemma[row.lemma]:
                senses_by_lemma[row.lemma].append(sense_id)

    def format_weighted_answer(sense_ids: Sequence[str]) -> str:
        return " ".join(f"{sense_id}/{generator.random():.4f}" for sense_id in sense_ids)

    def write_answers(system_name: str, format_answer: Callable[[Sequence[str]], str]) -> Path:
        path = directory / system_name
        with path.open("w") as file:
            for row in key_rows:
                answer = format_answer(senses_by_lemma[row.lemma])
                file.write(f"{row.lemma} {row.line_id} {answer}\n")
        return path

    return [write_answers("one sense", generator.choice), write_answers("weighted", format_weighted_answer)]


def _measure_fastest_run(measure: Callable[..., ResourceUsage], *arguments: object) -> float:
    return min(measure(*arguments).seconds for _ in range(RUN_COUNT))


def measure_scoring(project_path: Path, scratch_directory: Path) -> None:
    """Measure scoring each system against an exported key, and against the project."""
    with Project(project_path) as project:
        export_report = project.export("senseval", scratch_directory, policy="union")
    paths_by_suffix = {path.suffix: path for path in export_report.files}
    key_path = paths_by_suffix[".key"]
    sense_map_path = paths_by_suffix[".sensemap"]
    key_rows = _read_key(key_path)
    answer_paths = _write_answer_files(key_rows, scratch_directory)

    table = ResultTable("scorer2")
    scorer2_path = shutil.which("scorer2")
    for answer_path in answer_paths:
        label = f"{len(key_rows):,} answers, {answer_path.name}"
        key_options = ("--key", key_path, "--sense-map", sense_map_path)
        seconds = _measure_fastest_run(measure_cli, "score", answer_path, *key_options, "--json")
        peer_value = ""
        if scorer2_path:
            peer_seconds = _measure_fastest_run(measure_command, scorer2_path, answer_path, key_path, sense_map_path)
            peer_value = format_duration(peer_seconds)
        table.add_row(
            f"{label}: against the key",
            format_duration(seconds),
            peer_value=peer_value,
            target=f"< {LIMIT_SECONDS} s",
            is_met=seconds < LIMIT_SECONDS,
        )
        project_options = ("--project", project_path, "--policy", "union")
        seconds = _measure_fastest_run(measure_cli, "score", answer_path, *project_options, "--json")
        table.add_duration(f"{label}: against the project, on the grid", seconds, LIMIT_SECONDS)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    with provide_paper_project(arguments, __doc__) as project_path, tempfile.TemporaryDirectory() as directory:
        measure_scoring(project_path, Path(directory))


if __name__ == "__main__":
    main()
