"""Select one of several available wordnets by id or language."""

from collections.abc import Sequence

from sensetag.errors import InputError
from sensetag.records.entries.wordnet import WordnetInfo
from sensetag.records.formatting import format_truncated_list

_MAX_IDS_IN_MESSAGE = 12


def format_wordnet_ids(infos: Sequence[WordnetInfo]) -> str:
    """Return the ids of `infos` as a list for a message, truncated if it is long."""
    return format_truncated_list([info.id for info in infos], _MAX_IDS_IN_MESSAGE)


def _find_matches(available_infos: Sequence[WordnetInfo], wordnet_id: str) -> list[WordnetInfo]:
    if not wordnet_id:
        return list(available_infos[:1])
    if exact_matches := [info for info in available_infos if info.id == wordnet_id]:
        return exact_matches
    if unversioned_matches := [info for info in available_infos if info.id.partition(":")[0] == wordnet_id]:
        return unversioned_matches
    return [info for info in available_infos if info.language == wordnet_id and not info.extends]


def _find_unique_match(available_infos: Sequence[WordnetInfo], wordnet_id: str, source: str) -> WordnetInfo:
    matches = _find_matches(available_infos, wordnet_id)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(source, f"{wordnet_id!r} matches several wordnets. Choose from {format_wordnet_ids(matches)}.")
    if available_infos:
        raise InputError(source, f"no wordnet matches this id. Choose from {format_wordnet_ids(available_infos)}.")
    raise InputError(source, "no wordnet is installed. Install one: `python -m wn download ID`.")


def list_extensions(available_infos: Sequence[WordnetInfo], base_infos: Sequence[WordnetInfo]) -> list[WordnetInfo]:
    """Return the other wordnets that extend one of `base_infos`, directly or not, each after its base."""
    base_ids = {info.id for info in base_infos}
    direct_extensions = {info.id: info for info in available_infos if info.extends in base_ids}
    extensions = [info for info in direct_extensions.values() if info.id not in base_ids]
    if not extensions:
        return []
    return [*extensions, *list_extensions(available_infos, [*base_infos, *extensions])]


def select_wordnets(available_infos: Sequence[WordnetInfo], wordnet_id: str, source: str) -> list[WordnetInfo]:
    """Return the wordnet that `wordnet_id` selects, followed by the chain of wordnets that it extends.

    `wordnet_id` is an id with or without its version, a language, or empty for the first of `available_infos`.
    Raise `InputError`, naming `source`, if there is no unique match or if a base wordnet is unavailable.
    """
    info = _find_unique_match(available_infos, wordnet_id, source)
    selected_by_id = {info.id: info}
    while info.extends and info.extends not in selected_by_id:
        base_infos = [candidate for candidate in available_infos if candidate.id == info.extends]
        if not base_infos:
            raise InputError(
                source, f"{info.id} only extends {info.extends}. Put both in one directory, and choose that directory."
            )
        info = base_infos[0]
        selected_by_id[info.id] = info
    return list(selected_by_id.values())
