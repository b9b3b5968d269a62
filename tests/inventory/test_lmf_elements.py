"""Tests of the elements of WN-LMF 1.4 that affect a dictionary's senses."""

import pytest
import wn
from lxml import etree

from sensetag import SensetagError
from sensetag.inventory import wordnets
from tests.inventory.helpers import get_glosses, get_notes, get_sense_ids

HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.4.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">"""
METADATA = 'label="L" email="" license="" version="1"'
BASE = f"""<Lexicon id="b" language="en" {METADATA}>
<LexicalEntry id="email" index="email"><Lemma writtenForm="email" partOfSpeech="n"/><Form writtenForm="emails"/>
  <Sense id="email-1" synset="message" n="2"/></LexicalEntry>
<LexicalEntry id="e-mail" index="email"><Lemma writtenForm="e-mail" partOfSpeech="n"/>
  <Sense id="e-mail-1" synset="system" n="1"/></LexicalEntry>
<LexicalEntry id="mail"><Lemma writtenForm="mail" partOfSpeech="n"/><Sense id="mail-1" synset="message"/></LexicalEntry>
<LexicalEntry id="note"><Lemma writtenForm="note" partOfSpeech="n"/><Sense id="note-1" synset="message"/></LexicalEntry>
<LexicalEntry id="via"><Lemma writtenForm="via" partOfSpeech="p"/><Sense id="via-1" synset="by"/></LexicalEntry>
<LexicalEntry id="post"><Lemma writtenForm="post" partOfSpeech="v"/></LexicalEntry>
<Synset id="message" ili="i9" partOfSpeech="n" members="note-1 mail-1 email-1">
  <Definition sourceSense="email-1">an electronic letter</Definition>
  <Definition sourceSense="mail-1">a letter</Definition></Synset>
<Synset id="system" ili="" partOfSpeech="n"><Definition>a system for messages</Definition></Synset>
<Synset id="by" ili="" partOfSpeech="p"><Definition>by way of</Definition></Synset></Lexicon>"""
EXTENSION = f"""<LexiconExtension id="x" language="en" {METADATA}><Extends ref="b" version="1"/>
<ExternalLexicalEntry id="e-mail"><ExternalSense id="e-mail-1"><Example>by e-mail</Example></ExternalSense>
</ExternalLexicalEntry>
<LexicalEntry id="x-smtp"><Lemma writtenForm="SMTP" partOfSpeech="n"/><Sense id="x-1" synset="system"/></LexicalEntry>
<ExternalSynset id="system"><Definition>a protocol</Definition><Example>it is down</Example></ExternalSynset>
</LexiconExtension>"""
DEPENDENT = f"""<Lexicon id="d" language="da" {METADATA}><Requires ref="b" version="1"/>
<LexicalEntry id="brev"><Lemma writtenForm="brev" partOfSpeech="n"/><Sense id="d-1" synset="d-message"/></LexicalEntry>
<Synset id="d-message" ili="i9" partOfSpeech="n"/></Lexicon>"""


def build_resource(*lexicons):
    return f"{HEADER}{''.join(lexicons)}</LexicalResource>"


@pytest.fixture(params=["directory", "wn"])
def inventory_prefix(request, write, tmp_path, monkeypatch, no_public_data):
    """The text before a lexicon's id in `inventory`, with the three lexicons in a directory or installed with wn."""
    paths = [write(f"all/{index}.xml", build_resource(text)) for index, text in enumerate((BASE, EXTENSION, DEPENDENT))]
    if request.param == "directory":
        return f"{paths[0].parent}#"
    monkeypatch.setattr(wn.config, "data_directory", tmp_path / "wn")
    for path in paths:
        wn.add(path, progress_handler=None)
    return "wn:"


def test_samples_are_valid_by_official_dtd(data):
    dtd = etree.DTD(str(data / "wn-lmf-samples/gwa/WN-LMF-1.4.dtd"))
    for lexicon in (BASE, EXTENSION, DEPENDENT):
        assert dtd.validate(etree.fromstring(build_resource(lexicon).encode())), dtd.error_log


def test_index_number_source_sense_and_members_apply(create_project, inventory_prefix):
    project = create_project(f"{inventory_prefix}b")
    assert get_glosses(project, "email.n") == ["a system for messages", "an electronic letter"]
    assert get_sense_ids(project, "e-mail.n") == ["e-mail-1"]
    assert get_glosses(project, "mail.n") == ["a letter"]
    assert project.senses("email.n")[1].synonyms == ("note", "mail")
    notes = get_notes(project)
    assert "Left out 1 extension: x:1" in notes
    assert "1 sense of words other than nouns, verbs, adjectives and adverbs (via)" in notes
    assert "1 entry with no sense (post)" in notes


def test_extension_adds_to_external_senses_and_synsets(create_project, inventory_prefix):
    [sense] = create_project(f"{inventory_prefix}x").senses("e-mail.n")
    assert sense.gloss == "a system for messages; a protocol"
    assert sense.examples == ("by e-mail", "it is down")
    assert sense.synonyms == ("SMTP",)


def test_required_lexicon_supplies_definitions(create_project, inventory_prefix):
    [gloss] = get_glosses(create_project(f"{inventory_prefix}d"), "brev.n")
    assert gloss == "(email, mail, note) an electronic letter; a letter"


def test_missing_required_lexicon_is_named(create_project, write, no_public_data):
    notes = get_notes(create_project(write("d.xml", build_resource(DEPENDENT))))
    assert "No definition was found for 1 sense. The wordnet requires b:1" in notes


@pytest.mark.parametrize("lexicons", [(BASE, EXTENSION), (EXTENSION, BASE)])
def test_extensions_are_read_by_default(create_project, write, lexicons):
    project = create_project(write("both.xml", build_resource(*lexicons)))
    assert get_glosses(project, "smtp.n") == ["a system for messages; a protocol"]
    assert project.info().dictionary.title == "L 1 + x:1"
    assert "1 inflected or variant form" in get_notes(project)


def test_bad_entry_is_named_and_can_be_skipped(create_project, write):
    path = write("b.xml", build_resource(BASE.replace('id="mail-1" synset="message"', 'id="mail-1"')))
    with pytest.raises(SensetagError, match=r"line 8: this LexicalEntry .* lacks 'synset'"):
        create_project(path)
    assert "Skipped 1 bad row" in get_notes(create_project(path, skip_bad_rows=True))


def test_conversion_by_earlier_converter_serves_only_its_projects(create_project, write, monkeypatch, no_public_data):
    path = write("both.xml", build_resource(BASE, EXTENSION))
    with monkeypatch.context() as earlier_converter:
        earlier_converter.setattr(wordnets, "_CONVERTER_VERSION", 1)
        earlier_converter.setattr("sensetag.inventory.wordnet_conversion.list_extensions", lambda *infos: [])
        project = create_project(path)
    assert get_glosses(project, "e-mail.n") == ["a system for messages"]
    project.attach(inventory=path)
    assert get_sense_ids(project, "smtp.n") == ["x-1"]
