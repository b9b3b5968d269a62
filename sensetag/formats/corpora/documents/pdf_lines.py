"""Convert the glyphs of a PDF page to lines of text in logical order."""

import statistics
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from sensetag.formats.corpora.documents import pdf_bidi
from sensetag.formats.corpora.word_counts import WIDE_CHARACTER

REPLACEMENT_CHARACTER = "\ufffd"
"""Stands for a glyph that its font does not map to Unicode."""

_MIN_SAME_LINE_OVERLAP = 0.5
"""Two fragments are on one line if they share this proportion of the height of the smaller one."""
_MAX_FRAGMENT_GAP_EMS = 3
_MAX_GLYPH_STEP_EMS = 1.5
_MIN_SPACE_WIDTH_EMS = 0.12
_MIN_WIDE_SPACE_WIDTH_EMS = 0.9
_MAX_SUPERSCRIPT_SIZE = 0.85
_MIN_SUPERSCRIPT_RISE = 0.2
_PRESENTATION_FORM = regex.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
"""Ligatures, contextual forms and radicals. PDF writers map glyphs to these instead of to the ordinary letters."""
_BEFORE_NOTE_MARKER = regex.compile(r"(?:\p{L}{3}|[\p{L}\p{Pe}\p{Pf}][\p{Po}\p{Pe}\p{Pf}]+)$")
_WIDE_CHARACTER = regex.compile(WIDE_CHARACTER)
_COMBINING_MARK = regex.compile(r"\p{M}")
_SPACING_ACCENTS = "¨´ˆ˜ˇ˘˙˚˝¯`"


class Glyph(NamedTuple):
    """A character and its box. The coordinates are rotated so that lines are horizontal. y increases upwards."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    font_size: float


class PdfLine(NamedTuple):
    """A line of text and its box."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    font_size: float
    is_crosswise: bool
    """Whether the line is at right angles to the page's text, as the header of a page of vertical text is."""
    note_marker_count: int = 0
    """The number of superscript numbers that were removed from `text`."""


def _rotate_to_horizontal(fragments: list[list[Glyph]]) -> list[list[Glyph]]:
    """Rotate the boxes if most text runs vertically, as in Japanese books and on rotated pages."""
    horizontal_extent = 0.0
    vertical_extent = 0.0
    for first, second in pairwise(glyph for fragment in fragments for glyph in fragment if not glyph.text.isspace()):
        horizontal_step = abs(second.left - first.left)
        vertical_step = second.bottom - first.bottom
        # A longer step leads to the next line.
        if max(horizontal_step, abs(vertical_step)) < _MAX_GLYPH_STEP_EMS * first.font_size:
            horizontal_extent += horizontal_step
            vertical_extent += vertical_step
    if abs(vertical_extent) <= horizontal_extent:
        return fragments
    rotate_glyph = _rotate_clockwise if vertical_extent > 0 else _rotate_anticlockwise
    return [list(map(rotate_glyph, fragment)) for fragment in fragments]


def build_lines(fragments: list[list[Glyph]]) -> list[PdfLine]:
    """Return the lines of a page. Each of `fragments` is a run of glyphs that starts and ends with a visible one."""
    glyph_lines: list[list[Glyph]] = []
    previous_box = None
    for fragment in _rotate_to_horizontal(fragments):
        box = _measure_line(fragment)
        if previous_box and _is_same_line(previous_box, box):
            gap = box.left - previous_box.right
            if gap > _MIN_SPACE_WIDTH_EMS * box.font_size:
                glyph_lines[-1].append(fragment[0]._replace(text=" ", right=fragment[0].left))
            glyph_lines[-1] += fragment
        else:
            glyph_lines.append(fragment)
        previous_box = box

    page_text = "".join(glyph.text for glyphs in glyph_lines for glyph in glyphs)
    is_page_right_to_left = pdf_bidi.is_mainly_right_to_left(page_text)
    return [_build_line(glyphs, is_page_right_to_left) for glyphs in glyph_lines]


def _rotate_clockwise(glyph: Glyph) -> Glyph:
    return glyph._replace(left=glyph.bottom, right=glyph.top, bottom=-glyph.right, top=-glyph.left)


def _rotate_anticlockwise(glyph: Glyph) -> Glyph:
    return glyph._replace(left=-glyph.top, right=-glyph.bottom, bottom=glyph.left, top=glyph.right)


def _measure_line(glyphs: Sequence[Glyph]) -> PdfLine:
    """Return a line with no text. Its vertical extent is the median glyph's, which ignores superscripts."""
    visible_glyphs = [glyph for glyph in glyphs if not glyph.text.isspace()]
    _, lefts, bottoms, rights, tops, font_sizes = zip(*visible_glyphs, strict=True)
    font_size = statistics.median_high(font_sizes)
    return PdfLine(
        text="",
        left=min(lefts),
        bottom=statistics.median_low(bottoms),
        right=max(rights),
        top=statistics.median_low(tops),
        font_size=font_size,
        is_crosswise=max(bottoms) - min(bottoms) > max(font_size, max(rights) - min(lefts)),
    )


def is_same_row(first: PdfLine, second: PdfLine) -> bool:
    """Return whether two lines are at the same height on their pages."""
    overlap = min(first.top, second.top) - max(first.bottom, second.bottom)
    return overlap > _MIN_SAME_LINE_OVERLAP * min(first.top - first.bottom, second.top - second.bottom)


def _is_same_line(first: PdfLine, second: PdfLine) -> bool:
    gap = max(second.left - first.right, first.left - second.right)
    if first.is_crosswise or second.is_crosswise:
        return False
    return is_same_row(first, second) and gap < _MAX_FRAGMENT_GAP_EMS * first.font_size


def _build_line(glyphs: list[Glyph], is_page_right_to_left: bool) -> PdfLine:
    line = _measure_line(glyphs)
    text = "".join(glyph.text for glyph in glyphs)
    note_marker_count = 0
    if is_page_right_to_left or pdf_bidi.has_right_to_left_letter(text):
        clusters = _list_visual_clusters(glyphs, line.font_size)
        text = pdf_bidi.convert_to_logical_order(clusters, is_page_right_to_left)
    elif any(len(glyph.text) > 1 for glyph in glyphs) and _COMBINING_MARK.search(text):
        # PDFium misplaces spaces between the clusters of Indic and South-East Asian scripts.
        text = "".join(_list_visual_clusters(glyphs, line.font_size))
    else:
        if _WIDE_CHARACTER.search(text):
            glyphs = _arrange_wide_glyphs(glyphs, line.font_size)
        if any(accent in text for accent in _SPACING_ACCENTS):
            glyphs = _compose_accents(glyphs)
        text, note_marker_count = _remove_note_markers(glyphs, line)
    text = _PRESENTATION_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return line._replace(text=regex.sub(" +", " ", text).strip(), note_marker_count=note_marker_count)


def _get_centre(glyph: Glyph) -> float:
    return (glyph.left + glyph.right) / 2


def _merge_ligatures(glyphs: Sequence[Glyph]) -> Iterator[Glyph]:
    """Merge consecutive characters that have one box. Where PDFium reversed a run, it reversed these too."""
    groups = [list(group) for _, group in groupby(glyphs, key=lambda glyph: (glyph.left, glyph.right))]
    for index, group in enumerate(groups):
        text = "".join(glyph.text for glyph in group)
        if len(group) > 1 and pdf_bidi.has_right_to_left_letter(text):
            neighbours = [neighbour[0] for neighbour in groups[max(0, index - 1) : index + 2]]
            letters = [glyph for glyph in neighbours if pdf_bidi.has_right_to_left_letter(glyph.text)]
            is_in_visual_order = len(letters) > 1 and letters[0].left < letters[-1].left
            if not is_in_visual_order:
                text = "".join(glyph.text for glyph in reversed(group))
        yield group[0]._replace(text=text)


def _list_visual_clusters(glyphs: Sequence[Glyph], font_size: float) -> list[str]:
    """Return the letters with their marks, and the spaces, from left to right.

    PDFium's own order is wrong around punctuation in right-to-left text, so only the positions are used.
    """
    bases: list[Glyph] = []
    marks = []
    for glyph in _merge_ligatures(glyphs):
        if unicodedata.category(glyph.text[0]) == "Mn":
            marks.append(glyph)
        elif not glyph.text.isspace():
            bases.append(glyph)
    bases.sort(key=_get_centre)
    texts = [base.text for base in bases]
    centres = list(map(_get_centre, bases))
    for mark in marks if bases else ():
        distances = [abs(centre - _get_centre(mark)) for centre in centres]
        texts[distances.index(min(distances))] += mark.text
    clusters = texts[:1]
    for (previous_base, base), text in zip(pairwise(bases), texts[1:], strict=True):
        if base.left - previous_base.right > _MIN_SPACE_WIDTH_EMS * font_size:
            clusters.append(" ")
        clusters.append(text)
    return clusters


def _arrange_wide_glyphs(glyphs: list[Glyph], font_size: float) -> list[Glyph]:
    """Sort a Chinese or Japanese line by position, and remove the spaces that PDFium infers from letter spacing.

    An inferred space has no width. LibreOffice draws all the glyphs of one font before those of the next.
    """
    drawn_glyphs = [glyph for glyph in glyphs if glyph.right > glyph.left or not glyph.text.isspace()]
    drawn_glyphs.sort(key=lambda glyph: glyph.left)
    arranged_glyphs = drawn_glyphs[:1]
    for previous, glyph in pairwise(drawn_glyphs):
        is_wide = _WIDE_CHARACTER.search(previous.text + glyph.text)
        min_width = _MIN_WIDE_SPACE_WIDTH_EMS if is_wide else _MIN_SPACE_WIDTH_EMS
        is_after_punctuation = is_wide and not previous.text.isalnum()
        if glyph.left - previous.right > min_width * font_size and not is_after_punctuation:
            arranged_glyphs.append(glyph._replace(text=" "))
        arranged_glyphs.append(glyph)
    return arranged_glyphs


def _compose_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Combine a letter with the accent that TeX printed over it as a separate glyph."""
    composed_glyphs: list[Glyph] = []
    for glyph in glyphs:
        previous = composed_glyphs[-1] if composed_glyphs else glyph
        accent, letter = (previous, glyph) if previous.text in _SPACING_ACCENTS else (glyph, previous)
        is_accent_pair = accent.text in _SPACING_ACCENTS and letter.text.isalpha()
        if is_accent_pair and letter.left < _get_centre(accent) < letter.right:
            mark = unicodedata.lookup(f"COMBINING {_get_accent_name(accent.text)}")
            text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + mark)
            composed_glyphs[-1] = letter._replace(text=text)
        else:
            composed_glyphs.append(glyph)
    return composed_glyphs


def _get_accent_name(accent: str) -> str:
    return unicodedata.name(accent).removeprefix("MODIFIER LETTER ").removeprefix("SMALL ")


def _remove_note_markers(glyphs: Iterable[Glyph], line: PdfLine) -> tuple[str, int]:
    """Return the text without the superscript numbers that follow words, and their count. `m²` is kept."""
    text = ""
    marker_count = 0
    is_in_marker = False
    for glyph in glyphs:
        is_superscript = (
            glyph.text.isdecimal()
            and glyph.font_size < _MAX_SUPERSCRIPT_SIZE * line.font_size
            and glyph.bottom > line.bottom + _MIN_SUPERSCRIPT_RISE * line.font_size
        )
        if is_superscript and not is_in_marker and _BEFORE_NOTE_MARKER.search(text[-8:]):
            marker_count += 1
            is_in_marker = True
        elif not is_superscript:
            is_in_marker = False
        if not is_in_marker:
            text += glyph.text
    return text, marker_count
