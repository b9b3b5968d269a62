"""Match a lemma's stored senses to its entry in a new dictionary.

A *row* is a sense as a dictionary gives it. A row's position is never evidence of its identity, except in an entry
that has not changed at all.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from sensetag.inventory.methods import gloss_comparison
from sensetag.inventory.methods.gloss_comparison import normalize_gloss, normalize_texts
from sensetag.inventory.records import SenseCandidate, SenseQuestion
from sensetag.records.entries.phrase_senses import get_sense_phrase
from sensetag.records.lexicon import Sense

DICTIONARY_SOURCES = ("dictionary", "reworded")

_PERMANENT_ID = re.compile(
    r"\S+%[1-5]:\d\d:\d\d:\S*|.*(?<!\d)\d{8}-[nvars](?:-\d+)?|.*[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
)
"""A sense key, or an id that ends in a synset's offset or a GUID. Unlike a number, it does not depend on the order."""
_MIN_ABSORBED_SIMILARITY = 0.5
_MIN_LIKELY_SIMILARITY = 0.3
_MIN_RIVAL_MARGIN = 0.1
_MATCHED_ROW_PENALTY = 0.2
_SAME_ID_BONUS = 0.1
_SAME_NAME_BONUS = _MIN_LIKELY_SIMILARITY

type _KeyFunction = Callable[[Sense], Hashable]
"""Returns the key by which senses are paired. A false key pairs with nothing."""


@dataclass(frozen=True, kw_only=True)
class EntryUpdate:
    """A lemma's stored senses, and its rows in the previous and the new dictionary."""

    lemma: str
    stored_senses: Sequence[Sense]
    new_rows: Sequence[Sense]
    has_explicit_ids: bool = True
    """False if the ids of `new_rows` were generated from their order."""
    previous_rows: Sequence[Sense] | None = None
    """None if the project had no dictionary, or it is no longer available."""
    had_explicit_ids: bool = True
    used_ids: frozenset[str] = frozenset()
    """The stored senses that a judgement, a rule or an undo step uses, or that have gone out in a pack."""
    tagged_ids: frozenset[str] = frozenset()
    """Those of `used_ids` that a judgement uses, or that have gone out in a pack."""
    original_glosses: Mapping[str, Collection[str]] = field(default_factory=dict)
    """By stored id, the glosses that dictionaries gave a sense before the lead reworded it."""

    @cached_property
    def is_unchanged(self) -> bool:
        """Whether the two dictionaries have the same entry."""
        return self.previous_rows is not None and list(self.previous_rows) == list(self.new_rows)

    @cached_property
    def previous_row_by_id(self) -> dict[str, Sense]:
        """The row of the previous dictionary that each stored sense came from, by the stored id."""
        row_by_id = self._pair_previous_rows()
        # After two copies attached different dictionaries, a sense's id and position may be from either of them.
        for sense_id, glosses in self.original_glosses.items():
            gloss_keys = set(map(normalize_gloss, glosses)) - {""}
            rows = [row for row in self.previous_rows or () if normalize_gloss(row.gloss) in gloss_keys]
            if len(rows) == 1:
                row_by_id = {other_id: row for other_id, row in row_by_id.items() if row is not rows[0]}
                row_by_id[sense_id] = rows[0]
        return row_by_id

    def _pair_previous_rows(self) -> dict[str, Sense]:
        """Return the previous row that has each stored sense's id or position, and its gloss unless it is reworded."""
        rows = self.previous_rows or ()
        senses = [sense for sense in self.stored_senses if sense.source in DICTIONARY_SOURCES]
        if self.had_explicit_ids:
            row_by_id = {row.id: row for row in rows}
            pairs = [(sense, row_by_id[sense.id]) for sense in senses if sense.id in row_by_id]
            return {sense.id: row for sense, row in pairs if _is_copy_of_row(sense, row)}
        # An entry is stored in the dictionary's order, with any senses that the dictionary lacks after its rows.
        pairs = list(zip(senses, rows, strict=False))
        if all(_is_copy_of_row(sense, row) for sense, row in pairs):
            return {sense.id: row for sense, row in pairs}
        return {}

    def is_outside_dictionary(self, sense: Sense) -> bool:
        """Return whether the previous dictionary had an entry for the lemma, and `sense` was not in it."""
        if not self.previous_rows or sense.source == "dictionary":
            return False
        return sense.id not in self.previous_row_by_id


def _is_copy_of_row(sense: Sense, row: Sense) -> bool:
    return sense.source == "reworded" or sense.gloss == row.gloss


def _get_gloss_key(sense: Sense) -> Hashable:
    return normalize_gloss(sense.gloss)


def _get_example_key(sense: Sense) -> Hashable:
    if examples := normalize_texts(sense.examples):
        return normalize_gloss(sense.gloss), examples
    return None


def _get_synonym_key(sense: Sense) -> Hashable:
    if synonyms := normalize_texts(sense.synonyms):
        return normalize_gloss(sense.gloss), synonyms
    return None


def _get_parent_key(entry: Sequence[Sense], sense: Sense) -> Hashable:
    """Return the glosses of `sense` and its parent. Subsenses often share a gloss, such as `figurative`."""
    for parent in entry:
        if parent.id == sense.parent and normalize_gloss(parent.gloss) and normalize_gloss(sense.gloss):
            return normalize_gloss(sense.gloss), normalize_gloss(parent.gloss)
    return None


def _get_label_key(sense: Sense) -> Hashable:
    return None if sense.gloss else normalize_gloss(sense.mnemonic)


def _index_unique_keys(keyed_ids: Iterable[tuple[Hashable, str]]) -> dict[Hashable, str]:
    """Return the id for each key that exactly one id has."""
    ids_by_key = defaultdict(list)
    for key, sense_id in keyed_ids:
        if key:
            ids_by_key[key].append(sense_id)
    return {key: sense_ids[0] for key, sense_ids in ids_by_key.items() if len(sense_ids) == 1}


class SenseMatcher:
    """Finds the certain successors of one lemma's stored senses, and the questions about the others.

    Attributes:
        row_id_by_stored_id: The certain matches, which are one to one.
    """

    def __init__(self, update: EntryUpdate) -> None:
        self._update = update
        self._row_by_id = {row.id: row for row in update.new_rows}
        # A rejected proposal or an undone addition must not deactivate a new row that has the same gloss.
        senses = [sense for sense in update.stored_senses if sense.source != "added" or sense.is_selectable]
        self._senses = [sense for sense in senses if not get_sense_phrase(sense)]
        self.row_id_by_stored_id: dict[str, str] = {}
        if update.is_unchanged:
            self.row_id_by_stored_id = {sense_id: row.id for sense_id, row in update.previous_row_by_id.items()}
        if self._list_unmatched_rows():
            self._match_by_text()
        if update.has_explicit_ids:
            self._match_by_id()
        self._match_unused_senses()

    def _list_unmatched_senses(self) -> list[Sense]:
        return [sense for sense in self._senses if sense.id not in self.row_id_by_stored_id]

    def _list_unmatched_rows(self) -> list[Sense]:
        matched_row_ids = set(self.row_id_by_stored_id.values())
        return [row for row in self._update.new_rows if row.id not in matched_row_ids]

    def _get_original(self, sense: Sense) -> Sense:
        """Return `sense` as the previous dictionary worded it."""
        return self._update.previous_row_by_id.get(sense.id, sense)

    def _compute_similarity(self, sense: Sense, row: Sense) -> float:
        """Return the similarity of `row` to the dictionary's or the lead's wording of `sense`, whichever is greater."""
        versions = {sense, self._get_original(sense)}
        return max(gloss_comparison.compute_sense_similarity(version, row) for version in versions)

    def _pair_unique_keys(
        self, senses: Sequence[Sense], get_sense_key: _KeyFunction, get_row_key: _KeyFunction
    ) -> None:
        """Match each of `senses` to the row with the same key, if no other of `senses` and no other row has it."""
        stored_id_by_key = _index_unique_keys((get_sense_key(sense), sense.id) for sense in senses)
        row_id_by_key = _index_unique_keys((get_row_key(row), row.id) for row in self._update.new_rows)
        unmatched_row_ids = {row.id for row in self._list_unmatched_rows()}
        for key, stored_id in stored_id_by_key.items():
            if stored_id not in self.row_id_by_stored_id and row_id_by_key.get(key) in unmatched_row_ids:
                self.row_id_by_stored_id[stored_id] = row_id_by_key[key]

    def _match_by_text(self) -> None:
        """Match equal glosses. Examples, synonyms or parents distinguish senses that share a gloss or have none."""
        update = self._update
        inside_senses = [sense for sense in self._senses if not update.is_outside_dictionary(sense)]

        def get_original_key(get_key: _KeyFunction, sense: Sense) -> Hashable:
            return get_key(self._get_original(sense))

        for get_key in (_get_gloss_key, _get_example_key, _get_synonym_key):
            self._pair_unique_keys(inside_senses, partial(get_original_key, get_key), get_key)
        self._pair_unique_keys(
            inside_senses, partial(_get_parent_key, update.stored_senses), partial(_get_parent_key, update.new_rows)
        )
        # The dictionary may have adopted the lead's rewording, or a sense that was added in the project.
        self._pair_unique_keys(self._senses, _get_gloss_key, _get_gloss_key)
        self._pair_unique_keys(self._senses, _get_label_key, _get_gloss_key)

    def _match_by_id(self) -> None:
        is_renumbered = self._is_renumbered()
        unmatched_row_ids = {row.id for row in self._list_unmatched_rows()}
        matched_ids = []
        for sense in self._list_unmatched_senses():
            if sense.id in unmatched_row_ids and self._is_id_confirmed(sense, is_renumbered):
                matched_ids.append(sense.id)
        self.row_id_by_stored_id.update({sense_id: sense_id for sense_id in matched_ids})

    def _is_renumbered(self) -> bool:
        """Return whether any sense of the previous dictionary has moved to another id."""
        for sense in self._senses:
            if sense.source in DICTIONARY_SOURCES and self.row_id_by_stored_id.get(sense.id, sense.id) != sense.id:
                return True
        return False

    def _is_id_confirmed(self, sense: Sense, is_renumbered: bool) -> bool:
        """Return whether the row that has the id of `sense` is certainly the same sense."""
        row = self._row_by_id[sense.id]
        original = self._get_original(sense)
        is_permanent_id = _PERMANENT_ID.fullmatch(sense.id) is not None
        if normalize_gloss(original.gloss) in ("", normalize_gloss(row.gloss)):
            # The gloss is absent or shared with another sense, so the id must decide.
            is_id_stable = is_permanent_id or bool(sense.mnemonic) or not is_renumbered
            is_bare_label = not (original.gloss or original.examples or original.synonyms)
            return is_id_stable and (is_bare_label or not self._has_rival(sense, row, min_margin=0))
        if gloss_comparison.is_light_edit(original.gloss, row.gloss):
            return not self._has_rival(sense, row)
        if gloss_comparison.is_light_edit(sense.gloss, row.gloss):
            return not self._has_rival(sense, row)
        # A sense key or a word such as `money` names a meaning, but a dictionary may reuse it for another.
        is_meaningful_id = is_permanent_id or (bool(sense.mnemonic) and sense.id not in self._update.tagged_ids)
        return is_meaningful_id and gloss_comparison.is_compatible(original, row) and not self._has_rival(sense, row)

    def _has_rival(self, sense: Sense, row: Sense, min_margin: float = _MIN_RIVAL_MARGIN) -> bool:
        """Return whether another pairing of `sense` or of `row` is within `min_margin` of this one, or better.

        A sense or row that is already matched is a rival only if it is strictly more similar.
        """
        similarity = self._compute_similarity(sense, row)
        matched_row_ids = set(self.row_id_by_stored_id.values())
        for other_row in self._update.new_rows:
            margin = 0 if other_row.id in matched_row_ids else min_margin
            if other_row is not row and self._compute_similarity(sense, other_row) > similarity - margin:
                return True
        for other_sense in self._senses:
            margin = 0 if other_sense.id in self.row_id_by_stored_id else min_margin
            if other_sense is not sense and self._compute_similarity(other_sense, row) > similarity - margin:
                return True
        return False

    def _match_unused_senses(self) -> None:
        """Match a lightly edited gloss without a matching id, if nothing uses the sense.

        No question is asked about such a sense, so correcting a typing error would otherwise duplicate it.
        """
        for sense in self._list_unmatched_senses():
            if sense.id in self._update.used_ids:
                continue
            gloss = self._get_original(sense).gloss
            for row in self._list_unmatched_rows():
                if gloss_comparison.is_light_edit(gloss, row.gloss) and not self._has_rival(sense, row):
                    self.row_id_by_stored_id[sense.id] = row.id
                    break

    def _compute_rank_score(self, sense: Sense, row: Sense) -> float:
        """Return the similarity, increased if the ids are equal."""
        similarity = self._compute_similarity(sense, row)
        if sense.id != row.id:
            return similarity
        is_meaningful_id = bool(sense.mnemonic) or _PERMANENT_ID.fullmatch(sense.id) is not None
        if is_meaningful_id or not sense.gloss:
            return similarity + _SAME_NAME_BONUS
        if self._update.has_explicit_ids:
            return similarity + _SAME_ID_BONUS
        return similarity

    def _is_plausible_successor(self, sense: Sense, row: Sense) -> bool:
        """Return whether the text of `row` supports it as the default answer for `sense`.

        Dictionaries reuse ids, so an equal id suffices only for a sense that has no gloss.
        """
        if not sense.gloss:
            return self._compute_rank_score(sense, row) >= _MIN_LIKELY_SIMILARITY
        for version in (sense, self._get_original(sense)):
            is_similar = gloss_comparison.compute_sense_similarity(version, row) >= _MIN_LIKELY_SIMILARITY
            if is_similar and gloss_comparison.has_same_decisive_words(version.gloss, row.gloss):
                return True
        return False

    def _find_likely_matches(self) -> dict[str, str]:
        """Pair the unmatched senses and rows one to one, most similar first. Return row ids by stored id."""
        unmatched_rows = self._list_unmatched_rows()
        scored_pairs = []
        for sense in self._list_unmatched_senses():
            for row in unmatched_rows:
                scored_pairs.append((self._compute_rank_score(sense, row), sense, row))
        scored_pairs.sort(key=lambda scored_pair: -scored_pair[0])
        likely_ids: dict[str, str] = {}
        paired_ids = set()
        for score, sense, row in scored_pairs:
            if score < _MIN_LIKELY_SIMILARITY or sense.id in paired_ids or row.id in likely_ids.values():
                continue
            # If the best pairing is implausible, a worse one is not offered instead.
            paired_ids.add(sense.id)
            if self._is_plausible_successor(sense, row):
                likely_ids[sense.id] = row.id
        return likely_ids

    def _find_absorbing_row_id(self, sense: Sense, row_id_by_stored_id: Mapping[str, str]) -> str:
        """Return the id of another sense's successor that has changed to cover `sense` too, or "" if none has."""
        if self._update.is_outside_dictionary(sense):
            return ""
        similarity_by_row_id = {}
        for other_sense in self._senses:
            row_id = row_id_by_stored_id.get(other_sense.id)
            if row_id and self._is_plausible_successor(sense, self._row_by_id[row_id]):
                similarity = self._compute_similarity(sense, self._row_by_id[row_id])
                previous_similarity = self._compute_similarity(sense, self._get_original(other_sense))
                if similarity >= max(_MIN_ABSORBED_SIMILARITY, previous_similarity + _MIN_RIVAL_MARGIN):
                    similarity_by_row_id[row_id] = similarity
        return max(similarity_by_row_id, key=similarity_by_row_id.__getitem__, default="")

    def _rank_candidates(self, sense: Sense, likely_id: str) -> tuple[SenseCandidate, ...]:
        stored_id_by_row_id = {row_id: stored_id for stored_id, row_id in self.row_id_by_stored_id.items()}

        def get_sort_key(row: Sense) -> tuple[bool, float]:
            if row.id in stored_id_by_row_id:
                score = self._compute_similarity(sense, row) - _MATCHED_ROW_PENALTY
            else:
                score = self._compute_rank_score(sense, row)
            return row.id != likely_id, -score

        candidates = []
        for row in sorted(self._update.new_rows, key=get_sort_key):
            similarity = self._compute_similarity(sense, row)
            matched_id = stored_id_by_row_id.get(row.id, "")
            candidates.append(SenseCandidate(sense=row, similarity=similarity, matched_id=matched_id))
        return tuple(candidates)

    def list_questions(self) -> list[SenseQuestion]:
        """Return a question for each used sense that has no certain successor, but could have one.

        A sense with no likely successor is simply lacking if every row is matched, if it is inactive, or if the
        previous dictionary lacked it too.
        """
        used_senses = [sense for sense in self._list_unmatched_senses() if sense.id in self._update.used_ids]
        has_unmatched_rows = bool(self._list_unmatched_rows())
        if not used_senses or (self._update.is_unchanged and not has_unmatched_rows):
            return []
        likely_ids = self._find_likely_matches()
        successor_ids = self.row_id_by_stored_id | likely_ids
        questions = []
        for sense in used_senses:
            likely_id = likely_ids.get(sense.id) or self._find_absorbing_row_id(sense, successor_ids)
            is_settled = not sense.is_selectable or self._update.is_outside_dictionary(sense)
            if likely_id or (has_unmatched_rows and not is_settled):
                candidates = self._rank_candidates(sense, likely_id)
                questions.append(
                    SenseQuestion(lemma=self._update.lemma, sense=sense, candidates=candidates, likely_id=likely_id)
                )
        return questions

    def list_answered_questions(self, answers: Mapping[str, str]) -> list[SenseQuestion]:
        """Return a question for each stored id in `answers`, with its answer as `likely_id`."""
        questions = []
        for sense in self._update.stored_senses:
            if answer := answers.get(sense.id):
                candidates = self._rank_candidates(sense, answer)
                questions.append(
                    SenseQuestion(lemma=self._update.lemma, sense=sense, candidates=candidates, likely_id=answer)
                )
        return questions
