"""The JSON objects of a project's history and conflicts."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sensetag.records.history import Conflict, HistoryEntry


def serialize_history_entry(entry: HistoryEntry) -> dict[str, Any]:
    """Return the JSON object of one entry."""
    return {
        "id": entry.id or None,
        "time": entry.time,
        "author": entry.author,
        "kind": entry.kind,
        "summary": entry.summary,
        "arrival": entry.arrival or None,
        "withdrawable": entry.is_withdrawable,
        "withdrawn": entry.is_withdrawn,
    }


def serialize_conflict(conflict: Conflict) -> dict[str, Any]:
    """Return the JSON object of one conflict."""
    options = [
        {
            "id": option.id,
            "time": option.time,
            "summary": option.summary,
            "current": option.is_current,
            "arrival": option.arrival or None,
        }
        for option in conflict.options
    ]
    return {"id": conflict.id, "subject": conflict.subject, "options": options}
