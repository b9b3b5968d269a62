"""Interpret the rows of a table that has whole sentences, as most published sense data sets do."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import TableRow
from sensetag.formats.line_tables.keyword_location import KeywordLocator, SentenceRow
from sensetag.formats.line_tables.offset_conventions import Offsets, parse_offset_cell, parse_offset_columns
from sensetag.formats.line_tables.word_evidence import Target, fold_word
from sensetag.language.rules import Language
from sensetag.language.segmentation import Span
from sensetag.records.lexicon import SENSE_KEY_WORD_CLASSES, build_lemma_name, parse_word_class, split_lemma

_CLASS_SUFFIX = re.compile(r"(?P<headword>.+)(?:[._#](?P<name>\w{2,9})|[-#](?P<letter>[nvjr]))")
_SENSE_WITH_LEMMA = re.compile(r"(?P<headword>[^%\s]+?)(?:%(?P<digit>[1-5]):\d\d:.*|\.(?P<name>[a-z]+)\.\d+)")
_TAG_PATTERN_BY_CLASS = {"n": r"n[ne]\w{0,2}|subst", "v": r"v[bvhd]\w{0,4}", "a": r"jj\w?|aj\w|adj\w", "r": r"r[br]\w?"}
_STRING_LIST = re.compile(r"""\[\s*(["'\d]).*\]""", re.DOTALL)
_MAX_LIST_CHARACTERS = 100_000
_PAIR_ROLES = {"sentence2": "sentence", "start2": "start", "end2": "end"}


class SentenceLine(NamedTuple):
    """A valid row, with its lemma, its sentence without markers, and its keyword's spans."""

    row: TableRow
    lemma: str
    text: str
    spans: Sequence[Span]


def parse_list_cell(cell: str) -> list[str] | None:
    """Return the items of a list as JSON or Python writes it, or None if `cell` is not one."""
    if len(cell) > _MAX_LIST_CHARACTERS or not _STRING_LIST.fullmatch(cell):
        return None
    try:
        items = ast.literal_eval(cell)
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return None
    return [str(item) for item in items] if isinstance(items, list) else None


def read_sentence_lines(
    source: InputFile, rows: Sequence[TableRow], default_lemma: str, context: ReadContext
) -> list[SentenceLine]:
    """Return the lines of the valid `rows`. `default_lemma` is that of the rows that name none."""
    if rows and "sentence2" in rows[0].cells:
        rows = list(_split_pairs(rows))
        context.notes.append(f"{source.path.name} has pairs. Each sentence is a line; a pair's label is not a sense.")
    language = context.get_language()
    lemma_rows = []
    sentence_rows = []
    for row in rows:
        try:
            lemma = _parse_lemma(source, row, default_lemma, language)
            sentence_rows.append(_parse_sentence_row(source, row, lemma))
            lemma_rows.append((row, lemma))
        except BadRowError as error:
            context.bad_rows.report_row(error)
    if not sentence_rows:
        return []
    if "lemma" not in rows[0].cells and "keyword" in rows[0].cells and not default_lemma:
        context.notes.append(f"{source.path.name} has no column of lemmas, so its column of words was used for them.")
    lines = []
    for keyword in KeywordLocator(source, context, sentence_rows).locate_keywords():
        row, lemma = lemma_rows[keyword.row_index]
        lines.append(SentenceLine(row=row, lemma=lemma, text=keyword.text, spans=keyword.spans))
    return lines


def _split_pairs(rows: Sequence[TableRow]) -> Iterator[TableRow]:
    """Yield a row for each distinct sentence of word-in-context pairs. WiC's offsets `2-5` are one token index each."""
    seen_contents = set()
    for row in rows:
        shared_cells = {role: row.cells[role] for role in ("lemma", "class", "keyword") if role in row.cells}
        first_cells = {role: row.cells[role] for role in _PAIR_ROLES.values() if role in row.cells}
        second_cells = {role: row.cells[source] for source, role in _PAIR_ROLES.items() if source in row.cells}
        if "offsets" in row.cells:
            first_cells["offsets"], _, second_cells["offsets"] = row.cells["offsets"].partition("-")
        for cells in (shared_cells | first_cells, shared_cells | second_cells):
            content = tuple(cells.values())
            if content not in seen_contents:
                seen_contents.add(content)
                yield row._replace(cells=cells)


def _parse_tag(tag: str) -> str:
    """Return the word class of a class name or a part-of-speech tag, or "" if it has none."""
    for word_class, pattern in _TAG_PATTERN_BY_CLASS.items():
        if re.fullmatch(pattern, tag.lower()):
            return word_class
    return parse_word_class(tag) or ""


def _split_class_suffix(name: str) -> tuple[str, str]:
    """Return the headword and the word class of `bank.n`, `bank_nn`, `bank.noun`, `bank-n` or `bank`."""
    match = _CLASS_SUFFIX.fullmatch(name)
    if match and (word_class := parse_word_class(match["name"] or match["letter"])):
        return match["headword"], word_class
    return split_lemma(name)


def _parse_lemma(source: InputFile, row: TableRow, default_lemma: str, language: Language) -> str:
    """Return the lemma in the lemma cell, else `default_lemma`, else that in the sense's name or the keyword cell."""
    name = row.cells.get("lemma") or default_lemma or _find_lemma_in_sense(row.cells.get("sense", ""))
    if "lemma" not in row.cells:
        name = name or row.cells.get("keyword", "")
    if not name:
        raise BadRowError(source.name, "the lemma is empty. Fill it in on every row.", row.line_number)
    headword, word_class = _split_class_suffix(build_lemma_name(name, language=language))
    tag = row.cells.get("class", "")
    if tag and not _parse_tag(tag):
        row.metadata["pos"] = tag
    return build_lemma_name(headword, word_class or _parse_tag(tag))


def _find_lemma_in_sense(sense: str) -> str:
    """Return `bank.n` for `bank.noun.1` or `bank%1:14:00::`. A synset name, `bank.n.01`, may be another lemma's."""
    match = _SENSE_WITH_LEMMA.fullmatch(sense)
    if not match or len(match["name"] or "") == 1:
        return ""
    word_class = SENSE_KEY_WORD_CLASSES[match["digit"]] if match["digit"] else parse_word_class(match["name"])
    return build_lemma_name(match["headword"], word_class or "")


def _parse_sentence_row(source: InputFile, row: TableRow, lemma: str) -> SentenceRow:
    text = row.cells["sentence"]
    if not text.strip():
        raise BadRowError(source.name, "the sentence is empty. Fill it in on every row.", row.line_number)
    if tokens := parse_list_cell(text.strip()):
        # A space inside a token would shift the indexes of the later tokens.
        text = " ".join("_".join(token.split()) or "_" for token in tokens)
    headword, _ = split_lemma(lemma)
    form = row.cells.get("keyword", "")
    form_headword, _ = _split_class_suffix(build_lemma_name(form))
    if form_headword == headword:
        form = headword
    target = Target(headword=fold_word(headword), form=fold_word(form))
    return SentenceRow(
        line_number=row.line_number,
        text=text,
        target=target,
        offsets=_parse_offsets(source, row),
        word=(form or headword).replace("_", " "),
    )


def _encloses_ranges(offsets: Offsets, listed_offsets: Offsets) -> bool:
    """Return whether `listed_offsets` are the parts of the keyword at `offsets`, and not other spans."""
    numbers = listed_offsets.numbers
    return len(numbers) > 2 and offsets.numbers in ((min(numbers), max(numbers)), (min(numbers),))


def _parse_offsets(source: InputFile, row: TableRow) -> Offsets | None:
    """Return None if the table has no offset columns. Raise `BadRowError` if the row's are empty or invalid."""
    cells = row.cells
    listed_offsets = parse_offset_cell(cells.get("offsets", ""))
    if "start" in cells:
        offsets = parse_offset_columns(cells["start"], cells.get("end"), cells.get("length"))
        if listed_offsets and (offsets is None or _encloses_ranges(offsets, listed_offsets)):
            offsets = listed_offsets
    elif "offsets" in cells and "length" in cells:
        offsets = parse_offset_columns(cells["offsets"], None, cells["length"])
    elif "offsets" in cells:
        offsets = listed_offsets
    else:
        return None
    if offsets is None:
        values = " and ".join(repr(cells[role]) for role in ("offsets", "start", "end", "length") if role in cells)
        problem = (
            f"the offsets {values} are not whole numbers or ranges such as 12:17. "
            "If a spreadsheet made dates of them, format the column as text."
        )
        raise BadRowError(source.name, problem, row.line_number)
    return offsets
