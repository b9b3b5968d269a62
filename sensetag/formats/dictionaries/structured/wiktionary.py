"""Read Wiktionary in the JSON Lines of wiktextract and kaikki.org: one record per word, etymology and class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.json_text import coerce_to_list, parse_json
from sensetag.formats.dictionaries.structured.drafts import READING_STAGE, DraftContext, EntryDraft, SenseDraft
from sensetag.formats.dictionaries.structured.entry_building import derive_sense_id, prune_draft
from sensetag.formats.dictionaries.structured.language_selection import get_primary_subtag
from sensetag.formats.dictionaries.structured.xml_entries import normalize_space
from sensetag.records.entries.omissions import Omission
from sensetag.records.formatting import format_truncated_list

_CLASS_BY_PART_OF_SPEECH = {
    "noun": "n",
    "verb": "v",
    **dict.fromkeys(("adj", "adj_noun", "adj_verb", "adnominal"), "a"),
    **dict.fromkeys(("adv", "adv_phrase"), "r"),
    **dict.fromkeys(("", "unknown", "phrase", "prep_phrase", "proverb", "abbrev"), ""),
}
_DERIVATION_TAGS = {"agent", "diminutive", "augmentative", "noun-from-verb", "abstract-noun"}
"""wiktextract tags these senses `form-of`, although they are lemmas in a corpus."""
_DERIVATION_GLOSS = re.compile(r"(fe)?male equivalent of", re.IGNORECASE)
_SIGNATURE_KEYS = ('"senses"', '"word"')
_SIGNATURE_LINES = 1000
_MIN_EXAMPLE_COUNT = 3
"""Quotations, which are most of Wiktionary's text, are kept only to reach this many examples."""
_MAX_GLOSS_DEPTH = 10
_LANGUAGE_SAMPLE_LINES = 2000
_PROGRESS_INTERVAL_LINES = 2000


@dataclass
class _SenseNode:
    """A gloss in the tree that the senses' lists of glosses describe."""

    draft: SenseDraft
    child_by_gloss: dict[str, _SenseNode] = field(default_factory=dict)
    children: list[_SenseNode] = field(default_factory=list)
    is_placeholder: bool = True
    """True until the sense itself is read, and not only its subsenses."""

    def build_draft(self) -> SenseDraft:
        """Return the sense with its subsenses."""
        return self.draft._replace(subsenses=tuple(child.build_draft() for child in self.children))


def is_wiktionary(source: InputFile) -> bool:
    """Return whether `source` starts with wiktextract's records. One record can be longer than `head_lines`."""
    head_text = source.head_bytes.decode(source.encoding, "replace")
    record_lines = [line for line in head_text.split("\n", _SIGNATURE_LINES) if line.startswith("{")]
    is_array = head_text.lstrip().startswith("[")
    return not is_array and any(all(key in line for key in _SIGNATURE_KEYS) for line in record_lines)


def _get_string(record: dict[str, Any], key: str) -> str:
    value = record.get(key) or ""
    if not isinstance(value, str):
        raise ValueError(f'"{key}" is not a string')
    return normalize_space(value)


def _get_list[T](record: dict[str, Any], key: str, item_type: type[T]) -> list[T]:
    items = coerce_to_list(record.get(key))
    if not all(isinstance(item, item_type) for item in items):
        raise ValueError(f'"{key}" is not a list of {"strings" if item_type is str else "objects"}')
    return items


def _parse_record(line: str) -> dict[str, Any]:
    record = parse_json(line)
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    return record


def _count_first_languages(source: InputFile) -> Counter[str]:
    """Return the number of records of each language among the first lines."""
    record_counts = Counter[str]()
    for _, line in islice(source.iter_numbered_lines(), _LANGUAGE_SAMPLE_LINES):
        try:
            language = _get_string(_parse_record(line), "lang_code")
        except ValueError:
            # The full reading reports it.
            continue
        if language:
            record_counts[language] += 1
    return record_counts


def _build_language_error(source: InputFile, problem: str, record_counts: Counter[str]) -> InputError:
    codes = [code for code, _ in record_counts.most_common()]
    remedy = f"Put # and a language code after the path, as in {source.path.name}#{codes[0]}."
    return InputError(source.name, f"{problem} Its first entries are in {format_truncated_list(codes, 12)}. {remedy}")


class _RecordParser:
    """Converts the records of one language to drafts."""

    def __init__(self, context: DraftContext, language_codes: set[str]) -> None:
        self.record_count = 0
        self._context = context
        self._language_codes = language_codes
        self._quoted_codes = [f'"{code}"' for code in language_codes]

    def parse_line(self, line: str) -> EntryDraft | None:
        """Return the entry in `line`, or None if it is left out. Raise `ValueError` if it is malformed."""
        omissions = self._context.omissions
        # Most lines of a multilingual file can be rejected without the cost of parsing them.
        if '"lang_code"' in line and line.endswith("}") and not any(code in line for code in self._quoted_codes):
            omissions.add_items(Omission.OTHER_LANGUAGE)
            return None
        record = _parse_record(line)
        if "redirect" in record or record.get("pos") == "soft-redirect":
            omissions.add_items(Omission.REDIRECT)
            return None
        language = _get_string(record, "lang_code")
        if language and language not in self._language_codes:
            omissions.add_items(Omission.OTHER_LANGUAGE)
            return None
        self.record_count += 1
        self._context.language = self._context.language or language
        headword = _get_string(record, "word")
        if not headword:
            raise ValueError('it has no "word"')
        sense_records = _get_list(record, "senses", dict)
        senses = self._parse_senses(sense_records, headword, _get_word_class(record, headword))
        if sense_records and not senses:
            return None
        return prune_draft(EntryDraft(headword=headword, senses=senses), omissions)

    def _parse_senses(
        self, records: list[dict[str, Any]], headword: str, word_class: str | None
    ) -> tuple[SenseDraft, ...]:
        """Return the tree of senses. A subsense's `glosses` repeats its ancestors', which may have no record."""
        root = _SenseNode(SenseDraft(gloss=""))
        for record in records:
            glosses = list(filter(None, map(normalize_space, _get_list(record, "glosses", str))))
            if not glosses:
                self._context.omissions.add_items(Omission.EMPTY_SENSE, headword)
                continue
            if len(glosses) > _MAX_GLOSS_DEPTH:
                raise ValueError(f"a sense is nested over {_MAX_GLOSS_DEPTH} levels deep")
            if _is_inflected_form(record, glosses):
                self._context.omissions.add_items(Omission.INFLECTED_FORM, headword)
                continue
            node = root
            for depth, gloss in enumerate(glosses, 1):
                child = node.child_by_gloss.get(gloss)
                if child is None or (depth == len(glosses) and not child.is_placeholder):
                    child = _SenseNode(SenseDraft(gloss, id=derive_sense_id(glosses[:depth]), word_class=word_class))
                    node.child_by_gloss[gloss] = child
                    node.children.append(child)
                node = child
            node.draft = self._complete_sense(node.draft, record, len(glosses))
            node.is_placeholder = False
        return root.build_draft().subsenses

    def _complete_sense(self, draft: SenseDraft, record: dict[str, Any], depth: int) -> SenseDraft:
        """Add to `draft` the id, the labels, the examples and the synonyms in `record`."""
        raw_glosses = _get_list(record, "raw_glosses", str)
        if len(raw_glosses) == depth and raw_glosses[-1].strip():
            draft = draft._replace(gloss=normalize_space(raw_glosses[-1]))
        # An editor's id, such as `en:finance`, survives rewording. kaikki.org's `id` does not.
        sense_ids = [sense_id.rpartition(":")[2] for sense_id in _get_list(record, "senseid", str)]
        sense_id = "_".join("".join(sense_ids[:1]).split()) or _get_string(record, "id") or draft.id
        synonyms = [_get_string(synonym, "word") for synonym in _get_list(record, "synonyms", dict)]
        return draft._replace(
            id=sense_id, examples=self._select_examples(record), synonyms=tuple(dict.fromkeys(filter(None, synonyms)))
        )

    def _select_examples(self, record: dict[str, Any]) -> tuple[str, ...]:
        examples: list[str] = []
        quotations: list[str] = []
        for example in _get_list(record, "examples", dict):
            is_quotation = example.get("type") in ("quotation", "quote") or bool(example.get("ref"))
            if text := _get_string(example, "text"):
                (quotations if is_quotation else examples).append(text)
        kept_quotations = quotations[: max(0, _MIN_EXAMPLE_COUNT - len(examples))]
        self._context.omissions.add_items(Omission.QUOTATION, item_count=len(quotations) - len(kept_quotations))
        return (*examples, *kept_quotations)


def _get_word_class(record: dict[str, Any], headword: str) -> str | None:
    part_of_speech = _get_string(record, "pos").lower()
    # A Chinese word of one character has its senses of every class under `character`.
    if part_of_speech == "character" and unicodedata.name(headword[0], "").startswith("CJK"):
        return ""
    return _CLASS_BY_PART_OF_SPEECH.get(part_of_speech)


def _is_inflected_form(record: dict[str, Any], glosses: list[str]) -> bool:
    tags = set(_get_list(record, "tags", str))
    if "misspelling" in tags:
        return True
    is_derivation = bool(tags & _DERIVATION_TAGS or _DERIVATION_GLOSS.match(glosses[0]))
    # `plural of Häuschen` may also be tagged as a diminutive.
    if is_derivation and "plural" not in tags:
        return False
    return "form-of" in tags or bool(record.get("form_of"))


def _iterate_drafts(source: InputFile, parser: _RecordParser, context: DraftContext) -> Iterator[EntryDraft]:
    for line_number, raw_line in source.iter_numbered_lines():
        if line_number % _PROGRESS_INTERVAL_LINES == 0:
            context.progress(READING_STAGE, source.bytes_read / max(1, source.size))
        line = raw_line.strip()
        try:
            draft = parser.parse_line(line) if line else None
        except ValueError as error:
            problem = f"this is not a wiktextract record ({error}). Correct or remove the line."
            context.bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        if draft:
            yield draft


def iterate_wiktionary_drafts(source: InputFile, context: DraftContext) -> Iterator[EntryDraft]:
    """Yield the pruned entries in `context.requested_language`, which may be empty if the file has one language."""
    requested_language = context.requested_language
    if not requested_language:
        record_counts = _count_first_languages(source)
        if len(record_counts) > 1:
            raise _build_language_error(source, "has several languages, and the project has none.", record_counts)
        requested_language = next(iter(record_counts), "")
    parser = _RecordParser(context, {requested_language.lower(), get_primary_subtag(requested_language)})
    yield from context.limit_entries(_iterate_drafts(source, parser, context))
    if not parser.record_count and (record_counts := _count_first_languages(source)):
        raise _build_language_error(source, f"has no entries in the language {requested_language!r}.", record_counts)
