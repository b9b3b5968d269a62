"""Read a dictionary table, which has one row per sense."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common.column_roles import TableSchema
from sensetag.formats.common.csv_writer import unescape_formula_cell
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import CELL_SEPARATOR, RoleTable, describe_preamble, read_role_table
from sensetag.formats.common.workbooks import get_sheet_name
from sensetag.formats.dictionaries.entry_collector import DictionaryContent, EntryCollector
from sensetag.formats.dictionaries.sense_numbers import (
    SenseRow,
    infer_parent_id,
    normalize_sense_ids,
    normalize_sense_number,
)
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.records.entries.headwords import build_headword_map
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import Sense, build_lemma_name, parse_word_class, split_lemma

EXPORT_SUFFIX = ".senses.csv"
LEMMA_COLUMNS = {"lemma": ("headword",), "class": ("word class", "pos", "part of speech")}
_FALLBACK_ID_HEADINGS = ("no", "nr", "number", "#", "key", "code", "mnemonic")
_COLUMNS = {
    "lemma": (*LEMMA_COLUMNS["lemma"], "word"),
    "class": LEMMA_COLUMNS["class"],
    "id": ("sense id", "senseid", "sense", "sense no", "sense number", "sense nr", "sense #", *_FALLBACK_ID_HEADINGS),
    "gloss": ("definition", "def", "meaning"),
    "parent": ("parent id", "parent sense"),
    "examples": ("example",),
    "synonyms": ("synonym",),
    "subsense": ("sub sense",),
    "homograph": ("homonym", "hom"),
}
_EXAMPLE_HEADING = re.compile(r"examples?( sentences?| ?\d+)?")
_SCHEMA = TableSchema(aliases=_COLUMNS, required=("lemma", "gloss"), repeatable={"examples": _EXAMPLE_HEADING})
_INHERITED_COLUMNS = ("lemma", "class", "homograph")
_NULL_VALUES = ("", "-", "–", "NA", "N/A", "n/a", "NaN", "nan", "None", "NULL")
"""The placeholders that users, R and pandas write for a missing value."""
_UNSUPPORTED_WORD_CLASS = re.compile(
    r"(prep(osition)?|adp|conj(unction)?|pron(oun)?|det(erminer)?|art(icle)?|interj(ection)?|intj|excl(amation)?"
    r"|num(eral|ber)?|part(icle)?|prefix|suffix|abbr(eviation)?)\.?",
    re.IGNORECASE,
)
_EXAMPLE_SEPARATOR = re.compile(rf"[|\r\n{CELL_SEPARATOR}]")
_SYNONYM_SEPARATOR = re.compile(r"[|,;\n]")


def parse_row_lemma(
    source: InputFile, line_number: int, row: Mapping[str, str], language: Language = UNDETERMINED
) -> str:
    """Return the lemma in the `lemma` and `class` cells of `row`. Raise `BadRowError` if they are invalid."""
    headword, word_class = split_lemma(build_lemma_name(row.get("lemma", ""), language=language))
    if not headword:
        raise BadRowError(source.name, "the lemma is empty. Fill it in on every row.", line_number)
    if class_cell := row.get("class"):
        cell_word_class = parse_word_class(class_cell)
        if cell_word_class is None or word_class not in ("", cell_word_class):
            problem = f"the class {class_cell!r} is invalid here. Use n, v, a or r, as in the lemma, or leave it empty."
            raise BadRowError(source.name, problem, line_number)
        word_class = cell_word_class
    return build_lemma_name(headword, word_class)


def open_dictionary_table(source: InputFile, context: ReadContext) -> RoleTable:
    """Match the columns of `source` to their roles. Raise `ColumnRoleError` if that fails."""
    return read_role_table(source, [_SCHEMA], context)


def read_dictionary_table(source: InputFile, context: ReadContext | None = None) -> DictionaryContent:
    """Return each lemma's senses, in file order."""
    context = context or ReadContext()
    rows = _read_sense_rows(source, context)
    has_ids = any(row.id or row.subsense for row in rows)
    if has_ids:
        rows = normalize_sense_ids(source.name, rows, context)
    else:
        _generate_sense_ids(rows)
        context.notes.append(f"{source.path.name} has no column of ids, so each lemma's senses were numbered in order.")
    collector = EntryCollector(source, context.bad_rows)
    for row, parent_id in zip(rows, _resolve_parent_ids(rows), strict=True):
        sense = Sense(id=row.id, gloss=row.gloss, examples=tuple(row.examples), synonyms=row.synonyms, parent=parent_id)
        collector.add_sense(row.line_number, row.lemma, sense)
    return DictionaryContent(entries=collector.get_validated_entries(), has_generated_ids=not has_ids)


def _generate_sense_ids(rows: list[SenseRow]) -> None:
    """Number the senses of each lemma from 1."""
    sense_counts = Counter[str]()
    for row in rows:
        sense_counts[row.lemma] += 1
        row.id = str(sense_counts[row.lemma])


def _resolve_parent_ids(rows: list[SenseRow]) -> list[str]:
    """Return each row's parent id, or "". If the table has no parent column, parents are inferred from the ids."""
    id_by_spelling = {}
    for row in rows:
        if normalized_id := normalize_sense_number(row.id):
            id_by_spelling[row.lemma, normalized_id] = row.id
    # An exact spelling takes precedence over a normalized one.
    id_by_spelling.update({(row.lemma, row.id): row.id for row in rows if row.id})
    has_parent_column = any(row.parent is not None for row in rows)
    parent_ids = []
    for row in rows:
        reference = row.parent or ""
        if not has_parent_column:
            reference = infer_parent_id(normalize_sense_number(row.id))
        parent_id = id_by_spelling.get((row.lemma, reference))
        if not parent_id:
            parent_id = id_by_spelling.get((row.lemma, normalize_sense_number(reference)), "")
        if not parent_id and has_parent_column and reference not in _NULL_VALUES:
            # `EntryCollector` reports the unknown parent.
            parent_id = reference
        parent_ids.append(parent_id)
    return parent_ids


def _split_cell(cell: str, separator: re.Pattern[str]) -> list[str]:
    """Return the stripped values in `cell`, without placeholders for missing values."""
    values = map(str.strip, separator.split(cell))
    return [value for value in values if value not in _NULL_VALUES]


def _iterate_filled_rows(source: InputFile, context: ReadContext) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's line number and cells, with `_INHERITED_COLUMNS` filled down within each worksheet.

    A headword, its class and its homograph number may be only on the entry's first row, or in merged cells. Nothing is
    filled down past an unreadable row, which may have started another entry.
    """
    is_export = source.path.name.endswith(EXPORT_SUFFIX)
    table = open_dictionary_table(source, context)
    context.notes += describe_preamble(source, table)
    previous_cells: dict[str, str] = {}
    previous_sheet_name = ""
    bad_row_count = len(context.bad_rows.messages)
    for line_number, cells, _ in table.rows:
        if is_export:
            cells = {name: unescape_formula_cell(cell) for name, cell in cells.items()}
        sheet_name = get_sheet_name(line_number)
        if sheet_name != previous_sheet_name or len(context.bad_rows.messages) > bad_row_count:
            previous_sheet_name = sheet_name
            previous_cells = {}
        if cells["lemma"] in ("", previous_cells.get("lemma")):
            for name in _INHERITED_COLUMNS:
                cells[name] = cells.get(name) or previous_cells.get(name, "")
        previous_cells = cells
        yield line_number, cells
        bad_row_count = len(context.bad_rows.messages)


def _is_example_continuation(row: SenseRow, previous_row: SenseRow) -> bool:
    """Return whether `row` only adds examples to the sense in `previous_row`."""
    if row.lemma != previous_row.lemma or not row.examples or row.examples == previous_row.examples:
        return False
    identity = (row.id, row.subsense, row.gloss)
    return not any(identity) or identity == (previous_row.id, previous_row.subsense, previous_row.gloss)


def _read_sense_rows(source: InputFile, context: ReadContext) -> list[SenseRow]:
    """Return one row per sense, merging rows that only add examples."""
    rows: list[SenseRow] = []
    skipped_count = 0
    headwords = {""}
    senseless_headwords = []
    cells_by_row = []
    written_forms = []
    for line_number, cells in _iterate_filled_rows(source, context):
        written_forms.append(cells["lemma"])
        gloss = cells.get("gloss", "")
        if _UNSUPPORTED_WORD_CLASS.fullmatch(cells.get("class", "")):
            if gloss:
                skipped_count += 1
            continue
        subsense = cells.get("subsense", "")
        examples = _split_cell(cells.get("examples", ""), _EXAMPLE_SEPARATOR)
        sense_id = cells.get("id", "")
        if not (sense_id or subsense or gloss or examples):
            senseless_headwords.append(cells["lemma"])
            continue
        headwords.add(cells["lemma"])
        try:
            lemma = parse_row_lemma(source, line_number, cells, context.get_language())
        except BadRowError as error:
            context.bad_rows.report_row(error)
            continue
        row = SenseRow(
            line_number=line_number,
            lemma=lemma,
            id=sense_id,
            subsense=subsense,
            homograph=cells.get("homograph", ""),
            parent=cells.get("parent"),
            gloss=gloss,
            examples=examples,
            synonyms=tuple(_split_cell(cells.get("synonyms", ""), _SYNONYM_SEPARATOR)),
        )
        if rows and _is_example_continuation(row, rows[-1]):
            rows[-1].examples.extend(examples)
        else:
            rows.append(row)
            cells_by_row.append(cells)
    headword_map = build_headword_map(written_forms)
    context.notes += headword_map.notes
    for row, cells in zip(rows, cells_by_row, strict=True):
        if headword := headword_map.changed_headwords.get(cells["lemma"]):
            row.lemma = parse_row_lemma(
                source, row.line_number, {**cells, "lemma": headword.text}, context.get_language()
            )
            row.homograph = row.homograph or headword.homograph
    if skipped_count:
        skipped_senses = format_count(skipped_count, "sense")
        context.notes.append(f"Left out {skipped_senses} of words other than nouns, verbs, adjectives and adverbs.")
    if omitted_headwords := [headword for headword in dict.fromkeys(senseless_headwords) if headword not in headwords]:
        count_text = format_count(len(omitted_headwords), "headword")
        context.notes.append(f"Left out {count_text} with no sense: {format_truncated_list(omitted_headwords)}")
    return rows
