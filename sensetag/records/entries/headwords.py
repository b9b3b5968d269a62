"""Remove from a dictionary's headwords what is not spelling: homograph marks, full-width forms, final punctuation.

A number can also be part of a word, as in `CO₂`, `km²` or `catch 22`. Where the notation alone does not decide, the
other headwords are the evidence.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import split_lemma


class _Notation(Enum):
    DELIMITED = auto()
    SUPERSCRIPT = auto()
    SUBSCRIPT = auto()
    SEPARATED = auto()
    ATTACHED = auto()
    ROMAN = auto()


_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = "|".join(_ROMAN_NUMERALS)
_SUPERSCRIPT = "[¹²³⁴-⁹][⁰¹²³⁴-⁹]?"
_BASE = r"(?P<base>.*[^\s\d_#^.:⁰¹²³⁴-⁹₀-₉(\[-])"
_MARK_PATTERNS = [
    (_Notation.DELIMITED, re.compile(rf"{_BASE} ?[(\[](?P<number>[1-9]\d?|{_ROMAN}|{_SUPERSCRIPT})[)\]]")),
    (_Notation.DELIMITED, re.compile(rf"{_BASE} ?# ?(?P<number>[1-9]\d?)")),
    (_Notation.DELIMITED, re.compile(rf"{_BASE} ?(?P<number>[①-⑳])")),
    (_Notation.DELIMITED, re.compile(rf"{_BASE} ?<sup>(?P<number>[1-9]\d?)</sup>")),
    (_Notation.SUPERSCRIPT, re.compile(rf"{_BASE} ?(?P<number>{_SUPERSCRIPT})")),
    (_Notation.SUPERSCRIPT, re.compile(rf"{_BASE}\^(?P<number>[1-9]\d?)")),
    (_Notation.SUPERSCRIPT, re.compile(rf"(?P<number>{_SUPERSCRIPT}) ?(?P<base>[^\W\d⁰¹²³⁴-⁹].*)")),
    (_Notation.SUBSCRIPT, re.compile(rf"{_BASE}(?P<number>[₁-₉])")),
    (_Notation.SEPARATED, re.compile(rf"{_BASE}[ _.:-](?P<number>[1-9])")),
    (_Notation.ATTACHED, re.compile(rf"{_BASE}(?P<number>[1-9])")),
    (_Notation.ROMAN, re.compile(rf"{_BASE} (?P<number>{_ROMAN})")),
]
_POSSIBLE_MARK = re.compile(r"[\d¹²³⁴-⁹₁-₉①-⑳]|[IVX][)\]]?$")
_WIDTH_VARIANTS = re.compile("[\u3000\uff01-\uffee]+")
_WORD_SEPARATOR = re.compile(r"[\s_/·=-]")
_FINAL_PUNCTUATION = ",;:。、"
_MAX_SYMBOL_LENGTH = 2
"""The length of a unit symbol such as `km`, whose superscript is an exponent."""
_MAX_ABBREVIATION_LENGTH = 3
"""A word this short may differ from an abbreviation only in the full stop: `fig` and `fig.`."""


class Headword(NamedTuple):
    """A headword without its homograph mark."""

    text: str
    homograph: str = ""
    """The homograph's number, or "" if it has none."""


class _Mark(NamedTuple):
    base: str
    number: int
    notation: _Notation


@dataclass
class HeadwordMap:
    """The normalized form of each headword of one dictionary, and notes about the changes."""

    changed_headwords: dict[str, Headword] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def get_headword(self, written_form: str) -> Headword:
        """Return the normalized form of `written_form`."""
        return self.changed_headwords.get(written_form) or Headword(written_form)


def normalize_width(text: str) -> str:
    """Replace full-width letters and half-width kana. NFKC of all of `text` would also turn `km²` into `km2`."""
    if text.isascii():
        return text
    return _WIDTH_VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def build_headword_map(written_forms: Iterable[str], are_forms_exact: bool = False) -> HeadwordMap:
    """Normalize `written_forms`, which may have a class suffix such as `.n`, and is iterated more than once.

    Set `are_forms_exact` for a wordnet or Wiktionary, where a final full stop is never an error, and where numbers
    that were kept are not worth a note.
    """
    headword_map = HeadwordMap()
    wide_forms = [form for form in written_forms if normalize_width(form) != form]
    for form in wide_forms:
        headword_map.changed_headwords[form] = Headword(normalize_width(form))
    _add_note(headword_map, wide_forms, "Replaced full-width or half-width characters in {count} ({forms}).")
    if not are_forms_exact:
        _remove_final_punctuation(written_forms, headword_map)
    doubtful_forms = _remove_homograph_marks(written_forms, headword_map)
    if not are_forms_exact:
        template = "Kept the number in {count} as part of the word ({forms}). Write a homograph number in parentheses."
        _add_note(headword_map, doubtful_forms, template)
    return headword_map


def _add_note(headword_map: HeadwordMap, forms: list[str], template: str) -> None:
    if distinct_forms := list(dict.fromkeys(forms)):
        count_text = format_count(len(distinct_forms), "headword")
        headword_map.notes.append(template.format(count=count_text, forms=format_truncated_list(distinct_forms)))


def _iterate_texts(written_forms: Iterable[str], headword_map: HeadwordMap) -> Iterator[tuple[str, str]]:
    """Yield each written form with its text as normalized so far."""
    for form in written_forms:
        changed_headword = headword_map.changed_headwords.get(form)
        yield form, changed_headword.text if changed_headword else form


def _remove_final_punctuation(written_forms: Iterable[str], headword_map: HeadwordMap) -> None:
    """Remove a final full stop unless it may end an abbreviation, and any other final punctuation."""
    text_by_form = dict(_iterate_texts(written_forms, headword_map))
    headwords = {split_lemma(text)[0].lower() for text in text_by_form.values()}
    is_house_style = 2 * sum(text.endswith(".") for text in text_by_form.values()) > len(text_by_form)
    changed_forms = []
    kept_forms = []
    for form, text in text_by_form.items():
        stripped_text = text.rstrip(_FINAL_PUNCTUATION)
        if stripped_text.endswith("."):
            base, word_class = split_lemma(stripped_text[:-1])
            is_word = len(base) > _MAX_ABBREVIATION_LENGTH and "." not in base
            is_known_word = is_word and (bool(word_class) or base.lower() in headwords)
            if is_known_word or (is_house_style and "." not in base):
                stripped_text = stripped_text[:-1]
            elif "." not in stripped_text[:-1]:
                kept_forms.append(form)
        if stripped_text.strip() and stripped_text != text:
            headword_map.changed_headwords[form] = Headword(stripped_text.strip())
            changed_forms.append(form)
    _add_note(headword_map, changed_forms, "Removed the final punctuation of {count} ({forms}).")
    _add_note(headword_map, kept_forms, "Kept the final full stop of {count}, as in an abbreviation ({forms}).")


def _parse_mark(text: str) -> _Mark | None:
    """Return the possible homograph mark in `text`."""
    if not _POSSIBLE_MARK.search(text):
        return None
    for notation, pattern in _MARK_PATTERNS:
        if match := pattern.fullmatch(text):
            numeral = unicodedata.normalize("NFKC", match["number"])
            number = _ROMAN_NUMERALS.index(numeral) + 1 if numeral in _ROMAN_NUMERALS else int(numeral)
            return _Mark(base=match["base"], number=number, notation=notation)
    return None


def _is_symbol(mark: _Mark) -> bool:
    """Return whether the number is attached to a unit, a formula, an acronym or a name such as `Henry`."""
    last_word = _WORD_SEPARATOR.split(mark.base)[-1]
    if any(map(str.isnumeric, last_word)) and last_word.lower() != last_word.upper():
        return True
    if last_word.lower() == last_word.upper():
        # A script without letter case has no such symbols.
        return not any(map(str.isalpha, last_word))
    if mark.notation is _Notation.ROMAN:
        return not last_word.islower()
    if mark.notation is _Notation.SUPERSCRIPT:
        return len(last_word) <= _MAX_SYMBOL_LENGTH
    return len(last_word) == 1 or not last_word[1:].islower()


def _select_homograph_marks(marks: set[_Mark], unmarked_bases: set[str]) -> set[_Mark]:
    """Return those of `marks` that number homographs. `unmarked_bases` are their bases that are also headwords."""
    numbers_by_series = defaultdict(set)
    for mark in marks:
        numbers_by_series[mark.base.lower(), mark.notation].add(mark.number)
    selected_marks = set()
    for mark in marks:
        numbers = numbers_by_series[mark.base.lower(), mark.notation]
        if mark.notation is _Notation.DELIMITED:
            is_homograph = True
        elif mark.notation is _Notation.SUPERSCRIPT:
            # No exponent is 1.
            is_homograph = 1 in numbers or not _is_symbol(mark)
        else:
            # Beside the headword `type`, `type 1` and `type 2` are terms.
            is_series = {1, 2} <= numbers and mark.base.lower() not in unmarked_bases
            is_homograph = is_series and not _is_symbol(mark)
        if is_homograph:
            selected_marks.add(mark)
    return selected_marks


def _remove_homograph_marks(written_forms: Iterable[str], headword_map: HeadwordMap) -> list[str]:
    """Add the marked forms to `headword_map`, and return those whose number was kept but could be a mark."""
    mark_by_form = {}
    for form, text in _iterate_texts(written_forms, headword_map):
        if mark := _parse_mark(split_lemma(text)[0]):
            mark_by_form[form] = mark
    if not mark_by_form:
        return []
    bases = {mark.base.lower() for mark in mark_by_form.values()}
    unmarked_bases = bases.intersection(
        split_lemma(text)[0].lower() for _, text in _iterate_texts(written_forms, headword_map)
    )
    homograph_marks = _select_homograph_marks(set(mark_by_form.values()), unmarked_bases)
    changed_forms = []
    doubtful_forms = []
    for form, mark in mark_by_form.items():
        if mark in homograph_marks:
            _, word_class = split_lemma(headword_map.get_headword(form).text)
            text = f"{mark.base}.{word_class}" if word_class else mark.base
            headword_map.changed_headwords[form] = Headword(text=text, homograph=str(mark.number))
            changed_forms.append(form)
        elif not _is_symbol(mark):
            doubtful_forms.append(form)
    _add_note(headword_map, changed_forms, "Removed the homograph number from {count} ({forms}).")
    return doubtful_forms
