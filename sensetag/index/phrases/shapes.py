"""Read the `StringShape` of many strings at once, and classify each distinct shape once."""

from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.constructions import Attachment, StringShape, classify_string
from sensetag.index.phrases.particles import get_particle_arc_mask
from sensetag.index.phrases.token_roles import Role, read_roles
from sensetag.index.phrases.tokenisations import PHRASE_CLASSES, Phrases
from sensetag.index.phrases.trie import Strings

# A shape is packed into 4-bit fields: class code, attachment, gap flag, previous role, next role, and the words' roles.
_FIELD_BITS = 4
_HEADER_FIELD_COUNT = 5
_MAX_ROLE_COUNT = 10
"""A longer string is represented by its first word and its last words."""
_FIXED_RELATION = "fixed"


@lru_cache(maxsize=1 << 16)
def _classify_packed_shape(packed_shape: int) -> int:
    field_count = _HEADER_FIELD_COUNT + _MAX_ROLE_COUNT
    fields = [(packed_shape >> (_FIELD_BITS * index)) % (1 << _FIELD_BITS) for index in range(field_count)]
    class_code, attachment, has_gap, previous_role, next_role, first_role, *reversed_roles = fields
    shape = StringShape(
        word_class=PHRASE_CLASSES[class_code],
        roles=(Role(first_role), *(Role(role) for role in reversed(reversed_roles) if role)),
        previous_role=Role(previous_role),
        next_role=Role(next_role),
        attachment=Attachment(attachment),
        has_gap=bool(has_gap),
    )
    return classify_string(shape)


def _compute_attachments(index: CorpusIndex, strings: Strings, last_positions: np.ndarray) -> np.ndarray:
    """Return the `Attachment` of each string.

    A string is connected if all the arcs that leave it lead to one token. The arc of a final preposition does not
    count if it leads to a dependent of the string, because some schemes attach a preposition to its object.
    """
    attachments = np.full(len(last_positions), Attachment.UNPARSED, np.uint8)
    syntax = index.syntax
    if syntax is None:
        return attachments
    first_positions = strings.first_positions
    second_positions = first_positions + strings.gap_lengths + 1

    def compute_inside_mask(positions: np.ndarray) -> np.ndarray:
        return (positions == first_positions) | ((positions >= second_positions) & (positions <= last_positions))

    last_heads, last_has_head = syntax.find_heads(last_positions)
    last_grandparents, last_has_grandparent = syntax.find_heads(last_heads)
    is_governed_preposition = last_has_grandparent & compute_inside_mask(last_grandparents)
    is_governed_preposition &= read_roles(index, last_positions) == Role.PREPOSITION

    # The range of the heads outside each string. The head of a sentence's root is -1.
    min_heads = np.full(len(last_positions), len(index.token_types))
    max_heads = np.full(len(last_positions), -1)
    is_parsed = np.zeros(len(last_positions), bool)
    for word_index in range((last_positions - second_positions).max(initial=0) + 2):
        positions = np.minimum(second_positions + word_index - 1, last_positions) if word_index else first_positions
        heads, has_head = syntax.find_heads(positions)
        heads[~has_head] = -1
        is_parsed |= has_head
        is_outside = ~compute_inside_mask(heads) & ~(is_governed_preposition & (positions == last_positions))
        np.minimum(min_heads, heads, out=min_heads, where=is_outside)
        np.maximum(max_heads, heads, out=max_heads, where=is_outside)
    attachments[is_parsed] = Attachment.CONNECTED
    attachments[is_parsed & (min_heads < max_heads)] = Attachment.DISCONNECTED

    is_fixed_arc = get_particle_arc_mask(index) | syntax.relations.compute_equality_mask(_FIXED_RELATION)
    is_fixed = is_fixed_arc.take(syntax.arc_index_by_token.take(last_positions))
    attachments[is_fixed & last_has_head & (last_heads == first_positions)] = Attachment.FIXED
    return attachments


def classify_strings(index: CorpusIndex, phrases: Phrases, strings: Strings) -> np.ndarray:
    """Return the `Construction` of each of `strings`."""
    lengths = phrases.lengths.take(strings.phrase_indices)
    last_positions = strings.compute_last_positions(phrases)
    leading_fields = [
        phrases.class_codes.take(strings.phrase_indices),
        _compute_attachments(index, strings, last_positions),
        strings.gap_lengths > 0,
        np.where(strings.starts_sentence, Role.PUNCTUATION, read_roles(index, strings.first_positions - 1)),
        np.where(strings.ends_sentence, Role.PUNCTUATION, read_roles(index, last_positions + 1)),
        read_roles(index, strings.first_positions),
        read_roles(index, last_positions),
    ]
    packed_shapes = np.zeros(len(lengths), np.int64)
    for field_index, values in enumerate(leading_fields):
        packed_shapes |= values.astype(np.int64) << (_FIELD_BITS * field_index)

    # The inner words follow, from right to left.
    string_indices = np.arange(len(lengths))
    for distance in range(1, _MAX_ROLE_COUNT - 1):
        string_indices = string_indices[lengths.take(string_indices) > distance + 1]
        roles = read_roles(index, last_positions.take(string_indices) - distance)
        packed_shapes[string_indices] |= roles.astype(np.int64) << (_FIELD_BITS * (len(leading_fields) + distance - 1))

    encoded_shapes = pc.dictionary_encode(packed_shapes)
    constructions = np.array(
        [_classify_packed_shape(shape) for shape in encoded_shapes.dictionary.to_pylist()], np.uint8
    )
    return constructions.take(encoded_shapes.indices.to_numpy())
