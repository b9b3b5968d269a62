"""The methods of `Project` that analyse the dominance of the commonest sense."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sensetag.api.base import ProjectBase
from sensetag.dominance.records.points import LemmaDominance
from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.records.charts import Chart

if TYPE_CHECKING:
    from sensetag.dominance.domain_analysis import DomainAnalysis
    from sensetag.dominance.lemma_study import LemmaStudy
    from sensetag.dominance.project_analysis import DominanceAnalysis


class DominanceMixin(ProjectBase):
    """Compare the project's sense distributions with the model, and across domains."""

    def analyse(
        self,
        spectrum: FileName = "bnc",
        annotator: str | None = None,
        *,
        ties: bool = True,
        smoothed: bool = True,
        lemmas: Iterable[str] | None = None,
        progress: Progress = ignore_progress,
    ) -> DominanceAnalysis:
        """Compare the lemmas with the model. The result has points, fit, class means, monosemous lemmas and charts.

        Args:
            spectrum: `zipf`, `brown`, `bnc`, a corpus index, or `corpus` for the project's own.
            annotator: Use only this annotator's tags. None uses the agreed tags.
            ties: Include, in the model, words in which two senses are equally common.
            smoothed: Smooth the spectrum.
            lemmas: Analyse only these lemmas.
            progress: The progress callback.
        """
        from sensetag.dominance.observations import load_spectrum
        from sensetag.dominance.project_analysis import analyse_dominance

        loaded_spectrum = load_spectrum(spectrum, self._workspace, smoothed)
        return analyse_dominance(self._workspace, loaded_spectrum, annotator, ties, lemmas, progress)

    def dominance(
        self,
        spectrum: FileName = "bnc",
        annotator: str | None = None,
        *,
        ties: bool = True,
        lemmas: Iterable[str] | None = None,
    ) -> list[LemmaDominance]:
        """Return the observed and expected proportion of each lemma's commonest sense.

        Args:
            spectrum: `zipf`, `brown`, `bnc`, a corpus index, or `corpus` for the project's own.
            annotator: Use only this annotator's tags. None uses the agreed tags.
            ties: Include, in the model, words in which two senses are equally common.
            lemmas: Analyse only these lemmas.
        """
        return self.analyse(spectrum, annotator, ties=ties, lemmas=lemmas).points

    def build_spectrum_chart(self, spectrum: FileName = "corpus") -> Chart:
        """Return a chart of a frequency spectrum, raw and smoothed.

        Args:
            spectrum: `zipf`, `brown`, `bnc`, a corpus index, or `corpus` for the project's own.
        """
        from sensetag.dominance.reference_results import load_spectrum_chart

        return load_spectrum_chart(spectrum, self._workspace)

    def profile(self, lemma: str, annotator: str | None = None) -> LemmaStudy:
        """Return one lemma's sense distribution, and its number of attested senses against lines read.

        Args:
            lemma: The lemma, such as `bank.n`.
            annotator: Use only this annotator's tags. None uses the agreed tags.
        """
        from sensetag.dominance.lemma_study import build_lemma_study

        return build_lemma_study(self._workspace, lemma, annotator)

    def list_metadata_fields(self) -> list[str]:
        """Return the metadata fields on which the project's lines differ."""
        from sensetag.dominance.domain_analysis import list_metadata_fields

        return list_metadata_fields(self._workspace)

    def domains(
        self, field: str = "genre", annotator: str | None = None, *, progress: Progress = ignore_progress
    ) -> DomainAnalysis:
        """Compare each lemma's commonest sense across domains.

        Args:
            field: The metadata field whose values are the domains.
            annotator: Use only this annotator's tags. None uses the agreed tags.
            progress: The progress callback.
        """
        from sensetag.dominance.domain_analysis import DomainAnalysis

        return DomainAnalysis(self._workspace, field, annotator, progress)
