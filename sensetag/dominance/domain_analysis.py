"""Analyse the commonest sense of each lemma by domain."""

from pathlib import Path

from sqlite_utils import Database

from sensetag.dominance import observations
from sensetag.dominance.methods import domain_statistics, study_charts
from sensetag.dominance.records.domains import DomainSense, DomainStudy
from sensetag.dominance.sense_labels import read_sense_labels
from sensetag.errors import SensetagError
from sensetag.files.sources import FileName
from sensetag.formats.common import csv_writer
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, map_over_lemmas, resolve_existing_annotator, resolve_lemma
from sensetag.records.charts import Chart
from sensetag.records.lexicon import ESCAPES
from sensetag.store.tables import line_table


def list_metadata_fields(workspace: Workspace) -> list[str]:
    """Return the metadata fields whose values differ between the project's lines."""
    with workspace.read_transaction() as db:
        return line_table.get_varying_metadata_fields(db)


def serialize_domain_sense(row: DomainSense) -> dict[str, object]:
    """Return a row of the exported lexicon. The keys are its column headers."""
    return {
        "lemma": row.lemma,
        "domain": row.domain,
        "sense": row.sense,
        "sense_lines": row.sense_lines,
        "lines": row.lines,
        "share": row.share,
        "documents": row.documents,
        "tied": row.tied,
        "overall": row.overall,
    }


class DomainAnalysis:
    """Each lemma's commonest sense for each value of a metadata field.

    Attributes:
        field: The field's name, in the project's spelling.
        study: The commonest senses, the significance tests and the baseline accuracies.
    """

    def __init__(self, workspace: Workspace, field: str, annotator: str | None, progress: Progress) -> None:
        """Run the analysis on the current tags.

        Args:
            workspace: The open project.
            field: The metadata field whose values are the domains. Case is ignored.
            annotator: The annotator whose tags are counted, or None for all annotators.
            progress: Called with a message and the completed fraction.

        Raises:
            SensetagError: If `field` is absent, or has the same value on every line.
        """
        self._workspace = workspace
        self.field: str = self._resolve_field(field)
        lines_by_lemma = self._read_domain_lines(annotator, progress)
        self.study: DomainStudy = domain_statistics.compute_domain_study(lines_by_lemma, progress)

    def _resolve_field(self, requested_field: str) -> str:
        fields = list_metadata_fields(self._workspace)
        for field in fields:
            if field and field.casefold() == requested_field.casefold():
                return field
        field_list = ", ".join(fields) or "none"
        raise SensetagError(f"The lines have no field {requested_field} that varies. They have: {field_list}.")

    def _read_domain_lines(
        self, annotator: str | None, progress: Progress
    ) -> dict[str, list[domain_statistics.DomainLine]]:
        """Return each lemma's random sample, without the lines that are tagged with an escape."""
        with self._workspace.read_transaction() as db:
            annotator = resolve_existing_annotator(db, annotator)
            document_by_number = line_table.get_documents(db)

        def read_lemma(db: Database, lemma: str) -> tuple[str, list[domain_statistics.DomainLine]]:
            sample = observations.read_random_sample(db, lemma, annotator)
            document_number_by_line = line_table.get_document_numbers(db, lemma)
            lines = []
            for line_id, label in zip(sample.line_ids, sample.labels, strict=True):
                if label not in ESCAPES:
                    document = document_by_number[document_number_by_line[line_id]]
                    domain = document.metadata.get(self.field, "")
                    lines.append((domain, document.id, label))
            return lemma, lines

        return dict(map_over_lemmas(self._workspace, read_lemma, progress=progress))

    def build_chart(self, lemma: str) -> Chart:
        """Return a bar chart of the commonest sense's proportion in each domain.

        Args:
            lemma: The lemma to plot. Its word class may be omitted if it is unambiguous.
        """
        with self._workspace.read_transaction() as db:
            lemma = resolve_lemma(db, lemma)
            labels = read_sense_labels(db, lemma)
        return study_charts.build_domain_dominance_chart(lemma, self.study, self.field, labels)

    def get_sense_labels(self, lemma: str) -> dict[str, str]:
        """Return each sense's number and truncated label, by sense id.

        Args:
            lemma: A lemma, exactly as it appears in `study`.
        """
        with self._workspace.read_transaction() as db:
            labels = read_sense_labels(db, lemma)
        return {sense_id: label.text for sense_id, label in labels.items()}

    def export_lexicon(self, path: FileName, overwrite: bool = False) -> int:
        """Write each lemma's commonest sense in each domain as CSV, and return the row count.

        Args:
            path: The output file.
            overwrite: Whether to replace an existing file instead of raising an error.
        """
        rows = [serialize_domain_sense(row) for row in self.study.senses]
        csv_writer.write_csv_records(rows, Path(path), overwrite)
        return len(rows)
