"""What a released format stores: its SQL and rows, and the index, rule and scheme files."""

import hashlib
import itertools
import json
import zipfile
from collections import Counter
from contextlib import closing

import pytest
from sqlite_utils import Database

from sensetag import Corpus, Grid, LineDraw, Project, Scheme
from sensetag.records.desk import CursorState
from sensetag.store.schema import SCHEMA_VERSION, migrations
from tests.compatibility.stored_snapshots import assert_matches_snapshot, dump_schema, query_database
from tests.compatibility.test_released import FIXTURE_DIRECTORY, RELEASED_FORMATS, extract_fixture
from tests.store.sql_helpers import execute_statements

BANK = "bank.n"
DICTIONARY = """lemma,id,gloss,examples,synonyms,parent
bank.n,money,"a café's ""lender""\",my bank|a big bank,lender|depository,
bank.n,branch,its building,,,money
bank.n,river,sloping land,the far bank,,
bank.n,store,a reserve,,,
crane.n,bird,a wader,,,
crane.n,hoist,a machine,,,
"""
MODIFIERS = ("river", "savings", "naïve", "muddy", "blood", "central")


def write_file(path, text):
    path.write_bytes(text.encode())
    return path


def build_vertical_corpus():
    phrases = [(modifier, "bank") for modifier in MODIFIERS]
    phrases += [("tall", "crane"), ("grey", "crane")]
    rows = []
    for genre in ("news", "café"):
        rows.append(f'<doc id="{genre} 1" genre="{genre}">')
        for modifier, noun in phrases:
            tokens = ["The\tDT\tthe", f"{modifier}\tJJ\t{modifier}", f"{noun}\tNN\t{noun}", f"{genre}\tXY\t{genre}"]
            rows += ["<s>", *tokens, ".\t.\t.", "</s>"]
        rows.append("</doc>")
    return "\n".join(rows) + "\n"


def create_project(directory):
    vertical = write_file(directory / "corpus.vrt", build_vertical_corpus())
    Corpus.index(vertical, directory / "corpus.index", columns="word,pos,lemma", tags={"XY": "other"}, language="de")
    dictionary = write_file(directory / "senses.csv", DICTIONARY)
    return Project.new(directory / "lead.sensetag", directory / "corpus.index", dictionary)


def draw_sample(project, directory):
    grid = Grid(word_class="n", frequency=(1,), polysemy=(), quotas=((1, 1),), lines=((8, 2),))
    draw = LineDraw(where=(("genre", "news"), ("genre", "café")), spread="genre", skip_duplicates=True, reserves=0.25)
    project.sample(7, Scheme(grids=(grid,), draw=draw))
    project.pin("crane.n", "it is short")
    project.save_scheme(directory / "scheme.toml")


def add_rules(project, directory):
    sheet = project.sheet(BANK, "Bo")
    sheet.add_rule('"river|naïve" @[]', "river")
    sheet.add_rule('[pos="JJ"] @[]', "branch")
    sheet.edit_rule(2, enabled=False)
    project.export_rules(directory / "rules.json", "Bo")


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("project").resolve()
    with create_project(directory) as project:
        draw_sample(project, directory)
        add_rules(project, directory)
    return directory


def read_released_rows(path, columns_by_table):
    """Return the rows of each table, without the setting that every write replaces."""
    rows_by_table = {}
    for table, columns in columns_by_table.items():
        rows_by_table[table] = Counter(query_database(path, f"SELECT {', '.join(columns)} FROM {table}"))
    rows_by_table["settings"] = {row for row in rows_by_table["settings"] if row[0] != "writer"}
    return rows_by_table


@pytest.mark.parametrize(
    ("archive_name", "file_name"),
    [
        *itertools.product([f"format-{format}.zip" for format in RELEASED_FORMATS], ["t", "pack"]),
        *itertools.product(["histories-0.2.0.zip"], ["lead", "office", "ann-1", "ann-2", "bo", "labels-revised"]),
    ],
)
def test_upgrade_keeps_rows_of_every_released_column(archive_name, file_name, tmp_path):
    with zipfile.ZipFile(FIXTURE_DIRECTORY / archive_name) as archive:
        path = archive.extract(f"{file_name}.sensetag", tmp_path)
    columns_by_table = {}
    for (table,) in query_database(path, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*'"):
        columns_by_table[table] = [row[1] for row in query_database(path, f"PRAGMA table_info({table})")]
    released_rows = read_released_rows(path, columns_by_table)
    with Project(path) as project:
        project.upgrade()
        assert project.check() == []
    assert query_database(path, "PRAGMA user_version") == [(SCHEMA_VERSION,)]
    assert read_released_rows(path, columns_by_table) == released_rows


def test_saved_cursor_state_and_page_are_readable(tmp_path):
    """The rows are as 0.2.0 wrote them."""
    extract_fixture(2, tmp_path)
    path = tmp_path / "t.sensetag"
    [(line_id,)] = query_database(path, "SELECT id FROM lines WHERE lemma = 'bank.n' AND rank = 12")
    cursor_json = json.dumps({"lemma": BANK, "line": line_id, "order": "L1", "pages": True})
    page_json = json.dumps({line_id: ["river", "suggestion", "", 0.9, False, False]})
    execute_statements(path, f"INSERT INTO places VALUES ('Cyril', '{cursor_json}')")
    execute_statements(path, f"INSERT INTO pages VALUES ('Ann', '{BANK}', '{page_json}')")
    with Project(path) as project:
        assert project.load_cursor_state("Cyril") == CursorState(lemma=BANK, line=line_id, order="L1", pages=True)
        project.accept_page(BANK, "Ann")
        [tag] = [row.tag for row in project.lines(BANK, "Ann") if row.line.id == line_id]
    assert (tag.senses, tag.origin) == (("river",), "suggestion")


def test_rows_from_frequency_list_and_sense_map_match_release(tmp_path):
    frequencies = write_file(tmp_path / "counts.csv", "lemma,class,frequency\nbank,n,1200\ncrane,n,30\n")
    polysemy = write_file(tmp_path / "polysemy.csv", "lemma,senses\nbank.n,4\ncrane.n,2\n")
    axis = write_file(tmp_path / "axis.csv", "lemma,register\nbank.n,formal\ncrane.n,plain\n")
    instances = write_file(
        tmp_path / "sample.xml",
        '<corpus><lexelt item="bank.n"><instance id="bank.1" docsrc="d"><answer senseid="branch"/>'
        "<context>The <head>bank</head> shut.</context></instance></lexelt></corpus>",
    )
    sense_map = write_file(tmp_path / "sample.sensemap", "branch 2 money\n")
    with Project.new(tmp_path / "list.sensetag", frequencies=frequencies, polysemy=polysemy, axis=axis) as project:
        project.import_files([instances, sense_map], "Ann")
    rows = query_database(
        project.path, "SELECT * FROM settings WHERE key NOT IN ('id', 'lexicon', 'writer', 'created')"
    )
    rows += query_database(project.path, "SELECT * FROM facts")
    assert_matches_snapshot("frequency_list_rows", "".join(f"{row}\n" for row in rows))


def test_released_migrations_match_release(tmp_path):
    path = tmp_path / "format-2.sensetag"
    with closing(Database(path)) as db:
        migrations.apply(db, stop_before="format_3")
    assert_matches_snapshot("format_2_schema", dump_schema(path))
    assert query_database(path, "PRAGMA user_version") == [(2,)]
    assert query_database(path, "PRAGMA application_id") == [(0x536E7354,)]


def test_scheme_file_matches_release(project_directory):
    assert_matches_snapshot("scheme_file", (project_directory / "scheme.toml").read_text("utf-8"))


def test_rule_file_only_adds_glosses_to_release(project_directory):
    lines = (project_directory / "rules.json").read_text("utf-8").splitlines(keepends=True)
    gloss_lines = ['      "gloss": "sloping land",\n', '      "gloss": "its building",\n']
    assert [line for line in lines if '"gloss"' in line] == gloss_lines
    assert_matches_snapshot("rule_file", "".join(line for line in lines if line not in gloss_lines))


def test_index_matches_release(project_directory):
    """An Arrow file is compared by its values, because its bytes depend on the version of Arrow."""
    import pyarrow as pa

    directory = project_directory / "corpus.index"
    manifest = json.loads((directory / "sensetag-index.json").read_text("utf-8"))
    file_names = list(manifest.pop("files"))
    # Format 2 only adds a key, and files that this corpus does not need.
    assert (manifest["format"], manifest.pop("name_tags")) == (2, [])
    manifest["format"] = 1
    output_lines = [json.dumps(manifest)]
    for file_name in file_names:
        content = (directory / file_name).read_bytes()
        if file_name.endswith(".arrow"):
            table = pa.ipc.open_file(content).read_all()
            output_lines.append(f"{file_name} {table.schema.types[0]} {table.to_pydict()}")
        else:
            output_lines.append(f"{file_name} {hashlib.sha256(content).hexdigest()[:16]}")
    assert_matches_snapshot("index", "\n".join(output_lines) + "\n")
