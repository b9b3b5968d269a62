"""Select the column of a table that holds a key's senses or a system's answers.

A system's output is often a copy of an export with one more column, so the export's own `sense` column is the gold.
"""

import re
from collections.abc import Callable, Sequence

from sensetag.errors import InputError
from sensetag.formats.common.table_reader import normalize_heading
from sensetag.formats.gold.answer_tables import SENSE_HEADINGS, AnswerTable
from sensetag.records.answers import AnswerColumnError, AnswerRow

type SenseValidator = Callable[[AnswerRow], bool]
"""Returns whether a row's tags are senses of its line's lemma."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "guess", "hyp", "yhat"}
_WEAK_PREDICTION_WORDS = {"system", "sys", "model", "output", "outputs", "hypothesis", "hat"}
"""A column with one of these words may instead hold a system's name or its raw text."""
_CONFIDENCE_WORDS = {"score", "scores", "prob", "probs", "probability", "confidence", "logit", "logits"}
_KEY_WORDS = {"gold", "golden", "goldstandard", "truth", "groundtruth", "true", "expected", "actual"}
_HUMAN_WORDS = {"vote", "votes", "annotator", "annotators", "annotation", "annotations", "human", "manual", "ruling"}
_GOLD_WORDS = _KEY_WORDS | _HUMAN_WORDS | {"reference", "ref", "correct", "target", "adjudicated", "majority"}
_EXPORT_CONTEXTS = ({"left", "keyword", "right"}, {"text", "start", "end"}, {"token", "tokens", "check"})
_CONTEXT_HEADINGS = {"instance", "document", "language", "metadata", "tag origin", "spans", "token spans"}.union(
    *_EXPORT_CONTEXTS
)
_SAMPLE_ROW_COUNT = 200


def is_sense_heading(heading: str) -> bool:
    """Return whether `heading` names a column of senses, of any origin."""
    return _is_neutral_heading(heading) or _is_prediction_heading(heading) or _has_any_word(heading, _KEY_WORDS)


def has_export_columns(table: AnswerTable) -> bool:
    """Return whether `table` has the context columns of an export."""
    headings = set(map(normalize_heading, table.headings))
    return any(context_headings <= headings for context_headings in _EXPORT_CONTEXTS)


def select_key_column(table: AnswerTable) -> str:
    """Return the heading of a key's senses: a gold column, else a neutral one, else the predictions."""
    for is_candidate in (_is_key_heading, _is_neutral_heading, _is_label_heading, _is_prediction_heading):
        if headings := list(filter(is_candidate, table.headings)):
            return min(headings, key=_rank_key_heading)
    raise InputError(table.file_name, "no column is headed sense. The header row needs id, sense.")


def select_answer_column(table: AnswerTable, requested_heading: str | None, has_known_senses: SenseValidator) -> str:
    """Return the heading of a system's answers. Raises `AnswerColumnError` unless exactly one column qualifies."""
    if requested_heading is not None:
        return _resolve_heading(table, requested_heading)

    open_headings = [heading for heading in table.headings if not _is_reserved_heading(heading)]
    sense_columns = [heading for heading in open_headings if _contains_senses(table, heading, has_known_senses)]
    candidates = [heading for heading in sense_columns if _may_be_prediction_heading(heading)]
    if not candidates:
        candidates = list(filter(_is_prediction_heading, open_headings))
    if not candidates and not _has_vote_columns(table):
        candidates = [heading for heading in open_headings if heading in sense_columns or _is_neutral_heading(heading)]

    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        # An export's own column is the least likely choice.
        candidates.sort(key=lambda heading: normalize_heading(heading) == "sense")
        problem = f"the answers could be in any of the columns {', '.join(candidates)}, and one may be the gold."
        raise AnswerColumnError(table.file_name, problem, candidates)
    problem = "no column is headed prediction, and the other columns hold gold tags, annotators' tags or no senses."
    raise AnswerColumnError(table.file_name, problem, table.headings)


def _resolve_heading(table: AnswerTable, requested_heading: str) -> str:
    """Return the table's heading that equals `requested_heading` exactly, or else after normalization."""
    if requested_heading in table.headings:
        return requested_heading
    normalized_heading = normalize_heading(requested_heading)
    for heading in table.headings:
        if normalize_heading(heading) == normalized_heading:
            return heading
    if table.has_json_values and normalized_heading in SENSE_HEADINGS and "sense" in table.headings:
        return "sense"
    problem = f"no column is headed {requested_heading}. The columns are {', '.join(table.headings)}."
    raise AnswerColumnError(table.file_name, problem, table.headings)


def _contains_senses(table: AnswerTable, heading: str, has_known_senses: SenseValidator) -> bool:
    """Return whether most of a sample of the column's non-empty cells are senses of their lines' lemmas."""
    records = [record for record in table.records if record.cells.get(heading)]
    step = len(records) // _SAMPLE_ROW_COUNT + 1
    sample_records = records[::step]
    match_count = 0
    for record in sample_records:
        try:
            tags = table.parse_tags(record, heading)
        except InputError:
            continue
        match_count += has_known_senses(AnswerRow(record.line_number, record.item, record.id, tags))
    return 2 * match_count > len(sample_records)


def _has_vote_columns(table: AnswerTable) -> bool:
    """Return whether `table` is an export's file of annotators' tags, in which `sense` is one annotator's."""
    return {"annotator", "tag origin"} <= set(map(normalize_heading, table.headings))


def _has_any_word(heading: str, words: set[str]) -> bool:
    """Return whether `heading` contains any of `words`. Punctuation, digits and capital letters delimit words."""
    heading_words: Sequence[str] = _WORD.findall(heading)
    return not words.isdisjoint(map(str.lower, heading_words))


def _is_neutral_heading(heading: str) -> bool:
    return normalize_heading(heading) in SENSE_HEADINGS


def _is_label_heading(heading: str) -> bool:
    return normalize_heading(heading) in ("label", "labels")


def _is_key_heading(heading: str) -> bool:
    return _has_any_word(heading, _KEY_WORDS) and not _has_any_word(heading, _PREDICTION_WORDS | {"is"})


def _is_prediction_heading(heading: str) -> bool:
    return _has_any_word(heading, _PREDICTION_WORDS) and not _has_any_word(heading, _CONFIDENCE_WORDS)


def _may_be_prediction_heading(heading: str) -> bool:
    return _has_any_word(heading, _PREDICTION_WORDS | _WEAK_PREDICTION_WORDS)


def _is_reserved_heading(heading: str) -> bool:
    """Return whether `heading` names gold tags, a confidence or an export's context, none of which is an answer."""
    if normalize_heading(heading) in _CONTEXT_HEADINGS or _has_any_word(heading, _CONFIDENCE_WORDS):
        return True
    return _has_any_word(heading, _GOLD_WORDS) and not _has_any_word(heading, _PREDICTION_WORDS)


def _rank_key_heading(heading: str) -> int:
    """Return a sort key that follows the order of `SENSE_HEADINGS`."""
    normalized_heading = normalize_heading(heading)
    return SENSE_HEADINGS.index(normalized_heading) if normalized_heading in SENSE_HEADINGS else 0
