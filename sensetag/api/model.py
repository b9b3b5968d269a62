"""Kilgarriff's model of the dominance of the commonest sense. These functions need no project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sensetag.dominance.methods.dominance_model import (
    DominanceCurves,
    compute_dominance_curves,
    compute_dominance_distribution,
    predict_dominance,
)
from sensetag.dominance.records.paper_tables import PaperTable
from sensetag.dominance.records.points import DominancePrediction
from sensetag.files.sources import FileName
from sensetag.formats.common.csv_writer import write_csv_records
from sensetag.formats.source_tables import require_no_source_table
from sensetag.records.charts import Chart


def model(
    lines: int, senses: int, spectrum: FileName = "bnc", *, ties: bool = True, smoothed: bool = True
) -> DominancePrediction:
    """Return the expected proportion of the commonest sense, with a 90% band.

    Args:
        lines: The number of tagged lines.
        senses: The number of attested senses.
        spectrum: `zipf`, `brown`, `bnc` or a corpus index.
        ties: Include words in which two senses are equally common.
        smoothed: Smooth the spectrum.
    """
    from sensetag.dominance.observations import load_spectrum

    loaded_spectrum = load_spectrum(spectrum, None, smoothed)
    return predict_dominance(loaded_spectrum, lines, senses, ties)


def model_distribution(
    lines: int, senses: int, spectrum: FileName = "bnc", *, ties: bool = True, smoothed: bool = True
) -> list[float]:
    """Return the probability that the commonest sense has 0, 1, ..., `lines` of the lines.

    Args:
        lines: The number of tagged lines.
        senses: The number of attested senses.
        spectrum: `zipf`, `brown`, `bnc` or a corpus index.
        ties: Include words in which two senses are equally common.
        smoothed: Smooth the spectrum.
    """
    from sensetag.dominance.observations import load_spectrum

    loaded_spectrum = load_spectrum(spectrum, None, smoothed)
    return compute_dominance_distribution(loaded_spectrum, lines, senses, ties).tolist()


def model_curves(
    lines: int, senses: int, spectrum: FileName = "bnc", *, ties: bool = True, smoothed: bool = True
) -> DominanceCurves:
    """Return the predictions of `model` for every line count and sense count up to a maximum, as arrays.

    Args:
        lines: The maximum number of tagged lines.
        senses: The maximum number of attested senses.
        spectrum: `zipf`, `brown`, `bnc` or a corpus index.
        ties: Include words in which two senses are equally common.
        smoothed: Smooth the spectrum.
    """
    from sensetag.dominance.observations import load_spectrum

    loaded_spectrum = load_spectrum(spectrum, None, smoothed)
    return compute_dominance_curves(loaded_spectrum, lines, senses, ties)


def spectrum_chart(spectrum: FileName = "bnc") -> Chart:
    """Return a chart of a frequency spectrum, raw and smoothed.

    Args:
        spectrum: `zipf`, `brown`, `bnc` or a corpus index.
    """
    from sensetag.dominance.reference_results import load_spectrum_chart

    return load_spectrum_chart(spectrum, None)


def paper_table(number: int, part: str = "brown1") -> PaperTable:
    """Recompute a table of the 2004 paper, and return it with the published figures.

    Args:
        number: The table's number: 1, 2 or 3.
        part: The part of SemCor for Table 3: `brown1` or `all`.
    """
    from sensetag.dominance.reference_results import build_paper_table

    return build_paper_table(number, part)


def write_csv(rows: Sequence[Mapping[str, object]], path: FileName) -> None:
    """Write rows as CSV. Text that resembles a spreadsheet formula is escaped.

    Args:
        rows: The rows of a chart or a table, each keyed by column heading.
        path: The output file.
    """
    require_no_source_table(Path(path), list(rows[0]) if rows else [])
    write_csv_records(rows, Path(path))
