"""Test the HTML reader."""

import quopri

import pytest

from sensetag import Corpus
from tests.formats.corpora.previews import list_documents, list_texts

PAGE = """<!DOCTYPE html><html lang="en-GB"><head><title>River &amp; bank</title>
<meta name="DC.creator" content="Ann"><meta property="article:published_time" content="2001-02-03">
<meta name="viewport" content="width=device-width"><style>p { color: red }</style></head>
<body><header>My site</header><nav><a href="/">Home</a> <a href="/about">About us</a></nav>
<article><header><h1>A heading</h1></header><script>var secret = "<p>no</p>";</script>
<p>We <b>s</b>at on the
   caf&eacute;&rsquo;s bank<sup><a href="#n1">[1]</a></sup>&nbsp;today.<!-- a comment -->
<ul><li>First item<li>Second item</ul><table><tr><td>Left<td>Right</table>
<div>One line<br>and another<br><br>Next paragraph</div><p hidden>Not shown</article>
<footer>All rights reserved</footer>"""


def test_page_gives_paragraphs_metadata_and_counts(preview_file):
    preview = preview_file(PAGE, "page.html")
    assert list_texts(preview) == [
        "A heading",
        "We sat on the café’s bank\xa0today.",
        "First item",
        "Second item",
        "Left",
        "Right",
        "One line and another",
        "Next paragraph",
    ]
    metadata = {"title": "River & bank", "language": "en-GB", "author": "Ann", "date": "2001-02-03"}
    assert list_documents(preview) == {"page": metadata}
    assert preview.notes == [
        "Left out 5 words in headers and footers; 3 words in navigation; 1 word in list and note markers; "
        "2 words in hidden elements."
    ]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="iso-8859-1">', "cp1252", "A “café”."),
        ('<meta http-equiv=Content-Type content="text/html; charset=windows-1255">', "cp1255", "שלום."),
        ('<?xml version="1.0" encoding="Shift_JIS"?><html>', "cp932", "①銀行。"),
        ('<meta charset="gb2312">', "gbk", "銀行。"),
        ('<meta charset="iso-8859-2">', "utf-8", "Žluťoučký kůň běžel."),
        ("<meta charset=unicode>", "utf-16", "A café."),
    ],
)
def test_declared_encoding_is_used_unless_the_bytes_are_unicode(preview_file, declaration, encoding, text):
    preview = preview_file(f"{declaration}<p>{text}".encode(encoding), "page.htm")
    assert (list_texts(preview), preview.notes) == ([text], [])


def test_ruby_and_source_line_breaks_do_not_split_words(preview_file):
    html = "<p><ruby>銀<rp>(</rp><rt>ぎん</rt><rp>)</rp>行<rt>こう</rt></ruby>へ行き\n  ました。"
    preview = preview_file(html, "page.html")
    assert list_texts(preview) == ["銀行へ行きました。"]
    assert preview.notes == ["Left out 2 words in ruby annotations."]


def test_page_saved_by_word_has_no_settings_or_bullets(preview_file):
    html = """<html xmlns:o="urn:schemas-microsoft-com:office:office"><head>
    <!--[if gte mso 9]><xml><o:DocumentProperties><o:Author>Ann</o:Author></o:DocumentProperties></xml><![endif]-->
    </head><body lang=EN-GB><p class=MsoListParagraph><![if !supportLists]><span style='mso-list:Ignore'>1.<span>
    &nbsp;</span></span><![endif]>We <span class=SpellE>sa</span>t down.<o:p></o:p></p><p><o:p>&nbsp;</o:p></p>"""
    assert list_texts(preview_file(html, "page.htm")) == ["We sat down."]


def test_xhtml_empty_script_does_not_hide_the_page(preview_file):
    html = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head><p>We sat.</p></html>'
    assert list_texts(preview_file(html, "page.txt")) == ["We sat."]


def test_wrapper_with_most_of_the_text_is_not_navigation(preview_file):
    preview = preview_file('<nav>Home</nav><div class="navbar"><p>We sat on the bank all day.', "page.html")
    assert list_texts(preview) == ["We sat on the bank all day."]


def test_single_file_web_archive_is_read(preview_file):
    header = (
        b'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
        b"--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    )
    content = header + quopri.encodestring("<p class=a>The café shut.".encode()) + b"\r\n--B--\r\n"
    assert list_texts(preview_file(content, "page.mhtml")) == ["The café shut."]


def test_saved_page_has_file_metadata_and_no_resources(write, tmp_path):
    write("pages/news.html", "<title>News</title><p>The bank shut.")
    write("pages/news_files/frame.html", "<p>Buy now.")
    write("pages/about.csv", "file,year\nnews.html,1999\n")
    corpus = Corpus.index(tmp_path / "pages", tmp_path / "index", tagger="none")
    assert corpus.fields() == {"year": ["1999"], "title": ["News"]}
    assert corpus.token_count == 4
    assert "Left out 1 file(s) that were saved with web pages: frame.html" in corpus.notes
