"""Readers for public sense-tagged data sets in `../shared/data`."""

import html
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.data_files import DATA_DIRECTORY

FOUR_WORDS = ("interest.n", "line.n", "hard.a", "serve.v")

# The number of the WordNet 3.0 sense that supplies the gloss for each label of the four words. Model-labelled.
WORDNET_SENSE_NUMBERS = {
    "interest.n": {
        "interest_1": 1,
        "interest_2": 3,
        "interest_3": 7,
        "interest_4": 2,
        "interest_5": 5,
        "interest_6": 4,
    },
    "line.n": {"cord": 18, "division": 29, "formation": 1, "phone": 15, "product": 22, "text": 5},
    "hard.a": {"HARD1": 1, "HARD2": 2, "HARD3": 3},
    "serve.v": {"SERVE10": 6, "SERVE12": 2, "SERVE2": 1, "SERVE6": 4},
}

# None of these files is well-formed XML, so they are read with regular expressions.
_LEXELT_PATTERN = re.compile(r'<lexelt item="([^"]+)">(.*?)</lexelt>', re.DOTALL)
_INSTANCE_PATTERN = re.compile(
    r'<instance id="(?P<id>[^"]+)"(?P<answers>.*?)'
    r"<context>(?P<left>.*?)<head>(?P<keyword>.*?)</head>(?P<right>.*?)</context>",
    re.DOTALL,
)
_ANSWER_PATTERN = re.compile(r'senseid="([^"]+)"')
_WORD_PATTERN = re.compile(r"<wf [^>]*>(.*?)</wf>")
_SENSE_PATTERN = re.compile(r'<sense id="([^"]+)"[^>]*? synset="([^"]*)" gloss="(.*)"\s*/>')
_EXAMPLE_PATTERN = re.compile(r'"([^"]+)"')


class LineRow(NamedTuple):
    """A line and its gold senses."""

    lemma: str
    id: str
    left: str
    keyword: str
    right: str
    senses: tuple[str, ...]


class SenseRow(NamedTuple):
    """A sense in a data set's dictionary."""

    lemma: str
    id: str
    gloss: str
    examples: tuple[str, ...]
    synonyms: tuple[str, ...]


def _normalize_text(text: str) -> str:
    """Decode entities and collapse whitespace."""
    return " ".join(html.unescape(text).split())


def _extract_words(markup: str) -> str:
    return _normalize_text(" ".join(_WORD_PATTERN.findall(markup)))


def _get_headword(lemma: str) -> str:
    return lemma.rpartition(".")[0]


def read_four_words_lines(data_directory: Path = DATA_DIRECTORY) -> list[LineRow]:
    """Read every line of *interest* (Bruce and Wiebe) and of *line*, *hard* and *serve* (Leacock and colleagues).

    Part-of-speech tags are dropped. The rows are largely sorted by sense, so shuffle them. The original ids repeat
    and can reveal the sense, so the lines are numbered instead.
    """
    rows = []
    with zipfile.ZipFile(data_directory / "nltk_data/corpora/senseval.zip") as archive:
        for lemma in FOUR_WORDS:
            text = archive.read(f"senseval/{_get_headword(lemma)}.pos").decode("latin-1")
            for line_number, instance in enumerate(_INSTANCE_PATTERN.finditer(text), start=1):
                row = LineRow(
                    lemma=lemma,
                    id=f"{lemma}.{line_number}",
                    left=_extract_words(instance["left"]),
                    keyword=_extract_words(instance["keyword"]),
                    right=_extract_words(instance["right"]),
                    senses=tuple(_ANSWER_PATTERN.findall(instance["answers"])),
                )
                rows.append(row)
    return rows


def _read_answer_key(path: Path) -> dict[str, tuple[str, ...]]:
    senses_by_line_id = {}
    for line in path.read_text("latin-1").splitlines():
        if line.strip():
            _, line_id, *senses = line.split()
            senses_by_line_id[line_id] = tuple(senses)
    return senses_by_line_id


def read_senseval3_lines(data_directory: Path = DATA_DIRECTORY) -> list[LineRow]:
    """Read the test lines of the Senseval-3 English lexical sample, labelled by Open Mind Word Expert's volunteers.

    A line may have several senses. The label `U` means that no sense applies.
    """
    directory = data_directory / "senseval3-lexsample"
    senses_by_line_id = _read_answer_key(directory / "EnglishLS.test.key")
    text = (directory / "EnglishLS.test").read_text("latin-1")
    rows = []
    for lemma, lexelt in _LEXELT_PATTERN.findall(text):
        for instance in _INSTANCE_PATTERN.finditer(lexelt):
            row = LineRow(
                lemma=lemma,
                id=instance["id"],
                left=_normalize_text(instance["left"]),
                keyword=_normalize_text(instance["keyword"]),
                right=_normalize_text(instance["right"]),
                senses=senses_by_line_id[instance["id"]],
            )
            rows.append(row)
    return rows


def read_senseval3_senses(data_directory: Path = DATA_DIRECTORY) -> list[SenseRow]:
    """Read Senseval-3's dictionary in file order, separating the quoted examples from the glosses."""
    text = (data_directory / "senseval3-lexsample/EnglishLS.dictionary.xml").read_text("latin-1")
    rows = []
    for lemma, lexelt in _LEXELT_PATTERN.findall(text):
        headword = _get_headword(lemma)
        for sense_id, synset, raw_definition in _SENSE_PATTERN.findall(lexelt):
            definition = _normalize_text(raw_definition)
            if definition.startswith("(") and definition.endswith(")"):
                definition = definition[1:-1]
            row = SenseRow(
                lemma=lemma,
                id=sense_id,
                gloss=definition.partition('"')[0].strip(" ;:"),
                examples=tuple(_EXAMPLE_PATTERN.findall(definition)),
                synonyms=tuple(word.replace("_", " ") for word in synset.split() if word != headword),
            )
            rows.append(row)
    return rows
