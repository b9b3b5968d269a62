"""Recover the logical order of a line that contains right-to-left text. A PDF stores only the visual order."""

import unicodedata
from collections.abc import Sequence

import regex

_RIGHT_TO_LEFT_LETTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT_LETTER = regex.compile(r"\p{Bidi_Class=L}")
_CODE_BY_BIDI_CLASS = {"L": "L", "R": "R", "AL": "R", "EN": "d", "AN": "d", "ES": "s", "CS": "s", "ET": "t"}
"""One character for each class of the Unicode Bidirectional Algorithm. Any other class is `n`, for neutral."""
_NUMBER = r"t*+d(?:s?d)*+t*+"
_LEFT_TO_RIGHT_RUN = regex.compile(rf"(?:{_NUMBER})?L(?:[^R]*[Ld])?t*|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = regex.compile(r"R(?:[^L]*R)?")
_BRACKET_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"))


def has_right_to_left_letter(text: str) -> bool:
    """Return whether `text` contains a letter of a right-to-left script."""
    return bool(_RIGHT_TO_LEFT_LETTER.search(text))


def is_mainly_right_to_left(text: str) -> bool:
    """Return whether most letters of `text` are right-to-left."""
    right_to_left_count = len(_RIGHT_TO_LEFT_LETTER.findall(text))
    return right_to_left_count > 0 and right_to_left_count >= len(_LEFT_TO_RIGHT_LETTER.findall(text))


def convert_to_logical_order(clusters: Sequence[str], is_page_right_to_left: bool) -> str:
    """Return the text of a line whose `clusters`, each a letter with its marks, are listed from left to right."""
    visual_text = "".join(clusters)
    if not has_right_to_left_letter(visual_text) and len(_LEFT_TO_RIGHT_LETTER.findall(visual_text)) > 1:
        return visual_text
    if is_page_right_to_left or is_mainly_right_to_left(visual_text):
        return _orient_brackets("".join(_reverse_right_to_left_run(clusters)))
    ordered_clusters = list(clusters)
    for run in _RIGHT_TO_LEFT_RUN.finditer(_encode_classes(clusters)):
        run_slice = slice(*run.span())
        ordered_clusters[run_slice] = _reverse_right_to_left_run(clusters[run_slice])
    return "".join(ordered_clusters)


def _encode_classes(clusters: Sequence[str]) -> str:
    bidi_classes = [unicodedata.bidirectional(cluster[0]) for cluster in clusters]
    codes = "".join(_CODE_BY_BIDI_CLASS.get(bidi_class, "n") for bidi_class in bidi_classes)
    # After Arabic letters, a percent or currency sign is not part of its number.
    return codes.replace("t", "n") if "AL" in bidi_classes else codes


def _reverse_right_to_left_run(clusters: Sequence[str]) -> list[str]:
    """Reverse `clusters`, except within numbers and left-to-right phrases."""
    ordered_clusters = list(clusters)
    for run in _LEFT_TO_RIGHT_RUN.finditer(_encode_classes(clusters)):
        run_slice = slice(*run.span())
        ordered_clusters[run_slice] = reversed(clusters[run_slice])
    return ordered_clusters[::-1]


def _orient_brackets(text: str) -> str:
    """Make each bracket opening or closing according to its neighbours. Only some PDF writers store them mirrored."""
    for opening, closing in _BRACKET_PAIRS:
        bracket = f"[\\{opening}\\{closing}]"
        text = regex.sub(rf"(?<!\S){bracket}(?=[^\s.,;:])", opening, text)
        text = regex.sub(rf"(?<=\S){bracket}(?=[\p{{Po}}]*(?:\s|$))", closing, text)
    return text
