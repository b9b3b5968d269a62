"""Combine the entries of one headword."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sensetag.records.lexicon import Sense, split_lemma


def _find_repeated_ids(entries: Mapping[str, Sequence[Sense]]) -> set[str]:
    id_counts = Counter(sense.id for senses in entries.values() for sense in senses)
    return {sense_id for sense_id, count in id_counts.items() if count > 1}


def _suffix_ids(senses: Sequence[Sense], sense_ids: set[str], suffix: str) -> list[Sense]:
    """Return `senses` with `suffix` after each id and parent that is in `sense_ids`."""

    def get_new_id(sense_id: str) -> str:
        return f"{sense_id}.{suffix}" if sense_id in sense_ids else sense_id

    return [replace(sense, id=get_new_id(sense.id), parent=get_new_id(sense.parent), identity="") for sense in senses]


def concatenate_entries(entries: Mapping[str, Sequence[Sense]]) -> list[Sense]:
    """Return the senses of all `entries`, which are keyed by lemma. A repeated id gets its word class as a suffix."""
    repeated_ids = _find_repeated_ids(entries)
    all_senses = []
    for lemma, senses in entries.items():
        _, word_class = split_lemma(lemma)
        all_senses += _suffix_ids(senses, repeated_ids, word_class)
    return all_senses


def merge_homographs(lemma: str, entries: Mapping[str, Sequence[Sense]]) -> list[Sense]:
    """Return the senses of `entries`, whose lemmas differ from `lemma` and from each other only in optional marks.

    If there are several entries, the gloss of a marked one starts with its headword, which also follows a repeated id.
    A sense that two spellings share is listed once.
    """
    if len(entries) == 1:
        return list(*entries.values())
    repeated_ids = _find_repeated_ids(entries)
    all_senses = []
    seen_senses: set[tuple[str, str]] = set()
    for spelling, senses in entries.items():
        parent_ids = {sense.parent for sense in senses}
        new_senses = [sense for sense in senses if sense.id in parent_ids or (sense.id, sense.gloss) not in seen_senses]
        seen_senses.update((sense.id, sense.gloss) for sense in senses)
        if spelling == lemma:
            all_senses += new_senses
            continue
        headword, _ = split_lemma(spelling)
        for sense in _suffix_ids(new_senses, repeated_ids, headword):
            all_senses.append(replace(sense, gloss=f"{headword.replace('_', ' ')}: {sense.gloss}".removesuffix(": ")))
    return all_senses
