"""Write CoNLL-U, with each gold line's senses in the MISC column of its keyword's first word.

A sentence that was read from CoNLL-U is written as it was read. The others get generated rows.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

from sensetag.formats.common.safe_names import encode_misc_value
from sensetag.formats.corpora.conllu.columns import DEPS, FORM, MISC, UNSPECIFIED, join_misc, split_misc
from sensetag.formats.corpora.conllu.comments import format_document_comments, is_newdoc_comment
from sensetag.formats.corpora.conllu.sentences import (
    NO_SPACE_AFTER,
    ConlluSentence,
    Origin,
    parse_annotation,
    parse_source_sentence,
)
from sensetag.formats.gold.conllu import attributes
from sensetag.formats.gold.conllu.generated_rows import RowGenerator
from sensetag.formats.gold.token_table import SentenceRun, merge_into_runs, sort_lines
from sensetag.records.export import ExportPartition, GoldLines
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.lines import Document, Sentence

_SENTENCE_ID = re.compile(r"^#[^\S\n]*sent_id[^\S\n]*=[^\S\n]*(.*)", re.MULTILINE)
_TEXT_COMMENT = re.compile(r"^#[^\S\n]*text[^\S\n]*=", re.MULTILINE)
_PARALLEL_ID_COMMENT = re.compile(r"^#[^\S\n]*parallel_id.*\n", re.MULTILINE)
_BREAK_COMMENT = re.compile(r"^#[^\S\n]*new(doc|par)( \S+)?$", re.MULTILINE)
"""Matches the comments that UD's validator does not allow after a sentence that ends with `SpaceAfter=No`."""
_WORD_ROW = re.compile(r"\n(\d+\t.*)")
"""A block starts with a comment, so a newline precedes each row."""


def write_conllu(partition: ExportPartition, path: Path, used_sentence_ids: set[str]) -> None:
    """Write the sentences around the gold lines of `partition`.

    `used_sentence_ids` is updated. The partitions of a split share it, because a `sent_id` must be unique in all.
    """
    runs = _build_runs(partition)
    generator = RowGenerator(runs, partition.tagsets, fills_deps=any(map(_has_enhanced_graph, runs)))
    formatter = _RunFormatter(generator, used_sentence_ids)
    id_prefix = f"{partition.name}." if partition.name else ""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for run_index, (run, next_run) in enumerate(zip_longest(runs, runs[1:])):
            blocks = formatter.format_run(run, f"{id_prefix}d{run_index}")
            if next_run and _starts_with_break(next_run):
                blocks[-1] = _remove_final_no_space(blocks[-1])
            file.write(unicodedata.normalize("NFC", "\n\n".join(blocks) + "\n\n"))


def _build_runs(partition: ExportPartition) -> list[SentenceRun]:
    """Merge the lines into runs. A word has one line, so any further line that starts at it gets a later copy."""
    line_counts_by_word: Counter[tuple[object, ...]] = Counter()
    lines_by_copy: dict[int, GoldLines] = {}
    for tag, line in sort_lines(partition):
        # Lines from tables all have the offset 0, so the text is part of the key.
        word_key = (line.document.id, line.offset, line.start, line.sentences[0].words)
        lines_by_copy.setdefault(line_counts_by_word[word_key], []).append((tag, line))
        line_counts_by_word[word_key] += 1
    runs = []
    for lines in lines_by_copy.values():
        runs += _sort_by_origin(merge_into_runs(lines, allows_overlap=True))
    return runs


def _iter_sources(run: SentenceRun) -> Iterator[tuple[Origin, str]]:
    """Yield the origin and the block of each sentence in `run` that was read from CoNLL-U."""
    for sentence in run.sentences:
        if source := parse_annotation(sentence.annotation):
            yield source


def _sort_by_origin(runs: list[SentenceRun]) -> list[SentenceRun]:
    """Return `runs` in the order of their source files. A run with no source stays after its predecessor."""
    origins = []
    origin = Origin(file_name="", line_number=0)
    for run in runs:
        origin, _ = next(_iter_sources(run), (origin, ""))
        origins.append(origin)
    return [runs[index] for index in sorted(range(len(runs)), key=origins.__getitem__)]


def _has_enhanced_graph(run: SentenceRun) -> bool:
    _, block = next(_iter_sources(run), (None, ""))
    first_row = _WORD_ROW.search(f"\n{block}")
    return first_row is not None and first_row[1].split("\t")[DEPS:MISC] != [UNSPECIFIED]


def _starts_with_break(run: SentenceRun) -> bool:
    source = parse_annotation(run.sentences[0].annotation)
    return not _get_document(run).id.strip() or bool(source and _BREAK_COMMENT.search(source[1]))


def _get_document(run: SentenceRun) -> Document:
    return run.document._replace(id=run.targets[0].tag.document)


def _remove_final_no_space(block: str) -> str:
    """Remove `SpaceAfter=No` from the last token of `block`. The text that it referred to is not exported."""
    if NO_SPACE_AFTER not in block:
        return block
    sentence = ConlluSentence.parse_block(block)
    *_, last_token = sentence.iter_surface_tokens()
    last_token.row[MISC] = join_misc([item for item in split_misc(last_token.row[MISC]) if item != NO_SPACE_AFTER])
    return sentence.format_block()


def _find_source_block(sentence: Sentence) -> str | None:
    """Return the block that `sentence` was read from, unless it has none or that is damaged."""
    source_sentence = parse_source_sentence(sentence)
    if not source_sentence:
        return None
    if source_sentence.find_text_comment() is None:
        source_sentence.comments.append(f"# text = {_join_surface_forms(source_sentence)}")
    return source_sentence.format_block()


def _join_surface_forms(sentence: ConlluSentence) -> str:
    text = ""
    for row, _ in sentence.iter_surface_tokens():
        text += row[FORM] if NO_SPACE_AFTER in split_misc(row[MISC]) else f"{row[FORM]} "
    return to_single_line(text).strip()


def _add_word_attributes(block: str, attributes_by_word: Iterable[tuple[int, list[str]]]) -> str:
    """Return `block` with each list of attributes added to the word at its index."""
    for word_index, new_attributes in attributes_by_word:
        match = next(islice(_WORD_ROW.finditer(block), word_index, None))
        row = match[1].split("\t")
        attributes.insert_attributes(row, new_attributes)
        block = block[: match.start(1)] + "\t".join(row) + block[match.end(1) :]
    return block


class _RunFormatter:
    """Formats the runs of one file, in order."""

    def __init__(self, generator: RowGenerator, used_sentence_ids: set[str]) -> None:
        self._generator = generator
        self._used_sentence_ids = used_sentence_ids
        self._copy_counts: Counter[str] = Counter()
        self._previous_document: Document | None = None

    def format_run(self, run: SentenceRun, run_id: str) -> list[str]:
        """Return the block of each sentence of `run`. `run_id` starts the ids of the sentences that have none."""
        blocks = []
        for index, sentence in enumerate(run.sentences):
            block = _find_source_block(sentence) or self._generator.generate_block(sentence)
            blocks.append(self._assign_sentence_id(block, f"{run_id}.s{index}"))

        sentence_starts = list(run.sentence_index_by_start)
        attributes_by_sentence: dict[int, list[tuple[int, list[str]]]] = {}
        for target in run.targets:
            sentence_index = bisect_right(sentence_starts, target.start) - 1
            word_index = target.start - sentence_starts[sentence_index]
            keyword_attributes = attributes.format_keyword_attributes(target.tag, target.line, word_index + 1)
            attributes_by_sentence.setdefault(sentence_index, []).append((word_index, keyword_attributes))
        for sentence_index, attributes_by_word in attributes_by_sentence.items():
            blocks[sentence_index] = _add_word_attributes(blocks[sentence_index], attributes_by_word)

        blocks[0] = self._mark_document(blocks[0], run)
        return blocks

    def _assign_sentence_id(self, block: str, default_id: str) -> str:
        """Return `block` with a `sent_id` that no earlier sentence has. A repeated id gets `~2`, `~3` and so on."""
        match = _SENTENCE_ID.search(block)
        first_id = match[1] if match else default_id
        sentence_id = first_id
        while sentence_id in self._used_sentence_ids:
            self._copy_counts[first_id] += 1
            sentence_id = f"{first_id}~{self._copy_counts[first_id] + 1}"
        self._used_sentence_ids.add(sentence_id)
        if not match:
            return _TEXT_COMMENT.sub(lambda text_match: f"# sent_id = {sentence_id}\n{text_match[0]}", block, count=1)
        if sentence_id == first_id:
            return block
        return _PARALLEL_ID_COMMENT.sub("", block[: match.start(1)] + sentence_id + block[match.end(1) :])

    def _mark_document(self, block: str, run: SentenceRun) -> str:
        """Return the first `block` of `run` with its document. A source's block gets comments only if it needs them."""
        document = _get_document(run)
        previous_document = self._previous_document
        self._previous_document = document
        if parse_annotation(run.sentences[0].annotation):
            if any(map(is_newdoc_comment, block.split("\n"))):
                return block
            needs_no_comments = previous_document is None and not document.metadata
            if document.id and (document == previous_document or needs_no_comments):
                return _add_word_attributes(block, [(0, [f"{attributes.DOCUMENT}={encode_misc_value(document.id)}"])])
        return "\n".join([*format_document_comments(document), block])
