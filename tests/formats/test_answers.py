"""Read keys and answers in every supported layout, and read and write sense maps."""

import gzip

import openpyxl
import pytest

from sensetag import SensetagError
from sensetag.files.sources import open_input_files
from sensetag.formats.gold.answers import read_key
from sensetag.formats.gold.sense_map import read_sense_map, serialize_sense_map
from sensetag.records.lexicon import Sense

KEY_TEXT = "bank bank.1 money\nbank bank.2 river edge\nkm/h km.1 km/h%1:28:00::\n"
EXPECTED_SENSES = {"bank.1": ("money",), "bank.2": ("river", "edge"), "km.1": ("km/h%1:28:00::",)}


@pytest.fixture
def read_content(write):
    """Return a function that writes `content` to a file and calls `reader` on it."""

    def write_and_read(reader, content, *reader_arguments, file_name="file"):
        with open_input_files([write(file_name, content)]) as [source]:
            return reader(source, *reader_arguments)

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        KEY_TEXT,
        KEY_TEXT.replace("\n", " \r\n\r\n").replace(" ", "\t").encode("utf-8-sig"),
        KEY_TEXT.encode("utf-16"),
        "".join(reversed(KEY_TEXT.splitlines(keepends=True))).strip(),
        KEY_TEXT.replace("\n", " !! a comment\n") + KEY_TEXT,
        KEY_TEXT.replace(" ", ";"),
        "item id sense\n" + KEY_TEXT,
        "bank.1 money\nbank.2 river edge\nkm.1 km/h%1:28:00::\n",
        "bank.1 money/1\nbank.2 river/3 edge/0.5 money/0\nkm.1 km/h%1:28:00::/1\n",
        "My run\n\nSense;ID\nmoney;bank.1\nriver | edge;bank.2\nkm/h%1:28:00::;km.1\n",
        '{"id": "bank.1", "sense": "money"}\n\n{"id": "bank.2", "senses": ["river", "edge"]}\n'
        '{"id": "km.1", "answer": ["km/h%1:28:00::"]}',
    ],
)
def test_read_key_returns_same_senses_for_every_layout(read_content, content):
    assert read_content(read_key, content) == EXPECTED_SENSES
    assert read_content(read_key, content, set(EXPECTED_SENSES)) == EXPECTED_SENSES


@pytest.mark.parametrize(
    "content",
    [
        '{"id": "a", "senses": ["right"], "prediction": ["wrong"]}',
        "id,prediction,sense\na,wrong,right\n",
        "id,sense,Gold sense\na,wrong,right\n",
        "id y_pred y_true\na wrong right\n",
        "id,prediction\na,right\n",
    ],
)
def test_read_key_prefers_gold_column_to_predictions(read_content, content):
    assert read_content(read_key, content) == {"a": ("right",)}


def test_read_key_accepts_gzip(read_content):
    assert read_content(read_key, gzip.compress(KEY_TEXT.encode()), file_name="key.gz") == EXPECTED_SENSES


def test_read_key_accepts_workbook(read_content, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["id", "sense"])
    workbook.active.append([7, 2])
    workbook_path = tmp_path / "key.xlsx"
    workbook.save(workbook_path)
    assert read_content(read_key, workbook_path.read_bytes()) == {"7": ("2",)}


def test_read_key_distinguishes_ids_from_similar_senses(read_content):
    assert read_content(read_key, "1 2\n2 1\n3 1 2\n", {"1", "2", "3"}) == {"1": ("2",), "2": ("1",), "3": ("1", "2")}
    assert read_content(read_key, "sense\tsense.1\tinstance\n") == {"sense.1": ("instance",)}
    assert read_content(read_key, "a b%1 c%1\n") == {"a": ("b%1", "c%1")}


def test_read_key_qualifies_id_shared_by_two_items(read_content):
    assert read_content(read_key, "a 01 x\na 02 y\nb 01 z\n") == {"a 01": ("x",), "02": ("y",), "b 01": ("z",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KEY_TEXT + "bank\n", "line 4: a row is"),
        (KEY_TEXT + "bank bank.1 river\n", "line 4: line 1 gives bank.1 other senses"),
        (KEY_TEXT + "bank bank.3 river/-1\n", "line 4: the weight in river/-1"),
        (KEY_TEXT + "bank bank.3 river/nan\n", "line 4: the weight"),
        (KEY_TEXT + "bank bank.3 river/1e999\n", "line 4: the weight"),
        ("The right answers\n" + KEY_TEXT + KEY_TEXT, "line 1: this looks like a title"),
        ('{"id": "a", "senses": ["x"]}\n{"id": "b"}', "line 2: write one object"),
        ('// mine\n{"id": "a", "senses": ["x"]}', "line 1: write one object"),
        ("id,sense\na,x\n,y\n", "line 3: the id is empty"),
        ("<corpus/>", "is XML"),
        ("", "gives no line a sense"),
    ],
)
def test_read_key_reports_invalid_row(read_content, text, message):
    with pytest.raises(SensetagError, match=f"file[:,] {message}"):
        read_content(read_key, text)


def test_sense_map_is_sorted_complete_and_round_trips(read_content):
    senses = [Sense("b c", parent="a"), Sense("a", parent="top"), Sense("d", parent="a"), Sense("Z")]
    text = serialize_sense_map([("x.n", senses)], {"top": 4})
    assert text == "P\nU\nZ\na 4 top\nb_x0020_c 2 a 4 top\nd 2 a 4 top\ntop\n"

    sense_map = read_content(read_sense_map, "d\r\n" + text + "d\n")
    assert sense_map.parents == {"a": "top", "b_x0020_c": "a", "d": "a"}
    assert sense_map.subsense_counts == {"a": 2, "top": 4}

    extended_text = serialize_sense_map([("x.n", senses)], imported_parents={"e": "a", "d": "a", "f": "g"})
    assert "e 3 a 1 top\n" in extended_text


@pytest.mark.parametrize("row", ["c a", "c 0 a", "c two a", "b 2 z", "c 3 a", "a 1 b", "c 1 c"])
def test_read_sense_map_rejects_malformed_or_inconsistent_row(read_content, row):
    with pytest.raises(SensetagError, match="line 2"):
        read_content(read_sense_map, f"b 2 a\n{row}\n")
