"""Recognize and decode web pages: HTML, XHTML, and the single-file MHTML that browsers and Word save."""

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from sensetag.errors import InputError
from sensetag.files.sources import InputFile, build_decode_error
from sensetag.formats.corpora.corpus_items import CorpusItem
from sensetag.formats.corpora.documents.html_text import parse_html
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.tei import get_root_element_name

HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", ".mht", ".mhtml")
_FIRST_ELEMENTS = ("html", "head", "body", "meta", "title", "div", "p", "h1", "h2", "table", "section", "main")
_HTML_DOCTYPE = re.compile(r"\s*<!doctype\s+html", re.IGNORECASE)
_MHTML_HEADER = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+){1,10}?Content-Type: *multipart/related", re.IGNORECASE)
_ENCODING_DECLARATION = re.compile(
    rb"""<(?:meta\s[^<>]{,200}?charset|\?xml\s[^<>]{,50}?encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE
)
_DECLARATION_SEARCH_BYTES = 50_000
_MHTML_SEARCH_BYTES = 5000


def has_html_suffix(source: InputFile) -> bool:
    """Return whether `source` has a suffix that is used for web pages."""
    return source.path.suffix.lower() in HTML_SUFFIXES


def is_html_document(source: InputFile) -> bool:
    """Return whether `source` is MHTML, or has the DOCTYPE or the root element of HTML."""
    if _is_mhtml(source) or _HTML_DOCTYPE.match("".join(source.head_lines[:1])):
        return True
    return get_root_element_name(source).lower() == "html"


def is_html_fragment(source: InputFile) -> bool:
    """Return whether `source` starts with a common HTML element."""
    return get_root_element_name(source).lower() in _FIRST_ELEMENTS


def apply_declared_encoding(source: InputFile) -> None:
    """Set the encoding of `source` to the one that it declares.

    A byte order mark, and non-ASCII text that is valid UTF-8, have precedence: editors keep a stale declaration.
    """
    if _is_mhtml(source):
        source.encoding = "utf-8"
        return
    is_ascii = source.head_bytes.isascii()
    if source.explicit_encoding or (source.encoding.startswith("utf") and not is_ascii):
        return
    encoding = _find_declared_encoding(source.head_bytes)
    if encoding and not encoding.startswith("utf"):
        with suppress(UnicodeError):
            source.head_bytes.rpartition(b"<")[0].decode(encoding)
            source.explicit_encoding = encoding
            source.encoding = encoding


def read_corpus_file(source: InputFile) -> Iterator[CorpusItem]:
    """Yield a job that extracts the page's text."""
    if not _is_mhtml(source):
        yield partial(parse_html, source.name, source.path.stem, source.read_decoded_text())
        return
    message = email.message_from_bytes(source.read_bytes(), policy=email.policy.compat32)
    pages = [part for part in message.walk() if part.get_content_type() == "text/html"]
    content = pages[0].get_payload(decode=True) if pages else None
    if not isinstance(content, bytes):
        raise InputError(source.name, "is a web archive that contains no page. Save the page as HTML.")
    header_encoding = _resolve_encoding_label(pages[0].get_content_charset() or "")
    encoding = source.explicit_encoding or _find_declared_encoding(content) or header_encoding or "utf-8"
    try:
        html = content.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise build_decode_error(source.name, encoding) from error
    yield Omission("in web archives", len(pages) - 1, unit="embedded page")
    yield partial(parse_html, source.name, source.path.stem, html.removeprefix("\ufeff"))


def _is_mhtml(source: InputFile) -> bool:
    return bool(_MHTML_HEADER.match(source.head_bytes[:_MHTML_SEARCH_BYTES]))


def _find_declared_encoding(content: bytes) -> str | None:
    match = _ENCODING_DECLARATION.search(content, endpos=_DECLARATION_SEARCH_BYTES)
    return _resolve_encoding_label(match[1].decode()) if match else None


def _resolve_encoding_label(label: str) -> str | None:
    """Return the codec that browsers use for `label`. For instance, they read ISO-8859-1 as Windows-1252."""
    import webencodings

    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    return encoding.codec_info.name
