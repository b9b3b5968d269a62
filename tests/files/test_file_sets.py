import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from sensetag.errors import Cancelled, InputError, SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.file_sets import replace_file_set

OLD_FILES = {"train.txt": "old", "obsolete.txt": "old", "manifest.json": "old"}
NEW_FILES = {"train.txt": "new", "test.txt": "new", "manifest.json": "new"}
RENAME_COUNT = 1 + len(OLD_FILES) + len(NEW_FILES)

KILLED_WRITER_SCRIPT = """
import os, signal, sys
from pathlib import Path
import filelock
from sensetag.files.file_sets import replace_file_set
from sensetag.files.write_recovery import recover_directory

directory = Path(sys.argv[1])
remaining_steps = int(sys.argv[2])

def count_step(event, arguments):
    global remaining_steps
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir"):
        remaining_steps -= 1
        if remaining_steps < 0:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

sys.addaudithook(count_step)
if sys.argv[3] == "recover":
    recover_directory(directory)
else:
    paths = [directory / name for name in ("train.txt", "test.txt", "manifest.json")]
    with replace_file_set(paths, True, [directory / "obsolete.txt"]) as temporary_paths:
        for temporary_path in temporary_paths.values():
            temporary_path.write_text("new")
"""


def create_old_files(directory):
    directory.mkdir(exist_ok=True)
    for name, text in OLD_FILES.items():
        (directory / name).write_text(text)
    return directory


def read_files(directory, pattern="*"):
    return {path.name: path.is_file() and path.read_text() for path in directory.glob(pattern)}


def write_new_files(directory, overwrite=True, text="new"):
    paths = [directory / name for name in NEW_FILES]
    with replace_file_set(paths, overwrite, [directory / "obsolete.txt"]) as temporary_paths:
        for temporary_path in temporary_paths.values():
            temporary_path.write_text(text)


def write_unrelated_file(directory):
    with replace_atomically(directory / "unrelated.csv") as temporary_path:
        temporary_path.touch()
    (directory / "unrelated.csv").unlink()


def run_until_killed(directory, step_count, mode="write"):
    command = [sys.executable, "-c", KILLED_WRITER_SCRIPT, directory, str(step_count), mode]
    process = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert not process.stderr
    return process.returncode != 0


def assert_no_mixture(directory):
    visible_files = read_files(directory, "[!.]*")
    assert len(set(visible_files.values())) <= 1
    if "manifest.json" in visible_files:
        assert visible_files in (OLD_FILES, NEW_FILES)
    return visible_files


def inject_rename_errors(monkeypatch, should_fail):
    call_indices = count()
    replace_path = Path.replace

    def replace_or_fail(source, target):
        if should_fail(next(call_indices)):
            raise PermissionError(errno.EACCES, "Permission denied", str(source))
        return replace_path(source, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    monkeypatch.setattr("sensetag.files.temporary_paths._RETRY_DELAYS_SECONDS", ())


def test_commit_replaces_files_and_deletes_obsolete_ones(tmp_path):
    create_old_files(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    write_new_files(tmp_path)
    assert read_files(tmp_path) == {**NEW_FILES, "notes.txt": "mine"}


def test_commit_creates_output_directory(tmp_path):
    write_new_files(tmp_path / "a" / "b", overwrite=False)
    assert read_files(tmp_path / "a" / "b") == NEW_FILES


@pytest.mark.parametrize("name", ["test.txt", "obsolete.txt"])
def test_existing_file_requires_overwrite(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="--overwrite"):
        write_new_files(tmp_path, overwrite=False)
    assert read_files(tmp_path) == {name: "old"}


def test_directory_at_output_path_changes_nothing(tmp_path):
    create_old_files(tmp_path)
    (tmp_path / "test.txt").mkdir()
    with pytest.raises(InputError, match=r"test\.txt: is a directory"):
        write_new_files(tmp_path)
    assert read_files(tmp_path) == {**OLD_FILES, "test.txt": False}


def test_error_in_block_changes_nothing(tmp_path):
    create_old_files(tmp_path)
    with pytest.raises(Cancelled), replace_file_set([tmp_path / "train.txt"], True) as temporary_paths:
        temporary_paths[tmp_path / "train.txt"].write_text("new")
        raise Cancelled
    assert read_files(tmp_path) == OLD_FILES


def test_paths_in_two_directories_are_rejected(tmp_path):
    with pytest.raises(ValueError, match="one directory"), replace_file_set([tmp_path / "a", tmp_path / "b/c"], True):
        pass


@pytest.mark.parametrize("failing_index", range(RENAME_COUNT))
def test_failed_rename_restores_earlier_set(tmp_path, monkeypatch, failing_index):
    create_old_files(tmp_path)
    inject_rename_errors(monkeypatch, lambda index: index == failing_index)
    with pytest.raises(SensetagError, match=r"Cannot write .*Permission denied"):
        write_new_files(tmp_path)
    assert read_files(tmp_path) == OLD_FILES


@pytest.mark.parametrize("failing_index", range(2, RENAME_COUNT))
def test_next_output_completes_failed_rollback(tmp_path, monkeypatch, failing_index):
    create_old_files(tmp_path)
    with monkeypatch.context() as patch:
        inject_rename_errors(patch, lambda index: index >= failing_index)
        with pytest.raises(SensetagError, match="restore its earlier files"):
            write_new_files(tmp_path)
    assert "manifest.json" not in assert_no_mixture(tmp_path)
    write_unrelated_file(tmp_path)
    assert read_files(tmp_path) == OLD_FILES


def test_kill_at_each_step_leaves_no_mixture_and_next_output_recovers(tmp_path):
    recovered_texts = set()
    for step_count in count():
        directory = create_old_files(tmp_path / str(step_count))
        if not run_until_killed(directory, step_count):
            break
        is_committed = assert_no_mixture(directory) == NEW_FILES
        write_unrelated_file(directory)
        assert read_files(directory) == (NEW_FILES if is_committed else OLD_FILES)
        recovered_texts.add((directory / "train.txt").read_text())
    assert step_count > RENAME_COUNT
    assert recovered_texts == {"old", "new"}


def kill_before_commit_point(directory):
    for step_count in count(RENAME_COUNT):
        write_unrelated_file(create_old_files(directory))
        assert run_until_killed(directory, step_count)
        if (directory / "test.txt").exists():
            return


def test_recovery_survives_repeated_kills(tmp_path):
    kill_before_commit_point(tmp_path)
    for _ in range(6):
        run_until_killed(tmp_path, 3, "recover")
        assert_no_mixture(tmp_path)
    write_unrelated_file(tmp_path)
    assert read_files(tmp_path) == OLD_FILES


def test_recovery_keeps_file_edited_after_kill(tmp_path):
    kill_before_commit_point(tmp_path)
    (tmp_path / "test.txt").write_text("edited by the user")
    write_unrelated_file(tmp_path)
    assert read_files(tmp_path) == {**OLD_FILES, "test.txt": "edited by the user"}


def test_concurrent_writers_leave_one_complete_set(tmp_path):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda index: write_new_files(tmp_path, text=str(index)), range(24)))
    files = read_files(tmp_path)
    assert files.keys() == NEW_FILES.keys()
    assert len(set(files.values())) == 1


def test_recovery_keeps_live_writers_temporary_files(tmp_path):
    with replace_file_set([tmp_path / "train.txt"], True) as temporary_paths:
        temporary_paths[tmp_path / "train.txt"].write_text("live")
        with replace_atomically(tmp_path / "table.csv") as draft_path:
            draft_path.write_text("live")
            os.utime(draft_path, (0, 0))
            assert not run_until_killed(tmp_path, 1000, "recover")
            write_unrelated_file(tmp_path)
    assert read_files(tmp_path) == {"train.txt": "live", "table.csv": "live"}
