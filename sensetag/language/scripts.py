"""Find the script in which words are written."""

from collections import Counter
from collections.abc import Iterable

LATIN_SCRIPT = "Latin"


def find_main_script(words: Iterable[str]) -> str:
    """Return the Unicode script of most letters of `words`, such as `Cyrillic`, or "" if they have no letters."""
    from sensetag.language import icu_library

    script_counts = Counter[str]()
    for character, count in Counter("".join(words)).items():
        if character.isalpha():
            script_counts[icu_library.get_script_name(character)] += count
    return max(script_counts, key=script_counts.__getitem__, default="")
