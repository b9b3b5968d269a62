"""Commands that check a project file, list and restore its backups, recover its lost work, and upgrade it."""

import click

import sensetag
from sensetag.cli.common import output
from sensetag.cli.common.arguments import json_option, project_argument
from sensetag.cli.serializers.backup import serialize_backup, serialize_lost_work, serialize_restore_result
from sensetag.files.open_observer import use_observer
from sensetag.records.backups import BACKUP_TRIGGERS, format_lost_work


@click.command("check")
@project_argument
@json_option
def check_project(project_path: str, as_json: bool) -> None:
    """Check a project file's integrity. Exit with 1 if it has a fault."""
    faults = sensetag.check(project_path)
    document = {"sound": not faults, "faults": faults}
    if not faults:
        output.print_result(as_json, document, f"{project_path} is sound.")
        return
    fault_lines = [f"  {fault}" for fault in faults]
    output.print_result(as_json, document, f"{project_path} has faults:", *fault_lines)
    backup = sensetag.latest_good_backup(project_path)
    if backup is None:
        raise click.ClickException(f"{project_path} has no good backup on this computer. Use a copy of it.")
    raise click.ClickException(f"{backup.format_restore_hint(project_path)}.")


@click.command("backups")
@project_argument
@click.option("--now", "create_backup", is_flag=True, help="First create one, if the project has changed.")
@json_option
def list_backups(project_path: str, create_backup: bool, as_json: bool) -> None:
    """List a project's backups, newest first."""
    if create_backup:
        with sensetag.Project(project_path) as project:
            project.back_up()
    backups = sensetag.backups(project_path)
    if not backups:
        output.print_result(as_json, {"backups": []}, f"{project_path} has no backups on this computer.")
        return
    json_rows = []
    table_rows = []
    for backup_number, backup in enumerate(backups, 1):
        json_rows.append({"number": backup_number, **serialize_backup(backup)})
        trigger = BACKUP_TRIGGERS.get(backup.occasion)
        table_rows.append(
            {"number": backup_number, "time": backup.when, "made": trigger, "tags": backup.tags, "bytes": backup.size}
        )
    backup_directory = backups[0].path.parent
    output.print_result(as_json, {"backups": json_rows}, table_rows, f"They are in {backup_directory}.")


@click.command("restore")
@project_argument
@click.argument("backup", required=False, metavar="[NUMBER]")
@click.option("--out", "output_path", metavar="FILE", help="Write the backup here, and leave the project unchanged.")
@json_option
def restore_backup(project_path: str, backup: str | None, output_path: str | None, as_json: bool) -> None:
    """Restore a backup, by default the latest valid one. The replaced file is kept beside it."""
    result = sensetag.restore(project_path, backup, out=output_path)
    output.print_result(as_json, serialize_restore_result(result), result.summary)


@click.command("recover")
@project_argument
@click.option("--preview", is_flag=True, help="Report the work, and change nothing.")
@click.option("--dismiss", is_flag=True, help="Stop offering the work. It stays among the backups.")
@click.option("--out", "output_path", metavar="FILE", help="Write the lost version here, instead of merging it.")
@json_option
def recover_work(project_path: str, preview: bool, dismiss: bool, output_path: str | None, as_json: bool) -> None:
    """Merge back work that the file has lost. That happens if an older copy replaces it."""
    if preview + dismiss + bool(output_path) > 1:
        raise click.UsageError("Pass at most one of --preview, --dismiss and --out.")
    if output_path:
        sensetag.save_lost_version(project_path, output_path)
        output.print_result(as_json, {"project": output_path}, f"The lost version is in {output_path}.")
        return
    with (
        use_observer(None),
        output.show_progress() as progress,
        sensetag.Project(project_path, progress=progress) as project,
    ):
        if preview:
            lost_work = project.lost_work()
            outcome = "Can be merged back"
        elif dismiss:
            lost_work = project.dismiss_lost_work()
            outcome = "Left in the backups"
        else:
            lost_work = project.recover(progress=progress)
            outcome = "Merged back"
    message = f"{outcome}: {format_lost_work(lost_work)}."
    if not lost_work:
        message = f"{project_path} lacks nothing that this computer has recorded."
    output.print_result(as_json, {"lost_work": [serialize_lost_work(item) for item in lost_work]}, message)


@click.command("upgrade")
@project_argument
@json_option
def upgrade_project(project_path: str, as_json: bool) -> None:
    """Save an older file in the current format. It is backed up first."""
    with sensetag.Project(project_path) as project, output.show_progress() as progress:
        is_upgraded = project.upgrade(progress=progress)
    message = f"{project_path} already has the current format."
    if is_upgraded:
        message = f"{project_path} is upgraded, and older versions of sensetag now refuse it. Its backup is kept."
    output.print_result(as_json, {"upgraded": is_upgraded}, message)


COMMANDS = [check_project, list_backups, restore_backup, recover_work, upgrade_project]
