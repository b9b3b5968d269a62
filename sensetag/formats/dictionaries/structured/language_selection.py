"""Choose one of the languages or writing systems in a dictionary."""

from collections import Counter


def get_primary_subtag(tag: str) -> str:
    """Return `pt` for `pt-BR`."""
    return tag.lower().partition("-")[0]


def select_language(entry_counts: Counter[str], requested_tag: str) -> str:
    """Return `requested_tag`, or else the most frequent tag of its language, or else the most frequent of all."""

    def rank_tag(tag: str) -> tuple[bool, bool, int]:
        is_same_language = get_primary_subtag(tag) == get_primary_subtag(requested_tag)
        return tag.lower() == requested_tag.lower(), is_same_language, entry_counts[tag]

    return max(entry_counts, key=rank_tag)
