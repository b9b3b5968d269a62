"""How a separable verb's lemma is spelled."""

import re

PREFIXING_LANGUAGES = ("af", "de", "fy", "gsw", "hu", "lb", "nds", "nl", "yi")
"""The languages whose dictionaries write a verb's particle as its prefix: aufhören, ophouden, megnéz."""
PREFIX_JOINER_PATTERN = "[_+#]"
"""Matches the marks with which treebanks end a prefix in a lemma: op_houden, meg+néz, auf#hören."""


def join_separable_verb(prefix: str, verb_lemma: str, verb_form: str) -> str:
    """Return the headword of the verb with the separated `prefix`. All the arguments must be in lower case.

    Some treebanks include the prefix in `verb_lemma`. A lemma that only happens to start with it, as `antworten` does
    with `an`, has a `verb_form` that starts with it too.
    """
    first_part, *other_parts = re.split(PREFIX_JOINER_PATTERN, verb_lemma)
    headword = "".join([first_part, *other_parts])
    if other_parts and first_part == prefix:
        return headword
    if headword.startswith(prefix) and not verb_form.startswith(prefix):
        return headword
    return prefix + headword
