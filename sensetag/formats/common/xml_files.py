"""Parse untrusted XML. Every XML parser in the package is created here.

No external resource is loaded, and libxml2 rejects exponential entity expansion.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from sensetag.errors import InputError
from sensetag.files.sources import InputFile

_PROLOGUE = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^<>\[]*>")
_ERROR_POSITION = re.compile(r", line \d+, column \d+$")


def create_xml_parser(**options: Any) -> Any:
    """Return an lxml parser with `options`. It is a pull parser if `options` includes `tag`."""
    from lxml import etree

    class EmptyResolver(etree.Resolver):
        """Blocks external parameter entities, which some lxml releases load regardless of the parser options."""

        def resolve(self, url: str, public_id: str, context: Any) -> Any:
            """Resolve every external entity to an empty string."""
            return self.resolve_string("", context)

    parser_class = etree.XMLPullParser if "tag" in options else etree.XMLParser
    parser = parser_class(resolve_entities="internal", load_dtd=False, no_network=True, **options)
    parser.resolvers.add(EmptyResolver())
    return parser


def parse_xml(xml: str | bytes, **options: Any) -> Any:
    """Return the root element of `xml`. Raise `SyntaxError` if it is malformed."""
    from lxml import etree

    return etree.fromstring(xml, create_xml_parser(**options))


def iterate_xml_elements(chunks: Iterable[bytes], tag: str | tuple[str, ...], **options: Any) -> Iterator[Any]:
    """Yield each element that matches `tag` when its end tag is parsed. It is cleared when iteration resumes."""
    parser = create_xml_parser(tag=tag, **options)
    for chunk in chain(chunks, [None]):
        if chunk is None:
            parser.close()
        else:
            parser.feed(chunk)
        for _, element in parser.read_events():
            yield element
            element.clear()


def build_malformed_xml_error(file_name: str, error: SyntaxError) -> InputError:
    """Convert a parser's `error` to an `InputError` with the same line number."""
    reason = _ERROR_POSITION.sub("", error.msg).strip()
    return InputError(file_name, f"this is not well-formed XML ({reason}). Correct or replace the file.", error.lineno)


def strip_xml_prologue(text: str) -> str:
    """Remove the XML declaration and the DOCTYPE, preserving line numbers.

    The declaration may name an encoding that the text no longer has.
    """
    return _PROLOGUE.sub(lambda match: "\n" * match[0].count("\n"), text, count=2)


def parse_xml_source(source: InputFile, text: str) -> Any:
    """Return the root element of `text`, the decoded content of `source`. Raise `InputError` if it is malformed."""
    try:
        return parse_xml(strip_xml_prologue(text).encode(), encoding="utf-8")
    except SyntaxError as error:
        raise build_malformed_xml_error(source.name, error) from error
