"""Discover patterns: a lemma's word sketch, and the rules that its tags support."""

from collections.abc import Mapping, Sequence
from itertools import chain

from sensetag.errors import SensetagError
from sensetag.project.workspace import Workspace, list_lemma_candidates
from sensetag.records.proposals import RuleOffer, SketchEntry
from sensetag.records.tags import UNTAGGED, Rule, Tag
from sensetag.records.text.casing import lowercase_line
from sensetag.records.text.cues import CUE_WINDOW_TOKENS, build_cql_pattern
from sensetag.records.text.lines import Line
from sensetag.suggestions.learner import SenseLearner
from sensetag.suggestions.methods.word_sketch import (
    PREPOSITION_AFTER_SLOT,
    PREPOSITION_BEFORE_SLOT,
    SketchCollocate,
    build_word_sketch,
)
from sensetag.suggestions.rulebook import RuleEngine

_PREPOSITION_TEMPLATES = {PREPOSITION_BEFORE_SLOT: "{} ~", PREPOSITION_AFTER_SLOT: "~ {}"}


def build_sketch_entries(workspace: Workspace, lines: Sequence[Line], rule_engine: RuleEngine) -> list[SketchEntry]:
    """Return the word sketch of `lines`, grouped by slot and then by descending logDice."""
    lines = [lowercase_line(line, rule_engine.language) for line in lines]
    word_class_by_tag = rule_engine.tokens.get_word_class_by_tag()
    try:
        background_frequencies = _read_background_frequencies(workspace, lines)
    except SensetagError:
        # The corpus is unavailable, so the sketch uses the frequencies in `lines`.
        background_frequencies = None
    collocates = build_word_sketch(lines, word_class_by_tag, background_frequencies)
    entries = [_build_sketch_entry(collocate) for collocate in collocates]
    slots = list(dict.fromkeys(entry.slot for entry in entries))
    return sorted(entries, key=lambda entry: (slots.index(entry.slot), -entry.log_dice))


def _build_sketch_entry(collocate: SketchCollocate) -> SketchEntry:
    """Convert `collocate` for display. Both preposition slots merge into one, in which `~` marks the keyword."""
    slot = collocate.slot
    word = collocate.word
    if template := _PREPOSITION_TEMPLATES.get(slot):
        slot = "prepositions"
        word = template.format(word)
    return SketchEntry(
        slot=slot, word=word, pattern=collocate.pattern, lines=collocate.count, log_dice=collocate.log_dice
    )


def _list_collocate_lemmas(line: Line) -> list[str]:
    """Return the lemmas that a sketch may list: the cue window, and the sentence, which a relation can span."""
    sentence_start, sentence_stop = line.get_sentence_span()
    start = max(0, min(sentence_start, line.start - CUE_WINDOW_TOKENS))
    stop = max(sentence_stop, line.stop + CUE_WINDOW_TOKENS)
    return line.lemmas[start:stop]


def _read_background_frequencies(workspace: Workspace, lines: Sequence[Line]) -> dict[str, float] | None:
    """Return the collocates' corpus frequencies, scaled to `len(lines)` occurrences of the keyword.

    Return None if the corpus does not contain the keyword. Raise SensetagError if the corpus cannot be opened.
    """
    # Deferred, because the index loads pyarrow.
    from sensetag.index.multiwords import find_requested_hits
    from sensetag.project.corpus_link import open_project_index

    with workspace.read_transaction() as db:
        index = open_project_index(workspace, db)
    words: set[str] = set()
    for line in lines:
        words.update(map(str.lower, _list_collocate_lemmas(line)))
    entries_by_word = {word: list_lemma_candidates(word) for word in words}
    entries = sorted(set(chain.from_iterable(entries_by_word.values())))
    frequency_by_entry = dict(zip(entries, index.get_entry_frequencies(entries), strict=True))

    keyword_frequency = find_requested_hits(index, lines[0].lemma).hit_count
    if not keyword_frequency:
        return None
    scaled_frequencies = {}
    for word, word_entries in entries_by_word.items():
        frequency = sum(frequency_by_entry[entry] for entry in word_entries)
        scaled_frequencies[word] = frequency * len(lines) / keyword_frequency
    return scaled_frequencies


def find_rule_offers(
    learner: SenseLearner, rule_engine: RuleEngine, tags: Mapping[str, Tag], rules: Sequence[Rule]
) -> list[RuleOffer]:
    """Return the mined rules that match an untagged line for which the annotator's `rules` propose nothing."""
    existing_proposals = rule_engine.compute_proposals(rules)
    existing_patterns = {rule.pattern for rule in rules}
    offers = []
    for mined_rule in learner.mine_rules(tags):
        pattern = build_cql_pattern(mined_rule.cues)
        new_line_count = 0
        for line_index in mined_rule.untagged_indices:
            line_id = learner.lines[line_index].id
            if line_id not in existing_proposals and not tags.get(line_id, UNTAGGED).senses:
                new_line_count += 1
        if not new_line_count or pattern in existing_patterns:
            continue
        offer = RuleOffer(
            pattern=pattern,
            description=rule_engine.describe_pattern(pattern),
            sense=mined_rule.sense,
            right=mined_rule.correct_count,
            wrong=mined_rule.incorrect_count,
            untagged=new_line_count,
        )
        offers.append(offer)
    return offers
