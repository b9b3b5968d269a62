"""Commands that show a project's history, withdraw an import or a merge, and resolve conflicts between copies."""

from typing import TYPE_CHECKING

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import json_option, project_argument
from sensetag.cli.serializers.history import serialize_conflict, serialize_history_entry

if TYPE_CHECKING:
    from sensetag.records.history import Conflict, HistoryEntry


def _build_history_row(entry: HistoryEntry) -> output.Row:
    summary = entry.summary
    if entry.arrival:
        summary += f" (from {entry.arrival})"
    if entry.is_withdrawn:
        summary = f"[withdrawn] {summary}"
    return {"id": entry.id, "time": entry.time, "author": entry.author, "summary": summary}


@click.command("history")
@project_argument
@json_option
def list_history(project_path: str, as_json: bool) -> None:
    """List who did what and when, the latest first."""
    with sensetag.Project(project_path) as project:
        entries = project.history()
    document = {"entries": [serialize_history_entry(entry) for entry in entries]}
    output.print_result(as_json, document, [_build_history_row(entry) for entry in entries] or "There is none.")


@click.command("withdraw")
@project_argument
@click.argument("entry_id", metavar="ID")
@json_option
def withdraw_arrival(project_path: str, entry_id: str, as_json: bool) -> None:
    """Take an import or a merge out of the project. `history` lists their ids."""
    with sensetag.Project(project_path) as project:
        entry = project.withdraw(entry_id)
    message = f"{entry.summary} `sensetag reinstate` brings it back."
    output.print_result(as_json, serialize_history_entry(entry), message)


@click.command("reinstate")
@project_argument
@click.argument("entry_id", metavar="ID")
@json_option
def reinstate_arrival(project_path: str, entry_id: str, as_json: bool) -> None:
    """Bring back an import or a merge that was withdrawn."""
    with sensetag.Project(project_path) as project:
        entry = project.reinstate(entry_id)
    output.print_result(as_json, serialize_history_entry(entry), f"Reinstated: {entry.summary}")


def _build_option_rows(conflict: Conflict) -> list[output.Row]:
    return [
        {
            "option": option.id,
            "copy": option.arrival or "this file",
            "time": option.time,
            "applies_now": option.is_current,
            "value": option.summary,
        }
        for option in conflict.options
    ]


@click.command("conflicts")
@project_argument
@click.option("--keep", nargs=2, metavar="CONFLICT OPTION", help="Resolve a conflict by choosing one of its options.")
@json_option
def review_conflicts(project_path: str, keep: tuple[str, str] | None, as_json: bool) -> None:
    """List or resolve conflicts between merged copies."""
    with sensetag.Project(project_path) as project:
        if keep:
            project.resolve_conflict(*keep)
        conflicts = project.conflicts()
    sections: list[output.Section] = []
    for conflict in conflicts:
        sections.append([{"conflict": conflict.id, "subject": conflict.subject}])
        sections += [_build_option_rows(conflict), output.BLANK_LINE]
    sections.append("Choose with --keep CONFLICT OPTION." if conflicts else "There are no conflicts.")
    output.print_result(as_json, {"conflicts": [serialize_conflict(conflict) for conflict in conflicts]}, *sections)


COMMANDS = [list_history, withdraw_arrival, reinstate_arrival, review_conflicts]
