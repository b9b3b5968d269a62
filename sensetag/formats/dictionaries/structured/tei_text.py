"""Extract the spellings, labels, glosses and examples of one entry or sense of a TEI dictionary."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sensetag.formats.dictionaries.structured.xml_entries import get_local_name, normalize_space

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_TRANSLATION_TYPES = ("trans", "translation", "translationEquivalent")
_NON_LEMMA_FORM_TYPES = ("inflected", "infl", "paradigm", "plural")
_RELATED_FORM_TYPES = ("compound", "derivative", "phrase", "collocation")
_PARTIAL_EXTENTS = ("pref", "prefix", "suff", "suffix", "inf", "infix", "part")
_SYNONYM_TYPES = ("syn", "synonym", "synonymy")
_ANNOTATION_NAMES = ("note", "bibl", "gramGrp", "pron", "metamark")
_HEADWORD_PLACEHOLDER = re.compile("[~⁓]")
_SYLLABLE_MARK = re.compile(r"[|‧]|(?<!l)·(?!h)|(?<=l)·(?![lh])")
"""A middle dot is a letter in Catalan's `l·l` and Gascon's `n·h`."""
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(slots=True)
class EntryParts:
    """The children of an entry or a sense, by function."""

    forms: list[Any] = field(default_factory=list)
    grammar: list[Any] = field(default_factory=list)
    senses: list[Any] = field(default_factory=list)
    entries: list[Any] = field(default_factory=list)
    definitions: list[Any] = field(default_factory=list)
    translations: list[Any] = field(default_factory=list)
    examples: list[Any] = field(default_factory=list)
    usages: list[Any] = field(default_factory=list)
    references: list[Any] = field(default_factory=list)
    numbers: list[Any] = field(default_factory=list)
    notes: list[Any] = field(default_factory=list)
    loose_text: str = ""
    """The text that is in no child."""


def collect_parts(element: Any) -> EntryParts:
    """Classify the children of `element`. Etymologies are ignored, with the forms and definitions in them."""
    parts = EntryParts(loose_text=element.text or "")
    _add_children(element, parts)
    return parts


def _is_translation(citation: Any) -> bool:
    """Return whether `citation` is a translation. Some of FreeDict's dictionaries put the type on the quotation."""
    typed_element = citation if citation.get("type") else citation.find("{*}quote")
    return typed_element is not None and typed_element.get("type") in _TRANSLATION_TYPES


def _add_children(element: Any, parts: EntryParts) -> None:
    for child in element:
        parts.loose_text += child.tail or ""
        match get_local_name(child):
            case "form" | "orth":
                parts.forms.append(child)
            case "gramGrp" | "pos" | "gram":
                parts.grammar.append(child)
            case "sense":
                parts.senses.append(child)
            case "entry" | "entryFree" | "hom" | "re":
                parts.entries.append(child)
            case "def" | "gloss":
                parts.definitions.append(child)
            case "cit" if _is_translation(child):
                parts.translations.append(child)
            case "tr":
                parts.translations.append(child)
            case "cit" | "eg" | "quote" | "q":
                parts.examples.append(child)
            case "usg":
                parts.usages.append(child)
            case "xr":
                parts.references.append(child)
            case "num":
                parts.numbers.append(child)
            case "note":
                parts.notes.append(child)
            case "dictScrap" | "trans":
                _add_children(child, parts)


def get_language(entry: Any) -> str:
    """Return the declared language of the headword of `entry`, or "".

    The language of `<TEI>` and `<text>` is ignored: in FreeDict it is that of the header or of the translations.
    """
    candidates = [entry.find("{*}form/{*}orth"), entry.find("{*}form"), entry]
    candidates += entry.iterancestors("{*}entry", "{*}superEntry", "{*}div", "{*}body")
    for element in candidates:
        if element is not None and (language := element.get(_XML_LANG)):
            return language
    return ""


def _join_text(element: Any, headword: str) -> str:
    pieces = [element.text or ""]
    for child in element:
        name = get_local_name(child)
        text = "" if name in _ANNOTATION_NAMES else _join_text(child, headword)
        is_headword_reference = "oRef" in (name, child.get("type")) or child.get("scope") == "currentEntry"
        if is_headword_reference and not any(map(str.isalpha, text)):
            text = child.get("value") or headword
        elif name == "lb" and child.get("break") != "no":
            text = " "
        elif text.isdecimal() and (name == "lbl" or child.get("rend", "").startswith("sup")):
            text = text.translate(_SUPERSCRIPT_DIGITS)
        pieces += [text, child.tail or ""]
    return "".join(pieces)


def get_text(element: Any, headword: str = "") -> str:
    """Return the text of `element` without its notes. `headword` replaces an empty reference to the headword."""
    return normalize_space(_join_text(element, headword))


def _iterate_orths(forms: Iterable[Any], form_type: str) -> Iterator[tuple[Any, str]]:
    """Yield each element that has a spelling, with the type of the nearest form that has one."""
    for form in forms:
        own_type = form.get("type") or form_type
        if form_type in _NON_LEMMA_FORM_TYPES:
            own_type = form_type
        children = list(form.iterchildren("{*}form", "{*}orth"))
        if children:
            yield from _iterate_orths(children, own_type)
        else:
            yield form, own_type


def list_spellings(forms: list[Any], outer_headword: str, is_related: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the headwords and the variants in `forms`. A tilde stands for `outer_headword`."""
    spellings_by_role: dict[str, list[str]] = {"lemma": [], "variant": [], "other": []}
    for orth, form_type in _iterate_orths(forms, ""):
        spelling = normalize_space(orth.get("expand", "")) or get_text(orth, outer_headword) or orth.get("norm", "")
        spelling = _SYLLABLE_MARK.sub("", spelling)
        if outer_headword:
            spelling = _HEADWORD_PLACEHOLDER.sub(lambda _: outer_headword, spelling)
        is_partial = orth.get("extent") in _PARTIAL_EXTENTS and not orth.get("expand")
        role = "lemma"
        if is_partial or form_type in _NON_LEMMA_FORM_TYPES or (form_type in _RELATED_FORM_TYPES and not is_related):
            role = "other"
        elif form_type == "variant":
            role = "variant"
        if spelling.strip() and spelling not in spellings_by_role[role]:
            spellings_by_role[role].append(spelling)
    headwords = spellings_by_role["lemma"] or spellings_by_role["variant"][:1] or spellings_by_role["other"][:1]
    variants = [variant for variant in spellings_by_role["variant"] if variant not in headwords]
    return tuple(headwords), tuple(variants)


def list_part_of_speech_labels(parts: EntryParts) -> list[list[str]]:
    """Return, for each part of speech in `parts`, its normalized, expanded and printed labels."""
    lemma_forms = [form for form in parts.forms if form.get("type") not in _NON_LEMMA_FORM_TYPES]
    for containers in (parts.grammar, lemma_forms):
        labels = []
        for container in containers:
            for element in container.iter("{*}pos", "{*}gram"):
                if get_local_name(element) == "pos" or element.get("type") == "pos":
                    attribute_labels = [element.get(name, "") for name in ("norm", "expand", "value")]
                    labels.append([*attribute_labels, get_text(element)])
        if labels:
            return labels
    return []


def _list_quotations(citations: Iterable[Any], headword: str) -> list[str]:
    """Return the distinct texts that `citations` quote, without their translations and sources."""
    texts = []
    for citation in citations:
        quotations = list(citation.iterchildren("{*}quote", "{*}q", "{*}def")) or citation.findall("{*}form/{*}orth")
        if quotations:
            texts += [get_text(quotation, headword) for quotation in quotations]
        elif nested_citations := citation.findall("{*}cit"):
            texts += _list_quotations(nested_citations, headword)
        else:
            texts.append(get_text(citation, headword))
    return list(dict.fromkeys(filter(None, texts)))


def _join_texts(elements: Iterable[Any], separator: str, headword: str) -> str:
    return separator.join(filter(None, (get_text(element, headword) for element in elements)))


def build_gloss(parts: EntryParts, headword: str) -> str:
    """Return the usage labels, definitions and translations. Failing those, any text, cross-reference or note."""
    definition = _join_texts(parts.definitions, "; ", headword)
    translation = ", ".join(_list_quotations(parts.translations, headword))
    gloss = " — ".join(filter(None, (definition, translation)))
    if not gloss and any(map(str.isalpha, parts.loose_text)):
        gloss = normalize_space(parts.loose_text)
    if not gloss and not parts.senses:
        gloss = _join_texts([*parts.references, *parts.notes], "; ", headword)
    usage = _join_texts(parts.usages, ", ", headword).strip("()")
    return f"({usage}) {gloss}".strip() if usage else gloss


def list_phrases(parts: EntryParts, headword: str) -> list[str]:
    """Return the collocations or other forms to which the sense with `parts` is restricted."""
    spellings = [get_text(orth, headword) for orth, _ in _iterate_orths(parts.forms, "")]
    return [spelling for spelling in dict.fromkeys(spellings) if spelling not in ("", headword)]


def list_examples(parts: EntryParts, headword: str) -> tuple[str, ...]:
    """Return the examples in `parts`."""
    return tuple(_list_quotations(parts.examples, headword))


def list_synonyms(parts: EntryParts) -> tuple[str, ...]:
    """Return the words that the cross-references in `parts` name as synonyms."""
    synonyms: list[str] = []
    for reference in parts.references:
        if reference.get("type") in _SYNONYM_TYPES:
            synonyms += map(get_text, reference.findall("{*}ref") or [reference])
    return tuple(filter(None, synonyms))
