"""Two hypothesis tests on a lemma's senses across domains. In both, the independent units are documents, not lines.

The dependence test has the null hypothesis that a document's commonest sense is independent of its domain.
Rejecting it shows that the domain has an effect, though possibly only on the margin by which one sense leads.

The reversal test has the null hypothesis that one sense leads everywhere: in each domain, a document is at least
as likely to use it more than any given rival sense as to use it less. Rejecting it requires far more documents.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sensetag.project.methods.seeded_random import hash_to_unit_interval

_STOPPING_EXTREME_COUNT = 20
_MIN_BATCH_SIZE = 3 * _STOPPING_EXTREME_COUNT
_MIN_PERMUTATIONS = 999
_MAX_PERMUTATIONS = 19_999
_OPERATION_BUDGET = 1_000_000
"""The target for documents times permutations, for one lemma."""


def _count_agreeing_documents(permutations: np.ndarray, domain_sizes: np.ndarray, sense_count: int) -> np.ndarray:
    """Count, for each row of `permutations`, the documents whose sense index is the commonest in their domain."""
    permutation_count = len(permutations)
    domain_count = len(domain_sizes)
    table_size = domain_count * sense_count
    domain_offsets = np.repeat(np.arange(domain_count) * sense_count, domain_sizes)
    table_offsets = table_size * np.arange(permutation_count)[:, None]
    flat_indices = permutations + domain_offsets + table_offsets
    flat_tables = np.bincount(flat_indices.ravel(), minlength=table_size * permutation_count)
    tables = flat_tables.reshape(permutation_count, domain_count, sense_count)
    return tables.max(axis=2).sum(axis=1)


def compute_dependence_p_value(document_counts: np.ndarray, domain_sizes: np.ndarray, seed: str) -> float:
    """Return the p-value of a permutation test that reassigns documents to domains.

    The statistic is the number of documents whose commonest sense is the most frequent one in their domain.
    Sampling stops once 20 permutations are as extreme, which keeps the p-value valid (sequential Monte Carlo).

    Args:
        document_counts: Line counts, indexed by [document, sense]. Each domain's documents are contiguous.
        domain_sizes: The number of documents in each domain.
        seed: Determines the permutations.
    """
    document_count = len(document_counts)
    ranked_columns = np.argsort(-document_counts.sum(axis=0), kind="stable")
    document_senses = document_counts[:, ranked_columns].argmax(axis=1)
    sense_count = document_senses.max() + 1
    observed_statistic = _count_agreeing_documents(document_senses[None], domain_sizes, sense_count)[0]

    # numpy guarantees a stable stream across versions only for RandomState.
    generator = np.random.RandomState(int(hash_to_unit_interval("domains", seed) * 2**32))
    permutation_limit = min(_MAX_PERMUTATIONS, max(_MIN_PERMUTATIONS, _OPERATION_BUDGET // document_count))
    max_batch_size = _OPERATION_BUDGET // max(document_count, len(domain_sizes) * sense_count) + 1
    permutation_count = 0
    extreme_count = 0
    while permutation_count < permutation_limit:
        doubling_size = max(_MIN_BATCH_SIZE, permutation_count)
        batch_size = min(doubling_size, permutation_limit - permutation_count, max_batch_size)
        orders = generator.random_sample((batch_size, document_count)).argsort(axis=1)
        statistics = _count_agreeing_documents(document_senses[orders], domain_sizes, sense_count)
        extreme_indices = np.flatnonzero(statistics >= observed_statistic)
        remaining_count = _STOPPING_EXTREME_COUNT - extreme_count
        if len(extreme_indices) >= remaining_count:
            stopping_index = int(extreme_indices[remaining_count - 1])
            return _STOPPING_EXTREME_COUNT / (permutation_count + stopping_index + 1)
        permutation_count += batch_size
        extreme_count += len(extreme_indices)
    return (extreme_count + 1) / (permutation_limit + 1)


@lru_cache(maxsize=1024)
def _compute_majority_distribution(vote_count: int) -> np.ndarray:
    """Return Binomial(`vote_count`, 1/2) conditioned on a strict majority. Index 0 is the smallest majority."""
    win_counts = np.arange(vote_count // 2 + 1, vote_count)
    successive_ratios = (vote_count - win_counts) / (win_counts + 1)
    weights = np.cumprod(np.append(1.0, successive_ratios))
    weights = weights[weights > 0]
    return weights / weights.sum()


def _compute_sign_test_p_value(win_counts: np.ndarray, loss_counts: np.ndarray) -> float:
    """Return the probability of at least this many votes for a rival sense, summed over the domains that it wins.

    Conditioning on those domains corrects for selecting them. Equal probabilities are the null's worst case.
    """
    probabilities = np.ones(1)
    excess_votes = 0
    for win_count, loss_count in zip(win_counts.tolist(), loss_counts.tolist(), strict=True):
        if win_count > loss_count:
            vote_count = win_count + loss_count
            smallest_majority = vote_count // 2 + 1
            probabilities = np.convolve(probabilities, _compute_majority_distribution(vote_count))
            excess_votes += win_count - smallest_majority
    return float(probabilities[excess_votes:].sum())


def count_pairwise_votes(document_counts: np.ndarray, domain_offsets: np.ndarray) -> np.ndarray:
    """Count the documents that use sense a more than sense b, indexed by [domain, a, b].

    Args:
        document_counts: Line counts, indexed by [document, sense]. Each domain's documents are contiguous.
        domain_offsets: The index of each domain's first document.
    """
    votes = []
    for counts in np.split(document_counts, domain_offsets[1:]):
        is_greater = counts[:, :, None] > counts[:, None, :]
        votes.append(is_greater.sum(axis=0))
    return np.array(votes)


def compute_reversal_p_value(votes: np.ndarray) -> float:
    """Return the p-value of an exact sign test on `votes`, the result of `count_pairwise_votes`.

    The null must be rejected for every sense, so the result is the largest of their p-values. A sense's p-value
    is that of its strongest rival, multiplied by the number of rivals.
    """
    rival_count = votes.shape[1] - 1
    domain_margins = votes - votes.transpose(0, 2, 1)
    margins = domain_margins.clip(min=0).sum(axis=0)
    max_p_value = 0.0
    for sense_index in np.argsort(margins.max(axis=0), kind="stable"):
        sense_p_value = 1.0
        for rival_index in np.argsort(-margins[:, sense_index], kind="stable"):
            if sense_p_value <= max_p_value or not margins[rival_index, sense_index]:
                break
            win_counts = votes[:, rival_index, sense_index]
            loss_counts = votes[:, sense_index, rival_index]
            rival_p_value = _compute_sign_test_p_value(win_counts, loss_counts)
            sense_p_value = min(sense_p_value, rival_count * rival_p_value)
        max_p_value = max(max_p_value, sense_p_value)
    return max_p_value


def adjust_p_values(p_values: Sequence[float]) -> list[float]:
    """Return the q-values: the lowest false discovery rate at which each test is significant.

    See Benjamini and Hochberg (1995), "Controlling the false discovery rate".
    """
    test_count = len(p_values)
    descending_order = np.argsort(p_values)[::-1]
    ranks = np.arange(test_count, 0, -1)
    scaled_p_values = np.array(p_values)[descending_order] * test_count / ranks
    q_values = np.empty(test_count)
    q_values[descending_order] = np.minimum.accumulate(scaled_p_values)
    return q_values.tolist()
