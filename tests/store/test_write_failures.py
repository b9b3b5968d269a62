"""Writes that fail because the disk is full, the file is read-only or moved, or an exception is raised."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from sensetag import Project, SensetagError
from sensetag.files.app_paths import get_data_directory
from sensetag.records.backups import ProjectWriteError
from sensetag.store import connections
from sensetag.store.tables import history_table
from tests.support.teams import BANK, ProjectCopies, get_senses_by_line, list_line_ids

only_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot move an open file")

LONG_NOTE = "long " * 9999
SIZE_LIMITED_SCRIPT = """
import os, resource, sys
import sensetag

path, *line_ids = sys.argv[1:]
size = os.path.getsize(path)
resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
sensetag.Project(path).mark(line_ids, "Ann", note="long " * 9999)
"""


@contextmanager
def simulate_full_disk(project, monkeypatch):
    """Simulate a full disk with SQLite's limit on the page count, which raises the same error."""
    pool = project._workspace._connections
    with monkeypatch.context() as patch:
        patch.setattr(connections, "_PRAGMAS", (*connections._PRAGMAS, "max_page_count = 1"))
        pool.discard_connections()
        yield
    pool.discard_connections()


def test_write_rolls_back_on_full_disk_and_succeeds_afterwards(project, monkeypatch):
    line_ids = list_line_ids(project)
    project.tag(line_ids[0], "money", "Ann")
    with simulate_full_disk(project, monkeypatch):
        with pytest.raises(ProjectWriteError, match=r"disk is full.*not saved"):
            project.mark(line_ids, "Ann", note=LONG_NOTE)
        assert "disk is full" in str(project.obstacle())
    project.tag(line_ids[1], "river", "Ann")
    assert get_senses_by_line(project) == {line_ids[0]: ("money",), line_ids[1]: ("river",)}
    assert project.obstacle() is None
    assert project.check() == []
    assert project.lines(BANK, "Ann")[0].tag.note == ""


def test_full_disk_error_names_target_file_of_merge_and_pack(project, tmp_path, monkeypatch):
    with ProjectCopies(tmp_path) as copies:
        pack = copies.open_pack(project, "Ann")
        pack.mark(list_line_ids(pack), "Ann", note=LONG_NOTE)
        with (
            simulate_full_disk(project, monkeypatch),
            pytest.raises(ProjectWriteError, match=r"t\.sensetag cannot grow"),
        ):
            project.merge(pack.path)
        with (
            simulate_full_disk(project, monkeypatch),
            pytest.raises(SensetagError, match=r"Cannot write .*out\.sensetag.*full"),
        ):
            project.pack("Bo", tmp_path / "out.sensetag")
    assert not list(tmp_path.glob("*out*"))


def test_write_over_file_size_limit_preserves_existing_tags(project):
    pytest.importorskip("resource")
    line_ids = list_line_ids(project)
    project.tag(line_ids[0], "money", "Ann")
    command = [sys.executable, "-c", SIZE_LIMITED_SCRIPT, project.path, *line_ids]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stderr.endswith("has room. The last change was not saved.\n")
    assert get_senses_by_line(project) == {line_ids[0]: ("money",)}
    assert project.check() == []


def test_read_only_file_allows_export_and_rejects_writes_until_writable(project, tmp_path, cli):
    line_id = list_line_ids(project)[0]
    project.path.chmod(0o444)
    assert "read-only" in cli.run_expecting_error("tag", project.path, line_id, "money", "--annotator", "Ann")
    assert cli("export", project.path, "--format", "csv", "--out", tmp_path / "gold")["lines"]
    with Project(project.path) as reopened:
        with pytest.raises(ProjectWriteError, match=r"read-only.*not saved"):
            reopened.tag(line_id, "money", "Ann")
        project.path.chmod(0o644)
        assert reopened.obstacle() is None
        reopened.tag(line_id, "money", "Ann")
    assert get_senses_by_line(project) == {line_id: ("money",)}


@only_posix
@pytest.mark.parametrize("operation", ["move", "delete", "replace", "move directory"])
def test_moved_file_rejects_writes_and_can_be_copied(operation, project, tmp_path):
    line_ids = list_line_ids(project)
    older_path = shutil.copy(project.path, tmp_path / "older")
    project.tag(line_ids[0], "money", "Ann")
    match operation:
        case "move":
            project.path.rename(tmp_path / "moved")
        case "delete":
            project.path.unlink()
        case "replace":
            older_path.replace(project.path)
        case "move directory":
            project.path.parent.rename(tmp_path / "moved")

    assert "moved, deleted or replaced" in str(project.obstacle())
    with pytest.raises(ProjectWriteError, match="not saved"):
        project.tag(line_ids[1], "river", "Ann")
    copy_path = tmp_path / "elsewhere/deep/copy.sensetag"
    project.save_copy(copy_path)
    with Project(copy_path) as copy:
        assert get_senses_by_line(copy) == {line_ids[0]: ("money",)}
        assert copy.check() == []
        if operation != "move directory":
            assert copy.corpus().kwic('"bank"').lines


def test_unexpected_exception_is_logged_and_rolls_back(project, cli, monkeypatch):
    def raise_error(*arguments, **options):
        raise ZeroDivisionError

    monkeypatch.setattr(history_table, "push_undo_step", raise_error)
    result = cli.run_command("tag", project.path, list_line_ids(project)[0], "money", "--annotator", "Ann")
    log_path = get_data_directory() / "errors.log"
    assert result.exit_code == 70
    assert result.stderr.count("\n") == 1
    assert str(log_path) in result.stderr
    assert "Traceback" in log_path.read_text("utf-8")
    assert get_senses_by_line(project) == {}
    assert project.check() == []
