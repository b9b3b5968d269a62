"""Projects of three sizes, each tagged by three annotators: the tutorial, the 1997 paper's, and ten times that."""

import math
import random
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum, auto
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.data_files import CORPUS_GENERATOR_PATH
from benchmarks.timing import create_argument_parser
from sensetag import Corpus, Project

ANNOTATORS = ("Ann", "Bo", "Cy")

_PAPER_LINE_COUNT = 55_000
# The grid cell whose lemma quota is raised until the sample has `_PAPER_LINE_COUNT` lines.
_ENLARGED_ROW = 2
_ENLARGED_COLUMN = 1
_ENLARGED_LINES_PER_LEMMA = 320

_COPY_COUNT = 9
_COPIED_TABLES = ("lemmas", "senses", "draws", "sentences", "lines", "judgements", "tags")
_PREFIXED_COLUMNS = ("lemma", "line", "lines.id", "judgements.id", "replaces", "judgement")
_RENUMBERED_COLUMNS = ("number", "first_sentence", "last_sentence")


class ProjectSize(StrEnum):
    """The size of a benchmark project."""

    TUTORIAL = auto()
    PAPER = auto()
    TENFOLD = auto()


def _tag_at_random(project: Project) -> None:
    """Tag every line as each annotator. Each sense is a third as likely as the previous one."""
    generator = random.Random(1)
    for progress in project.status():
        line_ids = [line.id for line, _, _ in project.lines(progress.lemma)]
        sense_ids = [sense.id for sense in project.senses(progress.lemma)]
        weights = [3.0**-rank for rank in range(len(sense_ids))]
        for annotator in ANNOTATORS:
            labels = generator.choices(sense_ids, weights, k=len(line_ids))
            line_ids_by_sense: dict[str, list[str]] = {}
            for line_id, sense_id in zip(line_ids, labels, strict=True):
                line_ids_by_sense.setdefault(sense_id, []).append(line_id)
            for sense_id, sense_line_ids in line_ids_by_sense.items():
                project.tag(sense_line_ids, sense_id, annotator)
    project.sign_in_annotator(ANNOTATORS[0])


def _build_tutorial_project(path: Path) -> None:
    with Project.tutorial(path) as project:
        _tag_at_random(project)


def _build_paper_project(path: Path) -> None:
    """Sample about 55,000 lines from a generated corpus of 10 million tokens."""
    vertical_path = path.with_name("c.vrt")
    subprocess.run([sys.executable, CORPUS_GENERATOR_PATH, "1e7", vertical_path, "2"], check=True)
    corpus = Corpus.index(vertical_path, path.with_name("index"))
    with Project.new(path, corpus, "wordnet") as project:
        default_grid = project.grid()
        missing_line_count = _PAPER_LINE_COUNT - default_grid.total_lines
        extra_lemma_count = math.ceil(missing_line_count / _ENLARGED_LINES_PER_LEMMA)
        grid = default_grid.scheme.grids[0]
        quota = grid.quotas[_ENLARGED_ROW][_ENLARGED_COLUMN] + extra_lemma_count
        enlarged_grid = grid.replace_cell(_ENLARGED_ROW, _ENLARGED_COLUMN, quota, _ENLARGED_LINES_PER_LEMMA)
        project.sample(seed=1, scheme=default_grid.scheme.replace_grid(0, enlarged_grid))
        _tag_at_random(project)


def _build_copy_expression(table: str, column: str) -> str:
    """Return the SQL expression for the value of `column` in copy number `:copy_number`."""
    if column in _PREFIXED_COLUMNS or f"{table}.{column}" in _PREFIXED_COLUMNS:
        return f"'z' || :copy_number || {column}"
    if column in _RENUMBERED_COLUMNS:
        return f"{column} + :copy_number * (SELECT max(number) FROM paper.sentences)"
    return column


def _build_tenfold_project(path: Path) -> None:
    """Copy the paper's project, and add nine copies of every lemma, line, sentence and tag under new ids."""
    paper_path = ensure_project(path.parent, ProjectSize.PAPER)
    shutil.copy(paper_path, path)
    parameters = [{"copy_number": copy_number} for copy_number in range(1, _COPY_COUNT + 1)]
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        connection.execute("ATTACH ? AS paper", [str(paper_path)])
        for table in _COPIED_TABLES:
            columns = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
            expressions = ", ".join(_build_copy_expression(table, column) for (column,) in columns)
            connection.executemany(f"INSERT INTO main.{table} SELECT {expressions} FROM paper.{table}", parameters)
        connection.commit()


def ensure_project(directory: Path, size: ProjectSize) -> Path:
    """Return the path of the project of `size` in `directory`, building the project if it is missing."""
    stem = "p" if size == ProjectSize.PAPER else size
    path = directory / f"{stem}.sensetag"
    if path.exists():
        return path
    directory.mkdir(parents=True, exist_ok=True)
    match size:
        case ProjectSize.TUTORIAL:
            _build_tutorial_project(path)
        case ProjectSize.PAPER:
            _build_paper_project(path)
        case ProjectSize.TENFOLD:
            _build_tenfold_project(path)
    return path


@contextmanager
def provide_paper_project(arguments: Sequence[str] | None, description: str | None) -> Iterator[Path]:
    """Parse `--work` from `arguments`, and yield the path of the paper's project there or in a temporary directory."""
    parser = create_argument_parser(description)
    parser.add_argument("--work", type=Path, metavar="DIRECTORY", help="keep the project here, and reuse it")
    options = parser.parse_args(arguments)
    with TemporaryDirectory() as temporary_directory:
        yield ensure_project(options.work or Path(temporary_directory), ProjectSize.PAPER)
