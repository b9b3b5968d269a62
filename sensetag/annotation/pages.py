"""Page mode for stateless callers, such as the command line."""

from sensetag.annotation import tagging
from sensetag.annotation.sheet import Sheet
from sensetag.errors import SensetagError
from sensetag.project.workspace import Workspace, resolve_annotator, resolve_lemma
from sensetag.records.desk import TaggedLine
from sensetag.records.tags import Change
from sensetag.store.tables import history_table, judgement_table


def create_stored_page(workspace: Workspace, sheet: Sheet, size: int) -> list[TaggedLine]:
    """Return the next page of up to `size` lines.

    Its proposals are stored, so that `accept_stored_page` accepts exactly what was displayed.
    """
    lines = sheet.page(size)
    proposals = sheet.collect_proposals(line.id for line in lines)
    with workspace.write_transaction() as db:
        history_table.save_page_proposals(db, sheet.annotator, sheet.lemma, proposals)
    return [sheet.build_row(line) for line in lines]


def accept_stored_page(workspace: Workspace, lemma: str, annotator: str) -> Change:
    """Accept the stored page's proposals, except hidden ones and those of lines since flagged as unsure."""
    with workspace.read_transaction() as db:
        annotator = resolve_annotator(db, annotator)
        lemma = resolve_lemma(db, lemma)
        page_proposals = history_table.get_page_proposals(db, annotator, lemma)
        if page_proposals is None:
            raise SensetagError(f"No page of {lemma} has been displayed to {annotator}. Request a page first.")
        current_judgements = judgement_table.get_current_judgements(db, lemma, annotator)
    unsure_ids = {line_id for line_id, judgement in current_judgements.items() if judgement.tag.unsure}
    proposals = {
        line_id: proposal
        for line_id, proposal in page_proposals.items()
        if not proposal.hidden and line_id not in unsure_ids
    }
    return tagging.accept_proposals(workspace, lemma, proposals, annotator)
