"""Read Open Multilingual Wordnet tab files: words, definitions and examples for the synsets of WordNet 3.0."""

import re
from collections import defaultdict

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.records.entries.wordnet import Synset, Wordnet, WordnetInfo, WordSense

_ROW_KEY = re.compile(r"(?P<synset>\d{8}-[a-z])\t(?:(?P<language>[\w-]+):)??(?P<kind>lemma(?::\w+)?|\w+)")
_QUOTED_CELL = re.compile(r'^"([^"]*)"$')
_CJK_SUFFIX_MARKER = re.compile(r"(?<=[\u3000-\u9fff])\+")
"""A plus sign marks the boundary between a Japanese or Chinese word and its suffix."""
_MIN_CELL_COUNT = 3
_SAMPLE_LINE_COUNT = 30

type _TextIndex = defaultdict[tuple[str, str], list[str]]
"""Definitions and examples by synset id and row kind."""


def is_omw_tab(source: InputFile) -> bool:
    """Return whether one of the first lines of `source` is a lemma row."""
    for line in source.head_lines[:_SAMPLE_LINE_COUNT]:
        row_key = _match_row_key(_split_cells(line))
        if row_key and row_key["kind"] == "lemma":
            return True
    return False


def list_omw_lexicons(source: InputFile) -> list[WordnetInfo]:
    """Return the file's only lexicon. Its name and language are in the comment on the first line, if there is one."""
    name = ""
    language = ""
    first_line = source.head_lines[0]
    if first_line.startswith("#"):
        name, _, other_cells = first_line.strip("# ").partition("\t")
        language = other_cells.partition("\t")[0].strip()
    wordnet_id = f"{source.path.parent.name}/{source.path.stem}"
    return [WordnetInfo(id=wordnet_id, name=name or source.path.stem, language=language)]


def read_omw_tab(source: InputFile, bad_rows: BadRowLog) -> Wordnet:
    """Return the wordnet in `source`, and report each malformed row to `bad_rows`."""
    wordnet = Wordnet()
    native_texts: _TextIndex = defaultdict(list)
    # Some files include English definitions and examples, which are the fallback.
    english_texts: _TextIndex = defaultdict(list)
    for line_number, line in enumerate(source.read_decoded_text().split("\n"), 1):
        cells = _split_cells(line)
        is_title = not wordnet.senses and sum(map(bool, cells)) < _MIN_CELL_COUNT
        if not any(cells) or cells[0].startswith("#") or is_title:
            continue
        row_key = _match_row_key(cells)
        if not row_key:
            problem = "expected a synset, a type and a word, separated by tabs. Correct the line."
            bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        kind = row_key["kind"]
        synset_id = row_key["synset"].replace("-s", "-a")
        # A definition or an example may have a sequence number before its text.
        has_sequence_number = kind != "lemma" and len(cells) > _MIN_CELL_COUNT
        text = cells[3] if has_sequence_number else cells[2]
        if kind == "lemma" and text:
            form = _CJK_SUFFIX_MARKER.sub("", text.replace("_", " "))
            word_class = synset_id[-1]
            entry_id = f"{form}-{word_class}"
            wordnet.entries[entry_id] = (form, word_class)
            wordnet.senses.append(WordSense(entry=entry_id, id=synset_id, synset=synset_id))
        elif row_key["language"] == "eng":
            english_texts[synset_id, kind].append(text)
        else:
            native_texts[synset_id, kind].append(text)
    for synset_id in dict.fromkeys(sense.synset for sense in wordnet.senses):
        definitions = native_texts[synset_id, "def"] or english_texts[synset_id, "def"]
        examples = native_texts[synset_id, "exe"] or english_texts[synset_id, "exe"]
        wordnet.synsets[synset_id] = Synset(gloss="; ".join(definitions), examples=tuple(examples))
    return wordnet


def _split_cells(line: str) -> list[str]:
    return [_QUOTED_CELL.sub(r"\1", cell.strip()) for cell in line.split("\t")]


def _match_row_key(cells: list[str]) -> re.Match[str] | None:
    """Match the synset id and the row kind in the first two `cells`."""
    if len(cells) < _MIN_CELL_COUNT:
        return None
    return _ROW_KEY.fullmatch("\t".join(cells[:2]).lower())
