"""Read a search's hits one page at a time, in the order that the user selects."""

from random import Random
from typing import TYPE_CHECKING, NamedTuple

from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.text.lines import Line

if TYPE_CHECKING:
    from sensetag.corpus.searching import SearchResults

_PAGE_SIZE = 500


class LineOrder(NamedTuple):
    """The `seed` and `sort` arguments of `SearchResults.lines`. With neither, lines are in corpus order."""

    seed: int | None = None
    sort_key: str | None = None


class HitPage(NamedTuple):
    """One page of `lines` from `search`."""

    search: SearchResults
    lines: list[Line]


ORDER_OPTIONS = [
    ("Random lines", LineOrder(seed=1)),
    ("In corpus order", LineOrder()),
    ("By the keyword", LineOrder(sort_key="keyword")),
    *((f"By word {offset} before", LineOrder(sort_key=f"L{offset}")) for offset in (1, 2, 3)),
    *((f"By word {offset} after", LineOrder(sort_key=f"R{offset}")) for offset in (1, 2, 3)),
]


def read_hit_page(search: SearchResults, order: LineOrder, skip_count: int, progress: Progress) -> HitPage:
    """Return the page of hits that follows the first `skip_count`."""
    lines = search.lines(_PAGE_SIZE, order.seed, sort=order.sort_key, skip=skip_count, progress=progress)
    if order.seed:
        # A random sample is returned in corpus order, so its first screen would show only the first documents.
        lines = Random(order.seed).sample(lines, len(lines))
    return HitPage(search=search, lines=lines)


def format_hit_status(hit_count: int, displayed_count: int, order: LineOrder, collocate: str) -> str:
    """Return the status line for a search. `collocate` is the lemma that filters the hits, or empty."""
    text = format_count(hit_count, "hit")
    if collocate:
        text += f" with {collocate}"
    if displayed_count >= hit_count:
        return text
    if order.seed:
        return f"{text}; showing a random {displayed_count:,}"
    text += f"; showing the first {displayed_count:,}"
    if order.sort_key:
        text += " after sorting them all"
    return text
