"""Add lines to a split without moving any line, and without putting a document or a sentence in two partitions."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from sensetag.gold.methods import duplicate_groups, split_balancing
from sensetag.gold.methods.document_splits import DocumentKey, IndexedLine, LineGroups, group_lines_by_document
from sensetag.gold.methods.sentence_keys import PassageKeys, select_exclusive_sentences
from sensetag.gold.records import SplitParameters, SplitState
from sensetag.records.gold import GoldLemma

_JOINED_GROUP_SHARES = (0.25, 0.05)
"""The limits that are tried, in order, on the share of all lines in one group of documents that duplicates link."""


class SplitExtender:
    """Updates a `SplitState` in place."""

    def __init__(self, state: SplitState, parameters: SplitParameters, passages: Mapping[str, PassageKeys]) -> None:
        """`passages` has the lines of `state` that still exist, and those to be added."""
        self._state = state
        self._parameters = parameters
        self._passages = passages
        self._digests_by_line_id = select_exclusive_sentences(passages)
        self._digests_by_partition: dict[str, set[str]] = {}
        for name, members in state.partitions.items():
            digests = set(members.sentence_digests)
            for line_id in members.line_ids:
                digests.update(self._digests_by_line_id.get(line_id, ()))
            self._digests_by_partition[name] = digests

    def exclude_conflicting_lines(self) -> None:
        """Exclude each line whose document or sentence is also in an earlier partition, as it can be after a merge."""
        earlier_documents: set[str] = set()
        earlier_digests: set[str] = set()
        for name, members in self._state.partitions.items():
            for line_id in members.line_ids & self._passages.keys():
                shares_document = self._passages[line_id].document in earlier_documents
                if shares_document or not earlier_digests.isdisjoint(self._digests_by_line_id[line_id]):
                    self._state.excluded_ids.add(line_id)
            earlier_documents |= members.documents
            earlier_digests |= self._digests_by_partition[name]

    def add_lines(self, lemmas: Sequence[GoldLemma], preferred_partitions: Mapping[str, str]) -> None:
        """Assign or exclude each gold line that the state lacks.

        A new document goes to the partition that `preferred_partitions` gives its lines, if there is one.
        """
        known_ids = self._state.collect_line_ids()
        partition_by_line_id = self._state.build_partition_map()
        assigned_lines: dict[IndexedLine, str] = {}
        new_documents: LineGroups = {}
        unassigned_documents: LineGroups = {}
        for document_key, lines in group_lines_by_document(lemmas).items():
            assigned_lines |= {line: partition_by_line_id[line[1]] for line in lines if line[1] in partition_by_line_id}
            new_lines = [line for line in lines if line[1] not in known_ids]
            if not new_lines:
                continue
            new_documents[document_key] = new_lines
            if name := self._find_required_partition(document_key, new_lines, preferred_partitions):
                assigned_lines |= dict.fromkeys(new_lines, name)
            else:
                unassigned_documents[document_key] = new_lines
        assigned_lines |= self._assign_documents(unassigned_documents, assigned_lines)

        # Train is filled first, so that of two new duplicates the one in dev or test is excluded.
        for name, members in self._state.partitions.items():
            for (document, _), lines in new_documents.items():
                if assigned_lines[lines[0]] != name:
                    continue
                if document:
                    members.documents.add(document)
                for _, line_id in lines:
                    self._add_line(line_id, name)

    def _list_partitions_with_duplicate(self, line_id: str) -> list[str]:
        digests = self._digests_by_line_id.get(line_id, ())
        return [
            name for name, used_digests in self._digests_by_partition.items() if not used_digests.isdisjoint(digests)
        ]

    def _find_required_partition(
        self, document_key: DocumentKey, lines: Sequence[IndexedLine], preferred_partitions: Mapping[str, str]
    ) -> str | None:
        """Return the document's stored or preferred partition, or else one that has duplicates of half its lines."""
        document, _ = document_key
        for name, members in self._state.partitions.items():
            if document in members.documents:
                return name
        duplicate_counts = Counter[str]()
        for _, line_id in lines:
            if line_id in preferred_partitions:
                return preferred_partitions[line_id]
            duplicate_counts.update(self._list_partitions_with_duplicate(line_id))
        for name, duplicate_count in duplicate_counts.most_common(1):
            if 2 * duplicate_count >= len(lines):
                return name
        return None

    def _assign_documents(
        self, documents: LineGroups, assigned_lines: Mapping[IndexedLine, str]
    ) -> dict[IndexedLine, str]:
        """Return the partition of each line of `documents`. Linked documents stay together if the sizes allow it."""
        seed = self._parameters.seed
        proportions = self._parameters.proportions
        groups = self._join_lines_of_one_sentence(documents)
        partition_by_group, deviation = split_balancing.assign_groups(groups, assigned_lines, seed, proportions)

        if links := duplicate_groups.list_linked_groups(groups, self._digests_by_line_id):
            line_count = len(assigned_lines) + sum(map(len, groups.values()))
            for share in _JOINED_GROUP_SHARES:
                joined_groups = duplicate_groups.join_linked_groups(groups, links, share * line_count)
                partitions, joined_deviation = split_balancing.assign_groups(
                    joined_groups, assigned_lines, seed, proportions
                )
                if joined_deviation <= deviation + split_balancing.MAX_DEVIATION:
                    groups = joined_groups
                    partition_by_group = partitions
                    break
        return {line: partition_by_group[key] for key, lines in groups.items() for line in lines}

    def _join_lines_of_one_sentence(self, documents: LineGroups) -> LineGroups:
        """Join the lines that have no document and have the same keyword sentence."""
        keyword_digests = {}
        for document, line_id in documents:
            if not document and line_id in self._passages:
                keyword_digests[line_id] = self._passages[line_id].keyword_digests
        links = duplicate_groups.list_linked_groups(documents, keyword_digests)
        return duplicate_groups.join_linked_groups(documents, links, math.inf)

    def _add_line(self, line_id: str, name: str) -> None:
        """Add a line to the partition `name`, or exclude it if another partition has one of its sentences."""
        if any(other_name != name for other_name in self._list_partitions_with_duplicate(line_id)):
            self._state.excluded_ids.add(line_id)
            return
        members = self._state.partitions[name]
        members.line_ids.add(line_id)
        if passage := self._passages.get(line_id):
            members.sentence_digests.update(passage.keyword_digests)
            self._digests_by_partition[name].update(self._digests_by_line_id[line_id])
