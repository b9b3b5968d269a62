"""Interpret the POS tags, class names or lempos suffixes of a frequency list."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.formats.dictionaries.structured.parts_of_speech import interpret_labels
from sensetag.records.entries.word_class_map import ClassLabel, UnknownWordClassesError
from sensetag.records.formatting import format_truncated_list
from sensetag.records.lexicon import parse_word_class
from sensetag.records.text.tagsets import LEMPOS_CLASSES, TagFeatures, interpret_tags

_BNC_NOUN_CLASSES = ("subst", "noc")
_OPEN_CLASS_SUFFIXES = {*LEMPOS_CLASSES, "x"}
_ENGLISH_SUFFIXES = {*_OPEN_CLASS_SUFFIXES, *"cdimp"}
_MAX_UNKNOWN_PROPORTION = 0.25
"""Of the entries. Function words are far fewer, so more than this means that an open class was not recognized."""
_EXAMPLE_COUNT = 4
_MAX_LISTED_LABELS = 20


class TagInterpretation(NamedTuple):
    """The features of each tag in a list."""

    features_by_tag: dict[str, TagFeatures]
    has_known_tagset: bool = False
    """Whether the features say which forms are inflected."""


def summarize_labels(rows: Iterable[tuple[str, str, int]]) -> list[ClassLabel]:
    """Return the labels of `rows`, which are (word, label, frequency), in descending order of their entry counts."""
    counts_by_label: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, label, frequency in rows:
        counts_by_label[label][word] += frequency
    labels = []
    for label, word_counts in counts_by_label.items():
        examples = tuple(word for word, _ in word_counts.most_common(_EXAMPLE_COUNT))
        labels.append(ClassLabel(label=label, entry_count=len(word_counts), examples=examples))
    return sorted(labels, key=lambda label: -label.entry_count)


def apply_class_map(file_name: str, labels: list[ClassLabel], class_by_label: Mapping[str, str]) -> TagInterpretation:
    """Interpret `labels` by the user's map. Raise `InputError` if it names a label that the list lacks."""
    names = [label.label for label in labels]
    if absent_names := [name for name in class_by_label if name not in names]:
        choices = format_truncated_list(list(filter(None, names)), _MAX_LISTED_LABELS) or "none"
        raise InputError(file_name, f"has no suffix or class {absent_names[0]!r} to map. It has: {choices}.")
    return TagInterpretation({name: TagFeatures(word_class=class_by_label.get(name, "")) for name in names})


def interpret_suffixes(file_name: str, labels: list[ClassLabel]) -> TagInterpretation:
    """Interpret lempos suffixes by Sketch Engine's English convention. Raise if they may follow another.

    Each corpus defines its own: Slovene has `-s` for nouns and `-v` for conjunctions. Without `-j`, `-a` may mark
    adjectives or adverbs.
    """
    named_labels = [label for label in labels if label.label]
    suffixes = {label.label for label in named_labels}
    is_english = suffixes <= (_ENGLISH_SUFFIXES if "n" in suffixes else _OPEN_CLASS_SUFFIXES)
    is_conventional = is_english or {"n", "v", "j"} <= suffixes
    if not is_conventional or ("a" in suffixes and "j" not in suffixes):
        raise UnknownWordClassesError(file_name, "lempos suffixes", named_labels)
    word_classes = {label.label: LEMPOS_CLASSES.get(label.label, "") for label in labels}
    return TagInterpretation({suffix: TagFeatures(word_class=value) for suffix, value in word_classes.items()})


def _parse_class_name(tag: str, unknown_labels: Counter[str]) -> str:
    """Return the word class that `tag` names, or "". Count it in `unknown_labels` if it names no part of speech."""
    name = unicodedata.normalize("NFKC", tag).lower()
    if name in _BNC_NOUN_CLASSES:
        return "n"
    return parse_word_class(name) or interpret_labels([tag], unknown_labels) or ""


def _interpret_class_names(file_name: str, labels: list[ClassLabel]) -> TagInterpretation:
    unknown_labels = Counter[str]()
    features_by_tag = {}
    for label in labels:
        features_by_tag[label.label] = TagFeatures(word_class=_parse_class_name(label.label, unknown_labels))
    unknown_count = sum(label.entry_count for label in labels if label.label in unknown_labels)
    if unknown_count > _MAX_UNKNOWN_PROPORTION * sum(label.entry_count for label in labels):
        raise UnknownWordClassesError(file_name, "parts of speech", [label for label in labels if label.label])
    return TagInterpretation(features_by_tag)


def interpret_class_column(file_name: str, labels: list[ClassLabel]) -> TagInterpretation:
    """Interpret POS tags or class names. Raise `UnknownWordClassesError` if many are neither.

    An ambiguity tag such as `nn1-vvb` has a word class only if both alternatives have the same one.
    """
    tagsets = load_tagsets()
    tagset_name, features_by_tag = interpret_tags({label.label: label.entry_count for label in labels}, tagsets)
    tagset = next((tagset for tagset in tagsets if tagset.name == tagset_name), None)
    if tagset is None:
        return _interpret_class_names(file_name, labels)
    for tag, features in features_by_tag.items():
        alternatives = [alternative for alternative in tag.split("-") if tagset.has_tag(alternative)]
        word_classes = {tagset.get_features(alternative).word_class for alternative in alternatives}
        if features.is_proper_name or len(word_classes) > 1:
            features_by_tag[tag] = TagFeatures()
        elif not features.word_class and not alternatives:
            features_by_tag[tag] = TagFeatures(word_class=_parse_class_name(tag, Counter()))
    return TagInterpretation(features_by_tag, has_known_tagset=True)
