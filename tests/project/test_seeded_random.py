"""Tests of the seeded random functions that every draw depends on."""

from collections import Counter
from itertools import islice

from sensetag.project.methods.seeded_random import hash_to_unit_interval, iter_shuffled_indices


def test_seeded_functions_return_platform_independent_values():
    assert hash_to_unit_interval(1, "lemma", "bank.n") == 0.808547982913197
    assert list(islice(iter_shuffled_indices(1000, 1), 4)) == [998, 15, 513, 436]


def test_iter_shuffled_indices_is_uniform():
    permutation_counts = Counter(tuple(iter_shuffled_indices(3, seed)) for seed in range(6000))
    assert len(permutation_counts) == 6
    assert all(900 < count < 1100 for count in permutation_counts.values())
