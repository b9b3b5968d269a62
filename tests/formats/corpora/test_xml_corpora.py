"""Test the readers of TEI and BNC XML."""

# ruff: noqa: E501
import re

import numpy as np
import pytest

from sensetag import Corpus, SensetagError
from sensetag.files import workers
from sensetag.formats.corpora import bnc, tei

BNC_XML = """<bncDoc xml:id="X1"><teiHeader><fileDesc><titleStmt><title> A  tale </title></titleStmt></fileDesc><profileDesc>
<creation date="1991">1991</creation><textClass><catRef targets="WRI WRIDOM3"/><classCode scheme="DLEE">W fict</classCode>
</textClass></profileDesc></teiHeader><wtext type="FICTION"><p>
<s n="1"><w c5="PNP" hw="we" pos="PRON">We </w><w c5="VDB" hw="do" pos="VERB">do</w><w c5="XX0" hw="not" pos="ADV">n't </w>\
<!-- <w c5="NN1" hw="ghost" pos="SUBST">ghost </w> --><w c5="VVI" hw="sit" pos="VERB">sit  </w><pause/><mw c5="PRP">\
<w c5="AV0" hw="next" pos="ADV">next </w><w c5="PRP" hw="to" pos="PREP">to </w></mw><c c5="PUQ">‘</c><hi rend="it">\
<w c5="NN2" hw="b&amp;b" pos="SUBST">B&amp;Bs</w></hi><c c5="PUQ">’</c><c c5="PUN">.</c></s>
<note><s n="2"><w c5="AV0" hw="never" pos="ADV">Never </w><w c5="AV0" hw="ever" pos="ADV">ever</w></s></note></p></wtext>\
</bncDoc>"""


def build_tei(body, header="", attributes=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0" {attributes}>'
        f"<teiHeader>{header}</teiHeader><text><body>{body}</body></text></TEI>"
    )


def build_tei_with_entities(declarations):
    """Return a document that refers to the entity `e9`."""
    return f"<!DOCTYPE TEI [{declarations}]>" + build_tei("<p>A &e9; b.</p>")


@pytest.fixture
def preview_lines(write):
    """Return a function that writes `xml` to a file and returns the lines of its preview."""

    def write_and_preview(xml, language="und"):
        return Corpus.preview(write("c.xml", xml), language=language).lines

    return write_and_preview


@pytest.mark.parametrize(
    "xml",
    [
        BNC_XML,
        f'<?xml version="1.0" encoding="UTF-8"?>\n{BNC_XML}'.replace("\n", "\r\n").encode("utf-16"),
        BNC_XML.replace("><", ">\n  <").replace('c5="VVI" hw="sit"', "hw='sit' c5='VVI'"),
        BNC_XML.replace("Never ", "Ne<hi>ver</hi> "),
    ],
    ids=["regular", "utf-16", "reformatted", "element-inside-word"],
)
def test_bnc_variants_produce_the_same_lines(preview_lines, xml):
    first_line, second_line = preview_lines(xml)
    assert (first_line.text, second_line.text) == ("We don't sit next to ‘B&Bs’.", "Never ever")
    assert first_line.tokens[7] == ("B&Bs", "NN2", "n", "b&b")
    header_metadata = {"title": "A tale", "date": "1991", "year": "1991", "genre": "W fict", "wridom": "3"}
    assert first_line.document == ("X1", {**header_metadata, "mode": "written", "type": "FICTION"})


def test_bnc_fast_path_matches_tei_parser(data):
    for xml in (BNC_XML.encode(), (data / "bnc-xml/FX8.xml").read_bytes()):
        [block] = bnc.parse_bnc("f.xml", "utf-8-sig", [xml])
        [expected] = tei.parse_tei("f.xml", "utf-8-sig", [xml])
        # Only the fast path returns an Arrow array.
        assert not isinstance(block.types, list)
        expected_tokens = [expected.types[type_index] for type_index in expected.type_indices]
        assert block.types.take(block.type_indices).to_pylist() == expected_tokens
        assert list(block.no_space_offsets) == expected.no_space_offsets
        assert set(block.sentence_starts) == set(expected.sentence_starts)
        assert block.documents == expected.documents


@pytest.mark.parametrize("max_in_process_seconds", [0, 9])
def test_malformed_xml_error_names_file_and_line(write, tmp_path, monkeypatch, max_in_process_seconds):
    monkeypatch.setattr(workers, "MAX_IN_PROCESS_SECONDS", max_in_process_seconds)
    write("c/1.xml", BNC_XML)
    write("c/2.xml", BNC_XML.replace("</note>", ""))
    with pytest.raises(SensetagError, match=r"2\.xml, line 5: this is not well-formed XML"):
        Corpus.index(tmp_path / "c", tmp_path / "index")


@pytest.mark.parametrize(
    "body",
    [
        '<s><w pos="PRON">It</w><w pos="VERB" lemma="be">\'s</w> <w pos="ADV">here</w><pc>!</pc></s>',
        '<s>\n<w join="right" ana="#PRON">It</w>\n<w ana="ud:VERB" lemma="be">\'s</w>\n<w>here</w>\n<pc join="left">!</pc></s>',
        '<s>\n<w>It</w>\n<w type="VERB" lemma="be">\'s</w>\n<c> </c>\n<w>he<lb break="no"/>\nre</w>\n<c>!</c></s>',
        '<p><w><w>It</w><w msd="UPosTag=VERB|Mood=Ind" lemma="be">\'s</w></w> <note><w>no</w></note>'
        "<choice> <sic><w>hear</w></sic> <corr><w>here</w></corr> </choice><pc>!</pc></p>",
    ],
    ids=["spaces-between-elements", "join-attributes", "space-tokens", "nested-and-skipped-elements"],
)
def test_tei_token_encodings_produce_the_same_line(preview_lines, body):
    [line] = preview_lines(build_tei(body))
    assert (line.text, len(line.tokens), line.tokens[1]) == ("It's here!", 4, ("'s", "VERB", "v", "be"))


def test_tei_keeps_words_outside_token_elements(preview_lines):
    [line] = preview_lines(build_tei('<s><w pos="PRON">We</w> do not <mw pos="VERB">look out</mw><pc>.</pc></s>'))
    tagged_words = [(token.word, token.tag) for token in line.tokens]
    assert tagged_words == [("We", "PRON"), ("do", ""), ("not", ""), ("look out", "VERB"), (".", "")]
    assert line.text == "We do not look out."


def test_tei_without_token_elements_is_tagged_as_plain_text(data, preview_lines):
    body = """<head>One</head><p>The <hi>geese</hi><note>A note.</note> crossed the
      <choice><sic>rod</sic><corr>road</corr></choice><del> fast</del>, to-<lb break="no"/>
      gether.<lb/>So did <w>we</w>.</p><lg><l>A verse</l><l>runs on.</l></lg>"""
    header = """<fileDesc><titleStmt><title>T</title><author><forename>A</forename><surname>B</surname></author>
      </titleStmt></fileDesc><profileDesc><textClass><catRef scheme="#genre" target="#tale"/></textClass></profileDesc>"""
    lines = preview_lines(build_tei(body, header, 'xml:id="d"'), language="en")
    expected_texts = ["One", "The geese crossed the road, together.", "So did we.", "A verse runs on."]
    assert [line.text for line in lines] == expected_texts
    assert lines[1].tokens[2] == ("crossed", "VBD", "v", "cross")
    assert lines[1].document == ("d", {"title": "T", "author": "A B", "genre": "tale"})


@pytest.mark.parametrize("max_job_bytes", [10, tei.MAX_JOB_BYTES])
def test_tei_corpus_yields_each_document(preview_lines, monkeypatch, max_job_bytes):
    monkeypatch.setattr(tei, "MAX_JOB_BYTES", max_job_bytes)
    plain_document = build_tei("<p>Plain words.</p>")
    tokenized_document = build_tei("<s><w>Marked</w></s>", attributes='xml:id="b"')
    lines = preview_lines(f"<teiCorpus><teiHeader/>{plain_document}{tokenized_document}</teiCorpus>")
    assert [(line.document.id, line.text) for line in lines] == [("c-1", "Plain words."), ("b", "Marked")]


def test_tei_expands_internal_entity(preview_lines):
    assert preview_lines(build_tei_with_entities('<!ENTITY e9 "fine">'))[0].text == "A fine b."


def test_tei_rejects_external_entity(preview_lines, write):
    uri = write("other.txt", "outside").as_uri()
    with pytest.raises(SensetagError, match="not well-formed"):
        preview_lines(build_tei_with_entities(f'<!ENTITY e9 SYSTEM "{uri}">'))


def test_tei_rejects_exponential_entity_expansion(preview_lines):
    declarations = '<!ENTITY e0 "ha">'
    for level in range(9):
        references = f"&e{level};" * 10
        declarations += f'<!ENTITY e{level + 1} "{references}">'
    with pytest.raises(SensetagError, match="not well-formed"):
        preview_lines(build_tei_with_entities(declarations))


def test_tei_rejects_excessive_nesting(preview_lines):
    with pytest.raises(SensetagError, match="nested over 200 deep"):
        preview_lines(build_tei("<div>" * 300 + "</div>" * 300))


def test_format_detection_treats_rows_inside_tei_root_as_vertical(write):
    rows = "Dogs\tNNS\tdog\nbark\tVBP\tbark\n" * 3
    path = write("c.xml", f'<TEI>\n<text id="a">\n{rows}</text>\n</TEI>\n')
    assert Corpus.preview(path).choices["format"] == "vertical"


@pytest.mark.parametrize(
    ("directory_name", "tagset", "lemma", "expected_text", "expected_metadata"),
    [
        ("bnc-xml", "CLAWS C5", "wound.n", "abdominal wound, she's a wee", {"mode": "spoken", "genre": "S consult"}),
        ("tei-p5/brown", "Brown", "irregularity.n", "any irregularities took place.", {}),
        ("tei-p5/siparl", "Universal", "točka.n", "še točko razno.", {"year": "1998"}),
    ],
)
def test_real_xml_corpus_matches_its_markup(
    data, tmp_path, directory_name, tagset, lemma, expected_text, expected_metadata
):
    [xml_path] = (data / directory_name).glob("*.xml")
    xml = xml_path.read_text("utf-8")
    corpus = Corpus.index(data / directory_name, tmp_path / "index")
    assert corpus.token_count == len(re.findall("<(?:w|c|pc|mw pos)[ =]", xml))
    assert corpus.sentence_count == xml.count("<s ")
    assert corpus.tagset == tagset
    assert bool(corpus.notes) == (directory_name == "tei-p5/siparl")
    line = corpus.kwic(lemma).lines[0]
    assert expected_text in line.text
    assert expected_metadata.items() <= line.document.metadata.items()


@pytest.mark.parametrize(("corpus_name", "line_count"), [("siparl", 17), ("brown", 98)])
def test_tei_edition_matches_vertical_edition(data, corpus_name, line_count):
    tei_lines = Corpus.preview(data / "tei-p5" / corpus_name, line_count).lines
    vertical_lines = Corpus.preview(data / "vertical" / corpus_name, line_count).lines
    assert [(line.text, line.tokens) for line in tei_lines] == [(line.text, line.tokens) for line in vertical_lines]


def test_tei_reads_dependency_links(data):
    [path] = (data / "tei-p5/siparl").iterdir()
    *_, block = tei.parse_tei("f.xml", "utf-8", [path.read_bytes()])
    assert list(np.take(block.arcs, block.token_arcs[:5])) == ["3:cc", "0:root", "0:root", "0:root", "-1:acl"]
