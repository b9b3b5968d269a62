"""Untrusted input cannot exhaust memory or CPU time."""

import gzip
import io
import lzma
import os
import sqlite3
import subprocess
import sys
import tarfile
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sensetag
from sensetag import Corpus, SensetagError
from sensetag.errors import PatternError
from sensetag.suggestions import rulebook
from tests.store.workbook_helpers import build_workbook
from tests.support.sample_files import (
    KIND_BY_FILE_NAME,
    SAMPLE_FILES,
    SAMPLE_KEY,
    SAMPLE_LINE_TABLE,
    build_zip_archive,
    load_sample_file,
    write_sample_file,
)

REPOSITORY_DIRECTORY = Path(sensetag.__file__).parents[1]
MEBIBYTE = 1 << 20
ONE_MEBIBYTE_OF_TEXT = b"a b\n" * (MEBIBYTE // 4)

MEMORY_LIMITED_SCRIPT = """
import os, resource, sys
from pathlib import Path

resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

from sensetag import Project, SensetagError
from tests.support.sample_files import load_sample_file

project_path, *jobs = sys.argv[1:]
with Project(project_path) as project:
    for job in jobs:
        kind, _, input_path = job.partition(" ")
        # System time is excluded: the cost of page faults varies severalfold with the host's load.
        start_time = os.times().user
        try:
            if kind == "release":
                project.export("csv", project_path + ".out", release="1")
            elif kind == "system":
                project.score()
            else:
                load_sample_file(project, Path(input_path), kind)
            print("accepted")
        except SensetagError as error:
            cpu_seconds = os.times().user - start_time
            print(error if cpu_seconds < 5 else "slow", flush=True)
"""


class OversizedInput(NamedTuple):
    kind: str
    file_name: str
    content: bytes
    expected_message: str


def build_parquet_bomb():
    """Return a line table whose dictionary-encoded column expands to 10 GB."""
    row_count = 5000
    row = {"id": "a", "lemma": "a.n", "text": "a", "start": 0, "end": 1}
    columns = {name: [value] * row_count for name, value in row.items()}
    columns["more"] = pa.DictionaryArray.from_arrays(pa.array([0] * row_count), pa.array(["a" * 2 * MEBIBYTE]))
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, compression="zstd", store_schema=False)
    return buffer.getvalue()


def build_zip_bomb(member_name):
    """Return a ZIP file that declares a 3 GiB member. That suffices, as zipfile never reads past the declared size."""
    content = bytearray(build_zip_archive({member_name: ONE_MEBIBYTE_OF_TEXT}))
    central_header_offset = content.rindex(b"PK\1\2")
    size_offset = central_header_offset + 24
    content[size_offset : size_offset + 4] = (3 << 30).to_bytes(4, "little")
    return bytes(content)


def build_tar_bomb():
    """Return a compressed tar header that declares a 400 MiB member."""
    member = tarfile.TarInfo("wn.xml")
    member.size = 400 * MEBIBYTE
    return gzip.compress(member.tobuf())


def build_zlib_bomb():
    """Return a zlib stream that expands to 1001 MiB."""
    compressor = zlib.compressobj()
    spaces = b" " * MEBIBYTE
    first_block = compressor.compress(spaces) + compressor.flush(zlib.Z_FULL_FLUSH)
    repeatable_block = compressor.compress(spaces) + compressor.flush(zlib.Z_FULL_FLUSH)
    return first_block + repeatable_block * 1000


def build_sparse_workbook(directory, column_name, row_number):
    """Return a workbook with one extra cell at the given coordinates."""
    row_xml = f'<row r="{row_number}"><c r="{column_name}{row_number}"><v>1</v></c></row>'
    return build_workbook(directory, lambda xml: xml.replace("</sheetData>", f"{row_xml}</sheetData>"))


def build_oversized_inputs(directory):
    return [
        OversizedInput("lines", "long.csv.gz", gzip.compress(b"a" * MEBIBYTE) * 3000, "line is over"),
        OversizedInput("rules", "r.json.gz", gzip.compress(ONE_MEBIBYTE_OF_TEXT) * 3000, "unpacks to over"),
        OversizedInput("scheme", "s.toml.xz", lzma.compress(ONE_MEBIBYTE_OF_TEXT) * 3000, "unpacks to over"),
        OversizedInput("lines", "l.zip", build_zip_bomb("l.csv"), "unpacks to over"),
        OversizedInput("lines", "l.xlsx", build_zip_bomb("xl/sharedStrings.xml"), "unpacks to over"),
        OversizedInput("corpus", "c.docx", build_zip_bomb("word/document.xml"), "unpacks to over"),
        OversizedInput("dictionary", "wn.tar.gz", build_tar_bomb(), "unpacks to over"),
        OversizedInput("lines", "l.parquet", build_parquet_bomb(), "unpacks to over"),
        OversizedInput("lines", "far.xlsx", build_sparse_workbook(directory, "XFD", 1_048_576), "cells"),
        OversizedInput("lines", "wide.xlsx", build_sparse_workbook(directory, "CV", 900_000), "cells"),
        OversizedInput("corpus", "deep.xml", b"<TEI><text>" + b"<p>" * 100_000, "nested over"),
        OversizedInput("lines", "deep.xmi", b'<xmi:XMI xmlns:xmi="x">' + b"<p>" * 100_000, "is not XMI"),
        OversizedInput("rules", "deep.json", b"[" * 100_000, "nested too deeply"),
        OversizedInput("scheme", "deep.toml", b"a = " + b"[" * 100_000, "not a valid scheme"),
        OversizedInput("pattern", "long.cql", b'"a" ' * 100_000, "characters at most"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces memory limits")
def test_oversized_input_is_rejected_within_time_and_memory_limits(blank, tmp_path, write):
    jobs = []
    expected_messages = []
    for case in build_oversized_inputs(tmp_path):
        path = write(case.file_name, case.content)
        jobs.append(f"{case.kind} {path}")
        expected_messages.append(case.expected_message)

    blank.import_files(write("lines.csv", SAMPLE_LINE_TABLE))
    blank.freeze("1")
    blank.add_systems(write("system.txt", SAMPLE_KEY))
    blob = build_zlib_bomb()
    with closing(sqlite3.connect(blank.path)) as connection, connection:
        connection.execute("UPDATE released SET content = ?", [blob])
        connection.execute("UPDATE systems SET answers = ?", [blob])
    jobs += ["release", "system"]
    expected_messages += ["damaged", "damaged"]

    command = [sys.executable, "-c", MEMORY_LIMITED_SCRIPT, blank.path, *jobs]
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    result = subprocess.run(
        command, cwd=REPOSITORY_DIRECTORY, env=environment, capture_output=True, text=True, timeout=100
    )
    assert result.returncode == 0, result.stdout + result.stderr[-1500:]
    for message, expected_message in zip(result.stdout.splitlines(), expected_messages, strict=True):
        assert expected_message in message, result.stdout


@pytest.mark.parametrize(
    ("file_name", "anchor", "repeated_text"),
    [
        ("sketch.txt", "<s", ' a="b"'),
        ("sketch.txt", "went", " "),
        ("sketch.txt", "</coll>", "<coll>"),
        ("sketch.txt", "# Query: bank", " 1"),
        ("sketch.csv", "query,", ","),
        ("kontext.txt", "< bank", " "),
        ("antconc.txt", "to pay", " a"),
        ("columns.txt", "to the\t", "<"),
        ("mnemonics.txt", "money\n", "%1"),
        ("senses.xml", "<sense", ' gloss="x'),
        ("lmf.xml", "<LexicalResource>", "<!--"),
        ("lines.conllu", "", " "),
        ("system.txt", "", " "),
        ("data.noun", "  1", " "),
        ("tei.xml", "</pc>", " "),
    ],
)
def test_reader_does_not_backtrack_on_repeated_text(file_name, anchor, repeated_text, blank, tmp_path):
    sample = SAMPLE_FILES[KIND_BY_FILE_NAME[file_name]][file_name]
    repeat_count = 90_000 // len(repeated_text)
    text = sample.replace(anchor, anchor + repeated_text * repeat_count, 1)
    start_time = time.process_time()
    with suppress(SensetagError):
        load_sample_file(blank, write_sample_file(tmp_path, file_name, text))
    assert time.process_time() - start_time < 3


def test_tag_pattern_with_many_wildcards_does_not_backtrack(write, tmp_path):
    corpus_path = write("c.vrt", f"bank\t{'a' * 60}\tbank\nshut\t{'a' * 60}b\tshut\n")
    tag_pattern = "*a" * 20 + "*b"
    corpus = Corpus.index(corpus_path, tmp_path / "index", columns="word,pos,lemma", tags={tag_pattern: "verb"})
    assert [line.keyword for line in corpus.kwic('[class="v"]').lines] == ["shut"]


def test_sheet_opens_despite_slow_and_invalid_rules(project, monkeypatch):
    monkeypatch.setattr(rulebook, "BASE_RULE_TIMEOUT_SECONDS", 0.1)
    sheet = project.sheet("bank.n", "Ann")
    slow_pattern = '([]?){200} "the" []*'
    with pytest.raises(PatternError, match="takes too long"):
        sheet.add_rule(slow_pattern, "money")
    with pytest.raises(PatternError, match="wildcards at most"):
        sheet.matches(f'"{"(.?){900}" * 10}"')

    for word in ("river", "a", "b"):
        sheet.add_rule(f'"{word}" @[]', "river")
    replacements = [(slow_pattern, '"a" @[]'), ("[", '"b" @[]')]
    with closing(sqlite3.connect(project.path)) as connection, connection:
        connection.executemany("UPDATE rules SET pattern = ? WHERE pattern = ?", replacements)
    valid_report, slow_report, invalid_report = project.sheet("bank.n", "Ann").rule_reports()
    assert valid_report.matches > 0
    assert slow_report.matches == 0
    assert invalid_report.matches == 0
    assert "takes too long" in slow_report.description
    assert invalid_report.description.startswith("Not run")
