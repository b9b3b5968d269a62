"""Input files: caches, compression limits and nested archives."""

import gzip
import io
import lzma
import zipfile

import pytest

from sensetag import Corpus, SensetagError
from sensetag.files import sources

VERTICAL_CONTENT = b"Dogs\tNNS\tdog\nbark\tVBP\tbark\n"


def build_zip(member_name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member_name, content)
    return buffer.getvalue()


def test_clear_head_cache_frees_lines_and_bytes(write):
    with sources.open_input_files([write("a.txt", "first\n")], "utf-8") as [input_file]:
        assert input_file.head_lines == ["first"]
        write("a.txt", "second\n")
        input_file.clear_head_cache()
        assert input_file.head_lines == ["second"]


@pytest.mark.parametrize(
    ("file_name", "compress"),
    [
        pytest.param("c.vrt.gz", gzip.compress, id="gzip"),
        pytest.param("c.vrt.xz", lambda content: lzma.compress(content, preset=0), id="xz"),
        pytest.param("c.zip", lambda content: build_zip("c.vrt", content), id="zip"),
        pytest.param("c.zip", lambda content: build_zip("c.vrt.gz", gzip.compress(content)), id="gzip-in-zip"),
        pytest.param("c.xlsx", lambda content: build_zip("xl/sharedStrings.xml", content), id="xlsx"),
        pytest.param("c.docx", lambda content: build_zip("word/document.xml", content), id="docx"),
    ],
)
def test_index_rejects_excessive_compression_ratio(write, tmp_path, monkeypatch, file_name, compress):
    monkeypatch.setattr(sources, "RATIO_EXEMPT_BYTES", 1000)
    path = write(file_name, compress(VERTICAL_CONTENT * 100_000))
    with pytest.raises(SensetagError, match="unpacks to over 200 times its size"):
        Corpus.index(path, tmp_path / "index")
    assert list(tmp_path.iterdir()) == [path]


def test_index_skips_nested_archive(write, tmp_path):
    inner_archive = build_zip("c.vrt", VERTICAL_CONTENT)
    path = write("c.zip", build_zip("inner.zip", inner_archive))
    with pytest.raises(SensetagError, match=r"No tokens.*inner\.zip"):
        Corpus.index(path, tmp_path / "index")
