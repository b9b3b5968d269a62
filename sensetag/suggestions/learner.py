"""Learn suggestions and rules from one annotator's tags on one lemma."""

import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from sensetag.language.rules import Language
from sensetag.progress import Progress
from sensetag.records.lexicon import ESCAPES, Sense
from sensetag.records.tags import RULE, SUGGESTION, Proposal, Tag
from sensetag.records.text.casing import lowercase_line
from sensetag.records.text.lines import Line
from sensetag.records.text.tagsets import CustomTagSet
from sensetag.records.vectors import LemmaEmbeddings
from sensetag.suggestions import line_encoding
from sensetag.suggestions.methods.classifier import Suggester, Suggestions
from sensetag.suggestions.methods.rule_mining import MinedRule, mine_rules


class SuggestionSnapshot:
    """The result of one training run, addressed by line id."""

    def __init__(
        self, index_by_line_id: Mapping[str, int], suggestions: Suggestions, training_indices: Collection[int]
    ) -> None:
        self._index_by_line_id = index_by_line_id
        self._training_indices = training_indices
        self.suggestions = suggestions
        self.evidence_cache: dict[str, tuple[str, ...]] = {}

    def get_proposal(self, line_id: str) -> Proposal | None:
        """Return the line's suggestion, or None if it has none.

        A training line has none: once its tag is undone, that tag must not be suggested back.
        """
        line_index = self._index_by_line_id.get(line_id)
        if line_index is None or line_index in self._training_indices:
            return None
        sense_id = self.suggestions.senses[line_index]
        if sense_id is None:
            return None
        return Proposal(sense=sense_id, origin=SUGGESTION, confidence=self.suggestions.confidences[line_index])

    def get_evidence(self, line_id: str) -> tuple[str, ...]:
        """Return the words that support the line's suggestion. They are computed on first use."""
        if line_id not in self.evidence_cache:
            words: tuple[str, ...] = ()
            if line_id in self._index_by_line_id:
                words = self.suggestions.get_evidence_words(self._index_by_line_id[line_id])
            self.evidence_cache[line_id] = words
        return self.evidence_cache[line_id]


class SenseLearner:
    """Trains on a fixed set of lines and senses. Its methods may run on any thread."""

    def __init__(
        self, lines: Sequence[Line], senses: Sequence[Sense], tag_classes: Mapping[str, str], language: Language
    ) -> None:
        self.lines = tuple(lines)
        self._language = language
        self.is_encoded = False
        self._senses = tuple(senses)
        self._custom_tagset = CustomTagSet.from_mapping(tag_classes)
        self._index_by_line_id = {line.id: index for index, line in enumerate(lines)}
        self._suggester: Suggester | None = None
        self._suggester_lock = threading.Lock()

    @cached_property
    def _lowercase_lines(self) -> tuple[Line, ...]:
        return tuple(lowercase_line(line, self._language) for line in self.lines)

    def encode_lines(self, encoder_name: str, progress: Progress) -> None:
        """Switch to the encoder's vectors. Until they are ready, suggestions are computed without them."""
        if self.is_encoded:
            return
        embeddings = line_encoding.compute_vectors(encoder_name, self.lines, self._senses, progress)
        suggester = self._build_suggester(embeddings)
        with self._suggester_lock:
            self._suggester = suggester
            self.is_encoded = True

    def compute_suggestions(self, tags: Mapping[str, Tag]) -> SuggestionSnapshot:
        """Train on `tags`, which are keyed by line id, and return the suggestions."""
        with self._suggester_lock:
            if self._suggester is None:
                self._suggester = self._build_suggester(embeddings=None)
            suggester = self._suggester
        labels = self._build_training_labels(tags)
        return SuggestionSnapshot(self._index_by_line_id, suggester.suggest_senses(labels), labels.keys())

    def mine_rules(self, tags: Mapping[str, Tag]) -> list[MinedRule]:
        """Return the rules that `tags` support. Tags that were accepted from a rule are not evidence for one."""
        independent_tags = {line_id: tag for line_id, tag in tags.items() if tag.origin != RULE}
        labels = self._build_training_labels(independent_tags)
        if not labels:
            return []
        snapshot = self.compute_suggestions(independent_tags)
        return mine_rules(self._lowercase_lines, labels, snapshot.suggestions)

    def _build_suggester(self, embeddings: LemmaEmbeddings | None) -> Suggester:
        return Suggester(self._lowercase_lines, self._senses, embeddings, self._custom_tagset.get_coarse_label)

    def _build_training_labels(self, tags: Mapping[str, Tag]) -> dict[int, list[str]]:
        """Map each tagged line's index to its sense ids, excluding escapes."""
        labels = {}
        for line_id, tag in tags.items():
            if tag.senses and line_id in self._index_by_line_id:
                line_index = self._index_by_line_id[line_id]
                labels[line_index] = [sense_id for sense_id in tag.senses if sense_id not in ESCAPES]
        return labels
