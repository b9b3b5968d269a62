"""Untrusted input files cannot load external entities, execute code, or write outside the output directory."""

import json
import os
import re
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pytest

import sensetag
from sensetag import Project, SensetagError
from tests.store.workbook_helpers import build_workbook
from tests.support.nltk_packages import build_line_table, serve_nltk_data
from tests.support.sample_files import (
    AVAILABLE_EXPORT_FORMATS,
    KIND_BY_FILE_NAME,
    SAMPLE_FILES,
    SAMPLE_LINE_TABLE,
    build_zip_archive,
    load_sample_file,
    write_sample_file,
)

PACKAGE_DIRECTORY = Path(sensetag.__file__).parent
XML_FILE_NAMES = [name for name in KIND_BY_FILE_NAME if name.endswith((".xml", ".xmi", ".docx"))]


def build_entity_bomb():
    """Return declarations that expand `&e10;` to 10**10 copies of CANARY."""
    declarations = ['<!ENTITY e0 "CANARY">']
    for level in range(10):
        references = f"&e{level};" * 10
        declarations.append(f'<!ENTITY e{level + 1} "{references}">')
    return "".join(declarations)


def build_doctypes(directory):
    """Return DOCTYPEs that define `&x;` as CANARY: from a file, from the loopback server, or as an entity bomb."""
    text_path = directory / "canary.txt"
    text_path.write_text("CANARY")
    dtd_path = directory / "canary.dtd"
    dtd_path.write_text('<!ENTITY x "CANARY">')
    server_url = os.environ["SENSETAG_NLTK_INDEX"]
    doctypes = []
    for text_url, dtd_url in [(text_path.as_uri(), dtd_path.as_uri()), (server_url, server_url)]:
        doctypes.append(f'<!DOCTYPE a [<!ENTITY x SYSTEM "{text_url}">]>\n')
        doctypes.append(f'<!DOCTYPE a SYSTEM "{dtd_url}">\n')
        doctypes.append(f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{dtd_url}">%p;]>\n')
    doctypes.append(f'<!DOCTYPE a [{build_entity_bomb()}<!ENTITY x "&e10;">]>\n')
    return doctypes


def insert_entity_references(xml, doctype):
    body = re.sub(r"<\?xml.*?>\s*", "", xml)
    return doctype + body.replace("bank", "bank&x;")


def load_file_with_doctype(project, directory, file_name, doctype):
    """Load the sample `file_name` with `doctype` inserted. Return the corpus, if the file is one."""
    if file_name in XML_FILE_NAMES:
        xml = SAMPLE_FILES[KIND_BY_FILE_NAME[file_name]][file_name]
        path = write_sample_file(directory, file_name, insert_entity_references(xml, doctype))
        return load_sample_file(project, path)
    path = directory / file_name
    path.write_bytes(build_workbook(directory, partial(insert_entity_references, doctype=doctype)))
    return load_sample_file(project, path, "lines")


@pytest.mark.parametrize("file_name", [*XML_FILE_NAMES, "w.xlsx"])
def test_xml_readers_do_not_expand_entities(file_name, blank, tmp_path, monkeypatch):
    with serve_nltk_data(monkeypatch) as requests:
        for doctype in build_doctypes(tmp_path):
            with suppress(SensetagError):
                if corpus := load_file_with_doctype(blank, tmp_path, file_name, doctype):
                    assert "CANARY" not in "".join(line.text for line in corpus.kwic("[]").lines)
            assert b"canary" not in blank.path.read_bytes().lower()
    assert not requests


def test_nltk_index_reader_does_not_expand_entities(tmp_path, monkeypatch, write, no_public_data):
    with serve_nltk_data(monkeypatch) as requests:
        for doctype in build_doctypes(tmp_path):
            xml = f'{doctype}<a>&x;<package id="wordnet" size="&x;" url="" checksum=""/></a>'
            monkeypatch.setenv("SENSETAG_NLTK_INDEX", write("index.xml", xml).as_uri())
            with pytest.raises(SensetagError, match="download failed") as exception_info:
                sensetag.download_data()
            assert "CANARY" not in str(exception_info.value)
    assert not requests


def find_modules_matching(pattern):
    return {path.stem for path in PACKAGE_DIRECTORY.rglob("*.py") if re.search(pattern, path.read_text("utf-8"))}


def test_xml_parsing_and_unpickling_are_each_confined_to_one_module():
    xml_pattern = r"(import|from) xml\b|etree\.(\w*Parser|iterparse|parse|fromstring|XML)\b"
    pickle_pattern = r"\b(pickle|marshal|shelve|joblib|dill)\b|\b(np|numpy|nltk\.data)\.load\b"
    assert find_modules_matching(xml_pattern) == {"xml_files"}
    # It only unpickles messages from sensetag's own processes.
    assert find_modules_matching(pickle_pattern) == {"workers"}


@pytest.mark.parametrize("name_template", ["../../up", "C:..\\..\\up", "{root}/up"])
def test_names_cannot_cause_path_traversal(name_template, tmp_path, write):
    name = name_template.format(root=tmp_path)
    project_directory = tmp_path / "a/b/c"
    project_path = project_directory / "p.sensetag"
    output_directory = project_directory / "out"
    rows = [f"{name}.n,{index},at,it,now {index},{name},{name}{index // 6}" for index in range(8)]
    members = {f"{tmp_path}/up.csv": build_line_table(*rows), "../../up.csv": SAMPLE_LINE_TABLE}
    archive_path = write("a/b/c/in.zip", build_zip_archive(members))
    with Project.new(project_path) as project:
        project.import_files(archive_path)
    with closing(sqlite3.connect(project_path)) as connection, connection:
        connection.execute("UPDATE settings SET value = ? WHERE key = 'name'", [json.dumps(name)])

    with Project(project_path) as project:
        release_name = project.freeze(name[-30:]).name
        for export_format in AVAILABLE_EXPORT_FORMATS:
            project.export(export_format, output_directory, release=release_name, raw=True)
        project.pack(name, output_directory / project.pack_name(name))

    paths = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parent for path in paths} == {project_directory, output_directory}
    assert {path.name for path in paths if path.parent == project_directory} == {"in.zip", "p.sensetag"}
    assert not [path for path in paths if re.search(r"[\\:]", path.name)]
