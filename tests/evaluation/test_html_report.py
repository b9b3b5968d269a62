"""The HTML report."""

import subprocess
import sys

from lxml import html

from sensetag import Project

MARKUP_TEXT = "<script>alert(1)</script>&amp;"
SECTION_HEADINGS = ["Sources", "Grid and sample", "Progress", "Gold standard", "Agreement", "Dominance", "Scores"]


def test_report_contains_tables_and_charts_but_no_corpus_text(project, cli, tmp_path):
    exported_files = project.export("senseval", tmp_path).files
    project.add_systems(next(path for path in exported_files if path.suffix == ".key"))
    output_path = tmp_path / "r.html"

    assert cli("report", project.path, "--out", output_path) == {"file": str(output_path)}

    page = html.parse(output_path).getroot()
    page_text = page.text_content()
    assert page.xpath("//h2/text()") == SECTION_HEADINGS
    assert f"has {project.gold_counts().gold:,} lines" in page_text
    assert page.xpath("//section[h2='Scores']//tbody/tr[1]/td/text()")[:2] == ["t (the gold itself)", "100.0%"]
    assert len(page.xpath("//svg")) == 4
    for attribute_value in page.xpath("//svg//@*"):
        assert "nan" not in attribute_value
        assert "inf" not in attribute_value
    assert not page.xpath("//script | //link | //img | //@src | //@href[not(starts-with(., '#'))]")
    for lemma_progress in project.status():
        for row in project.lines(lemma_progress.lemma):
            assert "".join(row.line.split_at_keyword(3)) not in page_text
    assert str(tmp_path) not in page_text


def test_report_escapes_user_text(tmp_path, write):
    rows = ["id,lemma,left,keyword,right,annotator,sense"]
    for index in range(12):
        for annotator in ("Ann", "Bo"):
            rows.append(f"l{index},{MARKUP_TEXT}\x01,a,w,b,{annotator},{index % 2}")
    with Project.new(tmp_path / "a&b.sensetag") as project:
        project.import_files(write("l.csv", "\n".join(rows)))
        project.add_systems(write("x&lt;.txt", f"l1 {MARKUP_TEXT}\nl2 0\n"))
        report_path = project.report(tmp_path / "r.html")

    page = html.parse(report_path).getroot()
    assert not page.xpath("//script")
    assert page.findtext(".//h1") == "a&b"
    assert {"x&lt;", MARKUP_TEXT + "\ufffd"} <= set(page.xpath("//td/text()"))


def test_report_rejects_existing_or_non_html_output_path(blank, cli, write):
    output_path = write("r.html", "original")
    assert "already exists" in cli.run_expecting_error("report", blank.path, "--out", output_path)
    assert "ends in .html" in cli.run_expecting_error("report", blank.path, "--out", blank.path, "--overwrite")
    assert output_path.read_text() == "original"


def test_report_overwrites_on_request_without_importing_qt(blank, write):
    output_path = write("r.html", "original")
    script = "import sys; sys.modules['PySide6'] = None; import sensetag.__main__"
    command = [sys.executable, "-c", script, "report", blank.path, "--out", output_path, "--overwrite"]
    subprocess.run(command, check=True, timeout=60)
    assert "0 of 0 lines" in output_path.read_text("utf-8")
