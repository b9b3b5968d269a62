"""Read JSON Lines or JSON with a document in each record. One field holds the text, and the others hold metadata."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.table_reader import normalize_heading
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.block_builder import TokenBlockBuilder, normalize_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission, report_metadata_text
from sensetag.formats.corpora.rows.json_records import Fields, JsonRecord, build_record_error, iter_records
from sensetag.formats.corpora.text_table import TEXT_HEADINGS, pop_document_id
from sensetag.formats.corpora.word_counts import count_words, is_running_text
from sensetag.records.formatting import format_truncated_list
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import DetectedFormat, Paragraph, ReaderOptions

_TOKEN_FIELD_NAMES = ("tokens", "words", "token", "word", "form", "orth")
_TEXT_FIELD_NAMES = (*TEXT_HEADINGS, "contents", "sentences", "paragraphs", *_TOKEN_FIELD_NAMES)
_TAG_FIELD_NAMES = ("upos", "pos", "pos tags", "postags", "xpos", "tags", "tag")
_LEMMA_FIELD_NAMES = ("lemmas", "lemma")
_SAMPLE_RECORDS = 200
_MIN_WORDS_WITH_OTHER_NAME = 4
_MIN_RELATIVE_WORD_COUNT = 0.25
"""A field with one of `_TEXT_FIELD_NAMES` is preferred if it has this proportion of the wordiest field's words."""
_MIN_TAG_COVERAGE = 0.7
_MAX_METADATA_LIST_LENGTH = 20
_MAX_METADATA_FIELDS = 200
_MAX_LISTED_FIELDS = 12


def has_text_field(source: InputFile, options: ReaderOptions) -> bool:
    """Return whether the records of the JSON file `source` have running text, or cannot be parsed."""
    try:
        sample = [item.fields for item in islice(iter_records(source), _SAMPLE_RECORDS) if isinstance(item, JsonRecord)]
    except InputError:
        return True
    if not sample:
        return True
    try:
        text_path, *_ = _select_text_paths(source, sample, options.text_column)
    except InputError:
        return False
    # One record with no conventional text field is a description of the corpus, such as dataset_info.json.
    return len(sample) > 1 or bool(options.text_column) or _get_field_name(text_path) in _TEXT_FIELD_NAMES


def read_corpus_file(
    source: InputFile, options: ReaderOptions, detected_format: DetectedFormat
) -> Iterator[ParsedItem]:
    """Yield a document and its text for each record. Raise `InputError` if there is no text field."""
    items = iter_records(source)
    first_items = list(islice(items, _SAMPLE_RECORDS))
    sample = [item.fields for item in first_items if isinstance(item, JsonRecord)]
    text_paths = _select_text_paths(source, sample, options.text_column) if sample else []
    detected_format.record_options(text_column=",".join(text_paths))
    record_reader = _RecordReader(source, text_paths, sample)
    for item in chain(first_items, items):
        if isinstance(item, BadRowError):
            yield item
        else:
            yield from record_reader.read_record(item)


def _get_field_name(path: str) -> str:
    return normalize_heading(path.rpartition(".")[2])


def _iter_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _iter_strings(item)


def _detect_text_path(sample: Sequence[Fields]) -> str | None:
    """Return the path of the field with a conventional name or else the most words, or None if none holds text."""
    word_counts: Counter[str] = Counter()
    for fields in sample:
        for path, value in fields.items():
            word_counts[path] += count_words(" ".join(_iter_strings(value)))
    if not word_counts.total():
        return None
    [(wordiest_path, max_word_count)] = word_counts.most_common(1)
    min_word_count = _MIN_RELATIVE_WORD_COUNT * max_word_count
    named_paths = [
        path
        for path, word_count in word_counts.items()
        if _get_field_name(path) in _TEXT_FIELD_NAMES and word_count >= min_word_count
    ]
    if named_paths:
        return min(named_paths, key=lambda path: (path.count("."), _TEXT_FIELD_NAMES.index(_get_field_name(path))))
    return wordiest_path if max_word_count >= _MIN_WORDS_WITH_OTHER_NAME * len(sample) else None


def _select_text_paths(source: InputFile, sample: Sequence[Fields], requested_names: str | None) -> list[str]:
    """Return the paths of the comma-separated `requested_names`, or else the detected text field's."""
    paths = list(dict.fromkeys(chain.from_iterable(sample)))
    field_list = format_truncated_list(paths, _MAX_LISTED_FIELDS) or "none"
    remedy = f"Specify the text field (--text-column). The fields are: {field_list}."
    if not requested_names:
        text_path = _detect_text_path(sample)
        if text_path is None:
            raise InputError(source.name, f"is JSON in which no field holds running text. {remedy}")
        return [text_path]
    path_by_name = {normalize_heading(path): path for path in paths} | {path: path for path in paths}
    text_paths = []
    for name in [requested_names] if requested_names in paths else requested_names.split(","):
        text_path = path_by_name.get(name, path_by_name.get(normalize_heading(name)))
        if text_path is None:
            raise InputError(source.name, f"has no field {name.strip()!r}. {remedy}")
        text_paths.append(text_path)
    return list(dict.fromkeys(text_paths))


def _split_token_lists(value: Any) -> list[list[Any]]:
    """Return the innermost lists of `value`."""
    if not isinstance(value, list):
        return []
    if any(isinstance(item, list) for item in value):
        return [token_list for item in value for token_list in _split_token_lists(item)]
    return [value]


def _is_token_field(path: str, sample: Sequence[Fields]) -> bool:
    """Return whether the field holds lists of tokens, rather than a text or a list of texts."""
    strings = [text for fields in sample for text in _iter_strings(_split_token_lists(fields.get(path)))]
    single_word_count = sum(" " not in text.strip() and not is_running_text(text) for text in strings)
    return 2 * single_word_count > len(strings)


def _find_sibling_paths(path: str, names: Sequence[str], sample: Sequence[Fields]) -> list[str]:
    """Return the paths of the lists of strings that have the parent of `path` and one of `names`, in their order."""
    parent_path, _, _ = path.rpartition(".")
    path_by_name = {}
    for fields in sample:
        for candidate, value in fields.items():
            if candidate.rpartition(".")[0] == parent_path and isinstance(value, list) and any(_iter_strings(value)):
                path_by_name[_get_field_name(candidate)] = candidate
    return [path_by_name[name] for name in names if name in path_by_name]


def _find_tag_path(token_path: str, sample: Sequence[Fields]) -> str | None:
    """Return the path of the tokens' part-of-speech tags. A field called `tags` must be from a known tag set."""
    for path in _find_sibling_paths(token_path, _TAG_FIELD_NAMES, sample):
        tag_counts = Counter(tag for fields in sample for tag in _iter_strings(fields.get(path)))
        coverage = max(tagset.compute_coverage(tag_counts) for tagset in load_tagsets())
        if "pos" in _get_field_name(path) or coverage >= _MIN_TAG_COVERAGE:
            return path
    return None


def _format_scalar(value: Any) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value)


class _RecordReader:
    """Converts the records of one file to items. `sample` shows which fields hold tokens, tags and lemmas."""

    def __init__(self, source: InputFile, text_paths: list[str], sample: Sequence[Fields]) -> None:
        self._source = source
        self._file_stem = source.path.stem
        self._text_paths = text_paths
        self._token_paths = [path for path in text_paths if _is_token_field(path, sample)]
        self._metadata_paths: set[str] = set()
        self._tag_path = None
        self._lemma_path = None
        if self._token_paths and len(text_paths) == 1:
            self._tag_path = _find_tag_path(text_paths[0], sample)
            self._lemma_path = next(iter(_find_sibling_paths(text_paths[0], _LEMMA_FIELD_NAMES, sample)), None)

    def read_record(self, record: JsonRecord) -> Iterator[ParsedItem]:
        """Yield the document and the text of `record`, or its error."""
        fields = record.fields
        if not any(path in fields for path in self._text_paths):
            problem = f"the record has no field {self._text_paths[0]!r}. Add it, or delete the record."
            yield build_record_error(self._source, record, problem)
            return
        metadata, omissions = self._extract_metadata(fields)
        document = Document(pop_document_id(metadata) or f"{self._file_stem}-{record.number}", metadata)
        yield from omissions
        yield from report_metadata_text(metadata)
        if self._tag_path:
            yield self._read_tagged_tokens(record, document)
            return
        texts = [text for path in self._text_paths for text in self._list_texts(path, fields.get(path))]
        if not any(map(str.strip, texts)):
            yield Omission("with no text", 1, unit="record")
            return
        yield Paragraph("", document)
        for text in texts:
            yield from plain_text.split_paragraphs(text)

    def _list_texts(self, path: str, value: Any) -> list[str]:
        """Return the texts in a field. Untagged tokens are joined with spaces, for the tagger."""
        if path in self._token_paths and isinstance(value, list):
            return [" ".join(map(_format_scalar, tokens)) for tokens in _split_token_lists(value)]
        return list(_iter_strings(value))

    def _extract_metadata(self, fields: Fields) -> tuple[dict[str, str], list[Omission]]:
        """Return the other fields as text. Long lists, such as an annotation for each token, are left out."""
        metadata = {}
        omissions = []
        token_count = sum(len(fields[path]) for path in self._token_paths if isinstance(fields.get(path), list))
        for path, value in fields.items():
            if path in self._text_paths or path in (self._tag_path, self._lemma_path):
                continue
            values = list(chain.from_iterable(_split_token_lists(value))) if isinstance(value, list) else [value]
            text = " | ".join(filter(None, map(_format_scalar, values)))
            if not text:
                continue
            is_token_annotation = isinstance(value, list) and len(value) == token_count
            if is_token_annotation or len(values) > _MAX_METADATA_LIST_LENGTH:
                omissions.append(Omission(f"in the list {path!r}", len(values), unit="value"))
            elif path in self._metadata_paths or len(self._metadata_paths) < _MAX_METADATA_FIELDS:
                self._metadata_paths.add(path)
                metadata[path] = text
            else:
                omissions.append(Omission(f"beyond the first {_MAX_METADATA_FIELDS} fields", 1, unit="value"))
        return metadata, omissions

    def _read_tagged_tokens(self, record: JsonRecord, document: Document) -> ParsedItem:
        """Return a block with a sentence for each token list, or an error if the lists differ in length."""
        sentences = _split_token_lists(record.fields[self._text_paths[0]])
        lengths = list(map(len, sentences))
        annotations = []
        for path in (self._tag_path, self._lemma_path):
            value_lists = _split_token_lists(record.fields.get(path)) if path else [[""] * size for size in lengths]
            if not lengths or list(map(len, value_lists)) != lengths:
                problem = f"{path!r} does not have one value for each token. Correct the record."
                return build_record_error(self._source, record, problem)
            annotations.append(value_lists)
        builder = TokenBlockBuilder()
        builder.start_sentence(document)
        for columns in zip(sentences, *annotations, strict=True):
            builder.start_sentence()
            for values in zip(*columns, strict=True):
                text, tag, lemma = map(_format_scalar, values)
                builder.add_marked_up_token(text, normalize_text(tag), normalize_text(lemma))
        return builder.build_block()
