"""Provide the proposal for each untagged line of a sheet, and the lines of the next page."""

from collections.abc import Callable, Collection, Iterable, Sequence

from sensetag.errors import SensetagError
from sensetag.language.rules import Language
from sensetag.progress import Progress
from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.lexicon import Sense
from sensetag.records.proposals import ProposalSettings
from sensetag.records.tags import SUGGESTION, UNTAGGED, Proposal, Rule, Tag
from sensetag.records.text.lines import Line
from sensetag.suggestions import line_encoding
from sensetag.suggestions.learner import SenseLearner, SuggestionSnapshot
from sensetag.suggestions.methods.classifier import Suggestions
from sensetag.suggestions.methods.page_selection import select_next_page
from sensetag.suggestions.rulebook import RuleEngine

# The conditions under which an encoder is recommended.
_ENCODER_MIN_TAGGED_LINES = 20
_ENCODER_MIN_UNTAGGED_LINES = 50
_SUFFICIENT_MEAN_CONFIDENCE = 0.8


class ProposalProvider:
    """Combines rule proposals and classifier suggestions for one sheet.

    The jobs that it creates may run on any thread. Its methods must be called on the sheet's thread.
    """

    learner: SenseLearner
    rule_engine: RuleEngine

    def __init__(
        self,
        lemma: str,
        annotator: str,
        settings: ProposalSettings,
        tags: dict[str, Tag],
        tag_classes: dict[str, str],
        language: Language,
    ) -> None:
        """`tags` is the sheet's own mapping, which the sheet updates. Call `set_inputs` before any other method."""
        self.settings = settings
        self._lemma = lemma
        self._annotator = annotator
        self._tags = tags
        self._tag_classes = tag_classes
        self._language = language
        self._lines: Sequence[Line] | None = None
        self._senses: Sequence[Sense] = ()
        self._rule_proposals: dict[str, Proposal] = {}
        self._latest_snapshot: SuggestionSnapshot | None = None
        self.frozen_suggestions: dict[str, SuggestionSnapshot] = {}
        self._saved_page_suggestions: dict[str, SuggestionSnapshot] = {}
        self._page_ids: set[str] = set()
        self._dismissed_ids: set[str] = set()

    def set_inputs(self, lines: Sequence[Line], senses: Sequence[Sense], rules: Sequence[Rule]) -> None:
        """Set the sheet's lines, senses and rules. Suggestions are discarded if a sense was removed."""
        have_lines_changed = lines != self._lines
        if have_lines_changed:
            self.rule_engine = RuleEngine(self._lemma, lines, self._tag_classes, self._language)
        if have_lines_changed or senses != self._senses:
            self.learner = SenseLearner(lines, senses, self._tag_classes, self._language)
        removed_sense_ids = {sense.id for sense in self._senses} - {sense.id for sense in senses}
        if removed_sense_ids:
            self._latest_snapshot = None
            self.frozen_suggestions = {}
        self._lines = lines
        self._senses = senses
        self._rule_proposals = self.rule_engine.compute_proposals(rules) if self.settings.enabled else {}

    def require_enabled(self) -> None:
        """Raise SensetagError if proposals are disabled."""
        if not self.settings.enabled:
            raise SensetagError("The project lead has switched proposals off for this round.")

    def _is_untagged(self, line_id: str) -> bool:
        return not self._tags.get(line_id, UNTAGGED).senses

    def _is_withheld(self, line_id: str) -> bool:
        """Return whether page mode proposes nothing for the line: it was dismissed, or is flagged as unsure."""
        if line_id in self._dismissed_ids:
            return True
        return line_id in self._page_ids and self._tags.get(line_id, UNTAGGED).unsure

    def get_proposal(self, line_id: str) -> Proposal | None:
        """Return the line's proposal, even if it is hidden. A rule takes precedence over the classifier.

        A rule's proposal is never hidden: its author has seen its matches, so the anchoring check would not be blind.
        """
        if not self._is_untagged(line_id) or self._is_withheld(line_id):
            return None
        if line_id in self._rule_proposals:
            return self._rule_proposals[line_id]
        snapshot = self.frozen_suggestions.get(line_id, self._latest_snapshot)
        if snapshot is None:
            return None
        proposal = snapshot.get_proposal(line_id)
        if proposal is None:
            return None
        is_hidden = hash_to_unit_interval("hide", self._annotator, line_id) < self.settings.hidden_share
        return proposal._replace(hidden=is_hidden)

    def _get_displayed_snapshot(self, line_id: str) -> SuggestionSnapshot | None:
        """Return the snapshot of the line's suggestion, or None if the line displays no suggestion."""
        proposal = self.get_proposal(line_id)
        if proposal is None or proposal.origin != SUGGESTION or proposal.hidden:
            return None
        return self.frozen_suggestions.get(line_id, self._latest_snapshot)

    def get_evidence(self, line_id: str) -> tuple[str, ...]:
        """Return the words that support the line's displayed suggestion."""
        snapshot = self._get_displayed_snapshot(line_id)
        return snapshot.get_evidence(line_id) if snapshot else ()

    def get_cached_evidence(self, line_id: str) -> tuple[str, ...] | None:
        """Return the evidence, or None if it is not cached: computing it is too slow for a paint event."""
        snapshot = self._get_displayed_snapshot(line_id)
        return snapshot.evidence_cache.get(line_id) if snapshot else ()

    def create_evidence_job(self, lines: Iterable[Line]) -> Callable[[], object]:
        """Return a job that computes and caches the evidence for `lines`."""
        snapshot_by_line_id = {}
        for line in lines:
            if snapshot := self._get_displayed_snapshot(line.id):
                snapshot_by_line_id[line.id] = snapshot

        def compute_evidence() -> list[tuple[str, ...]]:
            return [snapshot.get_evidence(line_id) for line_id, snapshot in snapshot_by_line_id.items()]

        return compute_evidence

    def get_pending_proposals(self, rule_id: str | None) -> dict[str, Proposal]:
        """Return the proposals of rule `rule_id`, or of all rules if it is None, for untagged lines by id."""
        pending_proposals = {}
        for line_id, proposal in self._rule_proposals.items():
            if rule_id in (None, proposal.rule) and self._is_untagged(line_id) and not self._is_withheld(line_id):
                pending_proposals[line_id] = proposal
        return pending_proposals

    def create_suggestion_job(self, evidence_lines: Sequence[Line] = ()) -> Callable[[], SuggestionSnapshot | None]:
        """Return a job that trains on the current tags, and caches the evidence for `evidence_lines`.

        The job returns None if proposals are disabled.
        """
        if not self.settings.enabled:
            return lambda: None
        learner = self.learner
        tags = self._tags.copy()
        evidence_line_ids = [line.id for line in evidence_lines if self._is_untagged(line.id)]

        def compute_snapshot() -> SuggestionSnapshot:
            snapshot = learner.compute_suggestions(tags)
            for line_id in evidence_line_ids:
                snapshot.get_evidence(line_id)
            return snapshot

        return compute_snapshot

    @property
    def needs_encoding(self) -> bool:
        """Whether the project's encoder is available and has not yet encoded the lines."""
        if not self.settings.enabled or self.learner.is_encoded:
            return False
        return line_encoding.is_encoder_ready(self.settings.encoder)

    def create_encoding_job(self) -> Callable[[Progress], None]:
        """Return a job that encodes the lines. It does nothing unless `needs_encoding` is true now."""
        learner = self.learner
        encoder_name = self.settings.encoder if self.needs_encoding else None

        def encode_lines(progress: Progress) -> None:
            if encoder_name:
                learner.encode_lines(encoder_name, progress)

        return encode_lines

    def set_suggestions(self, snapshot: SuggestionSnapshot | None, visible_ids: Collection[str] = ()) -> None:
        """Switch to the suggestions of `snapshot`.

        A line in `visible_ids` keeps the suggestion that it has. So does every line of the open page, on which a
        line without a suggestion also stays without one.
        """
        frozen_suggestions = {}
        for line_id in {*visible_ids, *self._page_ids}:
            old_snapshot = self.frozen_suggestions.get(line_id, self._latest_snapshot)
            if old_snapshot and (line_id in self._page_ids or old_snapshot.get_proposal(line_id)):
                frozen_suggestions[line_id] = old_snapshot
        self.frozen_suggestions = frozen_suggestions
        self._latest_snapshot = snapshot

    def inherit_suggestions(self, previous: ProposalProvider) -> None:
        """Continue from the provider of an earlier sheet, if it has the same lemma, annotator and senses."""
        is_same_sheet = self._lemma == previous._lemma and self._annotator == previous._annotator
        if is_same_sheet and self.settings.enabled and self._senses == previous._senses:
            self._latest_snapshot = previous._latest_snapshot
            self.frozen_suggestions = previous.frozen_suggestions
            self._dismissed_ids = previous._dismissed_ids

    def dismiss_proposals(self, lines: Iterable[Line]) -> None:
        """Propose nothing for `lines` until `close_page` is called."""
        self._dismissed_ids.update(line.id for line in lines)

    def set_dismissed_lines(self, lines: Iterable[Line]) -> None:
        """Dismiss the proposals of exactly `lines`, and restore all others."""
        self._dismissed_ids = {line.id for line in lines}

    def save_page(self) -> None:
        """Keep the open page's suggestions for `restore_page`."""
        self._saved_page_suggestions = self.frozen_suggestions

    def restore_page(self, lines: Iterable[Line]) -> None:
        """Reopen a page of `lines`, with the suggestions that `save_page` kept."""
        self._page_ids = {line.id for line in lines}
        self.frozen_suggestions = self._saved_page_suggestions

    def close_page(self) -> None:
        """Close the open page, and restore the dismissed proposals."""
        self._page_ids = set()
        self._dismissed_ids = set()

    def select_page_lines(self, lines: Sequence[Line], size: int) -> list[Line]:
        """Open a page of up to `size` untagged lines, and return them.

        Lines with hidden suggestions are selected like the others, so that the two groups can be compared. They come
        first, with any lines that have no proposal, in an order that does not reveal their suggestions.
        Dismissed lines and lines flagged as unsure are deferred until no others remain.
        """
        self.require_enabled()
        self.frozen_suggestions = {}
        untagged_lines = [line for line in lines if self._is_untagged(line.id)]
        # `_is_withheld` applies the unsure flag only to lines of the open page.
        self._page_ids = {line.id for line in untagged_lines}
        candidate_lines = [line for line in untagged_lines if not self._is_withheld(line.id)]
        if not candidate_lines:
            candidate_lines = untagged_lines

        proposals = [self.get_proposal(line.id) for line in candidate_lines]
        page_lines = [candidate_lines[index] for index in _select_page_indices(proposals, size)]
        self._page_ids = {line.id for line in page_lines}
        if self._latest_snapshot:
            self.frozen_suggestions = dict.fromkeys(self._page_ids, self._latest_snapshot)
        return page_lines

    @property
    def is_encoder_recommended(self) -> bool:
        """Whether many untagged lines have low-confidence suggestions, although there are enough tags to train on."""
        snapshot = self._latest_snapshot
        if snapshot is None or line_encoding.is_encoder_ready(self.settings.encoder):
            return False
        confidences = []
        for line in self.learner.lines:
            if self._is_untagged(line.id) and (proposal := snapshot.get_proposal(line.id)):
                confidences.append(proposal.confidence or 0)
        untagged_count = len(confidences)
        tagged_count = len(self.learner.lines) - untagged_count
        if untagged_count < _ENCODER_MIN_UNTAGGED_LINES or tagged_count < _ENCODER_MIN_TAGGED_LINES:
            return False
        return sum(confidences) < _SUFFICIENT_MEAN_CONFIDENCE * untagged_count


def _select_page_indices(proposals: Sequence[Proposal | None], page_size: int) -> list[int]:
    """Return the indices of a page of `proposals`. Hidden and absent proposals come first, in index order."""
    sense_ids = []
    confidences = []
    for proposal in proposals:
        sense_ids.append(proposal.sense if proposal else None)
        if proposal is None or proposal.confidence is None:
            confidences.append(1.0)
        else:
            confidences.append(proposal.confidence)
    suggestions = Suggestions(senses=tuple(sense_ids), confidences=tuple(confidences))

    blind_indices = []
    displayed_indices = []
    for index in select_next_page(suggestions, range(len(proposals)), page_size):
        proposal = proposals[index]
        if proposal is None or proposal.hidden:
            blind_indices.append(index)
        else:
            displayed_indices.append(index)
    return sorted(blind_indices) + displayed_indices
