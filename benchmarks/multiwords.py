"""Precision and recall of WordNet's multiwords in the Brown corpus, against those that SemCor's annotators joined.

SemCor tags 186 of Brown's texts in full, and only the verbs in 166 more. Its annotators left many real uses unjoined
(`White House` as a name, `pick it up`), so the precision against it is a lower bound. `--lines` prints random lines
to label instead.
"""

import difflib
import os
import random
import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.support.data_files import DATA_DIRECTORY
from benchmarks.timing import create_argument_parser
from sensetag import Corpus, Project
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.multiwords import UseDefinition, find_lemma_hits
from sensetag.index.subcorpus import Subcorpus

NLTK_CORPORA_DIRECTORY = DATA_DIRECTORY / "nltk_data/corpora"
_WORDNET_FILE_BY_CLASS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_CLASS_BY_SENSE_KEY_DIGIT = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
_SEMCOR_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
_ROW_FORMAT = "{:<16} {:<6} {:>8} {:>10} {:>8} {:>20}"
_CONTEXT_TOKENS = 7


class Oracle(NamedTuple):
    """SemCor's judgements, by position in the Brown index."""

    joined_words: dict[int, str]
    """The lower-case words that are joined from each position, or the lemma if it is given on its first word alone."""
    lemmas: dict[int, str]
    """The multiword lemma that is tagged at each position."""
    judged_classes: dict[int, str]
    """The word classes that were annotated at each aligned position."""


def read_wordnet_multiwords() -> list[str]:
    """Return the multiword lemmas in WordNet's index files."""
    lemmas = []
    with zipfile.ZipFile(NLTK_CORPORA_DIRECTORY / "wordnet.zip") as archive:
        for word_class, suffix in _WORDNET_FILE_BY_CLASS.items():
            headwords = re.findall(r"(?m)^\S+_\S+", archive.read(f"wordnet/index.{suffix}").decode())
            lemmas += [f"{headword}.{word_class}" for headword in headwords]
    return lemmas


def _add_document(oracle: Oracle, semcor_text: str, brown_words: list[str], offset: int, classes: str) -> None:
    """Align a SemCor document with `brown_words`, which start at position `offset`, and add it to `oracle`."""
    words: list[str] = []
    tokens_by_start = {}
    for attribute_text, token_text in _SEMCOR_TOKEN.findall(semcor_text):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', attribute_text))
        tokens_by_start[len(words)] = (token_text.lower(), attributes)
        words += token_text.lower().split("_")

    for semcor_start, brown_start, length in difflib.SequenceMatcher(None, words, brown_words).get_matching_blocks():
        for distance in range(length):
            position = offset + brown_start + distance
            oracle.judged_classes[position] = classes
            text, attributes = tokens_by_start.get(semcor_start + distance, ("", {}))
            headword = attributes.get("lemma", "")
            word_class = _CLASS_BY_SENSE_KEY_DIGIT.get(attributes.get("lexsn", "")[:1])
            if "_" in text:
                oracle.joined_words[position] = text
            if "_" in headword and word_class:
                oracle.lemmas[position] = f"{headword}.{word_class}"


def read_oracle(index: CorpusIndex, words: list[str]) -> Oracle:
    """Align SemCor with the Brown corpus in `index`, whose lower-case tokens are `words`."""
    bounds = index.document_bounds.tolist()
    documents = index.read_documents(np.arange(len(bounds) - 1))
    document_index_by_id = {document.id: document_index for document_index, document in enumerate(documents)}
    oracle = Oracle(joined_words={}, lemmas={}, judged_classes={})
    with zipfile.ZipFile(NLTK_CORPORA_DIRECTORY / "semcor.zip") as archive:
        for name in archive.namelist():
            if match := re.search(r"/brown(\w)/tagfiles/br-(\w+)\.xml$", name):
                document_index = document_index_by_id[f"c{match[2]}"]
                start, stop = bounds[document_index : document_index + 2]
                classes = "v" if match[1] == "v" else "nvar"
                _add_document(oracle, archive.read(name).decode(), words[start:stop], start, classes)
    return oracle


def _iter_uses(index: CorpusIndex, lemmas: list[str], definition: UseDefinition) -> Iterator[tuple[str, int, int]]:
    """Yield the lemma, and the first and last position, of each use. Fail if a count differs from the hits."""
    for lemma, frequency in Subcorpus(index).count_lemma_frequencies(lemmas, definition=definition).items():
        hits = find_lemma_hits(index, lemma, definition=definition)
        if hits.hit_count != frequency:
            raise RuntimeError(f"{lemma} has {hits.hit_count} hits; expected its frequency, {frequency}")
        spans = hits.take_first_hits(frequency)
        for first, last in zip(spans.first_positions.tolist(), spans.last_positions.tolist(), strict=True):
            yield lemma, first, last


def print_scores(index: CorpusIndex, lemmas: list[str]) -> None:
    """Print precision and recall by token, and the mean precision of a lemma, for each definition and word class."""
    words = [word.lower() for word in index.get_attribute("word").get_type_values(index.token_types).to_pylist()]
    oracle = read_oracle(index, words)
    known_lemmas = set(lemmas)
    expected_uses = {(lemma, position) for position, lemma in oracle.lemmas.items() if lemma in known_lemmas}
    print(_ROW_FORMAT.format("definition", "class", "judged", "precision", "recall", "precision by lemma"))
    for definition in (UseDefinition.ADJACENT_WORDS, UseDefinition.EVIDENCE):
        found_uses = set()
        verdicts_by_lemma = defaultdict(list)
        for lemma, first, last in _iter_uses(index, lemmas, definition):
            found_uses.add((lemma, first))
            if lemma[-1] in oracle.judged_classes.get(first, ""):
                is_joined = oracle.joined_words.get(first) == "_".join(words[first : last + 1])
                verdicts_by_lemma[lemma].append(is_joined or oracle.lemmas.get(first) == lemma)

        for classes in (*_WORDNET_FILE_BY_CLASS, "nvar"):
            verdict_lists = [verdicts for lemma, verdicts in verdicts_by_lemma.items() if lemma[-1] in classes]
            all_verdicts = np.concatenate(verdict_lists)
            recall = np.mean([use in found_uses for use in expected_uses if use[0][-1] in classes])
            lemma_precision = np.mean([np.mean(verdicts) for verdicts in verdict_lists])
            scores = [f"{score:.1%}" for score in (all_verdicts.mean(), recall, lemma_precision)]
            print(_ROW_FORMAT.format(definition.name.lower(), classes, len(all_verdicts), *scores), flush=True)


def print_random_uses(corpus: Corpus, lemmas: list[str], line_count: int, seed: int) -> None:
    """Print `line_count` uses, each of the corpus's being equally likely."""
    frequencies = dict(corpus.frequencies(multiwords=lemmas, containing="_"))
    generator = random.Random(seed)
    for lemma in sorted(generator.choices(list(frequencies), list(frequencies.values()), k=line_count)):
        [line] = corpus.kwic(lemma, 1, seed=generator.randrange(1 << 30)).lines
        print(lemma, *line.split_at_keyword(_CONTEXT_TOKENS), sep="\t")


def print_drawn_lines(corpus: Corpus, project_path: Path, line_count: int, seed: int) -> None:
    """Print `line_count` multiword lines from samples of all four word classes, drawn with seeds from `seed`."""
    rows: set[tuple[str, ...]] = set()
    with Project.new(project_path, corpus, "wordnet") as project:
        project.revise_scheme(classes=list(_WORDNET_FILE_BY_CLASS))
        for draw_seed in range(seed, seed + 5):
            for drawn_lemma in project.sample(draw_seed).lemmas:
                if "_" in drawn_lemma.lemma:
                    lines = project.sheet(drawn_lemma.lemma, "Reader").lines
                    rows |= {(drawn_lemma.lemma, *line.split_at_keyword(_CONTEXT_TOKENS)) for line in lines}
    for row in sorted(random.Random(seed).sample(sorted(rows), min(line_count, len(rows)))):
        print(*row, sep="\t")


def main(arguments: Sequence[str] | None = None) -> None:
    """Index the Brown corpus, and print the scores or some lines."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="print this many random lines instead of the scores")
    parser.add_argument("--drawn", action="store_true", help="take those lines from samples of the grid")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(arguments)
    os.environ.setdefault("NLTK_DATA", str(NLTK_CORPORA_DIRECTORY.parent))
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        corpus = Corpus.index(NLTK_CORPORA_DIRECTORY / "brown.zip", directory / "index")
        if not options.lines:
            print_scores(CorpusIndex(corpus.path), read_wordnet_multiwords())
        elif options.drawn:
            print_drawn_lines(corpus, directory / "p.sensetag", options.lines, options.seed)
        else:
            print_random_uses(corpus, read_wordnet_multiwords(), options.lines, options.seed)


if __name__ == "__main__":
    main()
