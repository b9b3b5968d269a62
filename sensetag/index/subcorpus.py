"""Restrict counts and hits to the documents that have given metadata."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from sensetag.errors import SensetagError
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.frequency import FrequencyList
from sensetag.index.hits import Hits, HitSpans
from sensetag.index.multiwords import (
    PositionFilter,
    UseDefinition,
    count_multiword_phrases,
    count_separable_verb_changes,
)
from sensetag.index.unspaced_words import count_split_words
from sensetag.progress import Progress, ignore_progress

_BATCH_SIZE = 1 << 22
"""The number of tokens or hits that are read at once."""
_MAX_VALUES_IN_MESSAGE = 30


class Subcorpus:
    """The documents that have, for each field in `where`, one of the values given for that field.

    `where` holds (field, value) pairs, which are compared ignoring case. With no pairs, this is the whole corpus.
    """

    def __init__(self, index: CorpusIndex, where: Iterable[tuple[str, str]] = ()) -> None:
        self.index = index
        self._allowed_values_by_field: defaultdict[str, set[str]] = defaultdict(set)
        for field, value in where:
            self._allowed_values_by_field[field.casefold()].add(value.casefold())
        self.is_whole_corpus = not self._allowed_values_by_field
        self._encoded_fields: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        """A cache of each field's distinct values, and each document's index into them."""

    @cached_property
    def _document_metadata(self) -> Sequence[dict[str, str]]:
        document_count = len(self.index.document_bounds) - 1
        documents = self.index.read_documents(np.arange(document_count))
        return [dict(document.metadata) for document in documents]

    def list_metadata_fields(self) -> dict[str, list[str]]:
        """Return each metadata field of the whole corpus with its distinct values, both sorted."""
        values_by_field = defaultdict(set)
        for metadata in self._document_metadata:
            for field, value in metadata.items():
                values_by_field[field].add(value)
        return {field: sorted(values_by_field[field]) for field in sorted(values_by_field)}

    def get_field_values(self, field: str) -> np.ndarray:
        """Return each document's case-folded value of `field`, or an empty string if the document has none.

        Raise `SensetagError` if no document has the field.
        """
        field_names = self.list_metadata_fields()
        for name in field_names:
            if name.casefold() == field.casefold():
                return np.array([metadata.get(name, "").casefold() for metadata in self._document_metadata], object)
        valid_fields = ", ".join(field_names) or "none"
        raise SensetagError(f"The corpus's documents have no {field}. Their fields are: {valid_fields}.")

    @cached_property
    def _document_mask(self) -> np.ndarray:
        """A mask of the documents in the subcorpus."""
        document_mask = np.ones(len(self._document_metadata), bool)
        for field, allowed_values in self._allowed_values_by_field.items():
            document_values = self.get_field_values(field)
            if unknown_values := allowed_values - set(document_values):
                valid_values = sorted(set(document_values) - {""})
                examples = ", ".join(valid_values[:_MAX_VALUES_IN_MESSAGE])
                raise SensetagError(f"No document has {field} = {min(unknown_values)}. The values are: {examples}.")
            document_mask &= np.isin(document_values, list(allowed_values))
        return document_mask

    def _find_document_indices(self, positions: np.ndarray) -> np.ndarray:
        return self.index.document_bounds.searchsorted(positions, "right") - 1

    def contains_positions(self, positions: np.ndarray) -> np.ndarray:
        """Return a mask of the `positions` that are in the subcorpus."""
        return self._document_mask[self._find_document_indices(positions)]

    def _iter_token_batches(self) -> Iterator[list[np.ndarray]]:
        """Yield the types of the subcorpus's tokens, as lists of views that total about `_BATCH_SIZE` tokens.

        Consecutive documents are read as one range. Long ranges are split, and short ones are grouped.
        """
        mask_transitions = np.flatnonzero(np.diff(self._document_mask, prepend=False, append=False))
        position_ranges = self.index.document_bounds[mask_transitions].reshape(-1, 2).tolist()
        batch = []
        batch_token_count = 0
        for range_start, range_stop in position_ranges:
            for start in range(range_start, range_stop, _BATCH_SIZE):
                stop = min(start + _BATCH_SIZE, range_stop)
                batch.append(self.index.token_types[start:stop])
                batch_token_count += stop - start
                if batch_token_count >= _BATCH_SIZE:
                    yield batch
                    batch = []
                    batch_token_count = 0
        if batch:
            yield batch

    @cached_property
    def entry_counts(self) -> np.ndarray:
        """The number of tokens in the subcorpus for each entry of the index."""
        if self.is_whole_corpus:
            return self.index.entry_counts
        type_count = len(self.index.get_attribute("entry").value_index_by_type)
        type_counts = np.zeros(type_count, np.int64)
        for batch in self._iter_token_batches():
            type_counts += np.bincount(np.concatenate(batch), minlength=type_count)
        return self.index.sum_counts_by_entry(type_counts)

    @property
    def _position_filter(self) -> PositionFilter | None:
        return None if self.is_whole_corpus else self.contains_positions

    def build_frequency_list(
        self, everything: bool = False, definition: UseDefinition = UseDefinition.EVIDENCE
    ) -> FrequencyList:
        """Return the frequencies of the content words or, with `everything`, of all the entries."""
        counts = self.entry_counts
        if not everything:
            counts = counts * self.index.content_word_mask
        frequency_list = FrequencyList.from_counts(self.index.get_attribute("entry").values, counts)
        if definition is UseDefinition.EVIDENCE and (verbs := list(self._separable_verb_changes)):
            frequencies = self.count_lemma_frequencies(verbs)
            return frequency_list.merge_counts({verb: frequencies.get(verb, 0) for verb in sorted(verbs)})
        return frequency_list

    @cached_property
    def _separable_verb_changes(self) -> dict[str, int]:
        return count_separable_verb_changes(self.index, self._position_filter)

    def count_lemma_frequencies(
        self,
        lemmas: Sequence[str],
        progress: Progress = ignore_progress,
        definition: UseDefinition = UseDefinition.EVIDENCE,
    ) -> dict[str, int]:
        """Return the frequency of each of `lemmas` that occurs in the subcorpus: the hits of `find_lemma_hits`."""
        token_counts = self.index.get_entry_frequencies(lemmas, self.entry_counts)
        frequencies = Counter({lemma: count for lemma, count in zip(lemmas, token_counts, strict=True) if count})
        if definition is UseDefinition.EVIDENCE and (changes := self._separable_verb_changes):
            frequencies += Counter({lemma: changes[lemma] for lemma in lemmas if lemma in changes})
        if definition is UseDefinition.EVIDENCE:
            frequencies.update(count_split_words(self.index, lemmas, self._position_filter, progress))
        frequencies.update(count_multiword_phrases(self.index, lemmas, self._position_filter, progress, definition))
        return frequencies

    def group_hits_by_field(self, hits: Hits, field: str = "") -> dict[str, HitSpans]:
        """Return the `hits` that are in the subcorpus, by their document's value of `field`.

        If `field` is empty, there is one group, whose key is the empty string.
        """
        spans = HitSpans.concatenate_spans(list(hits.iter_batches(_BATCH_SIZE)))
        spans = spans.select_hits(self.contains_positions(spans.first_positions))
        if not field:
            return {"": spans}
        if field not in self._encoded_fields:
            self._encoded_fields[field] = np.unique(self.get_field_values(field), return_inverse=True)
        values, value_index_by_document = self._encoded_fields[field]
        value_index_by_hit = value_index_by_document[self._find_document_indices(spans.first_positions)]
        groups = {}
        for value_index in np.unique(value_index_by_hit).tolist():
            groups[values[value_index]] = spans.select_hits(value_index_by_hit == value_index)
        return groups
