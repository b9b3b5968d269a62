"""Write an index directory: each token's (word, tag, lemma) type as an integer, and tables that describe the types."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import SensetagError
from sensetag.files.protected_paths import INDEX_MANIFEST_FILENAME
from sensetag.index.arrays import save_string_array, save_uint32_array, sort_unique_values
from sensetag.index.attribute import TokenAttribute
from sensetag.index.building.postings import write_postings
from sensetag.index.building.token_stream import TokenStreamWriter
from sensetag.index.corpus_index import INDEX_FORMAT_VERSION
from sensetag.index.entries import build_entry_attribute
from sensetag.language.rules import UNDETERMINED, Language, get_language
from sensetag.language.tags import ENGLISH_TAG
from sensetag.progress import Progress
from sensetag.records.text.tagsets import TagFeatures, TagSet, interpret_tags, list_name_tags
from sensetag.records.text.tokens import TokenBlock

_SENTENCE_TERMINATORS = (".", "!", "?", "。")
_MAX_TERMINATORS_PER_MARKED_SENTENCE = 3
"""A corpus with more terminators than this per marked boundary is treated as not marking its sentences."""
_READ_BATCH_TOKEN_COUNT = 1 << 22
_FINGERPRINT_HEX_DIGITS = 16

type Lemmatiser = Callable[[str, TagFeatures], str]
"""Takes a word form and the features of its tag, and returns the lemma."""


def _compute_sentence_bounds(stream: TokenStreamWriter, directory: Path) -> np.ndarray:
    """Return the first position of each sentence, followed by the token count.

    The bounds are those that the input marks. If it marks few or none, a sentence also ends after each terminator.
    """
    document_bounds = np.array([*stream.documents_by_position, stream.token_count], "<u4")
    marked_bounds = sort_unique_values(np.concatenate([*stream.sentence_starts, document_bounds]))
    words = TokenAttribute.load_from_directory(directory, "word")
    terminator_mask = np.logical_or.reduce([words.compute_equality_mask(word) for word in _SENTENCE_TERMINATORS])

    # Blank lines between files or paragraphs, or an accidental one, give a few marks but not a sentence segmentation.
    marks_first_sentence = any(len(starts) and starts[0] == 0 for starts in stream.sentence_starts)
    mark_count = len(marked_bounds) - len(document_bounds)
    terminator_count = stream.type_counts[terminator_mask].sum()
    if marks_first_sentence or terminator_count <= _MAX_TERMINATORS_PER_MARKED_SENTENCE * mark_count:
        return marked_bounds

    bound_batches = [marked_bounds]
    with (directory / "tokens.u32").open("rb") as token_file:
        for batch_start in range(0, stream.token_count, _READ_BATCH_TOKEN_COUNT):
            offsets = np.flatnonzero(terminator_mask[np.fromfile(token_file, "<u4", _READ_BATCH_TOKEN_COUNT)])
            bound_batches.append(offsets + batch_start + 1)
    return sort_unique_values(np.concatenate(bound_batches).astype("<u4"))


def _save_documents(stream: TokenStreamWriter, directory: Path) -> None:
    """Write each document's id, metadata and bounds.

    Line ids contain document ids, so whitespace becomes `_`, and a duplicate id gets a suffix: `~2`, `~3` and so on.
    """
    id_counts: Counter[str] = Counter()
    rows = []
    for document in stream.documents_by_position.values():
        base_id = "_".join(document.id.split())
        unique_id = base_id
        while id_counts[unique_id]:
            id_counts[base_id] += 1
            unique_id = f"{base_id}~{id_counts[base_id]}"
        id_counts[unique_id] += 1
        rows.append(json.dumps([unique_id, document.metadata], ensure_ascii=False))
    save_string_array(directory / "documents.arrow", pa.array(rows, pa.large_string()))
    save_uint32_array(directory / "documents.u32", np.array([*stream.documents_by_position, stream.token_count]))


def _save_type_attributes(
    stream: TokenStreamWriter, directory: Path, tagsets: Sequence[TagSet], lemmatise: Lemmatiser, language: Language
) -> tuple[str, list[str]]:
    """Write the five attributes of the types. Return the tag set's name (empty if none fits) and its tags of names."""
    type_fields = pc.split_pattern(stream.types, "\t")
    words = pc.list_element(type_fields, 0)
    tags = pc.list_element(type_fields, 1)
    lemmas = pc.list_element(type_fields, 2)
    del type_fields
    TokenAttribute.encode_strings(words).save_to_directory(directory, "word")

    tag_attribute = TokenAttribute.encode_strings(tags)
    tag_attribute.save_to_directory(directory, "pos")
    tag_counts = np.bincount(tag_attribute.value_index_by_type, stream.type_counts).astype(np.int64)
    count_by_tag = dict(zip(tag_attribute.values.to_pylist(), tag_counts.tolist(), strict=True))
    tagset_name, features_by_tag = interpret_tags(count_by_tag, tagsets)

    lacks_lemma = pc.equal(lemmas, "")
    tagged_words = zip(words.filter(lacks_lemma).to_pylist(), tags.filter(lacks_lemma).to_pylist(), strict=True)
    computed_lemmas = pa.array([lemmatise(word, features_by_tag[tag]) for word, tag in tagged_words], pa.string())
    lemma_attribute = TokenAttribute.encode_strings(pc.replace_with_mask(lemmas, lacks_lemma, computed_lemmas))
    lemma_attribute.save_to_directory(directory, "lemma")

    word_class_by_tag_index = pa.array([features.word_class for features in features_by_tag.values()], pa.string())
    word_classes = word_class_by_tag_index.take(tag_attribute.value_index_by_type)
    TokenAttribute.encode_strings(word_classes).save_to_directory(directory, "class")
    if language.tag == ENGLISH_TAG and (directory / "arcs.arrow").exists():
        # `en` may be only the default. A treebank whose lemmas mark compounds' parts needs them closed even so.
        language = UNDETERMINED
    build_entry_attribute(lemma_attribute, words, word_classes, language).save_to_directory(directory, "entry")
    return tagset_name, list_name_tags(features_by_tag)


def _format_missing_tagset_note(directory: Path) -> str:
    note = "The corpus has no tags from a known tag set, so its lemmas have no word class."
    has_tags = len(TokenAttribute.load_from_directory(directory, "pos").values) > 1
    if has_tags:
        note += " Map its tags (--tags, or in the preview)."
    return note


def _compute_fingerprint(stream: TokenStreamWriter) -> str:
    """Hash the types and their counts.

    Dependencies and metadata are excluded, so that a corpus that is reindexed to add them still matches its projects.
    """
    byte_count = pc.sum(pc.binary_length(stream.types)).as_py()
    _, _, data_buffer = stream.types.buffers()
    digest = hashlib.sha256(data_buffer[:byte_count])
    digest.update(stream.type_counts.astype("<u4").data)
    return digest.hexdigest()[:_FINGERPRINT_HEX_DIGITS]


def build_index(
    blocks: Iterable[TokenBlock],
    directory: Path,
    tagsets: Sequence[TagSet],
    lemmatise: Lemmatiser,
    manifest_fields: dict[str, Any],
    progress: Progress,
) -> None:
    """Create `directory`, and write the index of `blocks` into it. Raise `SensetagError` if they have no tokens.

    `lemmatise` supplies the lemmas that the input lacks. `manifest_fields` is JSON to include in the manifest. Its
    `notes` list is read only after `blocks` is exhausted, so the producer of the blocks may still append to it.
    """
    directory.mkdir()
    stream = TokenStreamWriter()
    stream.write_blocks(blocks, directory)
    notes = manifest_fields["notes"]
    if not stream.token_count:
        raise SensetagError(" ".join(["No tokens were found. Choose the corpus's files or folder.", *notes]))

    progress("Listing lemmas", 0)
    # Arrow's pool retains freed memory, which would add to the next stage's peak.
    pa.default_memory_pool().release_unused()
    tagset_name, name_tags = _save_type_attributes(
        stream, directory, tagsets, lemmatise, get_language(manifest_fields["language"])
    )
    pa.default_memory_pool().release_unused()
    if not tagset_name:
        notes.append(_format_missing_tagset_note(directory))

    sentence_bounds = _compute_sentence_bounds(stream, directory)
    save_uint32_array(directory / "sentences.u32", sentence_bounds)
    save_uint32_array(directory / "offsets.u32", np.concatenate([[0], np.cumsum(stream.type_counts)]))
    _save_documents(stream, directory)
    write_postings(directory, stream.type_counts, partial(progress, "Sorting positions"))

    manifest = {
        **manifest_fields,
        "format": INDEX_FORMAT_VERSION,
        "tokens": stream.token_count,
        "sentences": len(sentence_bounds) - 1,
        "documents": len(stream.documents_by_position),
        "tagset": tagset_name,
        "name_tags": name_tags,
        "fingerprint": _compute_fingerprint(stream),
        "files": {path.name: path.stat().st_size for path in sorted(directory.iterdir())},
    }
    (directory / INDEX_MANIFEST_FILENAME).write_text(json.dumps(manifest, indent=1), "utf-8")
