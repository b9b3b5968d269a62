"""Tests of Wiktionary in wiktextract's JSON Lines."""

import gzip
import json
import shutil
import tracemalloc

import pytest

from sensetag import SensetagError
from tests.inventory.helpers import get_glosses, get_notes, get_sense_ids, get_tagged_glosses


def build_record(word, *senses, pos="noun", language="en", **fields):
    sense_records = [{"glosses": [sense]} if isinstance(sense, str) else sense for sense in senses]
    return json.dumps({"word": word, "pos": pos, "lang_code": language, "senses": sense_records, **fields}) + "\n"


MULTILINGUAL_TEXT = (
    build_record("gift", "A present.", translations=[{"lang_code": "de", "word": "Geschenk"}])
    + build_record("Gift", "poison", language="de")
    + build_record("gift", "married", pos="adj", language="sv")
)


def test_etymologies_are_joined_and_nested_glosses_become_subsenses(create_project, write):
    records = [
        build_record("Crane", "A surname.", pos="name"),
        build_record("crane", {"glosses": ["A bird."], "senseid": ["en:wading bird"]}, etymology_number=1),
        build_record(
            "crane",
            {"glosses": ["A device.", "A hoist."], "raw_glosses": ["A device.", "(nautical) A hoist."], "id": "k-1"},
            {"glosses": ["A device.", "A siphon."], "synonyms": [{"word": "siphon"}]},
            etymology_number="2",
        ),
    ]
    project = create_project(write("d.jsonl.gz", gzip.compress("".join(records).encode())))
    bird, device, hoist, siphon = project.senses("crane.n")
    assert (bird.id, hoist.id) == ("wading_bird", "k-1")
    assert get_glosses(project, "crane.n") == ["A bird.", "A device.", "(nautical) A hoist.", "A siphon."]
    assert hoist.parent == siphon.parent == device.id
    assert siphon.synonyms == ("siphon",)


def test_omissions_are_counted(create_project, write):
    examples = [{"text": f"Quotation {index}.", "ref": "1900"} for index in range(4)] + [{"text": "An example."}]
    records = [
        json.dumps({"title": "Cranes", "redirect": "cranes", "pos": "hard-redirect"}) + "\n",
        build_record("cranes", {"glosses": ["plural of crane"], "tags": ["form-of"], "form_of": [{"word": "crane"}]}),
        build_record("lifter", {"glosses": ["agent noun of lift"], "tags": ["agent", "form-of"], "examples": examples}),
        build_record("lifter", {"tags": ["no-gloss"]}, pos="verb"),
        build_record("upon", "On.", pos="prep"),
    ]
    project = create_project(write("d.jsonl", "".join(records)))
    assert project.senses("lifter.n")[0].examples == ("An example.", "Quotation 0.", "Quotation 1.")
    assert project.info().dictionary.lemmas == 1
    assert project.info().dictionary.notes == (
        "Left out 1 sense of words other than nouns, verbs, adjectives and adverbs (upon).",
        "Left out 1 sense with no definition, translation or example (lifter).",
        "Left out 1 sense whose definition only names an inflected form or a misspelling (cranes).",
        "Left out 1 redirect to other pages.",
        "Left out 2 quotations of senses that have enough examples.",
    )


def test_language_is_the_projects_or_the_selectors(create_project, write):
    path = write("d.jsonl", MULTILINGUAL_TEXT)
    for project in (create_project(path, language="de-AT"), create_project(f"{path}#de", language="en")):
        assert get_glosses(project, "gift") == ["poison"]
        assert project.info().dictionary.language == "de"
        assert get_notes(project) == "Left out 2 entries in other languages."
    with pytest.raises(SensetagError, match=r"several languages.*en, de, sv.*d\.jsonl#en"):
        create_project(path)
    with pytest.raises(SensetagError, match=r"no entries in the language 'fi'.*en, de, sv"):
        create_project(path, language="fi")


def test_lemmas_are_lowercased_by_the_dictionarys_language(create_project, write):
    project = create_project(write("d.jsonl", build_record("Işık", "light", language="tr")))
    assert get_glosses(project, "ışık.n") == ["light"]


@pytest.mark.parametrize("bad_line", ['{"word": "x", "lang_code": "fr", "sen', "[1]", '{"word": "x", "senses": [3]}'])
def test_bad_record_is_named_and_can_be_skipped(create_project, write, tmp_path, no_public_data, bad_line):
    path = write("d.jsonl", f"{build_record('crane', 'A bird.')}{bad_line}\n")
    project = create_project(path, skip_bad_rows=True)
    assert "Skipped 1 bad row" in get_notes(project)
    with pytest.raises(SensetagError, match="line 2: this is not a wiktextract record"):
        create_project(path)
    shutil.rmtree(tmp_path / "data/wordnets")
    assert get_glosses(project, "crane.n") == ["A bird."]


def test_ids_and_tags_survive_inserted_sense(create_project, write):
    project = create_project(write("1.jsonl", build_record("crane", "A bird.", "A machine.")))
    old_ids = get_sense_ids(project, "crane.n")
    rows = f"lemma,left,keyword,right,annotator,sense\ncrane.n,The steel,crane,fell,Ann,{old_ids[1]}\n"
    project.import_files(write("lines.csv", rows))
    project.attach(inventory=write("2.jsonl", build_record("crane", "A siphon.", "A bird.", "A machine.")))
    assert get_sense_ids(project, "crane.n")[1:] == old_ids
    assert get_tagged_glosses(project) == {"The steel": "A machine."}


def test_memory_does_not_grow_with_the_entries(create_project, write, monkeypatch):
    monkeypatch.setattr("sensetag.files.sources.InputFile.iter_chunks.__defaults__", (1 << 16,))
    text = "".join(build_record(f"w{index}x", f"{index} {'long gloss ' * 1000}") for index in range(2000))
    path = write("d.jsonl", text)
    create_project(write("warm.jsonl", build_record("crane", "A bird.")))
    tracemalloc.start()
    try:
        project = create_project(path)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert project.info().dictionary.lemmas == 2000
    assert peak_bytes < len(text) / 2
