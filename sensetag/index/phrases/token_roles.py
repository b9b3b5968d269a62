"""The grammatical role of each token, in terms that do not depend on the tag set."""

import re
import tomllib
from enum import IntEnum
from functools import cache

import numpy as np

from sensetag.files.app_paths import get_resource_path
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.phrases.index_cache import cache_per_index


class Role(IntEnum):
    """A refinement of the word classes. The values fit in 4 bits, and leave 0 for padding."""

    OTHER = 1
    NOUN = 2
    NAME = 3
    VERB = 4
    NON_FINITE = 5
    AUXILIARY = 6
    ADJECTIVE = 7
    ADVERB = 8
    PARTICLE = 9
    PREPOSITION = 10
    """Also a subordinating conjunction, and the marker of an infinitive."""
    DETERMINER = 11
    PRONOUN = 12
    CONJUNCTION = 13
    NUMBER = 14
    PUNCTUATION = 15
    """Also the start and the end of a sentence."""


def build_role_mask(*roles: Role) -> np.ndarray:
    """Return a mask, indexed by role, of `roles`."""
    mask = np.zeros(max(Role) + 1, bool)
    mask[list(roles)] = True
    return mask


CANNOT_START_OBJECT = build_role_mask(Role.PUNCTUATION, Role.PREPOSITION, Role.CONJUNCTION, Role.ADVERB)
_SAMPLE_TOKEN_COUNT = 1 << 20
_MIN_OBJECTLESS_COUNT = 5
_MIN_OBJECTLESS_PROPORTION = 0.4
_ROLE_BY_WORD_CLASS = {"n": Role.NOUN, "v": Role.VERB, "a": Role.ADJECTIVE, "r": Role.ADVERB, "p": Role.PREPOSITION}


@cache
def load_role_patterns() -> dict[str, dict[str, str]]:
    """Return the tag pattern of each role, by the name of the tag set."""
    return tomllib.loads(get_resource_path("tag_roles.toml").read_text("utf-8"))


def _find_tag_role(tag: str, pattern_by_role: dict[str, str]) -> int:
    """Return the first role whose pattern matches `tag`, or 0."""
    for role_name, pattern in pattern_by_role.items():
        if re.fullmatch(pattern, tag, re.IGNORECASE):
            return Role[role_name.upper()]
    return 0


def _find_adverbial_prepositions(index: CorpusIndex, roles: np.ndarray) -> np.ndarray:
    """Return a mask of the preposition types that often have no object, such as `up`, given each type's role.

    They are particles, which neither the tags nor a parse distinguish.
    """
    types = index.token_types[:_SAMPLE_TOKEN_COUNT]
    positions = np.flatnonzero(roles.take(types[:-1]) == Role.PREPOSITION)
    preposition_types = types.take(positions)
    lacks_object = CANNOT_START_OBJECT.take(roles.take(types.take(positions + 1)))
    token_counts = np.bincount(preposition_types, minlength=len(roles))
    objectless_counts = np.bincount(preposition_types[lacks_object], minlength=len(roles))
    return objectless_counts >= np.maximum(_MIN_OBJECTLESS_COUNT, _MIN_OBJECTLESS_PROPORTION * token_counts)


@cache_per_index
def get_type_roles(index: CorpusIndex) -> np.ndarray:
    """Return the `Role` of each type of `index`."""
    classes = index.get_attribute("class")
    class_roles = [_ROLE_BY_WORD_CLASS.get(word_class, Role.OTHER) for word_class in classes.values.to_pylist()]
    class_role_by_type = np.array(class_roles, np.uint8).take(classes.value_index_by_type)

    tagset_name = index.manifest["tagset"].removesuffix(", adjusted")
    pattern_by_role = load_role_patterns().get(tagset_name, {})
    tags = index.get_attribute("pos")
    tag_roles = [_find_tag_role(tag, pattern_by_role) for tag in tags.values.to_pylist()]
    tag_role_by_type = np.array(tag_roles, np.uint8).take(tags.value_index_by_type)
    roles = np.where(tag_role_by_type > 0, tag_role_by_type, class_role_by_type)
    if index.syntax is None and not (roles == Role.PARTICLE).any():
        roles[_find_adverbial_prepositions(index, roles)] = Role.ADVERB
    return roles


def read_roles(index: CorpusIndex, positions: np.ndarray) -> np.ndarray:
    """Return the role at each of `positions`. Positions outside the text are clipped to it."""
    return get_type_roles(index).take(index.token_types.take(positions, mode="clip"))
