"""Read the unified all-words XML of Raganato, Camacho-Collados and Navigli (2017) as a corpus."""

import re
from collections.abc import Iterator

from lxml import etree

from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files
from sensetag.formats.corpora import tei
from sensetag.formats.corpora.block_builder import TokenBlockBuilder, normalize_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import count_words
from sensetag.records.text.lines import Document

_TOKEN_START_TAG = re.compile(r"<(?:wf|instance)[\s>]")
_DETECTION_LINES = 40


def matches_format(source: InputFile) -> bool:
    """Return whether `source` is a `<corpus>` of `<sentence>` elements that contain `<wf>` or `<instance>`."""
    head_text = "\n".join(source.head_lines[:_DETECTION_LINES])
    if "<sentence" not in head_text or not _TOKEN_START_TAG.search(head_text):
        return False
    return tei.get_root_element_name(source) == "corpus"


def read_corpus_file(source: InputFile) -> Iterator[ParsedItem]:
    """Yield one block for each `<text>`. Raise `InputError` if the XML is malformed."""
    chunks = (f"{text}\n".encode() for _, text in source.iter_text_blocks())
    try:
        for text_element in xml_files.iterate_xml_elements(chunks, "text", encoding="utf-8"):
            yield from _read_text_element(source, text_element)
    except SyntaxError as error:
        raise xml_files.build_malformed_xml_error(source.name, error) from error


def _read_text_element(source: InputFile, text_element: etree._Element) -> Iterator[ParsedItem]:
    metadata = dict(text_element.attrib)
    # Every data set numbers its texts from d000, so the id is prefixed with the file's name.
    data_set_name = source.path.stem.removesuffix(".data")
    document_id = f"{data_set_name}.{metadata.pop('id', '')}".strip(".")
    builder = TokenBlockBuilder()
    builder.start_sentence(Document(document_id, metadata))
    for element in text_element.iter("sentence", "wf", "instance"):
        if element.tag == "sentence":
            builder.start_sentence()
            continue
        text = "".join(element.itertext())
        builder.add_marked_up_token(
            text, normalize_text(element.get("pos", "")), normalize_text(element.get("lemma", ""))
        )
    etree.strip_elements(text_element, "wf", "instance", with_tail=False)
    yield Omission("outside <wf> and <instance>", count_words(" ".join(text_element.itertext()).strip()))
    yield builder.build_block()
