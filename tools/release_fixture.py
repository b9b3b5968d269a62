"""Write tests/released/format-N.zip for the current project format, from the tutorial.

Run it before that format's first release, and never afterwards: the archive represents the files that users have.
Then add the format to `RELEASED_FORMATS` in tests/compatibility/test_released.py.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from sensetag import LEAD, Project
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.schema import SCHEMA_VERSION
from tests.compatibility.test_released import (
    FIXTURE_DIRECTORY,
    RELEASE,
    RELEASED_FORMATS,
    read_format_2_summary,
    read_project_summary,
)
from tests.support.teams import BANK, list_line_ids

REPOSITORY_DIRECTORY = Path(__file__).resolve().parent.parent
CONLLU_HEADER = "# newdoc id = parsed\n"
CONLLU_ROWS = """1 The the DET DT _ 2 det _ _
2 bank bank NOUN NN _ 3 nsubj _ Sense=money
3 closed close VERB VBD _ 0 root _ SpaceAfter=No
4 . . PUNCT . _ 3 punct _ _
"""


def _annotate_and_merge_pack(lead: Project, pack_path: Path, line_ids: Sequence[str], scratch_directory: Path) -> None:
    """Tag lines in the pack and in a copy of it, and merge both. Then add one tag that the lead's project lacks."""
    labels: list[str | list[str]] = ["money", "river", ["store", "money"], "X", "money"]
    with Project(pack_path) as pack:
        with Project(shutil.copy(pack.path, scratch_directory / "other laptop.sensetag")) as pack_copy:
            pack_copy.tag(line_ids[4], "river", "Ann")
        for line_id, senses in zip(line_ids[: len(labels)], labels, strict=True):
            pack.tag(line_id, senses, "Ann")
        pack.tag(line_ids[-1], "money", "Ann")
        pack.mark(line_ids[0], "Ann", note="naïve ✓")
        pack.sheet(BANK, "Ann").add_sense("a tilt")
        lead.merge([pack.path, pack_copy.path])
        pack.tag(line_ids[5], "money", "Ann")


def populate_project(lead: Project, pack_path: Path, scratch_directory: Path) -> None:
    """Add an example of every kind of data that a project can store, and create a pack at `pack_path`."""
    conllu_path = scratch_directory / "parsed.conllu"
    conllu_path.write_text(CONLLU_HEADER + CONLLU_ROWS.replace(" ", "\t"))
    lead.import_files(conllu_path, "Bo")
    lead.set_guidelines("Blood banks are stores.", BANK)
    lead.assign(["Ann", "Bo"])
    lead.pack("Ann", pack_path)

    line_ids = list_line_ids(lead)
    lead.tag([*line_ids[:3], line_ids[-1]], "money", "Bo")
    sheet = lead.sheet(BANK, "Bo")
    sheet.add_rule('"river" @[]', "river")
    sheet.accept_rule()
    _annotate_and_merge_pack(lead, pack_path, line_ids, scratch_directory)

    lead.tag(line_ids[1], "river", LEAD)
    lead.revise(BANK).merge("store", "money")
    lead.freeze(RELEASE)
    answers_path = scratch_directory / "always money.txt"
    answers_path.write_text("".join(f"{BANK} {line_id} money\n" for line_id in line_ids))
    lead.add_systems(answers_path)


def remove_local_paths(project_path: Path) -> None:
    """Keep only the first, relative, path to the corpus, and vacuum the file to erase the others."""
    with closing(ProjectStore(project_path)) as store, store.write_transaction() as connection:
        if corpus := settings.CORPUS.get_value(connection):
            settings.CORPUS.set_value(connection, replace(corpus, paths=corpus.paths[:1]))
    with closing(sqlite3.connect(project_path)) as plain_connection:
        plain_connection.execute("VACUUM")


def check_no_local_paths(paths: Sequence[Path], directory_names: Sequence[str]) -> None:
    """Exit if any of the files at `paths` contains one of `directory_names`."""
    for path in paths:
        content = path.read_bytes()
        for directory_name in directory_names:
            if directory_name.encode() in content:
                raise SystemExit(f"{path.name} contains the name of a local directory: {directory_name}")


def main(output_path: Path = FIXTURE_DIRECTORY / f"format-{SCHEMA_VERSION}.zip") -> None:
    """Write an archive of a lead's project, a pack, and the values that are expected from reading the project."""
    if SCHEMA_VERSION in RELEASED_FORMATS:
        raise SystemExit(f"Format {SCHEMA_VERSION} is released, so its fixture must not change.")
    with tempfile.TemporaryDirectory() as temporary_directory:
        scratch_directory = Path(temporary_directory)
        content_directory = scratch_directory / "files"
        os.environ["SENSETAG_DATA"] = str(scratch_directory / "data")
        with Project.tutorial(content_directory / "t.sensetag") as lead:
            populate_project(lead, content_directory / "pack.sensetag", scratch_directory)
            expected = read_project_summary(lead) | read_format_2_summary(lead, scratch_directory / "exports")
        (content_directory / "expected.json").write_text(json.dumps(expected, indent=1))
        for project_path in content_directory.glob("*.sensetag"):
            remove_local_paths(project_path)
        paths = sorted(path for path in content_directory.rglob("*") if path.is_file())
        check_no_local_paths(paths, [scratch_directory.name, str(REPOSITORY_DIRECTORY)])
        with zipfile.ZipFile(output_path, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for path in paths:
                archive.write(path, path.relative_to(content_directory))
    print(f"Wrote {output_path}.")


if __name__ == "__main__":
    main()
