"""The algorithm that assigns lines to annotators."""

from collections import Counter, defaultdict
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from sensetag.collaboration.methods.load_balancing import AssignableLemma, assign_lines
from sensetag.records.team import AssignmentPlan


def build_untagged_lemmas(line_counts):
    lemmas = []
    for lemma_index, line_count in enumerate(line_counts):
        lemma = f"w{lemma_index}"
        line_ids = [f"{lemma}.{line_index}" for line_index in range(line_count)]
        lemmas.append(AssignableLemma(lemma=lemma, line_ids=line_ids, reserve_line_ids=[], annotators_by_line={}))
    return lemmas


def list_lemma_teams(assignments):
    annotators_by_lemma = defaultdict(set)
    for assignment in assignments:
        annotators_by_lemma[assignment.lemma].add(assignment.annotator)
    return [frozenset(annotators) for annotators in annotators_by_lemma.values()]


def test_assign_lines_does_not_round_up_floating_point_error():
    plan = AssignmentPlan(("a", "b"), "share", share=0.07)
    assert len(list(assign_lines(plan, build_untagged_lemmas([100])))) == 107


@given(
    st.lists(st.integers(1, 60), min_size=1, max_size=30),
    st.integers(2, 6),
    st.sampled_from(["twice", "share", "once"]),
)
def test_assign_lines_balances_loads_without_splitting_lemmas(line_counts, annotator_count, overlap):
    plan = AssignmentPlan(tuple("abcdef"[:annotator_count]), overlap)
    lemmas = build_untagged_lemmas(line_counts)
    assignments = list(assign_lines(plan, lemmas))
    assert len(set(assignments)) == len(assignments)
    assert len({assignment.line_id for assignment in assignments}) == sum(line_counts)
    assert all(len(team) <= 2 for team in list_lemma_teams(assignments))
    assignment_counts = Counter(assignment.annotator for assignment in assignments)
    loads = [assignment_counts[annotator] for annotator in plan.annotators]
    assert max(loads) - min(loads) <= 1.5 * max(line_counts)
    assert sorted(assign_lines(plan, lemmas[::-1])) == sorted(assignments)


def test_assign_lines_gives_every_annotator_pair_a_lemma():
    assignments = assign_lines(AssignmentPlan(tuple("abcd")), build_untagged_lemmas([40] * 12))
    assert set(list_lemma_teams(assignments)) == {frozenset(pair) for pair in combinations("abcd", 2)}
