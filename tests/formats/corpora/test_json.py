"""Test the reader of JSON Lines and JSON."""

import gzip
import json

import pytest

from sensetag import Corpus, SensetagError
from sensetag.errors import BadRowError
from tests.formats.corpora.previews import list_documents, list_texts

TEXTS = ["We sat by the café all day.", "The bank raised its rates."]
RECORDS = [{"id": "a", "text": TEXTS[0], "year": 1999}, {"id": "b", "text": TEXTS[1], "year": 2001}]


def format_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("c.jsonl", format_lines(RECORDS)),
        ("c.json", format_lines(RECORDS)),
        ("c.txt", format_lines(RECORDS).replace("\n", "\r\n\r\n").encode("utf-16")),
        ("c.jsonl.gz", gzip.compress(format_lines(RECORDS).encode(), mtime=0)),
        ("c.json", json.dumps(RECORDS)),
        ("c.jsonl", json.dumps(RECORDS, indent=2)),
        ("c.json", f"[{json.dumps(RECORDS[0])},\n{json.dumps(RECORDS[1])}]"),
        ("c.json", json.dumps({"version": 1, "data": RECORDS}, indent=1)),
        ("c.json", json.dumps({record["id"]: record for record in RECORDS})),
        ("c.json", json.dumps({name: {"0": RECORDS[0][name], "1": RECORDS[1][name]} for name in RECORDS[0]})),
    ],
    ids=["lines", "suffix", "utf-16", "gzip", "array", "indented", "commas", "wrapped", "by-id", "pandas"],
)
def test_every_layout_gives_the_same_documents(preview_file, file_name, content):
    preview = preview_file(content, file_name)
    assert list_texts(preview) == TEXTS
    assert list_documents(preview) == {"a": {"year": "1999"}, "b": {"year": "2001"}}
    assert preview.notes == []


def test_nested_fields_are_text_and_metadata(preview_file):
    record = {"post": {"story": TEXTS[0], "tags": ["x", "y"]}, "user": {"name": "Ann", "new": True, "age": None}}
    preview = preview_file(format_lines([record]), "c.jsonl")
    assert preview.choices["text_column"] == "post.story"
    assert list_documents(preview) == {"c-1": {"post.tags": "x | y", "user.name": "Ann", "user.new": "true"}}


def test_text_fields_can_be_chosen_and_others_are_reported(preview_file):
    long_text = "One two three four five six seven eight nine ten."
    content = format_lines([{"title": long_text, "text": TEXTS[0]}])
    assert preview_file(content, "c.jsonl").notes == ["Left out 10 words in 'title', which is only metadata."]
    assert list_texts(preview_file(content, "c.jsonl", text_column="title,text")) == [long_text, TEXTS[0]]
    with pytest.raises(SensetagError, match=r"no field 'body'.*title, text"):
        preview_file(content, "c.jsonl", text_column="body")


@pytest.mark.parametrize(
    "record",
    [
        {"tokens": ["Cranes", "flew"], "pos_tags": ["NOUN", "VERB"], "lemmas": ["crane", "fly"]},
        {"tokens": [["Cranes", "flew"]], "tags": [["NOUN", "VERB"]], "lemmas": [["crane", "fly"]]},
        {
            "tokens": [
                {"form": "Cranes", "upos": "NOUN", "lemma": "crane"},
                {"form": "flew", "upos": "VERB", "lemma": "fly"},
            ]
        },
    ],
)
def test_token_lists_keep_their_tags_and_lemmas(preview_file, record):
    [line] = preview_file(format_lines([record]), "c.jsonl").lines
    assert list(map(tuple, line.tokens)) == [("Cranes", "NOUN", "n", "crane"), ("flew", "VERB", "v", "fly")]


def test_untagged_tokens_are_running_text(preview_file):
    preview = preview_file(format_lines([{"tokens": ["Ann", "sat", "down"], "ner_tags": [1, 0, 0]}]), "c.jsonl")
    assert list_texts(preview) == ["Ann sat down"]
    assert preview.notes == ["Left out 3 values in the list 'ner_tags'."]


@pytest.mark.parametrize(("bad_line", "problem"), [('{"text": "cut', "not valid JSON"), ('{"id": 3}', "no field")])
def test_bad_record_is_named_and_can_be_skipped(preview_file, bad_line, problem):
    content = f"{format_lines(RECORDS[:1])}{bad_line}\n{format_lines([RECORDS[1], {'text': None}])}"
    with pytest.raises(BadRowError, match=rf"c\.jsonl, line 2: .*{problem}"):
        preview_file(content, "c.jsonl")
    preview = preview_file(content, "c.jsonl", skip_bad_rows=True)
    assert list_texts(preview) == TEXTS
    assert preview.notes[0] == "Skipped 1 bad row."
    assert "Left out 1 record with no text." in preview.notes


def test_json_without_text_is_refused_or_left_out(write, tmp_path):
    settings_path = write("corpus/settings.json", '{"version": 2, "name": "demo"}')
    write("corpus/a.txt", TEXTS[0])
    with pytest.raises(SensetagError, match="no field holds running text"):
        Corpus.preview(settings_path)
    preview = Corpus.preview(tmp_path / "corpus", tagger="none")
    assert list_texts(preview) == TEXTS[:1]
    assert "settings.json" in preview.notes[-1]
