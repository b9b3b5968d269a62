"""The roles in which someone other than an annotator writes judgements."""

from enum import StrEnum


class Role(StrEnum):
    """A member can be passed wherever an annotator's name can. Its value is its stored and command-line form."""

    LEAD = "(lead)"
    """Writes rulings and sense revisions."""
    CHECKER = "(spot check)"
    """Tags a spot check's lines."""


def get_role(author: str) -> Role | None:
    """Return the role that `author` denotes, or None if `author` is an annotator's name."""
    return Role(author) if author in Role else None
