"""Determine which sense ids and Senseval instance ids an answer file uses, in a project where they have changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.formats.common.safe_names import decode_sense_id
from sensetag.inventory.methods import numbering_evidence
from sensetag.project import export_history
from sensetag.records.answers import StoredAnswer
from sensetag.records.formatting import format_truncated_list
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import Sense, resolve_sense_ids
from sensetag.store.log.former_numberings import list_former_numberings
from sensetag.store.tables import sense_usage_queries

type _Entries = Mapping[str, Sequence[Sense]]
type _IdentitiesByLemma = Mapping[str, Mapping[str, str]]


class IdEdition(NamedTuple):
    """The meanings that ids had at one time. An id that it lacks has its current meaning."""

    description: str
    identities_by_lemma: _IdentitiesByLemma
    """Each sense's identity, by lemma and sense id."""
    line_ids: Mapping[str, str | None]
    """The line id by instance id. It is None for a line that the project no longer has."""


CURRENT_IDS = IdEdition("the current ids", {}, {})

type RowResolver = Callable[[IdEdition], list[StoredAnswer]]
"""Returns a system's rows as they read with the ids of one edition."""


def _list_meanings(answers: Sequence[StoredAnswer]) -> list[object]:
    return [(answer.line_id, answer.senses) for answer in answers]


class IdHistory:
    """Chooses between editions of the ids: by the ids that a file has, by its agreement with the tags, or by date."""

    def __init__(
        self, db: Database, editions: Sequence[IdEdition], lemmas: Sequence[GoldLemma], entries: _Entries
    ) -> None:
        """`editions` are in order of preference, and include `CURRENT_IDS`."""
        self._editions = editions
        self._lemma_by_line = {tag.id: lemma.lemma for lemma in lemmas for tag in lemma.all_tags}
        self._current_ids = {lemma: {sense.id for sense in entry} for lemma, entry in entries.items()}
        self._successors = {lemma: resolve_sense_ids(entry) for lemma, entry in entries.items()}
        self._line_ids_by_sense = {lemma: sense_usage_queries.get_tagged_line_ids(db, lemma) for lemma in entries}

    def _find_agreeing_rows(self, answers: Sequence[StoredAnswer]) -> set[int]:
        """Return the indexes of the answers whose first sense is in any current tag of their line."""
        indexes = set()
        for index, answer in enumerate(answers):
            lemma = self._lemma_by_line.get(answer.line_id or "")
            if lemma and answer.senses:
                identity, _ = answer.senses[0]
                sense_id = self._successors[lemma].get(identity, identity)
                if answer.line_id in self._line_ids_by_sense[lemma].get(sense_id or "", ()):
                    indexes.add(index)
        return indexes

    def _count_foreign_rows(self, answers: Sequence[StoredAnswer], edition: IdEdition) -> int:
        """Return the number of rows with a line id or a sense id that `edition` did not have."""
        row_count = 0
        for row, line_id, _ in answers:
            if row.id not in edition.line_ids and (line_id is None or (edition.line_ids and row.id != line_id)):
                row_count += 1
            elif lemma := self._lemma_by_line.get(line_id or ""):
                known_ids = edition.identities_by_lemma.get(lemma) or self._current_ids[lemma]
                row_count += any(decode_sense_id(lemma, tag) not in known_ids for tag in row.tags)
        return row_count

    def _describe_changes(self, candidates: Sequence[Sequence[StoredAnswer]]) -> str:
        """Name the lemmas in which the rows of `candidates` differ, and the kind of id that causes it."""
        lemmas: set[str] = set()
        has_moved_lines = False
        for answers in zip(*candidates, strict=True):
            if len(set(_list_meanings(answers))) > 1:
                lemmas.update(self._lemma_by_line.get(answer.line_id or "", "") for answer in answers)
                has_moved_lines |= len({answer.line_id for answer in answers}) > 1
        subject = "Senseval instance ids" if has_moved_lines else "Sense ids"
        return f"{subject} have changed in this project ({format_truncated_list(sorted(lemmas - {''}))})."

    def select_answers(self, system_name: str, resolve_rows: RowResolver) -> tuple[list[StoredAnswer], list[str]]:
        """Return the rows as read with the edition that they use, and a note unless that is certainly the current."""
        resolved_editions = [(edition, resolve_rows(edition)) for edition in self._editions]
        current_answers = next(answers for edition, answers in resolved_editions if edition is CURRENT_IDS)
        resolved_editions.sort(key=lambda pair: self._count_foreign_rows(pair[1], pair[0]))
        descriptions = []
        candidates: list[list[StoredAnswer]] = []
        for edition, answers in resolved_editions:
            if answers not in candidates:
                candidates.append(answers)
                descriptions.append(CURRENT_IDS.description if answers == current_answers else edition.description)
        if len(candidates) == 1:
            return current_answers, []

        informative_rows = numbering_evidence.select_informative_rows(
            (self._lemma_by_line.get(answer.line_id or "", answer.row.item), answer.row.tags)
            for answer in candidates[0]
        )
        evidence = [self._find_agreeing_rows(answers) & informative_rows for answers in candidates]
        index, is_certain = numbering_evidence.select_numbering(evidence)
        note = f"{self._describe_changes(candidates)} {system_name} is read with {descriptions[index]}"
        if not is_certain:
            note += (
                ", but its answers do not show which it uses. "
                "To choose, score it against the release or the key that has its ids."
            )
            return candidates[index], [note]
        if candidates[index] == current_answers:
            return current_answers, []
        return candidates[index], [f"{note}, which its answers fit best."]

    def check_stored_answers(
        self, system_name: str, stored_answers: Sequence[StoredAnswer], resolve_rows: RowResolver
    ) -> list[str]:
        """Return a warning if a stored system agrees better with the tags when it is read with another edition."""
        agreement_count = len(self._find_agreeing_rows(stored_answers))
        for edition in self._editions:
            answers = resolve_rows(edition)
            if len(self._find_agreeing_rows(answers)) > agreement_count:
                return [
                    f"{self._describe_changes([stored_answers, answers])} {system_name} keeps the meaning with which "
                    f"it was added, but would score higher with {edition.description}. If it uses those, add it "
                    "again, with the release that has them."
                ]
        return []


def _select_changed_entries(identities_by_lemma: _IdentitiesByLemma, entries: _Entries) -> _IdentitiesByLemma:
    """Return the lemmas of `identities_by_lemma` in which an id now denotes another sense, or none."""
    changed_entries = {}
    for lemma in entries.keys() & identities_by_lemma.keys():
        current_pairs = {(sense.id, sense.identity) for sense in entries[lemma]}
        if not current_pairs.issuperset(identities_by_lemma[lemma].items()):
            changed_entries[lemma] = identities_by_lemma[lemma]
    return changed_entries


def _iter_exported_editions(db: Database, lemmas: Sequence[GoldLemma], entries: _Entries) -> Iterator[IdEdition]:
    """Yield the ids of each export, latest first. One with no instance ids takes those of the latest that has any."""
    records = export_history.list_exports(db)
    line_ids_by_key: dict[str, Mapping[str, str | None]] = {}
    for record in records:
        if record.instances_key and record.instances_key not in line_ids_by_key:
            line_ids = export_history.resolve_exported_instances(db, record)
            has_moved = any(line_ids.get(tag.instance, tag.id) != tag.id for lemma in lemmas for tag in lemma.all_tags)
            instance_by_line = {tag.id: tag.instance for lemma in lemmas for tag in lemma.all_tags}
            has_moved |= any(instance_by_line.get(line_id or "", key) != key for key, line_id in line_ids.items())
            line_ids_by_key[record.instances_key] = line_ids if has_moved else {}
    latest_line_ids = next(iter(line_ids_by_key.values()), {})

    identities_by_key = {}
    for index, record in enumerate(records):
        if record.tags_key not in identities_by_key:
            identities = export_history.get_exported_tags(db, record).identities_by_lemma
            identities_by_key[record.tags_key] = _select_changed_entries(identities, entries)
        description = "the ids of an earlier export" if index else "the ids of the latest export"
        moved_line_ids = line_ids_by_key.get(record.instances_key, latest_line_ids)
        yield IdEdition(description, identities_by_key[record.tags_key], moved_line_ids)


def _iter_logged_editions(db: Database, entries: _Entries) -> Iterator[IdEdition]:
    """Yield the sense ids before each renumbering, latest first. An export with no record has one of these."""
    for numbering in list_former_numberings(db):
        identities_by_lemma = {}
        for lemma in entries.keys() & numbering.keys():
            identities_by_lemma[lemma] = {
                sense.id: (numbering_evidence.find_successor(sense, entries[lemma]) or sense).identity
                for sense in numbering[lemma]
            }
        yield IdEdition("the earlier ids", _select_changed_entries(identities_by_lemma, entries), {})


def read_id_history(db: Database, lemmas: Sequence[GoldLemma], entries: _Entries) -> IdHistory | None:
    """Return the editions of the ids of `lemmas`, whose current entries are `entries`, or None if there is only one."""
    editions: list[IdEdition] = []
    for edition in (*_iter_exported_editions(db, lemmas, entries), CURRENT_IDS, *_iter_logged_editions(db, entries)):
        if not edition.identities_by_lemma and not edition.line_ids:
            editions.append(CURRENT_IDS)
        else:
            editions.append(edition)
    distinct_editions: list[IdEdition] = []
    for edition in editions:
        meanings = (edition.identities_by_lemma, edition.line_ids)
        if all(meanings != (other.identities_by_lemma, other.line_ids) for other in distinct_editions):
            distinct_editions.append(edition)
    return IdHistory(db, distinct_editions, lemmas, entries) if len(distinct_editions) > 1 else None
