"""Two copies that load one lemma from different editions of the dictionary get the same senses."""

import pytest

from sensetag import Project
from tests.support.teams import CRANE, ProjectCopies


def write_dictionary(write, name, glosses):
    return write(name, "lemma,gloss\n" + "".join(f"{CRANE},{gloss}\n" for gloss in glosses))


def import_tag(write, project, annotator, sense_number):
    header = "id,lemma,left,keyword,right,annotator,sense\n"
    project.import_files(write(f"{annotator}.csv", f"{header}c1,{CRANE},The,crane,flew.,{annotator},{sense_number}\n"))


@pytest.mark.parametrize("first_glosses", [["a bird", "a hoist"], ["a hoist"]], ids=["first edition", "later edition"])
def test_equal_glosses_merge_into_one_sense(write, tmp_path, first_glosses):
    first_edition = write_dictionary(write, "first.csv", first_glosses)
    with Project.new(tmp_path / "a.sensetag", inventory=first_edition) as lead, ProjectCopies(tmp_path) as copies:
        other = copies.open_copy(lead)
        lead.attach(inventory=write_dictionary(write, "second.csv", ["a bird", "a hoist"]))
        other.attach(inventory=write_dictionary(write, "third.csv", ["A hoist.", "A bird."]))
        import_tag(write, lead, "Ann", 1)
        import_tag(write, other, "Bo", 2)

        lead.merge(other.path)
        while conflicts := lead.conflicts():
            lead.resolve_conflict(conflicts[0].id, conflicts[0].options[0].id)

        gloss_by_id = {sense.id: sense.gloss.lower().rstrip(".") for sense, _ in lead.revise(CRANE).senses()}
        assert sorted(gloss_by_id.values()) == ["a bird", "a hoist"]
        [row] = lead.lines(CRANE)
        assert [gloss_by_id[sense_id] for sense_id in row.tag.senses] == ["a bird"]
        assert lead.gold_counts().gold == 1
