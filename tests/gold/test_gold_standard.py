"""Gold policies, verdict counts and releases."""

import pytest

from sensetag import LEAD
from sensetag.records.desk import LineFilter
from sensetag.records.gold import GoldCounts
from tests.support.nltk_packages import build_line_table

# The senses from the annotators A, B and C.
SENSES_BY_LINE_ID = {
    "all": ("1", "1", "1"),
    "most": ("1", "1", "2"),
    "three": ("1", "2", "3"),
    "part": ("1|2", "1", "2|1"),
    "other": ("X", "X", "1"),
    "once": ("2", "", ""),
    "ruled": ("1", "1", "2"),
}


@pytest.fixture
def team_project(blank, write):
    """Return a project with three annotators, one ruling, one rule and two untagged lines."""
    rows = []
    for line_id, senses in SENSES_BY_LINE_ID.items():
        for annotator, sense in zip("ABC", senses, strict=True):
            rows.append(f"w.n,{line_id},a,w,{line_id},{annotator},{sense}")
    blank.import_files(write("l.csv", build_line_table(*rows, "w.n,bare,a,w,bare,,", "w.n,matched,a,w,matched,,")))
    blank.tag("ruled", "2", LEAD)
    blank.sheet("w.n", "A").add_rule('@[] "matched|all"', "1")
    return blank


@pytest.mark.parametrize(
    ("policy", "additional_senses", "disputed_ids"),
    [
        ("all", {}, {"most", "three", "part", "other"}),
        ("majority", {"most": ("1",), "part": ("1", "2"), "other": ("not-this-lemma",)}, {"three"}),
        ("union", {"most": ("1", "2"), "three": ("1", "2", "3"), "part": ("1", "2")}, {"other"}),
    ],
)
def test_policy_determines_agreed_and_disputed_lines(team_project, policy, additional_senses, disputed_ids, cli):
    report = cli("gold", team_project.path, "--policy", policy, "--list", "disputed")
    agreed_senses = {row.line.id: row.tag.senses for row in team_project.lines("w.n") if row.tag.senses}
    assert agreed_senses == {"all": ("1",), "once": ("2",), "ruled": ("2",), **additional_senses}
    assert {line["id"] for line in report["lines"]} == disputed_ids
    assert report["disputed"] == len(disputed_ids)
    assert report["gold"] + report["not_this_lemma"] == len(agreed_senses)


def test_gold_counts_report_unaccepted_proposals_as_untagged(team_project):
    counts = team_project.gold_counts()
    assert counts.untagged == 2
    assert counts.proposed == 1
    assert team_project.counted_lines("proposed") == {"w.n": ["matched"]}


def test_union_policy_excludes_awaiting_lines_and_stale_rulings(team_project):
    team_project.set_policy("union")
    team_project.tag("ruled", "3", "A")
    team_project.assign(["A", "B"], "pilot", pilot_lines=99)
    assert team_project.counted_lines("stale") == {"w.n": ["ruled"]}
    assert team_project.counted_lines("awaiting") == {"w.n": ["once"]}


def test_cli_exports_frozen_release_under_its_own_policy(team_project, cli, tmp_path):
    assert cli("freeze", team_project.path)["releases"] == []
    [release] = cli("freeze", team_project.path, "1.0")["releases"]
    assert release["name"] == "1.0"
    assert release["lines"] == 3

    team_project.tag("bare", "1", "A")
    export_arguments = ("export", team_project.path, "--format", "csv", "--out", tmp_path / "out")
    assert cli(*export_arguments, "--release", "1.0")["lines"] == 3
    assert cli(*export_arguments, "--policy", "union", "--split")["lines"] == 7
    assert team_project.policy() == "all"
    message = cli.run_expecting_error(*export_arguments, "--release", "1.0", "--policy", "union")
    assert "frozen under the policy all" in message


def test_counted_lines_covers_all_lemmas_or_only_requested_ones(team_project, write):
    team_project.import_files(write("m.csv", build_line_table("v.n,other lemma,a,v,b,A,1")))
    assert team_project.counted_lines("gold")["v.n"] == ["other lemma"]
    assert team_project.counted_lines("gold", ["v.n"]) == {"v.n": ["other lemma"]}
    assert team_project.counted_lines("proposed", ["v.n"]) == {}


def test_disabled_and_removed_rules_propose_nothing(team_project):
    sheet = team_project.sheet("w.n", "A")
    sheet.edit_rule(1, enabled=False)
    assert team_project.gold_counts().proposed == 0
    sheet.edit_rule(1, enabled=True)
    sheet.remove_rule(1)
    assert team_project.gold_counts().proposed == 0


@pytest.mark.parametrize(("first_name", "second_name"), [("Ann", "Bo"), ("Bo", "Ann")])
def test_order_of_gold_senses_is_independent_of_names(blank, write, first_name, second_name):
    rows = [f"w.n,p,a,w,b,{first_name},1|2", f"w.n,p,a,w,b,{second_name},2|1"]
    blank.import_files(write("l.csv", build_line_table(*rows)))
    assert blank.lines("w.n")[0].tag.senses == ("1", "2")


def test_agreed_tag_has_origin_of_ruling_or_else_of_first_vote(team_project):
    origins = {row.line.id: row.tag.origin for row in team_project.lines("w.n") if row.tag.senses}
    assert origins == {"all": "imported", "once": "imported", "ruled": "typed"}


def test_agreed_lines_are_filtered_by_sense_number(project):
    first_sense = project.senses("bark.n")[0]
    expected_ids = [row.line.id for row in project.lines("bark.n") if first_sense.id in row.tag.senses]
    assert expected_ids
    assert [row.line.id for row in project.lines("bark.n", only=LineFilter(sense="1"))] == expected_ids


def test_note_without_tag_does_not_delay_gold(team_project):
    team_project.mark("once", "B", note="no opinion")
    assert "once" in team_project.counted_lines("gold")["w.n"]


def test_line_with_retired_sense_counts_as_untagged(blank, write):
    rows = ["v.n,p,a,v,b,Ann,1", "w.n,q,a,w,b,Ann,1", "w.n,r,c,w,d,Ann,2", "w.n,s,e,w,f,,"]
    blank.import_files(write("l.csv", build_line_table(*rows)))
    blank.revise("w.n").retire("2")
    assert blank.gold_counts() == GoldCounts(gold=2, lemmas=2, untagged=2)
    issues = blank.score(write("system", "w.n q 1\nw.n r 1\n")).systems[0].faults
    assert issues.unscored == 1
    assert issues.unknown_ids == ()
