"""JSON objects for grids, samples and the sampling log."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.records.sampling import Cell, CellProgress, DrawnLemma, LexiconEntry, SamplingOverride, SamplingRound
    from sensetag.sampling.records import Sample


def serialize_cell(cell: Cell) -> dict[str, Any]:
    """Return the JSON object for one cell of the grid."""
    return {
        "name": cell.name,
        "lemmas": cell.lemmas,
        "tokens": cell.tokens,
        "eligible": cell.eligible,
        "quota": cell.quota,
        "lines_per_lemma": cell.lines_per_lemma,
    }


def serialize_lexicon_entry(entry: LexiconEntry) -> dict[str, Any]:
    """Return the JSON object for one lemma of a cell."""
    return {"lemma": entry.lemma, "frequency": entry.frequency, "senses": entry.senses}


def serialize_cell_progress(progress: CellProgress | None) -> dict[str, Any]:
    """Return a cell's progress. Every value is null if `progress` is None, for a cell with no sampled lemmas."""
    if progress is None:
        return dict.fromkeys(("sampled", "lines", "tagged", "doubled", "agreement", "dominance"))
    return {
        "sampled": progress.sampled,
        "lines": progress.lines,
        "tagged": progress.tagged,
        "doubled": progress.doubled,
        "agreement": progress.agreement,
        "dominance": progress.dominance,
    }


def serialize_drawn_lemma(lemma: DrawnLemma) -> dict[str, Any]:
    """Return the JSON object for one sampled lemma."""
    return {"lemma": lemma.lemma, "cell": lemma.cell, "lines": lemma.lines, "inclusion": lemma.inclusion}


def serialize_sample(sample: Sample) -> dict[str, Any]:
    """Return the JSON object for a drawn sample."""
    return {
        "seed": sample.seed,
        "lemmas": [{**serialize_drawn_lemma(lemma), "random": lemma.inclusion is not None} for lemma in sample.lemmas],
        "shortfalls": sample.shortfalls,
        "kept": sample.kept,
        "added": sample.added,
        "has_lines": sample.has_lines,
    }


def serialize_round(sampling_round: SamplingRound) -> dict[str, Any]:
    """Return the JSON object for one round of the sampling log."""
    return {
        "number": sampling_round.number,
        "kind": sampling_round.kind,
        "seed": sampling_round.seed,
        "time": sampling_round.time,
        "scheme": sampling_round.scheme.to_dict(),
        "lemmas": [serialize_drawn_lemma(lemma) for lemma in sampling_round.lemmas],
    }


def serialize_override(override: SamplingOverride) -> dict[str, Any]:
    """Return the JSON object for one pin, exclusion, replacement or release."""
    return {"lemma": override.lemma, "kind": override.kind, "reason": override.reason, "time": override.time}
