"""Each zip in `released` holds a project, its index and a pack as one release wrote them, from the tutorial's
model-written texts, with what that release read from them. `tools/release_fixture.py` makes the present format's."""

import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

import sensetag
from sensetag import LEAD, Project
from sensetag.store.schema import SCHEMA_VERSION

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "released"
RELEASE = "1.0"
RELEASED_FORMATS = (1, 2)
"""A later format is a draft, which may change in place. On its release, add it here and write its fixture."""
DESCRIPTION_SUFFIXES = (".card.md", ".manifest.json")
"""The files that describe an export. Unlike its records, they may change between releases."""
TEXT_FORMATS = ("senseval", "unified", "jsonl", "csv", "conllu", "wic")


def read_project_summary(project):
    sheets = {name: project.sheet("bank.n", name) for name in ("Ann", "Bo", LEAD)}
    summary = {
        "tags": {
            name: {row.line.id: [row.tag.senses, row.tag.origin, row.tag.note] for row in sheet.rows() if any(row.tag)}
            for name, sheet in sheets.items()
        },
        "text": sheets["Ann"].lines[0].words,
        "conflicts": {
            line_id: sorted(conflicting_senses) for line_id, conflicting_senses in sheets["Ann"].conflicts.items()
        },
        "rules": [[rule.pattern, rule.sense] for rule in sheets["Bo"].rules],
        "senses": [[sense.id, sense.gloss, sense.status] for sense, _ in project.revise("bank.n").senses()],
        "guidelines": project.guidelines("bank.n"),
        "workloads": project.team().workloads,
        "gold": asdict(project.gold_counts()),
        "rounds": len(project.rounds()),
    }
    return json.loads(json.dumps(summary))


def read_format_2_summary(project, output_directory):
    for format in TEXT_FORMATS:
        project.export(format, output_directory / format, release=RELEASE)
    [parsed] = [row.line for row in project.lines("bank.n") if row.line.document.id == "parsed"]
    summary = {
        "exports": {
            path.relative_to(output_directory).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(output_directory.glob("*/*"))
        },
        "systems": {system.name: system.recall for system in project.score(release=RELEASE).systems},
        "dependencies": parsed.sentences[0].list_dependencies(),
    }
    return json.loads(json.dumps(summary))


def extract_fixture(format, directory):
    with zipfile.ZipFile(FIXTURE_DIRECTORY / f"format-{format}.zip") as archive:
        archive.extractall(directory)
    return json.loads((directory / "expected.json").read_text())


def read_schema_version(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def assert_summary_equals(project, expected):
    """Compare only the keys in `expected`, because later releases add counts."""
    summary = read_project_summary(project)
    summary["gold"] = {name: summary["gold"][name] for name in expected["gold"]}
    assert summary == {name: expected[name] for name in summary}


def test_only_released_formats_have_fixtures():
    fixture_names = {path.name for path in FIXTURE_DIRECTORY.glob("format-*.zip")}
    assert fixture_names == {f"format-{format}.zip" for format in RELEASED_FORMATS}
    assert SCHEMA_VERSION - max(RELEASED_FORMATS) in (0, 1)


@pytest.mark.parametrize("format", RELEASED_FORMATS)
def test_released_files_open_whole(format, tmp_path):
    expected = extract_fixture(format, tmp_path)
    pack = (tmp_path / "pack.sensetag").read_bytes()
    with Project(tmp_path / "t.sensetag") as project:
        assert_summary_equals(project, expected)
        assert project.undo(LEAD).label == "merge two senses"
        assert project.merge(tmp_path / "pack.sensetag", preview=True).tags == 1
        assert project.merge(tmp_path / "pack.sensetag").tags == 1
        assert len(project.corpus().kwic('[lemma="bank"]').lines) == 20
        if format >= 2:
            summary = read_format_2_summary(project, tmp_path / "exports")
            assert summary["exports"].keys() == expected["exports"].keys()
            for checksums in (summary["exports"], expected["exports"]):
                for name in [name for name in checksums if name.endswith(DESCRIPTION_SUFFIXES)]:
                    del checksums[name]
            assert summary == {name: expected[name] for name in summary}
        assert project.check() == sensetag.check(tmp_path / "pack.sensetag") == []
    assert (tmp_path / "pack.sensetag").read_bytes() == pack


def test_upgrade_creates_restorable_backup(tmp_path):
    expected = extract_fixture(1, tmp_path)
    path = tmp_path / "t.sensetag"
    with Project(path) as project:
        project.upgrade()
    [backup] = sensetag.backups(path)
    assert (backup.occasion, read_schema_version(backup.path), read_schema_version(path)) == (
        "upgrade",
        1,
        SCHEMA_VERSION,
    )
    with Project(path) as project:
        project.undo(LEAD)
        project.restore(backup)
        assert_summary_equals(project, expected)
    assert read_schema_version(backup.path) == 1


@pytest.mark.parametrize("fault", ["read-only", "no backup can be made"])
def test_old_file_that_cannot_be_upgraded_is_readable_and_copyable(fault, tmp_path, monkeypatch):
    expected = extract_fixture(1, tmp_path)
    path = tmp_path / "t.sensetag"
    original_bytes = path.read_bytes()
    if fault == "read-only":
        path.chmod(0o444)
    else:
        monkeypatch.setattr("sensetag.store.backups.MIN_FREE_BYTES", 10**18)
    with Project(path) as project:
        assert_summary_equals(project, expected)
        assert fault in str(project.obstacle())
        with pytest.raises(sensetag.SensetagError, match=f"{fault}.*not saved"):
            project.undo(LEAD)
        project.save_copy(tmp_path / "copy.sensetag")
    assert path.read_bytes() == original_bytes
    with Project(tmp_path / "copy.sensetag") as copy:
        assert copy.undo(LEAD).label == "merge two senses"
