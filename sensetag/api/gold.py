"""The methods of `Project` that count, freeze and export the gold standard."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from sensetag.api.base import ProjectBase
from sensetag.files.sources import FileName
from sensetag.gold import gold_standard
from sensetag.gold.records import ExportReport
from sensetag.progress import Progress, ignore_progress
from sensetag.records.export import ExportOptions
from sensetag.records.gold import GoldCounts, GoldRelease


class GoldMixin(ProjectBase):
    """Derive the gold standard from tags and rulings, and export it."""

    def policy(self) -> str:
        """Return the project's gold policy: `all`, `majority` or `union`."""
        return gold_standard.get_policy(self._workspace)

    def set_policy(self, policy: str) -> None:
        """Set what is gold on lines that the lead has not ruled on.

        Args:
            policy: Agreement by `all` annotators, agreement by a `majority`, or the `union` of their tags.
        """
        gold_standard.set_policy(self._workspace, policy)

    def gold_counts(self, *, progress: Progress = ignore_progress) -> GoldCounts:
        """Count the gold lines, and the lines excluded for each reason.

        Args:
            progress: The progress callback.
        """
        return gold_standard.compute_gold_counts(self._workspace, progress)

    def counted_lines(self, kind: str, lemmas: Collection[str] | None = None) -> dict[str, list[str]]:
        """Return the ids of the lines in one of the `gold_counts`, by lemma.

        Args:
            kind: The name of the count, such as `disputed`.
            lemmas: List only these lemmas.
        """
        return gold_standard.list_lines_by_verdict(self._workspace, kind, lemmas)

    def freeze(self, name: str, *, progress: Progress = ignore_progress) -> GoldRelease:
        """Store the current gold standard as a release, whose exports are always byte-identical.

        Args:
            name: The release's name.
            progress: The progress callback.
        """
        return gold_standard.freeze_release(self._workspace, name, progress)

    def releases(self) -> list[GoldRelease]:
        """Return the frozen releases."""
        return gold_standard.list_releases(self._workspace)

    def list_export_paths(self, format: str, out: FileName, **options: Any) -> list[Path]:
        """Return the paths that `export` would write.

        Args:
            format: The export format, as for `export`.
            out: The output directory.
            **options: `release`, `policy`, `split`, `seed`, `raw`, `coarse` and `standoff`, as for `export`.
        """
        from sensetag.gold.exporting import list_export_paths

        return list_export_paths(self._workspace, format, Path(out), ExportOptions(**options))

    def list_obsolete_export_paths(self, format: str, out: FileName, **options: Any) -> list[Path]:
        """Return the files of an earlier export that `export` would delete if `overwrite` is true.

        Args:
            format: The export format, as for `export`.
            out: The output directory.
            **options: `release`, `policy`, `split`, `seed`, `raw`, `coarse` and `standoff`, as for `export`.
        """
        from sensetag.gold.earlier_exports import find_earlier_files

        return find_earlier_files(self._workspace, format, Path(out), ExportOptions(**options)).unmodified_paths

    def export(
        self,
        format: str,
        out: FileName,
        *,
        overwrite: bool = False,
        progress: Progress = ignore_progress,
        **options: Any,
    ) -> ExportReport:
        """Write the gold standard, with a manifest and a data card.

        Args:
            format: `senseval`, `unified`, `jsonl`, `parquet`, `csv`, `xlsx`, `conllu`, `wic` or `cas`.
            out: The output directory.
            overwrite: Replace existing files, and delete the unmodified files of an earlier export of the same name.
            progress: The progress callback.
            **options: Any of these keys.
                `release`: The name of a frozen release to export instead of the current gold standard.
                `policy`: A gold policy to use instead of the project's.
                `split`: The proportions of train, dev and test, or True for 80, 10 and 10. The project stores it.
                `seed`: The seed for the split and for WiC's pairs.
                `raw`: Add a file of every annotator's labels.
                `coarse`: Count each sense as its top ancestor.
                `standoff`: Omit all corpus text and dictionary text.
        """
        from sensetag.gold.exporting import export_gold_standard

        return export_gold_standard(self._workspace, format, Path(out), ExportOptions(**options), overwrite, progress)
