"""Test that readers report the text that they leave out, and that a bad row or file can be skipped."""

import io

import pytest
import xlsxwriter

from sensetag import Corpus
from sensetag.errors import BadRowError
from sensetag.files import workers
from tests.formats.corpora.previews import list_texts
from tests.support.sample_files import build_zip_archive

TRANSITIONAL_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT_NAMESPACE = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def format_relationships(**target_by_type):
    elements = [f'<Relationship Type="x/{name}" Target="{target}"/>' for name, target in target_by_type.items()]
    return f"<Relationships>{''.join(elements)}</Relationships>"


@pytest.mark.parametrize("namespace", [TRANSITIONAL_NAMESPACE, STRICT_NAMESPACE])
def test_word_document_reports_its_other_parts(preview_file, namespace):
    def format_part(runs):
        return f'<part xmlns="{namespace}"><p>{runs}</p></part>'

    parts = {
        "_rels/.rels": format_relationships(officeDocument="/word/document2.xml"),
        "word/_rels/document2.xml.rels": format_relationships(footnotes="notes.xml", header="header1.xml"),
        "word/document2.xml": format_part(
            "<r><txbxContent><p><r><t>In a box.</t></r></p></txbxContent></r>"
            "<r><t>We </t></r><del><r><delText>had not</delText></r></del><r><t>sat.</t></r>"
        ),
        "word/notes.xml": format_part("<r><t>A sh</t></r><r><t>ort note.</t></r>"),
        "word/header1.xml": format_part("<r><t>Draft</t></r>"),
    }
    preview = preview_file(build_zip_archive(parts), "a.docx")
    assert list_texts(preview) == ["In a box.", "We sat."]
    assert preview.notes == ["Left out 3 words in footnotes; 1 word in headers and footers; 2 words in deletions."]


def test_tei_reports_notes_and_untokenized_text(preview_file):
    tokens = "".join(f'<w pos="NOUN">{word}</w> ' for word in ("river", "bank", "walks"))
    xml = f"<TEI><text><head>A title</head><s>{tokens}<note>Not <hi>this</hi> one</note></s></text></TEI>"
    assert preview_file(xml, "a.xml").notes == ["Left out 3 words in <note>; 2 words outside <w> and <s>."]


def test_vertical_reports_text_inside_a_markup_line(preview_file):
    content = "<text>\n<head>A short title</head>\nWe\tPRON\nsat\tVERB\n</text>\n"
    assert preview_file(content, "a.vrt").notes == ["Left out 3 words between tags on one line."]


def test_workbook_reads_every_sheet_of_texts_and_reports_the_others(preview_file):
    buffer = io.BytesIO()
    cells_by_sheet = {"1999": ["text", "We sat down."], "2001": ["text", "It rained on."], "Codes": ["code", "a"]}
    with xlsxwriter.Workbook(buffer) as workbook:
        for name, cells in cells_by_sheet.items():
            workbook.add_worksheet(name).write_column(0, 0, cells)
        workbook.add_worksheet("Old").hide()
    preview = preview_file(buffer.getvalue(), "a.xlsx")
    assert list_texts(preview) == ["We sat down.", "It rained on."]
    assert preview.notes == [
        "Left out 1 sheet hidden in workbooks; 2 rows in the sheet 'Codes', which has no column 'text'."
    ]


@pytest.mark.parametrize(
    ("file_name", "first_rows", "bad_row", "last_rows"),
    [
        ("a.vrt", "We\tPRON\nsat\tVERB\nby\tADP\nit\tPRON\n", "stray\n", "\nIt\tPRON\nrained\tVERB\n"),
        ("a.txt", "We/PRON sat/VERB by/ADP it/PRON\n", "A/DET stray\n", "It/PRON rained/VERB\n"),
        ("a.csv", "id,text\n1,We sat by it\n", "2,A stray,cell\n", "3,It rained\n"),
        ("a.csv", "id,text\n1,We sat by it\n", '2,"A stray" mark\n', "3,It rained\n"),
    ],
    ids=["vertical", "tagged", "cells", "quotation"],
)
def test_bad_row_is_named_and_can_be_skipped(preview_file, file_name, first_rows, bad_row, last_rows):
    content = first_rows + bad_row + last_rows
    location = f"{file_name}, line {first_rows.count('\n') + 1}: "
    with pytest.raises(BadRowError, match=location):
        preview_file(content, file_name)
    preview = preview_file(content, file_name, skip_bad_rows=True)
    assert list_texts(preview) == ["We sat by it", "It rained"]
    summary, error = preview.notes
    assert summary == "Skipped 1 bad row."
    assert location in error


def test_bad_file_and_counts_return_from_worker_processes(write, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "MAX_IN_PROCESS_SECONDS", 0)
    monkeypatch.setattr(workers, "count_usable_cores", lambda: 2)
    write("corpus/a.html", "<nav>Home</nav><p>We sat down.")
    write("corpus/b.pdf", "%PDF-1.5\ntruncated")
    write("corpus/c.txt.gz", "not compressed")
    with pytest.raises(BadRowError, match=r"b\.pdf: is not a readable PDF"):
        Corpus.index(tmp_path / "corpus", tmp_path / "index", tagger="none")
    corpus = Corpus.index(tmp_path / "corpus", tmp_path / "index", tagger="none", skip_bad_rows=True)
    assert corpus.token_count == 4
    assert corpus.notes[1].startswith("Skipped 2 bad files")
    assert "Left out 1 word in navigation." in corpus.notes


def test_preview_of_long_corpus_reports_what_it_has_seen(write, tmp_path):
    write("corpus/a.html", "<nav>Home</nav>" + "<p>We sat on the bank all day." * 3000)
    write("corpus/b.rtf", "{\\rtf1 Hello}")
    notes = Corpus.preview(tmp_path / "corpus", tagger="none").notes
    assert "Left out 1 word in navigation." in notes
    assert "b.rtf" in notes[-1]
    assert notes[-1].endswith("The preview counts only the start of the corpus.")


def test_semcor_reports_bad_line_and_text_outside_tokens(preview_file):
    content = "<contextfile>\n<s>\n<wf pos=PRP>We</wf>\n<wf pos=RB>cut\nloose words\n<wf pos=VBD>sat</wf>\n</s>\n"
    preview = preview_file(content, "a.xml", skip_bad_rows=True)
    assert list_texts(preview) == ["We sat"]
    assert preview.notes[:2] == ["Skipped 1 bad row.", "Left out 2 words outside <wf> and <punc>."]
