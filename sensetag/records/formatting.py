"""Format counts, numbers and lists for messages."""

import sys
from collections.abc import Collection, Sequence
from datetime import datetime

from sensetag.errors import SensetagError

CTRL_KEY_LABEL = "⌘" if sys.platform == "darwin" else "Ctrl+"
"""The prefix of a Ctrl shortcut's label. On macOS, Qt maps Ctrl to the Command key."""

_UNDEFINED_TEXT = "–"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, which takes a plural `s` unless `count` is 1."""
    suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{suffix}"


def format_percent(proportion: float | None, decimals: int = 0) -> str:
    """Return `proportion` as a percentage, or a dash if it is None."""
    if proportion is None:
        return _UNDEFINED_TEXT
    return f"{proportion:.{decimals}%}"


def format_decimal(value: float | None) -> str:
    """Return `value` to two decimal places, or a dash if it is None."""
    if value is None:
        return _UNDEFINED_TEXT
    return f"{value:z.2f}"


def format_local_time(timestamp: str) -> str:
    """Return a stored ISO 8601 time in the computer's time zone, to the minute. An invalid one is unchanged."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except ValueError, OverflowError, OSError:
        return timestamp


def format_truncated_list(names: Sequence[str], max_count: int = 5) -> str:
    """Join the first `max_count` of `names` with commas, adding an ellipsis if any are omitted."""
    if len(names) > max_count:
        names = [*names[:max_count], "…"]
    return ", ".join(names)


def validate_choice(option_name: str, value: str, choices: Collection[str]) -> None:
    """Raise a `SensetagError` that names `option_name` and lists `choices` if `value` is not one of them."""
    if value not in choices:
        raise SensetagError(f"There is no {option_name} {value!r}. Choose from {', '.join(choices)}.")
