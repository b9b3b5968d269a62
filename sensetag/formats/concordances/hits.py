"""The records that concordance layouts share, and the removal of markup and token attributes from hits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.line_tables.word_evidence import is_word_character
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.text.lines import SPACE_SEPARATOR, infer_spacing, to_plain_text

_STRUCTURE_TAG = re.compile(r"""</?[A-Za-z][\w.:-]*(?:\s+[\w.:-]+=(?:"[^"]*"|'[^']*')?+[^\s<>]*+){0,200}+\s*/?>""")
_STRUCTURE_TAG_EVIDENCE = re.compile(r"[/=]|^<(s|p|g|doc|text)>")
_GLUE_TAG = re.compile(r"(?:(?<!\s)\s++)?<g\s*/?>\s*")
_MARKED_KEYWORD = re.compile(r"<coll>((?:(?!<coll>).)*?)</coll>|<<<(<?(?:(?!<<<).)*?)>>>")
_NAMED_REFERENCE = re.compile(r"(?P<name>\w+\.\w+)=(?P<value>.*)")
_WORD_CONNECTORS = ("'", "’", "-")
_SAMPLE_HIT_COUNT = 300
_HEADWORD_PREFIX_LENGTH = 3
_MAX_PROPORTION_WITHOUT_ATTRIBUTES = 0.1


class KwicText(NamedTuple):
    """A keyword and its left and right context."""

    left: str
    keyword: str
    right: str


class ConcordanceHit(NamedTuple):
    """One concordance line."""

    line_number: int
    """The 1-based line number in the file."""
    text: KwicText
    references: dict[str, str]
    exported_text: KwicText | None = None
    """`text` before punctuation was moved out of its keyword. It determines the line's id."""


class ParsedConcordance(NamedTuple):
    """The content of an exported concordance."""

    preamble: str
    """The text above the hits, with tabs between cells. It may contain the query."""
    hits: Iterator[ConcordanceHit]


class ConcordanceLayout(NamedTuple):
    """The functions that detect and read one family of export formats."""

    matches_source: Callable[[InputFile], bool]
    read_concordance: Callable[[InputFile, str, ReadContext], ParsedConcordance]
    """Takes the file, the headword, which is empty if it is unknown, and the context that bad rows are reported to."""


def name_references(references: Sequence[str], names: Sequence[str] = ()) -> dict[str, str]:
    """Key each reference by its own name (`doc.id=A01`), else by its heading in `names`, else by its position."""
    value_by_name = {}
    has_names = len(names) == len(references)
    for index, reference in enumerate(map(str.strip, references)):
        if match := _NAMED_REFERENCE.fullmatch(reference):
            value_by_name[match["name"]] = match["value"]
        elif has_names and names[index]:
            value_by_name[names[index]] = reference
        else:
            value_by_name[f"reference {index + 1}"] = reference
    return value_by_name


def split_at_marked_keyword(text: str) -> KwicText | None:
    """Split `text` at a keyword in Sketch Engine's `<coll>` or CQPweb's `<<< >>>`. Return None if it has none."""
    text = re.sub(r"</coll>(\s*)<coll>", r"\1", text)
    match = _MARKED_KEYWORD.search(text)
    if not match:
        return None
    return KwicText(left=text[: match.start()], keyword=match[1] or match[2] or "", right=text[match.end() :])


def iterate_marked_hits(
    source: InputFile, context: ReadContext, line_number: int, text: str, references: dict[str, str]
) -> Iterator[ConcordanceHit]:
    """Yield the hit in `text`, or report a bad row if its keyword is not marked."""
    if kwic_text := split_at_marked_keyword(text):
        yield ConcordanceHit(line_number=line_number, text=kwic_text, references=references)
    else:
        problem = "the keyword is not marked. Export the lines in KWIC view."
        context.bad_rows.report_row(BadRowError(source.name, problem, line_number))


def is_structure_tag(text: str) -> bool:
    """Return whether `text` is corpus markup, such as `<s>`, rather than a keyword in angle brackets."""
    return bool(_STRUCTURE_TAG.fullmatch(text) and _STRUCTURE_TAG_EVIDENCE.search(text))


def matches_headword_prefix(text: str, headword: str) -> bool:
    """Return whether `text` starts with the first letters of `headword`, as its inflected forms usually do."""
    if not headword:
        return False
    first_word = headword.partition("_")[0]
    prefix = first_word.casefold()[:_HEADWORD_PREFIX_LENGTH]
    return text.lstrip(" <").casefold().startswith(prefix)


def clean_hits(hits: Sequence[ConcordanceHit], headword: str) -> list[ConcordanceHit]:
    """Return `hits` without structure tags or token attributes, and with normal spacing around punctuation."""
    context_tokens = []
    keyword_tokens = []
    for hit in hits[:_SAMPLE_HIT_COUNT]:
        context_tokens += _tokenize_text(hit.text.left) + _tokenize_text(hit.text.right)
        keyword_tokens += _tokenize_text(hit.text.keyword)
    context_filter = _detect_attribute_filter(context_tokens, "")
    keyword_filter = _detect_attribute_filter(keyword_tokens, headword)
    cleaned_hits = []
    for hit in hits:
        text = KwicText(
            left=_clean_text(hit.text.left, context_filter),
            keyword=_clean_text(hit.text.keyword, keyword_filter),
            right=_clean_text(hit.text.right, context_filter),
        )
        trimmed_text = _trim_keyword(text, headword, has_trailing_space=hit.text.keyword[-1:].isspace())
        cleaned_hits.append(hit._replace(text=trimmed_text, exported_text=text))
    return cleaned_hits


def _trim_keyword(text: KwicText, headword: str, has_trailing_space: bool) -> KwicText:
    """Move the punctuation and numbers that follow the keyword's last word to the right context.

    AntConc 4 shows a hit with everything up to the next letter, as in `used: (1) `. What the headword has stays.
    """
    keyword = text.keyword
    stop = len(keyword)
    while stop and unicodedata.category(keyword[stop - 1])[0] not in "LM":
        stop -= 1
    while stop < len(keyword) and is_word_character(keyword[stop]):
        stop += 1
    tail = keyword[stop:]
    if not stop or not tail or headword.endswith(tail.casefold().replace(" ", "_")):
        return text
    continues_word = tail in _WORD_CONNECTORS and not has_trailing_space
    separator = "" if continues_word or has_unspaced_letters(text.right[:1]) else " "
    return KwicText(left=text.left, keyword=keyword[:stop], right=f"{tail}{separator}{text.right}".strip())


type _TokenFilter = Callable[[list[str]], list[str]]


def _clean_text(text: str, attribute_filter: _TokenFilter | None) -> str:
    tokens = _tokenize_text(text)
    if attribute_filter:
        tokens = attribute_filter(tokens)
    return to_plain_text(infer_spacing(SPACE_SEPARATOR.join(tokens)))


def _tokenize_text(text: str) -> list[str]:
    """Split `text` at whitespace, after removing keyword delimiters and structure tags."""
    if "<" in text or ">" in text:
        text = re.sub("<<<|>>>", " ", text)
        text = _GLUE_TAG.sub("", text)
        text = _STRUCTURE_TAG.sub(" ", text)
    return text.split()


def _detect_attribute_filter(tokens: Sequence[str], headword: str) -> _TokenFilter | None:
    """Return a function that removes the attributes that `tokens` have, or None if they have none.

    Exports write attributes as `banks/bank/NNS`, `banks /NNS` or `banks_NN2`, on every token or on none.
    """
    if not tokens:
        return None
    attribute_token_count = sum(token[0] == "/" and len(token) > 1 for token in tokens)
    if 5 * attribute_token_count >= 2 * len(tokens):  # At least 40%.
        return _remove_attribute_tokens
    for separator in "/_":
        separator_histogram = Counter(token.count(separator) for token in tokens)
        if separator_histogram[0] <= _MAX_PROPORTION_WITHOUT_ATTRIBUTES * len(tokens):
            [(attribute_count, _)] = separator_histogram.most_common(1)
            if separator in headword and any(token.casefold().startswith(headword) for token in tokens):
                attribute_count -= headword.count(separator)
            return partial(_remove_attribute_suffixes, separator=separator, attribute_count=attribute_count)
    return None


def _remove_attribute_tokens(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0] != "/" or len(token) == 1]


def _remove_attribute_suffixes(tokens: list[str], separator: str, attribute_count: int) -> list[str]:
    return [token.rsplit(separator, attribute_count)[0] or token for token in tokens]
