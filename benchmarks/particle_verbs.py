"""Separable and phrasal verbs in a treebank, with its parse and with only its language-specific tags.

The expected uses are the treebank's `compound:prt` arcs, which this module reads without the product's reader.
"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.data_files import DATA_DIRECTORY
from benchmarks.timing import create_argument_parser
from sensetag import Corpus
from sensetag.errors import SensetagError

_ID, _FORM, _LEMMA, _UPOS, _XPOS, _HEAD, _RELATION = 0, 1, 2, 3, 4, 6, 7
_MAX_LINE_COUNT = 100_000

type Rows = list[list[str]]


class Use(NamedTuple):
    """A use of a verb with a particle that is a separate word."""

    lemma: str
    sentence: tuple[str, ...]
    token_indices: tuple[int, ...]


def read_sentences(paths: Sequence[Path]) -> list[Rows]:
    """Return the word rows of each sentence."""
    blocks = [block for path in paths for block in path.read_text("utf-8").strip().split("\n\n")]
    row_lists = [[row.split("\t") for row in block.split("\n")] for block in blocks]
    return [[row for row in rows if row[_ID].isdigit()] for rows in row_lists]


def list_expected_uses(sentences: list[Rows], is_prefixing: bool) -> set[Use]:
    """Return the uses that the treebank's arcs mark."""
    uses = set()
    for rows in sentences:
        for row in rows:
            verb_row = rows[int(row[_HEAD]) - 1]
            if row[_RELATION] == "compound:prt" and verb_row[_UPOS] == "VERB":
                verb = verb_row[_LEMMA].lower()
                particle = row[_FORM].lower()
                headword = particle + verb if is_prefixing else f"{verb}_{particle}"
                token_indices = tuple(sorted([int(verb_row[_ID]) - 1, int(row[_ID]) - 1]))
                uses.add(Use(f"{headword}.v", tuple(row[_FORM] for row in rows), token_indices))
    return uses


def write_treebank(path: Path, sentences: list[Rows], is_parsed: bool) -> Path:
    """Write `sentences`. Unless `is_parsed`, they have no arcs, and language-specific tags replace universal ones."""
    with path.open("w", encoding="utf-8") as file:
        for rows in sentences:
            for row in rows:
                tag = row[_UPOS] if is_parsed else row[_XPOS]
                arc = row[_HEAD : _RELATION + 1] if is_parsed else ["_", "_"]
                print(*row[:_UPOS], tag, "_", "_", *arc, "_", "_", sep="\t", file=file)
            print(file=file)
    return path


def list_found_uses(corpus: Corpus, lemmas: set[str]) -> set[Use]:
    """Return the uses of `lemmas` that have several tokens. Fail if a lemma's frequency differs from its hits."""
    frequencies = Counter(dict(corpus.frequencies(word_class="v", multiwords=lemmas)))
    uses = set()
    for lemma in lemmas | frequencies.keys():
        try:
            lines = corpus.kwic(lemma, _MAX_LINE_COUNT).lines
        except SensetagError:
            lines = []
        if len(lines) != frequencies[lemma]:
            raise RuntimeError(f"{lemma} has {len(lines)} lines; expected its frequency, {frequencies[lemma]}")
        for line in lines:
            start, stop = line.get_sentence_span()
            if len(line.keyword_indices) > 1:
                token_indices = tuple(index - start for index in line.keyword_indices)
                uses.add(Use(lemma, tuple(line.words[start:stop]), token_indices))
    return uses


def main(arguments: Sequence[str] | None = None) -> None:
    """Print precision and recall for all uses, and for those with a gap."""
    parser = create_argument_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[DATA_DIRECTORY / "conllu-en-ewt/en_ewt-ud-dev.conllu"])
    parser.add_argument("--language", default="en")
    options = parser.parse_args(arguments)
    sentences = read_sentences(options.files)
    expected_uses = list_expected_uses(sentences, is_prefixing=options.language != "en")
    for is_parsed in (True, False):
        with tempfile.TemporaryDirectory() as directory:
            path = write_treebank(Path(directory, "c.conllu"), sentences, is_parsed)
            corpus = Corpus.index(path, Path(directory, "index"), language=options.language)
            found_uses = list_found_uses(corpus, {use.lemma for use in expected_uses})
        for min_distance, label in ((1, "all"), (2, "with a gap")):
            expected, found = (
                {use for use in uses if use.token_indices[-1] - use.token_indices[0] >= min_distance}
                for uses in (expected_uses, found_uses)
            )
            print(
                f"{'parse' if is_parsed else 'tags'}, {label}: {len(expected)} expected, {len(found)} found, "
                f"{len(expected & found)} of them expected"
            )


if __name__ == "__main__":
    main()
