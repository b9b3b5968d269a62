"""Inter-annotator agreement of a project: the object that `Project.agreement` returns."""

from functools import cached_property
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.collaboration.methods.agreement_measures import build_agreement_report
from sensetag.collaboration.methods.confusion import build_confusion_matrix, find_best_merges
from sensetag.collaboration.methods.dawid_skene import compute_pooled_reliability, fit_dawid_skene
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.collaboration.records import AgreementReport, AnnotatorReliability, ConfusionMatrix, SenseMerge
from sensetag.errors import SensetagError
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, map_over_lemmas, resolve_lemma
from sensetag.records.formatting import format_percent
from sensetag.records.lexicon import ESCAPES, Sense, build_parent_map, list_selectable_senses
from sensetag.store.tables import judgement_table, sample_table, sense_table

_MAX_MERGES_PER_LEMMA = 3
_ESCAPE_LETTERS = {escape: escape if len(escape) == 1 else "X" for escape in ESCAPES}


class _RatedLemma(NamedTuple):
    ratings: LemmaRatings
    senses: list[Sense]


class AgreementStudy:
    """Agreement on a snapshot of the tags, taken at construction. Each property is computed on first access.

    Args:
        workspace: The open project.
        coarse: Whether to replace each sense with its root ancestor.
        progress: The callback that reports progress while the tags are read.
    """

    def __init__(self, workspace: Workspace, coarse: bool, progress: Progress) -> None:
        def read_lemma(db: Database, lemma: str) -> _RatedLemma:
            senses = sense_table.get_lemma_senses(db, lemma)
            parents = build_parent_map(senses) if coarse else None
            ratings = LemmaRatings(lemma, judgement_table.get_rating_rows(db, lemma), parents)
            return _RatedLemma(ratings=ratings, senses=list_selectable_senses(senses))

        self._workspace = workspace
        self._ratings_by_lemma: dict[str, LemmaRatings] = {}
        self._senses_by_lemma: dict[str, list[Sense]] = {}
        for ratings, senses in map_over_lemmas(workspace, read_lemma, None, progress):
            if ratings.line_ids:
                self._ratings_by_lemma[ratings.lemma] = ratings
                self._senses_by_lemma[ratings.lemma] = senses
        with workspace.read_transaction() as db:
            cell_by_lemma = sample_table.get_cell_by_lemma(db)
        self._cell_by_lemma = {lemma: cell for lemma, cell in cell_by_lemma.items() if cell}

    @cached_property
    def report(self) -> AgreementReport:
        """Return agreement overall, and by cell, lemma, annotator pair and origin."""
        return build_agreement_report(list(self._ratings_by_lemma.values()), self._cell_by_lemma)

    @cached_property
    def merges(self) -> list[SenseMerge]:
        """Return up to three sense merges per lemma, in descending order of the gain in observed agreement."""
        merges = []
        for ratings in self._ratings_by_lemma.values():
            merges.extend(find_best_merges(ratings, _MAX_MERGES_PER_LEMMA))
        return sorted(merges, key=lambda merge: (merge.before - merge.after, merge.lemma))

    @cached_property
    def reliability(self) -> list[AnnotatorReliability]:
        """Return Dawid–Skene accuracy estimates, highest first, from the lemmas with three or more annotators."""
        return compute_pooled_reliability(fit_dawid_skene(ratings) for ratings in self._ratings_by_lemma.values())

    def confusion(self, written: str) -> ConfusionMatrix:
        """Return a lemma's confusion matrix, with its senses in entry order.

        Args:
            written: The lemma, such as `bank.n`, or `bank` if that is unambiguous.

        Raises:
            SensetagError: The lemma is unknown, or none of its lines has two labels.
        """
        with self._workspace.read_transaction() as db:
            lemma = resolve_lemma(db, written)
        if lemma not in self._ratings_by_lemma:
            raise SensetagError(f"No line of {lemma} has been tagged twice yet.")
        sense_order = list(self.get_sense_numbers(lemma))
        return build_confusion_matrix(self._ratings_by_lemma[lemma], sense_order)

    def describe(self, merge: SenseMerge) -> str:
        """Return a sentence that states the effect of a merge on observed agreement.

        Args:
            merge: An element of `merges`.
        """
        sense_numbers = self.get_sense_numbers(merge.lemma)
        names = []
        for sense_id, name in self.get_sense_input_names(merge.lemma).items():
            if sense_id in (merge.first, merge.second):
                names.append(name if name == sense_numbers[sense_id] else f"“{name}”")
        first_name, second_name = names
        decimals = 1 if format_percent(merge.before) == format_percent(merge.after) else 0
        gain = f"from {format_percent(merge.before, decimals)} to {format_percent(merge.after, decimals)}"
        return f"{merge.lemma}: merging senses {first_name} and {second_name} would raise agreement {gain}"

    def get_sense_numbers(self, lemma: str) -> dict[str, str]:
        """Map each sense id to its number in the entry, and each escape to its letter.

        A parent sense that is not in the entry maps to its id.

        Args:
            lemma: A key of `report.lemmas`.
        """
        senses = self._senses_by_lemma[lemma]
        sense_numbers = {sense.id: str(position) for position, sense in enumerate(senses, start=1)}
        return self._add_unlisted_senses(lemma, sense_numbers | _ESCAPE_LETTERS)

    def get_sense_input_names(self, lemma: str) -> dict[str, str]:
        """Map each sense id to the name that commands accept: its number, or its id if any id is numeric.

        Args:
            lemma: A key of `report.lemmas`.
        """
        sense_numbers = self.get_sense_numbers(lemma)
        if any(sense_id.isdecimal() for sense_id in sense_numbers):
            return {sense_id: _ESCAPE_LETTERS.get(sense_id, sense_id) for sense_id in sense_numbers}
        return sense_numbers

    def get_sense_labels(self, lemma: str) -> dict[str, str]:
        """Map each sense id and escape to its display label.

        Args:
            lemma: A key of `report.lemmas`.
        """
        labels = {sense.id: sense.label for sense in self._senses_by_lemma[lemma]}
        return self._add_unlisted_senses(lemma, labels | ESCAPES)

    def _add_unlisted_senses(self, lemma: str, names: dict[str, str]) -> dict[str, str]:
        """Return `names`, extended so that any other sense in use maps to its id."""
        used_ids = self._ratings_by_lemma[lemma].senses
        return names | {sense_id: sense_id for sense_id in used_ids if sense_id not in names}
