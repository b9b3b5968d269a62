"""Read an index directory. Its arrays are memory-mapped, so data is read only when it is accessed.

A position is a token's index in the corpus. A type is a distinct (word, tag, lemma) triple, identified by an
integer. An entry is a lemma as a dictionary lists it, such as `bank.n`.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from sensetag.errors import InputError
from sensetag.files.protected_paths import INDEX_MANIFEST_FILENAME
from sensetag.index.arrays import concatenate_ranges, convert_to_numpy_mask, mmap_string_array, mmap_uint32_array
from sensetag.index.attribute import TokenAttribute, TokenColumn, encode_document_fields
from sensetag.index.cql.syntax_tree import AttributeCondition
from sensetag.index.dependencies import DependencyArcs
from sensetag.index.written_text import CorpusLayout, SentenceAnnotations, WrittenForms
from sensetag.language.arrays import build_match_key_array, lowercase_array
from sensetag.language.rules import get_language
from sensetag.records.lexicon import WORD_CLASSES, build_lemma_key
from sensetag.records.text.lines import CLOSING_TOKEN_PATTERN, OPENING_TOKEN_PATTERN, Document

INDEX_FORMAT_VERSION = 2
_ATTRIBUTE_NAMES = ("word", "pos", "lemma", "class", "entry")
_JOINED_MULTIWORD_THRESHOLD = 0.005
"""The proportion of tokens that are joined multiwords, above which the corpus is taken to join all of them."""
_STRIDE = 256
"""The interval at which sentence bounds are sampled for `find_sentence_indices`. It must be a power of 2."""


class SpacingMasks(NamedTuple):
    """Masks over types, from which spacing is inferred in documents that do not record it."""

    closing: np.ndarray
    """The types that take no space before them."""
    opening: np.ndarray
    """The types that take no space after them."""


def is_index_directory(directory: Path) -> bool:
    """Return whether `directory` contains an index manifest."""
    return (directory / INDEX_MANIFEST_FILENAME).is_file()


def _read_manifest(directory: Path) -> dict[str, Any]:
    """Parse the manifest in `directory`, and verify the format version and the file sizes that it records."""
    if not is_index_directory(directory):
        raise InputError(directory, "is not a corpus index. Make one with `sensetag index FILES --out FOLDER`.")
    try:
        manifest = json.loads((directory / INDEX_MANIFEST_FILENAME).read_text("utf-8"))
        if manifest["format"] > INDEX_FORMAT_VERSION:
            raise InputError(directory, "was made by a newer sensetag. Upgrade, or index the corpus again.")
        actual_sizes = {path.name: path.stat().st_size for path in directory.iterdir()}
        for filename, expected_size in manifest["files"].items():
            if actual_sizes[filename] != expected_size:
                raise ValueError(f"{filename} has {actual_sizes[filename]} bytes; expected {expected_size}")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(directory, "this index is damaged. Index the corpus again.") from error
    return manifest


class CorpusIndex:
    """A read-only corpus index."""

    def __init__(self, directory: Path) -> None:
        """Open the index in `directory`. Raise `InputError` if it is missing, corrupt or in a newer format."""
        self.directory = directory
        self.manifest = _read_manifest(directory)
        self.language = get_language(self.manifest["language"])
        """The language whose rules the entries follow."""
        self.sort_language = self.language
        """The language whose collation orders hits. A project replaces it with its own."""
        self.has_keyed_entries: bool = self.manifest["format"] > 1
        """Whether entries are match keys. In format 1 they keep their optional marks."""
        self.tagset_name: str = self.manifest["tagset"]
        self.name_tags: list[str] = self.manifest.get("name_tags", [])
        """The tags of proper names. An index of format 1 does not list them."""
        self.token_types = mmap_uint32_array(directory / "tokens.u32")
        """The type at each position."""
        self.sentence_bounds = mmap_uint32_array(directory / "sentences.u32")
        """The first position of each sentence, followed by the token count."""
        self.document_bounds = mmap_uint32_array(directory / "documents.u32")
        """The first position of each document, followed by the token count."""
        self.unspaced_positions = mmap_uint32_array(directory / "glued.u32")
        """The sorted positions of the tokens that have no space before them."""
        self._postings = mmap_uint32_array(directory / "postings.u32")
        """All positions, sorted by type and then by position."""
        self._posting_offsets = mmap_uint32_array(directory / "offsets.u32")
        """The index in `_postings` at which each type's positions start, followed by the token count."""
        self._attributes = {name: TokenAttribute.load_from_directory(directory, name) for name in _ATTRIBUTE_NAMES}
        self._match_keys_by_attribute: dict[str, pa.Array] = {}
        self._document_rows = mmap_string_array(directory / "documents.arrow")
        """The JSON array `[id, metadata]` of each document."""

    def get_attribute(self, name: str) -> TokenAttribute:
        """Return the attribute `word`, `pos`, `lemma`, `class` or `entry`."""
        return self._attributes[name]

    def get_match_keys(self, name: str) -> pa.Array:
        """Return the match key of each value of the attribute `name`. They are computed on first use."""
        if name not in self._match_keys_by_attribute:
            values = self.get_attribute(name).values
            self._match_keys_by_attribute[name] = build_match_key_array(values, self.language)
        return self._match_keys_by_attribute[name]

    @cached_property
    def syntax(self) -> DependencyArcs | None:
        """The dependency arcs, or None if the corpus is not parsed."""
        if "arcs.arrow" not in self.manifest["files"]:
            return None
        arc_index_by_token = mmap_uint32_array(self.directory / "arcs.u32")
        arcs = mmap_string_array(self.directory / "arcs.arrow")
        return DependencyArcs.from_arcs(arc_index_by_token, arcs)

    @cached_property
    def xpos_tags(self) -> TokenColumn | None:
        """The tags from CoNLL-U's XPOS column, or None if the corpus has none."""
        if "xpos.arrow" not in self.manifest["files"]:
            return None
        tags = TokenAttribute.encode_strings(mmap_string_array(self.directory / "xpos.arrow"))
        return TokenColumn(attribute=tags, type_by_token=mmap_uint32_array(self.directory / "xpos.u32"))

    @cached_property
    def document_fields(self) -> dict[str, TokenAttribute]:
        """Each metadata field, by its case-folded name. Document indices serve as the attribute's types."""
        return encode_document_fields(self.read_documents(np.arange(len(self.document_bounds) - 1)))

    @cached_property
    def layout(self) -> CorpusLayout:
        """Where the text as written differs from the tokens' words."""
        return CorpusLayout(self.directory, self.manifest["files"])

    @cached_property
    def written_forms(self) -> WrittenForms:
        """The written forms that are not a token's word, such as those of contractions."""
        return self.layout.list_written_forms()

    @cached_property
    def annotations(self) -> SentenceAnnotations:
        """What the corpus files record about sentences besides the attributes."""
        return SentenceAnnotations(self.directory, self.manifest["files"])

    @cached_property
    def _sampled_sentence_bounds(self) -> np.ndarray:
        return self.sentence_bounds[::_STRIDE].copy()

    def find_sentence_indices(self, positions: np.ndarray) -> np.ndarray:
        """Return the index of the sentence that contains each of `positions`.

        A medium-sized batch is scattered over the corpus, so its binary searches are dominated by cache misses.
        It is first located in a sample of the bounds. All the searches then advance together, one halving at a
        time, so that their memory accesses overlap.
        """
        if not _STRIDE < len(positions) < _STRIDE**2 // 2:
            return self.sentence_bounds.searchsorted(positions, "right") - 1
        sentence_indices = (self._sampled_sentence_bounds.searchsorted(positions, "right") - 1) * _STRIDE
        step = _STRIDE // 2
        while step:
            should_advance = self.sentence_bounds.take(sentence_indices + step, mode="clip") <= positions
            sentence_indices += step * should_advance
            step //= 2
        return sentence_indices

    def read_documents(self, document_indices: np.ndarray) -> list[Document]:
        """Return the documents at `document_indices`, parsing all their rows as one JSON array."""
        rows = ",".join(self._document_rows.take(document_indices).to_pylist())
        return [Document(id=document_id, metadata=metadata) for document_id, metadata in json.loads(f"[{rows}]")]

    @cached_property
    def type_counts(self) -> np.ndarray:
        """The number of tokens of each type."""
        return np.diff(self._posting_offsets)

    def iter_occurrences(self, types: np.ndarray, batch_size: int) -> Iterator[np.ndarray]:
        """Yield the concatenated posting lists of `types`, `batch_size` positions at a time.

        A batch that lies within one posting list is a view of the file; any other is a copy.
        """
        posting_starts = self._posting_offsets[types].astype(np.int64)
        counts = self.type_counts[types].astype(np.int64)
        cumulative_counts = np.cumsum(counts)
        for batch_start in range(0, int(counts.sum()), batch_size):
            batch_stop = batch_start + batch_size
            first_type = cumulative_counts.searchsorted(batch_start, "right")
            last_type = cumulative_counts.searchsorted(batch_stop)
            type_slice = slice(first_type, last_type + 1)
            # Intersect each of these posting lists with the batch.
            preceding_counts = cumulative_counts[type_slice] - counts[type_slice]
            starts = posting_starts[type_slice] + np.maximum(batch_start - preceding_counts, 0)
            stops = posting_starts[type_slice] + np.minimum(batch_stop - preceding_counts, counts[type_slice])
            if len(starts) == 1:
                yield self._postings[starts[0] : stops[0]]
            else:
                yield self._postings[concatenate_ranges(starts, stops)]

    def find_entry_types(self, entry: str) -> np.ndarray:
        """Return the types that are forms of an entry such as `bank.n`, which may have optional marks."""
        if self.has_keyed_entries:
            entry = build_lemma_key(entry, self.language)
        return np.flatnonzero(self.get_attribute("entry").compute_equality_mask(entry))

    def select_occurrences(self, types: np.ndarray, occurrence_indices: ArrayLike) -> np.ndarray:
        """Return the positions at `occurrence_indices` in the order of `iter_occurrences`, reading no others."""
        counts = self._posting_offsets[types + 1].astype(np.int64) - self._posting_offsets[types]
        cumulative_counts = np.cumsum(counts)
        indices = np.asarray(occurrence_indices, np.int64)
        # For each occurrence, the index into `types` of the posting list that contains it.
        list_indices = cumulative_counts.searchsorted(indices, "right")
        offsets_in_list = indices - (cumulative_counts - counts)[list_indices]
        return self._postings[self._posting_offsets[types[list_indices]] + offsets_in_list]

    def read_first_occurrences(self, types: np.ndarray, count: int) -> np.ndarray:
        """Return the `count` lowest positions of `types`, sorted, reading at most `count` from each posting list."""
        starts = self._posting_offsets[types].astype(np.int64)
        stops = np.minimum(starts + count, self._posting_offsets[types + 1])
        positions = self._postings[concatenate_ranges(starts, stops)]
        return np.sort(positions)[:count]

    def sum_counts_by_entry(self, type_counts: np.ndarray) -> np.ndarray:
        """Convert a count for each type to a count for each entry."""
        entry_index_by_type = self.get_attribute("entry").value_index_by_type
        return np.bincount(entry_index_by_type, type_counts).astype(np.int64)

    @cached_property
    def entry_counts(self) -> np.ndarray:
        """The number of tokens of each entry."""
        return self.sum_counts_by_entry(self.type_counts)

    @cached_property
    def content_word_mask(self) -> np.ndarray:
        """A mask of the entries that are nouns, verbs, adjectives or adverbs.

        In a corpus without word classes, it selects every entry that contains a letter.
        """
        entries = self.get_attribute("entry")
        if not self.manifest["tagset"]:
            return convert_to_numpy_mask(pc.match_substring_regex(entries.values, r"\pL"))
        word_classes = self.get_attribute("class")
        is_content_class = convert_to_numpy_mask(pc.is_in(word_classes.values, pa.array(list(WORD_CLASSES))))
        is_content_type = is_content_class.take(word_classes.value_index_by_type)
        is_content_entry = np.zeros(len(entries.values), bool)
        is_content_entry[entries.value_index_by_type[is_content_type]] = True
        return is_content_entry

    @cached_property
    def has_joined_multiwords(self) -> bool:
        """Whether multiwords are single tokens, as in SemCor.

        In such a corpus, words that remain separate tokens were judged not to form a multiword.
        """
        entries = self.get_attribute("entry").values
        # A substring search narrows the entries before the slower regular expression runs.
        entry_indices = np.flatnonzero(convert_to_numpy_mask(pc.match_substring(entries, "_")))
        joins_letters = convert_to_numpy_mask(pc.match_substring_regex(entries.take(entry_indices), r"\pL_\pL"))
        entry_indices = entry_indices[joins_letters]
        entry_indices = entry_indices[self.content_word_mask[entry_indices]]
        types = np.flatnonzero(np.isin(self.get_attribute("entry").value_index_by_type, entry_indices))
        # Some treebanks mark the parts of a one-word compound in its lemma: `basis_school` for `basisschool`.
        words = self.get_attribute("word").get_type_values(types)
        joined_token_count = self.type_counts[
            types[convert_to_numpy_mask(pc.match_substring_regex(words, "[ _]"))]
        ].sum()
        return bool(joined_token_count > _JOINED_MULTIWORD_THRESHOLD * len(self.token_types))

    @cached_property
    def spacing_masks(self) -> SpacingMasks:
        """The masks of the types that are closing and opening punctuation."""
        words = self.get_attribute("word")
        return SpacingMasks(
            closing=words.compute_match_mask(AttributeCondition(attribute="word", regex=CLOSING_TOKEN_PATTERN)),
            opening=words.compute_match_mask(AttributeCondition(attribute="word", regex=OPENING_TOKEN_PATTERN)),
        )

    def get_entry_frequencies(self, entries: Sequence[str], entry_counts: np.ndarray | None = None) -> list[int]:
        """Return how often each of `entries` occurs as a single token.

        `entry_counts` holds a count for every entry of the index, and defaults to those of the whole corpus.
        """
        if entry_counts is None:
            entry_counts = self.entry_counts
        # Each requested entry has a bin. All other entries share a last bin, which is discarded.
        discarded_bin = len(entries)
        all_entries = self.get_attribute("entry").values
        bin_by_entry = pc.index_in(all_entries, pa.array(entries, pa.string())).fill_null(discarded_bin)
        totals = np.bincount(bin_by_entry.to_numpy(), entry_counts, minlength=discarded_bin + 1)
        return totals[:discarded_bin].astype(np.int64).tolist()

    def compute_frequency_spectrum(self) -> dict[int, int]:
        """Return the number of word forms with each frequency, ignoring case and forms that contain no letter."""
        words = self.get_attribute("word")
        forms = pc.dictionary_encode(lowercase_array(words.values, self.language))
        form_frequencies = np.bincount(forms.indices.to_numpy()[words.value_index_by_type], self.type_counts)
        form_frequencies = form_frequencies.astype(np.int64)
        has_letter = convert_to_numpy_mask(pc.match_substring_regex(forms.dictionary, r"\pL"))
        frequencies, form_counts = np.unique(form_frequencies[has_letter], return_counts=True)
        return dict(zip(frequencies.tolist(), form_counts.tolist(), strict=True))
