"""Tagging effort and offered rules, by simulation through the public API.

A simulated annotator knows the gold senses and reads pages of 20 lines. Each proposal that is wrong, hidden or
absent costs one keystroke, and each page costs one more. Moving the cursor and reading cost nothing.

Usage: python -m benchmarks.effort [--encoder english] [--seeds 3]
"""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import labelled_sets
from benchmarks.labelled_sets import LineRow, SenseRow
from benchmarks.support.data_files import write_csv
from benchmarks.timing import ResultTable, create_argument_parser
from sensetag import Project
from sensetag.records.lexicon import Sense

ANNOTATOR = "simulated"
MAX_LINES_PER_LEMMA = 400
PAGE_SIZE = 20
TRAINING_LINE_COUNT = 100
MIN_TEST_LINE_COUNT = 20
SEMCOR_LEMMA_COUNT = 20
HIDDEN_PROPORTION = 0.05

# Keystroke targets are per 100 lines.
MAX_KEYSTROKES_WITHOUT_ENCODER = 27
MAX_KEYSTROKES_WITH_ENCODER = 16
MIN_RULE_PRECISION = 0.93
MIN_RULE_COVERAGE = 0.30

type GoldSenses = dict[str, tuple[str, ...]]
"""Sense ids by line id."""


class DataSet(NamedTuple):
    """The input of one simulation."""

    name: str
    lines: list[LineRow]
    senses: list[SenseRow]
    """Empty to simulate a project with no dictionary."""
    seed_count: int = 1
    """The number of samples over which keystrokes are averaged."""
    has_keystroke_target: bool = False


def _sample_lines(lines: Sequence[LineRow], seed: int) -> list[LineRow]:
    generator = random.Random(seed)
    lines_by_lemma = defaultdict(list)
    for line in lines:
        lines_by_lemma[line.lemma].append(line)
    sampled_lines = []
    for lemma_lines in lines_by_lemma.values():
        sampled_lines += generator.sample(lemma_lines, min(MAX_LINES_PER_LEMMA, len(lemma_lines)))
    return sampled_lines


def _write_inventory(path: Path, senses: Sequence[SenseRow]) -> Path:
    rows = []
    for sense in senses:
        gloss = ", ".join(text for text in (*sense.synonyms, sense.gloss) if text)
        rows.append((sense.lemma, sense.id, gloss, "|".join(sense.examples)))
    return write_csv(path, ("lemma", "id", "gloss", "examples"), rows)


def _write_untagged_lines(path: Path, lines: Sequence[LineRow]) -> Path:
    rows = [(line.lemma, line.id, line.left, line.keyword, line.right) for line in lines]
    return write_csv(path, ("lemma", "id", "left", "keyword", "right"), rows)


@contextmanager
def open_sampled_project(data_set: DataSet, seed: int) -> Iterator[tuple[Project, GoldSenses]]:
    """Yield a temporary project with up to 400 random untagged lines of each lemma, and their gold senses."""
    lines = _sample_lines(data_set.lines, seed)
    with tempfile.TemporaryDirectory() as directory:
        inventory_path = None
        if data_set.senses:
            inventory_path = _write_inventory(Path(directory, "senses.csv"), data_set.senses)
        with Project.new(Path(directory, "p.sensetag"), inventory=inventory_path) as project:
            project.import_files(_write_untagged_lines(Path(directory, "lines.csv"), lines))
            yield project, {line.id: line.senses for line in lines}


def simulate_tagging(project: Project, gold_senses: GoldSenses, lemma: str) -> float:
    """Tag every line of `lemma`, and return the keystrokes per 100 lines."""
    sheet = project.sheet(lemma, ANNOTATOR)
    keystroke_count = 0
    while sheet.tagged_count < len(sheet.lines):
        sheet.suggest()
        page = sheet.page(PAGE_SIZE)
        for line in page:
            proposal = sheet.proposal(line)
            if proposal is None or proposal.sense not in gold_senses[line.id]:
                sheet.tag([line], gold_senses[line.id][:1])
                keystroke_count += 1
        sheet.accept(page)
        keystroke_count += 1
    return 100 * keystroke_count / len(sheet.lines)


def compute_mean_keystrokes(data_set: DataSet, encoder: str, hidden_proportion: float) -> float:
    """Return the keystrokes per 100 lines, averaged over lemmas and samples."""
    keystroke_rates = []
    for seed in range(data_set.seed_count):
        with open_sampled_project(data_set, seed) as (project, gold_senses):
            project.set_proposals(hidden_share=hidden_proportion, encoder=encoder)
            for progress in project.status():
                keystroke_rates.append(simulate_tagging(project, gold_senses, progress.lemma))
    return mean(keystroke_rates)


def _check_offered_rules(project: Project, gold_senses: GoldSenses, lemma: str) -> list[bool]:
    """Tag the training lines and add every offered rule. Return whether each resulting proposal is correct."""
    sheet = project.sheet(lemma, ANNOTATOR)
    for line in sheet.lines[:TRAINING_LINE_COUNT]:
        sheet.tag([line], gold_senses[line.id])
    for offer in sheet.offers():
        sheet.add_rule(offer.pattern, offer.sense)
    proposals = sheet.get_pending_proposals()
    return [proposal.sense in gold_senses[line_id] for line_id, proposal in proposals.items()]


def evaluate_offered_rules(data_set: DataSet, seed_count: int) -> tuple[float, float]:
    """Return the mean precision and coverage, on the remaining lines, of the rules offered after 100 tagged lines."""
    precisions = []
    coverages = []
    for seed in range(seed_count):
        with open_sampled_project(data_set, seed) as (project, gold_senses):
            for progress in project.status():
                test_line_count = progress.lines - TRAINING_LINE_COUNT
                if test_line_count < MIN_TEST_LINE_COUNT:
                    continue
                outcomes = _check_offered_rules(project, gold_senses, progress.lemma)
                if outcomes:
                    precisions.append(sum(outcomes) / len(outcomes))
                coverages.append(len(outcomes) / test_line_count)
    return mean(precisions), mean(coverages)


def _build_sense_row(lemma: str, sense_id: str, sense: Sense) -> SenseRow:
    return SenseRow(lemma=lemma, id=sense_id, gloss=sense.gloss, examples=sense.examples, synonyms=sense.synonyms)


def _read_four_words_senses(study: Project) -> list[SenseRow]:
    """Return the WordNet senses that correspond to the labels of the four words, in WordNet's order."""
    rows = []
    for lemma, sense_numbers in labelled_sets.WORDNET_SENSE_NUMBERS.items():
        senses = study.senses(lemma)
        for label, sense_number in sorted(sense_numbers.items(), key=lambda item: item[1]):
            rows.append(_build_sense_row(lemma, label, senses[sense_number - 1]))
    return rows


def _read_semcor_data_set(study: Project) -> DataSet:
    """Return the lines and senses of the polysemous lemmas among SemCor's 20 most frequent."""
    ranked_progress = sorted(study.status(), key=lambda progress: progress.lines, reverse=True)
    line_rows = []
    sense_rows = []
    for progress in ranked_progress[:SEMCOR_LEMMA_COUNT]:
        lemma = progress.lemma
        senses = study.senses(lemma)
        if len(senses) <= 1:
            continue
        sense_rows += [_build_sense_row(lemma, sense.id, sense) for sense in senses]
        for line, tag, _ in study.lines(lemma):
            left, keyword, right = line.split_at_keyword()
            line_rows.append(
                LineRow(lemma=lemma, id=line.id, left=left, keyword=keyword, right=right, senses=tag.senses)
            )
    return DataSet(name="SemCor's commonest, untuned", lines=line_rows, senses=sense_rows)


def load_data_sets(seed_count: int) -> list[DataSet]:
    """Return every data set. The four words are sampled `seed_count` times, and the others once."""
    with tempfile.TemporaryDirectory() as directory, Project.semcor_study(Path(directory, "semcor.sensetag")) as study:
        four_words_senses = _read_four_words_senses(study)
        semcor = _read_semcor_data_set(study)
    four_words = DataSet(
        name="four words, with glosses",
        lines=labelled_sets.read_four_words_lines(),
        senses=four_words_senses,
        seed_count=seed_count,
        has_keystroke_target=True,
    )
    four_words_without_dictionary = four_words._replace(name="four words, no dictionary", senses=[])
    senseval3 = DataSet(
        name="Senseval-3, untuned",
        lines=labelled_sets.read_senseval3_lines(),
        senses=labelled_sets.read_senseval3_senses(),
    )
    return [four_words, four_words_without_dictionary, senseval3, semcor]


def measure_keystrokes(table: ResultTable, data_sets: Sequence[DataSet], encoder: str, max_keystrokes: int) -> None:
    """Print each data set's keystrokes with every proposal shown, and with one in 20 hidden."""
    for data_set in data_sets:
        keystrokes = compute_mean_keystrokes(data_set, encoder, hidden_proportion=0)
        keystrokes_with_hiding = compute_mean_keystrokes(data_set, encoder, HIDDEN_PROPORTION)
        target = ""
        is_met = None
        if data_set.has_keystroke_target:
            target = f"≤ {max_keystrokes}"
            is_met = keystrokes <= max_keystrokes
        label = f"keys per 100 lines, encoder {encoder}: {data_set.name}"
        table.add_row(label, f"{keystrokes:.1f}", f"{keystrokes_with_hiding:.1f}", target, is_met)


def measure_offered_rules(table: ResultTable, data_sets: Sequence[DataSet], seed_count: int) -> None:
    """Print the precision and coverage of the offered rules on each data set."""
    for data_set in data_sets:
        precision, coverage = evaluate_offered_rules(data_set, seed_count)
        table.add_row(
            f"offered rules, right: {data_set.name}",
            f"{precision:.1%}",
            target=f"≥ {MIN_RULE_PRECISION:.0%}",
            is_met=precision >= MIN_RULE_PRECISION,
        )
        table.add_row(
            f"offered rules, coverage: {data_set.name}",
            f"{coverage:.1%}",
            target=f"≥ {MIN_RULE_COVERAGE:.0%}",
            is_met=coverage >= MIN_RULE_COVERAGE,
        )


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the benchmark with the command-line `arguments`."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--encoder", help="also measure with this encoder, which is downloaded if it is missing")
    parser.add_argument(
        "--seeds",
        type=int,
        default=3,
        help="the sample count for the four words' keystrokes, and for all offered rules",
    )
    options = parser.parse_args(arguments)
    data_sets = load_data_sets(options.seeds)
    table = ResultTable("1 in 20 hidden")
    measure_keystrokes(table, data_sets, "none", MAX_KEYSTROKES_WITHOUT_ENCODER)
    if options.encoder:
        measure_keystrokes(table, data_sets, options.encoder, MAX_KEYSTROKES_WITH_ENCODER)
    measure_offered_rules(table, data_sets, options.seeds)


if __name__ == "__main__":
    main()
