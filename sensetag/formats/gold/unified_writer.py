"""Write the unified all-words format of Raganato, Camacho-Collados and Navigli (2017)."""

from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sensetag.formats.common.safe_names import encode_key_field
from sensetag.formats.common.xml_text import XML_DECLARATION, escape_xml, quote_xml_attribute
from sensetag.formats.gold.token_table import (
    UPOS_BY_WORD_CLASS,
    SentenceRunBatch,
    build_runs,
    join_columns_to_bytes,
    replace_rows,
    split_token_values,
    write_batches,
)
from sensetag.formats.gold.unified_reader import SENSETAG_SOURCE
from sensetag.records.export import ExportPartition
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.layout import Span, format_spans, shift_spans

# The format uses the twelve tags of Petrov, Das and McDonald (2012), which UPOS extends. These are the differences.
_PETROV_TAG_BY_UPOS = {
    "PROPN": "NOUN",
    "AUX": "VERB",
    "CCONJ": "CONJ",
    "SCONJ": "ADP",
    "PART": "PRT",
    "PUNCT": ".",
    "SYM": ".",
    "INTJ": "X",
}


def write_unified_key(partition: ExportPartition, path: Path) -> None:
    """Write the key: rows of a line id and its sense ids, in the order of the XML's instances."""
    rows = []
    for run in build_runs(partition):
        for target in run.targets:
            fields = map(encode_key_field, (target.tag.id, *target.tag.senses))
            rows.append(" ".join(fields))
    path.write_text("".join(f"{row}\n" for row in rows), "ascii", newline="\n")


def write_unified_xml(partition: ExportPartition, path: Path) -> None:
    """Write the sentences around the gold lines, with an `<instance>` for each keyword."""
    header = f'{XML_DECLARATION}<corpus lang={quote_xml_attribute(partition.language)} source="{SENSETAG_SOURCE}">\n'
    with path.open("wb") as file:
        file.write(header.encode())
        write_batches(partition, file, partial(_serialize_batch, has_text=partition.has_span_fields))
        file.write(b"</corpus>\n")


def _serialize_batch(batch: SentenceRunBatch, has_text: bool) -> pa.Buffer:
    """Return one `<text>` element per run, as UTF-8. `has_text` adds the sentences and keywords as written."""
    start_tags: list[str] = []
    end_tags: list[str] = []
    text_attributes = _format_text_attributes(batch) if has_text else [""] * len(batch.sentences)
    for run_index, run in batch.runs:
        text_id = f"d{run_index:03}"
        first_index = len(start_tags)
        for sentence_index in range(len(run.sentences)):
            start_tags.append(f'<sentence id="{text_id}.s{sentence_index:03}"{text_attributes[len(start_tags)]}>\n')
            end_tags.append("</sentence>\n")
        quoted_document = quote_xml_attribute(run.targets[0].tag.document)
        start_tags[first_index] = f'<text id="{text_id}" source={quoted_document}>\n{start_tags[first_index]}'
        end_tags[-1] += "</text>\n"
    return join_columns_to_bytes(start_tags, _format_sentence_tokens(batch, has_text), end_tags)


def _format_text_attributes(batch: SentenceRunBatch) -> list[str]:
    """Return the attributes that give each sentence as written.

    `spans` has each element's offsets in `text`, and is written only if the text is more than the words and spaces.
    """
    merged_indices: set[int] = set()
    for start, target in batch.targets.items():
        first_start, first_stop = target.line.spans[0]
        merged_indices.update(range(start + 1, start + first_stop - first_start))

    attributes = []
    for sentence, sentence_start in zip(batch.sentences, batch.sentence_boundaries.tolist(), strict=False):
        if not sentence.layout:
            attributes.append(f" text={quote_xml_attribute(sentence.text)}")
            continue
        pieces = sentence.split_into_pieces()
        spans: list[Span] = []
        for token_index, (start, stop) in enumerate(pieces.compute_token_spans(), sentence_start):
            if spans and token_index in merged_indices:
                spans[-1] = (spans[-1][0], stop)
            else:
                spans.append((start, stop))
        quoted_text = quote_xml_attribute("".join(pieces.pieces))
        attributes.append(
            f' text={quoted_text} spans="{format_spans(spans)}" after={quote_xml_attribute(pieces.separator)}'
        )
    return attributes


def _format_sentence_tokens(batch: SentenceRunBatch, has_text: bool) -> pa.Array:
    """Return the token elements of each sentence, as one string per sentence."""
    words = split_token_values([sentence.words for sentence in batch.sentences], _escape_text_and_quotes)
    lemmas = split_token_values([sentence.lemmas for sentence in batch.sentences], _escape_text_and_quotes)
    petrov_tags = [_PETROV_TAG_BY_UPOS.get(upos, upos) for upos in batch.upos_tags]
    pos_attributes = batch.expand_tag_values([f'" pos="{tag}">' for tag in petrov_tags])
    rows = pc.binary_join_element_wise('<wf lemma="', lemmas, pos_attributes, words, "</wf>\n", "")
    return batch.join_sentence_rows(replace_rows(rows, _format_instances(batch, words, rows, has_text)))


def _format_instances(batch: SentenceRunBatch, words: pa.Array, rows: pa.Array, has_text: bool) -> dict[int, str]:
    """Return the elements of each keyword, by token index.

    Its first span is one `<instance>`, and that span's other tokens map to empty strings. Each token of a further
    span keeps its element from `rows`, and names the instance in `part_of`.
    """
    elements = {}
    first_words = words.take(list(batch.targets)).to_pylist()
    for (start, target), keyword in zip(batch.targets.items(), first_words, strict=True):
        line = target.line
        quoted_id = quote_xml_attribute(encode_key_field(target.tag.id))
        if line.stop - line.start > 1:
            _, first_span_text, _ = line.with_spans(line.spans[:1]).split_stored_words(0)
            keyword = _escape_text_and_quotes(
                first_span_text if has_text else " ".join(line.words[line.start : line.stop])
            )
            first_span, *other_spans = shift_spans(line.spans, start - line.start)
            elements.update(dict.fromkeys(range(*first_span), ""))
            for token_index in [index for span in other_spans for index in range(*span)]:
                elements[token_index] = f"<wf part_of={quoted_id}{rows[token_index].as_py().removeprefix('<wf')}"
        headword, word_class = split_lemma(line.lemma)
        quoted_lemma = quote_xml_attribute(headword)
        pos = UPOS_BY_WORD_CLASS.get(word_class, "X")
        elements[start] = f'<instance id={quoted_id} lemma={quoted_lemma} pos="{pos}">{keyword}</instance>\n'
    return elements


def _escape_text_and_quotes(text: str) -> str:
    """Escape `text` for use as element content or inside a double-quoted attribute."""
    return escape_xml(text).replace('"', "&quot;")
