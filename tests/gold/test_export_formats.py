"""Each export format's content, and its round trip through an import."""

import csv
import zipfile
from collections import Counter
from itertools import chain

import openpyxl
import pyarrow.parquet
import pytest
from lxml import etree

from sensetag import Corpus
from sensetag.records.export import EXPORT_FORMATS
from tests.gold.export_contents import read_gold_lines, read_json_lines
from tests.support.nltk_packages import build_line_table

IMPORTABLE_FORMATS = [name for name in EXPORT_FORMATS if name != "wic"]


@pytest.mark.parametrize("fixture_name", ["escaping_project", "project"])
@pytest.mark.parametrize("format_name", IMPORTABLE_FORMATS)
def test_export_round_trips_lines_and_senses(format_name, fixture_name, request, target_project, tmp_path):
    project = request.getfixturevalue(fixture_name)
    output_directory = tmp_path / "out"
    report = project.export(format_name, output_directory)
    assert set(report.files) == set(output_directory.iterdir())

    import_report = target_project.import_files(output_directory)
    assert import_report.lines == report.lines
    assert import_report.tags == report.lines
    assert import_report.notes == []
    assert read_gold_lines(target_project) == read_gold_lines(project)

    lemma = target_project.status()[0].lemma
    expected_senses = [(sense.id, sense.gloss) for sense in project.senses(lemma)]
    assert [(sense.id, sense.gloss) for sense in target_project.senses(lemma)] == expected_senses
    assert project.import_files(output_directory).lines == 0


@pytest.mark.parametrize("format_name", ["jsonl", "parquet", "csv", "xlsx", "conllu"])
def test_export_round_trips_metadata(format_name, escaping_project, target_project, tmp_path):
    report = escaping_project.export(format_name, tmp_path / "out")
    target_project.import_files(report.files[0])
    assert target_project.lines("km/h")[0].line.document.metadata == {"id": "=1+1"}
    assert target_project.lines("3-d")[0].line.document.metadata == {}


def test_token_formats_preserve_tags_of_overlapping_keywords(target_project, blank, write, tmp_path):
    rows = ["take_place.v,1,It,took place,.,Ann,a", "place.n,2,It took,place,.,Ann,b", "take.v,3,It,took,place.,Ann,c"]
    blank.import_files(write("l.csv", build_line_table(*rows)))
    for format_name in ("unified", "conllu"):
        blank.export(format_name, tmp_path / format_name)
        target_project.import_files(tmp_path / format_name, format_name)
    assert read_gold_lines(target_project) == read_gold_lines(blank)


def test_jsonl_and_parquet_have_equal_records_with_code_point_offsets(escaping_project, tmp_path):
    records = read_json_lines(escaping_project.export("jsonl", tmp_path).files[0])
    keywords = [record["text"][record["start"] : record["end"]] for record in records]
    assert keywords == ["été", "3-D", "Achilles' heel", "km/h"]
    parquet_path = escaping_project.export("parquet", tmp_path).files[0]
    assert pyarrow.parquet.read_table(parquet_path).to_pylist() == records


def test_xlsx_export_contains_no_formulas(escaping_project, tmp_path):
    path = escaping_project.export("xlsx", tmp_path).files[0]
    cells = list(chain.from_iterable(openpyxl.load_workbook(path).active))
    assert {cell.data_type for cell in cells} <= {"s", "inlineStr"}
    assert "=1+1" in [cell.value for cell in cells]


def test_csv_export_contains_no_formulas(escaping_project, tmp_path):
    path = escaping_project.export("csv", tmp_path).files[0]
    with path.open(encoding="utf-8-sig") as file:
        cells = list(chain.from_iterable(csv.reader(file)))
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_senseval_export_meets_official_scorer_requirements(escaping_project, tmp_path):
    xml_path, key_path, sense_map_path, *_ = escaping_project.export("senseval", tmp_path).files
    key_lines = key_path.read_bytes().decode("ascii").removesuffix("\n").split("\n")
    key_rows = [line.split(" ") for line in key_lines]
    assert key_rows == sorted(key_rows, key=lambda row: f"{row[0]}_{row[1]}")
    key_senses = [senses for _, _, *senses in key_rows]
    assert key_senses[-2:] == [["achilles'_heel%1:07:00::", "two_x0020_words", "U"], ["km_x002F_h%1:28:00::"]]

    instances = etree.parse(xml_path).iter("instance")
    answers = [[instance.get("id"), *instance.xpath("answer/@senseid")] for instance in instances]
    assert [row[1:] for row in key_rows] == answers

    sense_map_rows = sense_map_path.read_bytes().decode("ascii").splitlines()
    assert sense_map_rows == sorted(sense_map_rows)
    assert set(chain.from_iterable(key_senses)) <= set(sense_map_rows)


def test_senseval_xml_validates_against_dtd(data, escaping_project, project, tmp_path):
    dtd = etree.DTD(str(data / "senseval2-lexsample/english/test/lexical-sample.dtd"))
    for source_project in (escaping_project, project):
        xml_path = source_project.export("senseval", tmp_path).files[0]
        assert dtd.validate(etree.parse(xml_path)), dtd.error_log


def test_senseval_instance_ids_are_stable_when_a_tag_is_removed(project, tmp_path):
    def export_instance_ids():
        xml_path = project.export("senseval", tmp_path, overwrite=True).files[0]
        return {instance.get("docsrc"): instance.get("id") for instance in etree.parse(xml_path).iter("instance")}

    expected_ids = export_instance_ids()
    untagged_line_id = next(iter(expected_ids))
    project.tag(untagged_line_id, [], "Tutorial")
    del expected_ids[untagged_line_id]
    assert export_instance_ids() == expected_ids


def test_senseval_export_prefixes_conflicting_sense_ids_with_lemma(subsense_project, target_project, tmp_path):
    _, key_path, sense_map_path, *_ = subsense_project.export("senseval", tmp_path / "out").files
    assert key_path.read_text() == "x.n x.n.000001 x.n:2 x.n:1\ny.n y.n.000001 y.n:2\n"
    assert {"x.n:2 1 x.n:1", "y.n:2"} <= set(sense_map_path.read_text().splitlines())

    target_project.import_files(tmp_path / "out")
    assert read_gold_lines(target_project) == read_gold_lines(subsense_project)
    assert [(sense.id, sense.parent) for sense in target_project.senses("x")] == [("1", ""), ("2", "1"), ("3", "")]
    assert [(sense.id, sense.parent) for sense in target_project.senses("y")] == [("1", ""), ("2", "")]


def test_conllu_export_is_well_formed_and_indexable(project, tmp_path):
    path = project.export("conllu", tmp_path).files[0]
    for block in path.read_text("utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line[0] != "#"]
        text = ""
        for expected_id, row in enumerate(rows, 1):
            assert len(row) == 10
            assert all(row)
            token_id, form, *_, misc = row
            assert token_id == str(expected_id)
            text += form
            if "SpaceAfter=No" not in misc:
                text += " "
        assert f"# text = {text.strip()}\n" in block
    assert Corpus.index(path, tmp_path / "index").kwic('[lemma="bark" & class="n"]').hits >= 10


def test_cas_export_loads_in_cassis_with_utf16_offsets(escaping_project, tmp_path):
    cassis = pytest.importorskip("cassis", reason="needs the cas extra")
    with zipfile.ZipFile(escaping_project.export("cas", tmp_path).files[0]) as archive:
        assert not any("/" in name for name in archive.namelist())
        type_system = cassis.load_typesystem(archive.open("TypeSystem.xml"))
        cas = cassis.load_cas_from_xmi(archive.open("km_x002F_h.n.xmi"), type_system)
    [annotation] = cas.select("webanno.custom.WordSense")
    assert annotation.get_covered_text() == "km/h"
    assert annotation.sense == "km/h%1:28:00::"


def test_wic_pairs_are_balanced_per_lemma_and_use_each_line_once(project, tmp_path):
    pairs = read_json_lines(project.export("wic", tmp_path).files[0])
    assert len(pairs) > 20
    pair_counts = Counter((pair["word"], pair["pos"], pair["label"]) for pair in pairs)
    for (word, pos, label), pair_count in pair_counts.items():
        assert pair_counts[word, pos, not label] == pair_count
    line_ids = {pair["id1"] for pair in pairs} | {pair["id2"] for pair in pairs}
    assert len(line_ids) == 2 * len(pairs)

    gold_lines = read_gold_lines(project)
    for pair in pairs:
        first_line = gold_lines[pair["id1"]]
        second_line = gold_lines[pair["id2"]]
        assert pair["label"] == (first_line.senses == second_line.senses)
        assert pair["sentence2"][pair["start2"] : pair["end2"]] == second_line.keyword
