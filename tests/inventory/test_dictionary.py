"""Tests of looking up lemmas in the dictionary, and of reloading it."""

import pytest

from sensetag import SensetagError
from tests.inventory.helpers import get_sense_ids


def test_senses_rejects_ambiguous_headword(create_project, write):
    project = create_project(write("d.csv", "lemma,class,id,gloss\nbank,n,1,lends\nbank,v,1,to tilt\n"))
    with pytest.raises(SensetagError, match=r"bank\.n or bank\.v"):
        project.senses("bank")


def test_reloading_dictionary_keeps_tags_of_removed_sense(project, write):
    line = project.lines("bank.n")[0].line
    project.tag(line.id, "river", "Ann")

    extended_gloss = f"{project.senses('bank.n')[0].gloss} safely"
    project.attach(inventory=write("d.csv", f'lemma,id,gloss\nbank.n,money,"{extended_gloss}"\n'))

    senses = project.senses("bank.n")
    assert senses[0].gloss == extended_gloss
    assert senses[1].id == "river"
    assert senses[1].source == "label"
    assert project.lines("bank.n", "Ann")[0].tag.senses == ("river",)


def test_reloading_dictionary_without_ids_matches_senses_by_gloss(create_project, write):
    project = create_project(write("d.csv", "lemma,gloss\nbank.n,lends\nbank.n,a slope\n"))
    project.import_files(write("l.csv", "lemma,left,keyword,right,sense\nbank.n,a steep,bank,rose,2\n"))

    def attach_glosses(*glosses):
        rows = [f"bank.n,{gloss}\n" for gloss in glosses]
        project.attach(inventory=write("d.csv", "lemma,gloss\n" + "".join(rows)))

    attach_glosses("lends", "a row", "a slope")
    assert get_sense_ids(project, "bank.n") == ["1", "3", "2"]
    attach_glosses("a store", "lends", "a long row", "A slope.", "a turn")
    assert get_sense_ids(project, "bank.n") == ["4", "1", "5", "2", "6", "3"]
