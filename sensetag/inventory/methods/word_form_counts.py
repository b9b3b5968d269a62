"""Recognize an untagged frequency list of English word forms, and add each form's count to its lemma's."""

import heapq
from collections import Counter
from collections.abc import Mapping

from sensetag.inventory.methods.lemmatiser import EnglishLemmatiser
from sensetag.records.lexicon import WORD_CLASSES
from sensetag.records.text.tagsets import TagFeatures

_AUXILIARY_FORMS = {"is", "are", "was", "were", "been", "has", "had", "does", "did"}
_TOP_WORD_COUNT = 100
_MIN_PLURAL_PROPORTION = 0.05
"""A list of lemmas has fewer pairs such as `good` and `goods`."""
_MIN_PLURAL_COUNT = 2
_MIN_BASE_RATIO = 5
"""A form that is also a lemma, such as `things`, is merged if its base is tagged this many times as often."""
_MAX_FORM_RATIO = 20
"""A form that is this many times as frequent as its supposed base is another word: `his` is not a plural."""


def has_english_word_forms(frequencies: Mapping[str, int]) -> bool:
    """Return whether `frequencies` has forms of auxiliaries among its most frequent words, or many plurals."""
    top_words = heapq.nlargest(_TOP_WORD_COUNT, frequencies, key=frequencies.__getitem__)
    if _AUXILIARY_FORMS.intersection(top_words):
        return True
    plural_count = sum(word.endswith("s") and word[:-1] in frequencies for word in frequencies)
    return plural_count >= max(_MIN_PLURAL_COUNT, _MIN_PLURAL_PROPORTION * len(frequencies))


def _select_headword(form: str, lemmatiser: EnglishLemmatiser) -> str:
    """Return the most probable headword of `form`, by the counts of WordNet's semantic concordances."""
    tag_counts = Counter[str]()
    for word_class in WORD_CLASSES:
        base = lemmatiser.lemmatise_word(form, TagFeatures(word_class=word_class, is_inflected=True))
        for headword in {base, form}:
            if (tag_count := lemmatiser.lemma_counts.get(f"{headword}.{word_class}")) is not None:
                tag_counts[headword] += tag_count
    own_count = tag_counts.pop(form, None)
    if not tag_counts:
        return form
    [(base, base_count)] = tag_counts.most_common(1)
    return base if own_count is None or base_count > _MIN_BASE_RATIO * own_count else form


def merge_word_forms(frequencies: Mapping[str, int], lemmatiser: EnglishLemmatiser) -> tuple[dict[str, int], list[str]]:
    """Return the frequency of each headword, and the forms that were merged, most frequent first."""
    headword_counts = Counter[str]()
    merged_forms = []
    for form, frequency in Counter(frequencies).most_common():
        headword = _select_headword(form, lemmatiser)
        if form not in _AUXILIARY_FORMS and frequency > _MAX_FORM_RATIO * frequencies.get(headword, frequency):
            headword = form
        if headword != form:
            merged_forms.append(form)
        headword_counts[headword] += frequency
    return dict(headword_counts), merged_forms
