"""Hashes that are stored in project files and caches.

The hashed text resembles Python's `repr`, but every name in it is a literal. It is a released format: it must not
follow a record that is renamed or reordered.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from sensetag.records.entries.wordnet import Synset, Wordnet, WordSense
from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line


def _serialize_list(items: Iterable[str]) -> str:
    return "[" + ", ".join(items) + "]"


def _serialize_mapping(items: Iterable[tuple[str, str]]) -> str:
    return "{" + ", ".join(f"{key!r}: {value}" for key, value in items) + "}"


def _serialize_sense(sense: Sense) -> str:
    return (
        f"Sense(id={sense.id!r}, gloss={sense.gloss!r}, examples={tuple(sense.examples)!r}, "
        f"synonyms={tuple(sense.synonyms)!r}, parent={sense.parent!r}, source={str(sense.source)!r}, "
        f"status={str(sense.status)!r}, into={sense.into!r}, author={sense.author!r})"
    )


def compute_dictionary_version(entries: Mapping[str, Sequence[Sense]]) -> str:
    """Return the version of a dictionary that was read from a table or a Senseval file."""
    text = _serialize_mapping(
        (lemma, _serialize_list(map(_serialize_sense, senses))) for lemma, senses in entries.items()
    )
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _serialize_word_sense(sense: WordSense) -> str:
    return (
        f"WordSense(entry={sense.entry!r}, id={sense.id!r}, synset={sense.synset!r}, number={sense.number!r}, "
        f"identifier={sense.identifier!r}, examples={tuple(sense.examples)!r})"
    )


def _serialize_synset(synset: Synset) -> str:
    return (
        f"Synset(ili={synset.ili!r}, gloss={synset.gloss!r}, examples={tuple(synset.examples)!r}, "
        f"hypernym={synset.hypernym!r})"
    )


def compute_wordnet_version(wordnet: Wordnet) -> str:
    """Return the version of a wordnet whose files declare none."""
    entries = _serialize_mapping(
        (entry_id, f"({form!r}, {part_of_speech!r})") for entry_id, (form, part_of_speech) in wordnet.entries.items()
    )
    senses = _serialize_list(map(_serialize_word_sense, wordnet.senses))
    synsets = _serialize_mapping(
        (synset_id, _serialize_synset(synset)) for synset_id, synset in wordnet.synsets.items()
    )
    text = f"Wordnet(entries={entries}, senses={senses}, synsets={synsets})"
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def compute_vector_key(recipe_version: int, model_path: str, model_mtime_ns: int | None, line: Line) -> bytes:
    """Return the key of a line's vector in the vector cache."""
    left, keyword, right = line.split_at_keyword()
    text = f"(({recipe_version}, {model_path!r}, {model_mtime_ns}), ({left!r}, {keyword!r}, {right!r}))"
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def compute_ruling_basis(senses_by_annotator: Mapping[str, Iterable[Iterable[str]]]) -> str:
    """Return the digest that a ruling stores. Each annotator has one list of sense ids per concurrent judgement."""
    items = []
    for annotator in sorted(senses_by_annotator):
        sense_sets = {tuple(sorted(map(str, sense_ids))) for sense_ids in senses_by_annotator[annotator]}
        items.append(f"({str(annotator)!r}, {sorted(sense_sets)!r})")
    return hashlib.blake2b(_serialize_list(items).encode(), digest_size=8).hexdigest()
