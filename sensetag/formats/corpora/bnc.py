"""Read the XML edition of the British National Corpus.

Its files are TEI, and `tei` parses them to the same result. This module is a fast path: the markup is so regular
that Arrow can split a well-formed file into tokens, and each distinct token is decoded only once.

A fragment is the text between one `<` and the next, such as `w c5="NN1" hw="bank" pos="SUBST">bank `.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.common.xml_text import unescape_xml
from sensetag.formats.corpora import tei, tei_text
from sensetag.formats.corpora.block_builder import encode_marked_up_form, normalize_text
from sensetag.formats.corpora.corpus_items import CorpusItem, ParsedItem
from sensetag.formats.corpora.token_rows import convert_mask_to_numpy, match_rows
from sensetag.records.text.lines import Document
from sensetag.records.text.tokens import TokenBlock

_BODY_START_TAG = re.compile(rb"<([ws]text)\b[^>]*>")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_DOCTYPE_OR_CDATA = re.compile(rb"<![^-]")
_REGULAR_TOKEN_PATTERN = r'^(w c5="[\w-]+" hw="[^"]*" pos="\w*"|c c5="[\w-]+")>[^>]*[^>\s][^>]*$'
_TOKEN_START_PATTERN = r"^[wc][\s>/]"
_TOKEN_END_PATTERN = r"^/[wc]>"
_SENTENCE_TAG_PATTERN = r"^/?s[\s>/]"
_NEEDS_DECODING_PATTERN = (
    r'&|[\x00-\x1f\x7f-\xa0\xad\x{1680}\x{2000}-\x{200b}\x{2028}-\x{202f}\x{205f}\x{3000}\x{feff}]|  |hw=" | " '
)
"""Matches a fragment for which trimming is not enough: it has an entity, a control character or irregular spaces."""
# The indices of attribute values in a fragment that is split at quotation marks.
_TAG_FIELD = 1
_LEMMA_FIELD = 3


class _DecodedTypes(NamedTuple):
    """Parallel arrays, with one element for each distinct token fragment."""

    types: pa.Array
    has_leading_space: np.ndarray
    has_trailing_space: np.ndarray
    form_entries: dict[int, str]
    """The layout entry of each fragment that is not written as its word, by index."""


class _NullTarget:
    """A parser target that receives no events, so that parsing only checks well-formedness."""

    def close(self) -> bool:
        return True


def matches_format(source: InputFile) -> bool:
    """Return whether the root element of `source` is `<bncDoc>`."""
    return tei.get_root_element_name(source) == "bncDoc"


def read_corpus_file(source: InputFile) -> Iterator[CorpusItem]:
    """Yield a job that parses `source`, or its documents if it is too large for a job."""
    return tei.read_corpus_file(source, parse_bnc)


def parse_bnc(file_name: str, encoding: str, chunks: Sequence[bytes]) -> Iterator[ParsedItem]:
    """Yield the file's tokens by the fast path if its markup is regular, and otherwise by the TEI parser."""
    xml = b"".join(chunks)
    block = None
    if encoding == "utf-8-sig" and _is_simple_xml(xml):
        with suppress(InputError):
            block = _parse_regular_file(file_name, _COMMENT.sub(b"", xml))
    if block:
        yield block
    else:
        yield from tei.parse_tei(file_name, encoding, chunks)


def _is_simple_xml(xml: bytes) -> bool:
    """Return whether `xml` is well-formed and has no DOCTYPE or CDATA section."""
    if _DOCTYPE_OR_CDATA.search(xml):
        return False
    try:
        return xml_files.parse_xml(xml, target=_NullTarget(), encoding="utf-8")
    except SyntaxError:
        return False


def _parse_regular_file(file_name: str, xml: bytes) -> TokenBlock | None:
    """Return the file's tokens, or None if its markup is less regular than the published edition's."""
    body_start = _BODY_START_TAG.search(xml)
    if not body_start:
        return None
    body = pa.array([xml[body_start.end() :]])
    encoded_fragments = pc.dictionary_encode(pc.split_pattern(body, "<").flatten())
    fragments = encoded_fragments.dictionary.cast(pa.string())
    fragment_indices = encoded_fragments.indices.to_numpy()

    # These masks have one element for each distinct fragment.
    is_type = match_rows(fragments, _REGULAR_TOKEN_PATTERN)
    other_fragments = fragments.filter(~is_type)
    is_sentence_tag = np.zeros(len(fragments), bool)
    is_sentence_tag[~is_type] = match_rows(other_fragments, _SENTENCE_TAG_PATTERN)
    is_token_end = np.zeros(len(fragments), bool)
    is_token_end[~is_type] = match_rows(other_fragments, _TOKEN_END_PATTERN)

    # Every <w> and <c> must have the regular attributes, and contain only text. No text may be outside them.
    if match_rows(other_fragments, rf"{_TOKEN_START_PATTERN}|>\s*[^>\s][^>]*$").any():
        return None
    is_token = is_type[fragment_indices]
    fragments_after_tokens = fragment_indices[1:][is_token[:-1]]
    if not is_token_end[fragments_after_tokens].all():
        return None

    decoded = _decode_types(fragments.filter(is_type))
    type_index_by_fragment = np.cumsum(is_type, dtype=np.int32) - 1
    type_indices = type_index_by_fragment[fragment_indices[is_token]]
    token_count = len(type_indices)
    has_space_after = decoded.has_trailing_space[type_indices[:-1]] | decoded.has_leading_space[type_indices[1:]]
    if np.count_nonzero(has_space_after) <= tei_text.EXPLICIT_SPACING_THRESHOLD * token_count:
        return None
    sentence_starts = np.cumsum(is_token)[is_sentence_tag[fragment_indices]]
    inner_starts = sentence_starts[(sentence_starts > 0) & (sentence_starts < token_count)]
    has_space_after[inner_starts - 1] = True
    return TokenBlock(
        types=decoded.types,
        type_indices=type_indices,
        sentence_starts=sentence_starts,
        documents=_parse_header(file_name, xml[: body_start.end()], body_start[1]),
        no_space_offsets=np.flatnonzero(~has_space_after) + 1,
        layout=_list_form_entries(type_indices, decoded.form_entries),
    )


def _list_form_entries(type_indices: np.ndarray, entry_by_type: dict[int, str]) -> list[tuple[int, str]]:
    if not entry_by_type:
        return []
    offsets = np.flatnonzero(np.isin(type_indices, list(entry_by_type))).tolist()
    return [(offset, entry_by_type[type_indices[offset]]) for offset in offsets]


def _parse_header(file_name: str, header_xml: bytes, body_element: bytes) -> Sequence[tuple[int, Document]]:
    """Return the file's document, by parsing the XML up to the body's start tag with one placeholder token."""
    xml = header_xml + b"<w>-</w></" + body_element + b"></bncDoc>"
    match list(tei.parse_tei(file_name, "utf-8", [xml])):
        case [TokenBlock() as block]:
            return block.documents
    raise InputError(file_name, "has text outside its <wtext> or <stext> element.")


def _decode_types(fragments: pa.Array) -> _DecodedTypes:
    """Return the type of each token fragment, and whether its text starts and ends with a space."""
    texts = pc.list_element(pc.split_pattern(fragments, ">", max_splits=1, reverse=True), 1)
    fields = pc.split_pattern(fragments, '"', max_splits=_LEMMA_FIELD + 1)
    field_offsets = fields.offsets.to_numpy()[:-1]
    is_word = convert_mask_to_numpy(pc.starts_with(fragments, "w"))
    tags = fields.values.take(field_offsets + _TAG_FIELD)
    # Punctuation has no lemma field, so its index stays at the first field, which is in range.
    lemmas = pc.if_else(is_word, fields.values.take(field_offsets + _LEMMA_FIELD * is_word), "")
    types = pc.binary_join_element_wise(pc.ascii_trim(texts, " "), tags, lemmas, "\t")
    has_leading_space = convert_mask_to_numpy(pc.starts_with(texts, " "))
    has_trailing_space = convert_mask_to_numpy(pc.ends_with(texts, " "))

    needs_decoding = match_rows(fragments, _NEEDS_DECODING_PATTERN)
    form_entries = {}
    if needs_decoding.any():
        decoded = _decode_types_in_python(fragments.filter(needs_decoding).to_pylist())
        types = pc.replace_with_mask(types, pa.array(needs_decoding), decoded.types)
        has_leading_space[needs_decoding] = decoded.has_leading_space
        has_trailing_space[needs_decoding] = decoded.has_trailing_space
        decoded_indices = np.flatnonzero(needs_decoding).tolist()
        form_entries = {decoded_indices[index]: entry for index, entry in decoded.form_entries.items()}
    return _DecodedTypes(
        types=types,
        has_leading_space=has_leading_space,
        has_trailing_space=has_trailing_space,
        form_entries=form_entries,
    )


def _decode_types_in_python(fragments: Sequence[str]) -> _DecodedTypes:
    """Decode token fragments one at a time, resolving entities and normalizing white space."""
    types = []
    has_leading_space = []
    has_trailing_space = []
    form_entries = {}
    for index, fragment in enumerate(fragments):
        start_tag, _, escaped_text = fragment.partition(">")
        fields = start_tag.split('"')
        text = unescape_xml(escaped_text)
        word = normalize_text(text) or "_"
        if entry := encode_marked_up_form(text, word):
            form_entries[index] = entry
        lemma = ""
        if fragment[0] == "w":
            lemma = normalize_text(unescape_xml(fields[_LEMMA_FIELD]))
        types.append(f"{word}\t{fields[_TAG_FIELD]}\t{lemma}")
        has_leading_space.append(text[0].isspace())
        has_trailing_space.append(text[-1].isspace())
    return _DecodedTypes(
        types=pa.array(types),
        has_leading_space=np.array(has_leading_space),
        has_trailing_space=np.array(has_trailing_space),
        form_entries=form_entries,
    )
