"""A line's identity: the sentence that it is in, and its keyword's span in that sentence.

Fingerprints are stored. They do not depend on letter case, whitespace or tokenisation.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from sensetag.records.text.lines import NO_SPACE_SEPARATOR, SPACE_SEPARATOR, Line

_SENTENCE_DIGEST_BYTES = 8
_SUFFIX_DIGEST_BYTES = 3


def _normalize_words(words: Sequence[str]) -> str:
    text = unicodedata.normalize("NFC", "".join(words)).casefold()
    return "".join(text.split())


def compute_line_fingerprint(line: Line) -> str:
    """Return the digest of the keyword's sentence, the keyword's character offset in it, and its length.

    The offset and length of each gap in a discontinuous keyword follow.
    """
    keyword_index = line.start
    for sentence in line.sentences:
        if keyword_index < sentence.length:
            break
        keyword_index -= sentence.length
    words = sentence.words.replace(NO_SPACE_SEPARATOR, SPACE_SEPARATOR).split(SPACE_SEPARATOR)
    keyword_stop = keyword_index + line.stop - line.start
    left = _normalize_words(words[:keyword_index])
    keyword = _normalize_words(words[keyword_index:keyword_stop])
    right = _normalize_words(words[keyword_stop:])
    content = f"{left}{keyword}{right}".encode(errors="replace")
    digest = hashlib.blake2b(content, digest_size=_SENTENCE_DIGEST_BYTES).hexdigest()
    fingerprint = f"{digest}:{len(left)}:{len(keyword)}"
    sentence_start = line.start - keyword_index
    for (_, gap_start), (gap_stop, _) in pairwise(line.discontinuous_spans):
        before_gap = _normalize_words(words[keyword_index : gap_start - sentence_start])
        gap = _normalize_words(words[gap_start - sentence_start : gap_stop - sentence_start])
        fingerprint += f":{len(before_gap)}:{len(gap)}"
    return fingerprint


def build_id_suffix(lemma: str, fingerprint: str) -> str:
    """Return the suffix that distinguishes a line's id from the same id for other text."""
    content = f"{lemma} {fingerprint}".encode(errors="replace")
    return "~" + hashlib.blake2b(content, digest_size=_SUFFIX_DIGEST_BYTES).hexdigest()


def build_alternative_id(line: Line) -> str:
    """Return the id that `line` takes in a project where its own id belongs to other text."""
    return line.id + build_id_suffix(line.lemma, compute_line_fingerprint(line))
