"""Indexing untagged text: input formats, taggers and languages."""

import csv
import io
import subprocess
import sys
import textwrap
import zipfile

import openpyxl
import pytest

from sensetag import Corpus, SensetagError, download_data, missing_data, use_data_folder
from sensetag.errors import MissingDataError
from tests.support import nltk_packages

CAFE_TEXT = (
    "Dr. Okafor didn’t like the café’s prices (too high), so she said: “We’ll leave.” The geese were watching us."
)
RIVER_TEXT = "They walked along the river banks until the lights of the old town had gone out behind them."
TABLE_ROWS = [["a1", "news", f'{RIVER_TEXT}\n\nIt said "no", twice; then yes.'], ["a2", "", CAFE_TEXT]]
UNGUARDED_SCRIPT = """
import os
import sys

import sensetag
from sensetag.corpus import indexing
from sensetag.files import workers

os.process_cpu_count = lambda: 2
workers.MAX_IN_PROCESS_SECONDS = 0
indexing._BATCH_CHARACTERS = 700
corpus = sensetag.Corpus.index("a.txt", "parallel")
print(corpus.token_count, "loky" in sys.modules)
"""


@pytest.fixture
def index_text(write, tmp_path):
    def index_file_content(content, file_name="a.txt", **options):
        return Corpus.index(write(file_name, content), tmp_path / "index", **options)

    return index_file_content


def list_sentences(path, **options):
    return [line.text for line in Corpus.preview(path, 1000, **options).lines]


def tag_with_reference_tagger(paragraphs, nltk_directory):
    """Return (word, tag) pairs from NLTK's own pipeline, with its quotation marks restored."""
    import nltk

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(nltk_directory)])
        tagger = nltk.PerceptronTagger()
        sentence_splitter = nltk.tokenize.PunktTokenizer()
    tagged_words = []
    for paragraph in paragraphs:
        for sentence in sentence_splitter.tokenize(paragraph):
            for word, tag in tagger.tag(nltk.word_tokenize(sentence, preserve_line=True)):
                original_word = '"' if word in ("``", "''") else word
                tagged_words.append((original_word, tag))
    return tagged_words


def test_index_tags_and_lemmatises_english_and_preserves_spacing(data, index_text):
    corpus = index_text(f"{CAFE_TEXT}\n{RIVER_TEXT}\n")
    assert {"price.n", "watch.v", "bank.n", "do.v", "old.a"} <= set(dict(corpus.frequencies()))
    [line] = corpus.kwic("watch.v").lines
    assert line.text == f"{CAFE_TEXT}\n{RIVER_TEXT}"
    assert line.words[:4] == ["Dr.", "Okafor", "did", "n’t"]
    assert corpus.sentence_count == 3
    assert corpus.tagset == "Penn Treebank"
    assert corpus.notes == []


def test_tagger_matches_nltk(data, write):
    paragraphs = (data / "treetagger/sample_text.txt").read_text("utf-8").split("\n")
    paragraphs.append(
        "He cannot pay $1,200.50 (or \"so\" he says) -- it's the dogs' fault... Gonna go in 1999? A well-off one!"
    )
    lines = Corpus.preview(write("a.txt", "\n\n".join(paragraphs)), 100).lines
    tagged_words = []
    for line in lines:
        tagged_words += [(token.word, token.tag) for token in line.tokens]
    assert tagged_words == tag_with_reference_tagger(paragraphs, data / "nltk_data")
    assert " ".join(line.text for line in lines).split() == " ".join(paragraphs).split()


def encode_for_windows(text):
    return text.replace("\n", "\r\n").encode("cp1252")


def encode_as_utf16(text):
    return text.encode("utf-16")


def encode_with_control_characters(text):
    indented_text = "\t" + text.replace("\n", "\r\t")
    return indented_text.replace("old town", "old\xa0to\x1fwn").encode("utf-8-sig")


def encode_with_wrapped_lines(text):
    return "\n\n".join(textwrap.fill(line, 50) for line in text.split("\n")).encode()


@pytest.mark.parametrize(
    "encode_text", [encode_for_windows, encode_as_utf16, encode_with_control_characters, encode_with_wrapped_lines]
)
def test_preview_is_independent_of_encoding_and_line_layout(write, encode_text):
    text = "\n".join(["A Heading", CAFE_TEXT, RIVER_TEXT] * 3)
    saved_lines = Corpus.preview(write("saved.txt", encode_text(text)), 1000, tagger="none").lines
    clean_lines = Corpus.preview(write("clean.txt", text), 1000, tagger="none").lines
    assert [line.tokens for line in saved_lines] == [line.tokens for line in clean_lines]
    sentences = [line.text for line in saved_lines]
    assert sentences[:3] == ["A Heading", CAFE_TEXT.split(" The")[0], "The geese were watching us."]


def test_preview_detects_transcript_with_tabs_as_text(write):
    preview = Corpus.preview(write("a.txt", f"ANN:\t{RIVER_TEXT}\n" * 5), tagger="none")
    assert preview.choices["format"] == "text"


def test_index_splits_documents_at_markup_lines(index_text):
    documents = [f'<doc id="d{year}" year="{year}">\n<p>\n{RIVER_TEXT}\n</p>\n</doc>\n' for year in (1, 2)]
    corpus = index_text("".join(documents), tagger="none")
    lines = corpus.kwic("river").lines
    assert [line.document for line in lines] == [("d1", {"year": "1"}), ("d2", {"year": "2"})]
    assert [line.text for line in lines] == [RIVER_TEXT, RIVER_TEXT]


def test_preview_reads_word_document(write):
    runs = "<w:r><w:t>The ba</w:t></w:r><w:del><w:r><w:delText>x</w:delText></w:r></w:del><w:r><w:t>nk</w:t><w:tab/>"
    body = f"<w:p><w:r><w:t>Title</w:t></w:r></w:p><w:p>{runs}<w:t>shut.</w:t></w:r></w:p>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    assert list_sentences(write("a.docx", buffer.getvalue()), tagger="none") == ["Title", "The bank shut."]
    with pytest.raises(SensetagError, match=r"b\.docx: is not a readable Word document"):
        list_sentences(write("b.docx", "no zip"))


def test_index_reads_directory_as_documents_with_metadata(write, tmp_path):
    write("c/news/one.txt", CAFE_TEXT)
    write("c/tales/two.txt", RIVER_TEXT)
    write("c/README.txt", "About these files.")
    write("c/logo.png", bytes(range(256)))
    write("c/metadata.csv", "File;Year\none.txt;1990\ntwo;2001\n")
    corpus = Corpus.index(tmp_path / "c", tmp_path / "index", tagger="none")
    assert corpus.fields() == {"folder": ["news", "tales"], "Year": ["1990", "2001"]}
    assert corpus.kwic("river").lines[0].id == "two:5"
    assert "logo.png" in corpus.notes[1]
    assert "README.txt" in corpus.notes[2]


@pytest.mark.parametrize("content", ["{\\rtf1 Hello}", bytes(range(256)) * 4], ids=["rtf", "binary"])
def test_index_rejects_unsupported_content(index_text, content):
    with pytest.raises(SensetagError, match="cannot be read as a corpus"):
        index_text(content)


def test_index_falls_back_to_word_forms_without_tagger_data(index_text, no_public_data):
    corpus = index_text(f"{CAFE_TEXT}\n{RIVER_TEXT}")
    assert corpus.frequencies(1) == [("the", 5)]
    assert corpus.kwic("geese").lines[0].text == f"{CAFE_TEXT}\n{RIVER_TEXT}"
    assert "by word form" in corpus.notes[0]
    assert "sensetag data --download" in corpus.notes[0]
    with pytest.raises(MissingDataError, match="English tagger"):
        index_text(CAFE_TEXT, tagger="nltk")


def test_index_uses_downloaded_and_copied_tagger_data(data, index_text, no_public_data, monkeypatch):
    tagger_path = data / "nltk_data/taggers/averaged_perceptron_tagger_eng.zip"
    monkeypatch.setattr(nltk_packages, "build_nltk_packages", lambda: {tagger_path.stem: tagger_path.read_bytes()})
    with nltk_packages.serve_nltk_data(monkeypatch) as requested_paths:
        index_text(RIVER_TEXT)
        assert requested_paths == []
        download_data([tagger_path.stem])
    assert use_data_folder(data / "nltk_data/tokenizers") == ["punkt_tab"]
    assert missing_data(for_plain_text=True) == ["wordnet"]
    corpus = index_text(RIVER_TEXT)
    assert "banks.n" in dict(corpus.frequencies())
    assert "tagged but not lemmatised" in corpus.notes[0]


def test_index_reports_language_and_tagger_mismatches(data, index_text):
    german_text = "Wir gingen am Ufer entlang, bis es dunkel wurde. " * 5
    assert "does not look it" in index_text(german_text).notes[0]
    assert "spaCy pipeline for 'lb'" in index_text(german_text, language="lb").notes[0]
    assert index_text("他在河边。“我们走吧。”她说。", language="zh").sentence_count == 3
    with pytest.raises(SensetagError, match="only English"):
        index_text(german_text, language="de", tagger="nltk")
    with pytest.raises(SensetagError, match="no_such_pipeline"):
        index_text(german_text, tagger="no_such_pipeline")


def test_index_uses_installed_spacy_pipeline(index_text):
    pytest.importorskip("de_core_news_sm")
    corpus = index_text("Die Kinder gingen zu den Banken,  aber nicht hinein.\n\nSie lachten.", language="de")
    [line] = corpus.kwic("bank.n").lines
    assert line.text == "Die Kinder gingen zu den Banken, aber nicht hinein. Sie lachten."
    assert {"kind.n", "gehen.v"} <= set(dict(corpus.frequencies()))
    assert corpus.sentence_count == 2
    assert corpus.tagset == "Universal"
    assert corpus.notes == []


def serialize_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def serialize_csv(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("text_header", ["Story", "TEXT"])
@pytest.mark.parametrize("table_format", [",", ";", "\t", "xlsx"])
def test_index_reads_table_of_texts(index_text, table_format, text_header):
    rows = [["My texts"], [], ["ID", "Genre", text_header], *TABLE_ROWS]
    if table_format == "xlsx":
        corpus = index_text(serialize_workbook(rows), "t.xlsx", tagger="none")
    else:
        corpus = index_text(serialize_csv(rows, table_format), "t.csv", tagger="none")
    [line] = corpus.kwic("twice").lines
    assert line.document == ("a1", {"Genre": "news"})
    assert line.get_sentence_text() == 'It said "no", twice; then yes.'
    assert corpus.document_count == 2
    assert corpus.kwic("geese").lines[0].document == ("a2", {})


def test_index_accepts_explicit_text_column(index_text):
    with pytest.raises(SensetagError, match="--text-column"):
        index_text("q,answer\n1,yes\n2,no\n", "t.csv")
    corpus = index_text("q,Answer\n1,yes\n2,no\n", "t.csv", text_column="answer")
    assert corpus.kwic("no").lines[0].document == ("t-2", {"q": "2"})


def test_workers_build_identical_index_from_unguarded_script(data, index_text, write, tmp_path):
    serial_corpus = index_text("".join(f"{CAFE_TEXT}\n{RIVER_TEXT} It was {line_index}.\n" for line_index in range(40)))
    script_path = write("script.py", UNGUARDED_SCRIPT)
    result = subprocess.run([sys.executable, script_path], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.stderr == ""
    assert result.stdout.split() == [str(serial_corpus.token_count), "True"]
    for file_name in ("tokens.u32", "sentences.u32", "glued.u32"):
        assert (tmp_path / "parallel" / file_name).read_bytes() == (serial_corpus.path / file_name).read_bytes()


def test_preview_command_writes_nothing(data, cli, write, tmp_path):
    path = write("a.txt", RIVER_TEXT)
    preview = cli("index", path, "--preview")
    assert preview["format"] == "text"
    assert preview["encoding"] == "utf-8"
    assert preview["tagset"] == "Penn Treebank"
    assert preview["tagger"] == "nltk"
    assert preview["lines"][0]["tokens"][1] == {"word": "walked", "tag": "VBD", "class": "v", "lemma": "walk"}
    assert RIVER_TEXT in cli.run_command("index", path, "--preview").stdout
    assert cli.run_command("index", path).exit_code == 2
    assert list(tmp_path.iterdir()) == [path]
