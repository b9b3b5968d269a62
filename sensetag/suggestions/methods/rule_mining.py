"""Mine the pattern rules that an annotator's tags support."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sensetag.records.text.cues import CUE_WINDOW_TOKENS, Cue, CueAttribute
from sensetag.records.text.lines import Line
from sensetag.suggestions.methods.classifier import Suggestions
from sensetag.suggestions.methods.line_cues import build_cue_postings, find_function_words, is_word

_MIN_PRECISION = 0.86
"""The minimum estimated precision of an offered rule."""
_MIN_SUPPORT = 3
"""The minimum number of tagged lines that a rule must match."""
_MIN_NEW_SUPPORT = 2
"""The minimum number of those lines that no higher-ranked rule matches."""
_FUNCTION_WORD_SMOOTHING_FACTOR = 3
_MIN_MEAN_CONFIDENCE = 0.75
"""The minimum mean confidence that the classifier must give to a rule's sense on the rule's untagged matches."""


class _CueTemplate(NamedTuple):
    """A cue without its value."""

    attribute: CueAttribute
    first_offset: int
    last_offset: int

    def build_cue(self, value: str) -> Cue:
        """Return the cue that tests for `value`."""
        return Cue(self.attribute, value, self.first_offset, self.last_offset)


_KEYWORD_FORM = _CueTemplate("word", first_offset=0, last_offset=0)
_PREVIOUS_LEMMA = _CueTemplate("lemma", first_offset=-1, last_offset=-1)
_NEXT_LEMMA = _CueTemplate("lemma", first_offset=1, last_offset=1)
_SECOND_PREVIOUS_LEMMA = _CueTemplate("lemma", first_offset=-2, last_offset=-2)
_SECOND_NEXT_LEMMA = _CueTemplate("lemma", first_offset=2, last_offset=2)
_NEARBY_LEMMA = _CueTemplate("lemma", first_offset=-CUE_WINDOW_TOKENS, last_offset=CUE_WINDOW_TOKENS)
_PREVIOUS_TAG = _CueTemplate("pos", first_offset=-1, last_offset=-1)
_NEXT_TAG = _CueTemplate("pos", first_offset=1, last_offset=1)

_SMOOTHING_BY_RULE_TEMPLATE: dict[tuple[_CueTemplate, ...], float] = {
    (_PREVIOUS_LEMMA,): 0.5,
    (_NEXT_LEMMA,): 0.5,
    (_KEYWORD_FORM,): 6,
    (_NEARBY_LEMMA,): 3,
    (_SECOND_PREVIOUS_LEMMA,): 4,
    (_SECOND_NEXT_LEMMA,): 4,
    (_PREVIOUS_TAG,): 6,
    (_NEXT_TAG,): 6,
    (_KEYWORD_FORM, _NEXT_LEMMA): 1,
    (_PREVIOUS_LEMMA, _KEYWORD_FORM): 1,
    (_PREVIOUS_LEMMA, _NEXT_LEMMA): 1,
    (_SECOND_PREVIOUS_LEMMA, _PREVIOUS_LEMMA): 1,
    (_NEXT_LEMMA, _SECOND_NEXT_LEMMA): 1,
}
"""The kinds of rule, each with the smoothing of its m-estimate, in lines. Less reliable kinds have more."""


@dataclass(frozen=True)
class MinedRule:
    """A conjunction of cues that predicts a sense."""

    cues: tuple[Cue, ...]
    sense: str
    correct_count: int
    """The number of matching tagged lines that have the rule's sense."""
    incorrect_count: int
    untagged_indices: tuple[int, ...]
    """The indices of the matching untagged lines."""


class _CandidateRule(NamedTuple):
    cues: tuple[Cue, ...]
    sense: str
    smoothing: float
    line_indices: frozenset[int]


def compute_m_estimate(correct_count: int, total_count: int, prior: float, smoothing: float) -> float:
    """Return a rule's precision, shrunk towards `prior` as if by `smoothing` additional lines."""
    return (correct_count + smoothing * prior) / (total_count + smoothing)


def mine_rules(
    lines: Sequence[Line],
    labels: Mapping[int, Sequence[str]],
    suggestions: Suggestions | None = None,
    max_count: int = 12,
) -> list[MinedRule]:
    """Return up to `max_count` rules, by descending estimated precision.

    `labels` maps a line's index to its sense ids; an empty sequence counts against every rule. Each rule must be
    precise on the tagged lines that earlier rules do not match, and match an untagged line that they do not.
    With `suggestions` from the same labels, a rule is also dropped unless they support its untagged matches.
    """
    tagged_indices = set(labels)
    indices_by_sense: defaultdict[str, set[int]] = defaultdict(set)
    for line_index, sense_ids in labels.items():
        for sense_id in sense_ids:
            indices_by_sense[sense_id].add(line_index)

    def estimate_precision(candidate: _CandidateRule, evaluated_indices: set[int]) -> float:
        matches = candidate.line_indices & evaluated_indices
        sense_indices = indices_by_sense[candidate.sense]
        prior = len(sense_indices) / len(tagged_indices)
        return compute_m_estimate(len(matches & sense_indices), len(matches), prior, candidate.smoothing)

    def get_sort_key(candidate: _CandidateRule) -> tuple[float, int, int, tuple[Cue, ...]]:
        precision = estimate_precision(candidate, tagged_indices)
        return -precision, len(candidate.cues), -len(candidate.line_indices), candidate.cues

    candidates = []
    for candidate in _generate_candidates(lines, labels):
        if estimate_precision(candidate, tagged_indices) < _MIN_PRECISION:
            continue
        if suggestions is None or _is_supported_by_classifier(candidate, tagged_indices, suggestions):
            candidates.append(candidate)

    rules: list[MinedRule] = []
    covered_indices: set[int] = set()
    for candidate in sorted(candidates, key=get_sort_key):
        if len(rules) >= max_count:
            break
        new_indices = candidate.line_indices - covered_indices
        if new_indices <= tagged_indices or len(new_indices & tagged_indices) < _MIN_NEW_SUPPORT:
            continue
        if estimate_precision(candidate, tagged_indices - covered_indices) < _MIN_PRECISION:
            continue
        covered_indices |= new_indices
        correct_count = len(candidate.line_indices & indices_by_sense[candidate.sense])
        rule = MinedRule(
            cues=candidate.cues,
            sense=candidate.sense,
            correct_count=correct_count,
            incorrect_count=len(candidate.line_indices & tagged_indices) - correct_count,
            untagged_indices=tuple(sorted(candidate.line_indices - tagged_indices)),
        )
        rules.append(rule)
    return rules


def _is_supported_by_classifier(candidate: _CandidateRule, tagged_indices: set[int], suggestions: Suggestions) -> bool:
    untagged_indices = sorted(candidate.line_indices - tagged_indices)
    agreeing_indices = [index for index in untagged_indices if suggestions.senses[index] == candidate.sense]
    total_confidence = sum(suggestions.confidences[index] for index in agreeing_indices)
    return total_confidence >= _MIN_MEAN_CONFIDENCE * len(untagged_indices)


def _generate_candidates(lines: Sequence[Line], labels: Mapping[int, Sequence[str]]) -> Iterator[_CandidateRule]:
    """Yield every instance of a rule template that enough tagged lines match, with their most frequent sense."""
    cue_templates: set[_CueTemplate] = set().union(*_SMOOTHING_BY_RULE_TEMPLATE)
    postings_by_template = {template: build_cue_postings(lines, *template) for template in cue_templates}
    function_words = find_function_words(lines)

    for rule_template, base_smoothing in _SMOOTHING_BY_RULE_TEMPLATE.items():
        postings = _join_postings([postings_by_template[template] for template in rule_template])
        for values, line_indices in postings.items():
            # A useful rule also matches at least one untagged line.
            if len(line_indices) <= _MIN_SUPPORT:
                continue
            tagged_indices = [index for index in line_indices if index in labels]
            if len(tagged_indices) < _MIN_SUPPORT:
                continue
            sense_id = _find_most_frequent_sense(tagged_indices, labels)
            if sense_id is None:
                continue

            cues = tuple(map(_CueTemplate.build_cue, rule_template, values, strict=True))
            smoothing = base_smoothing
            if _has_only_function_words(cues, function_words):
                # A function word is informative only at a fixed offset adjacent to the keyword.
                if not any(cue.has_fixed_offset and abs(cue.first_offset) <= 1 for cue in cues):
                    continue
                smoothing *= _FUNCTION_WORD_SMOOTHING_FACTOR
            yield _CandidateRule(cues=cues, sense=sense_id, smoothing=smoothing, line_indices=frozenset(line_indices))


def _join_postings(cue_postings: Sequence[dict[str, list[int]]]) -> dict[tuple[str, ...], list[int]]:
    """Map each combination of the values of one or two cues to the indices of the lines that have it."""
    if len(cue_postings) == 1:
        return {(value,): line_indices for value, line_indices in cue_postings[0].items()}

    first_postings, second_postings = cue_postings
    second_value_by_line: dict[int, str] = {}
    for value, line_indices in second_postings.items():
        for line_index in line_indices:
            second_value_by_line[line_index] = value

    joined_postings: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for value, line_indices in first_postings.items():
        for line_index in line_indices:
            if line_index in second_value_by_line:
                joined_postings[value, second_value_by_line[line_index]].append(line_index)
    return joined_postings


def _find_most_frequent_sense(line_indices: Sequence[int], labels: Mapping[int, Sequence[str]]) -> str | None:
    """Return the sense id of the most lines, the smallest id on a tie, or None if the lines have no senses."""
    sense_counts: defaultdict[str, int] = defaultdict(int)
    for line_index in line_indices:
        for sense_id in set(labels[line_index]):
            sense_counts[sense_id] += 1
    return max(sorted(sense_counts), key=sense_counts.__getitem__, default=None)


def _has_only_function_words(cues: Sequence[Cue], function_words: set[str]) -> bool:
    """Return whether `cues` test lemmas, and all of those are function words or contain no letter."""
    lemmas = [cue.value for cue in cues if cue.attribute == "lemma"]
    return bool(lemmas) and all(lemma in function_words or not is_word(lemma) for lemma in lemmas)
