"""Test the PDF reader on pages whose layout is known."""

import pytest

from sensetag import SensetagError
from tests.formats.corpora.previews import list_documents, list_texts
from tests.support.pdf_builder import TextRun, build_pdf, lay_out_lines


@pytest.fixture
def read_pdf(preview_file):
    return lambda *pages: preview_file(build_pdf(pages), "a.pdf")


def build_page(page_number, header, lines):
    return [TextRun(header, 50, 750), *lay_out_lines(lines), TextRun(f"- {page_number} -", 280, 50)]


def test_sentence_continues_across_pages_without_headers_and_page_numbers(read_pdf):
    preview = read_pdf(
        build_page(
            1,
            "River tales",
            ["A heading", "", "We sat on the bank of the river and", "watched the boats go by with Ann and"],
        ),
        build_page(2, "River tales", ["Bo until the sun had set behind the", "hills."]),
        build_page(3, "River tales", ["It was late."]),
        build_page(4, "Appendix", ["We went home."]),
    )
    assert list_texts(preview) == [
        "A heading",
        "We sat on the bank of the river and watched the boats go by with Ann and Bo until the sun had set behind "
        "the hills.",
        "It was late.",
        "We went home.",
    ]
    assert preview.notes == ["Left out 11 words in headers and footers."]
    assert list_documents(preview) == {"a": {"title": "River tales", "author": "Ann", "created": "2001-02-03"}}


def test_sentence_continues_across_columns(read_pdf):
    left_column = lay_out_lines(["We sat on the bank of", "the river with Ann and"])
    right_column = lay_out_lines(["Bo until the sun had", "set."], x=320)
    assert list_texts(read_pdf(left_column + right_column)) == [
        "We sat on the bank of the river with Ann and Bo until the sun had set."
    ]


def test_footnote_follows_the_sentence_that_it_interrupts(read_pdf):
    first_page = [
        *lay_out_lines(["We sat for hours on the river bank", "and watched the boats that came from"]),
        TextRun("1 A steep one.", 50, 100, font_size=8),
    ]
    first_page.insert(1, TextRun("1", 254, 704, font_size=6))
    preview = read_pdf(first_page, lay_out_lines(["London with their cargo of timber."]))
    assert list_texts(preview) == [
        "We sat for hours on the river bank and watched the boats that came from London with their cargo of timber.",
        "1 A steep one.",
    ]
    assert preview.notes == ["Left out 1 word in list and note markers."]


@pytest.mark.parametrize(
    ("line_end", "line_start", "expected"),
    [
        ("embank-", "ment", "embankment"),
        ("well-", "known", "well-known"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("pre-", "and", "pre- and"),
        ("ﬁ-", "nal", "final"),
    ],
)
def test_hyphen_at_line_end_is_removed_unless_it_belongs_to_the_word(read_pdf, line_end, line_start, expected):
    lines = [f"A well-known man saw the {line_end}", f"{line_start} wall by the river."]
    assert list_texts(read_pdf(lay_out_lines(lines))) == [f"A well-known man saw the {expected} wall by the river."]


def test_chinese_lines_are_joined_without_a_space(read_pdf):
    assert list_texts(read_pdf(lay_out_lines(["我昨天下午和朋友去了银", "⾏取钱。"]))) == [
        "我昨天下午和朋友去了银行取钱。"
    ]


def test_vertical_text_is_read_by_column(read_pdf):
    columns = ["私は昨日の午後に銀", "行へ行きました。"]
    runs = [
        TextRun(character, 500 - 15 * column_index, 700 - 10 * index)
        for column_index, column in enumerate(columns)
        for index, character in enumerate(column)
    ]
    assert list_texts(read_pdf(runs)) == ["".join(columns)]


@pytest.mark.parametrize("brackets", ["()", ")("])
def test_right_to_left_line_is_in_logical_order(read_pdf, brackets):
    visual_text = f".{brackets[0]}New York{brackets[1]} בהנב 1948 תנשב ,ונבשי"
    assert list_texts(read_pdf(lay_out_lines([visual_text]))) == ["ישבנו, בשנת 1948 בנהב (New York)."]


def test_actual_text_replaces_the_glyphs_of_a_cluster(read_pdf):
    runs = [TextRun("यह ", 50, 700), TextRun("िक", 68, 700, actual_text="कि"), TextRun("ताब", 80, 700)]
    assert list_texts(read_pdf(runs)) == ["यह किताब"]


def test_pages_without_text_are_counted(read_pdf):
    assert read_pdf([], lay_out_lines(["It was late."]), []).notes == ["Left out 2 PDF pages with no text."]


ENCRYPTION = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_pdf([[], []]), "scanned images.*OCR"),
        (build_pdf([lay_out_lines(["\ue001\ue002 \ue003"])]), "fonts do not identify"),
        (build_pdf([lay_out_lines(["Secret."])], ENCRYPTION), "encrypted PDF"),
        ("%PDF-1.5\nnothing", "not a readable PDF"),
    ],
    ids=["scanned", "unmapped", "encrypted", "corrupt"],
)
def test_unreadable_pdf_is_refused_with_its_cause(preview_file, content, message):
    with pytest.raises(SensetagError, match=message):
        preview_file(content, "a.pdf")
