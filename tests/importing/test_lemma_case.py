"""An imported lemma is lowercased by the rules of its language, in every format."""

import json

import pytest

CAS_TEMPLATE = (
    '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:c="http:///custom.ecore">'
    '<c:WordSense begin="0" end="{length}" sense="1" line="n1" lemma="{word}.n"/>'
    '<cas:Sofa sofaString="{word} x"/></xmi:XMI>'
)
TEMPLATE_BY_FILE_NAME = {
    "lines.csv": "lemma,left,keyword,right\n{word}.n,x,{word},y\n",
    "sentences.csv": "lemma,sentence\n{word}.noun,x <b>{word}</b> y\n",
    "export.jsonl": '{{"id": "n1", "lemma": "{word}.n", "text": "x", "start": 0, "end": 1, "annotators": 0}}',
    "lemma.conllu": "1\tx\t{word}\tNOUN\t_\t_\t0\troot\t_\tSense=1\n\n",
    "form.conllu": "1\t{word}\t_\tNOUN\t_\t_\t0\troot\t_\tSense=1\n\n",
    "attribute.conllu": "1\tx\tx\tNOUN\t_\t_\t0\troot\t_\tSense=1|SenseLemma={word}.n\n\n",
    "unified.xml": (
        '<corpus lang="{declared_tag}"><text id="d"><sentence id="s">'
        '<instance id="n1" lemma="{word}" pos="NOUN">x</instance></sentence></text></corpus>'
    ),
    "senseval.xml": (
        '<corpus lang="{declared_tag}"><lexelt item="{word}.n">'
        '<instance id="n1"><context>x <head>y</head></context></instance></lexelt></corpus>'
    ),
    "cas.xmi": CAS_TEMPLATE,
    "concordance.txt": '# Query: [lempos="{word}-n"] 2\n#1\tx y < {word} > z w\n#2\tx z < {word} > y w\n',
}


@pytest.mark.parametrize("file_name", TEMPLATE_BY_FILE_NAME)
@pytest.mark.parametrize(
    ("language", "word", "expected_lemma"), [("tr", "IŞIKLİ", "ışıkli.n"), ("el", "ΛΌΓΟΣ", "λόγος.n")]
)
def test_capitals_in_a_lemma_follow_the_language(blank, write, file_name, language, word, expected_lemma):
    content = TEMPLATE_BY_FILE_NAME[file_name].format(word=word, length=len(word), declared_tag="en")
    blank.import_files([write(file_name, content)], language=language)
    assert [progress.lemma for progress in blank.status()] == [expected_lemma]
    assert blank.lines(f"{word}.n")


@pytest.mark.parametrize("file_name", ["unified.xml", "senseval.xml"])
def test_the_declared_language_applies_if_the_project_has_none(blank, write, file_name):
    content = TEMPLATE_BY_FILE_NAME[file_name].format(word="Işık", declared_tag="tr")
    blank.import_files([write(file_name, content)])
    assert [progress.lemma for progress in blank.status()] == ["ışık.n"]


def test_the_lemma_option_keeps_a_final_sigma(blank, write):
    blank.import_files([write("uses.jsonl", json.dumps({"sentence": "ο λόγος του"}))], lemma="ΛΌΓΟΣ.n")
    assert [progress.lemma for progress in blank.status()] == ["λόγος.n"]


def test_senses_are_looked_up_by_a_lemma_in_capitals(blank, write):
    blank.attach(inventory=write("d.csv", "lemma,gloss\nλόγος.n,speech\n"))
    assert [sense.gloss for sense in blank.senses("ΛΌΓΟΣ.n")] == ["speech"]


def test_imported_lemma_keeps_vowel_marks_only_to_select_a_homograph(blank, write):
    blank.attach(inventory=write("d.csv", "lemma,gloss\nكَتَبَ.v,write\nعِلْم.n,science\nعَلَم.n,flag\n"))
    blank.import_files([write("uses.csv", "lemma,left,keyword,right\nكَتَبَ.v,هو,كتب,لنا\nعَلَم.n,هذا,علم,لنا\n")])
    glosses = {progress.lemma: [sense.gloss for sense in blank.senses(progress.lemma)] for progress in blank.status()}
    assert glosses == {"كتب.v": ["write"], "عَلَم.n": ["flag"]}


def test_dictionary_among_the_imported_files_follows_the_language(blank, write):
    lines = write("lines.csv", "lemma,left,keyword,right,sense\nIşık.n,Bu,ışık,yeter,1\n")
    blank.import_files([lines, write("senses.csv", "lemma,id,gloss\nIşık.n,1,light\n")], language="tr")
    assert [sense.gloss for sense in blank.senses("ışık.n")] == ["light"]


def test_sense_map_follows_the_language(blank, write):
    blank.attach(inventory=write("old.csv", "lemma,id,gloss\nIşık.n,1,light\n"), language="tr")
    blank.import_files([write("lines.csv", "lemma,left,keyword,right,sense\nIşık.n,Bu,ışık,yeter,1\n")])
    sense_map = write("map.csv", "lemma,old id,new id\nIşık.n,1,2\n")
    blank.attach(inventory=write("new.csv", "lemma,id,gloss\nIşık.n,2,brightness\n"), sense_map=sense_map)
    assert [row.tag.senses for row in blank.lines("ışık.n")] == [("2",)]


@pytest.mark.parametrize(("language", "headword", "lemma"), [("tr", "Işık", "ışık"), ("ru", "за́мок", "замок")])
def test_axis_and_polysemy_tables_follow_the_language(blank, write, language, headword, lemma):
    blank.attach(
        frequencies=write("frequencies.csv", f"lemma,frequency\n{lemma}.n,9\n"),
        polysemy=write("polysemy.csv", f"lemma,senses\n{headword}.n,7\n"),
        axis=write("axis.csv", f"lemma,register\n{headword}.n,formal\n"),
        language=language,
    )
    [cell] = [cell for cell in blank.grid().cells if cell.lemmas]
    # Y is the band of 5 to 9 senses.
    assert cell.name.endswith("Y.formal")
