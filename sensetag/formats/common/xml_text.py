"""Process XML as strings.

Writing strings is several times faster than building a tree, and many input files are too malformed for a parser.
"""

import html
import re

XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
FORBIDDEN_XML_PATTERN = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
"""The characters that XML 1.0 forbids, even as character references."""
_FORBIDDEN_CHARACTER = re.compile(FORBIDDEN_XML_PATTERN)
_REPLACEMENT_CHARACTER = "\ufffd"
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_OVERSIZED_CHARACTER_REFERENCE = re.compile(r"&#[0-9]{20,};?")


def sanitize_xml_text(text: str) -> str:
    """Replace each character that XML 1.0 forbids with U+FFFD, or with a space if it is a vertical tab or form feed."""
    if text.replace("\t", " ").isprintable():
        return text
    return _FORBIDDEN_CHARACTER.sub(_REPLACEMENT_CHARACTER, text.replace("\v", " ").replace("\f", " "))


def escape_xml(text: str) -> str:
    """Sanitize and escape `text` for use as element content."""
    return sanitize_xml_text(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def quote_xml_attribute(text: str) -> str:
    """Return `text` as an escaped attribute value, including its quotation marks."""
    value = escape_xml(text).replace('"', "&quot;")
    value = value.replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")
    return f'"{value}"'


def unescape_xml(text: str) -> str:
    """Decode character references and XML and HTML entities."""
    if "&" not in text:
        return text
    # A reference with thousands of digits is not a character, and makes `int` raise inside `html.unescape`.
    text = _OVERSIZED_CHARACTER_REFERENCE.sub(_REPLACEMENT_CHARACTER, text)
    return html.unescape(text)


def parse_xml_attributes(text: str) -> dict[str, str]:
    """Return the quoted and unquoted attributes in the text of a tag."""
    return {
        name: unescape_xml(double_quoted or single_quoted or unquoted)
        for name, double_quoted, single_quoted, unquoted in _ATTRIBUTE.findall(text)
    }
