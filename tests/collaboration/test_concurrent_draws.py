"""Copies of the lead's file in which the sample is drawn again. A full draw deletes the lemmas that nobody has used."""

from string import ascii_lowercase

import pytest

from sensetag import Corpus, Grid, Project, Scheme, SensetagError
from tests.support.teams import list_line_ids

LINE_COUNT = 6
SENSE_COUNT = 3
SCHEME = Scheme(grids=(Grid(word_class="n", frequency=(), polysemy=(), quotas=((4,),), lines=((LINE_COUNT,),)),))


@pytest.fixture
def lead(tmp_path, write):
    words = [f"word{letter}" for letter in ascii_lowercase[:10]]
    sentences = [f"<s>\nn{index}\tCD\tn\n{word}\tNN\t{word}\n</s>\n" for word in words for index in range(40)]
    corpus_path = write("c.vrt", f'<doc id="d">\n{"".join(sentences)}</doc>\n')
    Corpus.index(corpus_path, tmp_path / "c.index", columns="word,pos,lemma")
    rows = [f"{word}.n,{sense_id},gloss {sense_id}\n" for word in words for sense_id in "abc"]
    dictionary_path = write("d.csv", "lemma,id,gloss\n" + "".join(rows))
    with Project.new(tmp_path / "p.sensetag", tmp_path / "c.index", dictionary_path) as project:
        project.sample(1, SCHEME)
        yield project


def assert_sample_is_whole(project):
    sizes = {(len(project.lines(lemma)), len(project.senses(lemma))) for lemma in project.lemmas()}
    assert sizes == {(LINE_COUNT, SENSE_COUNT)}
    assert project.check() == []


def read_line_ids(project):
    return {lemma: list_line_ids(project, lemma) for lemma in project.lemmas()}


@pytest.mark.parametrize("option_index", [0, 1])
def test_either_copys_draw_is_whole_when_chosen(lead, project_copies, option_index):
    other = project_copies.open_copy(lead)
    lead.sample(2)
    other.exclude(other.lemmas()[0], "too easy")
    samples = [read_line_ids(lead), read_line_ids(other)]
    lead.merge(other.path)
    assert_sample_is_whole(lead)
    with pytest.raises(SensetagError, match="conflict over the sample"):
        lead.sample(3)

    [conflict] = lead.conflicts()
    lead.resolve_conflict(conflict.id, conflict.options[option_index].id)
    assert_sample_is_whole(lead)
    assert any(read_line_ids(lead).items() <= sample.items() for sample in samples)


def test_deleted_lemma_that_pack_brings_back_has_its_whole_entry(lead, project_copies):
    pack = project_copies.open_pack(project_copies.open_copy(lead), "Ann")
    lead.sample(2)
    lemma = min(set(pack.lemmas()).difference(lead.lemmas()))
    line_id = list_line_ids(pack, lemma)[0]
    pack.tag(line_id, "b", "Ann")
    lead.merge(pack.path)
    assert_sample_is_whole(lead)
    lead.pin(lemma, "it has a tag")
    assert_sample_is_whole(lead)
    assert lead.counted_lines("gold") == {lemma: [line_id]}


def test_withdrawn_draw_is_undone_unless_later_round_builds_on_it(lead, project_copies):
    first_sample = read_line_ids(lead)
    other = project_copies.open_copy(lead)
    other.sample(2)
    lead.merge(other.path)
    entry_id = next(entry.id for entry in lead.history() if entry.kind == "merge")
    lead.withdraw(entry_id)
    assert read_line_ids(lead) == first_sample

    lead.reinstate(entry_id)
    lead.exclude(lead.lemmas()[0], "too easy")
    second_sample = read_line_ids(lead)
    lead.withdraw(entry_id)
    assert read_line_ids(lead) == second_sample
    assert_sample_is_whole(lead)


def test_full_draw_keeps_nesting_that_arrived_by_merge(lead, project_copies):
    other = project_copies.open_copy(lead)
    lemma = lead.lemmas()[0]
    other.revise(lemma).nest("b", "a")
    lead.merge(other.path)
    lead.sample(1)
    assert [sense.parent for sense in lead.senses(lemma)] == ["", "a", ""]
