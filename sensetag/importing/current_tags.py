"""Read the tags that imported labels are compared with."""

from collections.abc import Iterable

from sqlite_utils import Database

from sensetag.records.tags import CurrentJudgement
from sensetag.store.tables import judgement_table

type JudgementsByLine = dict[str, dict[str, CurrentJudgement]]
"""Current judgements, including rulings and spot checks, by line id and then by annotator."""


def read_current_judgements(db: Database, lemmas: Iterable[str]) -> JudgementsByLine:
    """Return the current judgements on the lines of `lemmas`."""
    judgements_by_line: JudgementsByLine = {}
    for lemma in lemmas:
        for line_id, annotator, judgement in judgement_table.get_lemma_judgements(db, lemma):
            judgements_by_line.setdefault(line_id, {})[annotator] = judgement
    return judgements_by_line
