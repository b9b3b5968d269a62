"""Locate the keywords of a table's sentences by their offsets, their markers or their words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.errors import BadRowError, InputError, ReaderOptionError
from sensetag.files.sources import InputFile
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.line_tables import keyword_markers, offset_conventions
from sensetag.formats.line_tables.offset_conventions import OffsetRow, Offsets
from sensetag.formats.line_tables.offset_detection import ResolvedRow, ResolvedTable, rank_conventions
from sensetag.formats.line_tables.word_evidence import Fit, Target, are_repeated_occurrences, fold_word, measure_fit
from sensetag.formats.line_tables.word_search import find_keyword_candidates
from sensetag.language.segmentation import Span
from sensetag.records.formatting import format_count, format_truncated_list

_MAX_QUOTED_CHARACTERS = 40
_OFFSETS_REMEDY = "Say how they are counted, such as --offsets {}."


class SentenceRow(NamedTuple):
    """A sentence, and what its row says about the keyword."""

    line_number: int
    text: str
    target: Target
    offsets: Offsets | None
    word: str
    """The keyword or the headword as a message shows it. Those in `target` are folded."""


class LocatedKeyword(NamedTuple):
    """The sentence of the row at `row_index`, without markers, and its keyword's spans."""

    row_index: int
    text: str
    spans: Sequence[Span]


def _quote_spans(text: str, spans: Sequence[Span] | None) -> str:
    if not spans:
        return "nothing"
    keyword = " … ".join(text[start:stop] for start, stop in spans)
    return f"“{keyword[:_MAX_QUOTED_CHARACTERS]}”"


class KeywordLocator:
    """Locates the keywords of one table. A row whose keyword is uncertain is reported as a bad row."""

    def __init__(self, source: InputFile, context: ReadContext, rows: Sequence[SentenceRow]) -> None:
        self._source = source
        self._context = context
        self._rows = rows

    def locate_keywords(self) -> list[LocatedKeyword]:
        """Return the keywords of the valid rows. Of several occurrences of one word, the first is the keyword."""
        has_offsets = any(row.offsets for row in self._rows)
        keywords = list(self._locate_by_offsets() if has_offsets else self._locate_in_text())
        self._report_doubtful_keywords(keywords)
        repeated_count = 0
        for index, keyword in enumerate(keywords):
            if are_repeated_occurrences(keyword.text, keyword.spans, self._rows[keyword.row_index].target):
                keywords[index] = keyword._replace(spans=keyword.spans[:1])
                repeated_count += 1
        if repeated_count:
            self._add_note(
                f"the word occurs several times in {format_count(repeated_count, 'row')}. The first is used."
            )
        return keywords

    def _report_doubtful_keywords(self, keywords: Sequence[LocatedKeyword]) -> None:
        """List the keywords that are unlike their lemma, which are irregular forms or mistakes."""
        descriptions = []
        for row_index, text, spans in keywords:
            row = self._rows[row_index]
            if measure_fit(text, spans, row.target) <= Fit.WHOLE_WORDS:
                descriptions.append(f"{_quote_spans(text, spans)} (line {row.line_number})")
        if descriptions:
            count_text = format_count(len(descriptions), "row")
            self._add_note(
                f"the keyword does not resemble the lemma in {count_text}: {format_truncated_list(descriptions)}"
            )

    def _add_note(self, text: str) -> None:
        self._context.notes.append(f"{self._source.path.name}: {text}")

    def _report_row(self, row: SentenceRow, problem: str) -> None:
        self._context.bad_rows.report_row(BadRowError(self._source.name, problem, row.line_number))

    def _locate_by_offsets(self) -> Iterator[LocatedKeyword]:
        table = self._select_convention()
        is_chosen = len(offset_conventions.list_conventions(self._context.options.offsets)) == 1
        form_rows = [
            resolved
            for row, resolved in zip(self._rows, table.rows, strict=True)
            if row.target.form != row.target.headword
        ]
        has_exact_forms = 2 * sum(resolved.fit == Fit.FORM for resolved in form_rows) >= len(form_rows)
        for row_index, (row, resolved) in enumerate(zip(self._rows, table.rows, strict=True)):
            if problem := _describe_offset_problem(row, resolved, is_chosen, has_exact_forms):
                self._report_row(row, f"{problem} Correct them. The table is counted in {table.convention.name}.")
            elif resolved.spans:
                yield LocatedKeyword(row_index, row.text, resolved.spans)
        if table.convention != offset_conventions.list_conventions(None)[0] and not is_chosen:
            self._add_note(f"the offsets were read as {table.convention.name}.")

    def _select_convention(self) -> ResolvedTable:
        """Return the only convention that fits, or raise `ReaderOptionError`."""
        offset_rows = [OffsetRow(row.text, row.offsets or Offsets((), ()), row.target) for row in self._rows]
        conventions = offset_conventions.list_conventions(self._context.options.offsets)
        best_table, *rival_tables = rank_conventions(offset_rows, conventions)
        tables = [best_table, *rival_tables]
        keyword_pairs = zip(best_table.rows, tables[-1].rows, strict=True)
        row_index = next((index for index, (one, other) in enumerate(keyword_pairs) if one.spans != other.spans), 0)
        row = self._rows[row_index]
        keyword_by_name = {
            table.convention.name: _quote_spans(row.text, table.rows[row_index].spans) for table in tables
        }
        self._context.offset_choices = keyword_by_name
        if len(conventions) == 1 or (best_table.is_verified and not rival_tables):
            return best_table

        alternatives = ", or ".join(f"{keyword} as {name}" for name, keyword in keyword_by_name.items())
        if best_table.score and rival_tables:
            problem = f"the offsets can be counted in several ways. Here the keyword is {alternatives}."
        else:
            problem = (
                f"no way of counting the offsets selects the lemma in most rows. Here the nearest gives {alternatives}."
            )
        remedy = _OFFSETS_REMEDY.format(best_table.convention.name)
        raise ReaderOptionError(self._source.name, problem, remedy, row.line_number)

    def _locate_in_text(self) -> Iterator[LocatedKeyword]:
        sentences = [row.text for row in self._rows]
        try:
            marker = keyword_markers.detect_marker(sentences, [row.target for row in self._rows])
        except keyword_markers.AmbiguousMarkerError as error:
            problem = f"both {' and '.join(error.args)} may mark the keywords. Remove one of them."
            raise InputError(self._source.name, problem) from None
        return self._locate_by_marker(marker) if marker else self._locate_by_word()

    def _locate_by_marker(self, marker: keyword_markers.Marker) -> Iterator[LocatedKeyword]:
        literal_count = 0
        for row_index, row in enumerate(self._rows):
            if marked_text := keyword_markers.remove_markers(row.text, marker, row.target):
                literal_count += marked_text.has_literal_markers
                yield LocatedKeyword(row_index, marked_text.text, marked_text.spans)
            else:
                self._report_row(row, f"the keyword is not marked with {marker.name}, as in other rows. Mark it.")
        if literal_count:
            count_text = format_count(literal_count, "row")
            self._add_note(f"in {count_text}, text in {marker.name} that is not the lemma was kept as it is.")

    def _locate_by_word(self) -> Iterator[LocatedKeyword]:
        inflected_forms = []
        for row_index, row in enumerate(self._rows):
            word = row.word
            spans = find_keyword_candidates(row.text, row.target)
            if len(spans) == 1:
                [(start, stop)] = spans
                if fold_word(row.text[start:stop]) != fold_word(word):
                    inflected_forms.append(row.text[start:stop])
                yield LocatedKeyword(row_index, row.text, spans)
                continue
            cause = f"may be any of {_quote_spans(row.text, spans)}" if spans else f"“{word}” is not in the sentence"
            self._report_row(row, f"the keyword {cause}. Mark the keywords as <b>{word}</b>, or give their offsets.")
        if inflected_forms:
            count_text = format_count(len(inflected_forms), "row")
            form_list = format_truncated_list(list(dict.fromkeys(inflected_forms)), max_count=10)
            self._add_note(f"in {count_text}, the keyword was recognised by its first letters: {form_list}")


def _describe_offset_problem(row: SentenceRow, resolved: ResolvedRow, is_chosen: bool, has_exact_forms: bool) -> str:
    """Return why the row's offsets are invalid, or "". If the user chose the convention, a word may be cut."""
    if not resolved.spans:
        return f"the offsets are not a range in the sentence, which has {format_count(len(row.text), 'character')}."
    quoted_keyword = _quote_spans(row.text, resolved.spans)
    if any(row.text[start:stop].isspace() for start, stop in resolved.spans):
        return "the offsets select only a space."
    if has_exact_forms and row.target.form not in ("", row.target.headword) and resolved.fit != Fit.FORM:
        return f"the offsets select {quoted_keyword}, but the keyword is “{row.target.form}”."
    if resolved.fit == Fit.NONE and not is_chosen:
        return f"the offsets select {quoted_keyword}, which is not a whole word."
    return ""
