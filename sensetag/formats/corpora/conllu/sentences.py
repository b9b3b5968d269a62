"""One CoNLL-U sentence: its rows, its text as written, and the copy of it that `Sentence.annotation` holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sensetag.formats.corpora.conllu.columns import (
    COLUMN_NAMES,
    FORM,
    ID,
    MISC,
    UNSPECIFIED,
    XPOS,
    Row,
    join_misc,
    parse_misc,
    split_misc,
)
from sensetag.formats.corpora.conllu.comments import TEXT_COMMENT_PATTERN
from sensetag.records.text.layout import WrittenToken, align_words, clean_word
from sensetag.records.text.lines import Sentence

SENSE_ATTRIBUTE_PATTERN = r"Sense(?:Lemma|Line|Tokens|Words|Document)?="
"""Matches the start of the MISC attributes that sensetag writes."""
NO_SPACE_AFTER = "SpaceAfter=No"

_SENSE_ATTRIBUTE = re.compile(SENSE_ATTRIBUTE_PATTERN)
_TEXT_COMMENT = re.compile(TEXT_COMMENT_PATTERN)
_ORIGIN = re.compile(r"([0-9]{1,18})\t(.*)\n")
_CHARACTER_BY_ESCAPE = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_ESCAPE_BY_CHARACTER = {character: f"\\{letter}" for letter, character in _CHARACTER_BY_ESCAPE.items()}
_SPACE_ESCAPE = re.compile(r"\\(?:([strnp\\])|u(?!0000|[dD][89a-fA-F])([0-9a-fA-F]{4}))")
"""Excludes NUL and surrogates, which cannot be stored."""


class Origin(NamedTuple):
    """Where a sentence was read. An export writes sentences in this order."""

    file_name: str
    line_number: int


class SurfaceToken(NamedTuple):
    """A token of the text: a word, or a range of words such as *im*."""

    row: Row
    word_rows: list[Row]


class WrittenText(NamedTuple):
    """A sentence's text, and its words as spans of that text. The words have no tag and no lemma."""

    text: str
    tokens: list[WrittenToken]
    separator: str
    ignores_text_comment: bool
    """Whether the sentence has a `# text` that does not consist of its tokens."""


@dataclass
class ConlluSentence:
    """The comments and the token rows of a sentence."""

    comments: list[str]
    rows: list[Row]

    @classmethod
    def parse_block(cls, block: str) -> ConlluSentence:
        """Parse the newline-separated comments and rows in `block`."""
        lines = block.split("\n")
        comments = [line for line in lines if line.startswith("#")]
        return cls(comments, [line.split("\t") for line in lines if not line.startswith("#")])

    def format_block(self) -> str:
        """Return the comments and the rows, with no final newline."""
        return "\n".join([*self.comments, *map("\t".join, self.rows)])

    def has_valid_rows(self) -> bool:
        """Return whether each row has all its cells."""
        return set(map(len, self.rows)) == {len(COLUMN_NAMES)}

    def list_word_rows(self) -> list[Row]:
        """Return the rows other than ranges and empty nodes."""
        return [row for row in self.rows if row[ID].isdecimal()]

    def remove_sense_attributes(self) -> None:
        """Remove sensetag's attributes from MISC. They may be outdated, and annotators must not receive them."""
        for row in self.rows:
            if "Sense" in row[MISC]:
                row[MISC] = join_misc([item for item in split_misc(row[MISC]) if not _SENSE_ATTRIBUTE.match(item)])

    def iter_surface_tokens(self) -> Iterator[SurfaceToken]:
        """Yield the tokens of the text. A range is ignored unless all of its words follow it."""
        word_rows = self.list_word_rows()
        range_by_first_id = {row[ID].partition("-")[0]: row for row in self.rows if "-" in row[ID]}
        index = 0
        while index < len(word_rows):
            token = SurfaceToken(word_rows[index], [word_rows[index]])
            if range_row := range_by_first_id.get(token.row[ID]):
                _, _, last_id = range_row[ID].partition("-")
                stop = index + int(last_id) - int(token.row[ID]) + 1 if last_id.isdecimal() else 0
                if index < stop <= len(word_rows) and word_rows[stop - 1][ID] == last_id:
                    token = SurfaceToken(range_row, word_rows[index:stop])
            yield token
            index += len(token.word_rows)

    def find_text_comment(self) -> str | None:
        """Return the value of the `# text` comment, if there is one."""
        for comment in self.comments:
            if match := _TEXT_COMMENT.match(comment):
                return comment[match.end() :]
        return None

    def build_written_text(self) -> WrittenText:
        """Return the text from `# text`, or else from the tokens and their spacing attributes.

        `SpacesAfter` takes precedence, because the comment cannot hold a line break.
        """
        surface_tokens = list(self.iter_surface_tokens())
        forms = [token.row[FORM].strip(" ") for token in surface_tokens]
        gaps = [_get_following_gap(token.row[MISC]) for token in surface_tokens]
        separator = gaps.pop()
        prefix = decode_spaces(parse_misc(surface_tokens[0].row[MISC]).get("SpacesBefore", ""))

        text = self.find_text_comment()
        spans = None if text is None else align_words(text, forms)
        ignores_text_comment = text is not None and spans is None
        if text is None or spans is None or prefix or set(gaps) - {"", " "}:
            text, spans = _join_forms(forms, [prefix, *gaps])

        # What follows the last token belongs to the sentence, up to the final white space.
        suffix = separator.rstrip()
        text += suffix
        separator = separator.removeprefix(suffix)

        tokens = []
        for surface_token, (start, stop) in zip(surface_tokens, spans, strict=True):
            for row in surface_token.word_rows:
                tokens.append(WrittenToken(convert_form_to_word(row[FORM]), "", "", start, stop))
        return WrittenText(text, tokens, separator, ignores_text_comment)


def convert_form_to_word(form: str) -> str:
    """Return the word that searches match. A form with no visible character, such as a no-break space, gives `_`."""
    return clean_word(form) or UNSPECIFIED


def _join_forms(forms: Sequence[str], preceding_gaps: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """Return the text that consists of `forms`, each after its gap, and the span of each form."""
    text = ""
    spans = []
    for gap, form in zip(preceding_gaps, forms, strict=True):
        text += gap + form
        spans.append((len(text) - len(form), len(text)))
    return text, spans


def _get_following_gap(misc: str) -> str:
    """Return the text that follows a token with the MISC cell `misc`."""
    if "Space" not in misc:
        return " "
    value_by_name = parse_misc(misc)
    if "SpacesAfter" in value_by_name:
        return decode_spaces(value_by_name["SpacesAfter"])
    return "" if value_by_name.get("SpaceAfter") == "No" else " "


def decode_spaces(value: str) -> str:
    """Decode the value of `SpacesAfter` or `SpacesBefore`."""
    return _SPACE_ESCAPE.sub(lambda match: _CHARACTER_BY_ESCAPE.get(match[1]) or chr(int(match[2], 16)), value)


def encode_spaces(text: str) -> str:
    """Encode `text` as the value of `SpacesAfter` or `SpacesBefore`."""
    return "".join(map(_encode_space, text))


def _encode_space(character: str) -> str:
    if character in _ESCAPE_BY_CHARACTER:
        return _ESCAPE_BY_CHARACTER[character]
    return character if character.isprintable() or character > "\uffff" else f"\\u{ord(character):04X}"


def parse_annotation(annotation: str) -> tuple[Origin, str] | None:
    """Return the origin and the block of a `Sentence.annotation`, or None if the sentence is not from CoNLL-U.

    The first line of an annotation has a line number, a tab and a file name. The sentence's block follows it.
    """
    match = _ORIGIN.match(annotation)
    if not match:
        return None
    return Origin(file_name=match[2], line_number=int(match[1])), annotation[match.end() :]


def parse_source_sentence(sentence: Sentence) -> ConlluSentence | None:
    """Return the rows that `sentence` was read from, or None if it is from another format or they are damaged."""
    source = parse_annotation(sentence.annotation)
    if not source:
        return None
    _, block = source
    source_sentence = ConlluSentence.parse_block(block)
    is_intact = source_sentence.has_valid_rows() and len(source_sentence.list_word_rows()) == sentence.length
    return source_sentence if is_intact else None


def list_xpos_tags(sentence: Sentence) -> list[str] | None:
    """Return each word's XPOS, which is empty if it is unspecified. None if `sentence` has no CoNLL-U rows."""
    source_sentence = parse_source_sentence(sentence)
    if not source_sentence:
        return None
    return ["" if row[XPOS] == UNSPECIFIED else row[XPOS] for row in source_sentence.list_word_rows()]
