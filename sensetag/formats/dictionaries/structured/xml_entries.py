"""Stream the entries of an XML dictionary, so that only one is in memory as a tree."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from sensetag.files.sources import HEAD_BYTES, InputFile, build_decode_error
from sensetag.formats.common import xml_files
from sensetag.formats.dictionaries.structured.drafts import READING_STAGE
from sensetag.progress import Progress

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^<>]*encoding=["']((?:iso|windows|cp|koi|euc|gb|big|shift)[\w-]*)""", re.I)
_ROOT_TAG = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?(?P<name>[^\W\d][\w.-]*)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)


def find_root_name(source: InputFile) -> str:
    """Return the name of the root element, or "" if `source` is not XML. A table's heading may be `<word>`."""
    head_text = "\n".join(source.head_lines)
    match = _ROOT_TAG.match(head_text)
    if match and any(marker in head_text for marker in ("<?xml", "</", "/>")):
        return match["name"]
    return ""


def get_local_name(element: Any) -> str:
    """Return the tag of `element` without its namespace. An entity reference has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def normalize_space(text: str) -> str:
    """Replace each run of whitespace with one space, and strip `text`."""
    return " ".join(text.split())


def _iterate_utf8_chunks(source: InputFile, progress: Progress) -> Iterator[bytes]:
    """Yield the content as UTF-8. A declared legacy encoding is used, unless the file has been saved as Unicode."""
    declaration = _DECLARED_ENCODING.match(source.head_bytes)
    encoding = source.encoding
    is_unicode = encoding.startswith("utf") and not source.head_bytes.isascii()
    if declaration and not source.explicit_encoding and not is_unicode:
        with suppress(LookupError):
            encoding = codecs.lookup(declaration[1].decode()).name
            source.explicit_encoding = encoding
    try:
        for text in codecs.iterdecode(source.iter_chunks(HEAD_BYTES), encoding):
            progress(READING_STAGE, source.bytes_read / max(1, source.size))
            yield text.encode()
    except UnicodeError as error:
        raise build_decode_error(source.name, encoding) from error


def iterate_outermost_elements(source: InputFile, names: tuple[str, ...], progress: Progress) -> Iterator[Any]:
    """Yield each element with one of `names`, in any namespace, that is not inside another such element."""
    tags = [f"{{*}}{name}" for name in names]
    parser = xml_files.create_xml_parser(
        tag=tags, encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False
    )
    try:
        for chunk in chain(_iterate_utf8_chunks(source, progress), [None]):
            if chunk is None:
                parser.close()
            else:
                parser.feed(chunk)
            for _, element in parser.read_events():
                if next(element.iterancestors(tags), None) is not None:
                    continue
                yield element
                element.clear()
                if element.getparent() is not None and element.getprevious() is not None:
                    element.getparent().remove(element.getprevious())
    except SyntaxError as error:
        raise xml_files.build_malformed_xml_error(source.name, error) from error
