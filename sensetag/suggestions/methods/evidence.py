"""Find the words of a line that support its suggested sense."""

import numpy as np

from sensetag.suggestions.methods.keyword_contexts import KeywordContext
from sensetag.suggestions.methods.sparse_matrix import IntArray

_SMOOTHING_LINE_COUNT = 3.0
"""A word's score is smoothed as if it also occurred in this many uninformative lines."""
_MIN_SCORE = 0.03
_MAX_WORD_COUNT = 3
_DISTANCE_DECAY_EXPONENT = -0.25


def find_evidence_words(
    context: KeywordContext, row_index: int, stem_ids: IntArray, sense_weights: np.ndarray
) -> tuple[str, ...]:
    """Return up to three words of `context` that correlate with a sense in the other rows, strongest first.

    `stem_ids` is from `FeatureExtractor.build_stem_matrix`, and `context` is its row `row_index`. `sense_weights`
    is the degree to which each row has the sense. A word adjacent to the keyword is also scored on the rows that
    have it at the same offset.
    """
    keyword_column = stem_ids.shape[1] // 2
    lifts = sense_weights - sense_weights.mean()
    scores = _score_window_words(stem_ids, row_index, lifts)
    for column in (keyword_column - 1, keyword_column + 1):
        scores[column] = max(scores[column], _score_adjacent_word(stem_ids[:, column], row_index, lifts))

    left_words = context.left[-keyword_column:]
    words = [*left_words, context.keyword, *context.right[:keyword_column]]
    word_by_column = dict(enumerate(words, start=keyword_column - len(left_words)))
    word_by_stem: dict[int, str] = {}
    for column in np.argsort(-scores, kind="stable").tolist():
        word = word_by_column.get(column, "")
        if column != keyword_column and scores[column] > _MIN_SCORE and any(map(str.isalnum, word)):
            word_by_stem.setdefault(stem_ids[row_index, column], word)
    return tuple(word_by_stem.values())[:_MAX_WORD_COUNT]


def _score_window_words(stem_ids: IntArray, row_index: int, lifts: np.ndarray) -> np.ndarray:
    """Score each column of row `row_index` by the mean lift of the other rows that contain its stem."""
    row_count, column_count = stem_ids.shape
    keyword_column = column_count // 2
    line_stems = stem_ids[row_index]

    rows, columns = np.nonzero(np.isin(stem_ids, line_stems[line_stems > 0]))
    is_other_context = (rows != row_index) & (columns != keyword_column)
    packed_pairs = stem_ids[rows, columns][is_other_context] * row_count + rows[is_other_context]
    matched_stems, matched_rows = np.divmod(np.unique(packed_pairs), row_count)

    stem_count = line_stems.max() + 1
    match_counts = np.bincount(matched_stems, minlength=stem_count)[line_stems]
    lift_sums = np.bincount(matched_stems, weights=lifts[matched_rows], minlength=stem_count)[line_stems]
    # A word that occurs in most lines, such as an article, is uninformative whatever its lift.
    specificities = 1 - match_counts / row_count
    scores = lift_sums / (match_counts + _SMOOTHING_LINE_COUNT) * specificities
    distances = np.abs(np.arange(column_count) - keyword_column).clip(1)
    return scores * distances**_DISTANCE_DECAY_EXPONENT


def _score_adjacent_word(column_stems: IntArray, row_index: int, lifts: np.ndarray) -> float:
    """Return the mean lift, in excess of chance, of the other rows that have the same stem in this column."""
    has_same_stem = column_stems == column_stems[row_index]
    has_same_stem[row_index] = False
    match_count = has_same_stem.sum()
    excess_lift = lifts[has_same_stem].sum() - lifts.std() * match_count**0.5
    return excess_lift / (match_count + _SMOOTHING_LINE_COUNT)
