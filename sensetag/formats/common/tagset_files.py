"""Load the built-in tag sets, one TOML file each, and read a user's table of tags and word classes."""

import tomllib
from collections.abc import Mapping
from functools import cache

from sensetag.errors import InputError, SensetagError
from sensetag.files.app_paths import get_resource_path
from sensetag.files.sources import InputFile
from sensetag.records.text.tagsets import CLASS_NAMES, PREPOSITION_CLASS, PROPER_NAME_CLASS, CustomTagSet, TagSet

_CLASS_BY_ALIAS = {
    **{word_class: word_class for word_class in CLASS_NAMES},
    **{name: word_class for word_class, name in CLASS_NAMES.items()},
    "adj": "a",
    "adv": "r",
    "prep": PREPOSITION_CLASS,
    "adp": PREPOSITION_CLASS,
    "propn": PROPER_NAME_CLASS,
    "proper noun": PROPER_NAME_CLASS,
    "-": "",
    "none": "",
}
_HEADING_ALIASES = {"tag": ("pos", "tags"), "class": ("word class", "wordclass")}


def load_tagsets(custom_mapping: Mapping[str, str] | None = None) -> tuple[TagSet, ...]:
    """Return the built-in tag sets, followed by one for `custom_mapping`, from tags to keys of `CLASS_NAMES`."""
    if custom_mapping:
        return (*_load_builtin_tagsets(), CustomTagSet.from_mapping(custom_mapping))
    return _load_builtin_tagsets()


@cache
def _load_builtin_tagsets() -> tuple[TagSet, ...]:
    """Return the tag sets in priority order. Of two that fit equally well, the one whose file name sorts last wins."""
    paths = sorted(get_resource_path("tagsets").glob("*.toml"), reverse=True)
    return tuple(_deserialize_tagset(path.read_text("utf-8")) for path in paths)


def _deserialize_tagset(toml_text: str) -> TagSet:
    table = tomllib.loads(toml_text)
    return TagSet(
        name=table["name"],
        tags=table["tags"],
        inflected=table["inflected"],
        name_tags=table["name_tags"],
        classes=table["classes"],
    )


def parse_tag_class(text: str) -> str:
    """Return the key of `CLASS_NAMES` that `text` names. Raise `SensetagError` if it names none."""
    word_class = _CLASS_BY_ALIAS.get(text.strip().lower())
    if word_class is None:
        raise SensetagError(f"{text!r} is not a word class. Write one of {', '.join(CLASS_NAMES.values())}.")
    return word_class


def read_tag_mapping(source: InputFile) -> dict[str, str]:
    """Read a table with the columns `tag` and `class`, and return each tag's key in `CLASS_NAMES`."""
    from sensetag.formats.common.table_reader import read_table

    class_by_tag: dict[str, str] = {}
    for line_number, row in read_table(source, list(_HEADING_ALIASES), _HEADING_ALIASES):
        try:
            word_class = parse_tag_class(row.get("class", ""))
        except SensetagError as error:
            raise InputError(source.name, str(error), line_number) from None
        tag = row.get("tag")
        if not tag:
            raise InputError(source.name, "the row has no tag. Add it, or delete the row.", line_number)
        if class_by_tag.get(tag, word_class) != word_class:
            raise InputError(source.name, f"{tag} already has another class. Delete one of its rows.", line_number)
        class_by_tag[tag] = word_class
    return class_by_tag
