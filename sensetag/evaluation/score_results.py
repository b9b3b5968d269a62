"""The scores of systems and bounds against one gold standard."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sensetag.errors import SensetagError
from sensetag.evaluation import estimation
from sensetag.evaluation.answer_matching import SystemPredictions
from sensetag.evaluation.dispute_analysis import analyse_disputes
from sensetag.evaluation.evaluation_set import EvaluationSet
from sensetag.evaluation.gold_detection import is_copy_of_gold
from sensetag.evaluation.methods.answer_credit import AnswerScorer
from sensetag.evaluation.methods.baseline_answers import build_baseline_answers
from sensetag.evaluation.methods.disputed_lines import compute_score_range, subtract_vote_credits
from sensetag.evaluation.methods.score_charts import build_lemma_score_chart
from sensetag.evaluation.methods.score_statistics import (
    estimate_score_gain,
    estimate_score_over_lemmas,
    estimate_score_over_lines,
    run_paired_bootstrap,
)
from sensetag.evaluation.records.scores import (
    AGREEMENT_BOUND,
    FINE,
    GRAINS,
    LOWER_BOUND,
    SYSTEM,
    UPPER_BOUND,
    Answer,
    PopulationEstimates,
    PredictionError,
    RecallStatistic,
    ScoreRange,
    SystemComparison,
    SystemScore,
)
from sensetag.records.charts import Chart
from sensetag.records.formatting import format_count, validate_choice
from sensetag.records.gold import COMMONEST_SENSE_BOUND, GoldTag

_TOLERANCE = 1e-9
_WEIGHT_DECIMALS = 9
_MIN_COMPLETE_WEIGHT = 0.99
"""An answer whose weights sum to less than this is reported as partial."""
_MIN_BASELINE_COVERAGE = 0.8
"""A commonest-sense baseline that answers a smaller proportion of the lines is reported as weak."""


class _LemmaTotals(NamedTuple):
    """The total credit and the line count of each lemma, by lemma index."""

    credits: np.ndarray
    line_counts: np.ndarray


class ScoringResults:
    """The scores of systems and of their bounds. Each `name` parameter accepts a system or a bound.

    Attributes:
        systems: The systems' overall scores, in descending order of recall.
        bounds: The baselines' scores, then the annotators' agreement if any line has two votes.
        notes: Caveats on the scores.
        boards: The grids, with the scored lemmas in their cells.
        homes: The cell name of each lemma that is on a grid.
    """

    def __init__(
        self, evaluation_set: EvaluationSet, predictions_by_system: Mapping[str, SystemPredictions], grain: str
    ) -> None:
        validate_choice("grain", grain, GRAINS)
        self.grain = grain
        self.part = evaluation_set.partition
        self.split = evaluation_set.split
        self.grids = list(evaluation_set.placement.grids)
        self.cell_by_lemma = dict(evaluation_set.placement.cell_by_lemma)
        self._evaluation_set = evaluation_set
        self._disputes = analyse_disputes(evaluation_set, predictions_by_system, grain)

        # One item for each lemma.
        self._lemma_names = [lemma.lemma for lemma in evaluation_set.lemmas]
        line_counts = [len(lemma.all_tags) for lemma in evaluation_set.lemmas]
        self._scorers = [AnswerScorer(evaluation_set.key.sense_maps[lemma], grain) for lemma in self._lemma_names]

        # One item for each line.
        self._lemma_indices = np.repeat(np.arange(len(self._lemma_names)), line_counts)
        self._gold_tags: list[GoldTag] = []
        for lemma in evaluation_set.lemmas:
            self._gold_tags += lemma.all_tags

        # By system or bound name. The agreement bound has only lemma totals.
        self._answers: dict[str, list[Answer]] = {}
        self._line_credits: dict[str, np.ndarray] = {}
        self._scope_masks: dict[str, np.ndarray] = {}
        self._lemma_totals: dict[str, _LemmaTotals] = {}

        self.systems = [self._score_system(name, predictions) for name, predictions in predictions_by_system.items()]
        self.systems.sort(key=lambda system: -system.recall)
        self.bounds = self._score_baselines()
        if agreement_score := self._score_agreement():
            self.bounds.append(agreement_score)
        self.notes = self._build_notes()

    @property
    def summary(self) -> str:
        """The grain, the gold standard, its size, and the number of disputed lines if it is large."""
        line_count_text = format_count(len(self._gold_tags), "line")
        lemma_count_text = format_count(len(self._lemma_names), "lemma")
        title = self._evaluation_set.title
        summary = f"{self.grain.title()}-grained, on {title}: {line_count_text} of {lemma_count_text}."
        if self._disputes.line_count:
            summary += f" {self._disputes.summary}"
        return summary

    @cached_property
    def estimates(self) -> PopulationEstimates:
        """The estimated recall of each system and baseline on the lexicon and on running text."""
        design = self._evaluation_set.design
        if design is None:
            return estimation.NO_SAMPLE_ESTIMATES
        names = [score.name for score in self.systems + self.bounds if score.kind != UPPER_BOUND]
        line_credits_by_system = {name: self._line_credits[name] for name in names if self._scope_masks[name].all()}
        return estimation.compute_accuracy_estimates(design, self._evaluation_set.lemmas, line_credits_by_system)

    def resolve_system_name(self, name: str, require_answers: bool = False) -> str:
        """Return the system or bound that matches `name` exactly, else case-insensitively, else by prefix.

        `require_answers` excludes the agreement bound, which has no answers. Raises `SensetagError` unless there is
        exactly one match.
        """
        candidates = list(self._line_credits if require_answers else self._lemma_totals)
        if name in candidates:
            return name
        folded_name = name.casefold()
        matches = [candidate for candidate in candidates if candidate.casefold() == folded_name]
        if not matches:
            matches = [candidate for candidate in candidates if candidate.casefold().startswith(folded_name)]
        if len(matches) != 1:
            raise SensetagError(
                f"The name {name} matches {len(matches)} systems; expected 1. Choose from: {', '.join(candidates)}."
            )
        return matches[0]

    def cells(self, name: str) -> dict[str, RecallStatistic]:
        """Return the recall in each grid cell that has lines, with an interval for other lemmas of that cell."""
        totals = self._lemma_totals[self.resolve_system_name(name)]
        recall_by_cell = {}
        for cell_name, indices in self._group_lemma_indices_by_cell().items():
            statistic = estimate_score_over_lemmas(totals.credits[indices], totals.line_counts[indices])
            if statistic.lines:
                recall_by_cell[cell_name] = statistic
        return recall_by_cell

    def lemmas(self, name: str) -> dict[str, RecallStatistic]:
        """Return the recall on each lemma that has lines, with an interval for other lines of that lemma."""
        totals = self._lemma_totals[self.resolve_system_name(name)]
        credits = totals.credits.tolist()
        line_counts = totals.line_counts.tolist()
        recall_by_lemma = {}
        for lemma, credit, line_count in zip(self._lemma_names, credits, line_counts, strict=True):
            if line_count:
                recall_by_lemma[lemma] = estimate_score_over_lines(credit, line_count)
        return recall_by_lemma

    def compare(self, first: str, second: str) -> SystemComparison:
        """Return the recall of `first` minus that of `second`, overall and by cell, with paired bootstrap tests."""
        first = self.resolve_system_name(first, require_answers=True)
        second = self.resolve_system_name(second, require_answers=True)
        scope_mask = self._scope_masks[first] & self._scope_masks[second]
        if not scope_mask.any():
            raise SensetagError(f"{first} and {second} answered different data sets, so they cannot be compared.")
        line_differences = (self._line_credits[first] - self._line_credits[second]) * scope_mask
        line_counts = self._count_lemma_lines(scope_mask)
        lemma_differences = np.bincount(self._lemma_indices, line_differences)
        squared_differences = np.bincount(self._lemma_indices, line_differences**2)
        gain_by_cell = {}
        for cell_name, cell_indices in self._group_lemma_indices_by_cell().items():
            if indices := [index for index in cell_indices if line_counts[index]]:
                gain_by_cell[cell_name] = estimate_score_gain(
                    lemma_differences[indices], squared_differences[indices], line_counts[indices]
                )
        has_lines = line_counts > 0
        line_differences = line_differences[scope_mask]
        return SystemComparison(
            first=first,
            second=second,
            difference=float(line_differences.mean()),
            over_lemmas=run_paired_bootstrap(lemma_differences[has_lines], line_counts[has_lines]),
            over_lines=run_paired_bootstrap(line_differences, np.ones(len(line_differences))),
            wins=int((lemma_differences > _TOLERANCE).sum()),
            losses=int((lemma_differences < -_TOLERANCE).sum()),
            cells=gain_by_cell,
            disputed=self._disputes.line_count,
            with_disputed=self._compute_difference_range(first, second, float(line_differences.sum())),
        )

    def wrong(self, name: str) -> list[PredictionError]:
        """Return the lines on which the system got less than full credit, including unanswered lines."""
        name = self.resolve_system_name(name, require_answers=True)
        answers = self._answers[name]
        line_credits = self._line_credits[name]
        errors = []
        for line_index in np.flatnonzero(self._scope_masks[name] & (line_credits < 1 - _TOLERANCE)).tolist():
            gold_tag = self._gold_tags[line_index]
            error = PredictionError(
                lemma=self._lemma_names[self._lemma_indices[line_index]],
                id=gold_tag.id,
                gold=gold_tag.senses,
                answer=answers[line_index],
                credit=float(line_credits[line_index]),
            )
            errors.append(error)
        return errors

    def chart(self, name: str) -> Chart:
        """Return a chart of the system's recall on each lemma, with the commonest-sense and agreement bounds."""
        name = self.resolve_system_name(name)
        recall_by_bound = {}
        for bound_name in (COMMONEST_SENSE_BOUND, AGREEMENT_BOUND):
            if bound_name in self._lemma_totals and bound_name != name:
                recall_by_bound[bound_name] = self.lemmas(bound_name)
        return build_lemma_score_chart(name, self.lemmas(name), recall_by_bound)

    def _compute_difference_range(self, first: str, second: str, gold_difference: float) -> ScoreRange | None:
        """Return the range of the difference in recall if the disputed lines are included, or None."""
        vote_credits = self._disputes.vote_credits_by_name
        if first not in vote_credits or second not in vote_credits:
            return None
        vote_differences = subtract_vote_credits(vote_credits[first], vote_credits[second])
        return compute_score_range(gold_difference, len(self._gold_tags), vote_differences)

    def _count_lemma_lines(self, line_mask: np.ndarray) -> np.ndarray:
        return np.bincount(self._lemma_indices, line_mask).astype(int)

    def _score_system(self, name: str, predictions: SystemPredictions) -> SystemScore:
        line_ids = [tag.id for tag in self._gold_tags]
        answers = [predictions.answers.get(line_id, ()) for line_id in line_ids]
        scope_mask = np.ones(len(line_ids), bool)
        if (scope := self._evaluation_set.scope_by_system.get(name)) is not None:
            scope_mask = np.array([line_id in scope for line_id in line_ids])
        if not scope_mask.any():
            raise SensetagError(f"The data set that {name} answered has none of the scored lines. Choose another part.")
        self._record_credits(name, answers, scope_mask)

        weight_sums = []
        for answer in answers:
            weight_sums.append(sum([weight for _, weight in answer]))
        attempted_weights = np.array(weight_sums, float).round(_WEIGHT_DECIMALS)
        is_unanswered = scope_mask & (attempted_weights == 0)
        is_partial = (attempted_weights > 0) & (attempted_weights < _MIN_COMPLETE_WEIGHT)
        issues = predictions.issues._replace(
            unanswered=int(is_unanswered.sum()),
            partial=int(is_partial.sum()),
            unscored=len(predictions.answers.keys() - line_ids),
        )
        score = self._build_overall_score(name, SYSTEM, attempted=float(attempted_weights.sum()))
        return score._replace(faults=issues, is_gold=is_copy_of_gold(self._evaluation_set.lemmas, predictions))

    def _score_baselines(self) -> list[SystemScore]:
        """Score each baseline that answers at least one line."""
        training_tags_by_lemma = self._evaluation_set.training_tags
        answers_by_baseline: defaultdict[str, list[Answer]] = defaultdict(list)
        for lemma, scorer in zip(self._evaluation_set.lemmas, self._scorers, strict=True):
            training_tags = None
            if training_tags_by_lemma is not None:
                training_tags = training_tags_by_lemma.get(lemma.lemma, [])
            for name, answers in build_baseline_answers(lemma, training_tags, scorer.coarse_parents).items():
                answers_by_baseline[name] += answers

        scores = []
        for name, answers in answers_by_baseline.items():
            answered_count = len(answers) - answers.count(())
            if answered_count:
                self._record_credits(name, answers, np.ones(len(answers), bool))
                scores.append(self._build_overall_score(name, LOWER_BOUND, attempted=float(answered_count)))
        return scores

    def _score_agreement(self) -> SystemScore | None:
        """Score the annotators against each other on all lines of the scored lemmas. None if no line has two votes."""
        tags_by_lemma = {lemma.lemma: lemma.all_tags for lemma in self._evaluation_set.key.lemmas}
        credits = []
        line_counts = []
        for lemma, scorer in zip(self._lemma_names, self._scorers, strict=True):
            credit, line_count = scorer.compute_agreement_credit(tags_by_lemma[lemma])
            credits.append(credit)
            line_counts.append(line_count)
        if not any(line_counts):
            return None
        self._lemma_totals[AGREEMENT_BOUND] = _LemmaTotals(credits=np.array(credits), line_counts=np.array(line_counts))
        return self._build_overall_score(AGREEMENT_BOUND, UPPER_BOUND, attempted=float(sum(line_counts)))

    def _record_credits(self, name: str, answers: list[Answer], scope_mask: np.ndarray) -> None:
        """Score one answer for each line, and store the results under `name`. Only lines in `scope_mask` count."""
        scorers = self._scorers
        lines = zip(self._lemma_indices.tolist(), answers, self._gold_tags, strict=True)
        credits = [scorers[lemma_index].compute_credit(answer, tag.senses) for lemma_index, answer, tag in lines]
        line_credits = np.array(credits, float)
        lemma_credits = np.bincount(self._lemma_indices, line_credits)
        self._answers[name] = answers
        self._line_credits[name] = line_credits
        self._scope_masks[name] = scope_mask
        self._lemma_totals[name] = _LemmaTotals(credits=lemma_credits, line_counts=self._count_lemma_lines(scope_mask))

    def _build_overall_score(self, name: str, kind: str, attempted: float) -> SystemScore:
        """Sum the lemma totals stored under `name`. With a single lemma, the interval is over its lines."""
        totals = self._lemma_totals[name]
        total_credit = float(totals.credits.sum())
        line_count = int(totals.line_counts.sum())
        if len(self._lemma_names) > 1:
            statistic = estimate_score_over_lemmas(totals.credits, totals.line_counts)
        else:
            statistic = estimate_score_over_lines(total_credit, line_count)
        precision = min(1.0, total_credit / attempted) if attempted else None
        disputed_range = None
        if vote_credits := self._disputes.vote_credits_by_name.get(name):
            disputed_range = compute_score_range(total_credit, line_count, vote_credits)
        return SystemScore(
            name=name,
            kind=kind,
            precision=precision,
            recall=min(1.0, total_credit / line_count),
            low=statistic.low,
            high=statistic.high,
            correct=total_credit,
            attempted=attempted,
            lines=line_count,
            with_disputed=disputed_range,
        )

    def _build_notes(self) -> list[str]:
        notes = [*self._evaluation_set.notes, *self._evaluation_set.placement.notes]
        if self.grain != FINE and not self._evaluation_set.is_key_coarse and not self._has_sense_hierarchy():
            notes.append(f"No sense has a parent, so {self.grain} scores are the fine ones. Give a sense map.")
        for bound in self.bounds:
            if bound.name == COMMONEST_SENSE_BOUND and bound.attempted < _MIN_BASELINE_COVERAGE * bound.lines:
                notes.append(
                    f"The commonest sense could be learned for only {bound.attempted:,.0f} of the {bound.lines:,} "
                    "lines, so it is a weak bound. Give a dictionary, whose first sense then stands in, or a key to "
                    "train on."
                )
        if self._disputes.line_count:
            notes.append(self._disputes.note)
        for system in self.systems:
            if system.is_gold:
                notes.append(
                    f"The answers of {system.name} are the gold standard itself, so its score measures nothing. "
                    "In a table, put a system's answers in a column headed prediction, or name their column."
                )
        return notes

    def _has_sense_hierarchy(self) -> bool:
        sense_maps = self._evaluation_set.key.sense_maps
        return any(any(sense_maps[lemma].parents.values()) for lemma in self._lemma_names)

    def _group_lemma_indices_by_cell(self) -> dict[str, list[int]]:
        """Return the lemma indices of each non-empty cell of every grid, by cell name."""
        index_by_lemma = {lemma: index for index, lemma in enumerate(self._lemma_names)}
        indices_by_cell = {}
        for grid in self.grids:
            for row in grid.cells:
                for cell in row:
                    scored_lemmas = [lemma for lemma in cell.lemmas if lemma in index_by_lemma]
                    indices_by_cell[cell.name] = [index_by_lemma[lemma] for lemma in scored_lemmas]
        return {cell_name: indices for cell_name, indices in indices_by_cell.items() if indices}
