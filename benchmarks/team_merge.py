"""Merging three annotators' packs of 55,000 new tags each.

Usage: python -m benchmarks.team_merge [--work DIRECTORY]

The project is the one that benchmarks.desk builds, so the two can share a directory.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.sizes import ANNOTATORS, provide_paper_project
from benchmarks.timing import ResultTable, measure_best_time, measure_cli
from sensetag import Project

LIMIT_SECONDS = 5

# The project was tagged in bulk. Annotators tag one line per action, which gives unrelated ids and a slower merge.
_RANDOMIZE_JUDGEMENT_IDS = """
CREATE TEMP TABLE renamed (old TEXT PRIMARY KEY, new TEXT);
INSERT INTO renamed SELECT id, lower(hex(randomblob(10))) || '.000000' FROM judgements;
UPDATE judgements SET id = (SELECT new FROM renamed WHERE old = id),
    replaces = (SELECT new FROM renamed WHERE old = replaces);
UPDATE tags SET judgement = (SELECT new FROM renamed WHERE old = judgement);
DELETE FROM history;
"""
_DELETE_ALL_TAGS = "DELETE FROM tags; DELETE FROM judgements; VACUUM"


def _execute_script(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def _count_tags(project: Project) -> int:
    tag_count = 0
    for annotator in ANNOTATORS:
        tag_count += sum(progress.tagged for progress in project.status(annotator))
    return tag_count


def measure_merge(source_path: Path, scratch_directory: Path) -> None:
    """Make packs from a copy of the project at `source_path`, and measure merging them into untagged copies."""
    table = ResultTable("")
    lead_path = scratch_directory / "lead.sensetag"
    pack_paths = [scratch_directory / f"{annotator}.sensetag" for annotator in ANNOTATORS]

    shutil.copy(source_path, lead_path)
    _execute_script(lead_path, _RANDOMIZE_JUDGEMENT_IDS)
    with Project(lead_path) as project:
        for annotator, pack_path in zip(ANNOTATORS, pack_paths, strict=True):
            project.pack(annotator, pack_path)
        tag_count = _count_tags(project)
    pack_megabytes = pack_paths[0].stat().st_size / 1e6
    table.add_row("tags; size of a pack", f"{tag_count:,}; {pack_megabytes:.0f} MB")

    _execute_script(lead_path, _DELETE_ALL_TAGS)
    copy_path = scratch_directory / "copy.sensetag"
    shutil.copy(lead_path, copy_path)
    with Project(copy_path) as project:
        seconds = measure_best_time(lambda: project.merge(pack_paths, preview=True), max_runs=1)
        table.add_duration("API: preview three packs", seconds, LIMIT_SECONDS)
        seconds = measure_best_time(lambda: project.merge(pack_paths), max_runs=1)
        table.add_duration("API: merge three packs", seconds, LIMIT_SECONDS)
        assert _count_tags(project) == tag_count

    usage = measure_cli("merge", lead_path, *pack_paths)
    table.add_duration("CLI: merge three packs", usage.seconds, LIMIT_SECONDS)
    table.add_row("CLI: merge three packs, peak memory", f"{usage.megabytes:.0f} MB")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    with provide_paper_project(arguments, __doc__) as project_path, tempfile.TemporaryDirectory() as directory:
        measure_merge(project_path, Path(directory))


if __name__ == "__main__":
    main()
