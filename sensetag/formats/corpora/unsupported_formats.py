"""Recognize the structured files that have no corpus reader, so that they are never read as plain text."""

import re
from typing import NamedTuple

from sensetag.files.sources import InputFile
from sensetag.formats.corpora import plain_text, tei
from sensetag.formats.corpora.word_counts import is_running_text

_SIGNATURE_LENGTH = 2000
_SAMPLE_LINES = 200
_MIN_WORD_LIST_LINES = 20
_MIN_WORD_LIST_PROPORTION = 0.95
_MAX_MARKED_UP_PROPORTION = 0.3
_END_TAG = re.compile(r"</[A-Za-z][\w:.-]*>")
_SINGLE_WORD = re.compile(r"\s*[\w'’-]{1,30}\s*")
_SAVE_AS_DOCX = "Open it in Word or LibreOffice, and save it as .docx"
_UNPACK = "Unpack it, and choose the files in it"


class UnsupportedFormat(NamedTuple):
    """A kind of file that cannot be read as a corpus."""

    description: str
    """A noun phrase, such as `an RTF document`."""
    remedy: str
    suffixes: tuple[str, ...] = ()
    signature: str = ""
    """A regular expression that matches at the start of such a file. Binary files are decoded as Latin-1."""
    detail: str = ""
    """What follows `description` in the message about one file."""

    @property
    def problem(self) -> str:
        """The message of the error that refuses such a file."""
        return f"is {self.description}{self.detail}, which cannot be read as a corpus. {self.remedy}."


_BINARY_FORMATS = (
    UnsupportedFormat(
        "an OpenDocument text", _SAVE_AS_DOCX, (".odt", ".ott", ".fodt"), r"PK.{28}mimetype.{,60}opendocument\.text"
    ),
    UnsupportedFormat(
        "an EPUB book",
        "Convert it to .docx or plain text, for instance with Calibre",
        (".epub",),
        r"PK.{28}mimetype.{,60}epub",
    ),
    UnsupportedFormat("a presentation", "Export it as PDF", (".ppt", ".pptx", ".odp")),
    UnsupportedFormat("an .xls or .ods spreadsheet", "Save it as .xlsx or CSV", (".xls", ".ods", ".xlsb", ".xlsm")),
    UnsupportedFormat("an Apple Pages document", "Export it as .docx", (".pages",)),
    UnsupportedFormat(
        "an Office 97-2003 or password-protected document", f"{_SAVE_AS_DOCX} with no password", (), "\xd0\xcf\x11\xe0"
    ),
    UnsupportedFormat("a Parquet or Arrow table", "Export it as JSON Lines or CSV", (".parquet", ".arrow"), "PAR1"),
    UnsupportedFormat("an SQLite database", "Export its texts as CSV", (), "SQLite format 3\0"),
    UnsupportedFormat(
        "an archive", _UNPACK, (".tar",), "PK\x03\x04|BZh\\d1AY|7z\xbc\xaf|Rar!\x1a|\\(\xb5/\xfd|\x1f\x8b|.{257}ustar"
    ),
    UnsupportedFormat(
        "an image", "Run text recognition (OCR) on it", (".svg",), "\x89PNG|\xff\xd8\xff|GIF8[79]a|II\\*\0|MM\0\\*"
    ),
)
_TEXT_FORMATS = (
    UnsupportedFormat("an RTF document", _SAVE_AS_DOCX, (".rtf",), r"\s*\{\\rtf"),
    UnsupportedFormat(
        "a LaTeX source file",
        "Use its PDF, or convert it to plain text, for instance with pandoc",
        (".tex", ".ltx", ".bib"),
        r"(?:\s*+%[^\n]*+)*+\s*\\(?:documentclass|documentstyle|usepackage|begin|chapter|section|input)\b",
    ),
    UnsupportedFormat(
        "a subtitle file",
        "Export it as plain text from a subtitle editor",
        (".srt", ".vtt", ".ass", ".ssa", ".sub", ".sbv"),
        r"\s*(?:WEBVTT|\[Script Info\]|(?:\d+\s+)?\d[\d:]+[,.]\d+\s*(?:-->|,)\s*\d+:\d|\{\d+\}\{\d+\})",
    ),
    UnsupportedFormat("a PostScript file", "Convert it to PDF", (".ps", ".eps"), "%!PS"),
    UnsupportedFormat(
        "a file of bracketed parse trees",
        "Convert it to CoNLL-U or to word/TAG text",
        (".mrg", ".psd", ".ptb"),
        r"\s*\(\s*(?:[A-Z][\w-]*\s*)?\([A-Z][\w-]*\s*\(",
    ),
    UnsupportedFormat(
        "a CHAT or Praat transcript",
        "Export it as plain text or as a table",
        (".cha", ".textgrid"),
        r'@UTF8|@Begin|File type = "ooText',
    ),
    UnsupportedFormat(
        "an e-mail file",
        "Save the messages as plain text",
        (".eml", ".mbox"),
        r"From \S+ \w{3} \w{3} [ \d]\d \d\d:|(?:Return-Path|Delivered-To|MIME-Version):",
    ),
    UnsupportedFormat("a YAML or TOML file", "Convert it to JSON Lines", (".yaml", ".yml", ".toml")),
)
_BINARY_FILE = UnsupportedFormat("a binary file", "If it is text, name its encoding (--encoding)")
_MARKED_UP_TEXT = UnsupportedFormat(
    "text with XML or HTML tags", "To read it without the tags, choose the format html (--format)"
)
_WORD_LIST = UnsupportedFormat(
    "a list with one word on each line", "If these are the tokens of a text, choose the format vertical (--format)"
)


def _find_match(candidates: tuple[UnsupportedFormat, ...], source: InputFile, head: str) -> UnsupportedFormat | None:
    suffix = source.path.suffix.lower()
    for candidate in candidates:
        if suffix in candidate.suffixes or (candidate.signature and re.match(candidate.signature, head, re.DOTALL)):
            return candidate
    return None


def identify_binary_format(source: InputFile) -> UnsupportedFormat | None:
    """Return the format of `source` if it is not text."""
    head = source.head_bytes[:_SIGNATURE_LENGTH].decode("latin-1")
    if binary_format := _find_match(_BINARY_FORMATS, source, head):
        return binary_format
    return _BINARY_FILE if plain_text.is_binary(source) else None


def identify_text_format(source: InputFile) -> UnsupportedFormat | None:
    """Return the format of `source` if it is a markup language other than XML."""
    head = "\n".join(source.head_lines[:_SAMPLE_LINES])[:_SIGNATURE_LENGTH]
    return _find_match(_TEXT_FORMATS, source, head)


def identify_xml_format(source: InputFile) -> UnsupportedFormat | None:
    """Return a description of `source` if it is an XML document."""
    root_name = tei.get_root_element_name(source)
    if not root_name:
        return None
    remedy = "Convert it to TEI or JSON Lines. To read only the text between tags, choose the format html (--format)"
    return UnsupportedFormat("XML of an unknown kind", remedy, detail=f" (<{root_name}>)")


def identify_misleading_text(source: InputFile) -> UnsupportedFormat | None:
    """Return a description of `source` if it starts like plain text, but is full of tags or is a word list."""
    lines = source.head_lines[:_SAMPLE_LINES]
    text_lines = [line for line in lines if not plain_text.is_tag_line(line)]
    marked_up_count = sum(bool(_END_TAG.search(line)) for line in text_lines)
    if marked_up_count > _MAX_MARKED_UP_PROPORTION * len(text_lines):
        return identify_xml_format(source) or _MARKED_UP_TEXT
    word_count = sum(bool(_SINGLE_WORD.fullmatch(line)) and not is_running_text(line) for line in lines)
    if word_count >= max(_MIN_WORD_LIST_LINES, _MIN_WORD_LIST_PROPORTION * len(lines)):
        return _WORD_LIST
    return None
