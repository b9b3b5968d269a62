"""Fixtures for the collaboration tests."""

import pytest

from sensetag import Project
from tests.collaboration.helpers import SMALL_PROJECT_LINE_COUNT
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK, ProjectCopies


@pytest.fixture
def project_copies(tmp_path):
    with ProjectCopies(tmp_path) as copies:
        yield copies


@pytest.fixture
def line_ids(project):
    """Ten tagged lines. Ann and Bo differ at index 1 (money, store), and at 2, 4 and 7 (money, river)."""
    tagged_ids = [row.line.id for row in project.lines(BANK)[:10]]
    senses_by_annotator = {
        "Ann": ["money"] * 8 + ["river"] * 2,
        "Bo": ["money", "store", "river", "money", "river", "money", "money", "river", "river", "river"],
    }
    for annotator, senses in senses_by_annotator.items():
        for sense in sorted(set(senses)):
            matching_ids = [line_id for line_id, label in zip(tagged_ids, senses, strict=True) if label == sense]
            project.tag(matching_ids, sense, annotator)
    return tagged_ids


@pytest.fixture(scope="module")
def small_team(tmp_path_factory):
    """A small project, and the packs of Ann, Bo and Cy. Tests modify only copies of them."""
    directory = tmp_path_factory.mktemp("team")
    senses_path = directory / "senses.csv"
    senses_path.write_text(f"lemma,sense,gloss\n{BANK},money,money\n{BANK},river,river\n")
    lines_path = directory / "lines.csv"
    rows = [f"line-{index},{BANK},number {index} by the,bank,today\n" for index in range(SMALL_PROJECT_LINE_COUNT)]
    lines_path.write_text("id,lemma,left,keyword,right\n" + "".join(rows))
    with ProjectCopies(directory) as copies, Project.new(directory / "p.sensetag", inventory=senses_path) as lead:
        lead.import_files(lines_path)
        packs = [copies.open_pack(lead, annotator) for annotator in ("Ann", "Bo", "Cy")]
        yield lead, packs


@pytest.fixture
def unlabelled(blank, write):
    """A project with no dictionary, and the untagged lines p and q."""
    blank.import_files(write("l.csv", build_line_table(f"{BANK},p,a,bank,b,,", f"{BANK},q,c,bank,d,,")))
    return blank


@pytest.fixture
def ann_pack(project, project_copies):
    return project_copies.open_pack(project, "Ann")
