"""The commonest sense by domain, after Kilgarriff (2004), section 4.3."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sensetag.dominance.methods import domain_tests
from sensetag.dominance.records.domains import DomainBaselines, DomainChange, DomainSense, DomainStudy, DomainVerdict
from sensetag.progress import Progress, ignore_progress
from sensetag.project.methods.means import estimate_clustered_mean

FALSE_DISCOVERY_RATE = 0.05
MIN_DOCUMENTS_PER_GROUP = 10
"""A lemma is tested if its documents can be split, by domain, into two groups of at least this size."""
BACKOFF_LINE_COUNT = 5
"""The per-domain baseline adds this many lines to each domain, in the lemma's overall sense proportions."""

_PROGRESS_MESSAGE = "Comparing domains"
_PROGRESS_INTERVAL_LEMMAS = 100

type DomainLine = tuple[str, str, str]
"""(domain, document id, sense id). A plain tuple for speed, because there is one per tagged line.

A line with an empty document id counts as a separate document."""

type _DocumentKey = str | tuple[str, int]
"""A document id, or (lemma, line index) for a line without one."""


class _SenseCountTable(NamedTuple):
    """One lemma's line counts, by document and by domain."""

    sense_ids: list[str]
    domains: list[str]
    document_keys: list[_DocumentKey]
    document_counts: np.ndarray
    """Indexed by [document, sense]. Each domain's documents are contiguous."""
    domain_offsets: np.ndarray
    """The index of each domain's first document."""
    domain_sizes: np.ndarray
    """The number of documents in each domain."""
    domain_counts: np.ndarray
    """Indexed by [domain, sense]."""


class _LemmaTestResult(NamedTuple):
    """The defaults describe a lemma that has the same commonest sense in every domain."""

    p_depends: float = 1
    p_changes: float = 1
    strongest_reversal: DomainSense | None = None
    """The domain in which another sense exceeds the overall commonest sense by the largest margin."""
    line_count: int = 0


def _count_senses(lemma: str, lines: Iterable[DomainLine]) -> _SenseCountTable | None:
    """Tabulate the lines that have a domain. Return None if there are none."""
    # The line index separates lines that have no document id.
    line_counts = Counter(
        ((domain, document_id, 0 if document_id else line_index), sense_id)
        for line_index, (domain, document_id, sense_id) in enumerate(lines)
        if domain
    )
    if not line_counts:
        return None
    row_keys = sorted({row_key for row_key, _ in line_counts})
    sense_ids = sorted({sense_id for _, sense_id in line_counts})
    row_by_key = {row_key: index for index, row_key in enumerate(row_keys)}
    column_by_sense = {sense_id: index for index, sense_id in enumerate(sense_ids)}
    row_indices = [row_by_key[row_key] for row_key, _ in line_counts]
    column_indices = [column_by_sense[sense_id] for _, sense_id in line_counts]
    document_counts = np.zeros((len(row_keys), len(sense_ids)), np.int64)
    document_counts[row_indices, column_indices] = list(line_counts.values())

    size_by_domain = Counter(domain for domain, _, _ in row_keys)
    domain_sizes = np.array(list(size_by_domain.values()))
    domain_offsets = domain_sizes.cumsum() - domain_sizes
    return _SenseCountTable(
        sense_ids=sense_ids,
        domains=list(size_by_domain),
        document_keys=[document_id or (lemma, line_index) for _, document_id, line_index in row_keys],
        document_counts=document_counts,
        domain_offsets=domain_offsets,
        domain_sizes=domain_sizes,
        domain_counts=np.add.reduceat(document_counts, domain_offsets),
    )


def _find_commonest_senses(lemma: str, table: _SenseCountTable) -> Iterator[DomainSense]:
    """Yield each domain's commonest sense. Ties are broken by overall frequency, and then by sense id."""
    ranked_columns = np.argsort(-table.domain_counts.sum(axis=0), kind="stable")
    ranked_sense_ids = [table.sense_ids[column] for column in ranked_columns]
    ranked_counts = table.domain_counts[:, ranked_columns].tolist()
    for domain, counts, document_count in zip(table.domains, ranked_counts, table.domain_sizes.tolist(), strict=True):
        max_count = max(counts)
        line_count = sum(counts)
        yield DomainSense(
            lemma=lemma,
            domain=domain,
            sense=ranked_sense_ids[counts.index(max_count)],
            sense_lines=max_count,
            lines=line_count,
            share=max_count / line_count,
            documents=document_count,
            tied=counts.count(max_count) > 1,
            overall=ranked_sense_ids[0],
        )


def _is_testable(table: _SenseCountTable) -> bool:
    """Return whether there are two senses, and two groups of domains with `MIN_DOCUMENTS_PER_GROUP` documents."""
    document_count = len(table.document_keys)
    if len(table.sense_ids) < 2 or document_count < 2 * MIN_DOCUMENTS_PER_GROUP:
        return False
    subset_sums = {0}
    for domain_size in table.domain_sizes.tolist():
        subset_sums |= {subset_sum + domain_size for subset_sum in subset_sums}
    max_group_size = document_count - MIN_DOCUMENTS_PER_GROUP
    return any(MIN_DOCUMENTS_PER_GROUP <= subset_sum <= max_group_size for subset_sum in subset_sums)


def _run_lemma_tests(lemma: str, table: _SenseCountTable, domain_senses: list[DomainSense]) -> _LemmaTestResult:
    """Run the dependence and reversal tests, unless every domain has the same commonest sense."""
    if len({row.sense for row in domain_senses}) == 1:
        return _LemmaTestResult()
    votes = domain_tests.count_pairwise_votes(table.document_counts, table.domain_offsets)
    overall_index = table.sense_ids.index(domain_senses[0].overall)

    def compute_margin(domain_index: int) -> float:
        sense_index = table.sense_ids.index(domain_senses[domain_index].sense)
        win_count = votes[domain_index, sense_index, overall_index]
        loss_count = votes[domain_index, overall_index, sense_index]
        return (win_count - loss_count) / np.sqrt(win_count + loss_count + 1)

    reversal_indices = [index for index, row in enumerate(domain_senses) if row.sense != row.overall]
    return _LemmaTestResult(
        p_depends=domain_tests.compute_dependence_p_value(table.document_counts, table.domain_sizes, lemma),
        p_changes=domain_tests.compute_reversal_p_value(votes),
        strongest_reversal=domain_senses[max(reversal_indices, key=compute_margin)],
        line_count=int(table.document_counts.sum()),
    )


def _select_verdict(q_depends: float, q_changes: float) -> DomainVerdict:
    """Return the strongest verdict that is significant at `FALSE_DISCOVERY_RATE`."""
    if q_changes <= FALSE_DISCOVERY_RATE:
        return DomainVerdict.CHANGES
    if q_depends <= FALSE_DISCOVERY_RATE:
        return DomainVerdict.DEPENDS
    return DomainVerdict.UNPROVEN


def _build_domain_changes(results: list[_LemmaTestResult]) -> list[DomainChange]:
    """Correct for multiple testing, and return the lemmas that have a reversal, strongest evidence first."""
    dependence_q_values = domain_tests.adjust_p_values([result.p_depends for result in results])
    reversal_q_values = domain_tests.adjust_p_values([result.p_changes for result in results])
    changes = []
    for result, q_depends, q_changes in zip(results, dependence_q_values, reversal_q_values, strict=True):
        reversal = result.strongest_reversal
        if reversal is None:
            continue
        change = DomainChange(
            lemma=reversal.lemma,
            lines=result.line_count,
            overall=reversal.overall,
            domain=reversal.domain,
            sense=reversal.sense,
            p_depends=result.p_depends,
            q_depends=q_depends,
            p_changes=result.p_changes,
            q_changes=q_changes,
            verdict=_select_verdict(q_depends, q_changes),
        )
        changes.append(change)
    changes.sort(key=lambda change: (change.verdict != DomainVerdict.CHANGES, change.p_depends, change.p_changes))
    return changes


def _score_held_out_documents(table: _SenseCountTable) -> np.ndarray:
    """Score both baselines on each document, using only the other documents' counts.

    The result has a column per document and three rows: its line count, the lines that the overall baseline
    predicts correctly, and those that the per-domain baseline predicts correctly.
    """
    counts = table.document_counts
    overall_counts = table.domain_counts.sum(axis=0) - counts
    in_domain_counts = np.repeat(table.domain_counts, table.domain_sizes, axis=0) - counts
    # Multiplying by the overall total, instead of dividing the backoff by it, keeps the comparison in integers.
    smoothed_counts = in_domain_counts * overall_counts.sum(axis=1, keepdims=True) + BACKOFF_LINE_COUNT * overall_counts
    row_indices = np.arange(len(counts))
    overall_correct = counts[row_indices, overall_counts.argmax(axis=1)]
    domain_correct = counts[row_indices, smoothed_counts.argmax(axis=1)]
    return np.array([counts.sum(axis=1), overall_correct, domain_correct])


def _compute_baselines(document_indices: list[int], lemma_scores: list[np.ndarray]) -> DomainBaselines:
    """Sum `lemma_scores` by document. `document_indices` has one element per column of their concatenation."""
    if not document_indices:
        return DomainBaselines(lines=0, documents=0, overall=None, by_domain=None, gain=None, low=None, high=None)
    document_totals = [np.bincount(document_indices, weights=row) for row in np.hstack(lemma_scores)]
    line_counts, overall_correct, domain_correct = document_totals
    line_count = int(line_counts.sum())
    gain = estimate_clustered_mean(domain_correct - overall_correct, line_counts, min_value=-1, max_value=1)
    return DomainBaselines(
        lines=line_count,
        documents=len(line_counts),
        overall=float(overall_correct.sum()) / line_count,
        by_domain=float(domain_correct.sum()) / line_count,
        gain=gain.value,
        low=gain.low,
        high=gain.high,
    )


def compute_domain_study(
    lines_by_lemma: Mapping[str, Iterable[DomainLine]], progress: Progress = ignore_progress
) -> DomainStudy:
    """Find each lemma's commonest sense per domain, test the differences and score the two baselines.

    Lines with no domain are excluded. A lemma that occurs in only one document is not scored.
    """
    all_domain_senses: list[DomainSense] = []
    test_results: list[_LemmaTestResult] = []
    index_by_document: dict[_DocumentKey, int] = {}
    document_indices: list[int] = []
    lemma_scores: list[np.ndarray] = []
    for lemma_index, lemma in enumerate(sorted(lines_by_lemma)):
        if lemma_index % _PROGRESS_INTERVAL_LEMMAS == 0:
            progress(_PROGRESS_MESSAGE, lemma_index / len(lines_by_lemma))
        table = _count_senses(lemma, lines_by_lemma[lemma])
        if table is None:
            continue
        domain_senses = list(_find_commonest_senses(lemma, table))
        all_domain_senses += domain_senses
        if _is_testable(table):
            test_results.append(_run_lemma_tests(lemma, table, domain_senses))
        if len(table.document_keys) > 1:
            for document_key in table.document_keys:
                document_index = index_by_document.setdefault(document_key, len(index_by_document))
                document_indices.append(document_index)
            lemma_scores.append(_score_held_out_documents(table))
    progress(_PROGRESS_MESSAGE, 1)
    return DomainStudy(
        senses=all_domain_senses,
        changes=_build_domain_changes(test_results),
        tested=len(test_results),
        baselines=_compute_baselines(document_indices, lemma_scores),
    )
