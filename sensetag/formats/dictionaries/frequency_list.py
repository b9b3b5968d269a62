"""Read a frequency list: Kilgarriff's BNC lists, a table with a header, or two columns with no header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import table_reader
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.common.counts import build_count_error, is_count, is_number, read_counts
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.common.workbooks import NumberedRow, is_workbook, read_worksheets
from sensetag.formats.common.xml_text import unescape_xml
from sensetag.formats.dictionaries import frequency_classes
from sensetag.formats.dictionaries.dictionary_table import LEMMA_COLUMNS
from sensetag.records.entries.headwords import normalize_width
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import WORD_CLASSES, build_lemma_name, split_lemma
from sensetag.records.text.tagsets import TagFeatures

type LemmatizeFunction = Callable[[str, TagFeatures], str]

_COLUMNS = {
    "lemma": (*LEMMA_COLUMNS["lemma"], "lemmas"),
    "word": ("words", "form", "word form", "item", "type"),
    "class": (*LEMMA_COLUMNS["class"], "tag", "pos tag", "upos"),
    "frequency": ("freq", "count", "occurrences", "tokens", "raw frequency", "absolute frequency"),
}
_NAME_BY_HEADING = table_reader.build_heading_map(_COLUMNS)
_BNC_FORM_LINE = re.compile(r"(?P<frequency>\d+) (?P<word>\S+) (?P<tag>!!ANY|[a-z]{2}[a-z\d](-\w{3})?) \d+")
_BNC_LEMMA_LINE = re.compile(r"(?P<rank>\d+) (?P<frequency>\d+) (?P<word>\S+) (?P<tag>[a-z-]+)")
_BNC_HEADER = re.compile(r"(sort-order|rank) freq(uency)? (word|lemma) (word-)?class", re.IGNORECASE)
_LEMPOS = re.compile(r"(?P<headword>.+)-(?P<suffix>[a-z])")
_TOTAL_ROW_LABELS = ("", "total", "sum")
_SAMPLE_ROW_COUNT = 30
_MAX_LISTED_TAGS = 12


class WordKind(Enum):
    """What the words of a list are."""

    LEMMAS = auto()
    TAGGED_FORMS = auto()
    """Word forms with POS tags, which have been passed to the `LemmatizeFunction`."""
    UNKNOWN = auto()
    """Lemmas or word forms, with no classes."""


class FrequencyList(NamedTuple):
    """Each lemma's frequency, omitting zeros."""

    frequencies: dict[str, int]
    word_kind: WordKind


class _FrequencyRow(NamedTuple):
    """The unparsed cells of one row."""

    line_number: int
    frequency: str
    word: str
    tag: str = ""


def is_bnc_frequency_list(source: InputFile) -> bool:
    """Return whether `source` is one of Kilgarriff's lists.

    Its rows resemble the numbered tokens of a vertical corpus, but its frequencies decrease with rank.
    """
    line_pattern = _detect_bnc_line_pattern(source)
    if line_pattern is None:
        return False
    matches = list(filter(None, map(line_pattern.fullmatch, _get_sample_lines(source))))
    if line_pattern is _BNC_LEMMA_LINE:
        matches.sort(key=lambda match: float(match["rank"]))
    frequencies = [float(match["frequency"]) for match in matches]
    is_descending = frequencies == sorted(frequencies, reverse=True)
    return is_descending and len(set(frequencies)) > _SAMPLE_ROW_COUNT // 2


def read_frequency_list(
    source: InputFile, lemmatise: LemmatizeFunction, context: ReadContext, class_by_label: Mapping[str, str]
) -> FrequencyList:
    """Read a list. `class_by_label` is the user's class for each suffix or label, or empty to detect them."""
    context.notes += table_reader.get_table_notes(source)
    rows, word_kind = _read_rows(source, context.bad_rows)
    rows, counts = _parse_counts(source, rows, context.bad_rows)
    has_suffixes = not any(row.tag for row in rows) and _is_majority(_LEMPOS.fullmatch(row.word) for row in rows)
    if has_suffixes:
        rows = [_split_lempos(row) for row in rows]
    labels = frequency_classes.summarize_labels(
        (row.word, row.tag, count) for row, count in zip(rows, counts, strict=True)
    )
    if class_by_label:
        interpretation = frequency_classes.apply_class_map(source.name, labels, class_by_label)
    elif has_suffixes:
        interpretation = frequency_classes.interpret_suffixes(source.name, labels)
    else:
        interpretation = frequency_classes.interpret_class_column(source.name, labels)
    has_classes = any(label.label for label in labels)
    if has_classes or any(_has_class_suffix(row.word) for row in rows[:1]):
        needs_lemmatising = word_kind is WordKind.TAGGED_FORMS and interpretation.has_known_tagset
        word_kind = WordKind.TAGGED_FORMS if needs_lemmatising else WordKind.LEMMAS
    elif word_kind is WordKind.TAGGED_FORMS:
        word_kind = WordKind.UNKNOWN

    language = context.get_language()
    frequencies = Counter[str]()
    omitted_tag_counts = Counter[str]()
    for row, count in zip(rows, counts, strict=True):
        word = normalize_width(row.word)
        features = interpretation.features_by_tag[row.tag]
        if features.word_class in WORD_CLASSES:
            headword = lemmatise(word, features) if word_kind is WordKind.TAGGED_FORMS else word
            headword = headword.removesuffix(f".{features.word_class}")
            frequencies[build_lemma_name(headword, features.word_class, language)] += count
        elif not has_classes or (not row.tag and _has_class_suffix(word)):
            frequencies[build_lemma_name(word, language=language)] += count
        else:
            omitted_tag_counts[row.tag or "none"] += 1
    if omitted_tag_counts:
        tags = format_truncated_list([tag for tag, _ in omitted_tag_counts.most_common()], _MAX_LISTED_TAGS)
        count_text = format_count(omitted_tag_counts.total(), "row")
        context.notes.append(
            f"Left out {count_text} of words other than nouns, verbs, adjectives and adverbs ({tags})."
        )
    if positive_frequencies := dict(+frequencies):
        return FrequencyList(positive_frequencies, word_kind)
    if has_classes:
        problem = "has no nouns, verbs, adjectives or adverbs. Write classes as n, v, a or r, or remove that column."
        raise InputError(source.name, problem)
    raise InputError(source.name, "has no frequencies. Add a row for each lemma.")


def _parse_counts(
    source: InputFile, rows: list[_FrequencyRow], bad_rows: BadRowLog
) -> tuple[list[_FrequencyRow], list[int]]:
    """Return the valid `rows` other than a total, and their frequencies."""
    numeric_rows = []
    for row in rows:
        if is_count(row.frequency):
            numeric_rows.append(row)
        else:
            bad_rows.report_row(build_count_error(source, row.line_number, row.frequency))
    counts = read_counts(source, [(row.line_number, row.frequency) for row in numeric_rows])
    if _has_total_row(numeric_rows, counts):
        numeric_rows.pop()
    valid_rows = []
    valid_counts = []
    for row, count in zip(numeric_rows, counts, strict=False):
        if row.word:
            valid_rows.append(row)
            valid_counts.append(count)
        else:
            problem = "the lemma is empty. Fill it in on every row."
            bad_rows.report_row(BadRowError(source.name, problem, row.line_number))
    return valid_rows, valid_counts


def _is_majority(conditions: Iterable[object]) -> bool:
    """Return whether more than half of `conditions` are true."""
    results = list(map(bool, conditions))
    return 2 * sum(results) > len(results)


def _has_class_suffix(word: str) -> bool:
    _, word_class = split_lemma(word)
    return bool(word_class)


def _has_total_row(rows: list[_FrequencyRow], counts: list[int]) -> bool:
    """Return whether the last row is the sum of at least two other rows."""
    return len(rows) > 2 and rows[-1].word.lower() in _TOTAL_ROW_LABELS and counts[-1] == sum(counts[:-1])


def _read_rows(source: InputFile, bad_rows: BadRowLog) -> tuple[list[_FrequencyRow], WordKind]:
    """Return the rows, and what their words are if they have tags."""
    if line_pattern := _detect_bnc_line_pattern(source):
        word_kind = WordKind.TAGGED_FORMS if line_pattern is _BNC_FORM_LINE else WordKind.LEMMAS
        return list(_iterate_bnc_rows(source, line_pattern, bad_rows)), word_kind
    if word_column := _detect_word_column(source):
        return _read_table_rows(source, word_column, bad_rows)
    return _read_headerless_rows(source, bad_rows), WordKind.UNKNOWN


def _get_sample_lines(source: InputFile) -> list[str]:
    """Return the first lines of `source`, with whitespace normalized."""
    return [" ".join(line.split()) for line in source.head_lines[:_SAMPLE_ROW_COUNT]]


def _detect_bnc_line_pattern(source: InputFile) -> re.Pattern[str] | None:
    """Return the BNC line pattern that matches most of the first lines, if any."""
    if is_workbook(source):
        return None
    lines = [line for line in _get_sample_lines(source) if not _BNC_HEADER.fullmatch(line)]
    # Below any other header, lines that match may have their columns in a different order.
    if not lines or not lines[0][:1].isdecimal():
        return None
    for line_pattern in (_BNC_FORM_LINE, _BNC_LEMMA_LINE):
        if _is_majority(map(line_pattern.fullmatch, lines)):
            return line_pattern
    return None


def _iterate_bnc_rows(source: InputFile, line_pattern: re.Pattern[str], bad_rows: BadRowLog) -> Iterator[_FrequencyRow]:
    expected_columns = "rank, frequency, lemma and class"
    if line_pattern is _BNC_FORM_LINE:
        expected_columns = "frequency, word, tag and files"
    for line_number, line in enumerate(source.read_decoded_text().split("\n"), 1):
        match = line_pattern.fullmatch(line)
        if not match:
            line = " ".join(line.split())
            match = line_pattern.fullmatch(line)
        if match:
            if match["tag"] != "!!ANY":
                word = unescape_xml(match["word"])
                yield _FrequencyRow(line_number=line_number, frequency=match["frequency"], word=word, tag=match["tag"])
        elif line and not _BNC_HEADER.fullmatch(line):
            problem = f"expected {expected_columns}, as on the other lines. Correct or remove the line."
            bad_rows.report_row(BadRowError(source.name, problem, line_number))


def _get_column_names(cells: Iterable[str]) -> set[str]:
    """Return the column names of the known headings among `cells`."""
    headings = map(table_reader.normalize_heading, cells)
    return {_NAME_BY_HEADING[heading] for heading in headings if heading in _NAME_BY_HEADING}


def _detect_word_column(source: InputFile) -> str | None:
    """Return `lemma` or `word` if one of the first rows is a header, even an incomplete one. Otherwise return None."""
    candidates = []
    for rows in table_reader.read_top_rows(source):
        for cells in rows[:_SAMPLE_ROW_COUNT]:
            if len(cells) > 1 and not any(is_number(cell.strip(' "')) for cell in cells):
                candidates.append(_get_column_names(cells))
    column_names = max(candidates, key=lambda names: ("frequency" in names, len(names)), default=set())
    if not column_names:
        return None
    if "word" in column_names and "lemma" not in column_names:
        return "word"
    return "lemma"


def _read_table_rows(source: InputFile, word_column: str, bad_rows: BadRowLog) -> tuple[list[_FrequencyRow], WordKind]:
    """Read a table with a header. AntConc 4 has a Headword column, which is empty unless the corpus has lemmas."""
    records = list(table_reader.read_table(source, (word_column, "frequency"), _COLUMNS, bad_rows=bad_rows))
    has_lemmas = any(cells.get("lemma") for _, cells in records)
    rows = []
    for line_number, cells in records:
        word = cells.get("lemma") or cells.get("word", "")
        rows.append(_FrequencyRow(line_number, cells.get("frequency", ""), word=word, tag=cells.get("class", "")))
    return rows, WordKind.LEMMAS if has_lemmas else WordKind.TAGGED_FORMS


def _iterate_candidate_tables(source: InputFile) -> Iterator[list[NumberedRow]]:
    """Yield each worksheet, or the text split at each probable separator and finally at whitespace."""
    if is_workbook(source):
        yield from read_worksheets(source)
        return
    text = source.read_decoded_text()
    sample_lines = source.head_lines[:_SAMPLE_ROW_COUNT]
    for separator in table_reader.SEPARATORS:
        if _is_majority(separator in line for line in sample_lines):
            yield table_reader.parse_delimited_rows(source, text, separator, 1)
    lines = text.split("\n")
    has_header = len(_get_column_names(lines[0].split())) >= 2
    is_frequency_first = _is_majority(is_number(line.split()[0]) for line in sample_lines)
    split_line = str.split if is_frequency_first else str.rsplit
    rows = [(line_number, split_line(line, None, 1)) for line_number, line in enumerate(lines, 1)]
    yield rows[1:] if has_header else rows


def _detect_frequency_index(rows: list[NumberedRow]) -> int | None:
    """Return the index of the frequency column, if most of the first rows have one number and one word."""
    for frequency_index, word_index in ((1, 0), (0, 1)):
        if _is_majority(
            len(cells) == 2 and is_number(cells[frequency_index]) and not re.search(r"[\s,;|]", cells[word_index])
            for _, cells in rows[:_SAMPLE_ROW_COUNT]
        ):
            return frequency_index
    return None


def _read_headerless_rows(source: InputFile, bad_rows: BadRowLog) -> list[_FrequencyRow]:
    """Read a column of words and a column of frequencies, in either order."""
    for table in _iterate_candidate_tables(source):
        rows = []
        for line_number, raw_cells in table:
            if cells := [cell.strip() for cell in raw_cells if cell.strip()]:
                rows.append((line_number, cells))
        frequency_index = _detect_frequency_index(rows)
        if frequency_index is not None:
            break
    else:
        raise InputError(source.name, "is not a frequency list. Give it columns headed lemma and frequency.")
    word_index = 1 - frequency_index
    frequency_rows = []
    for line_number, cells in rows:
        if len(cells) != 2:
            problem = "expected a lemma and its frequency. Correct or remove the line."
            bad_rows.report_row(BadRowError(source.name, problem, line_number))
            continue
        row = _FrequencyRow(line_number=line_number, frequency=cells[frequency_index], word=cells[word_index])
        frequency_rows.append(row)
    return frequency_rows


def _split_lempos(row: _FrequencyRow) -> _FrequencyRow:
    """Split a Sketch Engine lempos such as `bank-n` into its word and its suffix."""
    match = _LEMPOS.fullmatch(row.word)
    if not match:
        return row
    return row._replace(word=match["headword"], tag=match["suffix"])
