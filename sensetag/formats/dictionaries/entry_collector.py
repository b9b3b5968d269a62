"""Collect and validate the senses of a dictionary that will be stored in the project."""

from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.records.answers import list_ancestors
from sensetag.records.lexicon import ESCAPES, Sense, build_parent_map


class DictionaryContent(NamedTuple):
    """The senses of each lemma, in file order."""

    entries: dict[str, list[Sense]]
    has_generated_ids: bool = False
    """True if the file has no ids, so that the senses of each lemma were numbered in order."""
    language: str = ""
    """The language of the headwords, if the file states it."""


class EntryCollector:
    """Collects senses. One with an invalid id or parent is reported to `bad_rows`."""

    def __init__(self, source: InputFile, bad_rows: BadRowLog) -> None:
        self.bad_rows = bad_rows
        self._file_name = source.name
        self._entries: dict[str, list[Sense]] = {}
        self._line_numbers: dict[tuple[str, str], int] = {}

    def add_sense(self, line_number: int, lemma: str, sense: Sense) -> None:
        """Append `sense` to the entry of `lemma`, unless its id is empty, reserved or a duplicate."""
        if not sense.id:
            self._report_sense(f"this sense of {lemma} has no id. Enter one.", line_number)
        elif sense.id in ESCAPES:
            self._report_sense(f"the id {sense.id} is kept for “{ESCAPES[sense.id]}”. Choose another.", line_number)
        elif first_line := self._line_numbers.get((lemma, sense.id)):
            problem = f"{lemma} has the id {sense.id!r} twice, on line {first_line} and line {line_number}. Change one."
            self._report_sense(problem, line_number)
        else:
            self._line_numbers[lemma, sense.id] = line_number
            self._entries.setdefault(lemma, []).append(sense)

    def get_validated_entries(self) -> dict[str, list[Sense]]:
        """Return the senses by lemma, without those whose parent is unknown or cyclic. Raise if there are none."""
        entries = {}
        for lemma, senses in self._entries.items():
            if valid_senses := self._remove_orphans(lemma, senses):
                entries[lemma] = valid_senses
        if not entries:
            raise InputError(self._file_name, "has no senses. Add a row for each sense.")
        return entries

    def _report_sense(self, problem: str, line_number: int) -> None:
        self.bad_rows.report_row(BadRowError(self._file_name, problem, line_number))

    def _remove_orphans(self, lemma: str, senses: list[Sense]) -> list[Sense]:
        """Report and remove each sense whose parent is unknown, cyclic or itself removed."""
        sense_ids = {sense.id for sense in senses}
        parent_by_id = build_parent_map(senses)
        orphan_ids = set()
        for sense_id, parent_id in parent_by_id.items():
            is_cyclic = sense_id == parent_id or sense_id in list_ancestors(parent_id, parent_by_id)
            if is_cyclic or parent_id not in sense_ids:
                problem = f"the parent {parent_id!r} is not a sense of {lemma} above this one. Correct or remove it."
                self._report_sense(problem, self._line_numbers[lemma, sense_id])
                orphan_ids.add(sense_id)
        if not orphan_ids:
            return senses
        return self._remove_orphans(lemma, [sense for sense in senses if sense.id not in orphan_ids])
