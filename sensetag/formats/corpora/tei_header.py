"""Extract a document's metadata from a TEI or BNC header."""

import re

from lxml.etree import Element

_PATHS_BY_FIELD = {
    "title": ["fileDesc/titleStmt/title"],
    "author": ["fileDesc/titleStmt/author", "fileDesc/sourceDesc//author"],
    "date": ["profileDesc/creation/date", "profileDesc/creation", "fileDesc/sourceDesc//date", ".//setting/date"],
    "publisher": ["fileDesc/sourceDesc//publisher"],
    "genre": ["profileDesc/textClass/classCode"],
}
_DATE_ATTRIBUTES = ("when", "date", "value", "notBefore", "from")
_MAX_DATE_CHARACTERS = 30
_YEAR = re.compile(r"(?<!\d)(?!0000)\d{4}(?!\d)")
_BNC_CATEGORY_CODE = re.compile(r"(?P<field>(?:ALL|WRI|SCG|SDE|SPO)[A-Z]{2,3})(?P<value>\d)")
_BNC_MODE_CODES = ("WRI", "SPO")


def parse_header_metadata(header: Element) -> dict[str, str]:
    """Return the non-empty fields of `header`, a <teiHeader> element whose tags have no namespace.

    Multiple values of one field are joined with `|`.
    """
    metadata = {field: _find_first_value(header, field) for field in _PATHS_BY_FIELD}
    year_match = _YEAR.search(metadata["date"])
    metadata["year"] = year_match[0] if year_match else ""
    keywords = map(_extract_text, header.iterfind("profileDesc/textClass/keywords//term"))
    metadata["keywords"] = "|".join(filter(None, keywords))
    languages = header.iterfind("profileDesc/langUsage/language")
    metadata["language"] = "|".join(language.get("ident", "") for language in languages)
    for reference in header.iterfind("profileDesc/textClass/catRef"):
        _add_categories(metadata, reference)
    return {field: value for field, value in metadata.items() if value}


def _find_first_value(header: Element, field: str) -> str:
    """Return the first non-empty value at any of the paths of `field`, or ""."""
    extract_value = _extract_date if field == "date" else _extract_text
    for path in _PATHS_BY_FIELD[field]:
        for element in header.iterfind(path):
            if value := extract_value(element):
                return value
    return ""


def _extract_text(element: Element) -> str:
    text = " ".join(element.itertext())
    return " ".join(text.split())


def _extract_date(element: Element) -> str:
    """Return the date in an attribute or the text of `element`, or "" if it has no year or is too long."""
    attribute_values = filter(None, map(element.get, _DATE_ATTRIBUTES))
    date = next(attribute_values, _extract_text(element))
    if _YEAR.search(date) and len(date) <= _MAX_DATE_CHARACTERS:
        return date
    return ""


def _add_categories(metadata: dict[str, str], reference: Element) -> None:
    """Add the targets of the <catRef> element `reference` to `metadata`."""
    targets = reference.get("target") or reference.get("targets", "")
    for target in targets.split():
        if code_match := _BNC_CATEGORY_CODE.fullmatch(target):
            metadata[code_match["field"].lower()] = code_match["value"]
        elif target not in _BNC_MODE_CODES:
            field = re.split("[#/:]", reference.get("scheme", ""))[-1] or "category"
            category = target.rpartition("#")[2]
            metadata[field] = "|".join(filter(None, [metadata.get(field), category]))
