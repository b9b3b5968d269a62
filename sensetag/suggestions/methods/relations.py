"""Find the words that a dependency parse relates to a keyword: its head, objects, subjects and modifiers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.records.text.cues import escape_cql_literal
from sensetag.records.text.dependency_labels import GrammaticalFunction, classify_relation
from sensetag.records.text.lines import Line

_HEAD_SLOTS = {
    GrammaticalFunction.OBJECT: "object of",
    GrammaticalFunction.SUBJECT: "subject of",
    GrammaticalFunction.MODIFIER: "modifies",
}
"""The slots filled by the keyword's head, by the keyword's function."""
_DEPENDENT_SLOTS = {
    GrammaticalFunction.OBJECT: "objects",
    GrammaticalFunction.SUBJECT: "subjects",
    GrammaticalFunction.MODIFIER: "modifiers",
}
"""The slots filled by the keyword's dependents, by their function."""
RELATION_SLOTS = (*_HEAD_SLOTS.values(), *_DEPENDENT_SLOTS.values())
_CQL_LABEL = re.compile(r"[\w:]+")
"""Matches the labels that can follow `dep_` in a pattern."""

type _Collocation = tuple[str, str]
"""A slot, and the lowercased lemma that fills it."""


class SlotFiller(NamedTuple):
    """A word that fills a slot of the sketch, with the CQL pattern that matches it."""

    slot: str
    word: str
    pattern: str
    line_count: int


class _KeywordArc(NamedTuple):
    """A dependency between a keyword and another word, as a CQL pattern can test it."""

    is_keyword_dependent: bool
    word: str
    """The other word's lowercased lemma."""
    label: str


def find_recurring_relations(lines: Sequence[Line]) -> list[SlotFiller]:
    """Return each relation that occurs in at least two of `lines`."""
    line_indices_by_arc: defaultdict[_KeywordArc, set[int]] = defaultdict(set)
    arcs_by_collocation: defaultdict[_Collocation, set[_KeywordArc]] = defaultdict(set)
    for line_index, line in enumerate(lines):
        for arc, function in _iter_keyword_arcs(line):
            line_indices_by_arc[arc].add(line_index)
            if function and _CQL_LABEL.fullmatch(arc.label):
                slots = _HEAD_SLOTS if arc.is_keyword_dependent else _DEPENDENT_SLOTS
                arcs_by_collocation[slots[function], arc.word].add(arc)

    fillers = []
    for (slot, word), arcs in arcs_by_collocation.items():
        # A pattern does not test tags, so every line with one of the arcs is counted.
        line_count = len(set().union(*(line_indices_by_arc[arc] for arc in arcs)))
        if line_count > 1:
            pattern = _build_relation_pattern(slot, word, sorted(arc.label for arc in arcs))
            fillers.append(SlotFiller(slot=slot, word=word, pattern=pattern, line_count=line_count))
    return fillers


def _iter_keyword_arcs(line: Line) -> Iterator[tuple[_KeywordArc, GrammaticalFunction | None]]:
    """Yield each dependency between the keyword and another word, with the dependent's function.

    A rule matches a multiword keyword by the first and last token of each span, so only their dependencies count.
    """
    keyword_edges = {edge for start, stop in line.spans for edge in (start, stop - 1)}
    keyword_indices = line.keyword_indices
    sentence_start = 0
    for sentence in line.sentences:
        if sentence.syntax and sentence_start <= line.start < sentence_start + sentence.length:
            for token_index, (head, label) in enumerate(sentence.list_dependencies(), sentence_start):
                # `head` is 1-based within the sentence, and 0 for the root.
                head_index = sentence_start + head - 1 if head else token_index
                if token_index in keyword_edges and head_index not in keyword_indices:
                    other_index = head_index
                elif head_index in keyword_edges and token_index not in keyword_indices:
                    other_index = token_index
                else:
                    continue
                arc = _KeywordArc(other_index == head_index, line.lemmas[other_index].lower(), label)
                yield arc, classify_relation(label, line.tags[token_index], line.tags[head_index])
        sentence_start += sentence.length


def _build_relation_pattern(slot: str, word: str, labels: Sequence[str]) -> str:
    """Return a CQL pattern for a keyword that is related to `word` by any of `labels`."""
    lemma_literal = f'"{escape_cql_literal(word)}"%c'
    if slot in _HEAD_SLOTS.values():
        label_regex = "|".join(labels)
        return f'@[deprel="{label_regex}" & head_lemma={lemma_literal}]'
    conditions = " | ".join(f"dep_{label}={lemma_literal}" for label in labels)
    return f"@[{conditions}]"
