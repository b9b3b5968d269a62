"""The language of the text that a widget shows, which it inherits from its ancestors, and that text's direction."""

from PySide6.QtCore import QObject

from sensetag.language.rules import UNDETERMINED, Language, get_language

_LANGUAGE_PROPERTY = "textLanguage"


def set_text_language(owner: QObject, tag: str) -> None:
    """Make `tag` the language of `owner` and its descendants. A `QLocale` would also change their numerals."""
    owner.setProperty(_LANGUAGE_PROPERTY, tag)


def find_text_language(descendant: QObject | None) -> Language:
    """Return the language of `descendant` or of its nearest ancestor that has one."""
    while descendant is not None:
        if tag := descendant.property(_LANGUAGE_PROPERTY):
            return get_language(tag)
        descendant = descendant.parent()
    return UNDETERMINED
