"""Helpers for the tests of packs, merges and revisions."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from itertools import count

from sensetag import Project

BANK = "bank.n"
CRANE = "crane.n"


class ProjectCopies(ExitStack):
    """Opens packs and copies in one directory, and closes them all."""

    def __init__(self, directory):
        super().__init__()
        self._paths = (directory / f"file-{index}.sensetag" for index in count())

    def open_pack(self, lead, name):
        path = next(self._paths)
        lead.pack(name, path)
        return self.enter_context(Project(path))

    def copy_project_file(self, project):
        return shutil.copy(project.path, next(self._paths))

    def open_file_copy(self, path):
        return self.enter_context(Project(shutil.copy(path, next(self._paths))))

    def open_copy(self, project):
        return self.open_file_copy(project.path)


def list_line_ids(project, lemma=BANK, name="Ann"):
    return [line.id for line in project.sheet(lemma, name).lines]


def get_senses_by_line(project, name="Ann", lemma=BANK):
    return {row.line.id: row.tag.senses for row in project.sheet(lemma, name).rows() if row.tag.senses}


def read_gold_glosses(project):
    """Return the glosses of each gold line in the sample, by its text."""
    glosses_by_text = {}
    for lemma in project.lemmas():
        gloss_by_id = {sense.id: sense.gloss or sense.id for sense, _ in project.revise(lemma).senses()}
        gold_ids = project.counted_lines("gold", [lemma]).get(lemma, ())
        for row in project.lines(lemma):
            if row.line.id in gold_ids:
                glosses = [gloss_by_id.get(sense_id, sense_id) for sense_id in row.tag.senses]
                glosses_by_text[row.line.split_at_keyword()] = glosses
    return glosses_by_text


def read_lead_state(project):
    """Return all that the lead can see of the project, except its history."""
    return {
        "gold": read_gold_glosses(project),
        "counts": project.gold_counts(),
        "lines": {lemma: [row.line.id for row in project.lines(lemma)] for lemma in project.lemmas()},
        "senses": {lemma: project.revise(lemma).senses() for lemma in project.lemmas()},
        "guidelines": [project.guidelines(lemma) for lemma in (None, *project.lemmas())],
        "team": project.team(),
        "policy": project.policy(),
        "releases": sorted(project.releases()),
        "rounds": project.rounds(),
        "conflicts": [
            conflict._replace(options=[option._replace(arrival="") for option in conflict.options])
            for conflict in project.conflicts()
        ],
        "faults": project.check(),
    }


def list_rule_patterns(project, name="Ann", lemma=BANK):
    return [rule.pattern for rule in project.sheet(lemma, name).rules]


def dump_merge_tables(project):
    """Return every row that a merge may write."""
    with closing(sqlite3.connect(project.path)) as db:
        tables = ("annotators", "judgements", "tags", "rules", "senses", "lines", "assignments")
        return {table: set(db.execute(f"SELECT * FROM {table}")) for table in tables}
