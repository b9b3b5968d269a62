"""Indexing that is killed or cancelled leaves the previous index intact."""

import subprocess
import sys

import pytest

from sensetag import Corpus, SensetagError
from sensetag.errors import Cancelled
from sensetag.files.atomic_write import hold_write_lock

OLD_VERTICAL = "Dogs\tNNS\tdog\nbark\tVBP\tbark\n"
NEW_VERTICAL = "Cats\tNNS\tcat\nsit\tVBP\tsit\nhere\tRB\there\n"
BLOCKING_SCRIPT = """
import sensetag

def block_while_indexing(stage, proportion):
    if stage == "Listing lemmas":
        input("x")

sensetag.Corpus.index("new.vrt", "index", progress=block_while_indexing)
"""


def list_file_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_killed_indexing_keeps_old_index_and_next_run_removes_draft(write, tmp_path):
    index_directory = tmp_path / "index"
    Corpus.index(write("old.vrt", OLD_VERTICAL), index_directory)
    new_path = write("new.vrt", NEW_VERTICAL)
    command = [sys.executable, "-c", BLOCKING_SCRIPT]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"x"
        with pytest.raises(SensetagError, match="being written by another"):
            Corpus.index(new_path, index_directory)
        process.kill()
    assert Corpus(index_directory).token_count == 2
    assert any(name.endswith(".part") for name in list_file_names(tmp_path))
    assert Corpus.index(new_path, index_directory).token_count == 3
    assert list_file_names(tmp_path) == ["index", "new.vrt", "old.vrt"]


def test_write_lock_restores_index_renamed_by_killed_process(write, tmp_path):
    Corpus.index(write("old.vrt", OLD_VERTICAL), tmp_path / "original")
    (tmp_path / "original").rename(tmp_path / ".index.0123abcd.old")
    with hold_write_lock(tmp_path / "index"):
        assert Corpus(tmp_path / "index").token_count == 2


def test_cancellation_at_any_stage_keeps_project_corpus(blank, write, tmp_path):
    Corpus.index_for(blank, write("old.vrt", OLD_VERTICAL))
    new_path = write("new.vrt", NEW_VERTICAL)
    original_names = list_file_names(tmp_path)
    cancelled_stages = []

    def cancel_at_new_stage(stage, proportion):
        if stage not in cancelled_stages:
            cancelled_stages.append(stage)
            raise Cancelled

    while True:
        try:
            Corpus.index_for(blank, new_path, progress=cancel_at_new_stage)
            break
        except Cancelled:
            assert blank.corpus().token_count == 2
            assert list_file_names(tmp_path) == original_names
    assert "Counting the lexicon" in cancelled_stages
    assert blank.corpus().token_count == 3
    assert len(list_file_names(tmp_path)) == len(original_names)
