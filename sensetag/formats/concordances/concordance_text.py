"""Read Sketch Engine and KonText concordances in plain text, XML and JSON Lines."""

import re
from collections.abc import Iterator
from typing import Any

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common import json_text, xml_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.concordances.hits import (
    ConcordanceHit,
    ConcordanceLayout,
    KwicText,
    ParsedConcordance,
    is_structure_tag,
    matches_headword_prefix,
    name_references,
    split_at_marked_keyword,
)
from sensetag.records.formatting import format_count

_HIT_LINE = re.compile(r"\s{0,20}(?:\d+(?:\) |\t(?=[^\t]*\t)))?(?P<references>[^\t]*?)(?:(?:\s|^)\|\s|\t)(?P<text>.*)")
_BRACKETED_TEXT = re.compile(r"(?<!\S)<\s*([^<>\s](?:[^<>]*[^<>\s])?)\s*>")
_PREAMBLE_LINE = re.compile(r"#+(\s|$)|(corpus|subcorpus|query|concordance size|hits):", re.IGNORECASE)
_TRANSLATION_LINE = re.compile(r"\s*\[('.*')?\] \| ")
"""KonText follows a hit with its translations, whose references are in square brackets."""
_TABLE_CELLS = re.compile(r'"|(.*\t)?<[^>\t]*>\t')
_XML_ROOT_TAG = re.compile(r"<(concordance|export)[\s>]")
_XML_ROOT_SEARCH_CHARACTERS = 2000
_JSONL_SAMPLE_LINES = 5
_TEXT_SAMPLE_LINES = 40
_MAX_PREAMBLE_LINES = 12


def is_kontext_jsonl(source: InputFile) -> bool:
    """Return whether `source` is a KonText concordance in JSON Lines."""
    lines = source.head_lines[:_JSONL_SAMPLE_LINES]
    return any(line.startswith("{") and '"kwic"' in line and '"left_context"' in line for line in lines)


def matches_layout(source: InputFile) -> bool:
    """Return whether `source` is a concordance in XML or JSON Lines, or text in which most lines are hits."""
    if is_workbook(source):
        return False
    if _is_xml_export(source) or is_kontext_jsonl(source):
        return True
    has_table_header = any(line.startswith("Reference\t") for line in source.head_lines[:_MAX_PREAMBLE_LINES])
    if has_table_header:
        return False
    body_lines = [line for line in source.head_lines[:_TEXT_SAMPLE_LINES] if _is_body_line(line)]
    hit_count = sum(map(_is_hit_line, body_lines))
    return 2 * hit_count > len(body_lines)


def read_concordance(source: InputFile, headword: str, context: ReadContext) -> ParsedConcordance:
    """Return the preamble and the hits. `headword` helps to locate the keyword, and may be empty."""
    if _is_xml_export(source):
        root = xml_files.parse_xml_source(source, source.read_decoded_text())
        translation_count = len(root.xpath("//parallel_lines/parline[position() > 1]"))
        context.notes += _describe_translations(source, translation_count)
        return ParsedConcordance(preamble=_build_xml_preamble(root), hits=_iterate_xml_hits(root))
    lines = source.read_decoded_text().split("\n")
    if is_kontext_jsonl(source):
        return ParsedConcordance(preamble="", hits=_iterate_json_hits(source, lines, context))
    context.notes += _describe_translations(source, sum(bool(_TRANSLATION_LINE.match(line)) for line in lines))
    preamble_lines = []
    for line in lines:
        if _is_body_line(line) and "<" in line:
            break
        preamble_lines.append(line.strip())
    return ParsedConcordance(
        preamble="\n".join(preamble_lines), hits=_iterate_text_hits(source, lines, headword, context)
    )


LAYOUT = ConcordanceLayout(matches_source=matches_layout, read_concordance=read_concordance)


def _describe_translations(source: InputFile, translation_count: int) -> list[str]:
    if not translation_count:
        return []
    return [f"Left out {format_count(translation_count, 'translation')} in {source.path.name}."]


def _is_xml_export(source: InputFile) -> bool:
    head_text = "\n".join(source.head_lines)
    if not head_text.lstrip().startswith("<") or "<kwic" not in head_text:
        return False
    return _XML_ROOT_TAG.search(head_text[:_XML_ROOT_SEARCH_CHARACTERS]) is not None


def _is_body_line(line: str) -> bool:
    """Return False for a blank line, a preamble line or a translation."""
    text = line.strip()
    return bool(text) and not _PREAMBLE_LINE.match(text) and not _TRANSLATION_LINE.match(line)


def _is_hit_line(line: str) -> bool:
    """Return whether `line` has references and text with one marked keyword, and is not a table row."""
    match = _HIT_LINE.fullmatch(line)
    if not match:
        return False
    text = match["text"]
    if "<<<" in text or _TABLE_CELLS.match(text):
        return False
    if "<coll>" in text:
        return True
    return len(text.split()) > 2 and "\t" not in text.strip() and _split_at_keyword(text, "") is not None


def _split_at_keyword(text: str, headword: str) -> KwicText | None:
    """Split `text` at the keyword in `<coll>` or in angle brackets. Return None unless there is exactly one."""
    if "<coll>" in text:
        return split_at_marked_keyword(text)
    candidates = [
        match
        for match in _BRACKETED_TEXT.finditer(text)
        if not is_structure_tag(match[0]) or matches_headword_prefix(match[1], headword)
    ]
    if len(candidates) > 1:
        headword_matches = [match for match in candidates if matches_headword_prefix(match[1], headword)]
        padded_matches = [match for match in candidates if match[0].startswith("< ")]
        candidates = headword_matches or padded_matches
    if len(candidates) != 1:
        return None
    [match] = candidates
    return KwicText(left=text[: match.start()], keyword=match[1], right=text[match.end() :])


def _iterate_text_hits(
    source: InputFile, lines: list[str], headword: str, context: ReadContext
) -> Iterator[ConcordanceHit]:
    is_in_preamble = True
    for line_number, line in enumerate(lines, 1):
        if not _is_body_line(line):
            continue
        if match := _HIT_LINE.fullmatch(line):
            first_cell = match["text"].strip("\t").partition("\t")[0]
            if text := _split_at_keyword(first_cell, headword):
                is_in_preamble = False
                references = {"reference": match["references"].strip()}
                yield ConcordanceHit(line_number=line_number, text=text, references=references)
                continue
        if not is_in_preamble or "<" in line:
            problem = "expected a reference and a line with one keyword in < >. Correct it, or export the lines as CSV."
            context.bad_rows.report_row(BadRowError(source.name, problem, line_number))


def _build_xml_preamble(root: Any) -> str:
    """Return the query of an XML export, formatted as in the same tool's plain-text export."""
    elements = root.xpath("header/query/subquery | heading/query")
    if not elements:
        return ""
    query = (elements[0].text or "").strip()
    if elements[0].tag == "subquery":
        return f"query: {query}"
    return f"# Query: {query}"


def _get_child_text(element: Any, *tags: str) -> str:
    """Return the concatenated text of the children of `element` that have any of `tags`."""
    return "".join("".join(child.itertext()) for child in element.iterchildren(*tags))


def _iterate_xml_hits(root: Any) -> Iterator[ConcordanceHit]:
    reference_names = [item.text for item in root.iterfind("heading/refs/item") if item.text]
    for element in root.iter("line", "parallel_lines"):
        if element.tag == "parallel_lines":
            element = next(element.iterchildren("parline"), element)
        reference_values = [item.text or "" for item in element.iterfind("ref/item")]
        references = name_references(reference_values, reference_names)
        if not references:
            references = {"reference": element.get("refs") or _get_child_text(element, "ref").strip()}
        text = KwicText(
            left=_get_child_text(element, "left", "left_context"),
            keyword=_get_child_text(element, "kwic"),
            right=_get_child_text(element, "right", "right_context"),
        )
        yield ConcordanceHit(line_number=element.sourceline, text=text, references=references)


def _iterate_json_hits(source: InputFile, lines: list[str], context: ReadContext) -> Iterator[ConcordanceHit]:
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json_text.parse_json(line)
            references = {name: str(value) for name, value in record.get("ref", {}).items()}
            text = KwicText(left=record["left_context"], keyword=record["kwic"], right=record["right_context"])
            if not all(isinstance(part, str) for part in text):
                raise TypeError("left_context, kwic and right_context must be strings")
        except ValueError, KeyError, TypeError, AttributeError:
            problem = "this is not a line in KonText's JSON Lines format. Correct or remove it."
            context.bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        yield ConcordanceHit(line_number=line_number, text=text, references=references)
