"""Lemmatise English words with WordNet's word lists, by the method of its morphy(7) manual page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sensetag.records.text.tagsets import TagFeatures

_NOUN_RULES = (
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
)
_VERB_RULES = (("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_COMPARISON_RULES = (("er", "e"), ("est", "e"), ("er", ""), ("est", ""))
_SUFFIX_RULES = {"n": _NOUN_RULES, "v": _VERB_RULES, "a": _COMPARISON_RULES, "r": _COMPARISON_RULES}
"""The (inflectional suffix, replacement) pairs of each word class."""
_LEMMA_BY_CLITIC = {"'m": "be", "'re": "be", "'s": "be", "'ve": "have", "'d": "have"}


@dataclass(frozen=True)
class EnglishLemmatiser:
    """Maps an English word form and its tag features to a headword."""

    lemma_counts: Mapping[str, int]
    """The frequency in WordNet's semantic concordances of every lemma, keyed as `bank.n`."""
    irregular_forms: Mapping[str, Sequence[str]]
    """The base forms of each irregular form, keyed as `geese.n`."""

    def lemmatise_word(self, word: str, features: TagFeatures) -> str:
        """Return the most frequent base form of `word` that is in WordNet, or else the lowercase word."""
        word_class = features.word_class
        if word_class not in _SUFFIX_RULES:
            return word.lower()
        form = word.lower().replace("’", "'")
        if word_class == "v" and form in _LEMMA_BY_CLITIC:
            return _LEMMA_BY_CLITIC[form]
        # The Brown corpus does not split off possessives and contractions: jury's, didn't.
        form = form.removesuffix("n't").removesuffix("'s").removesuffix("'") or form
        if not features.is_inflected:
            return form

        base_forms = self.irregular_forms.get(f"{form}.{word_class}")
        if not base_forms:
            base_forms = self._list_regular_base_forms(form, word_class)
        candidates = [base for base in (*base_forms, form) if f"{base}.{word_class}" in self.lemma_counts]
        return max(candidates, key=lambda base: self.lemma_counts[f"{base}.{word_class}"], default=form)

    def _list_regular_base_forms(self, form: str, word_class: str) -> list[str]:
        base_forms = []
        for suffix, replacement in _SUFFIX_RULES[word_class]:
            if not form.endswith(suffix):
                continue
            stem = form.removesuffix(suffix)
            # "planed" is not a form of "plan", which doubles its final consonant.
            doubled_form = f"{stem}{stem[-1:]}{suffix}.{word_class}"
            if not replacement and doubled_form in self.irregular_forms:
                continue
            base_form = stem + replacement
            if len(base_form) > 1:
                base_forms.append(base_form)
        return base_forms
