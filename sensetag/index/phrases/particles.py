"""Find the verb to which a particle belongs, from the parse or else from the tags."""

import numpy as np

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.index_cache import cache_per_index
from sensetag.index.phrases.token_roles import CANNOT_START_OBJECT, Role, build_role_mask, get_type_roles, read_roles
from sensetag.records.text.dependency_labels import convert_to_universal_relation, is_verb_particle

NO_VERB = -1

_MAX_OBJECT_TOKENS = 4
"""The longest object that is recognised between a verb and its particle without a parse."""
_MAX_CLAUSE_TOKENS = 60
"""The maximum distance from a separated prefix to its verb without a parse."""
_MAX_DEPENDENT_DISTANCE = 4
_PHRASE_RELATIONS = ("case", "det", "fixed", "flat", "mark")
"""The relations whose head is a phrase. A prefix may have other dependents, such as a conjunct or a comma."""

_IS_VERB = build_role_mask(Role.VERB, Role.NON_FINITE)
_IS_FINITE_VERB = build_role_mask(Role.VERB, Role.AUXILIARY)
_OBJECT_HEAD_ROLES = (Role.NOUN, Role.NAME, Role.PRONOUN, Role.DETERMINER)
_CAN_END_OBJECT = build_role_mask(*_OBJECT_HEAD_ROLES)
_CAN_BE_IN_OBJECT = build_role_mask(*_OBJECT_HEAD_ROLES, Role.ADJECTIVE, Role.NUMBER, Role.OTHER)
_IS_ANY_VERB = _IS_VERB | _IS_FINITE_VERB


@cache_per_index
def has_particle_tags(index: CorpusIndex) -> bool:
    """Return whether the tags of `index` distinguish particles from prepositions."""
    return bool((get_type_roles(index) == Role.PARTICLE).any())


@cache_per_index
def get_particle_arc_mask(index: CorpusIndex) -> np.ndarray:
    """Return a mask of the arcs of `index.syntax` that attach a particle to a verb. It is empty without a parse."""
    if index.syntax is None:
        return np.empty(0, bool)
    relations = index.syntax.relations
    is_particle = np.array([is_verb_particle(relation) for relation in relations.values.to_pylist()], bool)
    return is_particle.take(relations.value_index_by_type) & (index.syntax.head_offsets != 0)


def _read_heads(index: CorpusIndex, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the head of each of `positions`, or `NO_VERB`, and a mask of those that are attached as particles."""
    if index.syntax is None:
        return np.full(len(positions), NO_VERB), np.zeros(len(positions), bool)
    heads, has_head = index.syntax.find_heads(positions)
    is_particle = get_particle_arc_mask(index).take(index.syntax.arc_index_by_token.take(positions))
    return np.where(has_head, heads, NO_VERB), is_particle


def find_phrase_heads(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return a mask of the `positions` that head a phrase in the parse, as `om` does in `om het leven`."""
    is_head = np.zeros(len(positions), bool)
    if index.syntax is None:
        return is_head
    relations = index.syntax.relations
    main_types = [convert_to_universal_relation(label).partition(":")[0] for label in relations.values.to_pylist()]
    is_phrase_arc = np.isin(main_types, _PHRASE_RELATIONS).take(relations.value_index_by_type)
    head_offset_by_arc = np.where(is_phrase_arc, index.syntax.head_offsets, 0)
    for distance in range(1, _MAX_DEPENDENT_DISTANCE + 1):
        for offset in (-distance, distance):
            neighbours = np.clip(positions + offset, 0, len(index.token_types) - 1)
            head_offsets = head_offset_by_arc.take(index.syntax.arc_index_by_token.take(neighbours))
            is_head |= (head_offsets != 0) & (neighbours + head_offsets == positions)
    return is_head


def _find_verbs_before_objects(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return the verb that only a short noun phrase separates from each of `positions`, or `NO_VERB`."""
    verb_positions = np.full(len(positions), NO_VERB)
    pending_indices = np.flatnonzero(_CAN_END_OBJECT.take(read_roles(index, positions - 1)))
    for distance in range(2, _MAX_OBJECT_TOKENS + 2):
        earlier_positions = positions.take(pending_indices) - distance
        roles = read_roles(index, earlier_positions)
        is_verb = _IS_VERB.take(roles) & (earlier_positions >= 0)
        verb_positions[pending_indices[is_verb]] = earlier_positions[is_verb]
        pending_indices = pending_indices[_CAN_BE_IN_OBJECT.take(roles)]
    return verb_positions


def find_phrasal_verbs(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return the verb of which each of `positions` may be the displaced particle, as in `pick it up`, or `NO_VERB`.

    The verb may be in the preceding sentence, which the caller must check.
    """
    heads, is_attached_particle = _read_heads(index, positions)
    roles = read_roles(index, positions)
    is_candidate = (roles == Role.PARTICLE) | (roles == Role.ADVERB)
    if not has_particle_tags(index):
        # A particle is then tagged as a preposition, but has no object.
        may_be_particle = (roles == Role.PREPOSITION) & (heads == NO_VERB)
        next_roles = read_roles(index, positions + 1)
        is_candidate |= may_be_particle & CANNOT_START_OBJECT.take(next_roles)

    verb_positions = np.full(len(positions), NO_VERB)
    verb_positions[is_candidate] = _find_verbs_before_objects(index, positions[is_candidate])
    verb_positions[(heads != NO_VERB) & (heads != verb_positions)] = NO_VERB
    is_displaced = is_attached_particle & (heads < positions - 1)
    return np.where(is_displaced, heads, verb_positions)


def _find_following_verbs(index: CorpusIndex, positions: np.ndarray, sentence_stops: np.ndarray) -> np.ndarray:
    """Return the verb that directly follows each prefix or its infinitive marker (`auf zu hören`), or `NO_VERB`."""
    verb_positions = positions + 1 + (read_roles(index, positions + 1) == Role.PREPOSITION)
    is_verb = _IS_ANY_VERB.take(read_roles(index, verb_positions)) & (verb_positions < sentence_stops)
    return np.where(is_verb, verb_positions, NO_VERB)


def _find_clause_verbs(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return the verb that follows each separated prefix in `positions`, or else that of the clause that it closes.

    That is the nearest finite verb before it, except that a verb before a comma may end an embedded clause. Such a
    verb is taken only if there is no other between it and the previous prefix or the start of the sentence.
    """
    sentence_indices = index.find_sentence_indices(positions.astype(np.uint32))
    sentence_starts = index.sentence_bounds.take(sentence_indices)
    is_comma_type = index.get_attribute("word").compute_equality_mask(",")
    verb_positions = _find_following_verbs(index, positions, index.sentence_bounds.take(sentence_indices + 1))
    pending_indices = np.flatnonzero(verb_positions == NO_VERB)
    for distance in range(1, _MAX_CLAUSE_TOKENS + 1):
        is_in_sentence = positions.take(pending_indices) - distance >= sentence_starts.take(pending_indices)
        pending_indices = pending_indices[is_in_sentence]
        earlier_positions = positions.take(pending_indices) - distance
        roles = read_roles(index, earlier_positions)
        is_verb = _IS_FINITE_VERB.take(roles)
        verb_positions[pending_indices[is_verb]] = earlier_positions[is_verb]
        is_main_verb = is_verb & ~is_comma_type.take(index.token_types.take(earlier_positions + 1))
        pending_indices = pending_indices[~is_main_verb & (roles != Role.PARTICLE)]
    return verb_positions


def find_separable_verbs(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return the verb of each separated prefix in `positions`, as in `hört bald auf`, or `NO_VERB`."""
    heads, is_attached_particle = _read_heads(index, positions)
    verb_positions = np.where(is_attached_particle, heads, NO_VERB)
    is_unparsed = heads == NO_VERB
    verb_positions[is_unparsed] = _find_clause_verbs(index, positions[is_unparsed])
    return verb_positions
