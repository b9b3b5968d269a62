"""Test what indexing does for every corpus format: file selection, encodings, and failures."""

import pytest

from sensetag import Corpus, SensetagError
from sensetag.errors import Cancelled
from sensetag.formats.corpora.format_readers import READERS
from sensetag.records.text.reader_options import CORPUS_FORMATS
from tests.formats.corpora.vertical_samples import build_vertical


def list_file_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_readers_cover_every_corpus_format():
    assert set(READERS) == set(CORPUS_FORMATS)


def test_index_reports_short_row_and_keeps_previous_index(index_text, tmp_path):
    index_text(build_vertical())
    with pytest.raises(SensetagError, match=r"c\.vrt, line 14: expected the columns word,pos,lemma"):
        index_text(build_vertical().replace("</text>", "stray"))
    assert Corpus(tmp_path / "index").token_count == 8
    assert list_file_names(tmp_path) == ["c.vrt", "index"]


def test_index_leaves_no_files_when_cancelled(index_text, tmp_path):
    def raise_cancelled(stage, proportion):
        raise Cancelled

    with pytest.raises(Cancelled):
        index_text(build_vertical(), progress=raise_cancelled)
    assert list_file_names(tmp_path) == ["c.vrt"]


def test_index_does_not_overwrite_unrelated_directory(index_text, write):
    unrelated_path = write("index/thesis.txt", "mine")
    with pytest.raises(SensetagError, match="not an index"):
        index_text(build_vertical())
    assert unrelated_path.read_text() == "mine"


def test_corpus_rejects_truncated_index(index_text):
    corpus = index_text(build_vertical())
    (corpus.path / "tokens.u32").write_bytes(b"")
    with pytest.raises(SensetagError, match="damaged"):
        Corpus(corpus.path)


def test_index_reports_legacy_encoding_and_accepts_override(index_text):
    content = build_vertical().encode("cp1252")
    assert "was read as" in index_text(content).notes[0]
    assert index_text(content, encoding="cp1252").frequencies()[0] == ("café.n", 2)
    with pytest.raises(SensetagError, match="line 4: this is not utf-8"):
        index_text(content, encoding="utf-8")


def test_index_reads_data_file_with_documentation_name(write, tmp_path):
    write("corpus/news.vrt", build_vertical())
    write("corpus/notice.vrt", build_vertical())
    assert Corpus.index(tmp_path / "corpus", tmp_path / "index").document_count == 2


def test_index_skips_windows_system_files_without_note(write, tmp_path):
    write("corpus/Thumbs.db", b"\0\1\2" * 99)
    write("corpus/desktop.ini", "[.ShellClassInfo]\n")
    write("corpus/news.vrt", build_vertical())
    assert Corpus.preview(tmp_path / "corpus").files == 1
    assert Corpus.index(tmp_path / "corpus", tmp_path / "index").notes == []
