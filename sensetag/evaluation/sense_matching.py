"""Resolve the sense ids in a system's answers to the senses of one lemma of a gold standard."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sensetag.evaluation.methods.answer_credit import build_weighted_answer
from sensetag.evaluation.records.scores import Answer
from sensetag.formats.common.safe_names import decode_name, decode_sense_id
from sensetag.formats.dictionaries.sense_numbers import parse_float_integer
from sensetag.formats.gold.answers import split_weight
from sensetag.records.answers import WeightedIdentities
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import ESCAPES, Sense

_OBSOLETE_SUFFIX = " (former id)"


class ParsedAnswer(NamedTuple):
    """An answer, and those of its senses that the gold standard lacks."""

    answer: Answer
    unknown_senses: list[str]


class SenseMatcher:
    """Matches sense ids in two steps: a spelling to a sense identity, and an identity to the gold standard's id.

    A stored system keeps the result of the first step, so renumbering a dictionary does not change its meaning.
    """

    def __init__(self, lemma: GoldLemma, sense_map_ids: Container[str], entry: Sequence[Sense]) -> None:
        """`entry` is the project's current entry, including merged and retired senses. It is empty for a key file."""
        self.lemma = lemma.lemma
        self._gold_lemma = lemma
        self._sense_map_ids = sense_map_ids
        self._entry = entry
        self._identity_cache: dict[tuple[str, ...], WeightedIdentities] = {}
        self._answer_cache: dict[tuple[tuple[str, ...], WeightedIdentities], ParsedAnswer] = {}

    @cached_property
    def _identity_by_gold_id(self) -> dict[str, str]:
        identities = {sense_id: sense_id for sense_id in ESCAPES}
        for sense_ids in {tag.senses for tag in self._gold_lemma.all_tags}:
            identities.update(zip(sense_ids, sense_ids, strict=True))
        identities.update((sense.id, sense.identity) for sense in self._gold_lemma.senses)
        return identities

    @cached_property
    def _gold_id_by_identity(self) -> dict[str, str]:
        return {identity: sense_id for sense_id, identity in self._identity_by_gold_id.items()}

    @cached_property
    def _entry_by_id(self) -> dict[str, Sense]:
        return {sense.id: sense for sense in self._entry}

    @cached_property
    def _entry_by_identity(self) -> dict[str, Sense]:
        return {sense.identity: sense for sense in self._entry}

    def identify_senses(self, tags: tuple[str, ...]) -> WeightedIdentities:
        """Return the identity and the weight of each of `tags`, which use the gold standard's sense ids."""
        if tags not in self._identity_cache:
            weighted_spellings = [self._split_tag(tag, self._identity_by_gold_id) for tag in tags]
            identities = [(self._find_identity(spelling), weight) for spelling, weight in weighted_spellings]
            self._identity_cache[tags] = tuple(identities)
        return self._identity_cache[tags]

    def identify_former_senses(self, tags: tuple[str, ...], identity_by_id: Mapping[str, str]) -> WeightedIdentities:
        """Return the identity and the weight of each of `tags`, whose ids are in `identity_by_id` or else current."""
        identities = []
        for tag, current_identity in zip(tags, self.identify_senses(tags), strict=True):
            spelling, weight = self._split_tag(tag, identity_by_id)
            sense_id = _find_first(self._list_candidate_ids(spelling), identity_by_id)
            identities.append((identity_by_id[sense_id], weight) if sense_id else current_identity)
        return tuple(identities)

    def identify_legacy_senses(self, tags: tuple[str, ...]) -> WeightedIdentities:
        """Return the identity and the weight of each of `tags`, which were stored with no identities.

        In formats 1 and 2 a sense's id was its identity.
        """
        identities = []
        for tag in tags:
            spelling, weight = self._split_tag(tag, self._entry_by_identity)
            candidates = self._list_candidate_ids(spelling)
            identity = _find_first(candidates, self._entry_by_identity) or _find_first(candidates, self._sense_map_ids)
            identities.append((identity or decode_sense_id(self.lemma, spelling), weight))
        return tuple(identities)

    def parse_answer(self, tags: tuple[str, ...], identities: WeightedIdentities) -> ParsedAnswer:
        """Return the answer that `identities` denote. `tags` supply the spelling of any unknown sense."""
        if parsed_answer := self._answer_cache.get((tags, identities)):
            return parsed_answer
        weighted_senses = []
        unknown_senses = []
        for tag, (identity, weight) in zip(tags, identities, strict=True):
            sense_id = self._find_gold_id(identity)
            if sense_id is None:
                sense_id = tag if weight is None else split_weight(tag)[0]
                unknown_senses.append(sense_id)
                if sense_id in self._identity_by_gold_id or sense_id in self._sense_map_ids:
                    # The id now belongs to another sense, whose credit this answer must not get.
                    sense_id += _OBSOLETE_SUFFIX
            weighted_senses.append((sense_id, weight))
        parsed_answer = ParsedAnswer(build_weighted_answer(weighted_senses), unknown_senses)
        self._answer_cache[tags, identities] = parsed_answer
        return parsed_answer

    def has_known_sense(self, tags: tuple[str, ...]) -> bool:
        """Return whether any of `tags` is a sense of the lemma."""
        return any(self._find_gold_id(identity) for identity, _ in self.identify_senses(tags))

    def _split_tag(self, tag: str, known_ids: Container[str]) -> tuple[str, float | None]:
        """Split off the weight. An entire sense id, such as `1/2`, may look like a sense with a weight."""
        return (tag, None) if tag in known_ids else split_weight(tag)

    def _list_candidate_ids(self, spelling: str) -> tuple[str, ...]:
        """Return the ids that `spelling` may denote. An export may have escaped an id or prefixed the lemma.

        `1.0` denotes `1` only if no sense has the id `1.0`.
        """
        unprefixed_id = decode_sense_id(self.lemma, spelling)
        integer_id = parse_float_integer(spelling) or spelling
        return spelling, decode_name(spelling), unprefixed_id, f"{self.lemma}:{unprefixed_id}", integer_id

    def _find_identity(self, spelling: str) -> str:
        """Return the identity for `spelling`: of a sense with that id, or else of one that originally had it.

        An unknown id is its own identity, as it will be if a later tag introduces that sense.
        """
        candidates = self._list_candidate_ids(spelling)
        if sense_id := _find_first(candidates, self._identity_by_gold_id):
            return self._identity_by_gold_id[sense_id]
        if sense_id := _find_first(candidates, self._entry_by_id):
            return self._entry_by_id[sense_id].identity
        return _find_first(candidates, self._sense_map_ids) or decode_sense_id(self.lemma, spelling)

    def _find_gold_id(self, identity: str) -> str | None:
        """Return the gold standard's id for `identity`, following merges until it has the sense, or else None."""
        sense = self._entry_by_identity.get(identity)
        if sense is None and identity not in self._gold_id_by_identity:
            is_only_in_sense_map = identity in self._sense_map_ids and identity not in self._identity_by_gold_id
            return identity if is_only_in_sense_map else None
        # An acyclic chain of merges has at most this many links.
        for _ in range(len(self._entry) + 1):
            if identity in self._gold_id_by_identity:
                return self._gold_id_by_identity[identity]
            sense = self._entry_by_id.get(sense.into) if sense else None
            if sense is None:
                break
            identity = sense.identity
        return None


def _find_first(candidates: Iterable[str], known_ids: Container[str]) -> str | None:
    return next((candidate for candidate in candidates if candidate in known_ids), None)
