"""Write a Senseval lexical sample: instances, key, sense map and dictionary."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from sensetag.formats.common.safe_names import encode_key_field, encode_xml_name
from sensetag.formats.common.xml_text import XML_DECLARATION, escape_xml, quote_xml_attribute
from sensetag.formats.gold.sense_map import SenseIdEncoder, encode_unqualified_sense_id, serialize_sense_map
from sensetag.formats.gold.senseval_reader import SENSETAG_MARKER
from sensetag.records.export import ExportPartition
from sensetag.records.gold import TEST, GoldLemma, GoldTag
from sensetag.records.lexicon import ESCAPES, Sense, build_parent_map, split_lemma
from sensetag.records.text.lines import Line

_quote_attribute_cached = lru_cache(maxsize=8192)(quote_xml_attribute)


def write_senseval_key(partition: ExportPartition, path: Path) -> None:
    """Write the key, sorted by `item_instance` as the official scorer requires."""
    encode_sense_id = _build_sense_id_encoder(partition.gold_lemmas)
    rows_with_sort_keys = []
    for lemma in partition.gold_lemmas:
        item = encode_xml_name(lemma.lemma)
        for tag in partition.select_gold_tags(lemma):
            sense_ids = " ".join([encode_sense_id(lemma.lemma, sense_id) for sense_id in tag.senses])
            rows_with_sort_keys.append((f"{item}_{tag.instance}", f"{item} {tag.instance} {sense_ids}\n"))
    rows_with_sort_keys.sort(key=lambda pair: pair[0])
    path.write_text("".join(row for _, row in rows_with_sort_keys), "ascii", newline="\n")


def write_instances(partition: ExportPartition, path: Path) -> None:
    """Write the instances as XML. The test partition has no answers.

    They are in the key's order, so that answers produced in this order are sorted as the official scorer requires.
    """
    encode_sense_id = _build_sense_id_encoder(partition.gold_lemmas)
    sorted_entries = sorted(partition.gold_lemmas, key=lambda lemma: f"{encode_xml_name(lemma.lemma)}_")
    sorted_partition = partition._replace(gold_lemmas=sorted_entries)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{XML_DECLARATION}{SENSETAG_MARKER}\n<corpus lang={quote_xml_attribute(partition.language)}>\n")
        for lemma, lines in sorted_partition.iter_lemmas():
            _, word_class = split_lemma(lemma.lemma)
            pos = "unk" if word_class in ("", "r") else word_class
            file.write(f'<lexelt item="{encode_xml_name(lemma.lemma)}" pos="{pos}">\n')
            for tag, line in sorted(lines, key=lambda pair: pair[0].instance):
                answer_ids = []
                if partition.name != TEST:
                    answer_ids = [encode_sense_id(lemma.lemma, sense_id) for sense_id in tag.senses]
                file.write(_format_instance(tag, line, answer_ids))
            file.write("</lexelt>\n")
        file.write("</corpus>\n")


def write_sense_map(partition: ExportPartition, path: Path) -> None:
    """Write the sense map of all lemmas."""
    text = serialize_sense_map(
        entries=[(lemma.lemma, lemma.senses) for lemma in partition.gold_lemmas],
        imported_counts=partition.metadata["subsenses"],
        encode_sense_id=_build_sense_id_encoder(partition.gold_lemmas),
        imported_parents=partition.metadata["sense_parents"],
    )
    path.write_text(text, "ascii", newline="\n")


def write_dictionary(partition: ExportPartition, path: Path) -> None:
    """Write the senses of all lemmas as a Senseval dictionary."""
    encode_sense_id = _build_sense_id_encoder(partition.gold_lemmas)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{XML_DECLARATION}<dictionary>\n")
        for lemma in partition.gold_lemmas:
            file.write(f'<lexelt item="{encode_xml_name(lemma.lemma)}">\n')
            for sense in lemma.senses:
                file.write(_format_sense(lemma.lemma, sense, encode_sense_id))
            file.write("</lexelt>\n")
        file.write("</dictionary>\n")


def _escape_context(text: str) -> str:
    """Escape `text`, with a reference for each carriage return, which a parser would turn into a line feed."""
    return escape_xml(text).replace("\r", "&#13;")


def _format_context(instance_id: str, line: Line) -> str:
    """Return the marked-up text. As in Senseval-2, a keyword's further spans are satellites of its `<head>`."""
    if not line.discontinuous_spans:
        left, keyword, right = map(_escape_context, line.split_at_keyword())
        return f"{left}<head>{keyword}</head>{right}"
    left, head, *texts = [_escape_context(segment.text) for segment in line.split_segments()]
    satellite_ids = []
    right = texts[0]
    for number, (satellite, context) in enumerate(zip(texts[1::2], texts[2::2], strict=True), 1):
        satellite_ids.append(f"{instance_id}.s{number}")
        right += f'<sat id="{satellite_ids[-1]}">{satellite}</sat>{context}'
    sats_attribute = f' sats="{" ".join(satellite_ids)}"' if satellite_ids else ""
    return f"{left}<head{sats_attribute}>{head}</head>{right}"


def _format_instance(tag: GoldTag, line: Line, answer_ids: Sequence[str]) -> str:
    """Return an `<instance>` element, with one `<answer>` per encoded sense id in `answer_ids`."""
    answers = ""
    for answer_id in answer_ids:
        answers += f'<answer instance="{tag.instance}" senseid={_quote_attribute_cached(answer_id)}/>\n'
    topic = f" topic={_quote_attribute_cached(tag.document)}" if tag.document else ""
    return (
        f'<instance id="{tag.instance}" docsrc={quote_xml_attribute(line.id)}{topic}>\n{answers}'
        f"<context>\n{_format_context(tag.instance, line)}\n</context>\n</instance>\n"
    )


def _format_sense(lemma: str, sense: Sense, encode_sense_id: SenseIdEncoder) -> str:
    """Return a `<sense>` element of the dictionary."""
    attributes = {
        "id": encode_sense_id(lemma, sense.id),
        "source": sense.source,
        "synset": " ".join(synonym.replace(" ", "_") for synonym in sense.synonyms),
        "gloss": sense.gloss,
    }
    if sense.parent:
        attributes["parent"] = encode_sense_id(lemma, sense.parent)
    if examples := "|".join(sense.examples):
        attributes["examples"] = examples
    attribute_text = " ".join(f"{name}={quote_xml_attribute(value)}" for name, value in attributes.items())
    return f"<sense {attribute_text}/>\n"


def _build_sense_id_encoder(lemmas: Sequence[GoldLemma]) -> SenseIdEncoder:
    """Return a cached encoder. One sense map covers all lemmas, so if any id conflicts, all ids get a lemma prefix."""
    if _has_conflicting_sense_ids(lemmas):
        return cache(_encode_qualified_sense_id)
    return cache(encode_unqualified_sense_id)


def _has_conflicting_sense_ids(lemmas: Sequence[GoldLemma]) -> bool:
    """Return whether some sense id has a different parent or different children in two lemmas."""
    relations_by_sense_id = defaultdict(set)
    for lemma in lemmas:
        parents = build_parent_map(lemma.senses)
        for sense in lemma.senses:
            children = tuple(child for child, parent in parents.items() if parent == sense.id)
            relations_by_sense_id[sense.id].add((parents.get(sense.id), children))
    return any(len(relations) > 1 for relations in relations_by_sense_id.values())


def _encode_qualified_sense_id(lemma: str, sense_id: str) -> str:
    """Encode `sense_id` as `lemma:id`. The tags in `ESCAPES` belong to no lemma and get no prefix."""
    if sense_id in ESCAPES:
        return encode_key_field(sense_id)
    return encode_key_field(f"{lemma}:{sense_id}")
