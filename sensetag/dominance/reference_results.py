"""The tables of Kilgarriff (2004) and the chart of a spectrum, from their reference data."""

from pathlib import Path

from sensetag.dominance import observations
from sensetag.dominance.methods import paper_tables, study_charts
from sensetag.dominance.records.paper_tables import PaperTable
from sensetag.errors import SensetagError
from sensetag.files.sources import FileName
from sensetag.formats import sense_counts
from sensetag.project.workspace import Workspace
from sensetag.records.charts import Chart


def build_paper_table(table_number: int, semcor_part: str) -> PaperTable:
    """Recompute table 1, 2 or 3 of Kilgarriff (2004). Only table 3 uses `semcor_part`."""
    if semcor_part not in sense_counts.SEMCOR_PARTS:
        expected_parts = " or ".join(sense_counts.SEMCOR_PARTS)
        raise SensetagError(f"Unknown SemCor part '{semcor_part}'; expected {expected_parts}.")
    brown = observations.load_spectrum("brown")
    bnc = observations.load_spectrum("bnc")
    match table_number:
        case 1:
            return paper_tables.build_paper_table_1(brown, bnc)
        case 2:
            return paper_tables.build_paper_table_2(brown, bnc)
        case 3:
            counts_by_lemma = sense_counts.read_semcor_sense_counts(semcor_part)
            return paper_tables.build_paper_table_3(counts_by_lemma.values(), bnc)
        case _:
            raise SensetagError(f"Unknown table number {table_number!r}; expected 1, 2 or 3.")


def load_spectrum_chart(name: FileName, workspace: Workspace | None) -> Chart:
    """Load the spectrum `name`, as `load_spectrum` does, and return its chart."""
    spectrum = observations.load_spectrum(name, workspace)
    return study_charts.build_spectrum_chart(Path(name).name, spectrum)
