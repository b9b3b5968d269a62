"""Evaluate pattern rules on a fixed set of one lemma's lines."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from time import thread_time
from typing import TYPE_CHECKING

from sensetag.errors import PatternError
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.index.cql.description import describe_query
from sensetag.index.cql.parsing import parse_cql
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.records.entries.entry_text import format_headword
from sensetag.records.proposals import RuleReport
from sensetag.records.tags import IMPORTED, RULE, TYPED, UNTAGGED, Proposal, Rule, Tag
from sensetag.records.text.lines import Line

if TYPE_CHECKING:
    from sensetag.index.line_tokens import LineTokens

BASE_RULE_TIMEOUT_SECONDS = 1.0
"""The CPU time limit of one rule, since rules run on the GUI thread. A typical rule needs about 1% of it."""
TOKENS_PER_SECOND = 200_000
"""The limit grows by one second for this many tokens."""
TOTAL_TIMEOUT_FACTOR = 3
"""The limit of all of a lemma's rules together, as a multiple of one rule's."""


class RuleEngine:
    """Matches CQL patterns against one lemma's lines, and caches the matches."""

    def __init__(
        self,
        lemma: str,
        lines: Sequence[Line],
        tag_classes: Mapping[str, str] | None = None,
        language: Language = UNDETERMINED,
    ) -> None:
        """`tag_classes` is the project setting that maps part-of-speech tags to word classes."""
        self._lemma = lemma
        self._lines = tuple(lines)
        self._tag_classes = tag_classes
        self.language = language
        self._description_by_pattern: dict[str, str] = {}
        self._matches_by_pattern: dict[str, list[Line]] = {}
        self._error_by_pattern: dict[str, str] = {}

    @cached_property
    def tokens(self) -> LineTokens:
        """The searchable tokens of the lines."""
        # Arrow takes 0.1 s to import, and a lemma without rules does not need it.
        from sensetag.formats.corpora.conllu.sentences import list_xpos_tags
        from sensetag.index.line_tokens import LineTokens

        return LineTokens(self._lines, load_tagsets(self._tag_classes), self.language, list_xpos_tags)

    def find_matching_lines(self, pattern: str) -> list[Line]:
        """Return the lines that match `pattern`. Raise PatternError if it is invalid or times out."""
        if pattern in self._matches_by_pattern:
            return self._matches_by_pattern[pattern]
        timeout_seconds = self._compute_timeout_seconds()
        deadline = thread_time() + timeout_seconds

        def check_deadline(stage: str, proportion: float) -> None:
            if thread_time() > deadline:
                raise PatternError("This pattern takes too long. Give it fewer repeats or alternatives")

        line_indices = self.tokens.find_matching_line_indices(pattern, check_deadline)
        matches = [self._lines[index] for index in line_indices]
        self._matches_by_pattern[pattern] = matches
        self._error_by_pattern.pop(pattern, None)
        return matches

    def describe_pattern(self, pattern: str) -> str:
        """Return a plain-language description of `pattern`, and of the first thing that it names and the lines lack."""
        if pattern not in self._description_by_pattern:
            description = describe_query(parse_cql(pattern), format_headword(self._lemma))
            if problems := self.list_pattern_problems(pattern):
                description += f". {problems[0]}"
            self._description_by_pattern[pattern] = description
        return self._description_by_pattern[pattern]

    def list_pattern_problems(self, pattern: str) -> list[str]:
        """Return a message for each attribute, metadata field and tag that `pattern` names and the lines lack."""
        return self.tokens.list_pattern_problems(pattern) if self._lines else []

    def compute_proposals(self, rules: Sequence[Rule]) -> dict[str, Proposal]:
        """Map each matched line's id to the proposal of the first enabled rule that matches it.

        The proposal is marked as a conflict if a later rule proposes a different sense.
        """
        enabled_rules = [rule for rule in rules if rule.enabled]
        self._evaluate_rules(enabled_rules)
        proposals: dict[str, Proposal] = {}
        for rule in enabled_rules:
            proposal = Proposal(sense=rule.sense, origin=RULE, rule=rule.id)
            for line in self._get_cached_matches(rule):
                first_proposal = proposals.setdefault(line.id, proposal)
                if first_proposal.sense != rule.sense:
                    proposals[line.id] = first_proposal._replace(conflict=True)
        return proposals

    def build_rule_reports(
        self, rules: Sequence[Rule], tags: Mapping[str, Tag], pending_proposals: Mapping[str, Proposal]
    ) -> list[RuleReport]:
        """Return each rule's match counts, and its precision on the lines that were tagged by typing or import."""
        self._evaluate_rules(rules)
        proposed_senses = self._collect_proposed_senses(rules)
        reports = []
        for rule_number, rule in enumerate(rules, start=1):
            line_ids = [line.id for line in self._get_cached_matches(rule)]
            manual_tags = _select_manual_tags(line_ids, tags)
            precision = low = high = None
            if manual_tags:
                correct_count = sum(rule.sense in tag.senses for tag in manual_tags)
                precision = correct_count / len(manual_tags)
                low, high = compute_wilson_interval(correct_count, len(manual_tags))
            report = RuleReport(
                number=rule_number,
                rule=rule,
                description=self._error_by_pattern.get(rule.pattern) or self.describe_pattern(rule.pattern),
                matches=len(line_ids),
                waiting=sum(proposal.rule == rule.id for proposal in pending_proposals.values()),
                accepted=sum(tag.rule == rule.id for tag in tags.values()),
                checked=len(manual_tags),
                precision=precision,
                low=low,
                high=high,
                conflicts=sum(bool(proposed_senses[line_id] - {rule.sense}) for line_id in line_ids),
            )
            reports.append(report)
        return reports

    def _compute_timeout_seconds(self) -> float:
        return BASE_RULE_TIMEOUT_SECONDS + len(self.tokens.token_types) / TOKENS_PER_SECOND

    def _evaluate_rules(self, rules: Sequence[Rule]) -> None:
        """Cache the matches of `rules`.

        A stored rule that fails, as one from a pack may, matches nothing. Its error is recorded for its report.
        """
        new_patterns = [rule.pattern for rule in rules if rule.pattern not in self._matches_by_pattern]
        if not new_patterns:
            return
        timeout_seconds = TOTAL_TIMEOUT_FACTOR * self._compute_timeout_seconds()
        deadline = thread_time() + timeout_seconds
        for pattern in new_patterns:
            if pattern in self._error_by_pattern:
                continue
            try:
                if thread_time() > deadline:
                    raise PatternError("The rules before this one took too long")
                self.find_matching_lines(pattern)
            except PatternError as error:
                self._error_by_pattern[pattern] = f"Not run. {error.problem}."

    def _get_cached_matches(self, rule: Rule) -> Sequence[Line]:
        return self._matches_by_pattern.get(rule.pattern, ())

    def _collect_proposed_senses(self, rules: Sequence[Rule]) -> defaultdict[str, set[str]]:
        """Map each line id to the senses of all enabled rules that match the line."""
        proposed_senses: defaultdict[str, set[str]] = defaultdict(set)
        for rule in rules:
            if rule.enabled:
                for line in self._get_cached_matches(rule):
                    proposed_senses[line.id].add(rule.sense)
        return proposed_senses


def _select_manual_tags(line_ids: Sequence[str], tags: Mapping[str, Tag]) -> list[Tag]:
    """Return the tags of `line_ids` that were typed or imported, as opposed to accepted from a proposal."""
    line_tags = (tags.get(line_id, UNTAGGED) for line_id in line_ids)
    return [tag for tag in line_tags if tag.senses and tag.origin in (TYPED, IMPORTED)]
