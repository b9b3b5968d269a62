"""Tests of the dictionary formats of Senseval-2 and Senseval-3."""

from sensetag.files.sources import open_input_files
from sensetag.formats.dictionaries import senseval_dictionary
from sensetag.records.lexicon import Sense
from tests.inventory.helpers import get_senses_by_id


def test_senseval_3_dictionary_is_read_as_distributed(data):
    with open_input_files([data / "senseval3-lexsample/EnglishLS.dictionary.xml"]) as [source]:
        entries = senseval_dictionary.read_senseval_dictionary(source)
    assert len(entries) == 57
    assert sum(map(len, entries.values())) == 369

    key_text = (data / "senseval3-lexsample/EnglishLS.test.key").read_text()
    for key_line in key_text.splitlines():
        lemma, _, *key_ids = key_line.split()
        dictionary_ids = {sense.id for sense in entries[lemma]}
        assert set(key_ids) - {"U"} <= dictionary_ids

    assert [len(sense.examples) for sense in entries["add.v"]] == [2, 1, 0, 0, 1, 0]
    building_sense = entries["bank.n"][1]
    assert building_sense.gloss.startswith("a building")
    assert building_sense.synonyms == ("bank building",)
    assert len(building_sense.examples) == 1


def test_senseval_2_mnemonics_become_glosses(data, create_project):
    project = create_project(data / "senseval2-lexsample/english/test/sense-key2mnemonic.map")
    assert get_senses_by_id(project, "church.n")["church%1:14:00::"].gloss == "people; =Christian"
    assert get_senses_by_id(project, "art.n")["op_art%1:06:00::"].label == "op art"


def test_well_formed_senseval_dictionary_is_read_verbatim(create_project, write):
    text = """<?xml version="1.0" encoding="utf-8"?>
    <dictionary><lexelt item="k_x00F8_.n"><sense id="a_x0020_b" synset="kø lang_række" gloss="(x); &quot;y&quot;"/>
    <sense id="c" source="" synset="" gloss="z" parent="a_x0020_b" examples="one|two"/></lexelt></dictionary>"""
    project = create_project(write("d.xml", text))
    assert project.senses("kø.n") == [
        Sense(id="a b", gloss='(x); "y"', synonyms=("lang række",)),
        Sense(id="c", gloss="z", examples=("one", "two"), parent="a b"),
    ]
