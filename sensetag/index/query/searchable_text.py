"""What the matcher needs of a text, and the values of CQL's attributes in one."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask, find_slice_between
from sensetag.index.attribute import TokenAttribute, TokenColumn
from sensetag.index.cql.regex_matching import ValueRegex, normalize_strings
from sensetag.index.cql.syntax_tree import FIELD_PREFIX, RELATION_ATTRIBUTE, AttributeCondition, Structure
from sensetag.index.dependencies import DependencyArcs
from sensetag.language.arrays import lowercase_array
from sensetag.language.rules import Language
from sensetag.records.text.cues import escape_cql_literal

TYPE_ATTRIBUTES = ("word", "lemma", "pos", "class", "entry", "lempos")
"""The resolved attributes that depend only on a token's type."""
LEMPOS_SUFFIX_BY_CLASS = {"n": "-n", "v": "-v", "a": "-j", "r": "-a", "p": "-i", "": "-x"}
"""As in Sketch Engine's English corpora. A proper name has the suffix of a noun."""

_BASE_BY_LOWERCASE_ATTRIBUTE = {"lc": "word", "lemma_lc": "lemma", "lempos_lc": "lempos"}
_UNIVERSAL_TAGSET_NAME = "Universal"


class SearchableText(Protocol):
    """A sequence of tokens that the matcher can search."""

    @property
    def token_types(self) -> np.ndarray:
        """The type at each position."""

    @property
    def sentence_bounds(self) -> np.ndarray:
        """The first position of each sentence, followed by the token count."""

    @property
    def document_bounds(self) -> np.ndarray:
        """The first position of each document, followed by the token count."""

    @property
    def type_counts(self) -> np.ndarray:
        """The number of tokens of each type."""

    @property
    def syntax(self) -> DependencyArcs | None:
        """The dependency arcs, or None if the text is not parsed."""

    @property
    def xpos_tags(self) -> TokenColumn | None:
        """The tags from CoNLL-U's XPOS column, or None if the text has none."""

    @property
    def document_fields(self) -> Mapping[str, TokenAttribute]:
        """Each metadata field, by its case-folded name. Document indices serve as the attribute's types."""

    @property
    def language(self) -> Language:
        """The language whose case mapping `%c` follows."""

    @property
    def tagset_name(self) -> str:
        """The name of the tag set of `pos`, or an empty string if none fits."""

    @property
    def name_tags(self) -> Collection[str]:
        """The values of `pos` that mark proper names."""

    def get_attribute(self, name: str) -> TokenAttribute:
        """Return the attribute `word`, `pos`, `lemma`, `class` or `entry`."""

    def iter_occurrences(self, types: np.ndarray, batch_size: int) -> Iterator[np.ndarray]:
        """Yield the positions of `types`, ordered by type, `batch_size` at a time."""


class AttributeReader(NamedTuple):
    """An attribute, and the means to find its value at any position."""

    attribute: TokenAttribute
    find_types: Callable[[np.ndarray], np.ndarray]
    """Takes positions, which are clipped to the text, and returns the types of `attribute` at them."""


def get_structure_bounds(text: SearchableText, structure: Structure) -> np.ndarray:
    """Return the first position of each `structure` in `text`, followed by the token count."""
    return text.sentence_bounds if structure is Structure.SENTENCE else text.document_bounds


def find_region_indices(bounds: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the index in `bounds` of the region that contains each of `positions`, which are clipped to the text."""
    if not len(positions):
        return np.empty(0, np.intp)
    positions = positions.clip(0, int(bounds[-1]) - 1).astype(bounds.dtype)
    # A batch of positions usually lies in a small part of the text, whose bounds fit in the processor's cache.
    local_slice = find_slice_between(bounds, positions.min(), positions.max() + 1)
    return bounds[local_slice].searchsorted(positions, "right") + (local_slice.start - 1)


def _resolve_attribute(text: SearchableText, name: str) -> str:
    """Return the name under which `text` stores the tags `name`. Any other name is returned unchanged."""
    if name not in ("tag", "upos", "xpos"):
        return name
    if name != "upos" and text.xpos_tags is not None:
        return "xpos"
    is_universal = text.tagset_name.startswith(_UNIVERSAL_TAGSET_NAME)
    if name == "tag" or is_universal == (name == "upos"):
        return "pos"
    return name


def resolve_condition(text: SearchableText, condition: AttributeCondition) -> AttributeCondition:
    """Return the equivalent of `condition` that names no alias.

    In a text with two sets of tags, `tag` is `xpos` unless the condition matches none of its values.
    """
    name = condition.attribute
    if name in _BASE_BY_LOWERCASE_ATTRIBUTE:
        return replace(condition, attribute=_BASE_BY_LOWERCASE_ATTRIBUTE[name], ignore_case=True)
    if name == "tag" and text.xpos_tags is not None:
        matches_xpos = text.xpos_tags.attribute.has_match(condition, text.language)
        return replace(condition, attribute="xpos" if matches_xpos else "pos")
    attribute = _resolve_attribute(text, name)
    return condition if attribute == name else replace(condition, attribute=attribute)


def build_lempos_values(text: SearchableText, types: np.ndarray) -> pa.Array:
    """Return the lemma and class suffix of each of `types`, such as `bank-n`."""
    is_name = pc.is_in(text.get_attribute("pos").get_type_values(types), pa.array(list(text.name_tags), pa.string()))
    word_classes = pc.if_else(is_name, "n", text.get_attribute("class").get_type_values(types))
    suffix_indices = pc.index_in(word_classes, pa.array(list(LEMPOS_SUFFIX_BY_CLASS)))
    suffixes = pa.array(list(LEMPOS_SUFFIX_BY_CLASS.values())).take(suffix_indices)
    return pc.binary_join_element_wise(text.get_attribute("lemma").get_type_values(types), suffixes, "")


def find_lempos_candidates(text: SearchableText, condition: AttributeCondition) -> np.ndarray:
    """Return the types that may satisfy a `lempos` condition: for a literal, those with its lemma."""
    if condition.literal is None:
        return np.arange(len(text.type_counts))
    lemma = condition.literal.rpartition("-")[0] or condition.literal
    lemma_condition = replace(condition, regex=escape_cql_literal(lemma))
    return np.flatnonzero(text.get_attribute("lemma").compute_match_mask(lemma_condition, text.language))


def compute_type_mask(text: SearchableText, condition: AttributeCondition) -> np.ndarray:
    """Return a mask of the types that satisfy `condition`, whose attribute is one of `TYPE_ATTRIBUTES`."""
    if condition.attribute != "lempos":
        return text.get_attribute(condition.attribute).compute_match_mask(condition, text.language)
    types = find_lempos_candidates(text, condition)
    values = build_lempos_values(text, types)
    if not convert_to_numpy_mask(pc.string_is_ascii(values)).all():
        values = normalize_strings(values, condition.ignore_accents)
    type_mask = np.zeros(len(text.type_counts), bool)
    type_mask[types] = ValueRegex(condition, text.language).match_strings(values)
    return type_mask


def find_attribute_reader(text: SearchableText, name: str) -> AttributeReader | None:
    """Return the reader of the attribute `name`, or None if `text` lacks it. It must not be a head's or dependent's."""
    name = _resolve_attribute(text, name)
    find_token_types = partial(text.token_types.take, mode="clip")
    if name in _BASE_BY_LOWERCASE_ATTRIBUTE:
        base_reader = find_attribute_reader(text, _BASE_BY_LOWERCASE_ATTRIBUTE[name])
        assert base_reader
        lowercase = TokenAttribute.encode_strings(lowercase_array(base_reader.attribute.values, text.language))
        value_index_by_type = lowercase.value_index_by_type.take(base_reader.attribute.value_index_by_type)
        return AttributeReader(TokenAttribute(lowercase.values, value_index_by_type), find_token_types)
    if name == "lempos":
        values = build_lempos_values(text, np.arange(len(text.type_counts)))
        return AttributeReader(TokenAttribute.encode_strings(values), find_token_types)
    if name in TYPE_ATTRIBUTES:
        return AttributeReader(text.get_attribute(name), find_token_types)
    if name == "xpos" and text.xpos_tags is not None:
        return AttributeReader(text.xpos_tags.attribute, partial(text.xpos_tags.type_by_token.take, mode="clip"))
    if name == RELATION_ATTRIBUTE and text.syntax is not None:
        return AttributeReader(text.syntax.relations, partial(text.syntax.arc_index_by_token.take, mode="clip"))
    if name.startswith(FIELD_PREFIX):
        field = text.document_fields.get(name.removeprefix(FIELD_PREFIX).casefold())
        if field is not None:
            return AttributeReader(field, partial(find_region_indices, text.document_bounds))
    return None
