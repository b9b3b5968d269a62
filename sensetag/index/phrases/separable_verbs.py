"""The verb tokens that belong to a separable verb rather than to their own entry: `hört` in `hört bald auf`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask, pack_uint32_pairs, sort_unique_values, unpack_uint32_pairs
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.index_cache import cache_per_index
from sensetag.index.phrases.particles import NO_VERB, find_phrase_heads, find_separable_verbs, get_particle_arc_mask
from sensetag.index.phrases.token_roles import Role, get_type_roles
from sensetag.language.arrays import build_match_key_array
from sensetag.records.text.separable_verbs import PREFIX_JOINER_PATTERN, PREFIXING_LANGUAGES, join_separable_verb

_BATCH_SIZE = 1 << 22
_DETECTION_TOKEN_COUNT = 1 << 18
_DEFAULT_LANGUAGES = ("en", "und")
"""The languages that an index may have because its user named none."""
_MIN_ATTESTED_PROPORTION = 0.2
_VERBAL_PREFIX_LANGUAGE = "de"
"""The language in which a verb may be a prefix: `kennenlernen`."""
_VERB_SUFFIX = ".v"


class SeparableVerbs(NamedTuple):
    """The uses of separable verbs that their tokens' entries do not identify, ordered by `verb_positions`."""

    lemmas: list[str]
    """The distinct lemmas, such as `aufhören.v`."""
    lemma_indices: np.ndarray
    verb_positions: np.ndarray
    prefix_positions: np.ndarray
    """The verb's own position if the prefix is not a separate token."""


def _list_attached_particles(index: CorpusIndex, token_count: int) -> list[np.ndarray]:
    """Return the positions below `token_count` that the parse attaches as particles, in batches."""
    arc_mask = get_particle_arc_mask(index)
    if index.syntax is None or not arc_mask.any():
        return []
    arc_indices = index.syntax.arc_index_by_token[:token_count]
    batch_starts = range(0, len(arc_indices), _BATCH_SIZE)
    return [start + np.flatnonzero(arc_mask.take(arc_indices[start : start + _BATCH_SIZE])) for start in batch_starts]


def _link_prefixes(index: CorpusIndex, position_batches: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the verbs that have a prefix in `position_batches`, and of those prefixes."""
    prefix_positions = sort_unique_values(np.concatenate([np.empty(0, np.int64), *position_batches]))
    verb_positions = find_separable_verbs(index, prefix_positions)
    is_verb_type = index.get_attribute("class").compute_equality_mask("v")
    is_linked = (verb_positions != NO_VERB) & is_verb_type.take(index.token_types.take(verb_positions, mode="clip"))
    verb_positions = verb_positions[is_linked]
    prefix_positions = prefix_positions[is_linked]
    # Alpino also attaches the rest of an idiom as a particle: `om het leven` to `komen`, and `zien` to `laten`.
    is_prefix = ~find_phrase_heads(index, prefix_positions)
    if index.language.primary_subtag != _VERBAL_PREFIX_LANGUAGE:
        is_prefix &= ~is_verb_type.take(index.token_types.take(prefix_positions))
    return verb_positions[is_prefix], prefix_positions[is_prefix]


def _name_verbs(index: CorpusIndex, verb_positions: np.ndarray, prefix_positions: np.ndarray) -> SeparableVerbs:
    """Return the uses at the given positions with their lemmas. A verb with several prefixes keeps the first."""
    verb_positions, first_indices = np.unique(verb_positions, return_index=True)
    prefix_positions = prefix_positions.take(first_indices)
    type_pairs = pack_uint32_pairs(index.token_types.take(verb_positions), index.token_types.take(prefix_positions))
    encoded_pairs = pc.dictionary_encode(type_pairs)
    verb_types, prefix_types = unpack_uint32_pairs(encoded_pairs.dictionary.to_numpy())

    words = index.get_attribute("word")
    rows = zip(
        index.get_attribute("entry").get_type_values(verb_types).to_pylist(),
        build_match_key_array(words.get_type_values(verb_types), index.language).to_pylist(),
        build_match_key_array(words.get_type_values(prefix_types), index.language).to_pylist(),
        (verb_types != prefix_types).tolist(),
        strict=True,
    )
    names = []
    for entry, verb_form, prefix, is_separated in rows:
        headword = join_separable_verb(prefix if is_separated else "", entry.removesuffix(_VERB_SUFFIX), verb_form)
        names.append(headword + _VERB_SUFFIX)
    encoded_names = pc.dictionary_encode(pa.array(names, pa.string()))
    return SeparableVerbs(
        lemmas=encoded_names.dictionary.to_pylist(),
        lemma_indices=encoded_names.indices.to_numpy().take(encoded_pairs.indices.to_numpy()),
        verb_positions=verb_positions,
        prefix_positions=prefix_positions,
    )


def _find_joiner_types(index: CorpusIndex) -> np.ndarray:
    """Return the verb types whose lemma marks the end of its prefix (`op_houden`), and whose form is one word."""
    entries = index.get_attribute("entry")
    is_marked = convert_to_numpy_mask(pc.match_substring_regex(entries.values, rf"\pL{PREFIX_JOINER_PATTERN}\pL.*\.v$"))
    types = np.flatnonzero(is_marked.take(entries.value_index_by_type))
    forms = index.get_attribute("word").get_type_values(types)
    return types[~convert_to_numpy_mask(pc.match_substring_regex(forms, "[ _]"))]


def _find_surplus_prefixes(
    index: CorpusIndex, joiner_types: np.ndarray, verb_positions: np.ndarray, prefix_positions: np.ndarray
) -> np.ndarray:
    """Return a mask of the prefixes that are not the one in their verb's lemma, as `er` is not in `uit_zien`."""
    is_surplus = np.isin(index.token_types.take(verb_positions), joiner_types)
    entries = index.get_attribute("entry").get_type_values(index.token_types.take(verb_positions[is_surplus]))
    prefixes = index.get_attribute("word").get_type_values(index.token_types.take(prefix_positions[is_surplus]))
    marked_prefixes = pc.replace_substring_regex(entries, f"{PREFIX_JOINER_PATTERN}.*", "")
    prefix_keys = build_match_key_array(prefixes, index.language)
    is_surplus[is_surplus.copy()] = convert_to_numpy_mask(pc.not_equal(marked_prefixes, prefix_keys))
    return is_surplus


@cache_per_index
def has_separable_verbs(index: CorpusIndex) -> bool:
    """Return whether the corpus's language writes a verb and its particle as one word, as German and Dutch do.

    If the language may be a default, the parse decides: most particles are not directly after their verb, and the
    joined verbs are attested.
    """
    language = index.language.primary_subtag
    if language in PREFIXING_LANGUAGES or index.manifest["tagset"].startswith("STTS"):
        return True
    if language not in _DEFAULT_LANGUAGES or index.syntax is None:
        return False
    verbs = _name_verbs(index, *_link_prefixes(index, _list_attached_particles(index, _DETECTION_TOKEN_COUNT)))
    adjacent_count = np.count_nonzero(verbs.prefix_positions == verbs.verb_positions + 1)
    if 2 * adjacent_count >= len(verbs.verb_positions):
        return False
    joined_entries = pc.replace_substring_regex(index.get_attribute("entry").values, PREFIX_JOINER_PATTERN, "")
    is_attested = convert_to_numpy_mask(pc.is_in(pa.array(verbs.lemmas), joined_entries))
    return bool(is_attested.mean() >= _MIN_ATTESTED_PROPORTION)


@cache_per_index
def get_separable_verbs(index: CorpusIndex) -> SeparableVerbs:
    """Return the uses of separable verbs in `index`. There are none in a language without them."""
    no_positions = np.empty(0, np.int64)
    if not has_separable_verbs(index):
        return SeparableVerbs(
            lemmas=[], lemma_indices=no_positions, verb_positions=no_positions, prefix_positions=no_positions
        )
    particle_types = np.flatnonzero(get_type_roles(index) == Role.PARTICLE)
    tagged_particles = list(index.iter_occurrences(particle_types, _BATCH_SIZE))
    attached_particles = _list_attached_particles(index, len(index.token_types))
    verb_positions, prefix_positions = _link_prefixes(index, tagged_particles + attached_particles)

    joiner_types = _find_joiner_types(index)
    is_kept = ~_find_surplus_prefixes(index, joiner_types, verb_positions, prefix_positions)
    joiner_positions = list(index.iter_occurrences(joiner_types, _BATCH_SIZE))
    return _name_verbs(
        index,
        np.concatenate([verb_positions[is_kept], *joiner_positions]),
        np.concatenate([prefix_positions[is_kept], *joiner_positions]),
    )
