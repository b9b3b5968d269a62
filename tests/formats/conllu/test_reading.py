"""Reading CoNLL-U Plus, re-saved files and files with bad rows as corpora."""

import csv
import io

import pytest

from sensetag import Corpus, SensetagError
from sensetag.records.text.dependency_labels import is_verb_particle
from sensetag.suggestions.methods.relations import find_recurring_relations
from tests.formats.conllu.samples import BANKS, GARDEN, format_rows

TREEBANK = BANKS + GARDEN
BAD_SENTENCE = "# sent_id = bad\n1\tBad\tbad\tADJ\t_\t_\t2\tamod\t_\t_\n2\trow\trow\n\n"


@pytest.fixture
def index_file(write, tmp_path):
    def write_and_index(name, text, encoding="utf-8", **options):
        return Corpus.index(write(name, text, encoding), tmp_path / f"{name}.index", **options)

    return write_and_index


def describe_tokens(corpus):
    tokens = []
    for line in corpus.kwic("[]").lines:
        dependencies = [dependency for sentence in line.sentences for dependency in sentence.list_dependencies()]
        attributes = (line.words, line.lemmas, line.tags, dependencies)
        tokens.append(
            (line.id, line.text, dict(line.document.metadata), *(values[line.start] for values in attributes))
        )
    return tokens


def save_as_spreadsheet(text, quoting=csv.QUOTE_MINIMAL):
    output = io.StringIO()
    writer = csv.writer(output, delimiter="\t", quoting=quoting)
    for line in text.splitlines():
        cells = line.split("\t")
        writer.writerow(cells + [""] * (10 - len(cells)))
    return output.getvalue()


def rearrange_columns(text, header, column_indices):
    lines = [f"# global.columns = {header}"]
    for line in text.splitlines():
        cells = [*line.split("\t"), "*"]
        lines.append("\t".join(cells[index] for index in column_indices) if "\t" in line else line)
    return "\n".join(lines) + "\n"


REORDERED = rearrange_columns(TREEBANK, "FORM MY:MARK misc DEPREL HEAD UPOSTAG LEMMA ID", [1, 10, 9, 7, 6, 3, 2, 0])


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("windows.txt", TREEBANK.replace("\n", "\r\n"), "utf-16"),
        ("concatenated.conllu", BANKS + "\ufeff" + GARDEN, "utf-8-sig"),
        ("spreadsheet.txt", save_as_spreadsheet(TREEBANK), "utf-8"),
        ("quoted.tsv", save_as_spreadsheet(TREEBANK, csv.QUOTE_ALL), "utf-8"),
        ("spaces.txt", TREEBANK.replace("\t", "    "), "utf-8"),
        ("padded.conllu", TREEBANK.replace("\n", " \t\n"), "utf-8"),
        ("empty-cells.conllu", TREEBANK.replace("\t_\n", "\t\n"), "utf-8"),
        ("no-blank-rows.conllu", TREEBANK.replace("\n\n", "\n"), "utf-8"),
        ("reordered.txt", REORDERED, "utf-8"),
        (
            "two-layouts.conllup",
            BANKS + rearrange_columns(GARDEN, "ID LEMMA FORM UPOS HEAD DEPREL MISC", [0, 2, 1, 3, 6, 7, 9]),
            "utf-8",
        ),
    ],
)
def test_index_reads_other_layouts_like_the_standard_one(index_file, name, text, encoding):
    expected = describe_tokens(index_file("clean.conllu", TREEBANK))
    assert len(expected) == 13
    assert describe_tokens(index_file(name, text, encoding)) == expected


def test_index_numbers_the_words_of_a_file_without_id_column(index_file):
    corpus = index_file("t.txt", "# global.columns = FORM UPOS\n#tag\tSYM\nbanks\tNOUN\n\nshut\tVERB\n")
    [line] = corpus.kwic("banks").lines
    assert line.words == ["#tag", "banks", "shut"]
    assert [sentence.length for sentence in line.sentences] == [2, 1]


def test_index_rejects_column_declaration_without_form(index_file):
    with pytest.raises(SensetagError, match=r"line 1: global\.columns must name a FORM"):
        index_file("t.conllup", "# global.columns = ID LEMMA\n1\tbank\n")


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("1\tBad\tbad\tADJ", "expected 10 tab-separated columns in a CoNLL-U row, but found 4"),
        ("04-Mar\tim" + "\t_" * 8, "the ID is '04-Mar'"),
        ("1\tBad\tbad\tADJ\t_\t_\tx\troot\t_\t_", "the HEAD is 'x'"),
    ],
)
def test_index_names_bad_row_and_its_cause(index_file, row, expected_message):
    with pytest.raises(SensetagError, match=f"t.conllu, line 13: {expected_message}"):
        index_file("t.conllu", f"{BANKS}{row}\n\n{GARDEN}")


def test_index_skips_whole_sentence_with_bad_row_and_reports_it(write, tmp_path, cli):
    path = write("t.conllu", BANKS + BAD_SENTENCE + GARDEN)
    result = cli.run_command("index", path, "--out", tmp_path / "index", "--skip-bad-rows")
    assert "t.conllu, line 15" in result.output
    assert "Left out 2 words in sentences with a bad row." in result.output
    assert Corpus(tmp_path / "index").kwic("[]").hits == 13


@pytest.mark.parametrize(
    ("next_comments", "expected_document"),
    [("", ("skipped", {"year": "1990"})), ("# newdoc id = next\n", ("next", {}))],
)
def test_skipped_sentence_passes_its_document_to_the_next_one(index_file, next_comments, expected_document):
    text = f"{BANKS}# newdoc id = skipped\n# meta::year = 1990\n{BAD_SENTENCE}{next_comments}{GARDEN}"
    [line] = index_file("t.conllu", text, skip_bad_rows=True).kwic("Garten").lines
    assert (line.document.id, dict(line.document.metadata)) == expected_document


@pytest.mark.parametrize(
    "labels",
    [
        ("nsubj", "det", "amod", "obj", "compound:prt"),
        ("nsubj", "det", "amod", "dobj", "prt"),
        ("sb", "nk", "nk", "oa", "svp"),
        ("SUBJ", "DET", "ATR", "OBJA", "AVZ"),
        ("nsubj:outer", "det", "amod:att", "obj:lvc", "compound:prt"),
    ],
)
def test_sketch_interprets_labels_of_each_scheme(index_file, labels):
    sentence = """
        1 Sie sie PRON _ _ 2 {} _ _
        2 raubt rauben VERB _ _ 0 root _ _
        3 die der DET _ _ 5 {} _ _
        4 alte alt ADJ _ _ 5 {} _ _
        5 Bank Bank NOUN _ _ 2 {} _ _
        6 aus aus ADP _ _ 2 {} _ _
    """
    corpus = index_file("t.conllu", format_rows(sentence.format(*labels)) * 3)
    fillers = find_recurring_relations(corpus.kwic("Bank").lines) + find_recurring_relations(corpus.kwic("raubt").lines)
    assert {(filler.slot, filler.word): corpus.kwic(filler.pattern).hits for filler in fillers} == {
        ("object of", "rauben"): 3,
        ("modifiers", "alt"): 3,
        ("objects", "bank"): 3,
        ("subjects", "sie"): 3,
    }
    assert [is_verb_particle(label) for label in labels] == [False, False, False, False, True]
