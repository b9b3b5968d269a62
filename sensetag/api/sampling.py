"""The methods of `Project` that design and draw the sample."""

from pathlib import Path
from typing import Any

from sensetag.api.base import ProjectBase
from sensetag.files.protected_paths import track_inputs
from sensetag.files.sources import FileName
from sensetag.progress import Progress, ignore_progress
from sensetag.project.backup import try_create_backup
from sensetag.records.sampling import (
    EXCLUDE,
    PIN,
    RELEASE,
    REPLACE,
    CellProgress,
    FilledGrid,
    SamplingOverride,
    SamplingRound,
)
from sensetag.records.scheme import SchemeSpec
from sensetag.sampling.records import Sample


class SamplingMixin(ProjectBase):
    """Stratify the lexicon by frequency and polysemy, and draw lemmas and lines from it."""

    def grid(self, scheme: SchemeSpec = None) -> FilledGrid:
        """Return a scheme's cells, each with its lemmas and its quota.

        Args:
            scheme: A `Scheme`, a TOML file, `kilgarriff-1997` or `scaled`. None selects the project's scheme.
        """
        from sensetag.sampling.sample_design import load_filled_grid

        return load_filled_grid(self._workspace, scheme)

    def revise_scheme(self, scheme: SchemeSpec = None, **changes: Any) -> FilledGrid:
        """Apply changes to a scheme, and store it as the project's scheme. Nothing is drawn.

        Args:
            scheme: The scheme to start from, as for `grid`.
            **changes: Any of these keys. A setting that is omitted or None is unchanged.
                `where`: Metadata (field, value) pairs that select the subcorpus to sample.
                `spread`: A metadata field across which lines are drawn evenly. An empty string clears it.
                `skip_duplicates`: Whether duplicate lines are skipped.
                `reserves`: The proportion of extra lines to draw as reserves.
                `classes`: The word classes, each of which gets a grid.
                `bands`: The numbers of frequency bands and polysemy bands, as a pair.
                `frequency_by`: Whether frequency bands are defined by `rank` or by `count`.
                `grid`: The index of the one grid that `bands` and `frequency_by` apply to.
                `lemmas`: The budget in lemmas, from which quotas are proposed.
                `lines`: The budget in lines.
                `hours`: The budget in hours, instead of `lines`.
                `lines_per_hour`: The tagging rate that converts `hours` to lines.
        """
        from sensetag.sampling.sample_design import SchemeRevision, revise_project_scheme

        return revise_project_scheme(self._workspace, scheme, SchemeRevision(**changes))

    def save_scheme(self, path: FileName, scheme: SchemeSpec = None) -> None:
        """Write a scheme as TOML.

        Args:
            path: The output file.
            scheme: The scheme, as for `grid`.
        """
        from sensetag.sampling.sample_design import write_scheme

        with track_inputs():
            write_scheme(self.grid(scheme).scheme, Path(path))

    def sample(
        self,
        seed: int | None = None,
        scheme: SchemeSpec = None,
        *,
        top_up: bool = False,
        progress: Progress = ignore_progress,
    ) -> Sample:
        """Draw lemmas, then their lines. Every tag is kept, and an earlier lemma stays only if it has been worked on.

        Args:
            seed: The random seed. The default is the last seed used, or 1.
            scheme: The scheme, as for `grid`.
            top_up: Keep all earlier lemmas, and add the lemmas and lines that the scheme's quotas still require.
            progress: The progress callback.
        """
        from sensetag.sampling.sample_rounds import draw_sample

        try_create_backup(self._workspace, "draw")
        return draw_sample(self._workspace, seed, scheme, top_up, progress)

    def pin(self, lemma: str, reason: str, *, progress: Progress = ignore_progress) -> Sample | None:
        """Add a lemma to the sample, outside the quotas and marked as not random.

        Args:
            lemma: The lemma, such as `bank.n`.
            reason: The reason to record in the sampling log.
            progress: The progress callback.

        Returns:
            The updated sample, or None before the first draw.
        """
        return self._apply_override(PIN, lemma, reason, progress)

    def exclude(self, lemma: str, reason: str, *, progress: Progress = ignore_progress) -> Sample | None:
        """Exclude a lemma from this sample and later ones.

        Args:
            lemma: The lemma, such as `bank.n`.
            reason: The reason to record in the sampling log.
            progress: The progress callback.

        Returns:
            The updated sample, or None before the first draw.
        """
        return self._apply_override(EXCLUDE, lemma, reason, progress)

    def replace(self, lemma: str, reason: str, *, progress: Progress = ignore_progress) -> Sample | None:
        """Exclude a drawn lemma, draw another from its cell, and return the updated sample.

        Args:
            lemma: The lemma, such as `bank.n`.
            reason: The reason to record in the sampling log.
            progress: The progress callback.
        """
        return self._apply_override(REPLACE, lemma, reason, progress)

    def release(self, lemma: str, reason: str, *, progress: Progress = ignore_progress) -> Sample | None:
        """Make a pinned or excluded lemma subject to random selection again.

        Args:
            lemma: The lemma, such as `bank.n`.
            reason: The reason to record in the sampling log.
            progress: The progress callback.

        Returns:
            The updated sample, or None before the first draw.
        """
        return self._apply_override(RELEASE, lemma, reason, progress)

    def rounds(self) -> list[SamplingRound]:
        """Return the sample after each draw, top-up and override, with its lemmas' inclusion probabilities."""
        from sensetag.sampling.sample_rounds import get_sampling_log

        sampling_rounds, _ = get_sampling_log(self._workspace)
        return sampling_rounds

    def choices(self) -> list[SamplingOverride]:
        """Return the log of pins, exclusions, replacements and releases."""
        from sensetag.sampling.sample_rounds import get_sampling_log

        _, overrides = get_sampling_log(self._workspace)
        return overrides

    def get_lemma_states(self) -> dict[str, str]:
        """Return `drawn`, `pinned` or `excluded` for each lemma that is in one of those states."""
        from sensetag.sampling.sample_rounds import get_lemma_states

        return get_lemma_states(self._workspace)

    def multiwords(self) -> list[str]:
        """Return the dictionary's multiword lemmas that occur in the corpus, such as `take_place.v`."""
        from sensetag.sampling.lexicon import list_multiwords

        return list_multiwords(self._workspace)

    def board(self, scheme: SchemeSpec = None, *, progress: Progress = ignore_progress) -> dict[str, CellProgress]:
        """Return the progress, agreement and dominance of each cell that has lemmas in the project, by cell name.

        Args:
            scheme: The scheme, as for `grid`.
            progress: The progress callback.
        """
        from sensetag.dominance.cell_progress import compute_cell_progress

        return compute_cell_progress(self._workspace, scheme, progress)

    def _apply_override(self, kind: str, lemma: str, reason: str, progress: Progress) -> Sample | None:
        from sensetag.sampling.sample_rounds import apply_lemma_choice

        return apply_lemma_choice(self._workspace, kind, lemma, reason, progress)
