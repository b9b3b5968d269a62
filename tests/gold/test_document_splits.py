"""Compare the split with an implementation in exact arithmetic. A release's split must never change."""

import hashlib
import random
from fractions import Fraction

import pytest

from sensetag.gold.methods.document_splits import split_gold_lines
from sensetag.records.gold import GoldLemma, GoldTag

PROPORTIONS = {"train": 53, "dev": 17, "test": 29}
LINE_COUNT_BY_LEMMA = {"a.n": 7, "b.n": 23, "c.n": 61, "d.n": 101}


def compute_expected_partitions(documents_by_lemma, seed):
    """Return each document's partition. `documents_by_lemma` has the document of each line of each lemma."""
    all_documents = [document for documents in documents_by_lemma.values() for document in documents]
    partition_by_document = {}

    def compute_sort_key(document):
        digest = hashlib.blake2b(f"{seed}\0{document}\0".encode(), digest_size=6).digest()
        return -all_documents.count(document).bit_length(), digest

    def compute_fill_level(partition, new_document):
        fill_level = 0
        for documents in documents_by_lemma.values():
            assigned_count = sum(partition_by_document.get(document) == partition for document in documents)
            assigned_proportion = Fraction(assigned_count, len(documents))
            new_proportion = Fraction(documents.count(new_document), len(documents))
            fill_level += (assigned_proportion + new_proportion / 2) * new_proportion
        return fill_level / PROPORTIONS[partition]

    for document in sorted(set(all_documents), key=compute_sort_key):
        fill_levels = {partition: compute_fill_level(partition, document) for partition in PROPORTIONS}
        partition_by_document[document] = min(fill_levels, key=fill_levels.get)
    return partition_by_document


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_split_matches_iterative_stratification_in_exact_arithmetic(seed):
    rng = random.Random(seed)
    documents_by_lemma = {}
    lemmas = []
    for lemma, line_count in LINE_COUNT_BY_LEMMA.items():
        documents_by_lemma[lemma] = [f"document {rng.randrange(40)}" for _ in range(line_count)]
        tags = [
            GoldTag(id=f"{lemma} {index}", instance="", document=document, senses=("1",), ruled=False, votes=())
            for index, document in enumerate(documents_by_lemma[lemma])
        ]
        lemmas.append(GoldLemma(lemma=lemma, senses=[], all_tags=tags))
    partition_by_document = compute_expected_partitions(documents_by_lemma, seed)
    expected = {tag.id: partition_by_document[tag.document] for lemma in lemmas for tag in lemma.all_tags}

    assert split_gold_lines(lemmas, seed, list(PROPORTIONS.values())) == expected
