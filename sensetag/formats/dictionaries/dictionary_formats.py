"""Detect the format of a dictionary other than a wordnet, and refuse a structured file that has no reader."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.dictionaries import dictionary_table, senseval_dictionary
from sensetag.formats.dictionaries.entry_collector import DictionaryContent
from sensetag.formats.dictionaries.structured import lift, tei, wiktionary
from sensetag.formats.dictionaries.structured.drafts import DraftContext, EntryDraft
from sensetag.formats.dictionaries.structured.entry_building import build_entries
from sensetag.formats.dictionaries.structured.xml_entries import find_root_name

_TEI_ROOT_NAMES = ("TEI", "TEI.2", "teiCorpus")
_TEI_ENTRY = re.compile(r"<entry\b[^<>]*>\s*<form\b[^<>]*>\s*<orth\b")
_SIGNATURE_BYTES = 4000
_UNSUPPORTED_FORMAT_BY_SIGNATURE = {
    r"%PDF-": "a PDF file",
    r"SQLite format 3": "an SQLite database",
    r"\{\\rtf": "an RTF document",
    r'[\[{][\s\S]*"@graph"': "JSON-LD, such as a wordnet in JSON",
    r'(\[\s*)?\{\s*"|\[\s*\[': "JSON that is not wiktextract's JSON Lines",
    r"(#.*\s+)*(@prefix|@base|PREFIX) |<https?://\S+> <": "RDF, such as OntoLex-Lemon",
    r"\\(_sh|lx) ": "a Toolbox (SFM) lexicon, which FieldWorks can convert to LIFT",
    r'#NAME\s+"': "a Lingvo (DSL) dictionary",
    r"StarDict's dict ifo": "a StarDict dictionary",
}
_UNSUPPORTED_FORMAT_BY_SUFFIX = {
    **dict.fromkeys((".doc", ".docx", ".odt"), "a word processor's document"),
    **dict.fromkeys((".yaml", ".yml"), "a YAML file"),
    ".parquet": "a Parquet table",
    ".mdx": "an MDict dictionary",
    ".bz2": "compressed with bzip2",
}
_SUPPORTED_FORMATS = "Use a table (CSV, TSV or a spreadsheet), TEI, LIFT, wiktextract's JSON Lines or WN-LMF XML."


class DictionaryFormat(NamedTuple):
    """The name of a dictionary format, and the functions that detect and read it."""

    title: str
    matches_source: Callable[[InputFile], bool]
    read_dictionary: Callable[[InputFile, ReadContext], DictionaryContent]


def _read_senseval_dictionary(source: InputFile, context: ReadContext) -> DictionaryContent:
    return DictionaryContent(entries=senseval_dictionary.read_senseval_dictionary(source, context))


def _read_structured_dictionary(
    read_drafts: Callable[[InputFile, DraftContext], Iterable[EntryDraft]], source: InputFile, context: ReadContext
) -> DictionaryContent:
    draft_context = DraftContext(context)
    entries, has_generated_ids = build_entries(read_drafts(source, draft_context), draft_context)
    if not entries and not context.is_truncated:
        raise InputError(source.name, draft_context.describe_empty_result())
    context.notes += draft_context.list_notes()
    return DictionaryContent(entries, has_generated_ids=has_generated_ids, language=draft_context.language)


def _is_tei(source: InputFile) -> bool:
    """Return whether `source` is a TEI document, or TEI entries in a root element of another name."""
    root_name = find_root_name(source)
    return root_name in _TEI_ROOT_NAMES or bool(root_name and _TEI_ENTRY.search("".join(source.head_lines)))


def _is_lift(source: InputFile) -> bool:
    return find_root_name(source) == "lift"


def _describe_unsupported_format(source: InputFile) -> str:
    """Return the name of the structured format of `source`, or "" if it may be a table."""
    if description := _UNSUPPORTED_FORMAT_BY_SUFFIX.get(source.path.suffix.lower()):
        return description
    if is_workbook(source):
        return ""
    if root_name := find_root_name(source):
        return "a web page" if root_name.lower() == "html" else f"XML with the root element <{root_name}>"
    head_text = source.head_bytes[:_SIGNATURE_BYTES].decode(source.encoding, "replace").lstrip()
    for signature, description in _UNSUPPORTED_FORMAT_BY_SIGNATURE.items():
        if re.match(signature, head_text):
            return description
    return ""


TABLE_FORMAT = DictionaryFormat("Table", lambda source: True, dictionary_table.read_dictionary_table)
_STRUCTURED_FORMATS = (
    DictionaryFormat("Senseval dictionary", senseval_dictionary.is_senseval_dictionary, _read_senseval_dictionary),
    DictionaryFormat("TEI dictionary", _is_tei, partial(_read_structured_dictionary, tei.read_tei_drafts)),
    DictionaryFormat("LIFT lexicon", _is_lift, partial(_read_structured_dictionary, lift.read_lift_drafts)),
    DictionaryFormat(
        "Wiktionary",
        wiktionary.is_wiktionary,
        partial(_read_structured_dictionary, wiktionary.iterate_wiktionary_drafts),
    ),
)
"""In detection order. Only a preview reads Wiktionary in this way; to be attached, it is converted like a wordnet."""


def detect_dictionary_format(source: InputFile) -> DictionaryFormat:
    """Return the format of `source`. Raise `InputError` if it is a structured file that cannot be read."""
    for dictionary_format in _STRUCTURED_FORMATS:
        if dictionary_format.matches_source(source):
            return dictionary_format
    if description := _describe_unsupported_format(source):
        raise InputError(source.name, f"is {description}, and cannot be read as a dictionary. {_SUPPORTED_FORMATS}")
    return TABLE_FORMAT
