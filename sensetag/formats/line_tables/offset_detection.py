"""Determine from all the rows of a table how it counts its keywords' positions."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from sensetag.formats.line_tables.offset_conventions import OffsetConvention, OffsetRow
from sensetag.formats.line_tables.word_evidence import Fit, measure_fit
from sensetag.language.segmentation import Span

_BATCH_ROW_COUNT = 200
_MIN_SCORE_PROPORTION = 0.6
_MIN_WIN_RATIO = 4
"""A convention beats another if it fits better in at least this many times as many rows as it fits worse."""
_MIN_SIMILAR_TOKEN_PROPORTION = 0.3


class ResolvedRow(NamedTuple):
    """A row's keyword under one convention. `spans` is None if the offsets are out of range."""

    spans: tuple[Span, ...] | None
    fit: Fit


class ResolvedTable(NamedTuple):
    """The keywords of all rows under one convention."""

    convention: OffsetConvention
    rows: list[ResolvedRow]

    @property
    def score(self) -> int:
        """The sum of the rows' evidence."""
        return sum(row.fit for row in self.rows)

    @property
    def is_verified(self) -> bool:
        """Whether at least half of the rows have whole words. Any token is a word, so tokens need more evidence."""
        if 2 * sum(row.fit > Fit.NONE for row in self.rows) < len(self.rows):
            return False
        has_checked_boundaries = self.convention.unit not in ("tokens", "words") and self.convention.end != "no-end"
        similar_count = sum(row.fit > Fit.WHOLE_WORDS for row in self.rows)
        return has_checked_boundaries or similar_count >= _MIN_SIMILAR_TOKEN_PROPORTION * len(self.rows)


def rank_conventions(rows: Sequence[OffsetRow], conventions: Sequence[OffsetConvention]) -> list[ResolvedTable]:
    """Return the convention that fits `rows` best, followed by any that gives other keywords and is not clearly worse.

    Of conventions that give the same keywords, the first is used. One that falls far behind is not evaluated further.
    """
    tables = [ResolvedTable(convention, []) for convention in conventions]
    scores = dict.fromkeys(conventions, 0)
    for batch in batched(rows, _BATCH_ROW_COUNT, strict=False):
        min_score = max(scores.values()) * _MIN_SCORE_PROPORTION
        tables = [table for table in tables if scores[table.convention] >= min_score]
        for row in batch:
            resolved_by_spans: dict[tuple[Span, ...] | None, ResolvedRow] = {None: ResolvedRow(None, Fit.NONE)}
            for table in tables:
                spans = row.resolve_spans(table.convention)
                if spans and spans not in resolved_by_spans:
                    resolved_by_spans[spans] = ResolvedRow(spans, measure_fit(row.text, spans, row.target))
                table.rows.append(resolved_by_spans[spans])
                scores[table.convention] += resolved_by_spans[spans].fit
    tables.sort(key=lambda table: -scores[table.convention])
    ranking = tables[:1]
    for table in tables[1:]:
        is_distinct = all(_has_other_keywords(table, ranked_table) for ranked_table in ranking)
        if is_distinct and not _is_clearly_better(ranking[0], table):
            ranking.append(table)
    return ranking


def _has_other_keywords(table: ResolvedTable, other_table: ResolvedTable) -> bool:
    """Return whether the tables differ in a row that either of them can read."""
    row_pairs = zip(table.rows, other_table.rows, strict=True)
    return any(row.spans != other_row.spans and (row.fit or other_row.fit) for row, other_row in row_pairs)


def _is_clearly_better(table: ResolvedTable, other_table: ResolvedTable) -> bool:
    win_count = 0
    loss_count = 0
    for row, other_row in zip(table.rows, other_table.rows, strict=True):
        win_count += row.fit > other_row.fit
        loss_count += row.fit < other_row.fit
    return win_count > 0 and win_count >= _MIN_WIN_RATIO * loss_count
