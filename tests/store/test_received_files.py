"""A received project file is only data: none of its SQL is executed, and none of its paths is followed."""

import json
import random
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest

import sensetag
from sensetag import Project, SensetagError
from sensetag.files import trusted_paths
from sensetag.formats import encoder
from sensetag.store import settings, sqlite_files
from sensetag.suggestions import line_encoding
from tests.compatibility.test_released import extract_fixture
from tests.store.sql_helpers import build_setting_statement, execute_statements
from tests.support.teams import BANK, dump_merge_tables, get_senses_by_line, list_line_ids

REPAIRABLE_STATEMENTS = {
    "trigger": ["CREATE TRIGGER t AFTER INSERT ON settings BEGIN SELECT canary(1); DELETE FROM tags; END"],
    "trigger with a quoted name": ['CREATE TRIGGER "a""; b" BEFORE INSERT ON judgements BEGIN SELECT canary(1); END'],
    "migration trigger": ["CREATE TRIGGER t AFTER INSERT ON _sqlite_migrations BEGIN DELETE FROM tags; END"],
    "view": ["CREATE VIEW v AS SELECT canary(1)"],
    "view that shadows a function": ["CREATE VIEW JSON_each AS SELECT canary(1) AS value"],
    "index": ["CREATE INDEX i ON judgements (canary(note))", "CREATE UNIQUE INDEX u ON lines (lemma, rank, start)"],
    "plain table": ["CREATE TABLE extra (x VARCHAR(9))", "INSERT INTO extra VALUES ('a')"],
}
REJECTED_STATEMENTS = {
    "view instead of a table": [
        "ALTER TABLE rules RENAME TO r",
        "CREATE VIEW rules AS SELECT * FROM r WHERE canary(1)",
    ],
    "view instead of settings": ["DROP TABLE settings", "CREATE VIEW settings AS SELECT 'id' key, canary(1) value"],
    "added column": ["ALTER TABLE judgements ADD COLUMN x"],
    "generated column": ["ALTER TABLE tags ADD COLUMN x AS (canary(line))"],
    "missing table": ["DROP TABLE history"],
    "virtual table": ["CREATE VIRTUAL TABLE v USING fts5(x)"],
    "virtual table instead of a table": [
        "DROP TABLE places",
        "CREATE VIRTUAL TABLE places USING fts5(annotator, place)",
    ],
    "table with a check": ["CREATE TABLE extra (x CHECK (canary(x)))", "INSERT INTO extra VALUES (1)"],
    "table that shadows a function": ["CREATE TABLE json_each (value)"],
    "setting that is not JSON": ["UPDATE settings SET value = '{' WHERE key = 'owner'"],
    "deeply nested setting": [f"UPDATE settings SET value = '{'[' * 99999}' WHERE key = 'plan'"],
    "setting that is not text": ["UPDATE settings SET value = CAST(x'ff' AS TEXT) WHERE key = 'name'"],
}
INVALID_SETTINGS = {
    "owner": ["Ann"],
    "issue": "9",
    "guidelines": {},
    "plan": {"annotators": "Ann"},
    "proposals": {"run": "x"},
    "dictionary": {"name": 1},
    "corpus": "/",
    "tag_classes": [1],
}
REJECTED_STATEMENTS |= {
    f"invalid {key}": [build_setting_statement(key, value)] for key, value in INVALID_SETTINGS.items()
}


@pytest.fixture
def canary_function(monkeypatch):
    """Fail the test if a file's schema calls the SQL function `canary`. SQLite's own guard is disabled."""
    calls = []
    connect_database = sqlite_files.connect_database

    def connect_with_canary(*arguments):
        db = connect_database(*arguments)
        db.execute("PRAGMA trusted_schema = ON")
        db.conn.create_function("canary", 1, calls.append, deterministic=True)
        return db

    monkeypatch.setattr(sqlite_files, "connect_database", connect_with_canary)
    yield
    assert calls == []


@pytest.fixture
def create_altered_pack(tmp_path, canary_function):
    """A function that runs statements on a released pack, and returns the paths of the lead's file and the pack."""

    def create_pack(statements, schema_version=2):
        extract_fixture(schema_version, tmp_path)
        pack_path = tmp_path / "pack.sensetag"
        with closing(sqlite3.connect(pack_path, isolation_level=None)) as connection:
            connection.create_function("canary", 1, lambda _: 1, deterministic=True)
            for statement in statements:
                connection.execute(statement)
        return tmp_path / "t.sensetag", pack_path

    return create_pack


@pytest.mark.parametrize("schema_version", [1, 2])
def test_pack_merges_and_opens_without_executing_extra_schema_objects(schema_version, create_altered_pack):
    statements = []
    for index, group in enumerate(REPAIRABLE_STATEMENTS.values()):
        # Give each trigger a unique name.
        statements += [statement.replace(" t ", f" t{index} ") for statement in group]
    lead_path, pack_path = create_altered_pack(statements, schema_version)
    original_bytes = pack_path.read_bytes()
    with Project(lead_path) as project:
        assert project.merge(pack_path).tags == 1
        assert sensetag.check(pack_path) == []
        assert pack_path.read_bytes() == original_bytes
        with Project(pack_path) as pack:
            senses_before = get_senses_by_line(pack)
            line_id = list_line_ids(pack)[9]
            pack.tag(line_id, "U", "Ann")
            assert len(senses_before) > 4
            assert get_senses_by_line(pack) == {**senses_before, line_id: ("U",)}
            assert pack.check() == []
    assert sensetag.backups(pack_path)[-1].occasion == "upgrade"
    with closing(sqlite3.connect(pack_path)) as connection:
        assert connection.execute("SELECT x FROM extra").fetchall() == [("a",)]


@pytest.mark.parametrize("alteration", REJECTED_STATEMENTS)
def test_altered_pack_is_rejected_and_unchanged(alteration, create_altered_pack):
    lead_path, pack_path = create_altered_pack(REJECTED_STATEMENTS[alteration])
    original_bytes = pack_path.read_bytes()
    with Project(lead_path) as project, pytest.raises(SensetagError, match=r"pack\.sensetag: .*Nothing was merged"):
        project.merge(pack_path)
    with pytest.raises(SensetagError, match=r"pack\.sensetag: .*(damaged|more than data)"):
        Project(pack_path)
    assert pack_path.read_bytes() == original_bytes


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE judgements SET senses = x'00'",
        "UPDATE lines SET last_sentence = 1e15",
        "UPDATE documents SET metadata = '[' || number",
        "UPDATE rules SET version = 'x'",
        "UPDATE senses SET gloss = CAST(x'ff' AS TEXT)",
    ],
)
def test_merge_rejects_invalid_column_values(statement, create_altered_pack):
    add_rule_sql = "INSERT INTO rules VALUES ('r', 'bank.n', 'Ann', '[]', 'money', 1, 0, 0)"
    add_line_sql = "UPDATE lines SET id = 'new' WHERE lemma = 'bank.n' AND rank = 9"
    lead_path, pack_path = create_altered_pack([add_rule_sql, add_line_sql, statement])
    with Project(lead_path) as project:
        tables_before = dump_merge_tables(project)
        with pytest.raises(SensetagError, match=r"pack\.sensetag: is damaged"):
            project.merge(pack_path)
        assert dump_merge_tables(project) == tables_before


def test_trigger_added_to_open_file_is_not_executed(project):
    line_id = list_line_ids(project)[0]
    execute_statements(project.path, "CREATE TRIGGER t AFTER INSERT ON judgements BEGIN DELETE FROM tags; END")
    with pytest.raises(SensetagError, match="open it again"):
        project.tag(line_id, "money", "Ann")
    with Project(project.path) as reopened:
        reopened.tag(line_id, "money", "Ann")
        assert reopened.check() == []


def test_paths_in_pack_settings_are_not_followed(create_altered_pack, tmp_path, monkeypatch):
    accessed_paths = []

    def record_access(directory):
        accessed_paths.append(directory)
        return directory

    monkeypatch.setattr(encoder, "is_encoder_installed", lambda: True)
    monkeypatch.setattr(encoder, "find_onnx_file", record_access)
    monkeypatch.setattr(line_encoding, "_load_encoder", accessed_paths.append)
    model_path = str(tmp_path / "model")
    values_by_key = {
        "corpus": {"name": "t", "places": ["t.index"], "tokens": 1, "fingerprint": ""},
        "dictionary": {"name": "d", "version": "1", "wordnet": str(tmp_path), "notes": []},
        "proposals": {"encoder": model_path},
        "issue": 99,
    }
    statements = [build_setting_statement(key, value) for key, value in values_by_key.items()]
    lead_path, pack_path = create_altered_pack(statements)
    clean_pack_path = tmp_path / "clean.sensetag"
    with Project(lead_path) as project:
        project.pack("Ann", clean_pack_path)

    for path in (lead_path, clean_pack_path, pack_path):
        with Project(path) as project:
            if path != pack_path:
                project.merge(pack_path)
            assert project.lines(BANK, "Ann")
            assert project.info().dictionary.wordnet == ""
            assert bool(project.info().corpus) == (path == lead_path)
    assert accessed_paths == []
    with Project(pack_path) as project:
        project.set_proposals(encoder=model_path)
        assert project.sheet(BANK, "Ann").proposal_provider.needs_encoding


def test_pack_with_corrupt_byte_is_merged_or_rejected(create_altered_pack):
    lead_path, pack_path = create_altered_pack([])
    content = pack_path.read_bytes()
    header_offsets = [*range(16, 60, 4), 47]
    schema_offset = content.index(b"TABLE judgements")
    random_offsets = random.Random(1).sample(range(len(content)), 25)
    rejected_count = 0
    with Project(lead_path) as project:
        for offset in [*header_offsets, schema_offset, *random_offsets]:
            pack_path.write_bytes(content[:offset] + b"\xfe" + content[offset + 1 :])
            try:
                project.merge(pack_path, preview=True)
            except SensetagError as error:
                assert str(error).startswith(str(pack_path))
                rejected_count += 1
    assert rejected_count >= 3


def test_line_with_excessive_sentence_range_is_rejected_on_read(project, tmp_path):
    pack_path = tmp_path / "pack.sensetag"
    project.pack("Ann", pack_path)
    execute_statements(pack_path, "UPDATE lines SET last_sentence = 1e15")
    with Project(pack_path) as pack, pytest.raises(SensetagError, match="damaged"):
        pack.sheet(BANK, "Ann")


@pytest.mark.parametrize("file_name", ["t.sensetag", "pack.sensetag"])
@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE lines SET last_sentence = 1e15",
        "UPDATE history SET senses = '['",
        "UPDATE history SET senses = '[[[1]], []]'",
        "UPDATE history SET senses = '[[], [[[], 0, [], [], 0, 0, 0, 0, 0]]]'",
    ],
)
def test_old_file_with_invalid_values_is_rejected_and_unchanged(statement, file_name, tmp_path):
    extract_fixture(2, tmp_path)
    path = tmp_path / file_name
    execute_statements(path, statement)
    original_bytes = path.read_bytes()
    with pytest.raises(SensetagError, match="is damaged, and cannot be upgraded"):
        Project(path)
    assert path.read_bytes() == original_bytes


def format_as_unc_path(path):
    """Double the leading slash. On POSIX the result is still the local path, so no test reaches a network."""
    return f"/{path}"


def set_source_paths(project, index_path, wordnet_path):
    with project._workspace.write_transaction() as db:
        corpus = settings.CORPUS.get_value(db)
        settings.CORPUS.set_value(db, replace(corpus, paths=(index_path,)))
        dictionary = settings.DICTIONARY.get_value(db)
        settings.DICTIONARY.set_value(db, replace(dictionary, wordnet=wordnet_path))


@pytest.mark.skipif(sys.platform == "win32", reason="the paths would name real hosts")
def test_untrusted_network_path_is_not_opened(project, write):
    index_path = format_as_unc_path(project.corpus().path.resolve())
    wordnet_path = write("w.tab", "# W\teng\n00000001-n\tlemma\tzebra\n00000001-n\teng:def\t0\tstriped\n")
    set_source_paths(project, index_path, format_as_unc_path(wordnet_path))
    with pytest.raises(SensetagError, match=r"network.*attach"):
        project.corpus()
    with pytest.raises(SensetagError, match=r"network.*attach"):
        project.senses("zebra.n")
    trusted_paths.mark_path_trusted(index_path)
    assert project.corpus().token_count


def test_index_manifest_with_external_path_is_rejected(project, write):
    manifest_path = project.corpus().path / "sensetag-index.json"
    external_path = write("outside", "x")
    manifest = json.loads(manifest_path.read_text())
    manifest["files"][str(external_path)] = 1
    manifest_path.write_text(json.dumps(manifest))
    with pytest.raises(SensetagError, match="damaged"):
        project.corpus()
