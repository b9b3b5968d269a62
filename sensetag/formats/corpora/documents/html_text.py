"""Extract the paragraphs and the metadata of an HTML page, as a browser would lay it out."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import regex

from sensetag.errors import InputError
from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.block_builder import collapse_markup_whitespace, normalize_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import WIDE_CHARACTER, count_words
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import Paragraph

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCK_ELEMENTS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "p", "search", "section", "summary", "table", "td",
    "th", "tr", "ul",
}  # fmt: skip
_PREFORMATTED_ELEMENTS = ("pre", "listing", "plaintext", "xmp")
_NON_TEXT_ELEMENTS = ["script", "style", "template", "rp", "xml", "title", "annotation", "annotation-xml"]
"""Word writes its settings in <xml>."""
_SECTIONING_SELECTOR = ":is(article, aside, main, section, [role=main]) *"
_SELECTOR_BY_DESCRIPTION = {
    "in navigation": (
        "nav, [role=navigation], [role=search], [role=menu], [role=menubar], .navheader, .navfooter, .navbar, .navbox,"
        " .breadcrumb, .breadcrumbs, .mw-editsection, .mw-jump-link, #nav, #navigation, #toc, .toc"
    ),
    "in headers and footers": (
        f":is(header, footer):not({_SECTIONING_SELECTOR}), [role=banner], [role=contentinfo], #footer,"
        " div[title=header], div[title=footer], [style*='mso-element:header'], [style*='mso-element:footer']"
    ),
    "in hidden elements": (
        "[hidden]:not([hidden=until-found]), dialog:not([open]), [style*='display:none' i], [style*='display: none' i]"
    ),
}
"""These selectors are heuristics, so an element that holds most of the page is exempt."""
_STRICT_SELECTOR_BY_DESCRIPTION = {
    "in controls and embedded content": (
        "button, select, textarea, noscript, noframes, noembed, iframe, object, svg, canvas, audio, video"
    ),
    "in ruby annotations": "rt, rtc",
    "in deletions": "del",
    "in comments": "[style*='mso-element:comment'], .MsoCommentReference",
    "in list and note markers": (
        "[style*='mso-list:Ignore'], .MsoFootnoteReference, .MsoEndnoteReference, .sdfootnoteanc, .sdfootnotesym,"
        " sup.reference, [role=doc-noteref], sup > a[href^='#'], a[href^='#'] > sup"
    ),
}
_MAX_OMITTED_PROPORTION = 0.6
_FIELD_BY_META_NAME = {
    "title": "title",
    "author": "author",
    "creator": "author",
    "date": "date",
    "published_time": "date",
    "created": "date",
    "description": "description",
    "keywords": "keywords",
    "subject": "keywords",
    "publisher": "publisher",
    "site_name": "publisher",
    "section": "section",
    "genre": "genre",
    "language": "language",
    "content-language": "language",
    "url": "url",
}
"""The keys have no prefix such as `og:` or `DC.`."""
_SOURCE_LINE_BREAK = regex.compile(rf"(?<={WIDE_CHARACTER})[ \t]*+\n[ \t\n]*+(?={WIDE_CHARACTER})")
"""A line break in the source between Chinese or Japanese characters, which is not a space."""
_LINE_BREAK_MARKER = "\0"
"""Stands for <br>. The parser removes this character from text."""
_PARAGRAPH_BREAK = re.compile(r"\0\s*+\0[\s\0]*")


def parse_html(file_name: str, document_id: str, html: str) -> Iterator[ParsedItem]:
    """Yield what is left out of the page, then its document and its paragraphs."""
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        tree = LexborHTMLParser(_expand_empty_elements(html))
    except (SelectolaxError, ValueError) as error:
        raise InputError(file_name, f"is not readable HTML ({error}). Save the page again.") from error
    metadata = _extract_metadata(tree)
    paragraphs = []
    if tree.body:
        tree.body.strip_tags(_NON_TEXT_ELEMENTS, recursive=True)
        collector = _TextCollector(tree.body)
        paragraphs = collector.collect_paragraphs()
        for description, word_count in collector.omitted_word_counts.items():
            yield Omission(description, word_count)
    if not paragraphs:
        yield Omission("with no text", 1, unit="web page")
        return
    yield Paragraph("", Document(document_id, metadata))
    yield from paragraphs


def _expand_empty_elements(html: str) -> str:
    """Add the end tag of XHTML's `<script/>` and similar. As HTML, they would contain the rest of the page."""
    return re.sub(r"<(script|title|style|textarea|iframe)\b([^<>]*)/>(?!\s*</\1)", r"<\1\2></\1>", html)


def _extract_metadata(tree: LexborHTMLParser) -> dict[str, str]:
    """Return the title, the language, the address and the descriptive <meta> fields. The first value applies."""
    entries = [("title", node.text()) for node in tree.css("head title")]
    for node in tree.css("html[lang], body[lang]"):
        entries.append(("language", node.attrs.sget("lang")))
    for node in tree.css("link[rel=canonical]"):
        entries.append(("url", node.attrs.sget("href")))
    for node in tree.css("meta[content]"):
        name = node.attrs.sget("name") or node.attrs.sget("property") or node.attrs.sget("http-equiv")
        if field := _FIELD_BY_META_NAME.get(re.split("[.:]", name.lower())[-1]):
            entries.append((field, node.attrs.sget("content")))
    metadata: dict[str, str] = {}
    for field, raw_value in entries:
        value = normalize_text(raw_value)
        # LibreOffice writes 00:00:00 for an unknown date.
        if value and (field != "date" or re.search(r"\d{4}", value)):
            metadata.setdefault(field, value)
    return metadata


class _TextCollector:
    """Traverses the elements of `body` without recursion."""

    def __init__(self, body: LexborNode) -> None:
        self.omitted_word_counts: Counter[str] = Counter()
        self._body = body
        self._paragraphs: list[Paragraph] = []
        self._fragments: list[str] = []
        self._description_by_node_id: dict[int, str] = {}
        self._max_omitted_word_count = _MAX_OMITTED_PROPORTION * count_words(body.text(separator=" "))
        for description, selector in (_SELECTOR_BY_DESCRIPTION | _STRICT_SELECTOR_BY_DESCRIPTION).items():
            node_ids = [node.mem_id for node in body.css(selector)]
            self._description_by_node_id.update(dict.fromkeys(node_ids, description))

    def collect_paragraphs(self) -> list[Paragraph]:
        """Return the paragraphs, and fill `omitted_word_counts`."""
        # None stands for the end of a block element.
        stack: list[LexborNode | None] = [self._body]
        while stack:
            node = stack.pop()
            if node is None:
                self._end_paragraph()
            elif node.is_text_node:
                self._fragments.append(node.text_content or "")
            elif node.is_element_node:
                self._visit_element(node, stack)
        self._end_paragraph()
        return self._paragraphs

    def _visit_element(self, node: LexborNode, stack: list[LexborNode | None]) -> None:
        tag = node.tag
        if tag in _BLOCK_ELEMENTS or tag in _PREFORMATTED_ELEMENTS:
            self._end_paragraph()
            stack.append(None)
        if self._omit_element(node):
            return
        if tag == "br":
            self._fragments.append(_LINE_BREAK_MARKER)
        elif tag in _PREFORMATTED_ELEMENTS:
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            self._paragraphs += plain_text.split_paragraphs(node.text())
        else:
            stack += reversed(list(node.iter(include_text=True)))

    def _omit_element(self, node: LexborNode) -> bool:
        """Return whether `node` is left out. If so, count its words."""
        description = self._description_by_node_id.get(node.mem_id)
        if description is None:
            return False
        word_count = count_words(node.text(separator=" "))
        if description in _SELECTOR_BY_DESCRIPTION and word_count > self._max_omitted_word_count:
            return False
        self.omitted_word_counts[description] += word_count
        return True

    def _end_paragraph(self) -> None:
        """End the current paragraph. Two consecutive <br> elements also end one."""
        text = "".join(self._fragments)
        self._fragments.clear()
        if not text.strip():
            return
        if not text.isascii():
            text = _SOURCE_LINE_BREAK.sub("", text)
        for part in _PARAGRAPH_BREAK.split(collapse_markup_whitespace(text)):
            lines = [line.strip(" ") for line in part.split(_LINE_BREAK_MARKER)]
            self._paragraphs += plain_text.build_paragraphs(["\n".join(lines)])
