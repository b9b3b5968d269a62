"""Part-of-speech tag sets, and the features that their tags encode."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

PREPOSITION_CLASS = "p"
PROPER_NAME_CLASS = "name"
CLASS_NAMES = {
    "n": "noun",
    "v": "verb",
    "a": "adjective",
    "r": "adverb",
    PREPOSITION_CLASS: "preposition",
    PROPER_NAME_CLASS: "name",
    "": "other",
}
"""The name of each class that a user can map a tag to."""

LEMPOS_CLASSES = {"n": "n", "v": "v", "j": "a", "a": "r", "r": "r"}
"""The word class letter for each suffix of a lempos, such as `bank-n`. There, `j` is adjective and `a` is adverb."""

_COVERAGE_THRESHOLD = 0.7
"""The proportion of tagged tokens that the built-in tag sets must exceed in coverage to be applied."""


class TagFeatures(NamedTuple):
    """The properties of a word that its tag encodes."""

    word_class: str = ""
    """`n`, `v`, `a`, `r`, `p` for a preposition or particle, or empty."""
    is_inflected: bool = False
    """Whether the word may differ from its lemma."""
    is_proper_name: bool = False

    @property
    def class_key(self) -> str:
        """The corresponding key of `CLASS_NAMES`."""
        if self.is_proper_name and not self.word_class:
            return PROPER_NAME_CLASS
        return self.word_class


def _matches_tag(pattern: str, tag: str) -> bool:
    return re.fullmatch(pattern, tag, re.IGNORECASE) is not None


@dataclass(frozen=True)
class TagSet:
    """A tag set, defined by case-insensitive regular expressions that match whole tags."""

    name: str
    tags: str
    """Matches every tag in the set."""
    inflected: str
    """Matches the tags of inflected forms."""
    name_tags: str
    """Matches the tags of proper names."""
    classes: Mapping[str, str]
    """The pattern of each word class, by its letter. The first match applies."""

    def has_tag(self, tag: str) -> bool:
        """Return whether `tag` belongs to this set."""
        return _matches_tag(self.tags, tag)

    def compute_coverage(self, counts: Mapping[str, int]) -> float:
        """Return the proportion of tokens whose tag belongs to this set. `counts` has each tag's token count."""
        covered_count = sum(count for tag, count in counts.items() if self.has_tag(tag))
        total_count = sum(counts.values())
        return covered_count / max(1, total_count)

    def get_features(self, tag: str) -> TagFeatures:
        """Return the features that `tag` encodes in this set."""
        matching_classes = (word_class for word_class, pattern in self.classes.items() if _matches_tag(pattern, tag))
        return TagFeatures(
            word_class=next(matching_classes, ""),
            is_inflected=_matches_tag(self.inflected, tag),
            is_proper_name=_matches_tag(self.name_tags, tag),
        )


def _translate_wildcards(tag_pattern: str) -> str:
    """Convert a pattern in which `*` matches any text to a regular expression."""
    literals = [re.escape(literal) for literal in re.split(r"\*+", tag_pattern)]
    if len(literals) == 1:
        return literals[0]
    prefix, *inner_literals, suffix = literals
    # An atomic group takes a literal's first occurrence, so many wildcards cannot cause catastrophic backtracking.
    inner_groups = "".join(f"(?>.*?{literal})" for literal in inner_literals)
    return f"{prefix}{inner_groups}.*{suffix}"


@dataclass(frozen=True)
class CustomTagSet(TagSet):
    """A user's mapping, which overrides the built-in tag sets.

    `classes` maps tag patterns, in which `*` matches any text, to keys of `CLASS_NAMES`. An exact match has
    precedence, then the longest matching pattern, then case-insensitive matches in the same order.
    """

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, str]) -> CustomTagSet:
        """Build a tag set whose `classes` is `mapping`."""
        return cls(name="your own", tags="", inflected="", name_tags="", classes=mapping)

    @cached_property
    def _compiled_patterns(self) -> list[tuple[re.Pattern[str], str]]:
        """Each compiled pattern with its class, in order of precedence."""
        tag_patterns = sorted(self.classes, key=lambda pattern: ("*" in pattern, -len(pattern), pattern))
        compiled_patterns = []
        for flags in (re.NOFLAG, re.IGNORECASE):
            for tag_pattern in tag_patterns:
                compiled_pattern = re.compile(_translate_wildcards(tag_pattern), flags)
                compiled_patterns.append((compiled_pattern, self.classes[tag_pattern]))
        return compiled_patterns

    def _find_class(self, tag: str) -> str | None:
        """Return the key of `CLASS_NAMES` that `tag` is mapped to, or None if it is unmapped."""
        if tag in self.classes:
            return self.classes[tag]
        for pattern, tag_class in self._compiled_patterns:
            if pattern.fullmatch(tag):
                return tag_class
        return None

    def get_coarse_label(self, tag: str) -> str:
        """Return a label that all tags of one class share. An unmapped tag's label is its first character."""
        if not tag:
            return ""
        tag_class = self._find_class(tag)
        if tag_class is None:
            return tag[0]
        return f"class {tag_class}"

    def has_tag(self, tag: str) -> bool:
        """Return whether `tag` is mapped."""
        return self._find_class(tag) is not None

    def get_features(self, tag: str) -> TagFeatures:
        """Return the features of the class of `tag`. Every word but a proper name counts as possibly inflected."""
        tag_class = self._find_class(tag) or ""
        if tag_class == PROPER_NAME_CLASS:
            return TagFeatures(is_proper_name=True)
        return TagFeatures(word_class=tag_class, is_inflected=True)


def _apply_builtin_tagsets(counts: Mapping[str, int], tagsets: Sequence[TagSet]) -> tuple[str, dict[str, TagFeatures]]:
    """Return the result of `interpret_tags` for the built-in `tagsets` alone."""
    count_by_tag = {tag: count for tag, count in counts.items() if tag}
    ranked_tagsets = sorted(tagsets, key=lambda tagset: -tagset.compute_coverage(count_by_tag))
    default_features = dict.fromkeys(counts, TagFeatures())
    features_by_tag = {}
    covered_count = 0
    for tag, count in count_by_tag.items():
        for tagset in ranked_tagsets:
            if tagset.has_tag(tag):
                features_by_tag[tag] = tagset.get_features(tag)
                covered_count += count
                break
    if covered_count <= _COVERAGE_THRESHOLD * sum(count_by_tag.values()):
        return "", default_features
    return ranked_tagsets[0].name, default_features | features_by_tag


def interpret_tags(counts: Mapping[str, int], tagsets: Sequence[TagSet]) -> tuple[str, dict[str, TagFeatures]]:
    """Return the name of the tag set with the highest coverage, and the features of each tag in `counts`.

    A tag that this set lacks is interpreted by the next best set, because the files of one corpus may use different
    sets. A tag that is in no set has default features. A `CustomTagSet` then overrides each tag whose class it changes.
    """
    builtin_tagsets = [tagset for tagset in tagsets if not isinstance(tagset, CustomTagSet)]
    custom_tagsets = [tagset for tagset in tagsets if isinstance(tagset, CustomTagSet)]
    tagset_name, features_by_tag = _apply_builtin_tagsets(counts, builtin_tagsets)
    for custom_tagset in custom_tagsets:
        overrides = {}
        for tag in counts:
            if not tag or not custom_tagset.has_tag(tag):
                continue
            features = custom_tagset.get_features(tag)
            if features.class_key != features_by_tag[tag].class_key:
                overrides[tag] = features
        if overrides:
            tagset_name = f"{tagset_name}, adjusted" if tagset_name else custom_tagset.name
            features_by_tag |= overrides
    return tagset_name, features_by_tag


def list_name_tags(features_by_tag: Mapping[str, TagFeatures]) -> list[str]:
    """Return the tags that mark proper names."""
    return [tag for tag, features in features_by_tag.items() if features.is_proper_name]
