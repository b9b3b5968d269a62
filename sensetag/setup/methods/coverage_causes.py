"""Decide whether few of a dictionary's lemmas occur in a corpus, and find the likely cause."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sensetag.language.direction import isolate_direction
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.language.scripts import find_main_script
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import split_lemma
from sensetag.setup.records import CoverageCause, DictionaryCoverage

_MIN_FOUND_PROPORTION = 1 / 3
_FREQUENT_LEMMA_COUNT = 1000
_MIN_FREQUENT_PROPORTION = 0.2
"""A dictionary that has this proportion of the corpus's frequent lemmas fits, however much larger it is."""
_MIN_FREQUENT_PROPORTION_ACROSS_LANGUAGES = 0.5
_MAX_COMPARED_LEMMAS = 200_000
_MIN_RECOVERED_PROPORTION = 0.5
"""A looser comparison reveals the cause if it finds this many more lemmas for each that is already found."""
_MIN_UNSEGMENTED_LENGTH = 12
_MIN_UNSEGMENTED_PROPORTION = 0.2
_EXAMPLE_COUNT = 4
_MAX_EXAMPLE_LENGTH = 24
_JAPANESE_SCRIPTS = {"Han", "Hiragana", "Katakana"}


@dataclass(frozen=True, kw_only=True)
class CoverageEvidence:
    """What is known of a dictionary and of a corpus or a frequency list."""

    dictionary_lemmas: Sequence[str]
    missing_lemmas: Sequence[str]
    """The dictionary's lemmas that do not occur."""
    found_lemmas: Collection[str]
    """The corpus's lemmas that the dictionary has."""
    corpus_lemmas: Sequence[str]
    """The corpus's content words, by descending frequency."""
    other_entries: Sequence[str] = ()
    """The corpus's words that have no content class."""
    dictionary_language: Language
    corpus_language: Language
    is_lemmatised: bool = True
    has_keyed_entries: bool = True

    @property
    def found_count(self) -> int:
        """The number of the dictionary's lemmas that occur."""
        return len(self.dictionary_lemmas) - len(self.missing_lemmas)

    @property
    def has_different_languages(self) -> bool:
        """Whether both languages are known, and differ."""
        codes = {self.dictionary_language.macrolanguage, self.corpus_language.macrolanguage}
        return len(codes) > 1 and UNDETERMINED.tag not in codes


class _Diagnosis(NamedTuple):
    cause: CoverageCause
    explanation: str


def _get_headword(lemma: str) -> str:
    headword, _ = split_lemma(lemma)
    return headword


def _remove_all_marks(lemma: str) -> str:
    characters = unicodedata.normalize("NFKD", _get_headword(lemma))
    return "".join(character for character in characters if unicodedata.category(character) not in ("Mn", "Cf"))


def _format_lemma(lemma: str) -> str:
    return isolate_direction(lemma if len(lemma) <= _MAX_EXAMPLE_LENGTH else f"{lemma[:_MAX_EXAMPLE_LENGTH]}…")


def _find_near_match(evidence: CoverageEvidence, build_key: Callable[[str], str]) -> str:
    """Return an example of a missing lemma that `build_key` equates with a corpus's, or "" if few are equated."""
    entries = [*evidence.corpus_lemmas[:_MAX_COMPARED_LEMMAS], *evidence.other_entries[:_MAX_COMPARED_LEMMAS]]
    entry_by_key = {build_key(entry): entry for entry in reversed(entries) if entry not in evidence.found_lemmas}
    matched_lemmas = [lemma for lemma in evidence.missing_lemmas if build_key(lemma) in entry_by_key]
    if len(matched_lemmas) <= _MIN_RECOVERED_PROPORTION * evidence.found_count:
        return ""
    lemma = matched_lemmas[len(matched_lemmas) // 2]
    return f"{_format_lemma(lemma)} is {_format_lemma(entry_by_key[build_key(lemma)])} in the corpus"


def _is_unsegmented(headwords: Sequence[str]) -> bool:
    long_words = [word for word in headwords if len(word) >= _MIN_UNSEGMENTED_LENGTH and has_unspaced_letters(word)]
    return sum(map(len, long_words)) > _MIN_UNSEGMENTED_PROPORTION * sum(map(len, headwords))


def _diagnose_cause(evidence: CoverageEvidence) -> _Diagnosis:
    frequent_headwords = list(map(_get_headword, evidence.corpus_lemmas[:_FREQUENT_LEMMA_COUNT]))
    corpus_script = find_main_script(frequent_headwords)
    dictionary_script = find_main_script(map(_get_headword, evidence.dictionary_lemmas))
    scripts = {corpus_script, dictionary_script}
    if len(scripts) > 1 and all(scripts) and not scripts <= _JAPANESE_SCRIPTS:
        explanation = (
            f"The dictionary is in {dictionary_script} script, and the corpus in {corpus_script}. "
            "Check that both files, and their encodings, are the right ones."
        )
        return _Diagnosis(CoverageCause.SCRIPT, explanation)
    if _is_unsegmented(frequent_headwords):
        explanation = "The corpus is not split into words. Index it again as plain text, and name its language."
        return _Diagnosis(CoverageCause.UNSEGMENTED, explanation)
    if evidence.has_different_languages:
        explanation = (
            f"The dictionary is {evidence.dictionary_language.name}, and the corpus {evidence.corpus_language.name}. "
            "Choose another dictionary, or index the corpus again in its own language."
        )
        return _Diagnosis(CoverageCause.LANGUAGE, explanation)
    if example := _find_near_match(evidence, _get_headword):
        explanation = f"The word classes differ: {example}. Check the dictionary's classes and the corpus's tags."
        return _Diagnosis(CoverageCause.WORD_CLASSES, explanation)
    if example := _find_near_match(evidence, _remove_all_marks):
        remedy = "Spell the headwords as the corpus does." if evidence.has_keyed_entries else "Index the corpus again."
        return _Diagnosis(CoverageCause.MARKS, f"The accents or vowel marks differ: {example}. {remedy}")
    if not evidence.is_lemmatised:
        explanation = (
            "The corpus has no lemmas, so only a form that equals a headword is found. "
            "Use a lemmatised corpus, or index it again with a tagger for its language."
        )
        return _Diagnosis(CoverageCause.NO_LEMMAS, explanation)
    explanation = "The corpus may be too small or in another language, or its lemmas may be in another column."
    return _Diagnosis(CoverageCause.UNKNOWN, explanation)


def _has_few_matches(evidence: CoverageEvidence) -> bool:
    if evidence.found_count >= _MIN_FOUND_PROPORTION * len(evidence.dictionary_lemmas):
        return False
    frequent_lemmas = evidence.corpus_lemmas[:_FREQUENT_LEMMA_COUNT]
    covered_count = sum(lemma in evidence.found_lemmas for lemma in frequent_lemmas)
    if evidence.has_different_languages:
        return covered_count <= _MIN_FREQUENT_PROPORTION_ACROSS_LANGUAGES * len(frequent_lemmas)
    return covered_count <= _MIN_FREQUENT_PROPORTION * len(frequent_lemmas)


def assess_coverage(evidence: CoverageEvidence) -> DictionaryCoverage:
    """Return the counts and, if few lemmas are found, a warning with examples and the likely cause."""
    lemma_count = len(evidence.dictionary_lemmas)
    if not _has_few_matches(evidence):
        return DictionaryCoverage(lemma_count=lemma_count, found_count=evidence.found_count)
    example_step = max(1, len(evidence.missing_lemmas) // _EXAMPLE_COUNT)
    examples = evidence.missing_lemmas[example_step // 2 :: example_step][:_EXAMPLE_COUNT]
    cause, explanation = _diagnose_cause(evidence)
    count_text = f"only {evidence.found_count:,}" if evidence.found_count else "none"
    sentences = [
        f"The corpus has {count_text} of the dictionary's {format_count(lemma_count, 'lemma')}.",
        explanation,
        f"Not found: {', '.join(map(_format_lemma, examples))}.",
    ]
    if frequent_lemmas := evidence.corpus_lemmas[:_EXAMPLE_COUNT]:
        sentences.append(f"Frequent in the corpus: {', '.join(map(_format_lemma, frequent_lemmas))}.")
    return DictionaryCoverage(
        lemma_count=lemma_count,
        found_count=evidence.found_count,
        cause=cause,
        missing_examples=tuple(examples),
        warning=" ".join(sentences),
    )
