"""Read text with a sentence per line and a tag on each word, as in the Brown corpus: `The/at jury/nn`."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import BadRowError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora.token_rows import (
    convert_mask_to_numpy,
    extract_column,
    join_types,
    match_rows,
    split_rows,
)
from sensetag.records.text.tokens import TokenBlock

_TAGGED_TOKEN_BY_SEPARATOR = {separator: re.compile(rf".{separator}[^/_<>]{{1,20}}$") for separator in "/_"}
_SAMPLE_LINES = 20
_SAMPLE_TOKENS = 200
_MIN_TAGGED_PROPORTION = 0.7


def matches_format(source: InputFile) -> bool:
    """Return whether most of the first tokens of `source` end in a tag."""
    return _detect_separator(source) is not None


def read_corpus_file(source: InputFile) -> Iterator[TokenBlock | BadRowError]:
    """Yield the file's tokens. A line that has a token with no tag gives an error instead."""
    separator = _detect_separator(source) or "/"
    for first_line_number, text in source.iter_text_blocks():
        lines = pc.ascii_split_whitespace(split_rows(text.encode()))
        substrings = lines.flatten()
        is_token = convert_mask_to_numpy(pc.not_equal(substrings, ""))
        line_indices = pc.list_parent_indices(lines).to_numpy()[is_token]
        encoded_tokens = pc.dictionary_encode(substrings.filter(is_token))
        type_indices = encoded_tokens.indices.to_numpy()
        is_untagged = ~match_rows(encoded_tokens.dictionary, f".{separator}")[type_indices]
        distinct_tokens = encoded_tokens.dictionary
        if is_untagged.any():
            bad_line_indices, first_indices = np.unique(line_indices[is_untagged], return_index=True)
            bad_tokens = encoded_tokens.take(np.flatnonzero(is_untagged)[first_indices]).to_pylist()
            for line_index, token in zip(bad_line_indices.tolist(), bad_tokens, strict=True):
                problem = f"{token!r} has no tag. Write each word as word{separator}TAG."
                yield BadRowError(source.name, problem, first_line_number + line_index)
            is_kept = ~np.isin(line_indices, bad_line_indices)
            line_indices = line_indices[is_kept]
            used_indices, type_indices = np.unique(type_indices[is_kept], return_inverse=True)
            distinct_tokens = distinct_tokens.take(used_indices)
        yield TokenBlock(
            types=_build_types(distinct_tokens, separator),
            type_indices=type_indices,
            sentence_starts=np.flatnonzero(np.diff(line_indices, prepend=-1)),
        )


def _detect_separator(source: InputFile) -> str | None:
    """Return the character that precedes the tag in most of the first tokens, or None."""
    sample = " ".join(source.head_lines[:_SAMPLE_LINES])
    tokens = sample.split(maxsplit=_SAMPLE_TOKENS)[:_SAMPLE_TOKENS]
    candidates = []
    for separator, pattern in _TAGGED_TOKEN_BY_SEPARATOR.items():
        tagged_tokens = list(filter(pattern.search, tokens))
        candidates.append((len(tagged_tokens), separator))
    tagged_count, separator = max(candidates)
    if tokens and tagged_count >= _MIN_TAGGED_PROPORTION * len(tokens):
        return separator
    return None


def _build_types(tagged_tokens: pa.Array, separator: str) -> list[str]:
    fields = pc.split_pattern(tagged_tokens, separator, max_splits=1, reverse=True)
    tags = extract_column(fields, 1)
    # Brown's tags are in lower case. In mixed-case tags, such as MULTEXT-East's, case is significant.
    tags = pc.if_else(pc.utf8_is_lower(tags), pc.utf8_upper(tags), tags)
    return join_types(extract_column(fields, 0), tags, "").to_pylist()
