"""Preview how a corpus will be read, by indexing its first tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sensetag.corpus import indexing
from sensetag.corpus.records import CorpusPreviewResult, PreviewLine, PreviewTag, PreviewToken
from sensetag.files.sources import FileName, open_input_files
from sensetag.files.workers import WorkerPool
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.formats.corpora.corpus_files import CorpusFileReader
from sensetag.index.concordance import build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.progress import Progress
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.reader_options import DetectedFormat, ReaderOptions
from sensetag.records.text.tagsets import interpret_tags
from sensetag.records.text.tokens import TokenBlock

_MIN_TOKEN_COUNT = 5000
_CHUNK_BYTES = 1 << 18
_BATCH_CHARACTERS = 40_000
_EXAMPLES_PER_TAG = 4
_MAX_LINE_TOKENS = 200


def _take_first_blocks(blocks: Iterable[TokenBlock], reader: CorpusFileReader) -> Iterator[TokenBlock]:
    """Yield blocks until they total `_MIN_TOKEN_COUNT` tokens."""
    token_count = 0
    for block in blocks:
        yield block
        token_count += np.size(block.type_indices)
        if token_count >= _MIN_TOKEN_COUNT:
            reader.add_preview_notes()
            return


def _summarize_tags(index: CorpusIndex, options: ReaderOptions) -> list[PreviewTag]:
    """Return the tags by descending frequency, each with its most frequent words."""
    type_indices = np.argsort(-index.type_counts.astype(np.int64), kind="stable")
    tags = index.get_attribute("pos").get_type_values(type_indices).to_pylist()
    words = index.get_attribute("word").get_type_values(type_indices).to_pylist()
    type_counts = index.type_counts[type_indices].tolist()
    count_by_tag: Counter[str] = Counter()
    examples_by_tag: defaultdict[str, list[str]] = defaultdict(list)
    for tag, word, type_count in zip(tags, words, type_counts, strict=True):
        count_by_tag[tag] += type_count
        examples = examples_by_tag[tag]
        if len(examples) < _EXAMPLES_PER_TAG and word not in examples:
            examples.append(word)
    _, features_by_tag = interpret_tags(count_by_tag, load_tagsets(options.tags))
    return [
        PreviewTag(
            tag=tag, tokens=token_count, word_class=features_by_tag[tag].class_key, examples=examples_by_tag[tag]
        )
        for tag, token_count in count_by_tag.most_common()
        if tag
    ]


def _build_preview_lines(index: CorpusIndex, line_count: int, tags: list[PreviewTag]) -> list[PreviewLine]:
    """Return the first `line_count` sentences, each truncated to `_MAX_LINE_TOKENS`."""
    class_by_tag = {preview_tag.tag: preview_tag.word_class for preview_tag in tags}
    bounds = index.sentence_bounds[: line_count + 1].astype(np.int64)
    starts = bounds[:-1]
    stops = np.minimum(bounds[1:], starts + _MAX_LINE_TOKENS)
    preview_lines = []
    for line in build_concordance_lines(index, starts, stops):
        span = slice(line.start, line.stop)
        tokens = [
            PreviewToken(word=word, tag=tag, word_class=class_by_tag.get(tag, ""), lemma=lemma)
            for word, tag, lemma in zip(line.words[span], line.tags[span], line.lemmas[span], strict=True)
        ]
        preview_lines.append(PreviewLine(document=line.document, text=to_single_line(line.keyword), tokens=tokens))
    return preview_lines


def _revise_missing_tagset_note(detected_format: DetectedFormat, tags: list[PreviewTag]) -> None:
    """Revise the indexer's last note, which says that the corpus has no word classes.

    In a preview the user can still map unknown tags. Untagged plain text already has a note from the tagger.
    """
    notes = detected_format.notes
    if tags:
        notes[-1] = "These tags are from no known tag set. Give them word classes, or lemmas will have none."
    elif "tagger" in detected_format.detected_options:
        notes.pop()


def preview_corpus(
    paths: Iterable[FileName], options: ReaderOptions, line_count: int, progress: Progress
) -> CorpusPreviewResult:
    """Return the detected format, the tags and the first `line_count` sentences of the corpus in `paths`."""
    detected_format = DetectedFormat()
    with (
        open_input_files(paths, options.encoding, progress) as input_files,
        WorkerPool(1) as pool,
        TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory,
    ):
        reader = CorpusFileReader(input_files, options, detected_format)
        for input_file in reader.files:
            input_file.max_chunk_bytes = _CHUNK_BYTES
        blocks = indexing.read_token_blocks(reader, options, detected_format, pool, progress, _BATCH_CHARACTERS)
        index_directory = Path(temporary_directory) / "index"
        first_blocks = _take_first_blocks(blocks, reader)
        indexing.build_lemmatised_index(first_blocks, index_directory, options, detected_format, progress)
        index = CorpusIndex(index_directory)
        tagset = index.manifest["tagset"]
        tags = _summarize_tags(index, options)
        lines = _build_preview_lines(index, line_count, tags)
        # Windows cannot delete memory-mapped files.
        del index
    if not tagset:
        _revise_missing_tagset_note(detected_format, tags)
    return CorpusPreviewResult(
        files=len(reader.files),
        choices=detected_format.detected_options,
        tagset=tagset,
        lines=lines,
        tags=tags,
        notes=detected_format.notes,
        missing=detected_format.missing_packages,
        tag_classes=dict(options.tags),
    )
