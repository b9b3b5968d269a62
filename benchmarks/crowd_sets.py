"""Readers for public data sets in `../shared/data` that have several annotators' labels on each line."""

import csv
import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.data_files import DATA_DIRECTORY
from sensetag.collaboration.records import Rating
from sensetag.records.tags import IMPORTED


class CrowdRow(NamedTuple):
    """One annotator's label for one line. The field names are the columns of a line table."""

    lemma: str
    id: str
    left: str
    keyword: str
    right: str
    annotator: str
    sense: str
    """Sense ids joined by `|`."""


def _read_tsv_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def _format_lemma(headword: str, word_class: str) -> str:
    """Return a lemma in sensetag's notation. These data sets use `j` for adjectives."""
    if word_class == "j":
        return f"{headword}.a"
    return f"{headword}.{word_class}"


def read_masc_rows(data_directory: Path = DATA_DIRECTORY) -> list[CrowdRow]:
    """Read Mechanical Turk workers' labels of MASC (Passonneau and Carpenter 2013), which have no sentences.

    The files restart the worker numbers for each word, so a worker is identified by word and number.
    """
    rows = []
    for path in sorted((data_directory / "masc-amt-senses/munged").glob("*.tsv")):
        headword, word_class = path.stem.rsplit("-", 1)
        lemma = _format_lemma(headword, word_class)
        for record in _read_tsv_rows(path):
            row = CrowdRow(
                lemma=lemma,
                id=f"{lemma}.{int(record['item']):04}",
                left="",
                keyword=headword,
                right="",
                annotator=f"{headword}-{int(record['annotator']):03}",
                sense=record["rating"],
            )
            rows.append(row)
    return rows


def _find_keyword_span(text: str, lemma: str, approximate_offset: int) -> tuple[int, int]:
    """Return the span of the headword's form nearest to `approximate_offset`.

    Some of WSbest's offsets are wrong by a few characters.
    """
    headword, _ = lemma.rsplit(".", 1)
    stem_pattern = "h[eo]ld" if lemma == "hold.v" else headword.removesuffix("e")
    matches = re.finditer(rf"\b{stem_pattern}\w*", text, re.IGNORECASE)
    nearest_match = min(matches, key=lambda match: abs(match.start() - approximate_offset))
    return nearest_match.span()


def _read_wsbest_judgements(path: Path) -> defaultdict[str, defaultdict[str, list[str]]]:
    """Return the selected sense keys, by use id and then by annotator."""
    sense_keys_by_use: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in _read_tsv_rows(path):
        if record["label"] == "1":
            use_id, sense_key = record["instanceID"].split("-", 1)
            sense_keys_by_use[use_id][record["annotator"]].append(sense_key)
    return sense_keys_by_use


def read_erk_rows(data_directory: Path = DATA_DIRECTORY) -> list[CrowdRow]:
    """Read WSbest (Erk, McCarthy and Gaylord 2013): eight annotators' sets of WordNet 3.0 sense keys."""
    directory = data_directory / "erk-wsbest-wssim/wsbest/english/data"
    sense_keys_by_use = _read_wsbest_judgements(directory / "judgments.tsv")
    rows = []
    for use in _read_tsv_rows(directory / "uses.tsv"):
        headword, word_class = use["lemma"].rsplit(".", 1)
        lemma = _format_lemma(headword, word_class)
        text = use["context"]
        approximate_offset = int(use["indices_target_token"].split(":")[0])
        start, end = _find_keyword_span(text, lemma, approximate_offset)
        for annotator, sense_keys in sorted(sense_keys_by_use[use["dataID"]].items()):
            row = CrowdRow(
                lemma=lemma,
                id=f"{lemma}.{use['dataID']}",
                left=html.unescape(text[:start]).strip(),
                keyword=html.unescape(text[start:end]).strip(),
                right=html.unescape(text[end:]).strip(),
                annotator=annotator,
                sense="|".join(sense_keys),
            )
            rows.append(row)
    return rows


def group_ratings_by_lemma(rows: Iterable[CrowdRow]) -> dict[str, list[Rating]]:
    """Convert `rows` to ratings, grouped by lemma."""
    ratings_by_lemma = defaultdict(list)
    for row in rows:
        senses = tuple(row.sense.split("|"))
        rating = Rating(line=row.id, annotator=row.annotator, senses=senses, origin=IMPORTED)
        ratings_by_lemma[row.lemma].append(rating)
    return dict(ratings_by_lemma)
