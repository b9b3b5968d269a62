"""Projects for the export tests."""

import pytest

from sensetag import Project
from tests.support.nltk_packages import build_line_table

SPECIAL_CHARACTER_ROWS = [
    "km/h.n,a,😀 at 9,km/h,\x01 <b>&amp; _x0041_,Ann,km/h%1:28:00::,=1+1",
    "achilles'_heel.n,b,e\u0301te\u0301 his,Achilles' heel,.,Ann,achilles'_heel%1:07:00::|two words|U,",
    "3-d.a,c d,=SUM(A1) ''-,3-D,@home,Ann,first%5:00:00:ordinal:00,",
    '../../été.n,d,l\',été,"- ""oui""",Ann,"1,5",x',
]


@pytest.fixture
def escaping_project(blank, write):
    """Return a project whose lemmas, ids, senses and text need escaping in every format."""
    header = "lemma,id,left,keyword,right,annotator,sense,meta:id"
    blank.import_files(write("lines.csv", build_line_table(*SPECIAL_CHARACTER_ROWS, header=header)))
    return blank


@pytest.fixture
def target_project(tmp_path):
    """Yield an empty project to import an export into."""
    with Project.new(tmp_path / "target.sensetag") as project:
        yield project


@pytest.fixture
def subsense_project(tmp_path, write):
    """Yield a project in which sense 2 is a child of sense 1 in one lemma, and a root in the other."""
    entries = "lemma,id,gloss,parent\nx.n,1,a,\nx.n,2,b,1\nx.n,3,c,\ny.n,1,d,\ny.n,2,e,\n"
    with Project.new(tmp_path / "n.sensetag", inventory=write("d.csv", entries)) as project:
        project.import_files(write("l.csv", build_line_table("x.n,p,a,x,b,Ann,2|1", "y.n,q,a,y,b,Ann,2")))
        yield project
