"""The user's word class for each lempos suffix or part-of-speech label of a frequency list."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensetag.errors import InputError, SensetagError
from sensetag.records.lexicon import parse_word_class

type WordClassesArgument = str | Mapping[str, str]
"""`{"s": "n", "g": "v"}`, or the same as text: `s=n,g=v`."""

_MAX_LISTED_LABELS = 20


class ClassLabel(NamedTuple):
    """A lempos suffix or a part-of-speech label, and the entries that have it."""

    label: str
    entry_count: int
    examples: tuple[str, ...]
    """The most frequent words."""


class UnknownWordClassesError(InputError):
    """A frequency list marks word classes in an unknown way. `labels` has those that it uses, most common first."""

    def __init__(self, file: object, label_kind: str, labels: Sequence[ClassLabel]) -> None:
        self.labels = list(labels)
        descriptions = [f"{label.label} ({', '.join(label.examples[:2])})" for label in labels[:_MAX_LISTED_LABELS]]
        super().__init__(
            file,
            f"has {label_kind} whose word classes are not known: {', '.join(descriptions)}. "
            "Say which mark nouns, verbs, adjectives and adverbs: --word-classes MARK=n,MARK=v,MARK=a,MARK=r.",
        )


def parse_word_class_map(word_classes: WordClassesArgument | None) -> dict[str, str]:
    """Return the class letter of each label. A suffix may be written with its hyphen."""
    if not word_classes:
        return {}
    if isinstance(word_classes, str):
        items = [item.rpartition("=") for item in word_classes.split(",")]
        word_classes = {label: class_name for label, _, class_name in items}
    class_by_label = {}
    for label, class_name in word_classes.items():
        word_class = parse_word_class(class_name)
        if not label.strip(" -") or word_class is None:
            item = f"{label}={class_name}".removeprefix("=")
            raise SensetagError(f"Expected LABEL=CLASS in the word classes, where CLASS is n, v, a or r; got {item!r}.")
        class_by_label[label.strip().removeprefix("-")] = word_class
    return class_by_label
