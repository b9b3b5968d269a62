"""Read the glyphs of a PDF page from PDFium. Importing this module loads PDFium."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import regex
from pypdfium2 import raw

from sensetag.formats.corpora.documents.pdf_lines import REPLACEMENT_CHARACTER, Glyph

_LINE_END_HYPHEN = "\x02"
"""PDFium returns this for a hyphen at the end of a line, and no line break after it."""
_UNMAPPED_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd-\uffff]")
_CHARACTER = re.compile("[\ud800-\udbff][\udc00-\udfff]|.", re.DOTALL)
_SHAPED_CHARACTER = regex.compile(r"[\p{M}\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_MAX_CODE_POINT = 0x10FFFF
_ACTUAL_TEXT_KEY = b"ActualText"


class _Span(NamedTuple):
    """Marked content whose glyphs together stand for `text`, such as a letter with its vowel signs."""

    address: int
    text: str


def read_fragments(page: Any) -> list[list[Glyph]]:
    """Return the runs of glyphs between PDFium's line breaks. Each starts and ends with a visible glyph."""
    with closing(page.get_textpage()) as text_page:
        glyphs = [glyph for _, glyph in _iter_glyphs(text_page)]
    if _SHAPED_CHARACTER.search("".join(glyph.text for glyph in glyphs)) and (span_by_object := _detach_spans(page)):
        with closing(page.get_textpage()) as text_page:
            glyphs = _merge_spans(text_page, span_by_object)

    fragments: list[list[Glyph]] = [[]]
    for glyph in glyphs:
        if glyph.text == _LINE_END_HYPHEN:
            fragments[-1].append(glyph._replace(text="-"))
        if glyph.text in (_LINE_END_HYPHEN, "\r", "\n"):
            fragments.append([])
        elif fragments[-1] or not glyph.text.isspace():
            fragments[-1].append(glyph)
    for fragment in fragments:
        while fragment and fragment[-1].text.isspace():
            fragment.pop()
    return list(filter(None, fragments))


def _iter_glyphs(text_page: Any) -> Iterator[tuple[int, Glyph]]:
    """Yield each glyph with its index. PDFium returns a character beyond U+FFFF as a surrogate pair."""
    handle = text_page.raw
    box = raw.FS_RECTF()
    matrix = raw.FS_MATRIX()
    code_points = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
    for match in _CHARACTER.finditer("".join(chr(min(code_point, _MAX_CODE_POINT)) for code_point in code_points)):
        index = match.start()
        character = match[0]
        if len(character) > 1:
            character = character.encode("utf-16", "surrogatepass").decode("utf-16")
        is_hyphen = character == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(handle, index)
        if _UNMAPPED_CHARACTER.match(character) and not is_hyphen:
            character = REPLACEMENT_CHARACTER
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        font_size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
        if math.isfinite(box.left + box.bottom + box.right + box.top + font_size):
            yield index, Glyph(character, box.left, box.bottom, box.right, box.top, abs(font_size))


def _get_address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _read_actual_text(mark: Any) -> str:
    """Return the ActualText entry of a marked-content item, or "" if it has none."""
    size = ctypes.c_ulong()
    if not raw.FPDFPageObjMark_GetParamBlobValue(mark, _ACTUAL_TEXT_KEY, None, 0, size):
        return ""
    buffer = (ctypes.c_ubyte * size.value)()
    raw.FPDFPageObjMark_GetParamBlobValue(mark, _ACTUAL_TEXT_KEY, buffer, size.value, size)
    content = bytes(buffer)
    text = content.decode("utf-16" if content.startswith(b"\xfe\xff") else "latin-1", "replace")
    return _UNMAPPED_CHARACTER.sub("", text)


def _detach_spans(page: Any) -> dict[int, _Span]:
    """Remove the ActualText entries from the loaded page, and return the span of each text object, by address.

    PDFium repeats such text, adds spaces to it and loses its boxes if a span has several text objects.
    """
    span_by_object = {}
    span_by_mark: dict[int, _Span] = {}
    for text_object in page.get_objects(filter=[raw.FPDF_PAGEOBJ_TEXT]):
        for mark_index in range(raw.FPDFPageObj_CountMarks(text_object.raw)):
            mark = raw.FPDFPageObj_GetMark(text_object.raw, mark_index)
            mark_address = _get_address(mark)
            if text := _read_actual_text(mark):
                span_by_mark[mark_address] = _Span(address=mark_address, text=text)
                raw.FPDFPageObjMark_RemoveParam(text_object.raw, mark, _ACTUAL_TEXT_KEY)
            if mark_address in span_by_mark:
                span_by_object[_get_address(text_object.raw)] = span_by_mark[mark_address]
    return span_by_object


def _merge_spans(text_page: Any, span_by_object: dict[int, _Span]) -> list[Glyph]:
    """Return the glyphs, with those of each span replaced by one that has the span's text."""
    glyphs: list[Glyph] = []
    index_by_span: dict[_Span, int] = {}
    for character_index, glyph in _iter_glyphs(text_page):
        span = span_by_object.get(_get_address(raw.FPDFText_GetTextObject(text_page.raw, character_index)))
        if span is None or glyph.text.isspace():
            glyphs.append(glyph)
        elif span not in index_by_span:
            index_by_span[span] = len(glyphs)
            glyphs.append(glyph._replace(text=span.text))
        else:
            index = index_by_span[span]
            merged = glyphs[index]
            glyphs[index] = merged._replace(left=min(merged.left, glyph.left), right=max(merged.right, glyph.right))
            # PDFium may infer a space or a line break between the glyphs of a span.
            if all(glyphs[later_index].text.isspace() for later_index in range(index + 1, len(glyphs))):
                del glyphs[index + 1 :]
    return glyphs
