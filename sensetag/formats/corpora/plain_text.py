"""Read running text, from a text file or a Word document, as paragraphs."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, groupby, pairwise

from sensetag.files.sources import InputFile
from sensetag.formats.common.xml_text import parse_xml_attributes
from sensetag.formats.corpora import docx
from sensetag.formats.corpora.omissions import Omission
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import Paragraph

MAX_PARAGRAPH_CHARACTERS = 100_000
"""A longer paragraph is split, at a full stop if it has one."""

_MAX_PARAGRAPH_LINES = 10_000
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".docx", "")
_DOCUMENT_ELEMENTS = ("doc", "text", "article")
_OTHER_FORMAT_SIGNATURE = re.compile(
    r"\s*(<\?xml|<!doctype|<html|<!--|<(?!doc\b|text\b|article\b)\w[^<>]*>\s*(<|$)|\{\\rtf|%PDF|[\[{]\s*[\"{])",
    re.IGNORECASE,
)
"""Matches the start of XML, HTML, RTF, PDF or JSON."""
_TAG_LINE = re.compile(r"\s*<(?P<name>/?\w+)(?P<attributes>\s[^<>=]*=[^<>]*)?/?>\s*")
_LINE_BREAK = re.compile("\r\n?|\n")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19]")
_SENTENCE_END = re.compile(r"""[.!?…:。！？]["'’”»)\]]*$""")
_LINE_END_HYPHEN = re.compile(r"\w[\u2010\xad-]")
_SPACE_RUN = re.compile(r"\s*")

_SIGNATURE_LENGTH = 2000
_CHARACTERS_PER_ALLOWED_CONTROL = 50
_HEAD_LINES = 1000
_WRAP_SAMPLE_LINES = 500
_FULL_LINE_PROPORTION = 0.8
"""A line is full from this proportion of the 90th percentile of line lengths."""
_MIN_FULL_LINE_LENGTH = 30
_MAX_FULL_LINE_LENGTH = 160
_MIN_WRAPPED_PROPORTION = 0.4
_MIN_LOWERCASE_START_PROPORTION = 0.2
# Only this much of a line is examined, so that the cost per line is constant.
_FIRST_WORD_CHARACTERS = 40
_SENTENCE_END_CHARACTERS = 9


def is_word_document(source: InputFile) -> bool:
    """Return whether `source` has the suffix `.docx`."""
    return source.path.suffix.lower() == ".docx"


def is_binary(source: InputFile) -> bool:
    """Return whether the start of `source` has too many control characters to be text."""
    text = source.head_bytes[:_SIGNATURE_LENGTH].decode(source.encoding, "replace")
    max_control_count = max(2, len(text) // _CHARACTERS_PER_ALLOWED_CONTROL)
    return len(_CONTROL_CHARACTER.findall(text)) > max_control_count


def matches_format(source: InputFile) -> bool:
    """Return whether `source` is running text. A file found in a directory must also have a suffix used for text."""
    if is_word_document(source):
        return True
    suffix = source.path.suffix.lower()
    has_text_suffix = suffix in _TEXT_SUFFIXES or suffix[1:].isdigit()
    if not (source.is_explicit or has_text_suffix) or is_binary(source):
        return False
    signature = "\n".join(source.head_lines[:2])[:_SIGNATURE_LENGTH]
    return not _OTHER_FORMAT_SIGNATURE.match(signature)


def is_tag_line(line: str) -> bool:
    """Return whether `line` is only one tag, such as `<doc id="1">`."""
    return bool(_TAG_LINE.fullmatch(line))


def read_corpus_file(source: InputFile) -> Iterator[Paragraph | Omission]:
    """Yield the paragraphs of a text file or a Word document."""
    if not is_word_document(source):
        yield from _read_text_file(source)
        return
    for item in docx.read_docx_paragraphs(source):
        if isinstance(item, Omission):
            yield item
        else:
            yield from build_paragraphs([item])


def split_paragraphs(text: str) -> Iterator[Paragraph]:
    """Yield the paragraphs of a text that is in memory, such as a table's cell."""
    lines = _LINE_BREAK.split(text)
    head_lines = list(filter(str.strip, lines)) if len(lines) > 1 else []
    return build_paragraphs(lines, head_lines)


def _read_text_file(source: InputFile) -> Iterator[Paragraph | Omission]:
    """Yield the paragraphs of a text file, omitting each line that is only a tag.

    As in a vertical file, <doc>, <text> or <article> starts a document.
    """
    lines = chain.from_iterable(block.split("\n") for _, block in source.iter_text_blocks())
    head_lines = list(filterfalse(_TAG_LINE.fullmatch, source.head_lines[:_HEAD_LINES]))
    for tag_match, text_lines in groupby(lines, _TAG_LINE.fullmatch):
        if not tag_match:
            yield from build_paragraphs(text_lines, head_lines)
        elif tag_match["name"].lower() in _DOCUMENT_ELEMENTS:
            attributes = parse_xml_attributes(tag_match["attributes"] or "")
            document_id = attributes.pop("id", "") or source.path.stem
            yield Paragraph("", Document(document_id, attributes))
        elif not tag_match["name"].startswith("/") and tag_match["name"].lower() not in ("p", "s"):
            yield Omission("with only a tag", 1, unit="line")


def build_paragraphs(lines: Iterable[str], head_lines: Sequence[str] = ()) -> Iterator[Paragraph]:
    """Yield a paragraph for each line, but join lines that are hard-wrapped or that continue a sentence.

    `head_lines` is a sample of non-blank lines, from which wrapping and punctuation are detected.
    """
    sample_lines = [line.strip() for line in head_lines[:_WRAP_SAMPLE_LINES]]
    full_line_length = _detect_full_line_length(sample_lines)
    has_sentence_ends = any(map(_SENTENCE_END.search, sample_lines))

    def is_continuation(previous_line: str, line: str) -> bool:
        first_word = line[:_FIRST_WORD_CHARACTERS].split()[0]
        if len(previous_line) + len(first_word) >= full_line_length:
            return True
        if line[0].islower() and _LINE_END_HYPHEN.fullmatch(previous_line[-2:]):
            return True
        if not has_sentence_ends or not line[0].islower():
            return False
        return not _SENTENCE_END.search(previous_line[-_SENTENCE_END_CHARACTERS:])

    # The lines as written. The blank lines after a paragraph, and the next one's indentation, belong to it.
    pending_lines: list[str] = []
    previous_line = ""
    for written_line in lines:
        line = written_line.strip()
        can_append = previous_line and len(pending_lines) < _MAX_PARAGRAPH_LINES
        if line and not (can_append and is_continuation(previous_line, line)):
            unindented_line = written_line.lstrip()
            if pending_lines:
                indentation = written_line.removesuffix(unindented_line)
                yield from _split_long_text("\n".join([*pending_lines, indentation]))
            pending_lines = [unindented_line]
        elif line or 0 < len(pending_lines) < _MAX_PARAGRAPH_LINES:
            pending_lines.append(written_line)
        previous_line = line
    if pending_lines:
        yield from _split_long_text("\n".join(pending_lines).rstrip())


def _detect_full_line_length(lines: Sequence[str]) -> float:
    """Return the length from which a line is full, if `lines` are hard-wrapped. Otherwise return infinity."""
    if not lines:
        return math.inf
    lengths = sorted(map(len, lines))
    full_length = _FULL_LINE_PROPORTION * lengths[len(lengths) * 9 // 10]
    if not _MIN_FULL_LINE_LENGTH <= full_length <= _MAX_FULL_LINE_LENGTH:
        return math.inf
    wrapped_count = 0
    for line, next_line in pairwise(lines):
        if len(line) + len(next_line.split()[0]) >= full_length and not _SENTENCE_END.search(line):
            wrapped_count += 1
    if wrapped_count < _MIN_WRAPPED_PROPORTION * len(lines):
        return math.inf
    lowercase_start_count = sum(line[0].islower() for line in lines)
    has_capitals = any(line[0].isupper() for line in lines)
    if has_capitals and lowercase_start_count < _MIN_LOWERCASE_START_PROPORTION * len(lines):
        return math.inf
    return full_length


def _split_long_text(text: str) -> Iterator[Paragraph]:
    """Yield `text` in parts of at most `MAX_PARAGRAPH_CHARACTERS`, split at a full stop, or else at a space."""
    start = 0
    while len(text) - start > MAX_PARAGRAPH_CHARACTERS:
        stop = start + MAX_PARAGRAPH_CHARACTERS
        for delimiter in (". ", ".\n", "。", " ", "\n"):
            delimiter_offset = text.rfind(delimiter, start, stop)
            if delimiter_offset > start:
                stop = delimiter_offset + 1
                break
        if space_run := _SPACE_RUN.match(text, stop):
            stop = space_run.end()
        yield Paragraph(text[start:stop], is_continued=True)
        start = stop
    yield Paragraph(text[start:])
