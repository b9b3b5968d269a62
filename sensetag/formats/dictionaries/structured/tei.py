"""Read dictionaries in TEI Lex-0, and in the dictionary module of TEI P5 and P4."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.dictionaries.structured.drafts import DraftContext, EntryDraft, SenseDraft
from sensetag.formats.dictionaries.structured.language_selection import get_primary_subtag, select_language
from sensetag.formats.dictionaries.structured.parts_of_speech import interpret_labels
from sensetag.formats.dictionaries.structured.tei_text import (
    XML_ID,
    EntryParts,
    build_gloss,
    collect_parts,
    get_language,
    get_text,
    list_examples,
    list_part_of_speech_labels,
    list_phrases,
    list_spellings,
    list_synonyms,
)
from sensetag.formats.dictionaries.structured.xml_entries import get_local_name, iterate_outermost_elements
from sensetag.records.entries.omissions import Omission

_ENTRY_NAMES = ("entry", "entryFree", "superEntry")
_RELATED_ENTRY_TYPES = ("relatedEntry", "wordFamily")


class _Scope(NamedTuple):
    """What a nested entry inherits from the entry around it."""

    headwords: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    word_class: str | None = ""
    homograph: str = ""

    @property
    def first_headword(self) -> str:
        """What a tilde or an empty reference stands for."""
        return self.headwords[0] if self.headwords else ""


class _EntryParser:
    """Converts entry elements to drafts, which it groups by language."""

    def __init__(self, source: InputFile, context: DraftContext) -> None:
        self.drafts_by_language: defaultdict[str, list[EntryDraft]] = defaultdict(list)
        self._file_name = source.name
        self._context = context

    def add_entry(self, element: Any, outer_scope: _Scope) -> None:
        """Add an entry, a homograph or a related entry, and the entries inside it."""
        parts = collect_parts(element)
        scope = self._build_scope(element, parts, outer_scope)
        nested_entries = list(parts.entries)
        senses = [self._parse_sense(child, scope, scope.word_class, nested_entries) for child in parts.senses]
        own_sense = self._build_sense(parts, scope, scope.word_class)
        if own_sense.gloss and (parts.definitions or parts.translations):
            senses.insert(0, own_sense._replace(id=element.get(XML_ID, "")))
        elif len(senses) == 1:
            senses[0] = senses[0]._replace(examples=senses[0].examples + own_sense.examples)

        if not scope.headwords and (senses or not nested_entries):
            problem = "this entry has no headword. Add a <form> with an <orth>."
            self._context.bad_rows.report_row(BadRowError(self._file_name, problem, element.sourceline))
        elif senses or not parts.entries:
            drafts = self.drafts_by_language[get_language(element)]
            variants = scope.variants
            for headword in scope.headwords:
                drafts.append(EntryDraft(headword, tuple(senses), homograph=scope.homograph, variants=variants))
                variants = ()
        for nested_entry in nested_entries:
            self.add_entry(nested_entry, scope)

    def _build_scope(self, element: Any, parts: EntryParts, outer_scope: _Scope) -> _Scope:
        name = get_local_name(element)
        is_related = name == "re" or element.get("type") in _RELATED_ENTRY_TYPES
        headwords, variants = list_spellings(parts.forms, outer_scope.first_headword, is_related)
        scope = outer_scope
        if is_related or (headwords and headwords != outer_scope.headwords):
            scope = _Scope(headwords=headwords, variants=variants)
        number = element.get("n", "").strip("(). ")
        if number.isdecimal():
            scope = scope._replace(homograph=number)
        return scope._replace(word_class=self._get_word_class(parts, scope.word_class))

    def _get_word_class(self, parts: EntryParts, inherited_class: str | None) -> str | None:
        """Return the class that `parts` name. Several classes, as in `n. and adj.`, give no class."""
        word_classes = set()
        for labels in list_part_of_speech_labels(parts):
            word_classes.add(interpret_labels(labels, self._context.unknown_labels))
        if not word_classes:
            return inherited_class
        if len(word_classes) > 1:
            # A subcategory such as `transitive` may be encoded as a second part of speech.
            word_classes -= {"", None}
        return word_classes.pop() if len(word_classes) == 1 else ""

    def _build_sense(self, parts: EntryParts, scope: _Scope, word_class: str | None) -> SenseDraft:
        headword = scope.first_headword
        return SenseDraft(
            gloss=build_gloss(parts, headword),
            word_class=word_class,
            examples=list_examples(parts, headword),
            synonyms=list_synonyms(parts),
        )

    def _parse_sense(
        self, element: Any, scope: _Scope, inherited_class: str | None, nested_entries: list[Any]
    ) -> SenseDraft:
        """Convert a sense and its subsenses. Append the entries inside them to `nested_entries`."""
        parts = collect_parts(element)
        nested_entries += parts.entries
        word_class = self._get_word_class(parts, inherited_class)
        sense = self._build_sense(parts, scope, word_class)
        if phrases := list_phrases(parts, scope.first_headword):
            sense = sense._replace(gloss=f"[{', '.join(phrases)}] {sense.gloss}".strip())
        return sense._replace(
            id=element.get(XML_ID) or element.get("id", ""),
            number=element.get("n") or "".join(map(get_text, parts.numbers[:1])),
            subsenses=tuple(self._parse_sense(child, scope, word_class, nested_entries) for child in parts.senses),
        )


def _read_header(header: Any, context: DraftContext) -> None:
    """Set the declared language of the headwords."""
    for language in header.iterfind("{*}profileDesc/{*}langUsage/{*}language"):
        if language.get("role") in ("objectLanguage", "sourceLanguage"):
            context.language = context.language or language.get("ident", "")


def _select_drafts(drafts_by_language: dict[str, list[EntryDraft]], context: DraftContext) -> Iterator[EntryDraft]:
    """Yield the drafts in the requested language, or else in the most frequent one, and those that declare none."""
    entry_counts = Counter({language: len(drafts) for language, drafts in drafts_by_language.items() if language})
    if entry_counts:
        context.language = select_language(entry_counts, context.requested_language)
    for language, drafts in drafts_by_language.items():
        if not language or get_primary_subtag(language) == get_primary_subtag(context.language):
            yield from drafts
        else:
            context.omissions.add_items(Omission.OTHER_LANGUAGE, language, len(drafts))


def read_tei_drafts(source: InputFile, context: DraftContext) -> list[EntryDraft]:
    """Return the entries of a TEI dictionary. Related entries and homographs are separate drafts."""
    parser = _EntryParser(source, context)
    entry_count = 0
    elements = iterate_outermost_elements(source, (*_ENTRY_NAMES, "teiHeader"), context.progress)
    for element in context.limit_entries(elements):
        if get_local_name(element) == "teiHeader":
            _read_header(element, context)
        else:
            parser.add_entry(element, _Scope())
            entry_count += 1
    if not entry_count:
        raise InputError(source.name, "is a TEI document with no <entry>, so it is not a dictionary. Choose another.")
    return list(_select_drafts(parser.drafts_by_language, context))
