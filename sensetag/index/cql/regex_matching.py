"""Match the regular expression of an `AttributeCondition` against Arrow arrays of strings."""

from collections.abc import Mapping
from functools import cache, lru_cache
from time import thread_time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import PatternError
from sensetag.index.arrays import convert_to_numpy_mask
from sensetag.index.cql.regex_translation import RegexSyntaxError, TranslatedRegex, translate_regex
from sensetag.index.cql.syntax_tree import AttributeCondition
from sensetag.language.rules import Language

MAX_REGEX_WILDCARDS = 1000
"""RE2's running time grows with the number of wildcards, and a running match cannot be interrupted."""
_BASE_BACKTRACKING_SECONDS = 1.0
_BACKTRACKING_SECONDS_PER_STRING = 50e-6
_ASCII_CHARACTERS = pa.array(map(chr, range(128)))
_LATIN_LETTER_STOP = 0x250
"""The code point after Latin Extended-B. Unicode's language-specific case pairs are all below it."""


def normalize_strings(strings: pa.Array, ignore_accents: bool) -> pa.Array:
    """Return `strings` in NFC and, with `ignore_accents`, without any combining marks."""
    if ignore_accents:
        strings = pc.replace_substring_regex(pc.utf8_normalize(strings, "NFD"), r"\pM", "")
    return pc.utf8_normalize(strings, "NFC")


@cache
def _build_case_variants(language: Language) -> Mapping[str, str]:
    """Map each letter whose case pair is specific to `language`, such as the Turkish i, to both its cases."""
    variants = {}
    if language.has_special_casing:
        for capital in map(chr, range(_LATIN_LETTER_STOP)):
            lowercase = language.lowercase(capital)
            if len(lowercase) == 1 and lowercase != capital.lower():
                variants[capital] = variants[lowercase] = capital + lowercase
    return variants


@lru_cache(maxsize=256)
def _translate_condition(
    condition: AttributeCondition, language: Language, is_relaxed: bool = False
) -> TranslatedRegex:
    regex = normalize_strings(pa.array([condition.regex]), condition.ignore_accents)[0].as_py()
    # Without its dot, İ is I.
    case_variants = {} if condition.ignore_accents else _build_case_variants(language)
    return translate_regex(regex, condition.ignore_case, case_variants, is_relaxed)


@lru_cache(maxsize=256)
def _is_valid_in_re2(regex: str) -> bool:
    try:
        pc.match_substring_regex(pa.array([""]), regex)
    except pa.ArrowInvalid:
        return False
    return True


class ValueRegex:
    """A compiled condition. It runs on RE2 if it can, and otherwise on the `regex` module, which backtracks."""

    def __init__(self, condition: AttributeCondition, language: Language) -> None:
        """Raise `PatternError` if the expression is invalid or has more than `MAX_REGEX_WILDCARDS` wildcards."""
        self._position = condition.position
        try:
            self._translation = _translate_condition(condition, language)
        except RegexSyntaxError as error:
            raise self._build_syntax_error(str(error)) from error
        if self._translation.wildcard_count > MAX_REGEX_WILDCARDS:
            problem = f"A regular expression may have {MAX_REGEX_WILDCARDS:,} wildcards at most"
            raise PatternError(f"{problem}. Reduce its repeat counts", self._position)
        self._re2_text = self._translation.text
        """Matches at least the strings that the condition does."""
        self._needs_backtracking = not _is_valid_in_re2(self._re2_text)
        if self._needs_backtracking:
            relaxed_text = _translate_condition(condition, language, is_relaxed=True).text
            self._re2_text = relaxed_text if _is_valid_in_re2(relaxed_text) else ".*"

    def compute_initial_mask(self) -> list[bool] | None:
        """Return whether each ASCII character can start a match, or None if that is not known."""
        first_atoms = self._translation.first_atoms
        if first_atoms is None or not _is_valid_in_re2("|".join(first_atoms)):
            return None
        return pc.match_substring_regex(_ASCII_CHARACTERS, "|".join(first_atoms)).to_pylist()

    def match_strings(self, strings: pa.Array) -> np.ndarray:
        """Return a mask of the `strings` that match as a whole. They must be as `normalize_strings` returns them."""
        is_match = convert_to_numpy_mask(pc.match_substring_regex(strings, f"^(?:{self._re2_text})$"))
        if self._needs_backtracking:
            is_match[is_match] = self._match_with_backtracking(strings.filter(is_match))
        return is_match

    def _match_with_backtracking(self, strings: pa.Array) -> np.ndarray:
        import regex

        try:
            pattern = regex.compile(self._translation.text)
        except regex.error as error:
            raise self._build_syntax_error(error.msg) from error
        deadline = thread_time() + _BASE_BACKTRACKING_SECONDS
        is_match = np.zeros(len(strings), bool)
        try:
            for index, string in enumerate(strings.to_pylist()):
                deadline += _BACKTRACKING_SECONDS_PER_STRING
                timeout_seconds = max(deadline - thread_time(), _BACKTRACKING_SECONDS_PER_STRING)
                is_match[index] = pattern.fullmatch(string, timeout=timeout_seconds) is not None
        except TimeoutError as error:
            problem = "This regular expression takes too long. Give it fewer nested repeats"
            raise PatternError(problem, self._position) from error
        return is_match

    def _build_syntax_error(self, reason: str) -> PatternError:
        return PatternError(f"This regular expression is faulty: {reason}", self._position)
