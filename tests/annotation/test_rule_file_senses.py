"""A rule file keeps its meaning when the senses are renumbered."""

import json

import pytest

from sensetag import Project, SensetagError
from tests.importing.helpers import BANK_DICTIONARY, build_bank_table

PATTERN = '"the" [] @[]'
RENUMBERED_DICTIONARY = "lemma,id,gloss\nbank.n,1,side of a river\nbank.n,2,a store\nbank.n,3,a firm that keeps money\n"


@pytest.fixture
def bank_project(blank, write):
    blank.attach(inventory=write("dictionary.csv", BANK_DICTIONARY))
    blank.import_files(write("lines.csv", build_bank_table("")))
    blank.sheet("bank.n", "Ann").add_rule(PATTERN, "2")
    return blank


def write_rule(write, **fields):
    return write("rules.json", json.dumps([{"lemma": "bank.n", "pattern": PATTERN, "sense": "2"} | fields]))


def list_rule_senses(project):
    return [report.rule.sense for report in project.sheet("bank.n", "Bo").rule_reports()]


def test_exported_rule_follows_renumbered_and_reworded_sense(bank_project, write, tmp_path):
    bank_project.export_rules(tmp_path / "rules.json", "Ann")
    bank_project.attach(inventory=write("edition.csv", RENUMBERED_DICTIONARY))
    bank_project.revise("bank.n").reword("1", "sloping land beside water")
    bank_project.import_rules(tmp_path / "rules.json", "Bo")
    assert list_rule_senses(bank_project) == ["1"]


def test_exported_rule_follows_gloss_in_another_project(bank_project, write, tmp_path):
    bank_project.export_rules(tmp_path / "rules.json", "Ann")
    with Project.new(tmp_path / "other.sensetag", inventory=write("edition.csv", RENUMBERED_DICTIONARY)) as other:
        other.import_files(tmp_path / "lines.csv")
        other.import_rules(tmp_path / "rules.json", "Bo")
        assert list_rule_senses(other) == ["1"]


def test_rule_with_unrelated_gloss_is_skipped(bank_project, write):
    [message] = bank_project.import_rules(write_rule(write, gloss="tilt of an aircraft"), "Bo").skipped
    assert "bank.n has no sense “tilt of an aircraft”" in message


def test_rule_without_gloss_uses_id_that_never_changed(bank_project, write):
    bank_project.import_rules(write_rule(write, sense="3"), "Bo")
    assert list_rule_senses(bank_project) == ["3"]


def test_rule_without_gloss_is_recognized_by_its_pattern(bank_project, write):
    bank_project.attach(inventory=write("edition.csv", RENUMBERED_DICTIONARY))
    bank_project.import_rules(write_rule(write), "Bo")
    assert list_rule_senses(bank_project) == ["1"]


def test_unknown_rule_without_gloss_is_skipped_if_its_id_is_ambiguous(bank_project, write):
    bank_project.attach(inventory=write("edition.csv", RENUMBERED_DICTIONARY))
    [message] = bank_project.import_rules(write_rule(write, pattern="@[]"), "Bo").skipped
    assert "renumbered, so 2 may be “a store” or “side of a river”" in message


def test_gloss_must_be_string(bank_project, write):
    with pytest.raises(SensetagError, match='"gloss" that is not a string'):
        bank_project.import_rules(write_rule(write, gloss=[]), "Bo")
