"""Identify the sentences of a passage by keys that are equal for duplicates."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Line

_MIN_CONTEXT_BYTES = 12
"""A context sentence with fewer UTF-8 bytes than this, excluding whitespace, is always boilerplate."""
_SHORT_SENTENCE_BYTES = 40
_SHORT_BOILERPLATE_DOCUMENTS = 5
_LONG_BOILERPLATE_DOCUMENTS = 10
_SENTENCE_END = re.compile(r"""[.!?](?:\x1f?["”’)])*\t|[。！？]""")
_LAST_WORD = re.compile(r"\w{3}[\t\x1f]?\Z")
_LAST_WORD_CHARACTERS = 4


class SentenceKey(NamedTuple):
    """The identity of a sentence, independent of case, whitespace and Unicode normalization form."""

    digest: str
    byte_count: int


class StoredSentence(NamedTuple):
    """The keys of one stored sentence. Untagged running text may contain several sentences, called segments."""

    token_count: int
    key: SentenceKey
    segments: Sequence[tuple[int, SentenceKey]]
    """The index of each segment's first token, and the segment's key."""


class PassageKeys(NamedTuple):
    """The sentences of one line."""

    document: str
    """The document id. Empty if it is unknown."""
    keyword_digests: tuple[str, ...]
    """The digest of the keyword's segment, and that of its stored sentence if it differs."""
    context_keys: Sequence[SentenceKey]


def _compute_sentence_key(words: str) -> SentenceKey:
    characters = "".join(words.split())
    content = unicodedata.normalize("NFC", characters.casefold()).encode()
    return SentenceKey(hashlib.blake2b(content, digest_size=8).hexdigest(), len(content))


def _count_separators(words: str) -> int:
    return words.count(SPACE_SEPARATOR) + words.count(NO_SPACE_SEPARATOR)


def _list_segment_ends(words: str) -> list[int]:
    """Return the offset after each sentence boundary inside `words`. A word of under 3 letters is an abbreviation."""
    offsets = []
    for match in _SENTENCE_END.finditer(words):
        preceding_text = words[max(0, match.start() - _LAST_WORD_CHARACTERS) : match.start()]
        is_boundary = not match[0].endswith(SPACE_SEPARATOR) or _LAST_WORD.search(preceding_text)
        if is_boundary and match.end() < len(words):
            offsets.append(match.end())
    return offsets


def analyze_sentence(words: str, is_tagged: bool) -> StoredSentence:
    """Return the keys of `words`, which are in stored form. A tagged sentence has exactly one segment."""
    key = _compute_sentence_key(words)
    token_count = _count_separators(words) + 1
    segment_ends = [] if is_tagged else _list_segment_ends(words)
    if not segment_ends:
        return StoredSentence(token_count, key, [(0, key)])

    segments = []
    token_index = 0
    for start, stop in zip([0, *segment_ends], [*segment_ends, len(words)], strict=True):
        segments.append((token_index, _compute_sentence_key(words[start:stop])))
        token_index += _count_separators(words[start:stop])
    return StoredSentence(token_count, key, segments)


def remove_sentences(line: Line, digests: Set[str]) -> Line | None:
    """Return `line` with its context cut at the nearest sentences that are in `digests`.

    Return None if the keyword's own sentence is in `digests`.
    """
    sentence_starts = [0, *accumulate(sentence.length for sentence in line.sentences)]
    start_index = 0
    stop_index = len(line.sentences)
    for index, sentence in enumerate(line.sentences):
        # Segments are compared too, because the duplicate may be in a line that was imported as running text.
        stored_sentence = analyze_sentence(sentence.words, is_tagged=False)
        keys = [stored_sentence.key, *(key for _, key in stored_sentence.segments)]
        if digests.isdisjoint(key.digest for key in keys):
            continue
        if sentence_starts[index + 1] <= line.start:
            start_index = index + 1
        elif sentence_starts[index] >= line.stop:
            stop_index = index
            break
        else:
            return None
    removed_token_count = sentence_starts[start_index]
    return replace(
        line,
        sentences=line.sentences[start_index:stop_index],
        start=line.start - removed_token_count,
        stop=line.stop - removed_token_count,
        offset=line.offset + removed_token_count,
    )


def build_passage_keys(document: str, sentences: Iterable[StoredSentence], keyword_index: int) -> PassageKeys:
    """Return the keys of a passage whose keyword starts at the token `keyword_index`."""
    keyword_digests: tuple[str, ...] = ()
    context_keys = []
    for sentence in sentences:
        segment_keys = [key for _, key in sentence.segments]
        if 0 <= keyword_index < sentence.token_count:
            started_count = sum(start <= keyword_index for start, _ in sentence.segments)
            keyword_key = segment_keys.pop(started_count - 1)
            keyword_digests = tuple(dict.fromkeys((keyword_key.digest, sentence.key.digest)))
        context_keys += segment_keys
        keyword_index -= sentence.token_count
    return PassageKeys(document, keyword_digests, context_keys)


def select_exclusive_sentences(passages: Mapping[str, PassageKeys]) -> dict[str, tuple[str, ...]]:
    """Return the digests of the sentences that each line may share only with its own partition, by line id.

    They are its keyword's sentence, and its context sentences except for boilerplate: a sentence that is very short,
    or that is in the context of many documents.
    """
    sources_by_key = defaultdict(set)
    for passage in passages.values():
        source = passage.document or passage.keyword_digests
        for key in passage.context_keys:
            sources_by_key[key].add(source)
    boilerplate_keys = {key for key, sources in sources_by_key.items() if _is_boilerplate(key, len(sources))}

    digests_by_line_id = {}
    for line_id, passage in passages.items():
        context_digests = [key.digest for key in passage.context_keys if key not in boilerplate_keys]
        digests_by_line_id[line_id] = (*passage.keyword_digests, *context_digests)
    return digests_by_line_id


def _is_boilerplate(key: SentenceKey, document_count: int) -> bool:
    if key.byte_count < _MIN_CONTEXT_BYTES:
        return True
    if key.byte_count < _SHORT_SENTENCE_BYTES:
        return document_count >= _SHORT_BOILERPLATE_DOCUMENTS
    return document_count >= _LONG_BOILERPLATE_DOCUMENTS
