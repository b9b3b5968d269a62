"""Stored lines after the corpus has changed: drawing, the report and the stand-off locations."""

import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sensetag import Corpus, Project
from sensetag.project import line_locations
from sensetag.project.corpus_link import open_project_index
from sensetag.project.line_locator import LineLocator
from sensetag.records.text.locations import LineLocationReport
from tests.sampling.helpers import build_single_cell_scheme

BANK = "bank.n"
VOCABULARY = [f"w{index}" for index in range(300)]


def build_sentences(count, seed=0):
    """Return sentences of random words. Each has one `bank`, which is followed by a unique marker."""
    generator = random.Random(seed)
    return [
        " ".join([*generator.sample(VOCABULARY, 4), "bank", f"m{seed}x{index}", *generator.sample(VOCABULARY, 4), "."])
        for index in range(count)
    ]


def format_vertical(sentences_by_document, keyword_tag="NN"):
    rows = []
    for document_id, sentences in sentences_by_document.items():
        rows.append(f'<doc id="{document_id}">')
        for sentence in sentences:
            token_rows = [f"{word}\t{keyword_tag if word == 'bank' else 'DT'}\t{word}" for word in sentence.split()]
            rows.extend(["<s>", *token_rows, "</s>"])
        rows.append("</doc>")
    return "\n".join(rows) + "\n"


class CorpusEditor:
    """A project whose corpus can be replaced."""

    def __init__(self, directory):
        self.directory = directory
        dictionary_path = directory / "senses.csv"
        dictionary_path.write_text(f"lemma,id,gloss\n{BANK},money,money\n{BANK},river,river\n")
        self.project = Project.new(directory / "p.sensetag", inventory=dictionary_path)
        self.index_count = 0

    def attach_corpus(self, sentences_by_document, **options):
        self.index_count += 1
        path = self.directory / "c.vrt"
        path.write_text(format_vertical(sentences_by_document, **options))
        self.index_directory = self.directory / f"{self.index_count}.index"
        Corpus.index(path, self.index_directory, columns="word,pos,lemma")
        return self.project.attach(self.index_directory).lines

    def draw_lines(self, line_count, **options):
        self.project.revise_scheme(build_single_cell_scheme(1, line_count), reserves=0, **options)
        self.project.sample(top_up=True)
        return self.list_lines()

    def list_lines(self):
        return [row.line for row in self.project.lines(BANK)]

    def locate_lines(self):
        workspace = self.project._workspace
        with workspace.read_transaction() as db:
            return LineLocator(open_project_index(workspace, db)).locate_lines(self.list_lines())

    def find_moved_lines(self):
        workspace = self.project._workspace
        with workspace.read_transaction() as db:
            return line_locations.find_moved_lines(workspace, db)


@pytest.fixture
def editor(tmp_path):
    corpus_editor = CorpusEditor(tmp_path)
    with corpus_editor.project:
        yield corpus_editor


def get_marker(line):
    return next(word for word in line.words[line.stop :] if word.startswith("m"))


def describe_lines(lines):
    return [(line.id, line.text, line.offset, line.start) for line in lines]


def test_top_up_after_inserting_a_word_draws_each_use_once(editor):
    sentences = build_sentences(35)
    editor.attach_corpus({"d": sentences})
    first_lines = editor.draw_lines(25)
    report = editor.attach_corpus({"d": [f"Well {sentences[0]}", *sentences[1:]]})
    edited_count = sum(get_marker(line) == "m0x0" for line in first_lines)
    assert report == LineLocationReport(found=25 - edited_count, moved=25 - edited_count, edited=edited_count)
    lines = editor.draw_lines(35)
    assert len({get_marker(line) for line in lines}) == len(lines) == 35
    assert describe_lines(lines[:25]) == describe_lines(first_lines)


def test_new_use_whose_id_is_taken_gets_an_alternative_id(editor):
    sentences = build_sentences(10)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(10)
    editor.attach_corpus({"d": [*build_sentences(1, seed=1), *sentences]})
    *_, new_line = editor.draw_lines(20)
    assert get_marker(new_line) == "m1x0"
    assert new_line.id.startswith("d:5~")
    assert len(editor.list_lines()) == 11
    assert editor.find_moved_lines()[new_line.id].token == 5


def test_lines_are_found_in_renamed_and_reordered_documents(editor):
    sentences = build_sentences(20)
    editor.attach_corpus({"a": sentences[:10], "b": sentences[10:]})
    editor.draw_lines(12)
    assert editor.attach_corpus({"a": sentences[10:], "c": sentences[:10]}) == LineLocationReport(found=12, moved=12)
    assert len({get_marker(line) for line in editor.draw_lines(99)}) == len(editor.list_lines()) == 20


@pytest.mark.parametrize("hit_count", [20, 700])
def test_lines_are_found_after_retokenisation_and_resegmentation(editor, hit_count):
    sentences = build_sentences(hit_count)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(12)
    retokenised = [sentence.replace("w", "w ", 1).replace(" .", ".") for sentence in sentences]
    joined = [f"{first} {second}" for first, second in zip(retokenised[::2], retokenised[1::2], strict=True)]
    assert editor.attach_corpus({"renamed": joined}) == LineLocationReport(found=12, moved=12)
    locations = editor.locate_lines()
    assert all(get_marker(locations[line.id].line) == get_marker(line) for line in editor.list_lines())


def test_line_is_found_after_its_keyword_gets_another_word_class(editor):
    sentences = build_sentences(5)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(5)
    report = editor.attach_corpus({"d": ["A bank .", *sentences]}, keyword_tag="VB")
    assert report == LineLocationReport(found=5, moved=5)


def test_edited_sentence_is_not_drawn_again_although_it_has_a_duplicate(editor):
    first, repeated, last, other = build_sentences(4)
    editor.attach_corpus({"d": [first, repeated, last]})
    editor.draw_lines(3)
    report = editor.attach_corpus({"d": [first, f"Indeed {repeated}", last], "e": [other, repeated]})
    assert (report.found, report.edited, report.missing) == (2, 1, 0)
    assert [line.document.id for line in editor.draw_lines(99)[3:]] == ["e", "e"]


@pytest.mark.parametrize("has_one_document", [True, False])
def test_deleted_sentence_is_not_mistaken_for_a_similar_one(editor, has_one_document):
    def build_corpus(numbers):
        sentences = [f"The old bank m{number} is open today ." for number in numbers]
        if has_one_document:
            return {"d": sentences}
        return {f"d{index}": [sentence] for index, sentence in enumerate(sentences)}

    editor.attach_corpus(build_corpus(range(12)))
    deleted_marker = get_marker(editor.draw_lines(4)[0])
    report = editor.attach_corpus(build_corpus(number for number in range(12) if f"m{number}" != deleted_marker))
    assert (report.found, report.edited, report.missing) == (3, 0, 1)
    assert "Found 3 of 4 drawn lines" in report.summary
    assert "1 not found" in report.summary
    assert sorted(map(get_marker, editor.draw_lines(99))) == sorted(f"m{number}" for number in range(12))


def test_repeated_sentences_and_repeated_keywords_are_separate_uses(editor):
    sentences = ["The bank faces the bank ."] * 8
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(9)
    assert editor.attach_corpus({"d": ["Hello .", *sentences]}).found == 9
    assert len(editor.draw_lines(99)) == 16
    assert len({location.position for location in editor.locate_lines().values()}) == 16


def test_skip_duplicates_omits_copies_of_an_edited_sentence(editor):
    first, middle, last = build_sentences(3)
    editor.attach_corpus({"d": [first, middle, last]})
    editor.draw_lines(3, skip_duplicates=True)
    editor.attach_corpus({"d": [first, f"So {middle}", last], "e": [f"So {middle}"]})
    assert len(editor.draw_lines(99, skip_duplicates=True)) == 3


def test_moved_lines_are_available_without_the_index(editor):
    sentences = build_sentences(3)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(3)
    assert editor.find_moved_lines() == {}
    editor.attach_corpus({"e": ["Hello .", *sentences[:2]]})
    moved_lines = editor.find_moved_lines()
    positions = {line_id: moved and (moved.document, moved.token) for line_id, moved in moved_lines.items()}
    assert positions == {"d:5": ("e", 7), "d:16": ("e", 18), "d:27": None}
    shutil.rmtree(editor.index_directory)
    assert editor.find_moved_lines() == moved_lines


def test_renaming_a_document_updates_current_locations_and_not_those_of_releases(editor):
    sentences = build_sentences(2)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(2)
    corpus_fingerprint = Corpus(editor.index_directory)._index.manifest["fingerprint"]
    editor.attach_corpus({"d": ["Hello .", *sentences]})
    for document_id, expected in (("e", {"e"}), ("f", {"f"}), ("d", set())):
        editor.attach_corpus({document_id: sentences})
        shutil.rmtree(editor.index_directory)
        assert {moved.document for moved in editor.find_moved_lines().values()} == expected
        with editor.project._workspace.read_transaction() as db:
            assert line_locations.get_moved_lines(db, corpus_fingerprint) == {}


def test_index_for_notes_the_lines_that_it_found(editor, write):
    sentences = build_sentences(3)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(3)
    corpus = Corpus.index_for(editor.project, write("new.vrt", format_vertical({"d": sentences})))
    assert corpus.notes[0] == "Found 3 of 3 drawn lines in the corpus."


def test_attach_command_reports_the_lines_that_it_found(editor, write, cli, tmp_path):
    sentences = build_sentences(3)
    editor.attach_corpus({"d": sentences})
    editor.draw_lines(3)
    corpus = Corpus.index(write("new.vrt", format_vertical({"e": sentences[:2]})), tmp_path / "new.index")
    arguments = ("attach", editor.project.path, "--corpus", corpus.path)
    report = cli(*arguments)["lines"]
    [missing_line] = report.pop("missing_lines")
    assert report == {"found": 2, "moved": 2, "edited": 0, "missing": 1}
    assert "bank m0x2" in missing_line["text"]
    assert "Found 2 of 3 drawn lines in the corpus (2 moved); 1 not found." in cli.run_command(*arguments).stdout


@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_every_use_is_drawn_exactly_once_across_random_edits(tmp_path_factory, seed):
    generator = random.Random(seed)
    sentences = build_sentences(24)
    editor = CorpusEditor(tmp_path_factory.mktemp("edits"))
    with editor.project:
        editor.attach_corpus({"a": sentences[:12], "b": sentences[12:]})
        for round_index in (1, 2):
            editor.draw_lines(8 * round_index)
            del sentences[generator.randrange(len(sentences))]
            for new_sentence in build_sentences(2, seed=round_index):
                sentences.insert(generator.randrange(len(sentences)), new_sentence)
            for index in generator.sample(range(len(sentences)), 4):
                sentences[index] = f"{generator.choice(VOCABULARY)} {sentences[index]}"
            first_id, second_id = generator.sample("abc", 2)
            editor.attach_corpus({first_id: sentences[:12], second_id: sentences[12:]})
        markers = [get_marker(line) for line in editor.draw_lines(99)]
    assert len(markers) == len(set(markers))
    assert {word for sentence in sentences for word in sentence.split() if word.startswith("m")} <= set(markers)
