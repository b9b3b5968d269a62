"""Detect the format of a file of lines, and call its reader."""

from collections.abc import Callable, Sequence
from enum import StrEnum

from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.role_table import ColumnRoleError
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.concordances import concordance_exports, concordance_tables
from sensetag.formats.corpora import semcor
from sensetag.formats.corpora.conllu import row_blocks as conllu_rows
from sensetag.formats.gold import cas, line_table_reader, record_reader, semcor_reader, senseval_reader, unified_reader
from sensetag.formats.gold.conllu import line_reader as conllu_reader
from sensetag.formats.line_tables.record_sheet import build_record_sheet
from sensetag.records.tags import ImportedLines

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xls", ".ods")
_LINE_TABLE_ROLES = ("lemma", "id")
"""Assigning one of these to a column of a concordance makes it a line table."""


class LineFormat(StrEnum):
    """The formats that lines can be imported from, in detection order."""

    JSONL = "jsonl"
    SENSEVAL = "senseval"
    UNIFIED = "unified"
    SEMCOR = "semcor"
    CAS = "cas"
    CONLLU = "conllu"
    CONCORDANCE = "concordance"
    TABLE = "table"


def _is_table_candidate(source: InputFile) -> bool:
    return source.is_explicit or source.path.suffix.lower() in _TABLE_SUFFIXES


_DETECTORS: dict[LineFormat, Callable[[InputFile], bool]] = {
    LineFormat.JSONL: record_reader.is_record_file,
    LineFormat.SENSEVAL: senseval_reader.is_senseval_sample,
    LineFormat.UNIFIED: unified_reader.is_unified_xml,
    LineFormat.SEMCOR: semcor.matches_format,
    LineFormat.CAS: cas.is_cas_xmi,
    LineFormat.CONLLU: conllu_rows.matches_format,
    LineFormat.CONCORDANCE: concordance_exports.is_concordance_export,
    LineFormat.TABLE: _is_table_candidate,
}
_READERS: dict[LineFormat, Callable[[InputFile, ReadContext], ImportedLines]] = {
    LineFormat.SENSEVAL: senseval_reader.read_senseval_sample,
    LineFormat.UNIFIED: unified_reader.read_unified_xml,
    LineFormat.SEMCOR: lambda source, _context: semcor_reader.read_semcor_lines(source),
    LineFormat.CAS: cas.read_cas,
    LineFormat.CONLLU: conllu_reader.read_conllu_lines,
}
"""The reader of each format that has no columns."""


def _detect_format(source: InputFile) -> LineFormat | None:
    candidates = list(LineFormat)
    if is_workbook(source):
        candidates = [LineFormat.CONCORDANCE, LineFormat.TABLE]
    for line_format in candidates:
        if _DETECTORS[line_format](source):
            return line_format
    return None


def read_line_file(
    source: InputFile, format_name: str | None, lemma: str | None, context: ReadContext, row_senses: Sequence[str] = ()
) -> ImportedLines | None:
    """Read `source` as `format_name` or, if that is None, as its detected format. Return None if none is detected.

    `lemma` is the lemma of the lines whose file names none. `row_senses` is the sense on each line of a table.
    """
    line_format = LineFormat(format_name) if format_name else _detect_format(source)
    assigned_roles = {role for _, role in context.options.columns}
    match line_format:
        case None:
            return None
        case LineFormat.JSONL:
            return _read_records(source, lemma, context)
        case LineFormat.CONCORDANCE if assigned_roles.issubset(concordance_tables.ROLES):
            return _read_concordance(source, lemma, context)
        case LineFormat.CONCORDANCE | LineFormat.TABLE:
            try:
                return line_table_reader.read_line_table(source, context, lemma, row_senses=row_senses)
            except ColumnRoleError:
                # A concordance may have a column headed lemma.
                if format_name or assigned_roles or not lemma or not concordance_exports.detect_layout(source):
                    raise
            return _read_concordance(source, lemma, context)
        case _:
            return _READERS[line_format](source, context)


def _read_records(source: InputFile, lemma: str | None, context: ReadContext) -> ImportedLines:
    """Read an export of sensetag's, or any other JSON Lines or Parquet file as a table."""
    if not context.options.columns and record_reader.is_exported_file(source):
        return record_reader.read_record_file(source, context)
    sheet = build_record_sheet(source, record_reader.iter_numbered_rows(source), context.bad_rows)
    return line_table_reader.read_line_table(source, context, lemma, record_sheet=sheet)


def _read_concordance(source: InputFile, lemma: str | None, context: ReadContext) -> ImportedLines:
    try:
        return concordance_exports.read_concordance_export(source, lemma, context)
    finally:
        roles = dict.fromkeys((*_LINE_TABLE_ROLES, *context.layout.roles))
        context.layout = context.layout._replace(roles=tuple(roles))
