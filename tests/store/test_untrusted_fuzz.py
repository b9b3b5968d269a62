"""Mutated input files are accepted or rejected within a time limit.

SENSETAG_FUZZ sets the number of mutations per file. SENSETAG_FUZZ_SEED selects a different set of mutations.
"""

import gzip
import json
import lzma
import os
import random
import re
import shutil
import time
from contextlib import suppress

import pytest

from sensetag import Corpus, Project, SensetagError
from tests.store.workbook_helpers import WORKSHEET_NAME, read_archive_members
from tests.support.sample_files import (
    AVAILABLE_EXPORT_FORMATS,
    KIND_BY_FILE_NAME,
    SAMPLE_FILES,
    SAMPLE_LINE_TABLE,
    build_zip_archive,
    load_sample_file,
    write_sample_file,
)

MUTATION_COUNT = int(os.environ.get("SENSETAG_FUZZ", 2))
SEED = os.environ.get("SENSETAG_FUZZ_SEED", "")
MAX_CPU_SECONDS = 4
REPETITION_LENGTH = 40_000
SPECIAL_CHARACTERS = "\0\t\n\r\x0b\x1c\x1f\x85\xa0\u2028\ufeff\uffff\ud800😀İ²٣ \"'<>&|,;=/\\.*%#@_-"


def build_escape_sequences():
    """Return the JSON, XML and XLSX escapes of separators and of a lone surrogate."""
    sequences = []
    for code_point in map(ord, "\0\t\n\x1f\u2028\ud800"):
        sequences += [f"\\u{code_point:04x}", f"&#{code_point};", f"_x{code_point:04X}_"]
    return sequences


EDGE_CASE_VALUES = [
    *SPECIAL_CHARACTERS,
    *build_escape_sequences(),
    *("", "", "-1", "0", "1e999", "nan", "9" * 20, "9" * 5000, f"&#{'9' * 5000};", "null", "[]", "{}", "true", "../x"),
    *("U", "not-this-lemma", "hex", "utf-7", "[" * 3000, "<a>" * 300),
]
REPEATED_TEXTS = [
    " ",
    "\t",
    "<",
    "<!--",
    "[",
    '"',
    ",",
    ".",
    "1",
    "a",
    "a ",
    "%1",
    "*a",
    ' a="b"',
    "<coll>",
    " 1",
    "/",
    "&",
]


def get_sample_text(file_name):
    return SAMPLE_FILES[KIND_BY_FILE_NAME[file_name]][file_name]


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    """A directory with an index and a project, which each attempt copies."""
    directory = tmp_path_factory.mktemp("template")
    corpus_path = write_sample_file(directory, "c.vrt", SAMPLE_FILES["corpus"]["c.vrt"])
    frequencies_path = write_sample_file(directory, "f.csv", SAMPLE_FILES["frequencies"]["f.csv"])
    polysemy_path = write_sample_file(directory, "p.csv", SAMPLE_FILES["polysemy"]["p.csv"])
    lines_path = write_sample_file(directory, "lines.csv", SAMPLE_LINE_TABLE)
    Corpus.index(corpus_path, directory / "index")
    with Project.new(directory / "p.sensetag", frequencies=frequencies_path) as project:
        project.attach(polysemy=polysemy_path)
        project.import_files(lines_path)
    return directory


def choose_token_index(tokens, rng):
    """Return a random index into `tokens`, biased towards words."""
    if rng.random() < 0.6:
        word_indices = [index for index, token in enumerate(tokens) if token.isalnum()]
        return rng.choice(word_indices or [0])
    return rng.randrange(len(tokens) + 1)


def mutate_tokens(tokens, rng):
    """Apply one random mutation to `tokens`, in place."""
    index = choose_token_index(tokens, rng)
    span_length = rng.randint(1, 12)
    match rng.randrange(8):
        case 0 | 1 | 2:  # Insert a value inside a token.
            token = tokens[index] if index < len(tokens) else ""
            tokens[index : index + 1] = [token[:1], rng.choice(EDGE_CASE_VALUES), token[1:]]
        case 3 | 4:  # Replace a token.
            tokens[index : index + 1] = [rng.choice(EDGE_CASE_VALUES)]
        case 5:  # Delete a token, a span or the remainder.
            stop = rng.choice((index + 1, index + span_length, None))
            del tokens[index:stop]
        case 6:  # Duplicate a span.
            source_index = rng.randrange(len(tokens) + 1)
            tokens[index:index] = tokens[source_index : source_index + span_length]
        case 7:  # Insert a long repetition.
            span_text = "".join(tokens[index : index + span_length]) or " "
            repeated_text = rng.choice([*REPEATED_TEXTS, span_text])
            tokens.insert(index, repeated_text * (REPETITION_LENGTH // len(repeated_text)))


def mutate_text(text, rng):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(rng.choice((1, 1, 2, 3))):
        mutate_tokens(tokens, rng)
    return "".join(tokens)


def mutate_bytes(content, rng):
    mutated_content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        value = rng.choice((0, 1, 255, rng.randrange(256)))
        offset = rng.randrange(len(mutated_content))
        mutated_content[offset] = value
    return bytes(mutated_content)


def mutate_workbook_member(path, rng):
    members = read_archive_members(path)
    member_name = rng.choice([WORKSHEET_NAME, *members])
    members[member_name] = mutate_text(members[member_name], rng)
    return build_zip_archive({name: text.encode(errors="replace") for name, text in members.items()})


def read_stored_files(directory):
    paths = [directory / "p.sensetag", *(directory / "index").iterdir()]
    return {path: path.read_bytes() for path in paths}


def assert_lines_are_consistent(project, corpus):
    if corpus:
        corpus.frequencies()
        corpus.fields()
        lines = corpus.kwic("[]", 5).lines
    else:
        lines = []
        for lemma_progress in project.status():
            lines += [row.line for row in project.lines(lemma_progress.lemma, "Ann")]
    for line in lines:
        assert len(line.words) == len(line.tags) == len(line.lemmas)
        assert line.keyword in line.get_sentence_text()


def run_dependent_operations(project, kind, output_directory, export_formats):
    """Run the operations that read what an input file of this `kind` stored."""
    if kind in ("lines", "concordance", "dictionary"):
        for export_format in export_formats:
            try:
                project.export(export_format, output_directory, policy="union")
            except SensetagError as error:
                assert re.search("no pairs|characters of a cell", str(error))
    with suppress(SensetagError):
        if kind == "answers":
            project.score()
        elif kind in ("frequencies", "polysemy", "axis", "scheme"):
            project.grid()


@pytest.fixture
def try_load_file(template_directory, tmp_path):
    """A function that loads a file into a fresh project, checks the result, and returns whether it was accepted."""
    directory = tmp_path / "attempt"

    def load_and_check(file_name, content, export_formats=()):
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree(template_directory, directory)
        path = write_sample_file(directory, file_name, content)
        kind = KIND_BY_FILE_NAME.get(file_name, "lines")
        files_before = read_stored_files(directory)
        project = Project(directory / "p.sensetag")
        start_time = time.process_time()
        try:
            corpus = load_sample_file(project, path, kind)
        except SensetagError:
            assert read_stored_files(directory) == files_before
            return False
        else:
            assert_lines_are_consistent(project, corpus)
            run_dependent_operations(project, kind, directory / "out", export_formats)
            return True
        finally:
            project.close(back_up=False)
            assert time.process_time() - start_time < MAX_CPU_SECONDS, "too slow"

    return load_and_check


@pytest.mark.parametrize("file_name", KIND_BY_FILE_NAME)
def test_mutated_text_file_is_accepted_or_rejected(try_load_file, file_name, subtests, no_public_data):
    sample = get_sample_text(file_name)
    assert try_load_file(file_name, sample)
    for mutation_index in range(MUTATION_COUNT):
        text = mutate_text(sample, random.Random(f"{SEED}{file_name}{mutation_index}"))
        abbreviated_text = re.sub(r"(.{1,60}?)\1{20,}", r"\1…", ascii(text))
        with subtests.test(abbreviated_text):
            try_load_file(file_name, text, AVAILABLE_EXPORT_FORMATS)


def write_binary_samples(template_directory, directory):
    """Write a line table to `directory` in each binary format, with the stem `p`."""
    project_directory = shutil.copytree(template_directory, directory / "source")
    with Project(project_directory / "p.sensetag") as project:
        for export_format in ("xlsx", "parquet"):
            project.export(export_format, directory)
    (directory / "p.zip").write_bytes(build_zip_archive({"p.csv": SAMPLE_LINE_TABLE}))
    (directory / "p.csv.gz").write_bytes(gzip.compress(SAMPLE_LINE_TABLE.encode(), mtime=0))
    (directory / "p.csv.xz").write_bytes(lzma.compress(SAMPLE_LINE_TABLE.encode()))


@pytest.mark.parametrize("file_name", ["p.xlsx", "p.parquet", "p.zip", "p.csv.gz", "p.csv.xz"])
def test_mutated_binary_file_is_accepted_or_rejected(try_load_file, template_directory, tmp_path, file_name, subtests):
    write_binary_samples(template_directory, tmp_path)
    sample_path = tmp_path / file_name
    for mutation_index in range(MUTATION_COUNT):
        rng = random.Random(f"{SEED}{file_name}{mutation_index}")
        if file_name == "p.xlsx" and mutation_index % 2:
            content = mutate_workbook_member(sample_path, rng)
        else:
            content = mutate_bytes(sample_path.read_bytes(), rng)
        with subtests.test(str(mutation_index)):
            try_load_file(file_name, content, ["jsonl"])


def build_line_record(index, value):
    """Return a JSON Lines record that has `value` in every text field."""
    return {
        "id": f"{index}{value}",
        "lemma": f"{value}.n",
        "document": value,
        "text": f"{value} {value} {value}",
        "start": len(value) + 1,
        "end": 2 * len(value) + 1,
        "metadata": {value: value},
        "labels": [{"annotator": value, "senses": [value]}],
    }


def test_special_characters_in_any_field_are_listed_and_exported(try_load_file):
    values = [f"a{character}b" for character in SPECIAL_CHARACTERS.replace("\ud800", "")]
    values += ["a\0\t\n\x1f\u2028", "é" * 10_000]
    json_lines = [json.dumps(build_line_record(index, value)) for index, value in enumerate(values)]
    assert try_load_file("lines.jsonl", "\n".join(json_lines), AVAILABLE_EXPORT_FORMATS)


@pytest.mark.parametrize(
    ("file_name", "encoded_nul"), [("lines.csv", "\0"), ("lines.conllu", "\0"), ("unified.xml", "_x0000_")]
)
def test_nul_in_ids_is_listed_and_exported(try_load_file, file_name, encoded_nul):
    id_suffix_pattern = r"(?<=b\.)1|(?<=d\.s)\.t|(?<=id = d)1|(?<=mon)ey"
    text = re.sub(id_suffix_pattern, f"{encoded_nul}1", SAMPLE_FILES["lines"][file_name])
    assert try_load_file(file_name, text, AVAILABLE_EXPORT_FORMATS)


@pytest.mark.parametrize("file_name", ["lines.jsonl", "kontext.jsonl", "system.jsonl", "r.json"])
def test_lone_surrogate_in_json_is_rejected(try_load_file, file_name):
    text = re.sub("money|now", r"\\ud800", get_sample_text(file_name))
    assert not try_load_file(file_name, text)
