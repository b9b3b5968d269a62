"""Read Senseval dictionaries: the XML of Senseval-3, and the mnemonic list of Senseval-2."""

import html
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.safe_names import decode_name
from sensetag.formats.common.table_reader import split_at_pipes
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.common.xml_text import unescape_xml
from sensetag.formats.dictionaries.entry_collector import EntryCollector
from sensetag.formats.dictionaries.princeton import split_gloss
from sensetag.records.entries.headwords import build_headword_map
from sensetag.records.lexicon import ESCAPES, Sense, build_lemma_name, parse_word_class

_MNEMONIC_LINE = re.compile(
    r"(?P<sense_key>(?>\S+%\d\S*))\s+(?P<headword>\S+)\s+(?P<word_class>[nvar])\s+(?P<mnemonic>\S.*)"
)
_MNEMONIC_SAMPLE_LINES = 4
_XML_SIGNATURE = re.compile(r"<lexelt\s[^<>]*>\s*<sense\s|<dictionary\b[^<>]*>\s*<lexelt\s")
_GLOSS_VALUE = re.compile(r'(?<=\sgloss=")(?![^"]*"\s+\w+=")(?:(?!\sgloss=").)*?(?="\s*/>)')
_SPACE_BEFORE_EXAMPLE = re.compile(r'(?<=[.)]) +(?=")')
_ADJECTIVE_POSITION_MARKER = re.compile(r"\((a|i?p)\)$")


def is_senseval_dictionary(source: InputFile) -> bool:
    """Return whether `source` is in either Senseval dictionary format."""
    if is_workbook(source):
        return False
    if _is_xml_dictionary(source):
        return True
    lines = _select_mnemonic_lines(source.head_lines[:_MNEMONIC_SAMPLE_LINES])
    if not lines:
        return False
    _, first_line = lines[0]
    return _MNEMONIC_LINE.fullmatch(first_line) is not None


def read_senseval_dictionary(source: InputFile, context: ReadContext | None = None) -> dict[str, list[Sense]]:
    """Return each lemma's senses, in file order."""
    context = context or ReadContext()
    collector = EntryCollector(source, context.bad_rows)
    if _is_xml_dictionary(source):
        _collect_xml_senses(source, collector, context)
    else:
        _collect_mnemonic_senses(source, collector)
    return collector.get_validated_entries()


def _is_xml_dictionary(source: InputFile) -> bool:
    return _XML_SIGNATURE.search("\n".join(source.head_lines)) is not None


def _select_mnemonic_lines(lines: list[str]) -> list[tuple[int, str]]:
    """Return the number and stripped text of each line that has a headword other than `ANY`."""
    selected_lines = []
    for line_number, line in enumerate(lines, 1):
        fields = line.split()
        if len(fields) > 1 and fields[1] != "ANY":
            selected_lines.append((line_number, line.strip()))
    return selected_lines


def _collect_mnemonic_senses(source: InputFile, collector: EntryCollector) -> None:
    """Add the senses in a mnemonic list to `collector`.

    A sense may be listed twice: with its own mnemonic, and with `=` and the multiwords that have the sense.
    """
    mnemonics_by_sense: dict[tuple[str, str], list[str]] = {}
    first_line_by_sense: dict[tuple[str, str], int] = {}
    for line_number, line in _select_mnemonic_lines(source.read_decoded_text().split("\n")):
        match = _MNEMONIC_LINE.fullmatch(line)
        if not match:
            problem = "expected a sense key, a word, its class and a mnemonic. Correct the line."
            collector.bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        lemma = build_lemma_name(match["headword"], match["word_class"])
        sense_key = match["sense_key"]
        mnemonics_by_sense.setdefault((lemma, sense_key), []).append(match["mnemonic"])
        first_line_by_sense.setdefault((lemma, sense_key), line_number)
    for (lemma, sense_key), mnemonics in mnemonics_by_sense.items():
        key_headword = sense_key.partition("%")[0]
        synonyms: tuple[str, ...] = ()
        if key_headword != lemma.rpartition(".")[0]:
            synonyms = (key_headword.replace("_", " "),)
        mnemonics.sort(key=lambda mnemonic: mnemonic.startswith("="))
        sense = Sense(id=sense_key, gloss="; ".join(mnemonics), synonyms=synonyms)
        collector.add_sense(first_line_by_sense[lemma, sense_key], lemma, sense)


def _parse_xml_dictionary(source: InputFile) -> tuple[Any, bool]:
    """Return the root element, and whether the file has the form of Senseval-3's original distribution.

    That form is not well-formed XML: it has no root element, and its glosses are not escaped.
    """
    text = source.read_decoded_text()
    with suppress(InputError):
        root = xml_files.parse_xml_source(source, text)
        return root, root.tag == "lexelt"
    text = xml_files.strip_xml_prologue(text)
    text = _GLOSS_VALUE.sub(lambda match: html.escape(unescape_xml(match[0])), text)
    return xml_files.parse_xml_source(source, f"<dictionary>{text}</dictionary>"), True


def _split_original_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """Return the definition and the examples in a gloss of the original distribution.

    WordNet's glosses are in parentheses, and Wordsmyth's have their examples after a full stop.
    """
    if gloss.startswith("(") and gloss.endswith(")"):
        gloss = gloss[1:-1]
    return split_gloss(_SPACE_BEFORE_EXAMPLE.sub("; ", gloss, count=1))


def _split_item(item: str) -> tuple[str, str]:
    """Return the headword and the word class, which may be "", of a lexelt's `item` attribute."""
    headword, _, suffix = item.rpartition(".")
    word_class = parse_word_class(suffix)
    if headword and len(suffix) == 1 and word_class:
        return headword, word_class
    return item, ""


def _parse_synonyms(synset: str, headword: str) -> tuple[str, ...]:
    """Return the words in a `synset` attribute other than `headword`."""
    normalized_headword = build_lemma_name(headword)
    words = [_ADJECTIVE_POSITION_MARKER.sub("", word) for word in synset.split()]
    return tuple(word.replace("_", " ") for word in words if build_lemma_name(word) != normalized_headword)


def _collect_xml_senses(source: InputFile, collector: EntryCollector, context: ReadContext) -> None:
    root, is_original_distribution = _parse_xml_dictionary(source)
    written_forms = [_split_item(decode_name(lexelt.get("item", "")))[0] for lexelt in root.iter("lexelt")]
    headword_map = build_headword_map(written_forms, are_forms_exact=True)
    context.notes += headword_map.notes
    used_ids: defaultdict[str, set[str]] = defaultdict(set)
    for lexelt in root.iter("lexelt"):
        item = decode_name(lexelt.get("item", ""))
        if not item:
            raise InputError(source.name, 'this lexelt names no lemma. Add one, as item="bank.n".', lexelt.sourceline)
        written_form, word_class = _split_item(item)
        headword, homograph = headword_map.get_headword(written_form)
        lemma = build_lemma_name(headword, word_class, context.get_language())
        sense_ids = {element.get("id") for element in lexelt.iter("sense")}.difference(ESCAPES)
        id_prefix = f"{homograph}:" if homograph and sense_ids & used_ids[lemma] else ""
        used_ids[lemma] |= sense_ids
        for element in lexelt.iter("sense"):
            sense_id = decode_name(element.get("id", ""))
            if sense_id in ESCAPES:
                continue
            gloss = element.get("gloss", "")
            examples = split_at_pipes(element.get("examples", ""))
            if is_original_distribution and not examples:
                gloss, examples = _split_original_gloss(gloss)
            parent_id = decode_name(element.get("parent", ""))
            sense = Sense(
                id=id_prefix + sense_id,
                gloss=gloss,
                examples=examples,
                synonyms=_parse_synonyms(element.get("synset", ""), headword),
                parent=id_prefix + parent_id if parent_id else "",
            )
            collector.add_sense(element.sourceline, lemma, sense)
