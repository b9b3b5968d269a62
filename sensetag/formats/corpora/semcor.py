"""Read SemCor, as NLTK's XML or as the original SGML with unquoted attributes. Each element is on its own line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.xml_text import parse_xml_attributes, unescape_xml
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission
from sensetag.formats.corpora.word_counts import count_words, strip_tags
from sensetag.records.lexicon import SENSE_KEY_WORD_CLASSES, build_lemma_name
from sensetag.records.text.lines import Document
from sensetag.records.text.tokens import TokenBlock

_TOKEN_ELEMENT = re.compile(r"<(wf|punc)\b([^>]*)>(.+)</\1>")
_ADJECTIVE_POSITION_MARKER = re.compile(r"\((a|p|ip)\)")
_DETECTION_LINES = 10
_BROWN_FILE_PREFIX = "br-"
_GENRE_BY_BROWN_CATEGORY = {
    "a": "news", "b": "editorial", "c": "reviews", "d": "religion", "e": "hobbies", "f": "lore",
    "g": "belles_lettres", "h": "government", "j": "learned", "k": "fiction", "l": "mystery",
    "m": "science_fiction", "n": "adventure", "p": "romance", "r": "humor",
}  # fmt: skip


class SemcorToken(NamedTuple):
    """A token, with its lemma name and sense keys if it is sense-tagged."""

    type: str
    """`word<TAB>tag<TAB>lemma`."""
    lemma: str = ""
    sense_keys: tuple[str, ...] = ()
    is_proper_name: bool = False
    """Whether it is a name tagged as person, group or location, which is not an occurrence of that lemma."""


type SemcorDocument = tuple[Document, list[list[SemcorToken]]]


def matches_format(source: InputFile) -> bool:
    """Return whether one of the first lines of `source` starts a SemCor element."""
    return any(line.lstrip().startswith(("<contextfile", "<wf ")) for line in source.head_lines[:_DETECTION_LINES])


def read_corpus_file(source: InputFile) -> Iterator[ParsedItem]:
    """Yield one block for each document, without sense tags."""
    for item in _parse_documents(source):
        if isinstance(item, BadRowError | Omission):
            yield item
            continue
        document, sentences = item
        types: list[str] = []
        sentence_starts = []
        for sentence in sentences:
            sentence_starts.append(len(types))
            types += [token.type for token in sentence]
        yield TokenBlock(
            types=types, type_indices=range(len(types)), sentence_starts=sentence_starts, documents=[(0, document)]
        )


def read_semcor_documents(source: InputFile) -> Iterator[SemcorDocument]:
    """Yield each document of `source` with its sentences. Raise `InputError` if a token is not alone on its line."""
    for item in _parse_documents(source):
        if isinstance(item, BadRowError):
            raise InputError(item.file, item.problem, item.line)
        if not isinstance(item, Omission):
            yield item


def _parse_documents(source: InputFile) -> Iterator[SemcorDocument | BadRowError | Omission]:
    document_id = source.path.stem
    sentences: list[list[SemcorToken]] = [[]]
    for first_line_number, text in source.iter_text_blocks():
        for line_number, line in enumerate(map(str.strip, text.split("\n")), first_line_number):
            if token := _parse_token(line):
                sentences[-1].append(token)
            elif line == "</s>":
                sentences.append([])
            elif line.startswith("<context "):
                if any(sentences):
                    yield _build_document(document_id, sentences)
                document_id = parse_xml_attributes(line).get("filename", document_id)
                sentences = [[]]
            elif "<wf" in line or "<punc" in line:
                problem = "expected exactly one complete <wf> or <punc> element. Correct the line."
                yield BadRowError(source.name, problem, line_number)
            elif text_outside_tags := strip_tags(line).strip():
                yield Omission("outside <wf> and <punc>", count_words(text_outside_tags))
    if any(sentences):
        yield _build_document(document_id, sentences)


def _build_document(document_id: str, sentences: list[list[SemcorToken]]) -> SemcorDocument:
    """Return the document, with the genre that an id such as `br-a01` implies, and its non-empty sentences."""
    metadata = {}
    if document_id.startswith(_BROWN_FILE_PREFIX):
        category = document_id.removeprefix(_BROWN_FILE_PREFIX)[:1]
        if genre := _GENRE_BY_BROWN_CATEGORY.get(category):
            metadata["genre"] = genre
    return Document(document_id, metadata), [sentence for sentence in sentences if sentence]


@lru_cache(maxsize=100_000)
def _parse_token(line: str) -> SemcorToken | None:
    """Return the token on `line`, or None if the line is not one <wf> or <punc> element."""
    match = _TOKEN_ELEMENT.fullmatch(line)
    if not match:
        return None
    element_name, attribute_text, text = match.groups()
    attributes = parse_xml_attributes(attribute_text)
    word = " ".join(unescape_xml(text).replace("_", " ").split()) or "_"
    if element_name == "punc":
        return SemcorToken(type=f"{word}\t{word}\t{word}")
    if "pn" in attributes:
        return SemcorToken(type=f"{word}\tNNP\t{word}", is_proper_name="lexsn" in attributes)

    headword = build_lemma_name(attributes.get("lemma", ""))
    tag = "".join(attributes.get("pos", "").split())
    token_type = f"{word}\t{tag}\t{headword}"
    lexical_senses = attributes.get("lexsn", "")
    if not headword or lexical_senses[:1] not in SENSE_KEY_WORD_CLASSES:
        return SemcorToken(type=token_type)
    lemma = build_lemma_name(headword, SENSE_KEY_WORD_CLASSES[lexical_senses[0]])
    key_suffixes = _ADJECTIVE_POSITION_MARKER.sub("", lexical_senses).split(";")
    sense_keys = tuple(dict.fromkeys(f"{headword}%{suffix}" for suffix in key_suffixes))
    return SemcorToken(type=token_type, lemma=lemma, sense_keys=sense_keys)
