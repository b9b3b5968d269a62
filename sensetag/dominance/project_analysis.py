"""Compare a project's lemmas with the dominance model."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.dominance import observations
from sensetag.dominance.methods import dominance_charts, dominance_model, model_fit
from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.records.fit import ClassMean, ModelFit
from sensetag.dominance.records.points import DEFAULT_LAYERS, Layers, LemmaDominance, MonosemousLemma, MonosemyReport
from sensetag.formats import sense_counts
from sensetag.progress import Progress, ignore_progress
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.project.workspace import Workspace, map_over_lemmas, resolve_existing_annotator
from sensetag.records.charts import CHART_VIEWS, Chart
from sensetag.records.formatting import validate_choice
from sensetag.records.lexicon import NOT_THIS_LEMMA, PROPER_NAME, UNASSIGNABLE
from sensetag.store.tables import sense_table

_MIN_SEMCOR_LINES = 10
_MAX_CURVE_LINE_COUNT = 2000
_CURVE_LENGTH_STEP = 500
"""The curves' length is rounded up to a multiple of this, so that cached curves are reused as tagging proceeds."""


class _LemmaObservation(NamedTuple):
    """The results for one lemma. A field is None if the lemma does not qualify for it."""

    lemma: str
    point: LemmaDominance | None
    monosemous_lemma: MonosemousLemma | None


@lru_cache(maxsize=4)
def _load_semcor_points(spectrum: FrequencySpectrum, ties: bool) -> list[LemmaDominance]:
    points = []
    for lemma, line_counts in sense_counts.read_semcor_sense_counts("all").items():
        if sum(line_counts) >= _MIN_SEMCOR_LINES:
            points.append(observations.build_dominance_point(lemma, line_counts))
    return observations.add_model_predictions(points, spectrum, ties)


def _read_monosemous_lemma(db: Database, sample: observations.RandomLineSample) -> MonosemousLemma | None:
    """Count the unassignable lines of a lemma with exactly one dictionary sense. Return None for other lemmas.

    A line is unassignable if it is tagged U or with a sense that an annotator added.
    """
    labels = [label for label in sample.labels if label not in (PROPER_NAME, NOT_THIS_LEMMA)]
    if not labels:
        return None
    source_by_sense = sense_table.get_sense_sources(db, sample.lemma)
    dictionary_sense_count = list(source_by_sense.values()).count("dictionary")
    if dictionary_sense_count != 1:
        return None
    unassignable_count = sum(label == UNASSIGNABLE or source_by_sense[label] == "added" for label in labels)
    return MonosemousLemma(lemma=sample.lemma, lines=len(labels), unassignable=unassignable_count)


@dataclass(frozen=True)
class DominanceAnalysis:
    """An immutable snapshot of the lemmas' observed and predicted dominance.

    Later changes to tags do not affect it; `recompute_lemmas` returns an updated snapshot.
    """

    _workspace: Workspace
    _spectrum: FrequencySpectrum
    _annotator: str | None
    _ties: bool
    _point_by_lemma: Mapping[str, LemmaDominance]
    _monosemous_by_lemma: Mapping[str, MonosemousLemma]

    def _observe_lemma(self, db: Database, lemma: str) -> _LemmaObservation:
        sample = observations.read_random_sample(db, lemma, self._annotator)
        return _LemmaObservation(
            lemma=lemma,
            point=observations.compute_observed_dominance(sample),
            monosemous_lemma=_read_monosemous_lemma(db, sample),
        )

    def recompute_lemmas(
        self, lemmas: Iterable[str] | None = None, progress: Progress = ignore_progress
    ) -> DominanceAnalysis:
        """Return a new analysis in which `lemmas` are recounted from the current tags.

        Args:
            lemmas: The lemmas to recount, or None for all of the project's. Other lemmas keep their results.
            progress: Called with a message and the completed fraction.
        """
        point_by_lemma: dict[str, LemmaDominance] = {}
        monosemous_by_lemma: dict[str, MonosemousLemma] = {}
        if lemmas is not None:
            point_by_lemma.update(self._point_by_lemma)
            monosemous_by_lemma.update(self._monosemous_by_lemma)
        new_points = []
        for observation in map_over_lemmas(self._workspace, self._observe_lemma, lemmas, progress):
            point_by_lemma.pop(observation.lemma, None)
            monosemous_by_lemma.pop(observation.lemma, None)
            if observation.point:
                new_points.append(observation.point)
            if observation.monosemous_lemma:
                monosemous_by_lemma[observation.lemma] = observation.monosemous_lemma
        for point in observations.add_model_predictions(new_points, self._spectrum, self._ties):
            point_by_lemma[point.lemma] = point
        return replace(self, _point_by_lemma=point_by_lemma, _monosemous_by_lemma=monosemous_by_lemma)

    @cached_property
    def points(self) -> list[LemmaDominance]:
        """Each lemma's observed and predicted dominance, sorted by lemma."""
        return sorted(self._point_by_lemma.values())

    @property
    def fit(self) -> ModelFit:
        """The mean residual, and the proportion of lemmas inside the model's 90% band."""
        return model_fit.compute_model_fit(self.points)

    def compute_class_means(self, by_size: bool = True) -> list[ClassMean]:
        """Return the mean observed and expected dominance for each class of attested sense count.

        Args:
            by_size: Whether to subdivide each class by line count.
        """
        return model_fit.compute_class_means(self.points, by_size)

    @property
    def monosemous(self) -> MonosemyReport:
        """The rate of unassignable lines in lemmas with one dictionary sense, as in the 1997 paper's footnote 9."""
        rows = sorted(self._monosemous_by_lemma.values(), key=lambda row: (-row.unassignable, -row.lines, row.lemma))
        line_count = sum(row.lines for row in rows)
        if not line_count:
            return MonosemyReport(lemmas=rows, lines=0, unassignable=0, share=None, low=None, high=None)
        unassignable_count = sum(row.unassignable for row in rows)
        low, high = compute_wilson_interval(unassignable_count, line_count)
        return MonosemyReport(
            lemmas=rows,
            lines=line_count,
            unassignable=unassignable_count,
            share=unassignable_count / line_count,
            low=low,
            high=high,
        )

    def _compute_curves(self) -> dominance_model.DominanceCurves:
        """Compute curves that extend to the largest lemma, up to `_MAX_CURVE_LINE_COUNT` lines."""
        line_counts = [min(point.lines, _MAX_CURVE_LINE_COUNT) for point in self.points]
        max_line_count = max([dominance_charts.CURVE_LINE_COUNT, *line_counts])
        curve_length = math.ceil(max_line_count / _CURVE_LENGTH_STEP) * _CURVE_LENGTH_STEP
        max_sense_count = max(dominance_charts.MODELLED_SENSE_COUNTS)
        return dominance_model.compute_dominance_curves(self._spectrum, curve_length, max_sense_count, self._ties)

    def chart(self, view: str = "lines", layers: Layers = DEFAULT_LAYERS) -> Chart:
        """Return a chart of the lemmas against the model.

        Args:
            view: `"lines"` for dominance by line count, `"senses"` for dominance by attested sense count, or
                `"residuals"` for observed minus expected dominance by line count.
            layers: The layers to show, and optionally one class of sense count to restrict the chart to.

        Raises:
            SensetagError: If `view` is not one of these values.
        """
        validate_choice("chart", view, CHART_VIEWS)
        semcor_points = _load_semcor_points(self._spectrum, self._ties) if layers.semcor else []
        data = dominance_charts.DominanceChartData(
            points=self.points, semcor_points=semcor_points, curves=self._compute_curves()
        )
        return dominance_charts.build_dominance_chart(view, data, layers)


def analyse_dominance(
    workspace: Workspace,
    spectrum: FrequencySpectrum,
    annotator: str | None,
    ties: bool,
    lemmas: Iterable[str] | None,
    progress: Progress,
) -> DominanceAnalysis:
    """Analyse `lemmas` from the tags of `annotator`. For either parameter, None selects all."""
    with workspace.read_transaction() as db:
        annotator = resolve_existing_annotator(db, annotator)
    empty_analysis = DominanceAnalysis(
        _workspace=workspace,
        _spectrum=spectrum,
        _annotator=annotator,
        _ties=ties,
        _point_by_lemma={},
        _monosemous_by_lemma={},
    )
    return empty_analysis.recompute_lemmas(lemmas, progress)
