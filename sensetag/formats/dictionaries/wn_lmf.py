"""Read WN-LMF 1.0 to 1.4, the XML format of the Global WordNet Association."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.common import xml_files, xml_text
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.progress import Progress
from sensetag.records.entries.wordnet import Synset, Wordnet, WordnetInfo, WordSense

_COMMENT_OR_LEXICON_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"""|<(?P<tag>Lexicon|LexiconExtension|Extends|Requires)\s(?P<attributes>(?:[^<>"']|"[^"]*"|'[^']*')*+)>""",
    re.DOTALL,
)
_LEXICON_TAGS = ("Lexicon", "LexiconExtension")
_CONTENT_TAGS = ("LexicalEntry", "ExternalLexicalEntry", "Synset", "ExternalSynset")
_EXAMPLE_TAGS = ("Example", "SenseExample")
"""The format's documentation uses the second, although its DTD does not."""
_MAX_NUMBER_LENGTH = 9
_GWA_IDENTIFIER = "{https://globalwordnet.github.io/schemas/dc/}identifier"
_DUBLIN_CORE_IDENTIFIER = "{http://purl.org/dc/elements/1.1/}identifier"
_CHUNK_BYTES = 1 << 20


def is_wn_lmf(source: InputFile) -> bool:
    """Return whether the root tag of WN-LMF occurs near the start of `source`."""
    return any("<LexicalResource" in line for line in source.head_lines)


def list_lmf_lexicons(source: InputFile) -> list[WordnetInfo]:
    """Return the lexicons in `source`. This uses a regular expression, because parsing takes ten times as long."""
    lexicons: list[WordnetInfo] = []
    remainder = ""
    for _, block in source.iter_text_blocks():
        text = f"{remainder}\n{block}"
        last_tag_end = text.rfind(">") + 1
        for match in _COMMENT_OR_LEXICON_TAG.finditer(text, 0, last_tag_end):
            if not match["tag"]:
                continue
            attributes = xml_text.parse_xml_attributes(match["attributes"])
            lexicon_id = _build_lexicon_id(attributes)
            if match["tag"] in _LEXICON_TAGS:
                lexicon = WordnetInfo(
                    id=lexicon_id,
                    name=attributes.get("label") or attributes.get("id", ""),
                    version=attributes.get("version", ""),
                    language=attributes.get("language", ""),
                )
                lexicons.append(lexicon)
            elif lexicons and match["tag"] == "Requires":
                lexicons[-1] = lexicons[-1]._replace(requires=(*lexicons[-1].requires, lexicon_id))
            elif lexicons:
                lexicons[-1] = lexicons[-1]._replace(extends=lexicon_id)
        remainder = text[last_tag_end:]
    return lexicons


class LmfReader:
    """Reads the lexicons with `lexicon_ids`, from one or more files, as one wordnet."""

    def __init__(self, lexicon_ids: Collection[str], bad_rows: BadRowLog) -> None:
        self._lexicon_ids = lexicon_ids
        self._bad_rows = bad_rows
        self._wordnet = Wordnet()
        self._external_synsets: list[tuple[str, Synset]] = []
        self._external_examples: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)

    def read_file(self, source: InputFile, progress: Progress) -> None:
        """Read `source`. The synsets of its other lexicons are read too, because lexicons may share them."""
        lexicon = None
        is_requested = False
        for element in _iterate_content_elements(source, progress):
            if element.getparent() is not lexicon:
                lexicon = element.getparent()
                is_requested = lexicon.tag in _LEXICON_TAGS and _build_lexicon_id(lexicon.attrib) in self._lexicon_ids
            try:
                if element.tag == "Synset":
                    if is_requested or element.get("id") not in self._wordnet.synsets:
                        self._wordnet.synsets[element.attrib["id"]] = self._parse_synset(element)
                elif is_requested and element.tag == "ExternalSynset":
                    self._external_synsets.append((element.attrib["id"], self._parse_synset(element)))
                elif is_requested:
                    self._add_entry(element)
            except KeyError as error:
                problem = f"this {element.tag} is not WN-LMF: it lacks {error}. Correct the element."
                self._bad_rows.report_row(BadRowError(source.name, problem, element.sourceline))

    def build_wordnet(self) -> Wordnet:
        """Return the wordnet, with what its extensions add to the senses and synsets of their bases."""
        wordnet = self._wordnet
        for synset_id, addition in self._external_synsets:
            synset = wordnet.synsets.get(synset_id, Synset())
            wordnet.synsets[synset_id] = synset._replace(
                gloss="; ".join(filter(None, (synset.gloss, addition.gloss))),
                examples=synset.examples + addition.examples,
                hypernym=synset.hypernym or addition.hypernym,
            )
        for sense_index, sense in enumerate(wordnet.senses):
            if examples := self._external_examples.get(sense.id):
                wordnet.senses[sense_index] = sense._replace(examples=sense.examples + examples)
        return wordnet

    def _parse_synset(self, element: Any) -> Synset:
        """Convert a Synset or ExternalSynset element. Its hypernym is read only if it has no definition."""
        definitions = list(element.iterchildren("Definition"))
        if len(definitions) > 1:
            own_languages = (None, element.getparent().get("language"))
            definitions.sort(key=lambda definition: definition.get("language") not in own_languages)
            self._add_sense_definitions(definitions)
        texts = _get_texts(definitions) or _get_texts(element.iterchildren("ILIDefinition"))
        hypernym = ""
        if not texts:
            relation = element.find("SynsetRelation[@relType='hypernym']")
            if relation is not None:
                hypernym = relation.get("target", "")
        members = element.get("members", "").split()
        return Synset(
            ili=element.get("ili", ""),
            gloss="; ".join(texts),
            examples=_get_texts(element.iterchildren(_EXAMPLE_TAGS)),
            hypernym=hypernym,
            members=tuple(members) if len(members) > 1 else (),
        )

    def _add_sense_definitions(self, definitions: list[Any]) -> None:
        """Give each sense that one of a synset's `definitions` names the definitions that name no other."""
        for sense_id in filter(None, {definition.get("sourceSense") for definition in definitions}):
            own_definitions = [element for element in definitions if element.get("sourceSense") in (None, sense_id)]
            self._wordnet.gloss_by_sense[sense_id] = "; ".join(_get_texts(own_definitions))

    def _add_entry(self, element: Any) -> None:
        """Add a LexicalEntry or ExternalLexicalEntry. Nothing is added if it lacks a required part."""
        entry_id = element.attrib["id"]
        lemma = None
        senses = []
        for child in element.iterchildren("Lemma", "Form", "Sense", "ExternalSense"):
            if child.tag == "Sense":
                senses.append(_parse_sense(child, entry_id))
            elif child.tag == "Lemma":
                lemma = (child.attrib["writtenForm"], child.get("partOfSpeech", "u"))
            elif child.tag == "Form":
                self._wordnet.other_form_count += 1
            else:
                self._external_examples[child.attrib["id"]] += _get_texts(child.iterchildren(_EXAMPLE_TAGS))
        if lemma:
            self._wordnet.entries[entry_id] = lemma
        elif element.tag == "LexicalEntry":
            raise KeyError("Lemma")
        if index := element.get("index"):
            self._wordnet.index_by_entry[entry_id] = index
        self._wordnet.senses += senses


def _build_lexicon_id(attributes: Mapping[str, str]) -> str:
    """Return `id:version` for a lexicon, or for a reference to one."""
    name = attributes.get("id") or attributes.get("ref", "")
    version = attributes.get("version", "")
    return f"{name}:{version}"


def _iterate_chunks(source: InputFile, progress: Progress) -> Iterator[bytes]:
    """Yield the content of `source` as UTF-8, and report progress before each chunk."""
    start_proportion = 0.0
    for _, block in source.iter_text_blocks():
        content = f"{block}\n".encode()
        end_proportion = source.bytes_read / max(1, source.size)
        for offset in range(0, len(content), _CHUNK_BYTES):
            proportion = start_proportion + (end_proportion - start_proportion) * offset / len(content)
            progress("Reading the wordnet (once only)", proportion)
            yield content[offset : offset + _CHUNK_BYTES]
        start_proportion = end_proportion


def _iterate_content_elements(source: InputFile, progress: Progress) -> Iterator[Any]:
    """Yield each entry and synset. Processed elements are removed from the tree, to bound memory use."""
    chunks = _iterate_chunks(source, progress)
    try:
        for element in xml_files.iterate_xml_elements(chunks, _CONTENT_TAGS, encoding="utf-8", remove_comments=True):
            parent = element.getparent()
            if parent is None:
                continue
            yield element
            previous_sibling = element.getprevious()
            if previous_sibling is not None:
                parent.remove(previous_sibling)
    except SyntaxError as error:
        raise xml_files.build_malformed_xml_error(source.name, error) from error


def _get_texts(elements: Iterable[Any]) -> tuple[str, ...]:
    """Return the non-empty text of each of `elements`, with whitespace normalized."""
    texts = [" ".join((element.text or "").split()) for element in elements]
    return tuple(filter(None, texts))


def _parse_sense(element: Any, entry_id: str) -> WordSense:
    """Convert a Sense element. The DTD allows any text as `n`, so one that is not a number counts as absent."""
    number = element.get("n", "").strip()
    return WordSense(
        entry=entry_id,
        id=element.attrib["id"],
        synset=element.attrib["synset"],
        number=int(number) if number.isdecimal() and len(number) <= _MAX_NUMBER_LENGTH else 0,
        identifier=element.get(_GWA_IDENTIFIER) or element.get(_DUBLIN_CORE_IDENTIFIER, ""),
        examples=_get_texts(element.iterchildren(_EXAMPLE_TAGS)) if len(element) else (),
    )
