"""Tests of dictionaries in TEI Lex-0 and in ordinary TEI."""

import pytest

from sensetag import SensetagError
from sensetag.records.lexicon import Sense
from tests.inventory.helpers import get_glosses, get_notes, get_sense_ids

LEX0_ENTRY = """
<entry xml:id="moor" xml:lang="en">
  <form type="lemma"><orth>moor</orth><pron>mʊə</pron><form type="variant"><orth>muir</orth></form></form>
  <form type="inflected"><orth>moors</orth></form>
  <etym><cit type="etymon"><form><orth>mōr</orth></form><def>waste land</def></cit></etym>
  <entry xml:id="moor.n" xml:lang="en" type="homonymicEntry">
    <gramGrp><gram type="pos" norm="NOUN">s.</gram></gramGrp>
    <sense xml:id="moor.n.1"><def>open <hi>upland</hi></def>
      <cit type="example"><quote>a walk on the <ref type="oRef">~</ref></quote><bibl>Anon.</bibl>
        <cit type="translation" xml:lang="fr"><quote>une promenade</quote></cit></cit>
      <xr type="synonymy"><ref type="entry">heath</ref></xr>
      <sense xml:id="moor.n.1a"><usg type="domain">hunting</usg><def>land kept for grouse</def></sense>
      <entry xml:id="moor.hen" xml:lang="en" type="relatedEntry"><form type="lemma"><orth>~ hen</orth></form>
        <sense xml:id="moor.hen.1"><def>a water bird</def></sense></entry>
    </sense>
  </entry>
  <entry xml:id="moor.v" xml:lang="en" type="homonymicEntry"><gramGrp><gram type="pos">verb</gram></gramGrp>
    <sense xml:id="moor.v.1"><def>to tie up a boat</def></sense></entry>
</entry>"""


def build_document(entries, text_attributes=""):
    namespace = "http://www.tei-c.org/ns/1.0"
    return f'<TEI xmlns="{namespace}"><teiHeader/><text {text_attributes}><body>{entries}</body></text></TEI>'


def build_entry(headword, body, label="n", attributes=""):
    return (
        f"<entry {attributes}><form><orth>{headword}</orth></form><gramGrp><pos>{label}</pos></gramGrp>{body}</entry>\n"
    )


def build_senses(*glosses):
    return "".join(f"<sense><def>{gloss}</def></sense>" for gloss in glosses)


def test_lex0_entry_gives_homographs_subsenses_related_entries_and_variants(create_project, write):
    project = create_project(write("d.xml", build_document(LEX0_ENTRY)))
    assert project.senses("moor.n") == [
        Sense(id="moor.n.1", gloss="open upland", examples=("a walk on the moor",), synonyms=("heath",)),
        Sense(id="moor.n.1a", gloss="(hunting) land kept for grouse", parent="moor.n.1"),
    ]
    assert get_glosses(project, "moor.v") == ["to tie up a boat"]
    assert get_glosses(project, "moor hen") == ["a water bird"]
    assert project.senses("muir.n") == project.senses("moor.n")
    assert project.info().dictionary.lemmas == 5
    assert project.info().dictionary.language == "en"


@pytest.mark.parametrize(
    "translation",
    [
        '<cit type="trans"><quote>lande</quote></cit><cit type="trans"><quote>bruyère</quote></cit>',
        '<cit><quote type="trans">lande</quote><quote type="trans">bruyère</quote></cit>',
        '<cit type="translationEquivalent"><form><orth>lande</orth><orth>bruyère</orth></form></cit>',
        "<trans><tr>lande</tr><tr>bruyère</tr></trans>",
    ],
)
@pytest.mark.parametrize("template", ["<sense>{}</sense>", "{}"])
def test_translations_are_glosses(create_project, write, translation, template):
    document = build_document(build_entry("moor", template.format(translation)), 'xml:lang="fr"')
    project = create_project(write("d.tei", document))
    assert project.senses("moor.n") == [Sense(id="1", gloss="lande, bruyère")]
    assert project.info().dictionary.language == ""


def test_printed_numbers_give_ids_that_differ_between_homographs(create_project, write):
    first_body = '<sense n="1"><def>upland</def><sense n="a"><def>for grouse</def></sense></sense>'
    second_entry = build_entry('moor<hi rend="sup">2</hi>', '<sense n="1"><def>an anchorage</def></sense>')
    project = create_project(write("d.xml", build_document(second_entry + build_entry("moor¹", first_body))))
    assert [(sense.id, sense.parent) for sense in project.senses("moor.n")] == [
        ("1:1", ""),
        ("1:1a", "1:1"),
        ("2:1", ""),
    ]


def test_sense_without_class_is_in_every_entry_of_its_headword(create_project, write):
    entries = build_entry("moor", build_senses("upland")) + build_entry("moor", build_senses("to tie up"), "ww.")
    project = create_project(write("d.xml", build_document(entries)))
    assert get_glosses(project, "moor.n") == ["upland", "to tie up"]
    assert "'ww.'" in get_notes(project)


def test_omitted_entries_are_counted(create_project, write):
    entries = [
        build_entry("moor", build_senses("upland") + "<sense/>", attributes='xml:lang="en"'),
        build_entry("moor", build_senses("upland") + "<sense/>", attributes='xml:lang="en"'),
        build_entry("Moor", build_senses("bog"), attributes='xml:lang="de"'),
        build_entry("upon", build_senses("on", "after"), "prep."),
        build_entry("mooring", ""),
    ]
    path = write("d.xml", build_document("".join(entries)))
    assert create_project(path).info().dictionary.notes == (
        "Left out 1 entry in other languages (de).",
        "Left out 2 senses of words other than nouns, verbs, adjectives and adverbs (upon).",
        "Left out 1 entry with no sense (mooring).",
        "Left out 2 senses with no definition, translation or example (moor).",
        "Left out 1 entry identical to another (moor).",
    )
    assert get_glosses(create_project(path, language="de"), "moor.n") == ["bog"]


def test_entry_without_headword_is_named_and_can_be_skipped(create_project, write):
    path = write(
        "d.xml", build_document(build_entry("moor", build_senses("upland")) + build_entry("", build_senses("x")))
    )
    with pytest.raises(SensetagError, match="line 2: this entry has no headword"):
        create_project(path)
    project = create_project(path, skip_bad_rows=True)
    assert get_sense_ids(project, "moor.n") == ["1"]
    assert "Skipped 1 bad row" in get_notes(project)


@pytest.mark.parametrize(
    ("declared", "actual"), [("ISO-8859-2", "iso-8859-2"), ("ISO-8859-2", "utf-8"), ("UTF-8", "utf-16")]
)
def test_declared_encoding_applies_unless_file_is_unicode(create_project, write, declared, actual):
    prologue = f'<?xml version="1.0" encoding="{declared}"?>\r\n<!DOCTYPE TEI.2 [<!ENTITY % TEI.XML "INCLUDE">]>'
    document = f"{prologue}<TEI.2>{build_entry('řeka', build_senses('river'))}</TEI.2>"
    assert get_glosses(create_project(write("d.xml", document, actual)), "řeka.n") == ["river"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.xml", "<TEI><text><p>lemma,gloss</p></text></TEI>", "TEI document with no <entry>"),
        ("d.xml", '<?xml version="1.0"?>\n<xdxf>\nlemma,gloss\nmoor,upland\n</xdxf>', "root element <xdxf>"),
        ("d.txt", "<!DOCTYPE html><html><body></body></html>", "a web page"),
        ("d.json", '[\n {"word": "moor", "senses": []}\n]', "JSON that is not wiktextract's"),
        ("d.jsonl", '{"lemma": "moor", "gloss": "upland"}', "JSON that is not wiktextract's"),
        ("d.ttl", "@prefix ontolex: <http://www.w3.org/ns/lemon/ontolex#> .", "RDF"),
        ("d.db", "\\lx moor\n\\ge upland\n", "Toolbox"),
        ("d.csv", "%PDF-1.7\nlemma,gloss\nmoor,upland\n", "a PDF file"),
    ],
)
def test_unknown_structured_format_is_refused_by_name(create_project, write, name, content, message):
    with pytest.raises(SensetagError, match=message):
        create_project(write(name, content))
