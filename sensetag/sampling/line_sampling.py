"""Draw one lemma's lines from the corpus."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, chain, islice, zip_longest

from sqlite_utils import Database

from sensetag.index.concordance import build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import HitSpans
from sensetag.index.multiwords import UseDefinition, find_lemma_hits, find_unconfirmed_hits
from sensetag.index.subcorpus import Subcorpus
from sensetag.project.line_locator import LineLocator
from sensetag.project.methods.seeded_random import hash_to_unit_interval, iter_shuffled_indices
from sensetag.records.scheme import LineDraw
from sensetag.records.text.fingerprints import build_alternative_id, compute_line_fingerprint
from sensetag.records.text.lines import Line
from sensetag.store.tables import line_states, line_table

MIN_RESERVE_LINES = 5


def _assign_unused_id(db: Database, line: Line) -> Line:
    """Return `line`, whose id is taken, with an alternative id that no stored line has."""
    while line_table.get_lemmas_for_line_ids(db, [line.id]):
        line = replace(line, id=build_alternative_id(line))
    return line


def _is_stored_under_other_lemma(db: Database, line: Line, id_owner: str) -> bool:
    """Return whether the line of the lemma `id_owner` that has the id of `line` is the same token."""
    if id_owner == line.lemma:
        return False
    return line_table.get_line_fingerprints(db, id_owner)[line.id] == compute_line_fingerprint(line)


class LineSampler:
    """Draws lines from `index` in an order that depends only on `seed`, `options` and the lemma."""

    def __init__(self, index: CorpusIndex, options: LineDraw, seed: int, definition: UseDefinition) -> None:
        self._index = index
        self._definition = definition
        self._options = options
        self._seed = seed
        self._subcorpus = Subcorpus(index, options.where)
        self._locator = LineLocator(index)
        self.unconfirmed_lemmas: list[str] = []
        """The multiwords that have no use with evidence, and for which unconfirmed strings were drawn."""

    def draw_missing_lines(self, db: Database, lemma: str, target_count: int) -> int:
        """Add lines until `lemma` has `target_count` and its reserves, or until its hits are exhausted.

        Stored reserve lines are used first. Return the resulting number of lines, excluding reserves.
        """
        reserve_flags = line_states.get_reserve_flags(db, lemma)
        reserve_ids = [line_id for line_id, is_reserve in reserve_flags.items() if is_reserve]
        stored_count = len(reserve_flags)
        regular_count = stored_count - len(reserve_ids)
        missing_count = target_count - regular_count
        if missing_count <= 0:
            return regular_count
        line_states.promote_reserve_lines(db, reserve_ids[:missing_count])

        total_count = target_count + self._compute_reserve_count(target_count)
        candidate_lines = self._iter_unused_lines(db, lemma, batch_size=total_count)
        new_lines = list(islice(candidate_lines, max(0, total_count - stored_count)))
        new_regular_count = max(0, missing_count - len(reserve_ids))
        new_reserve_ids = {line.id for line in new_lines[new_regular_count:]}
        line_table.insert_lines(db, new_lines, drawn=True, reserve_ids=new_reserve_ids)
        line_states.activate_reserve_lines(db, lemma)
        return regular_count + min(missing_count, len(reserve_ids) + len(new_lines))

    def _compute_reserve_count(self, target_count: int) -> int:
        if not self._options.reserves:
            return 0
        return max(MIN_RESERVE_LINES, math.ceil(self._options.reserves * target_count))

    def _iter_unused_lines(self, db: Database, lemma: str, batch_size: int) -> Iterator[Line]:
        """Yield the lines of `lemma` in random order, omitting stored uses and, if so configured, duplicates.

        A stored use is recognised by its location in the index, because its id may now denote another token.
        """
        stored_lines = line_table.get_lemma_lines(db, lemma, include_inactive=True)
        if stored_lines:
            withdrawn_ids = line_states.get_withdrawn_line_ids(db)
            stored_lines = [line for line in stored_lines if line.id not in withdrawn_ids]
        locations = self._locator.locate_lines(stored_lines).values()
        stored_positions = {location.position for location in locations}
        skip_duplicates = self._options.skip_duplicates
        seen_fingerprints: set[str] = set()
        if skip_duplicates:
            seen_fingerprints.update(map(compute_line_fingerprint, stored_lines))
            seen_fingerprints.update(compute_line_fingerprint(location.line) for location in locations)

        for hits in self._iter_shuffled_hits(lemma, batch_size):
            lines = build_concordance_lines(
                self._index, hits.first_positions, hits.last_positions + 1, lemma, hits.gaps
            )
            id_owners = line_table.get_lemmas_for_line_ids(db, (line.id for line in lines))
            for position, line in zip(hits.first_positions.tolist(), lines, strict=True):
                id_owner = id_owners.get(line.id)
                if position in stored_positions or (id_owner and _is_stored_under_other_lemma(db, line, id_owner)):
                    continue
                if skip_duplicates:
                    fingerprint = compute_line_fingerprint(line)
                    if fingerprint in seen_fingerprints:
                        continue
                    seen_fingerprints.add(fingerprint)
                yield _assign_unused_id(db, line) if id_owner else line

    def _iter_shuffled_hits(self, lemma: str, batch_size: int) -> Iterator[HitSpans]:
        """Yield the hits of `lemma` in the subcorpus, in random order, `batch_size` at a time."""
        hits = find_lemma_hits(self._index, lemma, definition=self._definition)
        if not hits.hit_count:
            hits = find_unconfirmed_hits(self._index, lemma)
            if hits.hit_count:
                self.unconfirmed_lemmas.append(lemma)
        if self._options.where or self._options.spread:
            hits_by_value = self._subcorpus.group_hits_by_field(hits, self._options.spread)
            hits, hit_indices = self._interleave_groups(lemma, hits_by_value)
        else:
            hit_indices = iter_shuffled_indices(hits.hit_count, self._seed, "lines", lemma)
        for batch in batched(hit_indices, batch_size, strict=False):
            yield hits.select_hits(list(batch))

    def _interleave_groups(self, lemma: str, hits_by_value: dict[str, HitSpans]) -> tuple[HitSpans, Iterator[int]]:
        """Return the concatenated groups, and indices into them that visit the shuffled groups round-robin."""
        field_values = sorted(hits_by_value, key=lambda value: hash_to_unit_interval(self._seed, lemma, value))
        all_hits = HitSpans.concatenate_spans([hits_by_value[value] for value in field_values])

        index_iterators = []
        group_offset = 0
        for value in field_values:
            hit_count = hits_by_value[value].hit_count
            group_indices = iter_shuffled_indices(hit_count, self._seed, "lines", lemma, value)
            index_iterators.append(map(group_offset.__add__, group_indices))
            group_offset += hit_count

        padded_indices = chain.from_iterable(zip_longest(*index_iterators))
        return all_hits, (hit_index for hit_index in padded_indices if hit_index is not None)
