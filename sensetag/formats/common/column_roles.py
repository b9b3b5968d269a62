"""Give each column of a table a role, from the user's assignment or from its heading."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensetag.formats.common.table_reader import build_heading_map, normalize_heading, resolve_column_names
from sensetag.records.table_options import IGNORED_ROLE, METADATA_ROLE, ColumnReference, ColumnRole


class TableSchema(NamedTuple):
    """One set of roles that a kind of table may have."""

    aliases: Mapping[str, Sequence[str]]
    """The other headings of each role, in order of preference."""
    required: tuple[str, ...]
    repeatable: Mapping[str, re.Pattern[str]] = {}
    """For each role that several columns may have: the pattern of their normalized headings."""
    verbatim: tuple[str, ...] = ()
    """The roles whose cells keep their outer whitespace."""
    unchecked: tuple[str, ...] = ()
    """The roles whose cells the caller checks for spreadsheet errors."""
    keeps_metadata: bool = False
    """Whether the columns that have a heading and no role are read."""
    is_assignable: bool = True
    """False for the columns of sensetag's own exports, which are not offered to the user."""


def list_roles(schemas: Sequence[TableSchema]) -> tuple[str, ...]:
    """Return the roles of all `schemas`, the required ones first."""
    roles = [role for schema in schemas for role in schema.required]
    roles += [role for schema in schemas for role in schema.aliases]
    if any(schema.keeps_metadata for schema in schemas):
        roles.append(METADATA_ROLE)
    return (*dict.fromkeys(roles), IGNORED_ROLE)


def find_column_index(reference: ColumnReference, headings: Sequence[str]) -> int | None:
    """Return the index of the column that has the heading or else the 1-based number `reference`, if any has."""
    if isinstance(reference, str):
        if reference in headings:
            return headings.index(reference)
        normalized_headings = [normalize_heading(heading) for heading in headings]
        if reference and normalize_heading(reference) in normalized_headings:
            return normalized_headings.index(normalize_heading(reference))
        if not re.fullmatch(r"[0-9]{1,6}", reference):
            return None
    column_number = int(reference)
    return column_number - 1 if 1 <= column_number <= len(headings) else None


def get_column_reference(index: int, headings: Sequence[str]) -> ColumnReference:
    """Return the heading of the column at `index` if that identifies it, and otherwise its 1-based number."""
    heading = headings[index]
    return heading if heading and headings.count(heading) == 1 else index + 1


def assign_roles(headings: Sequence[str], schema: TableSchema, assignment: Sequence[ColumnRole]) -> list[str]:
    """Return each column's role. A column or a role that is in `assignment` is not matched by its heading."""
    role_by_index = {}
    for column, role in assignment:
        index = find_column_index(column, headings)
        if index is not None:
            role_by_index[index] = role
    free_aliases = {role: aliases for role, aliases in schema.aliases.items() if role not in role_by_index.values()}
    free_headings = ["" if index in role_by_index else heading for index, heading in enumerate(headings)]
    names = resolve_column_names(free_headings, build_heading_map(free_aliases))
    roles = []
    for index, (name, heading) in enumerate(zip(names, headings, strict=True)):
        if index in role_by_index:
            roles.append(role_by_index[index])
        elif name in free_aliases:
            roles.append(name)
        else:
            roles.append(_select_fallback_role(heading, schema))
    return roles


def _select_fallback_role(heading: str, schema: TableSchema) -> str:
    for role, pattern in schema.repeatable.items():
        if pattern.fullmatch(normalize_heading(heading)):
            return role
    return METADATA_ROLE if heading and schema.keeps_metadata else IGNORED_ROLE


def list_missing_roles(roles: Sequence[str], schema: TableSchema) -> list[str]:
    """Return the roles that `schema` requires and `roles` lacks."""
    return [role for role in schema.required if role not in roles]


def list_foreign_roles(roles: Sequence[str], schema: TableSchema) -> list[str]:
    """Return those of `roles` that `schema` does not have."""
    schema_roles = list_roles([schema])
    return [role for role in roles if role not in schema_roles]


def list_repeated_roles(roles: Sequence[str], schema: TableSchema) -> list[str]:
    """Return the roles that only one column may have, and several have."""
    return [role for role in schema.aliases if roles.count(role) > 1 and role not in schema.repeatable]
