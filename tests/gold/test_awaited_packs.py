"""What the lead and the annotator are told while a pack is out, and after it is made again."""

import pytest

from sensetag import Project, SensetagError
from tests.gold.split_helpers import build_rows, import_rows


def test_empty_export_names_the_awaited_annotator(blank, tmp_path):
    import_rows(blank, build_rows(range(1)), tmp_path)
    blank.pack("Typo", tmp_path / "pack.sensetag")
    with pytest.raises(SensetagError, match=r"awaited on 3 lines, from Typo\. .*assign --clear"):
        blank.export("csv", tmp_path / "out")
    blank.unassign()
    assert blank.export("csv", tmp_path / "out").lines == 3


def test_new_pack_does_not_offer_to_recover_withdrawn_tags(blank, tmp_path):
    import_rows(blank, build_rows(range(1)), tmp_path)
    pack_path = tmp_path / "pack.sensetag"
    blank.pack("Bo", pack_path)
    with Project(pack_path) as pack:
        pack.tag("d0-0", "1", "Bo")
    blank.merge(pack_path)
    blank.withdraw(next(entry.id for entry in blank.history() if entry.kind == "merge"))
    blank.pack("Bo", pack_path, overwrite=True)
    with Project(pack_path) as pack:
        assert pack.lost_work() == []
