"""Importing gold standards in their published formats."""

import pytest

from sensetag import Project, SensetagError

SENSEVAL_XML = """<lexelt item="cafe-n">
<instance id="c.1" docsrc=bnc_A04_12><context>
[p] The &bquo;caf\xe9&equo; does n't sell &frac12 a <head sats="s">cup</head>of <sat id="s">tea</sat> & AT&T &zzz; .
</context></instance>
</lexelt>"""
UNIFIED_XML_TEMPLATE = """<corpus lang="en" source="{source}">
<text id="d000"><sentence id="d000.s000"><wf lemma="the" pos="DET">The</wf>
<instance id="d000.s000.t000" lemma="{lemma}" pos="NOUN">thing</instance></sentence></text></corpus>"""


def read_senses_by_line(project):
    senses_by_line = {}
    for lemma_progress in project.status():
        for row in project.lines(lemma_progress.lemma):
            senses_by_line[row.line.id] = row.tag.senses
    return senses_by_line


def read_sorted_key_ids(key_path):
    return sorted(row.split()[1] for row in key_path.read_text().splitlines())


def test_import_reads_rootless_latin_1_senseval_with_crlf_key(blank, write):
    xml_path = write("task.test", '<?xml version="1.0" encoding="iso-8859-1"?>\n' + SENSEVAL_XML, "latin-1")
    assert "--key" in blank.import_files(xml_path).notes[-1]

    report = blank.import_files([], key=write("answers", "cafe c.1 X 2\r\ncafe c.9 1\r\n"))

    [row] = blank.lines("cafe.n")
    assert row.line.text == "The “café” doesn't sell ½ a cup of tea & AT&T [zzz]."
    assert row.line.keyword == "cup"
    assert row.line.document.id == "bnc_A04"
    assert row.tag.senses == ("X", "2")
    assert report.notes == ["answers also has 1 id that no line has."]


@pytest.mark.parametrize(
    ("file_name", "text", "expected_message"),
    [
        ("a.xml", SENSEVAL_XML.partition("</context>")[0], "line 2: an instance needs"),
        ("a.xml", SENSEVAL_XML.replace(">cup<", "><"), "no word between"),
        ("a.xml", UNIFIED_XML_TEMPLATE.format(source="a", lemma="x").removesuffix("</corpus>"), "not well-formed"),
        ("a.xml", UNIFIED_XML_TEMPLATE.format(source="a", lemma=""), "line 3: an instance needs"),
        (
            "a.jsonl",
            '\n{"id": "a", "lemma": "x", "text": "an x", "start": 3, "end": 9}',
            "line 2: no way of counting the offsets",
        ),
        ("a.jsonl", '{"id": "a", "lemma": "x", "text": "a x", "start": 2, "end": 3, "silver": true}', "silver"),
        ("a.conllu", "1\tx\tx\tNOUN\t_\t_\t_\t_\t_\t_\n", "add it as the corpus"),
        ("a.parquet", "PAR1 and no more", "not a readable Parquet"),
    ],
)
def test_import_rejects_malformed_file_and_stores_nothing(blank, write, file_name, text, expected_message):
    with pytest.raises(SensetagError, match=expected_message):
        blank.import_files(write(file_name, text))
    assert blank.status() == []


def test_import_rejects_key_with_no_matching_ids(blank, write):
    with pytest.raises(SensetagError, match="none of these lines' ids"):
        blank.import_files(write("a.xml", SENSEVAL_XML), key=write("k", "art art.1 x\n"))


def test_import_prefixes_ids_shared_by_all_words_data_sets(blank, write, tmp_path):
    reports = []
    for name in ("a", "b"):
        xml_path = write(f"sets/{name}.data.xml", UNIFIED_XML_TEMPLATE.format(source=name, lemma=f"lemma {name}"))
        key_path = write(f"sets/{name}.gold.key.txt", f"d000.s000.t000 {name}%1\n")
        reports.append(blank.import_files(xml_path, key=key_path))

    assert read_senses_by_line(blank) == {"d000.s000.t000": ("a%1",), "b.d000.s000.t000": ("b%1",)}
    assert [len(report.notes) for report in reports] == [0, 1]
    assert blank.import_files(tmp_path / "sets").lines == 0


def test_import_reads_senseval_2_with_key_and_sense_map(data, blank, cli, tmp_path):
    directory = data / "senseval2-lexsample/english"
    xml_path = directory / "test/eng-lex-samp.evaluation.xml"
    key_path = directory / "key"

    report = cli("import", blank.path, xml_path, "--key", key_path, "--sense-map", directory / "sensemap")

    assert report["lines"] == 4328
    assert report["tags"] == 4328
    assert len(blank.status()) == 73
    line_by_id = {row.line.id: row.line for row in blank.lines("art.n")}
    assert line_by_id["art.40003"].text.endswith("Pop Art is an example.")
    assert any(sense.parent for sense in blank.senses("art.n"))
    exported_key_path = blank.export("senseval", tmp_path).files[1]
    assert read_sorted_key_ids(exported_key_path) == read_sorted_key_ids(key_path)


def test_import_reads_senseval_3_directory(data, blank):
    report = blank.import_files(data / "senseval3-lexsample")
    assert report.lines == 3944
    assert report.tags == 3944
    multiple_sense_count = sum(len(senses) > 1 for senses in read_senses_by_line(blank).values())
    assert multiple_sense_count / 3944 == pytest.approx(0.077, abs=0.001)

    first_sense, second_sense = blank.senses("activate.v")[:2]
    assert (first_sense.id, first_sense.parent) == ("38201", "")
    assert first_sense.gloss.startswith("to initiate ")
    assert (second_sense.id, second_sense.parent) == ("38202", "38204")
    assert second_sense.gloss.startswith("in chemistry")


def test_import_reads_nltk_senseval_archive(data, blank):
    assert blank.import_files(data / "nltk_data/corpora/senseval.zip").tags == 15225
    line_counts = {row.lemma: row.lines for row in blank.status()}
    assert line_counts == {"hard.a": 4333, "interest.n": 2368, "line.n": 4146, "serve.v": 4378}
    line = blank.lines("serve.v")[0].line
    assert line.lemmas[line.start] == "serve"
    assert line.tags[line.start].startswith("VB")


def test_unified_evaluation_keys_round_trip(data, blank, tmp_path):
    directory = data / "raganato-wsd-eval"
    assert blank.import_files(directory).tags == 455 + 2282 + 1850

    expected_rows = []
    for key_path in directory.glob("*/*.key.txt"):
        data_set_name = key_path.parent.name
        expected_rows.extend(f"{data_set_name}.{row}" for row in key_path.read_text().splitlines())
    exported_key_path = blank.export("unified", tmp_path).files[1]
    assert exported_key_path.read_text().splitlines() == sorted(expected_rows)


def test_import_reads_semcor_without_proper_names(data, tmp_path):
    directory = data / "semcor-sgml"
    expected_count = 0
    for path in directory.rglob("br-*"):
        expected_count += sum("lexsn=" in row and " pn=" not in row for row in path.read_text().splitlines())

    with Project.new(tmp_path / "semcor.sensetag", inventory="wordnet") as project:
        report = project.import_files(directory)
        row_by_id = {row.line.id: row for row in project.lines("take_place.v", "SemCor")}

    assert report.lines == expected_count
    assert report.tags == expected_count
    assert not any("(a)" in sense_id for _, sense_id in report.unknown_senses)
    row = row_by_id["br-a01:20"]
    assert row.line.keyword == "took place"
    assert row.tag.senses == ("take_place%2:30:00::",)
    assert row.line.document.metadata == {"genre": "news"}


def test_import_derives_conllu_lemmas_from_words_when_absent(blank, write):
    document_template = "# newdoc\n1\t{word}\t_\tNOUN\t_\t_\t_\t_\t_\tSense=1\n\n"
    text = document_template.format(word="Bank") + document_template.format(word="crane")
    blank.import_files(write("tagged.conllu", text))
    assert sorted(row.lemma for row in blank.status()) == ["bank.n", "crane.n"]


def test_import_keeps_attributes_of_unified_text_as_metadata(blank, write):
    xml_text = UNIFIED_XML_TEMPLATE.format(source="a", lemma="thing").replace('"d000">', '"d000" domain="law" year="">')
    blank.import_files(write("a.xml", xml_text))
    [row] = blank.lines("thing.n")
    assert row.line.document.metadata == {"domain": "law"}
