"""Commands that assign work to annotators, and exchange packs with them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import (
    annotator_option,
    json_option,
    output_file_option,
    overwrite_option,
    project_argument,
)
from sensetag.cli.serializers.team import serialize_merged_file, serialize_plan, serialize_workload
from sensetag.records.formatting import format_count

if TYPE_CHECKING:
    from sensetag.collaboration.records import Team


def _print_team(team: Team, as_json: bool) -> None:
    if team.plan:
        json_plan = serialize_plan(team.plan)
        summary = f"{format_count(team.unassigned, 'line')} unassigned."
    else:
        json_plan = None
        summary = "Nothing is assigned: everyone has every line."
    rows = [serialize_workload(workload) for workload in team.workloads]
    document = {"plan": json_plan, "annotators": rows, "unassigned": team.unassigned}
    output.print_result(as_json, document, rows, summary)


def _is_any_option_set(option_names: Iterable[str]) -> bool:
    context = click.get_current_context()
    return any(context.get_parameter_source(name) != ParameterSource.DEFAULT for name in option_names)


@click.command("assign")
@project_argument
@click.argument("annotators", nargs=-1, metavar="[NAME...]")
@click.option("--overlap", type=click.Choice(["pilot", "twice", "share", "once"]), default="twice", show_default=True)
@click.option(
    "--pilot-lines", type=click.IntRange(1), default=50, show_default=True, help="Lines per lemma, in a pilot."
)
@click.option("--share", type=click.FloatRange(0, 1), default=0.2, show_default=True, help="Proportion tagged twice.")
@click.option("--clear", is_flag=True, help="Clear the assignments, so that everyone has every line.")
@json_option
def assign_lines(project_path: str, annotators: tuple[str, ...], clear: bool, as_json: bool, **plan: Any) -> None:
    """Assign the lemmas to annotators. With no names, show the current assignments."""
    if clear and annotators:
        raise click.UsageError("Give names, or --clear.")
    if not annotators and _is_any_option_set(plan):
        raise click.UsageError("Name the annotators to assign the lines to.")
    with sensetag.Project(project_path) as project:
        if clear:
            team = project.unassign()
        elif annotators:
            team = project.assign(annotators, **plan)
        else:
            team = project.team()
        _print_team(team, as_json)


@click.command("turns")
@project_argument
@click.option("--stop", is_flag=True, help="Show the lead's views again.")
@json_option
def set_shared_desk(project_path: str, stop: bool, as_json: bool) -> None:
    """Let annotators take turns at one file. The window hides the lead's views."""
    with sensetag.Project(project_path) as project:
        project.set_shared_desk(not stop)
    message = "The window shows the lead's views." if stop else "The window hides the lead's views."
    output.print_result(as_json, {"shared_desk": not stop}, message)


@click.command("refer")
@project_argument
@json_option
def refer_disputes(project_path: str, as_json: bool) -> None:
    """Assign each disputed line to one more annotator."""
    with sensetag.Project(project_path) as project:
        referred_count, unreferred_count = project.refer_disputes()
    message = f"Referred {format_count(referred_count, 'line')}."
    if unreferred_count:
        message += f" For {unreferred_count:,} there is nobody left to ask."
    output.print_result(as_json, {"referred": referred_count, "stuck": unreferred_count}, message)


@click.command("pack")
@project_argument
@annotator_option
@output_file_option
@overwrite_option
@json_option
def write_pack(project_path: str, annotator: str, output_path: str, overwrite: bool, as_json: bool) -> None:
    """Write a project file with one annotator's lines. It contains nobody else's work."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        pack = project.pack(annotator, output_path, overwrite=overwrite, progress=progress)
    message = f"Wrote {output_path}, with {format_count(pack.lines, 'line')}, reserves included."
    output.print_result(as_json, {"file": output_path, "lines": pack.lines}, message)


@click.command("send")
@project_argument
@output_file_option
@overwrite_option
@json_option
def copy_pack(project_path: str, output_path: str, overwrite: bool, as_json: bool) -> None:
    """Write a copy of a pack, to send back to the lead."""
    with sensetag.Project(project_path) as project:
        project.send_back(output_path, overwrite=overwrite)
    output.print_result(as_json, {"file": output_path}, f"Wrote {output_path}.")


@click.command("merge")
@project_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--preview", is_flag=True, help="Report what is new, and change nothing.")
@json_option
def merge_packs(project_path: str, files: tuple[str, ...], preview: bool, as_json: bool) -> None:
    """Merge returned packs into the project. In a pack, merge a newer pack from the lead."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        report = project.merge(files, preview=preview, progress=progress)
    json_files = [serialize_merged_file(merged_file) for merged_file in report.files]
    document = {"tags": report.tags, "conflicts": report.conflicts, "files": json_files}
    messages = []
    for merged_file in report.files:
        messages += [merged_file.summary, *(f"  {change}" for change in merged_file.changes)]
    if preview:
        messages.append("Nothing was changed.")
    output.print_result(as_json, document, *messages)


@click.group("annotator")
def manage_annotators() -> None:
    """List or rename the annotators."""


def _print_annotators(project: sensetag.Project, as_json: bool) -> None:
    rows = [{"name": annotator.name, "kind": annotator.kind} for annotator in project.list_annotators()]
    output.print_result(as_json, {"annotators": rows}, rows or "There are none.")


@manage_annotators.command("list")
@project_argument
@json_option
def list_annotators(project_path: str, as_json: bool) -> None:
    """List the annotators."""
    with sensetag.Project(project_path) as project:
        _print_annotators(project, as_json)


@manage_annotators.command("rename")
@project_argument
@click.argument("old_name", metavar="OLD")
@click.argument("new_name", metavar="NEW")
@json_option
def rename_annotator(project_path: str, old_name: str, new_name: str, as_json: bool) -> None:
    """Change an annotator's name. Their work, and any pack that they have, stays theirs."""
    with sensetag.Project(project_path) as project:
        project.rename_annotator(old_name, new_name)
        _print_annotators(project, as_json)


COMMANDS = [assign_lines, manage_annotators, set_shared_desk, refer_disputes, write_pack, copy_pack, merge_packs]
