"""Tests of LIFT lexicons."""

import shutil

import pytest

from sensetag import SensetagError
from sensetag.records.lexicon import Sense
from tests.inventory.helpers import get_glosses, get_notes, get_tagged_glosses

RANGES = """<lift-ranges><range id="grammatical-info">
<range-element id="Jina"><label><form lang="en"><text>Noun</text></form></label></range-element>
<range-element id="Ngeli 3" parent="Jina"/></range></lift-ranges>"""
BIRD_GUID = "0a18bb95-0eb2-422e-bf7e-c1fd90274670"
MACHINE_GUID = "dc4106ac-13fd-4ae0-a32b-b737f413d515"


def build_forms(tag="form", **text_by_language):
    forms = [
        f'<{tag} lang="{key.replace("_", "-")}"><text>{text}</text></{tag}>' for key, text in text_by_language.items()
    ]
    return "".join(forms)


def build_sense(sense_id, gloss, label="Noun", body=""):
    grammar = f'<grammatical-info value="{label}"/>' if label else ""
    return f'<sense id="{sense_id}">{grammar}{build_forms("gloss", en=gloss)}{body}</sense>'


def build_entry(body, attributes="", **headwords):
    return f"<entry {attributes}><lexical-unit>{build_forms(**headwords)}</lexical-unit>{body}</entry>\n"


def build_lexicon(*entries):
    return f'<?xml version="1.0"?><!-- exported --><lift version="0.13">{"".join(entries)}</lift>'


def test_sense_has_definitions_subsenses_and_examples(create_project, write):
    definition = build_forms(en='a <span class="Emphasis">large</span> stream') + build_forms(sw_Zxxx_x_audio="a.wav")
    example = (
        f"<example>{build_forms(sw='mto mrefu')}<translation>{build_forms(en='long river')}</translation></example>"
    )
    subsense = f'<subsense id="b">{build_forms("gloss", en="canal")}{build_forms("gloss", en="ditch")}</subsense>'
    body = f"{build_forms('gloss', fr='fleuve')}<definition>{definition}</definition>{example}{subsense}"
    senses = build_sense("a", "river", body=body) + build_sense("c", "pillow", label="")
    project = create_project(write("d.lift", build_lexicon(build_entry(senses, sw="mto"))))
    assert project.senses("mto.n") == [
        Sense(id="a", gloss="a large stream / fleuve", examples=("mto mrefu",)),
        Sense(id="b", gloss="canal; ditch", parent="a"),
        Sense(id="c", gloss="pillow"),
    ]
    assert project.info().dictionary.summary.endswith("(sw): 1 lemma, 3 senses.")


def test_writing_system_follows_project_language_or_selector(create_project, write):
    entry = build_entry(build_sense("a", "river"), sr_fonipa="rěːka", sr_Cyrl="река", sr_Latn="reka")
    path = write("d.lift", build_lexicon(entry, build_entry(build_sense("b", "sea"), sr_Cyrl="море")))
    assert get_glosses(create_project(path), "река.n") == ["river"]
    for project in (create_project(path, language="sr-Latn"), create_project(f"{path}#sr-Latn")):
        assert get_glosses(project, "reka.n") == ["river"]
        assert "1 entry with no headword in that writing system (море)" in get_notes(project)


def test_citation_forms_homograph_order_and_omissions(create_project, write):
    lexicon = build_lexicon(
        build_entry(build_sense("a", "pillow"), 'order="2"', sw="mto"),
        build_entry(f"<citation>{build_forms(sw='mto')}</citation>{build_sense('b', 'river')}", 'order="1"', sw="to"),
        build_entry(build_sense("c", "lake"), 'dateDeleted="2020-01-01"', sw="mto"),
        build_entry(f'<trait name="morph-type" value="prefix"/>{build_sense("d", "plural")}', sw="mi"),
        build_entry(build_sense("e", "she", "Personal pronoun"), sw="yeye"),
        build_entry(build_sense("f", "to carry", "Transitive verb"), sw="beba"),
        build_entry('<relation type="_component-lexeme" ref="x"/>', sw="mito"),
    )
    project = create_project(write("d.lift", lexicon))
    assert get_glosses(project, "mto.n") == ["river", "pillow"]
    assert get_glosses(project, "beba.v") == ["to carry"]
    assert project.info().dictionary.notes == (
        "Left out 2 senses of words other than nouns, verbs, adjectives and adverbs (mi, yeye).",
        "Left out 1 entry with no sense (mito).",
        "Left out 1 entry marked as deleted.",
    )


@pytest.mark.parametrize("packaging", ["file", "directory", "zip"])
def test_ranges_file_defines_parts_of_speech(create_project, write, packaging):
    path = write("export/d.lift", build_lexicon(build_entry(build_sense("a", "river", "Ngeli 3"), sw="mto")))
    write("export/d.lift-ranges", RANGES)
    write("export/WritingSystems/sw.ldml", "<ldml/>")
    if packaging != "file":
        path = path.parent
    if packaging == "zip":
        path = shutil.make_archive(str(path), "zip", path)
    project = create_project(path)
    assert get_glosses(project, "mto.n") == ["river"]
    assert project.info().dictionary.notes == ()


def test_entry_without_headword_is_named_and_can_be_skipped(create_project, write):
    path = write(
        "d.lift", build_lexicon(build_entry(build_sense("a", "river"), sw="mto"), build_entry(build_sense("b", "x")))
    )
    with pytest.raises(SensetagError, match="line 2: this entry has no headword"):
        create_project(path)
    assert "Skipped 1 bad row" in get_notes(create_project(path, skip_bad_rows=True))


def test_tags_follow_guids_into_reordered_and_reworded_edition(create_project, write):
    def write_edition(name, *senses):
        return write(name, build_lexicon(build_entry("".join(build_sense(*sense) for sense in senses), en="crane")))

    bird = (BIRD_GUID, "a tall wading bird with a long neck")
    project = create_project(write_edition("1.lift", bird, (MACHINE_GUID, "a machine for lifting")))
    rows = f"lemma,left,keyword,right,annotator,sense\ncrane.n,The grey,crane,flew,Ann,{BIRD_GUID}\n"
    project.import_files(write("lines.csv", rows))
    new_gloss = "a large wading bird with a long neck"
    project.attach(inventory=write_edition("2.lift", (MACHINE_GUID, "a machine for lifting"), (BIRD_GUID, new_gloss)))
    assert get_tagged_glosses(project) == {"The grey": new_gloss}


def test_allomorphs_are_counted(create_project, write):
    variants = f'<variant>{build_forms(sw="mito")}</variant><variant>{build_forms(sw="to")}</variant><variant ref="x"/>'
    project = create_project(
        write("d.lift", build_lexicon(build_entry(variants + build_sense("a", "river"), sw="mto")))
    )
    assert "2 inflected or variant forms of lemmas (mito, to)" in get_notes(project)
