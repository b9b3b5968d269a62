"""Indexing, search and sampling, compared with Corpus Workbench (CWB) if its programs are on PATH.

    python -m benchmarks.corpus [--tokens 1e8] [--work DIRECTORY [--reuse]]

Indexing is timed as whole processes. Searches are timed with warm caches, and CQP's inside one running process.
A query is timed until its hit count is known. For a single token, sensetag reads the count from the index, whereas
CQP lists the hits.
"""

import shutil
import sys
import time
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from benchmarks.support.cwb import CqpSession, CwbIndex, is_cwb_installed, open_cqp_session
from benchmarks.support.data_files import CORPUS_GENERATOR_PATH, DATA_DIRECTORY, SHARED_DIRECTORY
from benchmarks.timing import (
    ResourceUsage,
    ResultTable,
    create_argument_parser,
    format_duration,
    measure_best_time,
    measure_cli,
    measure_command,
)
from sensetag import Corpus, Project

REFERENCE_QUERIES = [
    '[lemma="bank"]',
    '[lemma="be"]',
    '[lemma="interest"] [lemma="rate"]',
    '[pos="JJ.*"] []{0,2} [lemma="bank"]',
    '[lemma="take"] []{0,3} [lemma="place"] within s',
    '[lemma="time" & pos="NN.*"] [pos="IN"] [pos="DT"]',
    '[lemma="be"] [pos="RB"]? [pos="VBN"]',
    '"the"%c [word=".*ing" & pos!="VBG"] "of"',
    '([lemma="draw"] | [lemma="cross"]) [pos="DT"]? [lemma="line"]',
    '[pos="JJ"]+ [lemma="line"] within s',
]
OTHER_QUERIES = [
    '"in" "front" "of"',
    '[pos="DT"] [pos="JJ"] [pos="NN"]',
    '[pos="NNS"]',
    '"new"%c "york"%c',
    '"cafe"%cd',
    '[word="un.*able"]',
    '[lemma="look"] [pos!="IN" & !(word="[,.]")]',
    '"either" []* "or" within s',
    '[pos="NNP"]{2,} [pos="VBD"]',
    '("as" [pos="JJ|RB"] "as" | "more" [pos="JJ"] "than")',
]
STRUCTURE_AND_LABEL_QUERIES = [
    '<s> "The"',
    '<s> [pos="DT"] [pos="JJ"]',
    '[lemma="bank"] [] </s>',
    '<s> []* [lemma="bank"] []* </s>',
    '[lemma="time"] :: match.text_genre="news"',
    "a:[] b:[] :: a.word = b.word",
    'a:[pos="NN"] [pos="IN"] b:[pos="NN"] :: a.lemma = b.lemma',
    'a:[lemma="bank"] []* [word = a.word] within s',
    'MU(meet [lemma="bank"] [lemma="river"] -5 5)',
    '"[[:upper:]]{3,}"',
    r'"(\w+)-\1"',
]
"""These have a mean of their own, so that the mean of the others can be compared between versions."""
COMPARED_HIT_COUNT = 500
"""The hit count must equal CQP's, and so must the words of this many hits."""

MAX_INDEXING_MEGABYTES = 600
MAX_TENFOLD_GROWTH = 12
MAX_SAMPLING_SECONDS = 0.01
MIN_MEAN_SPEEDUP = 10
PAPER_SCHEME = "kilgarriff-1997"
PAPER_LINE_COUNT = 54_800


def generate_corpus(work_directory: Path, token_count: int) -> Path:
    """Return the path of a vertical corpus, generating it if it is missing. Its indexes go in the same directory."""
    vertical_path = work_directory / str(token_count) / "corpus.vrt"
    if not vertical_path.exists():
        vertical_path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = vertical_path.with_suffix(".tmp")
        seed = 1
        measure_command(sys.executable, CORPUS_GENERATOR_PATH, token_count, temporary_path, seed)
        temporary_path.rename(vertical_path)
    return vertical_path


def _build_index(vertical_path: Path) -> ResourceUsage:
    return measure_cli("index", vertical_path, "--out", vertical_path.with_name("index"))


def measure_indexing(table: ResultTable, work_directory: Path, token_count: int, cwb_index: CwbIndex | None) -> None:
    """Measure indexing a vertical corpus of `token_count` tokens, and one of a tenth of that size."""
    vertical_path = generate_corpus(work_directory, token_count)
    small_vertical_path = generate_corpus(work_directory, token_count // 10)
    usage = _build_index(vertical_path)
    small_usage = _build_index(small_vertical_path)
    cwb_seconds = None
    cwb_memory = ""
    if cwb_index:
        cwb_usage = cwb_index.build_index(vertical_path)
        cwb_seconds = cwb_usage.seconds
        cwb_memory = f"{cwb_usage.megabytes:.0f} MB"

    table.add_comparison(f"Index {token_count:,} tokens", usage.seconds, cwb_seconds, min_speedup=4)
    table.add_row(
        "  peak memory",
        f"{usage.megabytes:.0f} MB",
        peer_value=cwb_memory,
        target=f"< {MAX_INDEXING_MEGABYTES} MB",
        is_met=usage.megabytes < MAX_INDEXING_MEGABYTES,
    )
    growth = usage.seconds / small_usage.seconds
    table.add_row(
        f"  time over that of a tenth ({format_duration(small_usage.seconds)})",
        f"{growth:.1f}×",
        target=f"≤ {MAX_TENFOLD_GROWTH}×",
        is_met=growth <= MAX_TENFOLD_GROWTH,
    )


def measure_formats(table: ResultTable, scratch_directory: Path) -> None:
    """Measure indexing CoNLL-U, Brown and SemCor."""
    conllu_path = scratch_directory / "repeated.conllu"
    index_path = scratch_directory / "index"
    conllu_bytes = (DATA_DIRECTORY / "conllu-en-ewt/en_ewt-ud-dev.conllu").read_bytes()
    conllu_path.write_bytes(conllu_bytes * 100)
    seconds = measure_best_time(partial(Corpus.index, conllu_path, index_path), max_runs=3, budget_seconds=4)
    million_tokens_per_second = Corpus(index_path).token_count / seconds / 1e6
    table.add_row(
        "Index CoNLL-U (EWT's dev part, 100 times)",
        f"{million_tokens_per_second:.2f}M tokens/s",
        target="≥ 1M/s",
        is_met=million_tokens_per_second >= 1,
    )

    archive_names = {"Brown (500 files of word/TAG)": "brown.zip", "SemCor (352 files)": "semcor.zip"}
    for label, archive_name in archive_names.items():
        archive_path = DATA_DIRECTORY / "nltk_data/corpora" / archive_name
        seconds = measure_best_time(partial(Corpus.index, archive_path, index_path), max_runs=2, budget_seconds=30)
        table.add_duration(f"Index {label}", seconds)


def measure_random_lines(table: ResultTable, corpus: Corpus, cqp: CqpSession | None) -> None:
    """Measure drawing 400 random lines.

    CQP prints its default 25 characters on each side. sensetag returns whole sentences with tags and lemmas.
    """
    draw_multiword_lines = partial(corpus.kwic, "take_place.v", 400, seed=1)
    first_seconds = measure_best_time(draw_multiword_lines, max_runs=1)
    table.add_duration("The first draw after opening the index, with imports", first_seconds)
    seconds = measure_best_time(draw_multiword_lines, max_runs=20)
    table.add_duration("400 random lines of the multiword take_place.v", seconds, MAX_SAMPLING_SECONDS)
    min_speedups = {"bank": None, "time": None, "have": 2, "be": 2}
    for lemma, min_speedup in min_speedups.items():
        query = f'[lemma="{lemma}"]'
        seconds = measure_best_time(partial(corpus.kwic, query, 400, seed=1), max_runs=20)
        table.add_duration(f"400 random lines of {lemma}", seconds, MAX_SAMPLING_SECONDS)
        if cqp:
            commands = f"A = {query}; reduce A to 400; cat A"
            cqp_seconds = measure_best_time(partial(cqp.run_commands, commands), max_runs=20)
            table.add_comparison("  beside CQP", seconds, cqp_seconds, min_speedup)


def measure_collocates(table: ResultTable, corpus: Corpus, cqp: CqpSession | None) -> None:
    """Measure finding collocates.

    CQP counts the lemmas at each of the ten offsets and prints all the counts, which scoring requires.
    It does not stop at sentence boundaries, sum over the offsets or compute scores.
    """
    group_commands = "; ".join(f"group A match[{offset}] lemma" for offset in range(-5, 6) if offset != 0)
    for lemma in ("bank", "time", "be"):
        query = f'[lemma="{lemma}"]'
        cqp_seconds = None
        if cqp:
            cqp_seconds = measure_best_time(partial(cqp.run_commands, f"A = {query}; {group_commands}"))
        seconds = measure_best_time(partial(corpus.collocates, query), max_runs=10, budget_seconds=2)
        table.add_comparison(f"Collocates of {lemma}", seconds, cqp_seconds, min_speedup=10)


def measure_concordancer(table: ResultTable, corpus: Corpus) -> None:
    """Measure sorting, searching a subcorpus, and a query that starts with an unbounded gap."""
    searches = {
        "The first 500 lines of be.v, sorted over all hits": partial(corpus.kwic, "be.v", 500, sort="R1"),
        "500 lines of be.v in a subcorpus": partial(corpus.kwic, "be.v", 500, where={"genre": "news"}),
        '[]* "the"': partial(corpus.kwic, '[]* "the"', 0),
    }
    for label, search in searches.items():
        table.add_duration(label, measure_best_time(search))


def _has_same_hits(corpus: Corpus, cqp: CqpSession, query: str) -> bool:
    """Return whether sensetag's hits for `query` equal CQP's named result `A`."""
    hit_count, lines = corpus.kwic(query, COMPARED_HIT_COUNT)
    matched_texts = [" ".join(line.words[line.start : line.stop]) for line in lines]
    cqp_texts = []
    if lines:
        cqp_texts = cqp.run_commands(f"tabulate A 0 {len(lines) - 1} match .. matchend word")
    return cqp.run_commands("size A") == [str(hit_count)] and cqp_texts == matched_texts


def measure_queries(
    table: ResultTable, corpus: Corpus, cqp: CqpSession | None, queries: Sequence[str], has_targets: bool
) -> None:
    """Measure counting the hits of each of `queries`, and check the hits against CQP's."""
    speedups = []
    identical_count = 0
    for query in queries:
        seconds = measure_best_time(partial(corpus.kwic, query, 0))
        cqp_seconds = None
        if cqp:
            cqp_seconds = measure_best_time(partial(cqp.run_commands, f"A = {query}"))
            speedups.append(cqp_seconds / seconds)
            if _has_same_hits(corpus, cqp, query):
                identical_count += 1
        table.add_comparison(query, seconds, cqp_seconds, min_speedup=2 if has_targets else None)
    if not cqp:
        return
    mean_speedup = geometric_mean(speedups)
    if has_targets:
        is_met = mean_speedup >= MIN_MEAN_SPEEDUP
        table.add_row(
            "Geometric mean of the gains", f"{mean_speedup:.1f}×", target=f"≥ {MIN_MEAN_SPEEDUP}×", is_met=is_met
        )
    else:
        table.add_row("Geometric mean of the gains", f"{mean_speedup:.1f}×")
    table.add_row(
        "Queries with CQP's hits",
        str(identical_count),
        target=str(len(queries)),
        is_met=identical_count == len(queries),
    )


def measure_frequencies(table: ResultTable, index_path: Path, cwb_index: CwbIndex | None) -> None:
    """Measure building the frequency list. Both programs open their index in every run."""
    cwb_seconds = None
    if cwb_index and shutil.which("cwb-lexdecode"):
        cwb_seconds = measure_best_time(cwb_index.list_frequencies)
    seconds = measure_best_time(lambda: Corpus(index_path).frequency_list(everything=True))
    table.add_comparison("Whole frequency list, ranked", seconds, cwb_seconds, min_speedup=2)
    seconds = measure_best_time(lambda: Corpus(index_path).frequencies(everything=True))
    table.add_comparison("  as a Python object a row", seconds, cwb_seconds)


def measure_project(table: ResultTable, index_path: Path, scratch_directory: Path) -> None:
    """Measure creating a project with the paper's grid, and drawing the paper's sample."""
    project_paths = (scratch_directory / f"{index}.sensetag" for index in count())

    def create_project_with_grid() -> Project:
        project = Project.new(next(project_paths), index_path, "wordnet")
        project.grid(PAPER_SCHEME)
        return project

    # The first project converts WordNet, which is not timed.
    with create_project_with_grid() as project:
        seconds = measure_best_time(lambda: create_project_with_grid().close(), max_runs=3, budget_seconds=3)
        table.add_duration("New project and its grid, with WordNet's multiwords counted", seconds, limit_seconds=2)
        start_time = time.perf_counter()
        sample = project.sample(seed=1, scheme=PAPER_SCHEME)
        sampling_seconds = time.perf_counter() - start_time
    line_count = sum(lemma.lines for lemma in sample.lemmas)
    table.add_row(
        "The paper's sample: lines",
        f"{line_count:,}",
        target=f"{PAPER_LINE_COUNT:,}",
        is_met=line_count == PAPER_LINE_COUNT,
    )
    table.add_duration("  drawn and stored", sampling_seconds, limit_seconds=10)


def measure_searches(table: ResultTable, index_path: Path, cwb_index: CwbIndex | None) -> None:
    """Run the measurements that only read the indexes."""
    corpus = Corpus(index_path)
    with open_cqp_session(cwb_index) as cqp:
        measure_random_lines(table, corpus, cqp)
        measure_queries(table, corpus, cqp, REFERENCE_QUERIES + OTHER_QUERIES, has_targets=True)
        measure_queries(table, corpus, cqp, STRUCTURE_AND_LABEL_QUERIES, has_targets=False)
        measure_collocates(table, corpus, cqp)
    measure_concordancer(table, corpus)
    measure_frequencies(table, index_path, cwb_index)


def _parse_token_count(text: str) -> int:
    """Parse an integer that may be in scientific notation."""
    return int(float(text))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--tokens", type=_parse_token_count, default=10**8, help="the corpus's token count")
    parser.add_argument("--work", type=Path, metavar="DIRECTORY", help="keep the corpora and their indexes here")
    parser.add_argument("--reuse", action="store_true", help="search the indexes in --work, and skip indexing")
    options = parser.parse_args(arguments)
    if not CORPUS_GENERATOR_PATH.is_file():
        parser.error(f"the corpus generator and the data are expected in {SHARED_DIRECTORY}")

    with TemporaryDirectory() as temporary_directory:
        scratch_directory = Path(temporary_directory)
        work_directory = (options.work or scratch_directory).resolve()
        corpus_directory = work_directory / str(options.tokens)
        index_path = corpus_directory / "index"
        cwb_index = CwbIndex(corpus_directory / "cwb") if is_cwb_installed() else None
        if options.reuse:
            is_cwb_index_missing = cwb_index is not None and not cwb_index.registry_directory.is_dir()
            if is_cwb_index_missing or not Corpus.is_index(index_path):
                parser.error(f"there are no indexes to reuse in {corpus_directory}; run without --reuse")

        table = ResultTable("CWB" if cwb_index else "CWB is not on PATH")
        if not options.reuse:
            measure_indexing(table, work_directory, options.tokens, cwb_index)
            measure_formats(table, scratch_directory)
        measure_searches(table, index_path, cwb_index)
        measure_project(table, index_path, scratch_directory)
    print(f"Targets missed: {len(table.missed_labels)}")


if __name__ == "__main__":
    main()
