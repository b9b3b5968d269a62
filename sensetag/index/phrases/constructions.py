"""Decide from a string's tags and parse how much association it needs to count as a use of its multiword."""

from enum import IntEnum
from typing import NamedTuple

from sensetag.index.phrases.token_roles import Role


class Construction(IntEnum):
    """What the grammar of a string says about it."""

    EXCLUDED = 0
    """The string is not a unit of the multiword's class: `at home` as a noun, `in this` before a noun."""
    MARKED = 1
    """The tags or the parse mark it as one lexical unit: a verb and its particle."""
    IDIOMATIC = 2
    """It has a form that free phrases seldom have: `in effect`, without an article."""
    COMPLETE = 3
    """It is a complete phrase of its class: `high school`, `take place`."""
    PRODUCTIVE = 4
    """Any words combine in this way: a verb and a preposition, `on the table`."""
    INCOMPLETE = 5
    """It seems to be part of something else: `at least` before a number, `be born`."""
    UNTAGGED = 6


class Attachment(IntEnum):
    """What the parse says about a string."""

    UNPARSED = 0
    CONNECTED = 1
    DISCONNECTED = 2
    FIXED = 3
    """Its last word is attached as a particle or as part of a fixed expression."""


class StringShape(NamedTuple):
    """Everything on which a string's `Construction` depends."""

    word_class: str
    """The multiword's class."""
    roles: tuple[Role, ...]
    previous_role: Role
    next_role: Role
    attachment: Attachment
    has_gap: bool


_NOMINALS = frozenset({Role.NOUN, Role.NAME})
_VERBS = frozenset({Role.VERB, Role.NON_FINITE, Role.AUXILIARY})
_FINITE_VERBS = frozenset({Role.VERB, Role.AUXILIARY})
_LINKS = frozenset({Role.PREPOSITION, Role.CONJUNCTION})
_NOUN_PHRASE_INTERIOR = _NOMINALS | {Role.ADJECTIVE, Role.NUMBER}
_NOUN_EDGES = _NOUN_PHRASE_INTERIOR | {Role.NON_FINITE, Role.OTHER}
_SPECIFIERS = frozenset({Role.DETERMINER, Role.ADJECTIVE, Role.NUMBER, Role.OTHER})


def _classify_noun(shape: StringShape) -> Construction:
    roles = shape.roles
    if roles[0] is Role.VERB and _NOMINALS.issuperset(roles[1:]):
        # Some tag sets do not distinguish the participle of `united states` from a verb before its object.
        return Construction.INCOMPLETE
    if roles[0] not in _NOUN_EDGES or roles[-1] not in _NOUN_EDGES or _NOMINALS.isdisjoint(roles):
        return Construction.EXCLUDED
    if roles[-1] not in _NOMINALS and shape.next_role in _NOMINALS:
        return Construction.EXCLUDED
    if not _FINITE_VERBS.isdisjoint(roles):
        return Construction.PRODUCTIVE
    return Construction.COMPLETE


def _classify_verb(shape: StringShape) -> Construction:
    roles = shape.roles
    if roles[0] not in _VERBS and roles[-1] not in _VERBS:
        return Construction.EXCLUDED
    is_two_words = len(roles) == 2
    if is_two_words and (roles[0] is Role.AUXILIARY or roles[-1] is Role.NON_FINITE):
        return Construction.INCOMPLETE
    match roles[-1]:
        case Role.PARTICLE:
            return Construction.MARKED
        case Role.PREPOSITION if shape.has_gap:
            return Construction.COMPLETE
        case Role.PREPOSITION | Role.OTHER if shape.next_role in _FINITE_VERBS:
            # The last word marks an infinitive.
            return Construction.EXCLUDED
        case Role.PREPOSITION | Role.OTHER | Role.PRONOUN if is_two_words:
            return Construction.PRODUCTIVE
        case Role.NOUN | Role.ADJECTIVE | Role.DETERMINER | Role.NUMBER if shape.next_role is Role.NOUN:
            return Construction.INCOMPLETE
        case Role.ADVERB if shape.next_role in (Role.ADJECTIVE, Role.NON_FINITE):
            return Construction.INCOMPLETE
    return Construction.COMPLETE


def _classify_modifier(shape: StringShape) -> Construction:
    """Classify an adjective or an adverb."""
    roles = shape.roles
    is_adjective = shape.word_class == "a"
    if roles[-1] in _LINKS:
        governs_preposition = is_adjective and roles[0] in (Role.ADJECTIVE, Role.NON_FINITE)
        return Construction.PRODUCTIVE if governs_preposition else Construction.EXCLUDED
    if roles[0] in _VERBS:
        return Construction.EXCLUDED
    if roles[-1] in _SPECIFIERS and shape.next_role in _NOUN_PHRASE_INTERIOR:
        if roles == (Role.PREPOSITION, Role.DETERMINER) and shape.next_role is not Role.NUMBER:
            return Construction.EXCLUDED
        modifies_noun = is_adjective and roles[0] in _NOUN_PHRASE_INTERIOR
        return Construction.COMPLETE if modifies_noun else Construction.INCOMPLETE
    if roles[-1] in _NOMINALS and shape.next_role is Role.NOUN:
        return Construction.INCOMPLETE

    is_parenthetical = shape.previous_role is Role.PUNCTUATION and shape.next_role is Role.PUNCTUATION
    if is_parenthetical:
        return Construction.IDIOMATIC
    if roles[0] is Role.PREPOSITION and roles[-1] in (Role.NOUN, Role.ADJECTIVE):
        if len(roles) == 2:
            return Construction.IDIOMATIC
        if roles[1:] == (Role.DETERMINER, Role.NOUN):
            return Construction.PRODUCTIVE
    return Construction.COMPLETE


def _classify_without_word_class(shape: StringShape) -> Construction:
    """Return the construction that needs the least association, of those that the string has in some class."""
    if all(role is Role.OTHER for role in shape.roles):
        return Construction.UNTAGGED
    constructions = {_classify_noun(shape), _classify_verb(shape), _classify_modifier(shape)}
    return min(constructions - {Construction.EXCLUDED}, default=Construction.EXCLUDED)


def classify_string(shape: StringShape) -> Construction:
    """Return the construction of a string."""
    if shape.attachment is Attachment.DISCONNECTED:
        return Construction.EXCLUDED
    if shape.attachment is Attachment.FIXED and shape.word_class != "n":
        is_verb_as_modifier = shape.word_class in ("a", "r") and shape.roles[0] in _VERBS
        return Construction.EXCLUDED if is_verb_as_modifier else Construction.MARKED
    match shape.word_class:
        case "n":
            return _classify_noun(shape)
        case "v":
            return _classify_verb(shape)
        case "a" | "r":
            return _classify_modifier(shape)
        case _:
            return _classify_without_word_class(shape)
