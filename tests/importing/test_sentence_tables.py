"""Tables of sentences with offsets, a marked keyword or a target word."""

import csv
import io
import json
from itertools import product

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sensetag.errors import BadRowError, SensetagError
from tests.importing.helpers import read_tags

# The lemma, and the text before, of and after the keyword.
USES = [
    ("bank.n", "We sat on the ", "bank", "."),
    ("bank.n", "  The 🏦 café’s ", "banks", " were  shut, alas."),
    ("kůň.n", "Náš žluťoučký ", "kůň", " úpěl."),
    ("go.v", "Later on they ", "went", " home again"),
]
MEASURES = {
    "characters": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
    "tokens": lambda text: len(text.split()),
}
EXPECTED_USES = sorted((lemma, left + keyword + right, [keyword]) for lemma, left, keyword, right in USES)


def build_csv(*rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def read_uses(project):
    """Return each line's lemma, text and keyword parts."""
    uses = []
    for lemma_progress in project.status():
        for row in project.lines(lemma_progress.lemma):
            line = row.line
            uses.append(
                (line.lemma, line.text, [line.text[start:stop] for start, stop in line.compute_keyword_spans()])
            )
    return sorted(uses)


def list_offset_records(unit="characters", base=0, is_inclusive=False):
    records = []
    for lemma, left, keyword, right in USES:
        start = MEASURES[unit](left) + base
        end = start + MEASURES[unit](keyword) - is_inclusive
        records.append({"lemma": lemma, "sentence": left + keyword + right, "start": start, "end": end})
    return records


@pytest.mark.parametrize(("unit", "base", "is_inclusive"), list(product(MEASURES, (0, 1), (False, True))))
def test_every_offset_convention_gives_the_same_lines(blank, write, unit, base, is_inclusive):
    records = list_offset_records(unit, base, is_inclusive)
    blank.import_files(write("uses.csv", build_csv(records[0], *(record.values() for record in records))))
    assert read_uses(blank) == EXPECTED_USES


@pytest.mark.parametrize("suffix", ["xlsx", "jsonl", "parquet"])
def test_every_container_gives_the_same_lines(blank, tmp_path, suffix):
    records = list_offset_records("utf-16", is_inclusive=True)
    path = tmp_path / f"uses.{suffix}"
    if suffix == "xlsx":
        workbook = openpyxl.Workbook()
        for cells in (records[0], *(record.values() for record in records)):
            workbook.active.append(list(cells))
        workbook.save(path)
    elif suffix == "jsonl":
        path.write_text("\n".join(map(json.dumps, records)))
    else:
        pq.write_table(pa.Table.from_pylist(records), path)
    blank.import_files(path)
    assert read_uses(blank) == EXPECTED_USES


@pytest.mark.parametrize(
    "offsets", ["3:9;13:15", "3-8,13-14", "[[3, 9], [13, 15]]", "13:15 3:9", "1,3", "[2, 4]", "4..9 14..15"]
)
def test_several_ranges_make_one_keyword(blank, write, offsets):
    blank.import_files(
        write("uses.csv", build_csv(["lemma", "text", "span"], ["pick up", "He picked it up now", offsets]))
    )
    assert read_uses(blank) == [("pick_up", "He picked it up now", ["picked", "up"])]


def test_repeated_occurrences_give_the_first_and_a_note(blank, write):
    report = blank.import_files(write("uses.tsv", "word\tpositions\tcontext\nbank\t16-21,2-6\tA bank buys two banks"))
    assert read_uses(blank) == [("bank", "A bank buys two banks", ["bank"])]
    assert any("several times in 1 row" in note for note in report.notes)


def test_ambiguous_offsets_are_refused_until_the_option_names_them(blank, write):
    path = write("uses.csv", "lemma,sentence,start,end\n食べる.v,パンを食べた人,3,5")
    with pytest.raises(SensetagError, match=r"line 2: .*several ways.*“食べ”.*“食べた”.*--offsets"):
        blank.import_files(path)
    blank.import_files(path, offsets="characters,0-based,inclusive")
    assert read_uses(blank) == [("食べる.v", "パンを食べた人", ["食べた"])]


def test_token_indexes_that_never_select_the_lemma_are_refused(blank, write):
    with pytest.raises(SensetagError, match="--offsets"):
        blank.import_files(write("uses.csv", "lemma,sentence,token index\nbank,the old man saw a bank,1"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("5,9", "not a whole word"),
        ("40,44", "not a range"),
        ("4,", "not whole numbers"),
        ("#NV,8", "spreadsheet error"),
    ],
)
def test_row_that_breaks_the_convention_is_named_and_can_be_skipped(blank, write, cells, message):
    rows = [f"bank,The bank shut at {hour}.,4,8" for hour in range(6)]
    path = write("uses.csv", "\n".join(["lemma,sentence,start,end", *rows, f"bank,The bank opened.,{cells}"]))
    with pytest.raises(BadRowError, match=f"line 8: .*{message}"):
        blank.import_files(path)
    report = blank.import_files(path, skip_bad_rows=True)
    assert report.lines == 6
    assert "Skipped 1 bad row." in report.notes


@pytest.mark.parametrize(
    "template",
    ["<b>{}</b>", '<head id="1">{}</head>', "**{}**", "[{}]", "[[{}]]", "[TGT] {} [TGT]", "[T]{}[/T]", "*{}*", "<{}>"],
)
def test_every_marker_gives_the_same_lines(blank, write, template):
    rows = [(lemma, left + template.format(keyword) + right) for lemma, left, keyword, right in USES]
    blank.import_files(write("uses.csv", build_csv(["lemma", "sentence"], *rows)))
    assert read_uses(blank) == EXPECTED_USES


def test_marked_parts_are_one_keyword_and_other_brackets_are_text(blank, write):
    text = "lemma,sentence\naufhören.v,Er [hört] jetzt [auf].\nbank.n,The [bank] is shot [sic] [1]."
    blank.import_files(write("uses.csv", text))
    assert read_uses(blank) == [
        ("aufhören.v", "Er hört jetzt auf.", ["hört", "auf"]),
        ("bank.n", "The bank is shot [sic] [1].", ["bank"]),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("bank,a <b>bank</b>\nbank,a bank", "line 3: the keyword is not marked with <b>"),
        ("bank,the bank\nbank,bank on the bank", "line 3: the keyword may be any of"),
        ("go,they went", "line 2: the keyword “go” is not in the sentence"),
        ("go,<b>they</b> <i>went</i>", "both <b>…</b> and <i>…</i>"),
    ],
)
def test_uncertain_keyword_is_refused(blank, write, rows, message):
    with pytest.raises(SensetagError, match=message):
        blank.import_files(write("uses.csv", f"lemma,sentence\n{rows}"))


def test_target_word_column_locates_the_keyword(blank, write):
    rows = [(lemma, keyword, left + keyword + right) for lemma, left, keyword, right in USES]
    blank.import_files(write("uses.csv", build_csv(["lemma", "target word", "context"], *rows)))
    assert read_uses(blank) == EXPECTED_USES


def test_list_of_tokens_and_list_of_senses_are_read(blank, write):
    record = {"id": 7, "lemma": "bank_nn", "tokens": ["New York", "'s", "bank"], "location": 2, "senses": ["a", "b"]}
    blank.import_files(write("uses.jsonl", json.dumps(record)))
    assert read_uses(blank) == [("bank.n", "New_York 's bank", ["bank"])]
    assert read_tags(blank) == {"imported": {"7": "a|b"}}


@pytest.mark.parametrize(
    "text",
    [
        "text\tN\t1-3\tThe text was long .\tShe read a text .",
        "text\tN\t4\t8\t11\t15\tThe text was long .\tShe read a text .\t1",
        '{"word": "text.n", "sentence1": "The text was long .", "sentence2": "She read a text .", '
        '"start1": 4, "end1": 8, "start2": 11, "end2": 15, "label": true}',
    ],
)
def test_word_in_context_pair_gives_two_untagged_lines(blank, write, text):
    assert blank.import_files(write("pairs.txt", text)).tags == 0
    assert read_uses(blank) == [("text.n", "She read a text .", ["text"]), ("text.n", "The text was long .", ["text"])]


def test_headerless_marked_sentences_take_their_lemma_from_the_sense(blank, write):
    assert blank.import_files(write("dev.txt", "I sat on the <WSD>bank</WSD>.\tbank.noun.1")).tags == 1
    assert read_uses(blank) == [("bank.n", "I sat on the bank.", ["bank"])]


def test_labels_in_a_parallel_file_are_not_sense_numbers(blank, write):
    blank.attach(inventory=write("senses.csv", "lemma,id,gloss\ncrane.n,bird,a bird\ncrane.n,hoist,a hoist"))
    write("crane/train.data.txt", "1\ta crane lifts it\n2\tthe grey crane flew")
    write("crane/classes_map.txt", '{"0": "machine", "1": "bird"}')
    report = blank.import_files(write("crane/train.gold.txt", "0\n1\n").parent, lemma="crane.n")
    assert report.unknown_senses == [("crane.n", "0"), ("crane.n", "1")]
    assert any("classes_map.txt" in note for note in report.notes)


def test_brackets_beside_an_unmarked_lemma_are_not_markers(blank, write):
    blank.import_files(write("uses.csv", "lemma,sentence\nbank.n,The bank shot [sic] today."))
    assert read_uses(blank) == [("bank.n", "The bank shot [sic] today.", ["bank"])]


def test_spans_take_precedence_over_the_start_and_end_that_enclose_them(blank, write):
    record = {"lemma": "pick up", "text": "Pick it up.", "start": 0, "end": 10, "spans": [[0, 4], [8, 10]]}
    blank.import_files(write("uses.jsonl", json.dumps(record)))
    assert read_uses(blank) == [("pick_up", "Pick it up.", ["Pick", "up"])]


def build_json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(("indent", "bad_line_number"), [(None, 2), (4, 8)])
def test_json_array_is_read_as_a_table(blank, write, indent, bad_line_number):
    records = list_offset_records()
    blank.import_files([write("uses.data", json.dumps(records, indent=indent))])
    assert read_uses(blank) == EXPECTED_USES
    records[1]["end"] = 999
    with pytest.raises(BadRowError, match=f"line {bad_line_number}: the offsets are not a range"):
        blank.import_files([write("bad.json", json.dumps(records, indent=indent))])


def test_truncated_json_array_is_refused(blank, write):
    with pytest.raises(SensetagError, match=r"uses\.json, line \d+: this is not valid JSON"):
        blank.import_files([write("uses.json", json.dumps(list_offset_records(), indent=1)[:-9])])


@pytest.mark.parametrize(
    ("spans", "expected_parts"), [([[0, 3], [19, 22]], ["picks it up"]), ([[4, 9], [13, 15]], ["picks", "up"])]
)
def test_listed_spans_are_the_keyword_only_if_start_and_end_enclose_them(blank, write, spans, expected_parts):
    record = {"lemma": "pick_up.v", "text": "Ann picks it up in Rye.", "start": 4, "end": 15, "spans": spans}
    blank.import_files([write("uses.jsonl", build_json_lines(record))])
    assert read_uses(blank) == [("pick_up.v", record["text"], expected_parts)]


@pytest.mark.parametrize(
    "fields",
    [
        {"label": [[4, 8, "money"], [19, 23, "river"]]},
        {"labels": [[4, 8, "money"], [19, 23, "river"]]},
        {"spans": [{"start": 4, "end": 8, "label": "money"}, {"start": 19, "end": 23, "label": "river"}]},
        {
            "entities": [
                {"start_offset": 4, "end_offset": 8, "label": "money"},
                {"start_offset": 19, "end_offset": 23, "label": "river"},
            ]
        },
    ],
)
def test_each_labelled_span_is_a_tagged_line(blank, write, fields):
    record = {"id": 7, "text": "The bank is on the bank.", **fields}
    blank.import_files([write("uses.jsonl", build_json_lines(record))], lemma="bank.n")
    assert read_tags(blank) == {"imported": {"7:4": "money", "7:19": "river"}}


def test_rejected_span_is_an_untagged_line(blank, write):
    records = [
        {
            "id": answer,
            "text": f"The bank {answer}s.",
            "spans": [{"start": 4, "end": 8, "label": "a"}],
            "answer": answer,
        }
        for answer in ("accept", "reject")
    ]
    report = blank.import_files([write("uses.jsonl", build_json_lines(*records))], lemma="bank.n")
    assert (report.lines, read_tags(blank)) == (2, {"imported": {"accept": "a"}})


def test_keyword_may_end_before_a_negative_clitic(blank, write):
    record = {"lemma": "do.v", "sentence": "It doesn't fit.", "start": 3, "end": 7}
    blank.import_files([write("uses.jsonl", build_json_lines(record, *list_offset_records()))])
    assert ("do.v", "It doesn't fit.", ["does"]) in read_uses(blank)


def test_headerless_number_is_a_token_index_only_if_the_word_is_there(blank, write):
    with pytest.raises(SensetagError, match="--columns"):
        blank.import_files([write("senses.txt", "bank\t1\tWe sat on the bank .\nseal\t2\tA seal swam by us .\n")])
    blank.import_files([write("uses.txt", "bank\t4\tWe sat on the bank .\nseal\t1\tThe seals swam by us .\n")])
    assert [parts for _, _, parts in read_uses(blank)] == [["bank"], ["seals"]]


def test_missing_keyword_is_named_as_the_lemma_is_written(blank, write):
    with pytest.raises(BadRowError, match="“straße” is not in the sentence"):
        blank.import_files([write("uses.csv", "lemma,sentence\nStraße,Der Weg ist lang.\n")])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("layout", ["wrapped", "columns"])
def test_json_object_of_records_is_read_as_a_table(blank, write, layout, indent):
    records = list_offset_records()
    columns = {key: {str(index): record[key] for index, record in enumerate(records)} for key in records[0]}
    document = {"version": 1, "data": records} if layout == "wrapped" else columns
    blank.import_files([write("uses.json", json.dumps(document, indent=indent))])
    assert read_uses(blank) == EXPECTED_USES
