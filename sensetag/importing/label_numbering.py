"""Determine whether a file with no glosses uses the current sense ids, or those from before a renumbering."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.importing.batch import ImportedFile
from sensetag.importing.sense_import import list_numbered_ids
from sensetag.importing.tag_history import list_chosen_identities
from sensetag.inventory.methods import numbering_evidence
from sensetag.inventory.methods.numbering_evidence import find_successor
from sensetag.inventory.methods.sense_names import parse_sense_ids
from sensetag.records.formatting import format_truncated_list
from sensetag.records.lexicon import Sense
from sensetag.records.tags import IMPORTED, ImportedLabel
from sensetag.store.log.former_numberings import Numbering
from sensetag.store.tables import judgement_table, sense_table

type SensesByLabel = Mapping[str, Mapping[str, Sense]]
"""The sense that each label denotes, by lemma and label."""

type _ImportKey = tuple[str, str]
"""(action id, annotator)."""

_REMEDY = "withdraw this import, and import the file together with {}, saved as senses.csv."


class _PastTag(NamedTuple):
    """A judgement, which may have been replaced or withdrawn."""

    identities: frozenset[str]
    import_key: _ImportKey | None
    """None unless it was imported."""


class _Interpretation(NamedTuple):
    """A file's labels under one numbering."""

    senses: SensesByLabel
    agreeing_rows: set[int]
    """The indexes of the labels that equal a past tag of their line."""
    repeats_import: bool
    """Whether most labels are the tags of one earlier import, and all of its tags are among them."""


class NumberingSelector:
    """Compares a file's labels, under each numbering that the project has had, with the lines' past tags."""

    def __init__(self, db: Database, numberings: Sequence[Numbering], has_dictionary: bool, notes: list[str]) -> None:
        """`numberings` are latest first. Messages for the user are appended to `notes`."""
        self._db = db
        self._numberings = numberings
        self._has_dictionary = has_dictionary
        self._notes = notes

    @cached_property
    def _tags_by_line(self) -> dict[str, list[_PastTag]]:
        tags_by_line = defaultdict(list)
        for row in judgement_table.get_judgement_rows(self._db, None):
            if row.senses:
                action_id, _, _ = row.id.rpartition(".")
                identities = frozenset(list_chosen_identities(row.tag.senses))
                import_key = (action_id, row.annotator) if row.origin == IMPORTED else None
                tags_by_line[row.line_id].append(_PastTag(identities, import_key))
        return dict(tags_by_line)

    @cached_property
    def _tag_count_by_import(self) -> Counter[_ImportKey | None]:
        return Counter(tag.import_key for tags in self._tags_by_line.values() for tag in tags)

    def _look_up_labels(self, labels: Sequence[ImportedLabel], entry: Sequence[Sense]) -> dict[str, Sense]:
        """Return the sense of `entry` that each sense id or number in `labels` denotes, if any."""
        sense_by_id = {sense.id: sense for sense in entry}
        numbered_ids = list_numbered_ids(entry)
        senses = {}
        for name, is_id in sorted({(name, label.has_exact_ids) for label in labels for name in label.senses}):
            allow_numbers = self._has_dictionary and not is_id
            [sense_id] = parse_sense_ids([name], numbered_ids, self._has_dictionary, allow_numbers)
            if sense_id in sense_by_id:
                senses[name] = sense_by_id[sense_id]
        return senses

    def _interpret_rows(self, rows: Sequence[tuple[str, ImportedLabel]], senses: SensesByLabel) -> _Interpretation:
        agreeing_rows = set()
        repeat_counts = Counter[_ImportKey]()
        for index, (lemma, label) in enumerate(rows):
            identities = {senses[lemma][name].identity if name in senses[lemma] else name for name in label.senses}
            for tag in self._tags_by_line.get(label.line_id, ()):
                if tag.identities == identities:
                    agreeing_rows.add(index)
                    if tag.import_key:
                        repeat_counts[tag.import_key] += 1
        repeated_count = sum(count for key, count in repeat_counts.items() if count >= self._tag_count_by_import[key])
        return _Interpretation(senses, agreeing_rows, repeats_import=2 * repeated_count > len(rows))

    def _list_distinct_meanings(
        self, labels_by_lemma: Mapping[str, Sequence[ImportedLabel]]
    ) -> tuple[list[SensesByLabel], list[str]]:
        """Return the labels' current senses and each different set of former ones, and the lemmas that differ."""
        entries = {lemma: sense_table.get_lemma_senses(self._db, lemma) for lemma in labels_by_lemma}
        current_senses = {lemma: self._look_up_labels(labels_by_lemma[lemma], entries[lemma]) for lemma in entries}
        senses_by_changes: dict[frozenset[tuple[str, str, str]], SensesByLabel] = {frozenset(): current_senses}
        for numbering in self._numberings:
            senses = dict(current_senses)
            changes = set()
            for lemma in entries.keys() & numbering.keys():
                former_senses = self._look_up_labels(labels_by_lemma[lemma], numbering[lemma])
                senses[lemma] = current_senses[lemma] | former_senses
                for name, sense in former_senses.items():
                    if (find_successor(sense, entries[lemma]) or sense) != current_senses[lemma].get(name):
                        changes.add((lemma, name, sense.identity))
            senses_by_changes.setdefault(frozenset(changes), senses)
        changed_lemmas = {lemma for changes in senses_by_changes for lemma, _, _ in changes}
        return list(senses_by_changes.values()), sorted(changed_lemmas)

    def select_senses(
        self, file: ImportedFile, labels_by_lemma: Mapping[str, Sequence[ImportedLabel]]
    ) -> SensesByLabel:
        """Return the former senses that the labels of `file` denote, or nothing if it uses the current ids."""
        meanings, changed_lemmas = self._list_distinct_meanings(labels_by_lemma)
        if not changed_lemmas:
            return {}
        rows = [(lemma, label) for lemma, labels in labels_by_lemma.items() for label in labels if label.senses]
        # A numbering that has ids which the others lack is the default.
        interpretations = [self._interpret_rows(rows, senses) for senses in meanings]
        interpretations.sort(key=lambda interpretation: -sum(map(len, interpretation.senses.values())))

        repeats = [interpretation for interpretation in interpretations if interpretation.repeats_import]
        if repeats:
            selected = max(repeats, key=lambda interpretation: len(interpretation.agreeing_rows))
            is_certain = True
        else:
            informative_rows = numbering_evidence.select_informative_rows((lemma, row.senses) for lemma, row in rows)
            evidence = [interpretation.agreeing_rows & informative_rows for interpretation in interpretations]
            selected_index, is_certain = numbering_evidence.select_numbering(evidence)
            selected = interpretations[selected_index]

        cause = f"The senses of {format_truncated_list(changed_lemmas)} were renumbered in this project."
        if selected.senses is not meanings[0]:
            reason = "repeats an earlier import" if repeats else "fits the earlier ids better"
            self._notes.append(
                f"{cause} {file.base_name} {reason}, so it was read with the earlier ids. "
                f"If it uses the current ids, {_REMEDY.format('the current dictionary')}"
            )
            return {lemma: selected.senses[lemma] for lemma in changed_lemmas}
        if not is_certain:
            self._notes.append(
                f"{cause} {file.base_name} has no glosses, and was read with the current ids. If it uses the earlier "
                f"ids, its tags are now wrong: {_REMEDY.format('the earlier dictionary')}"
            )
        return {}
