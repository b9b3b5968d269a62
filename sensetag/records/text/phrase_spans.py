"""Find a multiword or a separable verb around a line's keyword. No evidence is needed, because a person decides."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sensetag.language.rules import UNDETERMINED, Language
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.dependency_labels import is_verb_particle
from sensetag.records.text.lines import Line
from sensetag.records.text.separable_verbs import PREFIXING_LANGUAGES, join_separable_verb

type TokenSpans = tuple[tuple[int, int], ...]

_MAX_VERB_GAP_TOKENS = 8
_MAX_OTHER_GAP_TOKENS = 2
_MIN_STEM_LENGTH = 4
_MAX_SUFFIX_LENGTH = 4
_SEPARATED_PREFIX_TAG = "PTKVZ"
_PLACEHOLDER_PATTERN = re.compile(
    r"(some(one|body|thing)|sb|sth)('s)?|one's|oneself|sich|etwas|jemand(e[mns])?|(jd[mns]?|etw)\.?|zich|iets|iemands?"
)
"""Matches the words with which dictionaries mark a slot: `make_up_one's_mind`."""


class _Match(NamedTuple):
    """A way to find a lemma in a sentence. A better match sorts first."""

    lacks_particle_arc: bool
    penalty: int
    """The number of tokens in the gaps, plus those for an unusual order."""
    token_indices: tuple[int, ...]


class _KeywordSentence:
    """The tokens of the sentence that contains the keyword of `line`, by their index in the passage."""

    def __init__(self, line: Line, language: Language) -> None:
        self._line = line
        self._indices = range(*line.get_sentence_span())
        self._keyword_indices = [index for index in line.keyword_indices if index in self._indices]
        self._forms = {index: language.build_match_key(line.words[index]) for index in self._indices}
        self._lemmas = {index: language.build_match_key(line.lemmas[index]) for index in self._indices}
        if len(self._keyword_indices) == 1:
            # An imported line has no lemmas, but that of its keyword is known.
            self._lemmas[self._keyword_indices[0]], _ = split_lemma(line.lemma)
        self._verb_by_particle = dict(self._iter_particle_arcs())

    def _iter_particle_arcs(self) -> Iterator[tuple[int, int]]:
        sentence_start = 0
        for sentence in self._line.sentences:
            if sentence_start == self._indices.start:
                for index, (head, relation) in enumerate(sentence.list_dependencies(), sentence_start):
                    if head and is_verb_particle(relation):
                        yield index, sentence_start + head - 1
            sentence_start += sentence.length

    def list_keyword_spellings(self) -> list[str]:
        """Return the forms and lemmas of the keyword's tokens."""
        return [spellings[index] for index in self._keyword_indices for spellings in (self._forms, self._lemmas)]

    def has_prefix_tag(self) -> bool:
        """Return whether a token is tagged as a separated prefix."""
        return any(self._line.tags[index] == _SEPARATED_PREFIX_TAG for index in self._indices)

    def _matches_word(self, index: int, word: str) -> bool:
        form = self._forms[index]
        if word in (form, self._lemmas[index]):
            return True
        # A token that was not lemmatised may be the word with a suffix.
        is_unlemmatised = self._lemmas[index] in (form, "")
        stem = word if len(word) == _MIN_STEM_LENGTH else word[:-1]
        has_stem = len(stem) >= _MIN_STEM_LENGTH and form.startswith(stem)
        return is_unlemmatised and has_stem and len(form) - len(stem) <= _MAX_SUFFIX_LENGTH

    def _follow_words(self, anchor: int, words: Iterable[str], step: int, max_gap: int) -> list[int] | None:
        """Return the nearest token for each of `words` in turn, going from `anchor` in the direction `step`."""
        token_indices = []
        for word in words:
            nearby = range(anchor + step, anchor + step * (max_gap + 2), step)
            particles = [index for index, verb in self._verb_by_particle.items() if verb == anchor]
            candidates = [index for index in (*particles, *nearby) if index in self._indices]
            matches = [index for index in candidates if (index - anchor) * step > 0 and self._matches_word(index, word)]
            if not matches:
                return None
            anchor = matches[0]
            token_indices.append(anchor)
        return token_indices

    def _build_match(self, token_indices: Iterable[int], penalty: int = 0) -> _Match:
        indices = tuple(sorted(token_indices))
        has_particle_arc = any(self._verb_by_particle.get(index) in indices for index in indices)
        gap_token_count = indices[-1] - indices[0] + 1 - len(indices)
        return _Match(lacks_particle_arc=not has_particle_arc, penalty=gap_token_count + penalty, token_indices=indices)

    def iter_word_matches(self, words: Sequence[str], max_gap: int, penalty: int) -> Iterator[_Match]:
        """Yield the matches of `words`, in their order, that include a token of the keyword."""
        for anchor in self._keyword_indices:
            for word_index, word in enumerate(words):
                if not self._matches_word(anchor, word):
                    continue
                preceding = self._follow_words(anchor, reversed(words[:word_index]), -1, max_gap)
                following = self._follow_words(anchor, words[word_index + 1 :], 1, max_gap)
                if preceding is not None and following is not None:
                    yield self._build_match([*preceding, anchor, *following], penalty)

    def iter_unspaced_matches(self, headword: str) -> Iterator[_Match]:
        """Yield the runs of tokens that spell `headword` without spaces, and extend the keyword."""
        if not self._keyword_indices:
            return
        first_index = self._keyword_indices[0]
        last_index = self._keyword_indices[-1]
        for start in range(max(self._indices.start, first_index - len(headword)), first_index + 1):
            spelling = ""
            for index in range(start, self._indices.stop):
                spelling += self._forms[index]
                if not headword.startswith(spelling):
                    break
                if spelling == headword and index >= last_index and (start, index) != (first_index, last_index):
                    yield self._build_match(range(start, index + 1))

    def iter_separated_matches(self, headword: str) -> Iterator[_Match]:
        """Yield the pairs of a verb and a prefix that spell `headword`, and include a token of the keyword."""
        for prefix_index, prefix in self._forms.items():
            if not prefix or not headword.startswith(prefix):
                continue
            verb_indices = self._indices if prefix_index in self._keyword_indices else self._keyword_indices
            for verb_index in verb_indices:
                joined = join_separable_verb(prefix, self._lemmas[verb_index], self._forms[verb_index])
                if verb_index != prefix_index and joined == headword and not self._forms[verb_index].startswith(prefix):
                    # A separated prefix usually ends its clause; elsewhere it is probably a preposition.
                    ends_clause = not any(map(str.isalnum, self._forms.get(prefix_index + 1, "")))
                    is_prefix = ends_clause or self._line.tags[prefix_index] == _SEPARATED_PREFIX_TAG
                    yield self._build_match([verb_index, prefix_index], 0 if is_prefix else len(self._indices))


def _iter_matches(sentence: _KeywordSentence, lemma: str) -> Iterator[_Match]:
    headword, word_class = split_lemma(lemma)
    may_be_verb = word_class in ("v", "")
    if "_" not in headword:
        if has_unspaced_letters(headword):
            yield from sentence.iter_unspaced_matches(headword)
        elif may_be_verb:
            yield from sentence.iter_separated_matches(headword)
        return

    all_words = headword.split("_")
    fixed_words = [word for word in all_words if not _PLACEHOLDER_PATTERN.fullmatch(word)]
    split_possessives = re.sub(r"(?<=[^_])'s(?=_)", "_'s", headword).split("_")
    max_gap = _MAX_VERB_GAP_TOKENS if may_be_verb else _MAX_OTHER_GAP_TOKENS
    for words in dict.fromkeys(map(tuple, (all_words, split_possessives, fixed_words))):
        # A reflexive verb, such as `sich_freuen`, has only one fixed word.
        yield from sentence.iter_word_matches(words, max_gap, penalty=0 if len(words) > 1 else max_gap)
    if may_be_verb and len(fixed_words) > 2:
        # The verb may be at the other end: `the bucket was kicked`, `kommt nicht in Frage`.
        yield from sentence.iter_word_matches([*fixed_words[1:], fixed_words[0]], max_gap, penalty=max_gap)
        yield from sentence.iter_word_matches([fixed_words[-1], *fixed_words[:-1]], max_gap, penalty=max_gap)


def find_phrase_spans(line: Line, lemma: str, language: Language = UNDETERMINED) -> TokenSpans | None:
    """Return the token spans of the multiword or separable verb `lemma` around the keyword of `line`, or None.

    The spans are in the keyword's sentence, and include a token of the keyword. Words may be inflected, and may have
    gaps between them. The match that follows the parse is preferred, and then the one with the shortest gaps.
    """
    match = min(_iter_matches(_KeywordSentence(line, language), lemma), default=None)
    if match is None:
        return None
    return line.with_spans([(index, index + 1) for index in match.token_indices]).spans


def list_applicable_phrases(line: Line, lemmas: Iterable[str], language: Language = UNDETERMINED) -> list[str]:
    """Return the `lemmas` that `find_phrase_spans` finds in `line`, best first, omitting the line's own.

    Separable verbs are omitted in a `language` that has none, where `set up` is not a use of `upset.v`.
    """
    sentence = _KeywordSentence(line, language)
    may_separate = language.primary_subtag in (*PREFIXING_LANGUAGES, UNDETERMINED.tag) or sentence.has_prefix_tag()
    # Any match has one of these stems in its lemma, which eliminates most of a dictionary quickly.
    stems = [re.escape(spelling[:_MIN_STEM_LENGTH]) for spelling in sentence.list_keyword_spellings()]
    stem_pattern = re.compile("|".join(stems))
    ranked_lemmas = []
    for lemma in filter(stem_pattern.search, lemmas):
        if lemma == line.lemma or not (may_separate or "_" in lemma or has_unspaced_letters(lemma)):
            continue
        if match := min(_iter_matches(sentence, lemma), default=None):
            ranked_lemmas.append((match.lacks_particle_arc, match.penalty, -len(match.token_indices), lemma))
    return [lemma for *_, lemma in sorted(ranked_lemmas)]
