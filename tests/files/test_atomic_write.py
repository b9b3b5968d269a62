import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sensetag.errors import InputError, SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.file_sets import replace_file_set
from sensetag.files.protected_paths import is_project_file, suspend_input_tracking, track_inputs
from sensetag.files.sources import open_input_files

WAITING_WRITER_SCRIPT = """
import sys
from pathlib import Path
from sensetag.files.atomic_write import replace_atomically

with replace_atomically(Path(sys.argv[1])) as draft_path:
    draft_path.write_text("corpus text")
    Path(f"{draft_path}-journal").touch()
    print(draft_path.name, flush=True)
    sys.stdin.read()
"""
WRITE_LOCK_SCRIPT = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"


def write_single_file(path):
    with replace_atomically(path) as draft_path:
        draft_path.write_text("output")


def write_file_set(path):
    with replace_file_set([path], overwrite=True) as temporary_paths:
        temporary_paths[path].write_text("output")


def delete_obsolete_file(path):
    with replace_file_set([path.with_name("new.txt")], True, [path]) as temporary_paths:
        temporary_paths[path.with_name("new.txt")].write_text("output")


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.fixture(params=[write_single_file, write_file_set, delete_obsolete_file])
def write_output(request):
    return request.param


@pytest.mark.parametrize("alias", ["copy", "symlink", "hard link", "truncated", "damaged magic"])
def test_project_is_refused_under_any_name(write_output, blank, tmp_path, alias):
    path = tmp_path / "table.csv"
    content = blank.path.read_bytes()
    match alias:
        case "symlink":
            path.symlink_to(blank.path)
        case "hard link":
            path.hardlink_to(blank.path)
        case "truncated":
            content = content[:200]
        case "damaged magic":
            content = b"damaged" + content[7:]
    if not path.exists():
        path.write_bytes(content)
    with pytest.raises(InputError, match="is a sensetag project or pack"):
        write_output(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("suffix", ["-journal", "-JOURNAL", "-wal", "-journal/table.csv"])
def test_journal_name_is_refused(write_output, blank, tmp_path, suffix):
    with pytest.raises(InputError, match="reserved for the journal"):
        write_output(tmp_path / f"{blank.path.name}{suffix}")
    assert list_names(tmp_path) == [blank.path.name]


@pytest.mark.parametrize("name", ["tokens.u32", "documents.arrow", "sensetag-index.json"])
def test_index_file_is_refused(write_output, project, name):
    with pytest.raises(InputError, match="part of a corpus index"):
        write_output(project.path.with_suffix(".index") / name)


def test_directory_that_contains_project_is_refused(project, tmp_path):
    with pytest.raises(InputError, match=r"contains t\.sensetag"), replace_atomically(tmp_path, allow_project=True):
        pass


def test_project_created_during_write_is_refused(blank, tmp_path):
    path = tmp_path / "table.csv"
    with pytest.raises(InputError, match="sensetag project"), replace_atomically(path) as draft:
        draft.touch()
        blank.save_copy(path)
    assert is_project_file(path)


def test_file_never_replaces_directory(write, tmp_path):
    write("data/notes.txt", "mine")
    with pytest.raises(InputError, match="is a directory"):
        write_single_file(tmp_path / "data")
    assert list_names(tmp_path) == ["data"]


def test_file_in_place_of_directory_is_explained(write):
    with pytest.raises(SensetagError, match="a file where a directory is expected"):
        write_file_set(write("data", "mine") / "table.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_pipe_is_refused(write_output, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a device or a pipe"):
        write_output(tmp_path / "pipe")


def test_other_sqlite_file_and_ordinary_journal_name_are_replaced(write, tmp_path):
    with closing(sqlite3.connect(tmp_path / "data.sensetag")) as connection:
        connection.execute("CREATE TABLE notes (text)")
    for path in (tmp_path / "data.sensetag", write("data.sensetag-journal", "old")):
        write_single_file(path)
        assert path.read_text() == "output"


def test_header_check_keeps_this_process_locks(blank):
    with blank._workspace.write_transaction():
        assert is_project_file(blank.path)
        command = [sys.executable, "-c", WRITE_LOCK_SCRIPT, blank.path]
        assert b"database is locked" in subprocess.run(command, capture_output=True, timeout=60).stderr


@pytest.mark.parametrize("input_name", ["answers", "answers/a.csv", "symlink.csv", "hardlink.csv"])
def test_input_is_refused_until_operation_ends(write_output, write, tmp_path, input_name):
    path = write("answers/a.csv", "input")
    (tmp_path / "symlink.csv").symlink_to(path)
    (tmp_path / "hardlink.csv").hardlink_to(path)
    with track_inputs():
        with track_inputs(), open_input_files([tmp_path / input_name]):
            pass
        with pytest.raises(InputError, match="is an input of this operation"):
            write_output(path)
    assert path.read_text() == "input"
    write_single_file(path)
    assert path.read_text() == "output"


def test_input_read_during_write_is_refused(write):
    path = write("scheme.toml", "input")
    with (
        pytest.raises(InputError, match="an input"),
        track_inputs(),
        replace_atomically(path) as draft_path,
        open_input_files([path]),
    ):
        draft_path.touch()
    assert path.read_text() == "input"


def test_file_loaded_in_event_loop_can_be_saved(write):
    path = write("scheme.toml", "input")
    with track_inputs(), suspend_input_tracking(), open_input_files([path]):
        write_single_file(path)
    assert path.read_text() == "output"


def test_draft_is_kept_while_writer_lives_and_deleted_after_kill(tmp_path):
    command = [sys.executable, "-c", WAITING_WRITER_SCRIPT, tmp_path / "gold.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            draft_name = process.stdout.readline().strip()
            write_single_file(tmp_path / "gold.csv")
            assert (tmp_path / draft_name).read_text() == "corpus text"
        finally:
            process.kill()
            process.wait()
    write_single_file(tmp_path / "other.csv")
    assert list_names(tmp_path) == ["gold.csv", "other.csv"]


def test_unlocked_draft_is_deleted_only_if_old_or_of_same_target(write, tmp_path):
    kept_names = [".notes.20260101.old", ".recent.csv.0123abcd.part", ".video.part"]
    for name in [*kept_names, ".old.csv.0123abcd.part", ".table.csv.0123abcd.part"]:
        write(name, "text")
    for name in (".old.csv.0123abcd.part", ".notes.20260101.old", ".video.part"):
        os.utime(tmp_path / name, (0, 0))
    write_single_file(tmp_path / "table.csv")
    assert list_names(tmp_path) == [*kept_names, "table.csv"]


def test_any_output_restores_directory_that_dead_writer_moved_aside(write, tmp_path):
    write(".index.0123abcd.old/tokens", "old")
    write(".index.0123abcd.part/tokens", "new")
    write(".sensetag.0123abcd.writer", "")
    write_single_file(tmp_path / "table.csv")
    assert list_names(tmp_path) == ["index", "table.csv"]
    assert (tmp_path / "index/tokens").read_text() == "old"
