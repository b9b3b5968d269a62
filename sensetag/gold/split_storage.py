"""Read and write the stored splits.

Each set of a `SplitState` has a register of its own, so that a merge of two copies keeps every partition that a line
has been in. A header in the export register has the split's parameters.
"""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.gold.records import PartitionMembers, SplitParameters, SplitState
from sensetag.records.export import ExportOptions
from sensetag.records.gold import TRAIN
from sensetag.store.json_validation import require_integer, require_list, require_number, require_string
from sensetag.store.log import stored_values

_HEADER_PREFIX = "split "


class SplitHeader(NamedTuple):
    """The description of a stored split."""

    parameters: SplitParameters
    sequence_number: int
    """It is higher for a split that was exported more recently."""
    state_digest: str
    """The digest of the last state that was checked for conflicts. A merge or a restore can change the state."""


def _iter_stored_sets(key: str, state: SplitState) -> Iterator[tuple[str, str, set[str]]]:
    """Yield the register key, the stored value of each member, and the set, for each set of `state`."""
    for name, members in state.partitions.items():
        yield f"{name} lines {key}", name, members.line_ids
        yield f"{name} documents {key}", name, members.documents
        yield f"{name} sentences {key}", name, members.sentence_digests
    # The register accepts only partition names as values.
    yield f"excluded lines {key}", TRAIN, state.excluded_ids


def create_split_state(parameters: SplitParameters) -> SplitState:
    """Return a state with no lines."""
    return SplitState({name: PartitionMembers() for name in parameters.list_partition_names()})


def read_split_state(db: Database, key: str, parameters: SplitParameters) -> SplitState:
    """Return the state that is stored under `key`. It has no lines if there is none."""
    state = create_split_state(parameters)
    for register_key, _, members in _iter_stored_sets(key, state):
        members.update(stored_values.SPLIT.get_value(db, register_key))
    return state


def save_split_state(db: Database, key: str, state: SplitState, replace: bool = False) -> None:
    """Add the members of `state` to the state that is stored under `key`. With `replace`, remove all others."""
    for register_key, value, members in _iter_stored_sets(key, state):
        stored_members = set(stored_values.SPLIT.get_value(db, register_key))
        new_members = members if replace else members | stored_members
        if new_members != stored_members:
            stored_values.SPLIT.set_value(db, register_key, dict.fromkeys(sorted(new_members), value))


def compute_state_digest(state: SplitState, existing_line_ids: Collection[str]) -> str:
    """Hash the partition of each of `existing_line_ids` that `state` has, and the sizes of its sets."""
    digest = hashlib.blake2b(digest_size=16)
    for _, _, members in _iter_stored_sets("", state):
        digest.update(f"{len(members)}\n".encode())
    for partition in state.partitions.values():
        digest.update("\0".join(sorted(partition.line_ids.intersection(existing_line_ids))).encode() + b"\n")
    return digest.hexdigest()


def read_split_headers(db: Database) -> dict[str, SplitHeader]:
    """Return the valid headers by split key, most recently exported first."""
    headers = []
    for register_key in stored_values.EXPORT.list_keys(db):
        if not register_key.startswith(_HEADER_PREFIX):
            continue
        fields = stored_values.EXPORT.get_value(db, register_key)
        with suppress(ValueError, KeyError, OverflowError, SensetagError):
            proportions = ExportOptions(split=tuple(require_list(fields["split"], require_number))).split  # type: ignore[arg-type]
            if proportions:
                parameters = SplitParameters(proportions, require_integer(fields["seed"]))
                sequence_number = require_integer(fields["sequence"])
                headers.append(SplitHeader(parameters, sequence_number, require_string(fields["digest"])))
    headers.sort(key=lambda header: header.sequence_number, reverse=True)
    return {header.parameters.key: header for header in headers}


def save_split_header(db: Database, parameters: SplitParameters, state_digest: str) -> None:
    """Store the header of a split, as the most recently exported one."""
    headers = read_split_headers(db).values()
    other_numbers = [header.sequence_number for header in headers if header.parameters.key != parameters.key]
    fields = {
        "split": list(parameters.proportions),
        "seed": parameters.seed,
        "sequence": max(other_numbers, default=0) + 1,
        "digest": state_digest,
    }
    register_key = _HEADER_PREFIX + parameters.key
    stored_fields = stored_values.EXPORT.get_value(db, register_key)
    if stored_fields != fields:
        summary = "" if stored_fields else f"Stored the split {parameters}."
        stored_values.EXPORT.set_value(db, register_key, fields, summary)
