"""Render a self-contained HTML page with no scripts.

The page is built as an element tree, so user text is always escaped and cannot become markup.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from lxml import etree

from sensetag.formats.common.xml_text import FORBIDDEN_XML_PATTERN
from sensetag.language.rules import UNDETERMINED

type HtmlElement = etree._Element
type HtmlContent = HtmlElement | str | None
"""A child element, text, or None for no content."""
type TableRow = Mapping[str, object]
"""Values by column heading. A float value is a proportion."""

_INVALID_CHARACTER_PATTERN = re.compile(f"{FORBIDDEN_XML_PATTERN}|[\ud800-\udfff]")
_NUMERIC_TEXT_PATTERN = re.compile(r"[-+−–]?(\d[\d,.]*%?)?([ (–].*\d.*)?")

_MAX_CHANNEL_VALUE = 255
_HEAT_MAP_RGB = (0x14, 0x4C, 0xA0)
_MIN_OPACITY = 0.06
_WHITE_TEXT_THRESHOLD = 0.7
"""A heat map cell with a higher intensity has white text."""

_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLESHEET = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1B2430; background: #FFF; max-width: 64rem; margin: 2rem auto;
       padding: 0 1rem; print-color-adjust: exact; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #D5DAE1; }
nav a { margin-right: 1rem; color: #1F63C6; }
.wide { overflow-x: auto; margin: .8rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: 3px 10px; text-align: left; border-bottom: 1px solid #E6EAEF; }
th, figcaption, .note { color: #5D6878; }
.figure { text-align: right; white-space: nowrap; }
.maps { display: flex; flex-wrap: wrap; gap: 0 1.5rem; }
.map { font-size: 13px; break-inside: avoid; }
.map caption { text-align: left; font-weight: 600; font-size: 15px; }
.map th { font-weight: 400; border: 0; padding: 3px 4px; font-size: 12px; }
.map td, .map th[scope=col] { text-align: center; }
.map td { border: 2px solid #FFF; min-width: 5.3rem; padding: 4px; background: #F3F5F8; }
.map small { display: block; }
summary { cursor: pointer; color: #1F63C6; margin: .6rem 0; }
figure { margin: 1rem 0; break-inside: avoid; }
svg { max-width: 100%; height: auto; font-size: 12px; }
"""


def build_element(tag: str, *content: HtmlContent, **attributes: object) -> HtmlElement:
    """Return an element with the given content. Characters that XML forbids become U+FFFD.

    In an attribute name, a trailing underscore is removed and any other underscore becomes a hyphen.
    """
    element = etree.Element(tag)
    for keyword, value in attributes.items():
        attribute_name = keyword.rstrip("_").replace("_", "-")
        element.set(attribute_name, str(value))
    for child in content:
        if isinstance(child, str):
            _append_text(element, child)
        elif child is not None:
            element.append(child)
    return element


def _append_text(element: HtmlElement, text: str) -> None:
    text = _INVALID_CHARACTER_PATTERN.sub("\ufffd", text)
    if len(element):
        last_child = element[-1]
        last_child.tail = (last_child.tail or "") + text
    else:
        element.text = (element.text or "") + text


def build_html_table(rows: Sequence[TableRow]) -> HtmlElement | None:
    """Return a table with numeric columns right-aligned, or None if there are no rows."""
    if not rows:
        return None
    text_rows = []
    for row in rows:
        text_rows.append([_format_table_value(value) for value in row.values()])
    column_attributes = []
    for column_texts in zip(*text_rows, strict=True):
        is_numeric = all(map(_NUMERIC_TEXT_PATTERN.fullmatch, column_texts))
        column_attributes.append({"class": "figure"} if is_numeric else {})

    header_row = _build_table_row("th", rows[0].keys(), column_attributes)
    body_rows = [_build_table_row("td", texts, column_attributes) for texts in text_rows]
    table = build_element("table", build_element("thead", header_row), build_element("tbody", *body_rows))
    return build_element("div", table, class_="wide")


def _format_table_value(value: object) -> str:
    match value:
        case None:
            return "–"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.1%}"
        case _:
            return str(value).strip()


def _build_table_row(
    cell_tag: str, texts: Iterable[str], column_attributes: Sequence[Mapping[str, str]]
) -> HtmlElement:
    row = build_element("tr")
    for text, attributes in zip(texts, column_attributes, strict=True):
        direction = {"dir": "rtl"} if UNDETERMINED.is_text_right_to_left(text) else {}
        row.append(build_element(cell_tag, text, **attributes, **direction))
    return row


def build_details_element(title: str, *content: HtmlElement | None) -> HtmlElement | None:
    """Return a collapsed `details` element, or None if it would have no content."""
    if all(child is None for child in content):
        return None
    return build_element("details", build_element("summary", title), *content)


def build_heat_map_cell(intensity: float, headline: str, *details: str) -> HtmlElement:
    """Return a cell shaded by `intensity`, from 0 to 1. The cell also has text, so colour is never the only cue."""
    opacity = _MIN_OPACITY + (1 - _MIN_OPACITY) * intensity
    red, green, blue = (_blend_with_white(channel, opacity) for channel in _HEAT_MAP_RGB)
    text_colour = "#FFF" if intensity > _WHITE_TEXT_THRESHOLD else "#000"
    style = f"background: rgb({red}, {green}, {blue}); color: {text_colour}"
    detail_elements = [build_element("small", detail) for detail in details]
    return build_element("td", build_element("b", headline), *detail_elements, style=style)


def _blend_with_white(channel: int, opacity: float) -> int:
    return round(_MAX_CHANNEL_VALUE + (channel - _MAX_CHANNEL_VALUE) * opacity)


def build_heat_map(
    title: str,
    column_labels: Sequence[str],
    row_labels: Sequence[str],
    cell_rows: Iterable[Iterable[HtmlElement | None]],
) -> HtmlElement:
    """Return a captioned table of cells from `build_heat_map_cell`. None becomes an empty cell."""
    column_headers = [build_element("th", label, scope="col") for label in column_labels]
    header_row = build_element("tr", build_element("th"), *column_headers)
    table = build_element("table", build_element("caption", title), header_row, class_="map")
    for label, cells in zip(row_labels, cell_rows, strict=True):
        row = build_element("tr", build_element("th", label, scope="row"))
        for cell in cells:
            row.append(build_element("td") if cell is None else cell)
        table.append(row)
    return build_element("div", table, class_="wide")


def render_html_page(title: str, subtitle: str, sections: Mapping[str, Sequence[HtmlContent]]) -> str:
    """Return the HTML source of a page with a link to each section.

    `sections` maps a heading to its content, in which each string is a paragraph. Empty sections are omitted.
    """
    navigation = build_element("nav")
    body = build_element("body", build_element("h1", title), build_element("p", subtitle, class_="note"), navigation)
    headings = [heading for heading, content in sections.items() if content]
    for section_index, heading in enumerate(headings):
        section_id = f"s{section_index}"
        navigation.append(build_element("a", heading, href=f"#{section_id}"))
        body.append(_build_section(section_id, heading, sections[heading]))
    page = build_element("html", _build_head(title), body, lang="en")
    return etree.tostring(page, method="html", encoding="unicode", doctype="<!DOCTYPE html>") + "\n"


def _build_section(section_id: str, heading: str, content: Sequence[HtmlContent]) -> HtmlElement:
    section = build_element("section", build_element("h2", heading), id=section_id)
    for child in content:
        if isinstance(child, str):
            section.append(build_element("p", child))
        elif child is not None:
            section.append(child)
    return section


def _build_head(title: str) -> HtmlElement:
    return build_element(
        "head",
        build_element("meta", charset="utf-8"),
        build_element("meta", http_equiv="Content-Security-Policy", content=_CONTENT_SECURITY_POLICY),
        build_element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        build_element("title", title),
        build_element("style", _STYLESHEET),
    )
