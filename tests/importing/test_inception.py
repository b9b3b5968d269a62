"""Importing the files that INCEpTION returns."""

import io
import re
import zipfile

import pytest

from sensetag import SensetagError
from tests.support.nltk_packages import build_line_table

pytest.importorskip("cassis", reason="needs the cas extra")


def build_archive(content_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in content_by_name.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def add_annotation(document, begin, end, sense):
    annotation = f'<custom:WordSense xmi:id="90" sofa="1" begin="{begin}" end="{end}" sense="{sense}"/>'
    return document.replace("<cas:Sofa", f"{annotation}<cas:Sofa")


def read_senses(project, annotator):
    return {row.line.id: row.tag.senses for row in project.lines("bank.n", annotator) if row.tag.senses}


@pytest.fixture
def document(blank, write, tmp_path):
    """The XMI export of two lines: `a bank b` and `c bank` + line break + `d`."""
    rows = ["bank.n,p,a,bank,b,Ann,1", 'bank.n,q,c,bank,"e\nd",Ann,1']
    blank.import_files(write("l.csv", build_line_table(*rows, header="lemma,id,left,keyword,right,annotator,sense")))
    with zipfile.ZipFile(blank.export("cas", tmp_path / "out").files[0]) as archive:
        return archive.read("bank.n.xmi").decode()


def find_span(document, line_id):
    return map(int, re.search(rf'begin="(\d+)" end="(\d+)" sense="1" line="{line_id}"', document).groups())


def test_added_annotation_is_a_second_sense_and_a_stray_one_is_reported(blank, write, document):
    begin, end = find_span(document, "q")
    edited_document = add_annotation(add_annotation(document, begin, end, "2"), begin - 2, begin - 1, "3")

    report = blank.import_files(write("bank.n.xmi", edited_document), "Bo")

    assert report.lines == 0
    assert read_senses(blank, "Bo") == {"q": ("1", "2")}
    assert "left out 1 annotation outside the lines' keywords, on: c" in report.notes[0]


def test_project_archive_gives_each_users_edits_to_that_user(blank, write, document):
    without_line_p = re.sub('<custom:WordSense [^>]*line="p"[^>]*>', "", document)
    document_by_user = {
        "annotation/bank.n.xmi/INITIAL_CAS": document,
        "annotation/bank.n.xmi/bo": document.replace('sense="1"', 'sense="2"'),
        "annotation/bank.n.xmi/cy.li": add_annotation(without_line_p, *find_span(document, "p"), "3"),
        "curation/bank.n.xmi/CURATION_USER": document.replace('sense="1"', 'sense="4"'),
    }
    files = {
        f"{name}.zip": build_archive({"bank.n.xmi": xmi, "TypeSystem.xml": ""})
        for name, xmi in document_by_user.items()
    }
    files |= {"source/bank.n.xmi": document, "annotation_ser/bank.n.xmi/bo.ser": "", "exportedproject.json": "{}"}

    report = blank.import_files(write("backup.zip", build_archive(files)))

    assert {annotator.name for annotator in blank.list_annotators()} == {"Ann", "bo", "cy.li"}
    assert read_senses(blank, "bo") == {"p": ("2",), "q": ("2",)}
    assert read_senses(blank, "cy.li") == {"p": ("3",)}
    assert "Left out 1 curated document" in report.notes[0]


def test_archive_of_curated_documents_is_imported(blank, write, document):
    curated_archive = build_archive({"bank.n.xmi": document.replace('sense="1"', 'sense="4"')})
    blank.import_files(write("curated.zip", build_archive({"curation/bank.n.xmi/CURATION_USER.zip": curated_archive})))
    assert read_senses(blank, "curation") == {"p": ("4",), "q": ("4",)}


def test_project_archive_without_secondary_format_is_refused(blank, write, document):
    files = {"source/bank.n.xmi": document, "annotation_ser/bank.n.xmi/bo.ser": ""}
    with pytest.raises(SensetagError, match="UIMA CAS XMI as the secondary format"):
        blank.import_files(write("backup.zip", build_archive(files)))
