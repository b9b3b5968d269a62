"""The one definition of "finished", which status, the grid, dominance, the Team page and the report use.

A line is *tagged* when it has a ruling, or has tags and awaits no other. A lemma is *finished* when all of its active
lines are tagged. A dispute that awaits only the lead's ruling does not make a lemma unfinished.
"""

from collections.abc import Collection

from sqlite_utils import Database

from sensetag.annotation import line_annotations
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace, map_over_lemmas
from sensetag.records.completion import LemmaCompletion
from sensetag.store.tables import line_table


def compute_lemma_completion(db: Database, lemma: str) -> LemmaCompletion:
    """Count the active lines of `lemma` that are tagged, and those that await an annotator."""
    line_ids = line_table.get_active_line_ids(db, lemma)
    outcomes = line_annotations.compute_line_outcomes(db, lemma)
    tagged_count = 0
    awaiting_count = 0
    for line_id in line_ids:
        outcome = outcomes.get(line_id)
        if outcome is None or not (outcome.is_ruled or outcome.votes):
            continue
        if outcome.has_pending_annotators and not outcome.is_ruled:
            awaiting_count += 1
        else:
            tagged_count += 1
    return LemmaCompletion(lemma=lemma, lines=len(line_ids), tagged=tagged_count, awaiting=awaiting_count)


def list_lemma_completion(
    workspace: Workspace, lemmas: Collection[str] | None, progress: Progress
) -> list[LemmaCompletion]:
    """Return the completion of each of `lemmas`, or of each lemma in the sample if it is None."""
    return list(map_over_lemmas(workspace, compute_lemma_completion, lemmas, progress))
