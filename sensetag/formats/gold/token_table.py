"""Merge lines into runs of consecutive sentences, for the formats that have one row per token.

An export has millions of tokens, so the rows are built with Arrow's vectorized string functions.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.files.threads import map_in_threads
from sensetag.records.export import ExportPartition, GoldLines
from sensetag.records.gold import GoldTag
from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Document, Line, Sentence
from sensetag.records.text.tagsets import PREPOSITION_CLASS, TagFeatures, TagSet, interpret_tags

UPOS_BY_WORD_CLASS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV", PREPOSITION_CLASS: "ADP"}
_OTHER_UPOS_TAGS = {"AUX", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "X"}
_SENTENCES_PER_BATCH = 5000
_TAG_SAMPLE_RUN_COUNT = 2000
_FREQUENT_TAG_COUNT = 30


class TargetKeyword(NamedTuple):
    """The keyword of a gold line, within a run."""

    start: int
    """The index of its first token in the run."""
    tag: GoldTag
    line: Line


def _has_same_tokens(first: Sentence, second: Sentence) -> bool:
    """Compare all but the annotations, which name the file that each copy of a sentence was read from."""
    return first == second or (first.words == second.words and first._replace(annotation=second.annotation) == second)


@dataclass
class SentenceRun:
    """Consecutive sentences of one document, in which no two keywords start at the same token."""

    document: Document
    offset: int
    """The number of tokens in the document before the run."""
    sentences: list[Sentence] = field(default_factory=list)
    sentence_index_by_start: dict[int, int] = field(default_factory=dict)
    """Each sentence's index, by the index of its first token."""
    token_count: int = 0
    allows_overlap: bool = False
    """Whether a keyword may start inside another."""
    min_keyword_start: int = 0
    """The first token at which another keyword may start."""
    targets: list[TargetKeyword] = field(default_factory=list)

    def try_add_line(self, tag: GoldTag, line: Line) -> bool:
        """Add `line` if its sentences overlap or continue the run and its keyword is new. Return True if added."""
        line_offset = line.offset - self.offset
        if line_offset == self.token_count:
            first_index = len(self.sentences)
        elif line_offset in self.sentence_index_by_start:
            first_index = self.sentence_index_by_start[line_offset]
        else:
            return False
        keyword_start = line_offset + line.start
        if keyword_start < self.min_keyword_start or line.document != self.document:
            return False
        shared_sentences = self.sentences[first_index : first_index + len(line.sentences)]
        if not all(map(_has_same_tokens, shared_sentences, line.sentences, strict=False)):
            return False

        for sentence in line.sentences[len(shared_sentences) :]:
            self.sentence_index_by_start[self.token_count] = len(self.sentences)
            self.sentences.append(sentence)
            self.token_count += sentence.length
        self.targets.append(TargetKeyword(start=keyword_start, tag=tag, line=line))
        self.min_keyword_start = keyword_start + 1 if self.allows_overlap else line_offset + line.stop
        return True


type NumberedRuns = list[tuple[int, SentenceRun]]
"""Runs, each with its index in the file."""


class UposConverter:
    """Converts a corpus's part-of-speech tags to Universal Dependencies' UPOS tags, and caches the results."""

    def __init__(self, runs: list[SentenceRun], tagsets: Sequence[TagSet]) -> None:
        sample_step = max(1, len(runs) // _TAG_SAMPLE_RUN_COUNT)
        sampled_tags = SPACE_SEPARATOR.join([run.sentences[0].tags for run in runs[::sample_step]])
        tag_counts = Counter(sampled_tags.split(SPACE_SEPARATOR))
        self._frequent_tag_counts = dict(tag_counts.most_common(_FREQUENT_TAG_COUNT))
        self._tagsets = tagsets
        self._upos_by_tag: dict[str, str] = {}

    def convert_tags(self, tags: list[str]) -> list[str]:
        """Return the UPOS tag for each of `tags`. The export's most frequent tags determine the tag set."""
        new_tag_counts = {tag: 0 for tag in tags if tag not in self._upos_by_tag}
        if new_tag_counts:
            _, features_by_tag = interpret_tags(new_tag_counts | self._frequent_tag_counts, self._tagsets)
            for tag in new_tag_counts:
                self._upos_by_tag[tag] = _convert_tag_to_upos(tag, features_by_tag[tag])
        return [self._upos_by_tag[tag] for tag in tags]


def _convert_tag_to_upos(tag: str, features: TagFeatures) -> str:
    """Return the UPOS tag that corresponds to `tag`, or `X` if there is none."""
    if tag in _OTHER_UPOS_TAGS:
        return tag
    if features.is_proper_name:
        return "PROPN"
    if features.word_class in UPOS_BY_WORD_CLASS:
        return UPOS_BY_WORD_CLASS[features.word_class]
    is_symbolic = tag != "" and not any(map(str.isalnum, tag))
    if is_symbolic or tag.startswith("PU"):
        return "PUNCT"
    return "X"


class SentenceRunBatch:
    """Several runs, concatenated. Token indexes count from the start of the batch."""

    def __init__(self, runs: NumberedRuns, upos_converter: UposConverter) -> None:
        self.runs = runs
        self.sentences: list[Sentence] = []
        self.targets: dict[int, TargetKeyword] = {}
        """The keywords, by the index of their first token."""
        sentence_starts = []
        token_count = 0
        for _, run in runs:
            self.sentences += run.sentences
            for target in run.targets:
                self.targets[token_count + target.start] = target
            for start in run.sentence_index_by_start:
                sentence_starts.append(token_count + start)
            token_count += run.token_count
        self.sentence_boundaries = np.array([*sentence_starts, token_count])

        encoded_tags = split_token_values([sentence.tags for sentence in self.sentences]).dictionary_encode()
        self.tags: list[str] = encoded_tags.dictionary.to_pylist()
        """The distinct part-of-speech tags."""
        self.upos_tags = upos_converter.convert_tags(self.tags)
        self._tag_indexes = encoded_tags.indices

    def expand_tag_values(self, values: Sequence[str]) -> pa.Array:
        """Return one value per token, from `values`, which has one value per element of `tags`."""
        return pa.array(values, pa.string()).take(self._tag_indexes)

    def join_sentence_rows(self, rows: pa.Array) -> pa.Array:
        """Concatenate `rows`, which has one string per token, into one string per sentence."""
        rows_per_sentence = pa.ListArray.from_arrays(self.sentence_boundaries.astype(np.int32), rows)
        return pc.binary_join(rows_per_sentence, "")


def write_batches(
    partition: ExportPartition, file: BinaryIO, serialize_batch: Callable[[SentenceRunBatch], pa.Buffer]
) -> None:
    """Serialize the lines of `partition` to `file`. Two batches are built concurrently: Arrow releases the GIL."""
    runs = build_runs(partition)
    upos_converter = UposConverter(runs, partition.tagsets)

    def serialize_runs(numbered_runs: NumberedRuns) -> pa.Buffer:
        return serialize_batch(SentenceRunBatch(numbered_runs, upos_converter))

    file.writelines(map_in_threads(serialize_runs, _iter_run_batches(runs)))


def build_runs(partition: ExportPartition) -> list[SentenceRun]:
    """Merge the lines of `partition` into runs, in document order."""
    return merge_into_runs(sort_lines(partition))


def sort_lines(partition: ExportPartition) -> GoldLines:
    """Return the lines of `partition` by document and position."""

    def get_sort_key(tagged_line: tuple[GoldTag, Line]) -> tuple[str, int, str]:
        _, line = tagged_line
        return line.document.id, line.offset + line.start, line.id

    return sorted(partition.iter_lines(), key=get_sort_key)


def merge_into_runs(sorted_lines: GoldLines, allows_overlap: bool = False) -> list[SentenceRun]:
    """Merge the result of `sort_lines` into runs."""
    runs: list[SentenceRun] = []
    for tag, line in sorted_lines:
        # A multiword's line overlaps its first word's line and starts a new run. The next line may still belong to
        # the run before that one, so the last two runs are tried.
        for run in runs[-2:]:
            if run.try_add_line(tag, line):
                break
        else:
            new_run = SentenceRun(document=line.document, offset=line.offset, allows_overlap=allows_overlap)
            new_run.try_add_line(tag, line)
            runs.append(new_run)
    return runs


def _iter_run_batches(runs: list[SentenceRun]) -> Iterator[NumberedRuns]:
    """Yield `runs` in batches of about `_SENTENCES_PER_BATCH` sentences."""
    batch = []
    sentence_count = 0
    for run_index, run in enumerate(runs):
        batch.append((run_index, run))
        sentence_count += len(run.sentences)
        if sentence_count >= _SENTENCES_PER_BATCH:
            yield batch
            batch = []
            sentence_count = 0
    if batch:
        yield batch


def split_token_values(sentence_values: Sequence[str], escape: Callable[[str], str] = str) -> pa.Array:
    """Split one attribute of several sentences into one value per token, after applying `escape`."""
    text = SPACE_SEPARATOR.join(sentence_values).replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR)
    return pc.split_pattern(pa.array([escape(text)]), SPACE_SEPARATOR).flatten()


def replace_rows(rows: pa.Array, replacements: Mapping[int, str]) -> pa.Array:
    """Return `rows` with `replacements`, which are keyed by row index, applied."""
    row_indexes = sorted(replacements)
    mask = np.zeros(len(rows), bool)
    mask[row_indexes] = True
    values = pa.array([replacements[row_index] for row_index in row_indexes], pa.string())
    return pc.replace_with_mask(rows, mask, values)


def join_columns_to_bytes(*columns: pa.Array | list[str] | str) -> pa.Buffer:
    """Concatenate the strings of `columns`, row by row, as UTF-8. A single string is repeated in every row."""
    arrays = []
    for column in columns:
        array = pa.array(column, pa.string()) if isinstance(column, list) else column
        arrays.append(array)
    rows = pc.binary_join_element_wise(*arrays, "")
    _, offset_buffer, data_buffer = rows.buffers()
    byte_count = np.frombuffer(offset_buffer, np.int32)[len(rows)]
    return data_buffer[:byte_count]
