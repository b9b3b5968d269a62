"""Read a key file as a gold standard, inferring each line's lemma, and read its sense map."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sensetag.errors import InputError
from sensetag.files.sources import FileName, InputFile, open_input_files
from sensetag.formats.common.safe_names import decode_name
from sensetag.formats.gold.answers import read_key_rows
from sensetag.formats.gold.sense_map import decode_sense_map, read_sense_map
from sensetag.language.rules import get_language
from sensetag.records.answers import AnswerRow, SenseMap
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.records.lexicon import (
    ESCAPES,
    SENSE_KEY_PATTERN,
    SENSE_KEY_WORD_CLASSES,
    Sense,
    build_lemma_name,
    split_lemma,
)

UNKNOWN_LEMMA = "?"

_ALL_WORDS_ID_PATTERN = re.compile(r"(?P<document>.+)\.s\d+\.t\d+")
_EXPORTED_LEMMA_PATTERN = re.compile(r"(?:^|:)(?P<lemma>[^:]+\.[nvar])(?:$|[.:])")


def read_key_file(path: FileName, encoding: str | None) -> list[GoldLemma]:
    """Return the key's lemmas in sorted order. Lines whose lemma cannot be inferred belong to `UNKNOWN_LEMMA`."""
    rows_by_item = defaultdict(list)
    with _open_single_file(path, encoding) as input_file:
        for row in read_key_rows(input_file):
            rows_by_item[row.item].append(row)

    lemma_name_by_item = _build_item_names(rows_by_item)
    tags_by_lemma = defaultdict(list)
    for item, rows in rows_by_item.items():
        item_lemma = _infer_item_lemma(lemma_name_by_item[item], rows)
        distinct_tags = {row.tags for row in rows}
        sense_ids_by_tags = {tags: tuple(map(decode_name, tags)) for tags in distinct_tags}
        for row in rows:
            document = ""
            if not item_lemma and (id_match := _ALL_WORDS_ID_PATTERN.fullmatch(row.id)):
                document = id_match["document"]
            tag = GoldTag(
                id=row.id,
                instance=decode_name(row.id),
                document=document,
                senses=sense_ids_by_tags[row.tags],
                ruled=False,
                votes=(),
            )
            lemma = item_lemma or _infer_row_lemma(row)
            tags_by_lemma[lemma].append(tag)
    return [build_gold_lemma(lemma, tags) for lemma, tags in sorted(tags_by_lemma.items())]


def read_sense_map_file(path: FileName, encoding: str | None) -> SenseMap:
    """Read a sense map, and unescape its sense ids."""
    with _open_single_file(path, encoding) as input_file:
        return decode_sense_map(read_sense_map(input_file))


@contextmanager
def _open_single_file(path: FileName, encoding: str | None) -> Iterator[InputFile]:
    """Open a file, or the only file in a directory or archive."""
    with open_input_files([path], encoding) as input_files:
        if len(input_files) != 1:
            raise InputError(path, f"contains {len(input_files)} files; expected 1. Pass the path of the file itself.")
        yield input_files[0]


def build_gold_lemma(lemma: str, tags: list[GoldTag]) -> GoldLemma:
    """Return a lemma whose senses are those that its tags use."""
    sense_ids: set[str] = set()
    for tag in tags:
        sense_ids.update(tag.senses)
    sense_ids.difference_update(ESCAPES)
    senses = [Sense(sense_id, source="label") for sense_id in sorted(sense_ids)]
    return GoldLemma(lemma=lemma, senses=senses, all_tags=sorted(tags))


def _list_sense_key_lemmas(row: AnswerRow) -> list[str]:
    """Return the lemma of each WordNet sense key among the row's tags."""
    lemmas = []
    for tag in row.tags:
        if key_match := SENSE_KEY_PATTERN.fullmatch(decode_name(tag)):
            word_class = SENSE_KEY_WORD_CLASSES[key_match["synset_type"]]
            lemmas.append(build_lemma_name(key_match["headword"], word_class))
    return lemmas


def _build_item_names(items: Collection[str]) -> dict[str, str]:
    """Return each item as a lemma name.

    A key states no language. An item is lowercased as Turkish if it has a Turkish letter I, or if that gives the name
    of another item, as `IŞIK.n` gives `ışık.n`.
    """
    name_by_item = {item: build_lemma_name(decode_name(item)) for item in items}
    default_names = set(name_by_item.values())
    for item in items:
        headword = decode_name(item)
        if "I" not in headword and "İ" not in headword:
            continue
        turkish_name = build_lemma_name(headword, language=get_language("tr"))
        if "İ" in headword or "ı" in headword or turkish_name in default_names:
            name_by_item[item] = turkish_name
    return name_by_item


def _infer_item_lemma(item_lemma: str, rows: Sequence[AnswerRow]) -> str | None:
    """Return the lemma that all of an item's rows belong to, or None if the item is not a lemma.

    Senseval-2's keys omit the word class from the item. In its all-words task the item is a document.
    """
    if not item_lemma:
        return None
    _, word_class = split_lemma(item_lemma)
    if word_class:
        return item_lemma
    lemma_counts: Counter[str] = Counter()
    for row in rows:
        for lemma in _list_sense_key_lemmas(row):
            lemma_counts[lemma] += 1
    for lemma, _ in lemma_counts.most_common():
        headword = split_lemma(lemma)[0]
        if headword == item_lemma:
            return lemma
    if len(lemma_counts) > 1:
        return None
    return item_lemma


def _infer_row_lemma(row: AnswerRow) -> str:
    """Return the lemma in the row's sense keys, or else the one that an export put in its sense id or line id."""
    if sense_key_lemmas := _list_sense_key_lemmas(row):
        return sense_key_lemmas[0]
    for identifier in (row.tags[0], row.id):
        if lemma_match := _EXPORTED_LEMMA_PATTERN.search(decode_name(identifier)):
            return lemma_match["lemma"]
    return UNKNOWN_LEMMA
