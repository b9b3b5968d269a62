r"""PCRE's character classes with Unicode properties (PCRE_UCP), in the syntax of both RE2 and the `regex` module.

Each value is the content of a bracket expression. Unlike in PCRE, combining marks count as letters: otherwise `\w+`
would match few words of Hindi, Thai or pointed Hebrew.
"""

_HORIZONTAL_SPACE = "\\t\\p{Zs}\u180e"
_VERTICAL_SPACE = "\\n-\\r\\x85\u2028\u2029"
_SPACE = _HORIZONTAL_SPACE + _VERTICAL_SPACE
_GRAPHIC = r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}"
_ALPHANUMERIC = r"\p{L}\p{M}\p{N}"

WORD_CLASS = _ALPHANUMERIC + "_"

CLASS_BY_ESCAPE = {"d": r"\p{Nd}", "h": _HORIZONTAL_SPACE, "s": _SPACE, "v": _VERTICAL_SPACE, "w": WORD_CLASS}
CLASS_BY_POSIX_NAME = {
    "alnum": _ALPHANUMERIC,
    "alpha": r"\p{L}\p{M}",
    "ascii": r"\x00-\x7f",
    "blank": _HORIZONTAL_SPACE,
    "cntrl": r"\p{Cc}",
    "digit": r"\p{Nd}",
    "graph": _GRAPHIC,
    "lower": r"\p{Ll}",
    "print": _GRAPHIC + r"\p{Zs}",
    "punct": r"\p{P}\$\+<=>\^`\|\~",
    "space": _SPACE,
    "upper": r"\p{Lu}",
    "word": WORD_CLASS,
    "xdigit": "0-9A-Fa-f",
}
CLASS_BY_SPECIAL_PROPERTY = {
    "L&": r"\p{Lu}\p{Ll}\p{Lt}",
    "Xan": _ALPHANUMERIC,
    "Xps": _SPACE,
    "Xsp": _SPACE,
    "Xwd": WORD_CLASS,
}
CHARACTER_BY_ESCAPE = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
