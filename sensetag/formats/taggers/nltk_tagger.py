"""Split English text with NLTK's Punkt and Treebank tokenizers, and tag it with the weights of NLTK's perceptron.

A chunk is a run of characters between spaces. Each distinct chunk is tokenized once.
"""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sensetag.errors import InputError
from sensetag.files.sources import open_input_files
from sensetag.formats.corpora.block_builder import create_id_map
from sensetag.formats.taggers.perceptron import PerceptronTagger
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import Paragraph
from sensetag.records.text.tokens import TokenBlock

if TYPE_CHECKING:
    from nltk.tokenize.punkt import PunktSentenceTokenizer

type _Token = tuple[str, str]
"""A word as it is in the text, and as the tagger's model spells it."""

_PUNCTUATION_REPLACEMENTS = {"’": "'", "‘": "'", "“": '"', "”": '"', "…": "—"}
"""NLTK's models lack these typographic marks. Each replacement is one character, so offsets are preserved."""
_MODEL_SPELLING_BY_DASH = dict.fromkeys("‒–—―", "--")
_FINAL_FULL_STOP = re.compile(r"""(?<=[^.])\.(?=[\])}>"'»]*$)""")
_FUSED_WORDS = frozenset(("cannot", "gimme", "gonna", "gotta", "lemme", "wanna"))
"""The only runs of letters that NLTK splits."""
_CHUNK_DELIMITER = "\0"
_MAX_CACHED_CHUNKS = 200_000

_tokens_by_chunk: dict[str, list[_Token]] = {}


@dataclass
class _ChunkedText:
    """Text split into sentences and chunks. The offsets count chunks."""

    chunks: list[str] = field(default_factory=list)
    """The last chunk of each sentence has a space appended."""
    sentence_starts: list[int] = field(default_factory=list)
    unspaced_starts: list[int] = field(default_factory=list)
    """The sentence starts that have no space before them. They are used for tagging, but not stored."""
    documents: list[tuple[int, Document]] = field(default_factory=list)


class _TokenizedText(NamedTuple):
    distinct_tokens: list[_Token]
    token_indices: np.ndarray
    """Each token's index in `distinct_tokens`."""
    chunk_offsets: np.ndarray
    """The token offset of each chunk, followed by the token count."""
    no_space_offsets: np.ndarray
    """The offsets of the tokens that are not first in their chunk."""


def tag_with_nltk(punkt_path: Path, tagger_path: Path, paragraphs: Sequence[Paragraph]) -> Iterator[TokenBlock]:
    """Yield one block with the tagged tokens of `paragraphs`. Raise `InputError` if a data package is damaged."""
    sentence_splitter = _load_sentence_splitter(punkt_path)
    tagger = _load_tagger(tagger_path)
    chunked = _split_into_chunks(sentence_splitter, paragraphs)
    if not chunked.chunks:
        yield TokenBlock(types=[], type_indices=(), documents=chunked.documents)
        return

    tokenized = _tokenize_text(chunked.chunks)
    words, model_spellings = zip(*tokenized.distinct_tokens, strict=True)
    sentence_starts = tokenized.chunk_offsets[chunked.sentence_starts]
    unspaced_starts = tokenized.chunk_offsets[chunked.unspaced_starts]
    tag_indices = tagger.tag_tokens(model_spellings, tokenized.token_indices, sentence_starts)

    # One integer key combines the word and the tag.
    tag_count = len(tagger.tags)
    keys = tokenized.token_indices * tag_count + tag_indices
    distinct_keys, first_offsets, key_indices = np.unique(keys, return_index=True, return_inverse=True)
    # Types are in order of first occurrence, so that the index does not depend on where batches end.
    key_order = np.argsort(first_offsets)
    ordered_keys = distinct_keys[key_order].tolist()
    yield TokenBlock(
        types=[f"{words[key // tag_count]}\t{tagger.tags[key % tag_count]}\t" for key in ordered_keys],
        type_indices=np.argsort(key_order).astype(np.int32)[key_indices],
        sentence_starts=np.setdiff1d(sentence_starts, unspaced_starts),
        documents=[(int(tokenized.chunk_offsets[index]), document) for index, document in chunked.documents],
        no_space_offsets=np.union1d(tokenized.no_space_offsets, unspaced_starts),
    )


@contextmanager
def _report_damaged_package(package_path: Path) -> Iterator[None]:
    """Convert the errors of a missing or malformed model file to `InputError`."""
    try:
        yield
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(package_path, "is damaged. Delete it, and get it again with `sensetag data`.") from error


def _read_package_files(package_path: Path, name_suffixes: Sequence[str]) -> list[str]:
    """Return the text of the first file whose name ends in each suffix. Raise `KeyError` if there is none."""
    texts = []
    with open_input_files([package_path], "utf-8") as files:
        for suffix in name_suffixes:
            matching_files = [file for file in files if file.name.endswith(suffix)]
            if not matching_files:
                raise KeyError(suffix)
            texts.append(matching_files[0].read_decoded_text())
    return texts


@lru_cache(1)
def _load_sentence_splitter(package_path: Path) -> PunktSentenceTokenizer:
    from nltk.tabdata import PunktDecoder
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    decoder = PunktDecoder()
    parameters = PunktParameters()
    file_names = ("abbrev_types.txt", "collocations.tab", "sent_starters.txt", "ortho_context.tab")
    with _report_damaged_package(package_path):
        texts = _read_package_files(package_path, [f"english/{name}" for name in file_names])
        abbreviations, collocations, starters, orthography = (text.splitlines(keepends=True) for text in texts)
        parameters.abbrev_types = decoder.txt2set(abbreviations)
        parameters.collocations = set(decoder.tab2tups(collocations))
        parameters.sent_starters = decoder.txt2set(starters)
        parameters.ortho_context = decoder.tab2intdict(orthography)
    return PunktSentenceTokenizer(parameters)


@lru_cache(1)
def _load_tagger(package_path: Path) -> PerceptronTagger:
    with _report_damaged_package(package_path):
        texts = _read_package_files(package_path, [".weights.json", ".tagdict.json", ".classes.json"])
        weights, unambiguous_tags, tags = map(json.loads, texts)
        return PerceptronTagger(weights, unambiguous_tags, tags)


def _replace_typographic_marks(text: str) -> str:
    for mark, replacement in _PUNCTUATION_REPLACEMENTS.items():
        text = text.replace(mark, replacement)
    return text


def _split_into_chunks(sentence_splitter: PunktSentenceTokenizer, paragraphs: Sequence[Paragraph]) -> _ChunkedText:
    chunked = _ChunkedText()
    chunks = chunked.chunks
    for paragraph in paragraphs:
        if paragraph.document:
            chunked.documents.append((len(chunks), paragraph.document))
        text = paragraph.text
        start = 0
        for _, stop in sentence_splitter.span_tokenize(_replace_typographic_marks(text)):
            sentence_chunks = text[start:stop].split()
            if not sentence_chunks:
                continue
            if start > 0 and text[start] != " ":
                chunked.unspaced_starts.append(len(chunks))
            chunked.sentence_starts.append(len(chunks))
            chunks += sentence_chunks
            chunks[-1] += " "
            start = stop
    return chunked


def _tokenize_text(chunks: Sequence[str]) -> _TokenizedText:
    """Tokenize each distinct chunk, and expand the result to all of `chunks` with array operations."""
    index_by_chunk: defaultdict[str, int] = create_id_map()
    chunk_indices = np.fromiter(map(index_by_chunk.__getitem__, chunks), np.intp, len(chunks))

    # The tokens of the distinct chunks, concatenated.
    token_lists = _tokenize_with_cache(list(index_by_chunk))
    index_by_token: defaultdict[_Token, int] = create_id_map()
    concatenated_tokens = np.fromiter(map(index_by_token.__getitem__, chain.from_iterable(token_lists)), np.intp)
    list_lengths = np.fromiter(map(len, token_lists), np.intp)
    list_starts = np.cumsum(list_lengths) - list_lengths

    chunk_lengths = list_lengths[chunk_indices]
    chunk_offsets = np.concatenate([[0], np.cumsum(chunk_lengths)])
    offsets_in_chunk = np.arange(chunk_offsets[-1]) - np.repeat(chunk_offsets[:-1], chunk_lengths)
    return _TokenizedText(
        distinct_tokens=list(index_by_token),
        token_indices=concatenated_tokens[np.repeat(list_starts[chunk_indices], chunk_lengths) + offsets_in_chunk],
        chunk_offsets=chunk_offsets,
        no_space_offsets=np.flatnonzero(offsets_in_chunk),
    )


def _tokenize_with_cache(chunks: Sequence[str]) -> list[list[_Token]]:
    """Return the tokens of each chunk. Only uncached chunks that are not plain words are passed to NLTK."""
    global _tokens_by_chunk
    # A full cache is replaced, not cleared, because another thread may be reading it.
    if len(_tokens_by_chunk) >= _MAX_CACHED_CHUNKS:
        _tokens_by_chunk = {}
    cache = _tokens_by_chunk
    complex_chunks = []
    for chunk in filterfalse(cache.__contains__, chunks):
        if chunk.isascii() and chunk.isalpha() and chunk.lower() not in _FUSED_WORDS:
            cache[chunk] = [(chunk, chunk)]
        else:
            complex_chunks.append(chunk)
    if complex_chunks:
        cache.update(zip(complex_chunks, _run_word_tokenizer(complex_chunks), strict=True))
    return [cache[chunk] for chunk in chunks]


def _run_word_tokenizer(chunks: Sequence[str]) -> Iterator[list[_Token]]:
    """Yield the tokens of each chunk, from one call to NLTK's tokenizer.

    NLTK's rules depend only on the chunk, except that it splits off a full stop only at the end of its input.
    So a full stop that ends a sentence is passed as a question mark, which NLTK splits off anywhere.
    """
    from nltk.tokenize import NLTKWordTokenizer

    plain_chunks = _replace_typographic_marks("\n".join(chunks)).split("\n")
    input_chunks = []
    for chunk in plain_chunks:
        if chunk[-1] == " ":
            input_chunks.append(_FINAL_FULL_STOP.sub("?", chunk[:-1]))
        else:
            input_chunks.append(chunk)
    input_text = " ".join(f"{chunk} {_CHUNK_DELIMITER}" for chunk in input_chunks)
    nltk_tokens = iter(NLTKWordTokenizer().tokenize(f" {input_text}"))
    for chunk, plain_chunk in zip(chunks, plain_chunks, strict=True):
        tokens = []
        start = 0
        for nltk_token in iter(nltk_tokens.__next__, _CHUNK_DELIMITER):
            stop = start + len(nltk_token)
            if nltk_token in ("``", "''"):
                # NLTK rewrites a double quotation mark as two characters.
                if plain_chunk[start] == '"':
                    stop = start + 1
                model_spelling = nltk_token
            else:
                model_spelling = _MODEL_SPELLING_BY_DASH.get(nltk_token, plain_chunk[start:stop])
            tokens.append((chunk[start:stop], model_spelling))
            start = stop
        word = chunk.rstrip(" ")
        if start != len(word) or not all(token_word for token_word, _ in tokens):
            # NLTK has rewritten the chunk, so its tokens cannot be located.
            tokens = [(word, word)]
        yield tokens
