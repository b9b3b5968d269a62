"""Test that a structured file is read by its own reader or refused by name, and that prose remains plain text."""

import pytest

from sensetag import Corpus, SensetagError
from tests.formats.corpora.previews import list_documents, list_texts
from tests.support.sample_files import SAMPLE_FILES, build_zip_archive

SENTENCES = ["A crane stood in the river.", "The bank raised its rates.", "It rained all day long."]
ODT = build_zip_archive({"mimetype": b"application/vnd.oasis.opendocument.text"})


@pytest.mark.parametrize(
    ("file_name", "content", "description"),
    [
        ("a.txt", "{\\rtf1\\ansi We sat.}", "an RTF document"),
        ("a.txt", "% A thesis\n\\documentclass{book}\nWe sat.", "a LaTeX source file"),
        ("a.tex", "We sat on the \\emph{bank}.", "a LaTeX source file"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,000\nWe sat.\n", "a subtitle file"),
        ("a.txt", "WEBVTT\n\n00:01.000 --> 00:02.000\nWe sat.\n", "a subtitle file"),
        ("a.txt", "( (S (NP (PRP We)) (VP (VBD sat))))", "bracketed parse trees"),
        ("a.xml", "<tmx>\n<tu>\n<seg>We sat.</seg>\n</tu>\n</tmx>\n", r"XML of an unknown kind \(<tmx>\)"),
        ("a.xml", "<text id='a'>\n<l>We sat</l> down.\n<l>It rained</l> on.\n</text>", "XML of an unknown kind"),
        ("a.txt", "We <b>sat</b> down.\nIt <i>rained</i> on us all day.\n", "text with XML or HTML tags"),
        ("a.txt", "".join(f"word{letter}\n" for letter in "abcdefghijklmnopqrstuvwxyz"), "one word on each line"),
        ("a.odt", ODT, "an OpenDocument text"),
        ("a.epub", build_zip_archive({"mimetype": b"application/epub+zip"}), "an EPUB book"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(100), "an Office 97-2003"),
        ("a.txt", b"\x89PNG\r\n" + bytes(100), "an image"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_unsupported_file_is_refused_by_name(preview_file, file_name, content, description):
    with pytest.raises(SensetagError, match=f"{file_name}: is .*{description}"):
        preview_file(content, file_name)


def test_unsupported_file_in_directory_is_named_with_its_remedy(write, tmp_path):
    write("corpus/a.txt", SENTENCES[0])
    write("corpus/b.odt", ODT)
    write("corpus/c.txt", "")
    notes = Corpus.index(tmp_path / "corpus", tmp_path / "index", tagger="none").notes
    assert notes[1].startswith("Left out 1 file(s), each an OpenDocument text: b.odt. Open it in Word")
    assert notes[2] == "Left out 1 empty file(s): c.txt"


@pytest.mark.parametrize(
    "text",
    [
        "Go to bed",
        "İş bitti. O ışık söndü.",
        "1999 was a wet year for us.\n2004 was a dry one for all.\n17 boats sank in the storm.",
        "\tWe sat on the bank all day.\n\tIt rained on us all night.",
        "[Laughter] We sat on the bank.",
        "我们坐在河边看了一整天的船。\n" * 30,
    ],
    ids=["short", "label", "years", "indented", "bracket", "chinese"],
)
def test_prose_is_plain_text(preview_file, text):
    assert preview_file(text, "a.txt").choices["format"] == "text"


@pytest.mark.parametrize(
    "template",
    ["{0}\t{1}", "{0}. {1}", "({0}) {1}", "{0} {1}", "{0}\teng\t{1}", '{0},"{1}"', "{0};{1}", '"{0}"\t"{1}"'],
)
def test_line_numbers_are_not_words(preview_file, template):
    content = "".join(template.format(number, text) + "\n" for number, text in enumerate(SENTENCES, 7))
    preview = preview_file(content, "a.txt")
    assert list_texts(preview) == SENTENCES
    assert list(list_documents(preview)) == ["a-7", "a-8", "a-9"]


def test_title_above_numbered_rows_is_reported(preview_file):
    rows = [f"{number}\t{text}" for number, text in enumerate(SENTENCES, 1)]
    preview = preview_file("\n".join(["My sentences", "", *rows]), "a.txt")
    assert (list_texts(preview), preview.notes) == (SENTENCES, ["Left out 1 line above the first row."])


def test_numbered_chinese_sentences_are_not_a_vertical(preview_file):
    texts = ["我们坐在河边看了一整天的船。", "这家银行昨天提高了存款利率。"]
    assert list_texts(preview_file(f"1\t{texts[0]}\n2\t{texts[1]}\n", "a.txt")) == texts


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ("The DT B-NP|cranes NNS I-NP|flew VBD B-VP|. . O", "word,pos"),
        ("The\tDT\tdet|cranes\tNNS\tdep|flew\tVBD\tdep|.\t.\tdep", "word,pos"),
        ("The O|cranes B-animal|flew O|. O", "word"),
        ("The|cranes|flew|.", "word"),
    ],
)
def test_token_per_line_file_has_no_false_lemmas(preview_file, rows, columns):
    sentences = [rows.replace("cranes", noun) for noun in ("cranes", "geese", "owls", "crows", "larks", "terns")]
    preview = preview_file("\n\n".join(sentences).replace("|", "\n"), "a.txt")
    assert (preview.choices["format"], preview.choices["columns"]) == ("vertical", columns)
    assert list_texts(preview)[0] == "The cranes flew."


def test_claws7_tags_give_word_classes_in_any_case(preview_file):
    rows = ["She she pphs1", "lifted lift vvd_vvn", "heavy heavy jj", "beams beam nn2", "quickly quickly rr", ". . y"]
    preview = preview_file("\n".join(rows).replace(" ", "\t"), "a.txt")
    assert preview.tagset == "CLAWS C7"
    assert [token.word_class for token in preview.lines[0].tokens] == ["", "v", "a", "n", "r", ""]


def test_unified_xml_keeps_its_instances(preview_file):
    preview = preview_file(SAMPLE_FILES["corpus"]["all.data.xml"], "all.data.xml")
    assert list_texts(preview) == ["The bank shut"]
    assert list_documents(preview) == {"all.d0": {"domain": "news"}}
    assert tuple(preview.lines[0].tokens[1]) == ("bank", "NOUN", "n", "bank")


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_quoted_cell_of_a_numbered_row_may_have_line_breaks(preview_file, separator):
    cells = ['"We sat on\nthe ""old"" bank\nall day."', "It rained on us all night.", '"Nobody came\nto see us there."']
    content = "".join(f"{number}{separator}{cell}\n" for number, cell in enumerate(cells, 1))
    preview = preview_file(content, "a.txt")
    assert list_texts(preview) == ['We sat on the "old" bank all day.', cells[1], "Nobody came to see us there."]
    assert list(list_documents(preview)) == ["a-1", "a-2", "a-3"]


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_unclosed_quotation_mark_does_not_join_numbered_rows(preview_file, separator):
    texts = ['"We sat on the bank all day.', 'It rained on us all night."', "Nobody came to see us there."]
    content = "".join(f"{number}{separator}{text}\n" for number, text in enumerate(texts, 1))
    assert list_texts(preview_file(content, "a.txt")) == texts
