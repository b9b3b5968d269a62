"""Find the running headers, footers and page numbers of a PDF."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.formats.corpora.documents.pdf_lines import PdfLine, is_same_row

_ROMAN_NUMERAL = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_NUMBER = re.compile(rf"\d+|\b{_ROMAN_NUMERAL}\b")
_PAGE_NUMBER = re.compile(rf"\W{{0,3}}(?:\d{{1,4}}|{_ROMAN_NUMERAL})(?: ?/ ?\d{{1,4}})?\W{{0,3}}")
_MAX_MARGIN_ROWS = 2
_MIN_GAP_FONT_SIZES = 0.6
_MIN_REPETITION_COUNT = 3
_MIN_ROW_PAGE_PROPORTION = 0.25
"""A row that holds running text on this proportion of the pages is in the margin of every page."""
_EDGE_PROPORTION = 0.045
"""Text within this proportion of the page's height from its edge is in the margin, as browsers print it."""
_SMALL_FONT_PROPORTION = 0.92
_MIN_HEADING_FONT_PROPORTION = 1.25


class PdfPage(NamedTuple):
    """The lines of a page, and the y coordinates of its edges."""

    lines: list[PdfLine]
    bottom: float
    top: float


def find_body_font_size(pages: Sequence[PdfPage]) -> float:
    """Return the font size of most of the text, or 0 if there is none."""
    character_counts: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            character_counts[round(line.font_size, 1)] += len(line.text)
    return max(character_counts, key=character_counts.__getitem__, default=0)


def is_small_print(line: PdfLine, body_font_size: float) -> bool:
    """Return whether the font of `line` is smaller than the body's."""
    return line.font_size < _SMALL_FONT_PROPORTION * body_font_size


def find_margin_lines(pages: Sequence[PdfPage], body_font_size: float) -> list[set[PdfLine]]:
    """Return each page's lines that are apart from the body, and that repeat or are a page number."""
    candidates_by_page = [list(_iter_candidates(page, body_font_size)) for page in pages]
    page_counts = Counter(key for lines in candidates_by_page for key in set(map(_build_repetition_key, lines)))
    min_repetition_count = max(2, min(_MIN_REPETITION_COUNT, len(pages) - 1))

    margins = []
    for page, candidates in zip(pages, candidates_by_page, strict=True):
        margin_lines = {line for line in page.lines if line.is_crosswise}
        for line in candidates:
            is_repeated = page_counts[_build_repetition_key(line)] >= min_repetition_count
            is_at_edge = _is_at_edge(line, page) and is_small_print(line, body_font_size)
            if is_repeated or is_at_edge or _PAGE_NUMBER.fullmatch(line.text):
                margin_lines.add(line)
        margins.append(margin_lines)

    # A header that names the current section may occur only once.
    expanded_margins = []
    for candidates, margin_lines in zip(candidates_by_page, margins, strict=True):
        row_lines = set()
        for line in candidates:
            page_count = sum(_shares_row(line, lines) for lines in margins)
            is_in_margin_row = page_count >= max(min_repetition_count, _MIN_ROW_PAGE_PROPORTION * len(pages))
            if is_in_margin_row or _shares_row(line, margin_lines):
                row_lines.add(line)
        expanded_margins.append(margin_lines | row_lines)
    return expanded_margins


def _shares_row(line: PdfLine, other_lines: set[PdfLine]) -> bool:
    return any(is_same_row(line, other) and not other.is_crosswise for other in other_lines)


def _build_repetition_key(line: PdfLine) -> tuple[str, int]:
    return _NUMBER.sub("0", line.text), round(line.bottom / 2)


def _is_at_edge(line: PdfLine, page: PdfPage) -> bool:
    edge_height = _EDGE_PROPORTION * (page.top - page.bottom)
    return page.bottom < line.top < page.bottom + edge_height or page.top - edge_height < line.bottom < page.top


def _iter_candidates(page: PdfPage, body_font_size: float) -> Iterator[PdfLine]:
    """Yield the lines of the first and last rows that a gap or a smaller font separates from the other rows."""
    rows: list[list[PdfLine]] = []
    for line in sorted(page.lines, key=lambda line: line.bottom):
        if line.is_crosswise:
            continue
        if rows and is_same_row(rows[-1][0], line):
            rows[-1].append(line)
        else:
            rows.append([line])
    for ordered_rows in (rows, rows[::-1]):
        for row_count in range(min(_MAX_MARGIN_ROWS, len(rows)), 0, -1):
            inner_lines = [row[0] for row in ordered_rows[row_count : row_count + 1]]
            line = ordered_rows[row_count - 1][0]
            if all(_is_separated(line, inner_line, body_font_size) for inner_line in inner_lines):
                for row in ordered_rows[:row_count]:
                    yield from (line for line in row if line.font_size < _MIN_HEADING_FONT_PROPORTION * body_font_size)
                break


def _is_separated(line: PdfLine, inner_line: PdfLine, body_font_size: float) -> bool:
    gap = max(line.bottom - inner_line.top, inner_line.bottom - line.top)
    has_smaller_font = is_small_print(line, body_font_size) and not is_small_print(inner_line, body_font_size)
    return has_smaller_font or gap > _MIN_GAP_FONT_SIZES * body_font_size
