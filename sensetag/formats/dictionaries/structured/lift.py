"""Read LIFT 0.12 to 0.15, the XML format that FieldWorks and WeSay export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.dictionaries.structured.drafts import DraftContext, EntryDraft, SenseDraft
from sensetag.formats.dictionaries.structured.language_selection import select_language
from sensetag.formats.dictionaries.structured.parts_of_speech import interpret_labels
from sensetag.formats.dictionaries.structured.xml_entries import iterate_outermost_elements, normalize_space
from sensetag.progress import ignore_progress
from sensetag.records.entries.omissions import Omission

_AUDIO_TAG = re.compile(r".*-(zxxx|audio)\b.*", re.IGNORECASE)
"""The text in such a writing system is the name of a sound file."""
_PHONETIC_TAG = re.compile(r".*-(fonipa|fonupa|fonxsamp|etic|emic)\b.*", re.IGNORECASE)
_BOUND_MORPH_TYPE = re.compile(r".*fix|bound (root|stem)")

type _TextByTag = dict[str, str]
"""One text in each of several writing systems."""


class _MultiscriptEntry(NamedTuple):
    """An entry before one writing system is chosen."""

    headword_by_tag: _TextByTag
    homograph: str
    senses: tuple[SenseDraft, ...]


def _read_forms(forms: Iterable[Any]) -> _TextByTag:
    """Return the text of `forms` by writing system. Several glosses in one writing system are joined."""
    texts_by_tag = defaultdict(list)
    for form in forms:
        tag = form.get("lang", "")
        text_element = form.find("text")
        text = normalize_space((form.text or "") if text_element is None else "".join(text_element.itertext()))
        if text and not _AUDIO_TAG.fullmatch(tag):
            texts_by_tag[tag].append(text)
    return {tag: "; ".join(texts) for tag, texts in texts_by_tag.items()}


class _EntryParser:
    """Converts entry elements, with the parts of speech that the file's ranges define."""

    def __init__(self, context: DraftContext) -> None:
        self._context = context
        self._labels_by_id: dict[str, list[str]] = {}
        self._parent_by_id: dict[str, str] = {}

    def add_range(self, element: Any) -> None:
        """Record the English names and the parents of the parts of speech, if `element` is their range."""
        if element.get("id") != "grammatical-info":
            return
        for item in element.iterchildren("range-element"):
            labels = [trait.get("value", "") for trait in item.iterfind("trait[@name='catalog-source-id']")]
            labels += _read_forms(item.iterfind("label/form[@lang='en']")).values()
            self._labels_by_id[item.get("id", "")] = labels
            self._parent_by_id[item.get("id", "")] = item.get("parent", "")

    def _get_word_class(self, sense: Any, inherited_class: str | None) -> str | None:
        info = sense.find("grammatical-info")
        if info is None or not info.get("value"):
            return inherited_class
        category_ids = [info.get("value")]
        while (parent_id := self._parent_by_id.get(category_ids[-1])) and parent_id not in category_ids:
            category_ids.append(parent_id)
        labels = []
        for category_id in category_ids:
            labels += [*self._labels_by_id.get(category_id, ()), category_id]
        return interpret_labels(labels, self._context.unknown_labels)

    def _parse_sense(self, element: Any, inherited_class: str | None) -> SenseDraft:
        """Convert a sense. Its gloss has, for each analysis language, the definition or else the short gloss."""
        word_class = self._get_word_class(element, inherited_class)
        gloss_by_tag = _read_forms(element.iterchildren("gloss")) | _read_forms(element.iterfind("definition/form"))
        examples = []
        for example in element.iterchildren("example"):
            text_by_tag = _read_forms(example.iterchildren("form"))
            if text_by_tag:
                examples.append(text_by_tag[_select_writing_system(Counter(text_by_tag.keys()), self._context)])
        return SenseDraft(
            gloss=" / ".join(dict.fromkeys(gloss_by_tag.values())),
            id=normalize_space(element.get("id", "")),
            word_class=word_class,
            examples=tuple(examples),
            subsenses=tuple(self._parse_sense(child, word_class) for child in element.iterchildren("subsense")),
        )

    def parse_entry(self, element: Any) -> _MultiscriptEntry:
        """Convert an entry. The citation form is the headword, because the lexical unit may be a bare stem."""
        headword_by_tag = _read_forms(element.iterfind("lexical-unit/form"))
        headword_by_tag |= _read_forms(element.iterfind("citation/form"))
        has_citation_form = element.find("citation/form") is not None
        senses = [self._parse_sense(child, "") for child in element.iterchildren("sense")]
        morph_types = [trait.get("value", "") for trait in element.iterfind("trait[@name='morph-type']")]
        word_classes = {sense.word_class for sense in senses} - {""}
        if not has_citation_form and any(map(_BOUND_MORPH_TYPE.fullmatch, morph_types)):
            # An affix has the part of speech of the words that it attaches to.
            senses = [sense._replace(word_class=None, subsenses=()) for sense in senses]
        elif len(word_classes) == 1 and any(sense.word_class == "" for sense in senses):
            # A sense with no part of speech has that of the entry's other senses.
            senses = [self._parse_sense(child, *word_classes) for child in element.iterchildren("sense")]
        return _MultiscriptEntry(headword_by_tag, homograph=element.get("order", ""), senses=tuple(senses))


def _select_writing_system(entry_counts: Counter[str], context: DraftContext) -> str:
    """Return the requested writing system, or the most frequent one that is not a phonetic transcription."""
    candidate_counts = Counter[str]()
    for tag, entry_count in entry_counts.items():
        if tag.lower() == context.requested_language.lower() or not _PHONETIC_TAG.fullmatch(tag):
            candidate_counts[tag] = entry_count
    return select_language(candidate_counts or entry_counts, context.requested_language)


def _build_drafts(entries: list[_MultiscriptEntry], context: DraftContext) -> list[EntryDraft]:
    """Return `entries` with their headwords in one writing system."""
    entry_counts = Counter(tag for entry in entries for tag in entry.headword_by_tag)
    if not entry_counts:
        return []
    context.language = _select_writing_system(entry_counts, context)
    if other_tags := [tag for tag in entry_counts if tag != context.language]:
        context.notes.append(
            f"The headwords were read in the writing system {context.language}. "
            f"For another, put # and its tag after the path: {', '.join(other_tags)}."
        )
    drafts = []
    for entry in entries:
        if headword := entry.headword_by_tag.get(context.language):
            drafts.append(EntryDraft(headword=headword, senses=entry.senses, homograph=entry.homograph))
        else:
            context.omissions.add_items(Omission.OTHER_WRITING_SYSTEM, next(iter(entry.headword_by_tag.values())))
    return drafts


def read_lift_drafts(source: InputFile, context: DraftContext) -> list[EntryDraft]:
    """Return the entries of a LIFT file."""
    parser = _EntryParser(context)
    if ranges_source := context.companion_source:
        for element in iterate_outermost_elements(ranges_source, ("range",), ignore_progress):
            parser.add_range(element)
    entries = []
    elements = iterate_outermost_elements(source, ("entry", "header"), context.progress)
    for element in context.limit_entries(elements):
        if element.tag == "header":
            for range_element in element.iter("range"):
                parser.add_range(range_element)
        elif element.get("dateDeleted"):
            context.omissions.add_items(Omission.DELETED)
        elif (entry := parser.parse_entry(element)).headword_by_tag:
            entries.append(entry)
            for variant in element.iterchildren("variant"):
                if text_by_tag := _read_forms(variant.iterchildren("form")):
                    context.omissions.add_items(Omission.OTHER_FORM, next(iter(text_by_tag.values())))
        elif entry.senses:
            problem = "this entry has no headword. Give it a lexeme form or a citation form."
            context.bad_rows.report_row(BadRowError(source.name, problem, element.sourceline))
        else:
            context.omissions.add_items(Omission.NO_SENSE)
    return _build_drafts(entries, context)
