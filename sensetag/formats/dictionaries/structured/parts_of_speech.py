"""Interpret the part-of-speech labels of dictionaries, which follow no standard."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_OTHER_CLASS = "other"
_LABEL_WORD = re.compile(r"[^\W\d_]+")
_PATTERN_BY_CLASS = {
    "n": r"n|nn|n[mf]|nouns?|nom|nome|nomen|nombre|nomina|s[mf]|sb|su[b]?st(antiv[oe]?|antif)?|сущ\w*|名[词詞]?",
    "v": r"v|vb|v[itr]|verb[seoa]?|verbum|глагол|гл|[动動][词詞]?",
    "a": r"adj|adjec?tiv[eo]?s?|adjectif|adjektiva?|agg(ettivo)?|прил\w*|形(容[词詞])?",
    "r": r"adv|adv[eé]rb(s|e|io|ia|ium)?|avv(erbio)?|нареч\w*|副[词詞]?",
    _OTHER_CLASS: (
        r"pn|propn|proper|propre|propio|próprio|name|pro|pron|prono\w+|pr[eé]p|pr[eéä]posi\w+|postp\w*|adp|adposition"
        r"|[cs]?conj\w*|konj\w*|conn|connective|det|d[eé]termin\w+|art|arti[ck]\w+|int|intj|interj\w*|excl\w*"
        r"|num|num[eé]r\w+|number|cardinal|ordinal|quantifier|classifier|demonstrative|part|ptcl|prt|particle|partikel"
        r"|\w*fix|clitic|marker|punct\w*|symbol|sym|letter"
    ),
}
_REGEX_BY_CLASS = {word_class: re.compile(pattern) for word_class, pattern in _PATTERN_BY_CLASS.items()}
_CLASSLESS_LABEL = re.compile(r"phrase|phraseologicalunit|idiom|proverb|abbr\w*|unknown|x")
_GENDERED_NOUN_LABEL = re.compile(r"(s )?[mf]( pl)?")
"""`m.` or `s. f.`: Romance dictionaries mark a noun by its gender. A bare `s` is ambiguous."""


@lru_cache(maxsize=1024)
def _parse_label(label: str) -> str | None:
    """Return a class letter, `_OTHER_CLASS`, "" for a label that implies no class, or None for an unknown one."""
    words = _LABEL_WORD.findall(label.lower())
    if _GENDERED_NOUN_LABEL.fullmatch(" ".join(words)):
        return "n"
    if words == ["a"]:
        return "a"
    classes = [name for word in words for name, regex in _REGEX_BY_CLASS.items() if regex.fullmatch(word)]
    # `v. pron.` and `v. int.` are verbs, but a `nom propre` is not a common noun.
    if classes and classes[0] == "v":
        return "v" if set(classes) <= {"v", _OTHER_CLASS} else ""
    if _OTHER_CLASS in classes:
        return _OTHER_CLASS
    if classes:
        return classes[0] if len(set(classes)) == 1 else ""
    return "" if any(map(_CLASSLESS_LABEL.fullmatch, words)) else None


def interpret_labels(labels: Iterable[str], unknown_labels: Counter[str]) -> str | None:
    """Return the `SenseDraft.word_class` of the first known one of `labels`, which all name one part of speech.

    If none is known, count the first in `unknown_labels`.
    """
    non_empty_labels = list(filter(None, labels))
    for label in non_empty_labels:
        word_class = _parse_label(label)
        if word_class is not None:
            return None if word_class == _OTHER_CLASS else word_class
    unknown_labels.update(non_empty_labels[:1])
    return ""
