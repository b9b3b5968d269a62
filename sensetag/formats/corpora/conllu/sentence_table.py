"""Group a block's rows into sentences, and find each sentence's spacing and written forms, with Arrow and numpy."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.formats.corpora.conllu.columns import COLUMN_NAMES, FORM, ID, MISC
from sensetag.formats.corpora.conllu.comments import TEXT_COMMENT_PATTERN
from sensetag.formats.corpora.conllu.row_blocks import RowBlock
from sensetag.formats.corpora.conllu.sentences import NO_SPACE_AFTER, SENSE_ATTRIBUTE_PATTERN, ConlluSentence
from sensetag.formats.corpora.token_rows import convert_mask_to_numpy, match_rows
from sensetag.records.text.layout import compute_token_layout, encode_form

_TABS_PER_ROW = len(COLUMN_NAMES) - 1


class BlockLayout(NamedTuple):
    """The fields of a `TokenBlock` that give its text as written."""

    no_space_offsets: np.ndarray
    entries: list[tuple[int, str]]
    has_exact_spacing: bool
    ignored_text_count: int
    """The number of `# text` comments that do not consist of their sentence's tokens."""


class _Ranges(NamedTuple):
    """The ranges that are directly followed by their words."""

    row_indices: np.ndarray
    word_counts: np.ndarray
    other_row_indices: np.ndarray
    """The rows of the remaining ranges."""


def _match_distinct(values: pa.DictionaryArray, pattern: str) -> np.ndarray:
    return match_rows(values.dictionary, pattern)[values.indices.to_numpy()]


def _join_groups(values: pa.Array, group_indices: np.ndarray, group_count: int, separator: str) -> pa.Array:
    """Join the `values` of each group. `group_indices` is ascending, and may end with indices beyond the groups."""
    bounds = group_indices.searchsorted(np.arange(group_count + 1)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(bounds, values), separator)


class SentenceTable:
    """The rows of a block. A *token row* is a word, a range or an empty node; only words have token offsets."""

    def __init__(self, row_block: RowBlock, file_name: str) -> None:
        self._row_block = row_block
        self._file_name = " ".join(file_name.split())
        rows = row_block.rows
        self._is_blank = convert_mask_to_numpy(pc.equal(rows, ""))
        self.is_comment = convert_mask_to_numpy(pc.starts_with(rows, "#"))
        self.comments = rows.take(np.flatnonzero(self.is_comment))
        self._is_token_row = ~(self._is_blank | self.is_comment)
        self._token_rows = rows.filter(self._is_token_row)

        self._ids = pc.dictionary_encode(self._slice_columns(ID, ID))
        self._is_word = _match_distinct(self._ids, r"^\d+$")
        self._first_ids = self._parse_ids(r"[-.].*")
        self.word_ids = self._first_ids[self._is_word]

        is_word_row = np.zeros(len(rows), bool)
        is_word_row[self._is_token_row] = self._is_word
        self.token_offsets = np.cumsum(is_word_row) - is_word_row
        """For each row, the number of words before it."""
        is_sentence_start = np.append(self.word_ids == 1, True)
        is_sentence_start[0] = True
        is_sentence_start[self.token_offsets[self._is_blank]] = True
        self._sentence_bounds = np.flatnonzero(is_sentence_start)
        self.sentence_starts = self._sentence_bounds[:-1]

        # An empty node belongs to the sentence of the word before it, and any other row to that of the next word.
        word_offsets = self.token_offsets.copy()
        word_offsets[self._is_token_row] -= _match_distinct(self._ids, r"^[1-9]\d*\.")
        sentence_index_by_word = np.cumsum(is_sentence_start) - 1
        self._sentence_indices = sentence_index_by_word[np.maximum.accumulate(np.maximum(word_offsets, 0))]

    def _parse_ids(self, removed_pattern: str) -> np.ndarray:
        """Return the number that remains of each token row's ID without `removed_pattern`."""
        numbers = pc.cast(pc.replace_substring_regex(self._ids.dictionary, removed_pattern, ""), pa.int64())
        return numbers.to_numpy()[self._ids.indices.to_numpy()]

    @cached_property
    def _cell_bounds(self) -> np.ndarray:
        """For each token row, the byte offset before the row, of each tab, and of the row's end."""
        rows = self._token_rows
        _, offset_buffer, text_buffer = rows.buffers()
        row_starts = np.frombuffer(offset_buffer, np.int32)[rows.offset :][: len(rows) + 1]
        text_bytes = np.frombuffer(text_buffer, np.uint8)[row_starts[0] : row_starts[-1]]
        tab_offsets = row_starts[0] + np.flatnonzero(text_bytes == ord("\t")).astype(np.int32)
        return np.column_stack([row_starts[:-1] - 1, tab_offsets.reshape(-1, _TABS_PER_ROW), row_starts[1:]])

    def _slice_columns(self, first_column: int, last_column: int, row_mask: np.ndarray | None = None) -> pa.Array:
        """Return the text of an inclusive range of columns, for each token row or for those in `row_mask`.

        This slices the rows' buffer at the tabs, because splitting every column would copy far more.
        """
        if not len(self._token_rows):
            return self._token_rows
        bounds = np.column_stack([self._cell_bounds[:, first_column] + 1, self._cell_bounds[:, last_column + 1]])
        # The even elements are the requested slices, and the odd ones are the text between them.
        text_buffer = self._token_rows.buffers()[-1]
        alternating = pa.StringArray.from_buffers(bounds.size - 1, pa.py_buffer(bounds.ravel()), text_buffer)
        row_indices = np.arange(len(bounds)) if row_mask is None else np.flatnonzero(row_mask)
        return alternating.take(2 * row_indices)

    def get_word_columns(self, first_column: int, last_column: int) -> pa.Array:
        """Return the text of an inclusive range of columns, for each word."""
        return self._slice_columns(first_column, last_column, self._is_word)

    @cached_property
    def blocks(self) -> pa.Array:
        """Each sentence's comments and rows, joined by newlines."""
        rows = self._row_block.rows.filter(~self._is_blank)
        return _join_groups(rows, self._sentence_indices[~self._is_blank], len(self.sentence_starts), "\n")

    @property
    def line_numbers(self) -> np.ndarray:
        """The line number of each sentence's first word."""
        first_word_rows = np.flatnonzero(self._is_token_row)[self._is_word][self.sentence_starts]
        return first_word_rows + self._row_block.first_line_number

    @cached_property
    def _misc_cells(self) -> pa.DictionaryArray:
        return pc.dictionary_encode(self._slice_columns(MISC, MISC))

    def _mark_sentences(self, row_selection: np.ndarray) -> np.ndarray:
        """Return a mask of the sentences that have any of the token rows in `row_selection`, a mask or indices."""
        mask = np.zeros(len(self._sentence_bounds), bool)
        mask[self._sentence_indices[self._is_token_row][row_selection]] = True
        return mask[:-1]

    def build_annotations(self) -> pa.Array:
        """Return each sentence's `Sentence.annotation`, in the form that `sentences.parse_annotation` reads."""
        blocks = self.blocks
        has_senses = self._mark_sentences(_match_distinct(self._misc_cells, rf"(^|\|){SENSE_ATTRIBUTE_PATTERN}"))
        if has_senses.any():
            replacements = []
            for block in blocks.filter(has_senses).to_pylist():
                sentence = ConlluSentence.parse_block(block)
                sentence.remove_sense_attributes()
                replacements.append(sentence.format_block())
            blocks = pc.replace_with_mask(blocks, has_senses, pa.array(replacements, pa.string()))
        line_numbers = pc.cast(pa.array(self.line_numbers), pa.string())
        return pc.binary_join_element_wise(line_numbers, blocks, f"\t{self._file_name}\n")

    def _find_ranges(self) -> _Ranges:
        row_indices = np.flatnonzero(_match_distinct(self._ids, "-"))
        first_ids = self._first_ids[row_indices]
        last_ids = self._parse_ids(r".*[-.]")[row_indices]
        word_counts = last_ids - first_ids + 1
        # The sentinel stands for any row beyond the block.
        word_ids = np.append(np.where(self._is_word, self._first_ids, -1), -1)
        has_first_word = word_ids[row_indices + 1] == first_ids
        has_last_word = word_ids.take(row_indices + word_counts, mode="clip") == last_ids
        sentence_indices = self._sentence_indices[self._is_token_row]
        last_sentence_indices = sentence_indices.take(row_indices + word_counts, mode="clip")
        is_in_sentence = last_sentence_indices == sentence_indices[row_indices]
        is_regular = has_first_word & has_last_word & is_in_sentence & (word_counts > 1)
        return _Ranges(row_indices[is_regular], word_counts[is_regular], row_indices[~is_regular])

    def _find_surface_rows(self, ranges: _Ranges) -> np.ndarray:
        """Return a mask of the token rows whose forms make up the text: ranges, and the words outside them."""
        depth_changes = np.zeros(len(self._is_word) + 1, np.int32)
        depth_changes[ranges.row_indices + 1] += 1
        depth_changes[ranges.row_indices + 1 + ranges.word_counts] -= 1
        is_surface = self._is_word & (np.cumsum(depth_changes[:-1]) == 0)
        is_surface[ranges.row_indices] = True
        return is_surface

    def _compare_text_comments(self, is_surface: np.ndarray, has_no_space: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the index of each sentence that has `# text`, and whether that differs from its tokens' text."""
        is_text_comment = match_rows(self.comments, TEXT_COMMENT_PATTERN)
        sentence_indices = self._sentence_indices[self.is_comment][is_text_comment]
        texts = pc.replace_substring_regex(self.comments.filter(is_text_comment), TEXT_COMMENT_PATTERN, "")

        gaps = pa.array([" ", ""]).take(has_no_space[is_surface].astype(np.int8))
        spaced_forms = pc.binary_join_element_wise(self._slice_columns(FORM, FORM, is_surface), gaps, "")
        form_sentence_indices = self._sentence_indices[self._is_token_row][is_surface]
        token_texts = _join_groups(spaced_forms, form_sentence_indices, len(self._sentence_bounds), "")
        is_different = pc.not_equal(texts, pc.ascii_rtrim(token_texts, " ").take(sentence_indices))
        return sentence_indices, convert_mask_to_numpy(is_different)

    def compute_layout(self, differs_from_form: np.ndarray) -> BlockLayout:
        """Return the text as written. `differs_from_form` is a mask of the words whose stored form is not their FORM.

        Most sentences need only `SpaceAfter=No` and their ranges. The others are aligned one by one.
        """
        ranges = self._find_ranges()
        is_surface = self._find_surface_rows(ranges)
        has_no_space = _match_distinct(self._misc_cells, rf"(^|\|){NO_SPACE_AFTER}(\||$)")
        text_indices, has_other_text = self._compare_text_comments(is_surface, has_no_space)

        has_spaces_attribute = _match_distinct(self._misc_cells, r"(^|\|)Spaces(After|Before)=")
        needs_alignment = np.append(self._mark_sentences(has_spaces_attribute), False)
        needs_alignment[:-1] |= self._mark_sentences(ranges.other_row_indices)
        needs_alignment[:-1] |= self._mark_sentences(np.flatnonzero(self._is_word)[differs_from_form])
        needs_alignment[text_indices[has_other_text]] = True
        is_regular_row = ~needs_alignment[self._sentence_indices[self._is_token_row]]

        offsets = self.token_offsets[self._is_token_row]
        word_counts = np.ones(len(offsets), np.int64)
        word_counts[ranges.row_indices] = ranges.word_counts
        is_range = is_regular_row & (word_counts > 1)
        range_forms = self._slice_columns(FORM, FORM, is_range).to_pylist()
        range_entries = map(encode_form, range_forms, word_counts[is_range].tolist(), strict=True)
        entries = list(zip(offsets[is_range].tolist(), range_entries, strict=True))

        continues_range = self._is_word & ~is_surface & ~np.roll(is_range, 1)
        regular_offsets = [
            (offsets + word_counts)[is_regular_row & is_surface & has_no_space],
            offsets[is_regular_row & continues_range],
        ]
        aligned = self._align_sentences(np.flatnonzero(needs_alignment[:-1]))
        return BlockLayout(
            no_space_offsets=np.concatenate([*regular_offsets, aligned.no_space_offsets]),
            entries=entries + aligned.entries,
            has_exact_spacing=bool(len(text_indices) or has_no_space.any() or has_spaces_attribute.any()),
            ignored_text_count=aligned.ignored_text_count,
        )

    def _align_sentences(self, sentence_indices: np.ndarray) -> BlockLayout:
        no_space_offsets = []
        entries = []
        ignored_text_count = 0
        starts = self.sentence_starts[sentence_indices].tolist()
        for start, block in zip(starts, self.blocks.take(sentence_indices).to_pylist(), strict=True):
            written_text = ConlluSentence.parse_block(block).build_written_text()
            token_layout = compute_token_layout(written_text.text, written_text.tokens, written_text.separator)
            no_space_offsets += [start + index for index in token_layout.no_space_indices]
            entries += [(start + index, entry) for index, entry in token_layout.entries]
            ignored_text_count += written_text.ignores_text_comment
        return BlockLayout(np.array(no_space_offsets, np.int64), entries, True, ignored_text_count)
