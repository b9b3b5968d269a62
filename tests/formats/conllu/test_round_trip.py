"""CoNLL-U keeps its text as written, and leaves with only sensetag's attributes added."""

import re
import unicodedata

import pytest

from sensetag import Corpus, Project, SensetagError
from tests.formats.conllu.samples import BANKS, GARDEN, format_rows
from tests.formats.conllu.validation import (
    list_validation_errors,
    remove_sense_attributes,
    tag_first_words,
    write_with_flat_trees,
)
from tests.support.nltk_packages import build_line_table

ENHANCED = format_rows("""
    # newdoc id = z
    # newpar
    # sent_id = e1
    # text = Ann tea, Bo milk
    1 Ann Ann PROPN _ _ 0 root 1.1:nsubj _
    1.1 likes like VERB _ _ _ _ 0:root CopyOf=-1
    2 tea tea NOUN _ _ 1 orphan 1.1:obj SpaceAfter=No
    3 , , PUNCT _ _ 4 punct 4:punct _
    4 Bo Bo PROPN _ _ 1 conj 1:conj _
    5 milk milk NOUN _ _ 4 orphan 4:dep _
    5.1 too too ADV _ _ _ _ 1.1:advmod _

    # newdoc id = a
    # sent_id = e2
    # text = Don't
    1-2 Don't _ _ _ _ _ _ _ _
    1 Do do AUX _ _ 0 root 0:root _
    2 n't not PART _ _ 1 advmod 1:advmod _
""")
LINE_TABLE_HEADER = "lemma,id,left,keyword,right,annotator,sense"


def format_sentence(words, comments="", misc_cells=()):
    """Return a sentence of nouns, in which each word depends on the one before it."""
    rows = [comments] if comments else []
    for index, word in enumerate(words):
        misc = misc_cells[index] if index < len(misc_cells) else "_"
        rows.append(f"{index + 1}\t{word}\t{word}\tNOUN\t_\t_\t{index}\t{'nmod' if index else 'root'}\t_\t{misc}")
    return "\n".join(rows) + "\n\n"


def export_conllu(project, directory, **options):
    return [path for path in project.export("conllu", directory, **options).files if path.suffix == ".conllu"]


def read_lines(project):
    return {row.line.id: row.line for status in project.status() for row in project.lines(status.lemma)}


@pytest.fixture
def draw_project(write, tmp_path):
    """Return a function that indexes files, draws every line of some nouns, and tags them."""
    projects = []

    def index_and_draw(text_by_name, headwords):
        paths = [write(name, text) for name, text in text_by_name.items()]
        entries = "lemma,id,gloss\n" + "".join(f"{word}.n,1,a\n{word}.n,2,b\n" for word in headwords)
        corpus = Corpus.index(paths, tmp_path / "index")
        project = Project.new(tmp_path / "drawn.sensetag", corpus, write("entries.csv", entries))
        projects.append(project)
        project.sample()
        for line_id in read_lines(project):
            project.tag(line_id, "1", "Ann")
        return project

    yield index_and_draw
    for project in projects:
        project.close()


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        (GARDEN, "Wir sitzen im Garten."),
        (re.sub("# text = .*\n", "", GARDEN), "Wir sitzen im Garten."),
        (GARDEN.replace("|SpaceAfter=No", ""), "Wir sitzen im Garten."),
        (GARDEN.replace("Wir sitzen im", "Wir\xa0sitzen  im"), "Wir\xa0sitzen  im Garten."),
        (GARDEN.replace("3-4\t", "3-40\t"), "Wir sitzen in dem Garten."),
        (GARDEN.replace("\n4\tdem", "\n\n4\tdem"), "Wir sitzen in dem Garten."),
        (ENHANCED.partition("\n\n")[2], "Don't"),
        (format_sentence(["a", "?"], "# text = a ?"), "a ?"),
        (format_sentence(["e\u0301", "\ufb01n"], "# text = e\u0301 \ufb01n"), "e\u0301 \ufb01n"),
        (format_sentence("abc", "# text = a b c", [r"SpacesAfter=\r\n\s", r"SpacesAfter=\u00A0"]), "a\r\n b\xa0c"),
        (format_sentence("银行", "", ["SpaceAfter=No"] * 2) + format_sentence("好"), "银行好"),
        (format_sentence("a", "", [r"SpacesAfter=\n\n"]) + format_sentence("b"), "a\n\nb"),
    ],
)
def test_index_and_import_keep_text_as_written(blank, write, tmp_path, text, expected_text):
    path = write("t.conllu", tag_first_words(text))
    assert {line.text for line in Corpus.index(path, tmp_path / "index").kwic("[]").lines} == {expected_text}
    blank.import_files(path)
    assert {line.text for line in read_lines(blank).values()} == {expected_text}


def test_text_comment_that_contradicts_the_tokens_is_reported(blank, write, tmp_path):
    path = write("t.conllu", tag_first_words(GARDEN.replace("= Wir sitzen", "= Wir sitzen gern")))
    assert "1 “# text” comment" in Corpus.index(path, tmp_path / "index").notes[0]
    assert "in 1 sentence, # text differs" in blank.import_files(path).notes[0]


@pytest.mark.parametrize("text", [GARDEN, BANKS + GARDEN, ENHANCED])
def test_imported_file_is_exported_with_only_sense_attributes_added(blank, write, tmp_path, text):
    blank.import_files(write("t.conllu", tag_first_words(text)))
    [path] = export_conllu(blank, tmp_path / "out")
    assert remove_sense_attributes(path.read_text("utf-8")) == text
    assert list_validation_errors([path], level=2) == []

    with Project.new(tmp_path / "second.sensetag") as second_project:
        second_project.import_files(path)
        assert export_conllu(second_project, tmp_path / "second")[0].read_bytes() == path.read_bytes()


def test_drawn_sentences_are_unchanged_in_release_and_pack_and_lose_old_senses(draw_project, tmp_path):
    project = draw_project({"t.conllu": tag_first_words(BANKS + GARDEN)}, ["crane"])
    project.freeze("one")
    [path] = export_conllu(project, tmp_path / "out", release="one")
    assert remove_sense_attributes(path.read_text("utf-8")) == BANKS + GARDEN
    assert re.findall(r"^\d+\t(\w+)\t.*Sense=", path.read_text("utf-8"), re.MULTILINE) == ["cranes"]

    project.assign(["Ann"], overlap="once")
    project.pack("Ann", tmp_path / "ann.sensetag")
    with Project(tmp_path / "ann.sensetag") as pack:
        [row] = pack.lines("crane.n", "Ann")
    assert row.line.sentences == project.lines("crane.n")[0].line.sentences
    assert "Case=Dat" in row.line.sentences[1].annotation
    assert "Sense=" not in row.line.sentences[0].annotation


def test_plus_file_is_exported_with_its_extra_columns_in_misc(blank, write, tmp_path):
    text = "# global.columns = FORM UPOS SENSE PARSEME:MWE\nbank\tNOUN\tmoney\t1:VID\nshut\tVERB\t_\t_\n"
    blank.import_files(write("t.cupt", text))
    [path] = export_conllu(blank, tmp_path / "out")
    assert read_lines(blank)["t:1"].lemma == "bank.n"
    assert remove_sense_attributes(path.read_text("utf-8")) == format_rows("""
        # sent_id = d0.s0
        # text = bank shut
        1 bank _ NOUN _ _ _ _ _ PARSEME:MWE=1:VID
        2 shut _ VERB _ _ _ _ _ _
    """)


def test_discontinuous_keyword_and_lines_that_share_a_word_survive_export(blank, write, tmp_path):
    misc_cells = ["_", "Sense=1|SenseLemma=pick_up.v|SenseLine=x|SenseWords=2,4", "Sense=2"]
    comments = "# newdoc id = d\n# sent_id = 1\n# text = we pick it up"
    words = ["we", "pick", "it", "up"]
    first_path = write("a.conllu", format_sentence(words, comments, misc_cells))
    blank.import_files([first_path, write("b.conllu", format_sentence(words, comments, ["_", "Sense=3"]))])
    [path] = export_conllu(blank, tmp_path / "out")
    assert re.findall("# sent_id = (.*)", path.read_text("utf-8")) == ["1", "1~2"]
    assert list_validation_errors([path], level=2) == []

    for export_path in (path, blank.export("cas", tmp_path / "cas").files[0]):
        with Project.new(tmp_path / f"{export_path.name}.sensetag") as second_project:
            second_project.import_files(export_path)
            labels = {line.id: line.keyword_label for line in read_lines(second_project).values()}
        assert labels == {"x": "pick … up", "d:2": "pick", "d:3": "it"}


@pytest.mark.parametrize("misc", ["SenseWords=2,3", "SenseWords=1,x", "SenseTokens=3"])
def test_import_names_row_with_invalid_keyword(blank, write, misc):
    with pytest.raises(SensetagError, match=r"t\.conllu, line 2: "):
        blank.import_files(write("t.conllu", format_sentence("ab", "# text = a b", [f"Sense=1|{misc}"])))


def test_sentences_on_either_side_of_a_gap_are_not_joined(draw_project, tmp_path):
    sentences = []
    for index, word in enumerate(["bank", *"abcdefg", "bank"]):
        comments = f"# newpar\n# sent_id = {index}\n# text = {word}" if index == 6 else f"# sent_id = {index}"
        sentences.append(format_sentence([word], comments, ["SpaceAfter=No" if index == 2 else "_"]))
    project = draw_project({"t.conllu": "".join(sentences)}, ["bank"])
    [path] = export_conllu(project, tmp_path / "out")
    assert list_validation_errors([path], level=2) == []
    with Project.new(tmp_path / "second.sensetag") as second_project:
        second_project.import_files(path)
        lines = read_lines(second_project)
        assert export_conllu(second_project, tmp_path / "second")[0].read_bytes() == path.read_bytes()
    assert {line.id: (line.document.id, line.text) for line in lines.values()} == {
        "t:1": ("t", "bank a b"),
        "t:9": ("t", "f g bank"),
    }


def test_split_of_files_with_equal_sentence_ids_is_valid(draw_project, tmp_path):
    words = [f"e\u0301{letter}" for letter in "abcdefghij"]
    texts = {f"{index}.conllu": format_sentence(["bank", word], "# sent_id = 1") for index, word in enumerate(words)}
    paths = export_conllu(draw_project(texts, ["bank"]), tmp_path / "out", split=(40, 30, 30))
    assert len(paths) == 3
    assert list_validation_errors(paths, level=2) == []


def test_truncated_sentence_is_exported_as_one_tree(draw_project, tmp_path):
    long_sentence = format_sentence(["x"] * 450 + ["bank"] + ["y"] * 450)
    project = draw_project({"a.conllu": long_sentence, "b.conllu": ENHANCED}, ["bank", "tea"])
    [path] = export_conllu(project, tmp_path / "out")
    assert "\n801\ty\t" in path.read_text("utf-8")
    assert list_validation_errors([path], level=2) == []


def test_export_of_unparsed_text_is_valid_and_keeps_its_spacing(blank, write, tmp_path):
    texts = [
        ("e\u0301te\u0301\xa0 ", "bank", "\u200b.\n\u2003_New_\tline"),
        ("他去", "银行", "。"),
        ("a", "e", "\u0301 b"),
    ]
    rows = [
        f'bank.n,e\u0301{index},"{left}",{keyword},"{right}",Ann,1'
        for index, (left, keyword, right) in enumerate(texts)
    ]
    blank.import_files(write("lines.csv", build_line_table(*rows, header=LINE_TABLE_HEADER)))
    [path] = export_conllu(blank, tmp_path / "out")
    assert list_validation_errors([path], level=1) == []
    assert list_validation_errors([write_with_flat_trees(path)], level=2) == []

    with Project.new(tmp_path / "second.sensetag") as second_project:
        second_project.import_files(path)
        imported_lines = read_lines(second_project)
    for line in read_lines(blank).values():
        assert imported_lines[line.id].text == unicodedata.normalize("NFC", line.text)


def test_split_of_tagged_corpus_is_valid(project, tmp_path):
    paths = export_conllu(project, tmp_path / "out", split=True)
    assert list_validation_errors(map(write_with_flat_trees, paths), level=2) == []


def test_valid_files_of_the_validator_suite_round_trip(data, write, tmp_path):
    source_paths = [path for path in (data / "conllu-ud-valid").glob("*.conllu") if path.read_bytes().strip()]
    assert source_paths
    for source_path in source_paths:
        text = source_path.read_text("utf-8")
        with Project.new(tmp_path / f"{source_path.stem}.sensetag") as project:
            project.import_files(write(source_path.name, tag_first_words(text)))
            [path] = export_conllu(project, tmp_path / source_path.stem)
        assert remove_sense_attributes(path.read_text("utf-8")) == text


def test_import_skips_sentence_with_bad_row_only_on_request(blank, write):
    path = write("t.conllu", tag_first_words(f"{BANKS}1\tBad\n\n{GARDEN}"))
    with pytest.raises(SensetagError, match=r"t\.conllu, line 13: expected 10"):
        blank.import_files(path)
    report = blank.import_files(path, skip_bad_rows=True)
    assert report.lines == 2
    assert "Skipped 1 bad row." in report.notes
