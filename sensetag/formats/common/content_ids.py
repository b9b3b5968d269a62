"""Generate ids for imported lines that have none."""

import hashlib
from collections import Counter

_DIGEST_BYTES = 7


class ContentIdGenerator:
    """Derives the ids of one file's lines from their content."""

    def __init__(self) -> None:
        self._occurrence_counts = Counter[tuple[str, str]]()

    def generate_id(self, content: str, annotator: str) -> str:
        """Return the hash of `content`.

        Content that the same `annotator` repeats is a separate line, whose id has the suffix `~2`, `~3` and so on.
        """
        digest = hashlib.blake2b(content.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()
        key = (digest, annotator.casefold())
        self._occurrence_counts[key] += 1
        occurrence_count = self._occurrence_counts[key]
        return digest if occurrence_count == 1 else f"{digest}~{occurrence_count}"
