"""The text of a dictionary entry, for training and for display, in any language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sensetag.records.lexicon import MERGED, Sense, extends_merge_target, split_lemma

_WORD_PATTERN = re.compile(r"\w+")

# An inflected form shares a prefix of at least this length with its headword, or the whole of a shorter headword.
_MIN_STEM_LENGTH = 3
# It differs from the headword in at most this many of the headword's final characters.
_MAX_ENDING_LENGTH = 2


def format_headword(lemma: str) -> str:
    """Return the headword of `lemma` as running text: `take_place.v` gives `take place`."""
    headword, _ = split_lemma(lemma)
    return headword.replace("_", " ")


def format_definition(sense: Sense) -> str:
    """Return the synonyms and gloss of `sense`, or its mnemonic if it has neither. The result may be empty."""
    phrases = [phrase for phrase in (*sense.synonyms, sense.gloss) if phrase]
    if phrases:
        return ", ".join(phrases)
    return sense.mnemonic.replace("_", " ")


def _count_common_prefix(word: str, headword: str) -> int:
    """Return the length of the common prefix of `headword` and `word` in lower case."""
    lower_word = word.lower()
    return sum(lower_word.startswith(headword[:length]) for length in range(1, len(headword) + 1))


def _find_inflected_form(example: str, headword: str) -> re.Match[str] | None:
    """Return the shortest word that has the longest common prefix with `headword`, if that prefix is long enough."""

    def compute_similarity(match: re.Match[str]) -> tuple[int, int]:
        return _count_common_prefix(match[0], headword), -len(match[0])

    best_match = max(_WORD_PATTERN.finditer(example), key=compute_similarity, default=None)
    min_stem_length = min(_MIN_STEM_LENGTH, len(headword))
    min_prefix_length = max(min_stem_length, len(headword) - _MAX_ENDING_LENGTH)
    if best_match is None or _count_common_prefix(best_match[0], headword) < min_prefix_length:
        return None
    return best_match


def split_at_headword(example: str, lemma: str) -> tuple[str, str, str] | None:
    """Return the text before, of and after the occurrence of `lemma` in `example`, or None if there is none."""
    headword = format_headword(lemma)
    match = None
    if " " not in headword:
        match = _find_inflected_form(example, headword)
    if match is None:
        # Phrases, compounds and scripts without spaces contain the headword as a substring.
        match = re.search(re.escape(headword), example, re.IGNORECASE)
    if match is None or not match[0]:
        return None
    return example[: match.start()], match[0], example[match.end() :]


def combine_merged_senses(senses: Sequence[Sense]) -> list[Sense]:
    """Return a whole entry for display, with each merged sense's gloss, examples and synonyms added to its target's.

    `extends_merge_target` selects the merged senses that add their text.
    """
    if not any(sense.status == MERGED for sense in senses):
        return list(senses)
    sense_by_id = {sense.id: sense for sense in senses}
    for sense in senses:
        target = _find_merge_target(sense, sense_by_id)
        if target is None or not extends_merge_target(sense):
            continue
        gloss = target.gloss
        if f"; {sense.gloss.casefold()};" not in f"; {gloss.casefold()};":
            gloss = "; ".join(filter(None, (gloss, sense.gloss)))
        examples = tuple(dict.fromkeys((*target.examples, *sense.examples)))
        synonyms = tuple(dict.fromkeys((*target.synonyms, *sense.synonyms)))
        sense_by_id[target.id] = replace(target, gloss=gloss, examples=examples, synonyms=synonyms)
    return list(sense_by_id.values())


def _find_merge_target(sense: Sense, sense_by_id: Mapping[str, Sense]) -> Sense | None:
    """Return the end of the chain of merges from `sense`, or None if it is not merged or the chain has no end."""
    target: Sense | None = sense
    for _ in sense_by_id:
        if target is None or target.status != MERGED:
            return None if target is sense else target
        target = sense_by_id.get(target.into)
    return None
