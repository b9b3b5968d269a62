"""The hypothesis tests across domains, and the correction for multiple testing."""

from collections import Counter
from itertools import permutations, product
from math import comb

import numpy as np
import pytest

from sensetag.dominance.methods import domain_tests


def test_reversal_p_value_respects_the_significance_level():
    """Enumerate every outcome where the second sense leads in one domain and the senses are equal in the rest."""
    domain_sizes = (12, 9, 7)
    outcomes = []
    for win_counts in product(*(range(size + 1) for size in domain_sizes)):
        votes = []
        combination_count = 1
        for win_count, size in zip(win_counts, domain_sizes, strict=True):
            votes.append([[0, win_count], [size - win_count, 0]])
            combination_count *= comb(size, win_count)
        votes.append([[0, 0], [60, 0]])
        p_value = domain_tests.compute_reversal_p_value(np.array(votes))
        outcomes.append((p_value, combination_count / 2 ** sum(domain_sizes)))
    for level in (0.001, 0.01, 0.05):
        rejection_rate = sum(probability for p_value, probability in outcomes if p_value <= level)
        assert level / 10 < rejection_rate <= level


def count_agreeing_documents(senses):
    """Compute the test statistic for domains of 3, 4 and 1 documents."""
    domains = (senses[:3], senses[3:7], senses[7:])
    return sum(max(Counter(domain).values()) for domain in domains)


def test_dependence_p_value_approximates_the_exact_permutation_test():
    senses = (0, 0, 0, 1, 1, 1, 1, 0)
    observed = count_agreeing_documents(senses)
    exact_p_value = np.mean([count_agreeing_documents(order) >= observed for order in set(permutations(senses))])
    document_counts = np.eye(2, dtype=int)[list(senses)]
    domain_sizes = np.array([3, 4, 1])
    p_values = [domain_tests.compute_dependence_p_value(document_counts, domain_sizes, str(seed)) for seed in range(50)]
    assert np.mean(p_values) == pytest.approx(exact_p_value, rel=0.15)


def test_adjust_p_values_applies_benjamini_hochberg():
    assert domain_tests.adjust_p_values([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.16 / 3, 0.04, 0.16 / 3, 0.9])
