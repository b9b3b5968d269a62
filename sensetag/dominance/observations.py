"""The inputs of a dominance analysis: a frequency spectrum, and the random sample of each lemma's lines."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.annotation import completion, line_annotations
from sensetag.dominance.methods import dominance_model
from sensetag.dominance.methods.random_sample import compute_random_prefix_length, select_majority_sense
from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.records.points import LemmaDominance
from sensetag.errors import SensetagError
from sensetag.files.sources import FileName
from sensetag.formats import spectrum_files
from sensetag.project.workspace import Workspace
from sensetag.records.entries.phrase_senses import get_sense_phrase
from sensetag.records.lexicon import ESCAPES, NOT_THIS_LEMMA, get_sense_identities
from sensetag.records.roles import Role
from sensetag.records.tags import TYPED, Tag
from sensetag.store import settings
from sensetag.store.tables import count_queries, judgement_table, line_table, sense_table


@cache
def _read_bundled_counts(name: str) -> dict[int, int]:
    return spectrum_files.read_bundled_spectrum(name)


def _read_project_counts(workspace: Workspace) -> dict[int, int]:
    with workspace.read_transaction() as db:
        counts = settings.SPECTRUM.get_value(db)
    if not counts:
        raise SensetagError("The spectrum 'corpus' requires a corpus; this project has none. Use zipf, brown or bnc.")
    return counts


def _read_index_counts(directory: FileName) -> dict[int, int]:
    # Deferred, because the index imports pyarrow.
    from sensetag.index import corpus_index

    if not corpus_index.is_index_directory(Path(directory)):
        raise SensetagError(f"Unknown spectrum '{directory}'. Use zipf, brown, bnc or the path of a corpus index.")
    return corpus_index.CorpusIndex(Path(directory)).compute_frequency_spectrum()


def load_spectrum(name: FileName, workspace: Workspace | None = None, smoothed: bool = True) -> FrequencySpectrum:
    """Load the spectrum `name`: `zipf`, `brown`, `bnc`, `corpus` for that of `workspace`, or an index's path.

    Raises:
        SensetagError: If `name` is none of these, or is `corpus` and the project has no corpus.
    """
    match str(name).lower():
        case "zipf":
            return FrequencySpectrum(counts=None)
        case "brown" | "bnc" as bundled_name:
            counts = _read_bundled_counts(bundled_name)
        case "corpus" if workspace:
            counts = _read_project_counts(workspace)
        case _:
            counts = _read_index_counts(name)
    return FrequencySpectrum.from_counts(counts, smoothed)


class RandomLineSample(NamedTuple):
    """The tagged prefix of a lemma's lines in their random order."""

    lemma: str
    line_ids: list[str]
    labels: list[str]
    """The single sense id or escape that each line counts as. A phrase's sense counts as `NOT_THIS_LEMMA`."""
    is_finished: bool
    """Whether the prefix includes all of the lemma's lines and, for the whole team, no line awaits another tag."""

    @property
    def sense_ids(self) -> list[str]:
        """`labels` without the escapes."""
        return [label for label in self.labels if label not in ESCAPES]


def read_random_sample(db: Database, lemma: str, annotator: str | None) -> RandomLineSample:
    """Read the sample of `lemma` from the tags of `annotator`.

    If `annotator` is None, all annotators' tags are used, and a current ruling replaces the tags of its line.
    """
    tags_by_line = judgement_table.get_tags_by_line(db, lemma, annotator)
    if annotator is None and count_queries.has_tags(db, lemma, Role.LEAD):
        for line_id, (_, resolution) in line_annotations.resolve_line_verdicts(db, lemma).items():
            if resolution.is_ruled:
                tags_by_line[line_id] = [Tag(senses=resolution.senses, origin=TYPED)]
    line_ids = line_table.get_active_line_ids(db, lemma) if tags_by_line else []
    prefix_length = compute_random_prefix_length([tags_by_line.get(line_id, ()) for line_id in line_ids])
    sample_ids = line_ids[:prefix_length]
    is_finished = prefix_length == len(line_ids)
    if is_finished and line_ids and annotator is None:
        is_finished = completion.compute_lemma_completion(db, lemma).finished
    senses = sense_table.get_lemma_senses(db, lemma) if sample_ids else []
    identity_by_id = get_sense_identities(senses)
    labels = [select_majority_sense(tags_by_line[line_id], line_id, identity_by_id) for line_id in sample_ids]
    phrase_sense_ids = {sense.id for sense in senses if get_sense_phrase(sense)}
    return RandomLineSample(
        lemma=lemma,
        line_ids=sample_ids,
        labels=[NOT_THIS_LEMMA if label in phrase_sense_ids else label for label in labels],
        is_finished=is_finished,
    )


def build_dominance_point(lemma: str, line_counts: Sequence[int], is_finished: bool = True) -> LemmaDominance:
    """Build a point without a prediction from `line_counts`, the line count of each attested sense."""
    line_count = sum(line_counts)
    return LemmaDominance(
        lemma=lemma,
        lines=line_count,
        senses=len(line_counts),
        observed=max(line_counts) / line_count,
        finished=is_finished,
    )


def compute_observed_dominance(sample: RandomLineSample) -> LemmaDominance | None:
    """Return the point for `sample`, or None if no line in it has a sense."""
    line_counts = list(Counter(sample.sense_ids).values())
    if not line_counts:
        return None
    return build_dominance_point(sample.lemma, line_counts, sample.is_finished)


def add_model_predictions(
    points: Sequence[LemmaDominance], spectrum: FrequencySpectrum, ties: bool
) -> list[LemmaDominance]:
    """Return `points` with their predictions. A point that exceeds the model's limits is returned unchanged."""
    sizes = [(point.lines, point.senses) for point in points]
    supported_sizes = [size for size in sizes if dominance_model.is_within_model_limits(*size)]
    predictions = dominance_model.predict_dominance_for_sizes(spectrum, supported_sizes, ties)
    predicted_points = []
    for point, size in zip(points, sizes, strict=True):
        prediction = predictions.get(size)
        if prediction is None:
            predicted_points.append(point)
            continue
        predicted_point = point._replace(
            expected=prediction.expected, low=prediction.low, high=prediction.high, sparse=prediction.sparse
        )
        predicted_points.append(predicted_point)
    return predicted_points
