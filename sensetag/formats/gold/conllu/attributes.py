"""The attributes in the MISC column that give a line's senses, lemma, id and keyword."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sensetag.formats.common.safe_names import decode_name, encode_misc_value
from sensetag.formats.corpora.conllu.columns import MISC, Row, join_misc, split_misc
from sensetag.records.gold import GoldTag
from sensetag.records.text.layout import Span
from sensetag.records.text.lines import Line

SENSE = "Sense"
LEMMA = "SenseLemma"
LINE_ID = "SenseLine"
DOCUMENT = "SenseDocument"
"""On a sentence's first word: a passage of this document starts here, although there is no `# newdoc`."""
_TOKEN_COUNT = "SenseTokens"
_WORD_IDS = "SenseWords"

_SMALL_NUMBER = re.compile(r"[1-9][0-9]{0,3}")
_encode_cached_value = lru_cache(maxsize=8192)(encode_misc_value)


def format_keyword_attributes(tag: GoldTag, line: Line, first_word_id: int) -> list[str]:
    """Return the attributes of the keyword's first word, whose ID is `first_word_id`."""
    attributes = [
        f"{SENSE}={','.join(map(_encode_cached_value, tag.senses))}",
        f"{LEMMA}={_encode_cached_value(line.lemma)}",
        f"{LINE_ID}={encode_misc_value(tag.id)}",
    ]
    if line.discontinuous_spans:
        word_ids = [str(first_word_id + index - line.start) for index in line.keyword_indices]
        attributes.append(f"{_WORD_IDS}={','.join(word_ids)}")
    elif line.stop - line.start > 1:
        attributes.append(f"{_TOKEN_COUNT}={line.stop - line.start}")
    return attributes


def insert_attributes(row: Row, attributes: Sequence[str]) -> None:
    """Insert `attributes` into the MISC cell of `row`, where they belong in alphabetical order."""
    existing = split_misc(row[MISC])
    index = next((index for index, attribute in enumerate(existing) if attribute > attributes[0]), len(existing))
    row[MISC] = join_misc([*existing[:index], *attributes, *existing[index:]])


def parse_senses(value_by_name: Mapping[str, str]) -> tuple[str, ...]:
    """Return the sense ids among a word's attributes."""
    return tuple(decode_name(sense) for sense in value_by_name.get(SENSE, "").split(",") if sense)


def parse_keyword_spans(value_by_name: Mapping[str, str], first_word_id: int) -> list[Span]:
    """Return the keyword's token spans, relative to its first word. Raise `ValueError` for an invalid attribute."""
    if _WORD_IDS in value_by_name:
        offsets = [_parse_number(_WORD_IDS, text) - first_word_id for text in value_by_name[_WORD_IDS].split(",")]
        if min(offsets) != 0:
            raise ValueError(f"{_WORD_IDS} starts at {first_word_id + min(offsets)}; expected this row's ID.")
        return [(offset, offset + 1) for offset in offsets]
    return [(0, _parse_number(_TOKEN_COUNT, value_by_name.get(_TOKEN_COUNT, "1")))]


def _parse_number(name: str, text: str) -> int:
    if not _SMALL_NUMBER.fullmatch(text):
        raise ValueError(f"{name} has the value {text!r}; expected a number from 1 to 9999.")
    return int(text)
