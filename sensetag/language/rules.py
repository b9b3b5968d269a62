"""`Language`: how the words of one language are compared, split, sorted and laid out."""

import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from sensetag.language import segmentation
from sensetag.language.direction import find_strong_direction, has_right_to_left_letter, isolate_quoted_text
from sensetag.language.matching import normalize_spelling, replace_arabic_yeh_and_kaf
from sensetag.language.tags import ENGLISH_TAG, UNDETERMINED_TAG, normalize_language_tag

if TYPE_CHECKING:
    from sensetag.language.icu_library import Collator

_CONDITIONAL_CAPITALS = "IİÌ"
"""Capitals that reveal every language-specific rule in Unicode's SpecialCasing.txt."""
_FARSI_YEH_LANGUAGES = ("fa", "ur")
_MIN_OWN_DIRECTION_PROPORTION = 0.3
"""The proportion of a text's words from which it takes the direction of a right-to-left language."""


@dataclass(frozen=True)
class Language:
    """The rules of the language with the canonical BCP 47 `tag`. Get an instance from `get_language`."""

    tag: str

    def __reduce__(self) -> tuple[object, tuple[str]]:
        """Pickle only the tag: the collator is a pointer into this process."""
        return get_language, (self.tag,)

    @property
    def primary_subtag(self) -> str:
        """The language without its script and region: `pt` for `pt-BR`."""
        return self.tag.partition("-")[0]

    @cached_property
    def _macrolanguage_tag(self) -> str:
        """The tag under which CLDR has the data: `zh` for `cmn`, and `ar` for `arb`."""
        if self.tag in (ENGLISH_TAG, UNDETERMINED_TAG):
            return self.tag
        import langcodes

        return langcodes.standardize_tag(self.tag, macro=True)

    @cached_property
    def macrolanguage(self) -> str:
        """The primary subtag, or that of the macrolanguage that it usually stands for."""
        return self._macrolanguage_tag.partition("-")[0]

    @cached_property
    def _locale_id(self) -> bytes:
        from sensetag.language import icu_library

        return icu_library.convert_to_locale_id(self._macrolanguage_tag)

    @cached_property
    def name(self) -> str:
        """The language's name in English, or its primary subtag if CLDR has none."""
        from sensetag.language import icu_library

        return icu_library.get_language_name(self.macrolanguage)

    @cached_property
    def script(self) -> str:
        """The ISO 15924 code of the tag's script, or else of the language's likely script."""
        import langcodes

        return langcodes.Language.get(self.tag).maximize().script or "Zyyy"

    @cached_property
    def has_special_casing(self) -> bool:
        """Whether lower case differs from Unicode's default, as in Turkish, Azerbaijani and Lithuanian."""
        if self.tag in (ENGLISH_TAG, UNDETERMINED_TAG):
            return False
        from sensetag.language import icu_library

        return icu_library.lowercase_text(_CONDITIONAL_CAPITALS, self._locale_id) != _CONDITIONAL_CAPITALS.lower()

    def lowercase(self, text: str) -> str:
        """Return `text` in lower case. Unlike case folding, this keeps German *Maße* and *Masse* apart."""
        if not self.has_special_casing or text.islower():
            return text.lower()
        from sensetag.language import icu_library

        return icu_library.lowercase_text(text, self._locale_id)

    def build_match_key(self, text: str) -> str:
        """Return what a lemma or a search word is compared by: `text` in NFC and lower case, without optional marks."""
        if text.isascii():
            return self.lowercase(text)
        lowercase_text = self.lowercase(normalize_spelling(text))
        if self.macrolanguage in _FARSI_YEH_LANGUAGES:
            lowercase_text = replace_arabic_yeh_and_kaf(lowercase_text)
        # Outside Turkish, the lower case of İ keeps its dot as a mark.
        return unicodedata.normalize("NFC", lowercase_text.replace("i\N{COMBINING DOT ABOVE}", "i"))

    @cached_property
    def _collator(self) -> Collator:
        from sensetag.language.icu_library import Collator

        return Collator(self._locale_id)

    @property
    def has_default_collation(self) -> bool:
        """Whether the language is known to sort in CLDR's root order."""
        return self.primary_subtag in (ENGLISH_TAG, UNDETERMINED_TAG) and b"@" not in self._locale_id

    def build_sort_key(self, text: str) -> bytes:
        """Return bytes that compare as `text` does in the language's alphabetical order."""
        return self._collator.build_sort_key(text)

    def split_words(self, text: str) -> list[segmentation.Span]:
        """Return the start and stop offsets of each word and punctuation mark of `text`."""
        return segmentation.find_word_spans(text, self.macrolanguage)

    def split_sentences(self, text: str) -> list[segmentation.Span]:
        """Return the start and stop offsets of each sentence of the paragraph `text`."""
        return segmentation.find_sentence_spans(text, self.macrolanguage)

    @cached_property
    def is_unspaced(self) -> bool:
        """Whether the language is written without spaces between words, judged by its own name."""
        from sensetag.language import icu_library

        return segmentation.has_unspaced_letters(icu_library.get_language_name(self.macrolanguage, self.macrolanguage))

    @cached_property
    def is_right_to_left(self) -> bool:
        """Whether the language's script is written from right to left."""
        if self.tag in (ENGLISH_TAG, UNDETERMINED_TAG):
            return False
        from sensetag.language import icu_library

        return icu_library.is_locale_right_to_left(self._locale_id)

    def is_text_right_to_left(self, text: str) -> bool:
        """Return the direction of a sentence or gloss: that of most of its words, with a bias to the language's."""
        if text.isascii() and any(map(str.isalpha, text)):
            return False
        word_directions = [direction for word in text.split() if (direction := find_strong_direction(word))]
        if not word_directions:
            return self.is_right_to_left
        proportion = word_directions.count("rtl") / len(word_directions)
        if proportion >= 0.5:
            return True
        return proportion >= _MIN_OWN_DIRECTION_PROPORTION and self.is_right_to_left

    def embed_text(self, text: str) -> str:
        """Return `text` with the control characters that keep its direction in a left-to-right paragraph."""
        if not has_right_to_left_letter(text):
            return text
        if not self.is_text_right_to_left(text):
            return isolate_quoted_text(text)
        return f"\N{RIGHT-TO-LEFT ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"

    def get_text_direction(self, text: str) -> str:
        """Return the value of HTML's `dir` attribute for `text`."""
        return "rtl" if self.is_text_right_to_left(text) else "ltr"


@cache
def get_language(tag: str) -> Language:
    """Return the language that a stored or declared `tag` names. An invalid tag gives `UNDETERMINED`."""
    canonical_tag = normalize_language_tag(tag) or UNDETERMINED_TAG
    return Language(tag) if canonical_tag == tag else get_language(canonical_tag)


UNDETERMINED = get_language(UNDETERMINED_TAG)
"""Unicode's default rules."""
