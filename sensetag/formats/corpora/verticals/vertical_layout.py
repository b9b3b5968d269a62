"""Detect the separator, header and columns of a vertical file, and convert its rows to types."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import SensetagError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora.token_rows import (
    QUOTED_CELL_PATTERN,
    extract_column,
    extract_words,
    join_types,
    unquote_rows,
)
from sensetag.formats.corpora.verticals.column_detection import (
    ColumnRole,
    contains_span_labels,
    find_commonest_width,
    guess_columns,
    has_class_suffixes,
)
from sensetag.formats.corpora.verticals.vertical_structures import (
    INLINE_TEXT_PATTERN,
    STRUCTURE_TAG_PATTERN,
    VerticalStructures,
)
from sensetag.records.text.reader_options import ReaderOptions

_PROSE_CELL = re.compile(r"(^|\t)[^\t =|]+( +[^\t =|]+){3}")
_ROLE_BY_HEADING = {
    "word": ColumnRole.WORD,
    "token": ColumnRole.WORD,
    "form": ColumnRole.WORD,
    "pos": ColumnRole.POS,
    "tag": ColumnRole.POS,
    "upos": ColumnRole.POS,
    "lemma": ColumnRole.LEMMA,
    "lempos": ColumnRole.LEMMA,
}
_CHARACTER_BY_ENTITY = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
"""`&amp;` is last, so that nothing is unescaped twice."""
_NULL_LEMMAS = ("", "_", "<unknown>", "@card@", "@ord@")
_PUNCTUATION_TOKENS = frozenset(".,!?。，、।؟،")
_PUNCTUATION_ROW_PROPORTIONS = (0.02, 0.3)
_SAMPLE_ROWS = 3000
_HEADER_SEARCH_ROWS = 10
_MIN_RELIABLE_ROW_COUNT = 6
_MAX_SPACES_IN_TOKEN = 2
_MIN_TOKEN_ROW_PROPORTION = 0.7
_MAX_PROSE_ROW_PROPORTION = 0.3
_MIN_REGULAR_ROW_PROPORTION = 0.95
_MAX_SPACE_SEPARATED_COLUMNS = 5


def is_vertical(source: InputFile) -> bool:
    """Return whether the first lines of `source` have one token each."""
    rows = _select_token_rows(_read_unquoted_head(source))
    if not rows:
        return False
    if _detect_separator(rows) == "\t":
        return _find_header_index(rows, "\t") is not None or _has_tab_separated_tokens(rows)
    inline_text_count = sum(bool(re.match(INLINE_TEXT_PATTERN, line)) for line in source.head_lines[:_SAMPLE_ROWS])
    if inline_text_count > _MAX_PROSE_ROW_PROPORTION * len(rows):
        return False
    split_rows = [row.split() for row in rows]
    width, regular_count = find_commonest_width(split_rows)
    # A short file may have one bad row.
    max_irregular_count = max(len(rows) >= _MIN_RELIABLE_ROW_COUNT, (1 - _MIN_REGULAR_ROW_PROPORTION) * len(rows))
    if not width or len(rows) - regular_count > max_irregular_count:
        return False
    if _has_punctuation_tokens(split_rows):
        return True
    if width == 1:
        has_structure_tags = len(rows) < len(source.head_lines[:_SAMPLE_ROWS])
        return has_structure_tags and "<" not in rows[0][:-1]
    columns = zip(*(cells for cells in split_rows if len(cells) == width), strict=True)
    roles = guess_columns(split_rows)
    for role, values in zip(roles, columns, strict=True):
        # A few lines of prose can have a word such as `to` or `O` at one index, which is also a tag.
        if len(set(values)) == 1 and len(values) < _MIN_RELIABLE_ROW_COUNT:
            continue
        if contains_span_labels(values) or (role == ColumnRole.POS and width <= _MAX_SPACE_SEPARATED_COLUMNS):
            return True
    return False


def _has_punctuation_tokens(split_rows: Sequence[Sequence[str]]) -> bool:
    """Return whether some rows, but no more than in a text, have a full stop or a comma as a cell of its own."""
    punctuation_count = sum(not _PUNCTUATION_TOKENS.isdisjoint(cells) for cells in split_rows)
    min_proportion, max_proportion = _PUNCTUATION_ROW_PROPORTIONS
    return min_proportion <= punctuation_count / len(split_rows) <= max_proportion


class VerticalLayout:
    """The columns and structures of a file, from `options` or else detected in its first lines.

    Raises `SensetagError` if there is no word column.
    """

    def __init__(self, source: InputFile, options: ReaderOptions) -> None:
        head_lines = _read_unquoted_head(source)
        rows = _select_token_rows(head_lines)
        self.structures = VerticalStructures(head_lines, options)
        self.spreadsheet_separator = _detect_spreadsheet_separator(source.head_lines)
        self._separator = _detect_separator(rows)
        split_rows = [row.split(self._separator) for row in rows] or [[""]]
        header_index = _find_header_index(rows, self._separator)
        self.preamble = [] if header_index is None else rows[: header_index + 1]
        """The header row and any title rows above it."""

        roles = _resolve_roles(split_rows, header_index, options)
        used_roles = [role for role in (ColumnRole.WORD, ColumnRole.POS, ColumnRole.LEMMA) if role in roles]
        self.column_indices = {role: roles.index(role) for role in used_roles}
        self.column_count = max(self.column_indices.values()) + 1
        """The number of columns up to the last one that is used."""
        self.column_description = ",".join(roles[: self.column_count])

        commonest_width, _ = find_commonest_width(split_rows)
        self._uses_last_column = commonest_width == self.column_count
        self._has_class_suffixes = False
        if ColumnRole.LEMMA in roles:
            lemma_index = self.column_indices[ColumnRole.LEMMA]
            lemmas = [cells[lemma_index] for cells in split_rows if len(cells) >= self.column_count]
            self._has_class_suffixes = has_class_suffixes(lemmas)

    def split_fields(self, rows: pa.Array) -> pa.Array:
        """Split each token row into a list of cells."""
        if self._separator is None:
            return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
        fields = pc.split_pattern(rows, "\t", max_splits=self.column_count)
        if not self._uses_last_column:
            return fields
        max_width = pc.max(pc.list_value_length(fields)).as_py() or 0
        if max_width <= self.column_count:
            return fields
        # TreeTagger may write two tabs instead of one.
        has_expected_cells = pc.match_substring_regex(rows, rf"^[^\t]+(\t+[^\t]+){{{self.column_count - 1}}}$")
        rows = pc.if_else(has_expected_cells, pc.replace_substring_regex(rows, "\t\t+", "\t"), rows)
        return pc.split_pattern(rows, "\t", max_splits=self.column_count)

    def build_types(self, fields: pa.Array) -> pa.Array:
        """Return `word<TAB>tag<TAB>lemma` for each row of `fields`, with XML entities unescaped."""
        words = extract_words(fields, self.column_indices[ColumnRole.WORD])
        tags: pa.Array | str = ""
        if ColumnRole.POS in self.column_indices:
            tags = extract_column(fields, self.column_indices[ColumnRole.POS])
        lemmas: pa.Array | str = ""
        if ColumnRole.LEMMA in self.column_indices:
            lemmas = extract_column(fields, self.column_indices[ColumnRole.LEMMA], _NULL_LEMMAS, default=words)
            if self._has_class_suffixes:
                lemmas = pc.replace_substring_regex(lemmas, r"(.)-[a-z]$", r"\1")
        return _unescape_entities(join_types(words, tags, lemmas))


def _unescape_entities(types: pa.Array) -> pa.Array:
    has_ampersand = pc.match_substring_regex(types, "&")
    unescaped_types = types.filter(has_ampersand)
    for entity, character in _CHARACTER_BY_ENTITY.items():
        unescaped_types = pc.replace_substring(unescaped_types, entity, character)
    return pc.replace_with_mask(types, has_ampersand, unescaped_types)


def _resolve_roles(split_rows: list[list[str]], header_index: int | None, options: ReaderOptions) -> list[ColumnRole]:
    """Return the role of each column, from `options`, or else from the header, or else from the values."""
    if options.columns:
        roles = _parse_headings(options.columns)
    elif header_index is not None:
        roles = _parse_headings(split_rows[header_index])
    else:
        roles = [ColumnRole.POS if role == ColumnRole.UNKNOWN_TAGS else role for role in guess_columns(split_rows)]
    if ColumnRole.WORD not in roles:
        raise SensetagError("The columns must include `word`, as in word,pos,lemma. Use - to skip one.")
    return roles


def _parse_headings(headings: Sequence[str]) -> list[ColumnRole]:
    return [_ROLE_BY_HEADING.get(heading.strip().strip('"').lower(), ColumnRole.IGNORED) for heading in headings]


def _select_token_rows(head_lines: Sequence[str]) -> list[str]:
    return [line for line in head_lines[:_SAMPLE_ROWS] if not re.match(STRUCTURE_TAG_PATTERN, line)]


def _detect_separator(rows: Sequence[str]) -> str | None:
    """Return a tab, or None if any white space separates the columns, as for `str.split`."""
    return "\t" if any("\t" in row.strip() for row in rows) else None


def _find_header_index(rows: Sequence[str], separator: str | None) -> int | None:
    """Return the index of the first row that names at least two roles, or None. Title rows may precede it."""
    for row_index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        roles = set(_parse_headings(row.split(separator))) - {ColumnRole.IGNORED}
        if len(roles) > 1:
            return row_index
    return None


def _has_tab_separated_tokens(rows: Sequence[str]) -> bool:
    """Return whether most `rows` start with a short cell, and few contain prose."""
    first_cells = [row.partition("\t")[0] for row in rows if "\t" in row]
    token_row_count = sum(cell.strip().count(" ") <= _MAX_SPACES_IN_TOKEN for cell in first_cells)
    if token_row_count < _MIN_TOKEN_ROW_PROPORTION * len(rows):
        return False
    prose_row_count = sum(bool(_PROSE_CELL.search(row)) for row in rows)
    return prose_row_count <= _MAX_PROSE_ROW_PROPORTION * len(rows)


def _detect_spreadsheet_separator(head_lines: Sequence[str]) -> str | None:
    """Return the separator if quotation marks delimit cells as in CSV, or None if they are tokens."""
    rows_without_tabs = [row for row in _select_token_rows(head_lines[:_HEADER_SEARCH_ROWS]) if "\t" not in row]
    for separator in ",;":
        if _find_header_index(rows_without_tabs, separator) is not None:
            return separator
    cells_with_quotes = []
    for line in head_lines[:_SAMPLE_ROWS]:
        if '"' in line:
            cells_with_quotes += [cell for cell in line.split("\t") if '"' in cell]
    if cells_with_quotes and all(re.fullmatch(QUOTED_CELL_PATTERN, cell) for cell in cells_with_quotes):
        return "\t"
    return None


def _read_unquoted_head(source: InputFile) -> list[str]:
    """Return the first lines of `source`, converted to tab-separated rows if a spreadsheet saved them."""
    if separator := _detect_spreadsheet_separator(source.head_lines):
        return unquote_rows(pa.array(source.head_lines), separator).to_pylist()
    return source.head_lines
