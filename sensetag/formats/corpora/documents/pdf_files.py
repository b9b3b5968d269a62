"""Read the text layer of a PDF with PDFium."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import batched
from typing import Any

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.block_builder import normalize_text
from sensetag.formats.corpora.corpus_items import CorpusItem, ParsedItem
from sensetag.formats.corpora.documents import pdf_margins
from sensetag.formats.corpora.documents.pdf_lines import REPLACEMENT_CHARACTER, build_lines
from sensetag.formats.corpora.documents.pdf_margins import PdfPage
from sensetag.formats.corpora.documents.pdf_paragraphs import LineJoiner, ParagraphBuilder
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import count_words
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import Paragraph

_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_BATCH_PAGES = 60
"""Running headers are found by comparing this many pages."""
_MAX_UNMAPPED_PROPORTION = 0.1
_FIELD_BY_INFO_KEY = {"Title": "title", "Author": "author", "Subject": "description", "Keywords": "keywords"}
_CREATION_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")

_pdfium_lock = threading.RLock()
"""PDFium is not thread-safe, and the window may preview one file while it indexes another."""


def matches_format(source: InputFile) -> bool:
    """Return whether `source` has the signature or the suffix of a PDF."""
    return bool(_SIGNATURE.match(source.head_bytes)) or source.path.suffix.lower() == ".pdf"


def read_corpus_file(source: InputFile) -> Iterator[CorpusItem]:
    """Yield a job that parses `source`. A large file is streamed, so that reading can stop at any page."""
    content = source.read_bytes()
    job = partial(parse_pdf, source.name, source.path.stem, content)
    if len(content) > source.max_chunk_bytes:
        yield from job()
    else:
        yield job


def parse_pdf(file_name: str, document_id: str, content: bytes) -> Iterator[ParsedItem]:
    """Yield the document, its paragraphs and what is left out. Raise `InputError` if the file has no readable text."""
    pdf = _open_pdf(file_name, content)
    try:
        with _pdfium_lock:
            page_count = len(pdf)
            document: Document | None = Document(document_id, _extract_metadata(pdf))
        for item in _read_pages(file_name, pdf, page_count):
            if isinstance(item, Omission):
                yield item
                continue
            if document:
                yield Paragraph("", document)
                document = None
            yield from plain_text.build_paragraphs([item])
    finally:
        with _pdfium_lock:
            pdf.close()
    if document:
        problem = "has no readable text: its pages are scanned images, or its fonts do not identify their characters."
        raise InputError(file_name, f"{problem} Run text recognition (OCR) on it, for instance with OCRmyPDF.")


def _open_pdf(file_name: str, content: bytes) -> Any:
    import pypdfium2

    try:
        with _pdfium_lock:
            return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(file_name, "is an encrypted PDF. Open it, and save a copy with no password.") from error
        raise InputError(file_name, "is not a readable PDF. Check or replace the file.") from error


def _extract_metadata(pdf: Any) -> dict[str, str]:
    metadata = {field: _read_info_value(pdf, key) for key, field in _FIELD_BY_INFO_KEY.items()}
    if date_match := _CREATION_DATE.match(_read_info_value(pdf, "CreationDate")):
        metadata["created"] = "-".join(date_match.groups())
    return {field: value for field, value in metadata.items() if value}


def _read_info_value(pdf: Any, key: str) -> str:
    try:
        return normalize_text(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _read_pages(file_name: str, pdf: Any, page_count: int) -> Iterator[str | Omission]:
    """Yield the paragraphs of all pages. The omissions of each batch of pages precede its paragraphs."""
    joiner = LineJoiner()
    builder = ParagraphBuilder(joiner)
    for page_indices in batched(range(page_count), _BATCH_PAGES, strict=False):
        pages = []
        for page_index in page_indices:
            page = _read_page(file_name, pdf, page_index)
            page_text = "".join(line.text for line in page.lines)
            unmapped_count = page_text.count(REPLACEMENT_CHARACTER)
            if unmapped_count > _MAX_UNMAPPED_PROPORTION * len(page_text):
                yield Omission("whose fonts do not identify their characters", 1, unit="PDF page")
            else:
                yield Omission("that fonts do not identify (shown as \ufffd)", unmapped_count, unit="character")
                pages.append(page)

        body_font_size = pdf_margins.find_body_font_size(pages)
        bodies = []
        for page, margin_lines in zip(pages, pdf_margins.find_margin_lines(pages, body_font_size), strict=True):
            body_lines = [line for line in page.lines if line not in margin_lines]
            bodies.append(body_lines)
            yield Omission("with no text", int(not body_lines), unit="PDF page")
            yield Omission("in headers and footers", sum(count_words(line.text) for line in margin_lines))
            yield Omission("in list and note markers", sum(line.note_marker_count for line in body_lines))
        joiner.hyphen_classifier.add_vocabulary([line.text for lines in bodies for line in lines])
        for lines in bodies:
            yield from builder.add_page(lines, body_font_size)
    yield from builder.end_paragraph()
    yield Omission("at the ends of lines", joiner.removed_hyphen_count, unit="hyphen")


def _read_page(file_name: str, pdf: Any, page_index: int) -> PdfPage:
    import pypdfium2

    from sensetag.formats.corpora.documents.pdf_glyphs import read_fragments

    try:
        with _pdfium_lock, closing(pdf[page_index]) as page:
            _, bottom, _, top = page.get_bbox()
            fragments = read_fragments(page)
    except pypdfium2.PdfiumError as error:
        raise InputError(file_name, f"page {page_index + 1} is not readable. Check or replace the file.") from error
    return PdfPage(lines=[line for line in build_lines(fragments) if line.text], bottom=bottom, top=top)
