"""Sort concordance lines."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from sensetag.language.rules import Language
from sensetag.records.desk import RANDOM_ORDER, SortOrder
from sensetag.records.lexicon import Sense
from sensetag.records.tags import UNTAGGED, Tag
from sensetag.records.text.lines import Line

_SORT_KEY_TOKEN_COUNT = 4


@lru_cache(maxsize=50_000)
def _build_token_key(token: str, language: Language) -> bytes:
    """Return the collation key of `token`, ignoring case and optional marks."""
    return language.build_sort_key(language.build_match_key(token))


def _sort_by_context(lines: Iterable[Line], order: SortOrder, language: Language) -> list[Line]:
    """Sort stably by the token at one position, then by the next tokens away from the keyword."""

    def build_sort_key(line: Line) -> list[bytes]:
        match order.attribute:
            case "word":
                tokens = line.words
            case "pos":
                tokens = line.tags
            case _:
                tokens = line.lemmas
        if order.kind == "L":
            stop = max(0, line.start - order.distance + 1)
            start = max(0, stop - _SORT_KEY_TOKEN_COUNT)
            return [_build_token_key(token, language) for token in reversed(tokens[start:stop])]
        start = line.start if order.kind == "keyword" else line.stop + order.distance - 1
        return [_build_token_key(token, language) for token in tokens[start : start + _SORT_KEY_TOKEN_COUNT]]

    return sorted(lines, key=build_sort_key)


def _sort_by_sense(lines: Iterable[Line], tags: Mapping[str, Tag], senses: Sequence[Sense]) -> list[Line]:
    """Sort stably in the order of `senses`, followed by escapes and then untagged lines."""
    index_by_sense = {sense.id: index for index, sense in enumerate(senses)}
    escape_index = len(index_by_sense)

    def build_sort_key(line: Line) -> tuple[bool, list[tuple[int, str]]]:
        sense_ids = tags.get(line.id, UNTAGGED).senses
        sense_keys = [(index_by_sense.get(sense_id, escape_index), sense_id) for sense_id in sense_ids]
        return not sense_ids, sense_keys

    return sorted(lines, key=build_sort_key)


def sort_lines(
    lines: Iterable[Line], order: str, tags: Mapping[str, Tag], senses: Sequence[Sense], language: Language
) -> list[Line]:
    """Sort `lines`, which must be in their stored random order, by the `SortOrder` specification `order`.

    `tags` and `senses` are used only by the `sense` order.
    """
    sort_order = SortOrder.parse_spec(order)
    if sort_order.kind == RANDOM_ORDER:
        return list(lines)
    if sort_order.kind == "sense":
        return _sort_by_sense(lines, tags, senses)
    return _sort_by_context(lines, sort_order, language)
