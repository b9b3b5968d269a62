"""Write Word-in-Context (WiC) pairs, in SuperGLUE's JSON Lines format."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sensetag.formats.gold.record_writer import JsonObject, write_records
from sensetag.records.entries.entry_text import format_headword
from sensetag.records.export import ExportPartition
from sensetag.records.gold import GoldLemma, GoldTag
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.layout import compute_hull, shift_spans
from sensetag.records.text.lines import Line

type PairSelector = Callable[[GoldLemma, Sequence[GoldTag], int], Sequence[tuple[GoldTag, GoldTag]]]
"""Takes a lemma, its candidate tags and a seed, and returns the pairs to export."""

_SENTENCE_BOUNDARY = re.compile(r"(?<=\w{3}[.!?])\s+(?=[“\"]?[A-ZÀ-Þ])")


def write_wic_pairs(partition: ExportPartition, path: Path, select_pairs: PairSelector) -> int:
    """Write the pairs that `select_pairs` returns for each lemma, and return how many were written."""
    return write_records(_iter_pair_records(partition, select_pairs), path)


def _iter_pair_records(partition: ExportPartition, select_pairs: PairSelector) -> Iterator[JsonObject]:
    """Yield the record of each pair. In stand-off form it has no sentences."""
    pair_index = 0
    for lemma in partition.gold_lemmas:
        pairs = select_pairs(lemma, partition.select_gold_tags(lemma), partition.options.seed)
        if not pairs:
            continue
        lines = {} if partition.options.standoff else partition.read_lines(lemma.lemma)
        headword = format_headword(lemma.lemma)
        _, word_class = split_lemma(lemma.lemma)
        for first_tag, second_tag in pairs:
            record: JsonObject = {"idx": pair_index, "word": headword, "pos": word_class.upper()}
            if lines:
                record |= _build_sentence_fields(lines[first_tag.id], "1")
                record |= _build_sentence_fields(lines[second_tag.id], "2")
                if not partition.has_span_fields:
                    del record["spans1"], record["spans2"]
            record["label"] = first_tag.senses == second_tag.senses
            record["id1"] = first_tag.id
            record["id2"] = second_tag.id
            record["sense1"] = first_tag.senses[0]
            record["sense2"] = second_tag.senses[0]
            yield record
            pair_index += 1


def _build_sentence_fields(line: Line, key_suffix: str) -> JsonObject:
    """Return the keyword's sentence and its offsets in that sentence, under keys that end in `key_suffix`."""
    text, spans = line.remove_context_sentences().compute_text_and_spans()
    # A line that was imported as running text is stored as one sentence, however many it contains.
    if not any(line.tags):
        keyword_start, keyword_stop = compute_hull(spans)
        # The keyword's first character is included, so that a boundary directly before the keyword is detected.
        left_with_initial = _SENTENCE_BOUNDARY.split(text[: keyword_start + 1])[-1]
        right = _SENTENCE_BOUNDARY.split(text[keyword_stop:])[0]
        sentence_start = keyword_start + 1 - len(left_with_initial)
        text = text[sentence_start:keyword_stop] + right
        spans = shift_spans(spans, -sentence_start)
    start, stop = compute_hull(spans)
    return {
        f"sentence{key_suffix}": text,
        f"start{key_suffix}": start,
        f"end{key_suffix}": stop,
        f"spans{key_suffix}": spans,
    }
