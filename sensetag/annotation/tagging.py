"""Tag lines, mark them, and accept proposals."""

from collections.abc import Collection, Mapping, Sequence

from sensetag.annotation.actions import TagMarks, record_action
from sensetag.errors import SensetagError
from sensetag.project.workspace import Workspace
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import ESCAPES, NOT_THIS_LEMMA
from sensetag.records.roles import Role
from sensetag.records.tags import TYPED, Change, Proposal
from sensetag.store.tables import history_table
from sensetag.suggestions import proposal_settings

_NOTE_SEPARATOR = " · "


def tag_lines(
    workspace: Workspace,
    line_ids: Sequence[str],
    sense_inputs: Sequence[str],
    annotator: str,
    proposals: Mapping[str, Proposal] | None = None,
    decision_seconds: float | None = None,
) -> Change:
    """Replace the lines' senses with `sense_inputs`. An empty sequence clears them.

    `proposals` has the lines' proposals by line id, and defaults to those of the annotator's stored page.
    """
    with record_action(workspace, annotator, line_ids=line_ids, decision_seconds=decision_seconds) as action:
        sense_ids = action.parse_sense_inputs(sense_inputs)
        if proposals is None:
            proposals = history_table.get_page_proposals(action.db, action.annotator, action.lemma) or {}
        verb = "tag" if sense_ids else "clear"
        action.label = f"{verb} {format_count(len(line_ids), 'line')}"
        for line_id, old_tag in action.read_tags(line_ids).items():
            proposal = None if old_tag.senses else proposals.get(line_id)
            action.set_tag(line_id, old_tag.replace_senses(sense_ids, TYPED), proposal)
    return action.change


def compute_toggled_senses(senses_by_line: Mapping[str, tuple[str, ...]], sense: str) -> dict[str, tuple[str, ...]]:
    """Return the new senses of each line that changes when `sense` is added or, if every line has it, removed."""
    is_adding = any(sense not in senses for senses in senses_by_line.values())
    toggled_senses = {}
    for line_id, senses in senses_by_line.items():
        if is_adding and sense in senses:
            continue
        # NOT_THIS_LEMMA cannot be combined with any other sense.
        if sense == NOT_THIS_LEMMA:
            new_senses = []
        else:
            new_senses = [sense_id for sense_id in senses if sense_id not in (sense, NOT_THIS_LEMMA)]
        if is_adding:
            new_senses.append(sense)
        toggled_senses[line_id] = tuple(new_senses)
    return toggled_senses


def toggle_sense(
    workspace: Workspace,
    line_ids: Sequence[str],
    sense_input: str,
    annotator: str,
    decision_seconds: float | None,
    stale_ids: Collection[str] = (),
) -> Change:
    """Add a sense to the lines' tags or, if they all have it, remove it. Lines in `stale_ids` count as untagged."""
    with record_action(workspace, annotator, line_ids=line_ids, decision_seconds=decision_seconds) as action:
        [sense_id] = action.parse_sense_inputs([sense_input])
        tags = action.read_tags(line_ids)
        senses_by_line = {}
        for line_id, tag in tags.items():
            senses_by_line[line_id] = () if line_id in stale_ids else tag.senses
        toggled_senses = compute_toggled_senses(senses_by_line, sense_id)
        is_adding = any(sense_id in senses for senses in toggled_senses.values())
        operation = "add a sense to" if is_adding else "take a sense from"
        action.label = f"{operation} {format_count(len(tags), 'line')}"
        for line_id, senses in toggled_senses.items():
            action.set_tag(line_id, tags[line_id].replace_senses(senses, TYPED))
    return action.change


def _describe_marks(marks: TagMarks) -> str:
    """Return the noun phrase for `marks` in an undo label, such as "note and unsure mark"."""
    if not marks:
        return "no mark"
    if marks.keys() == {"note"}:
        return "note"
    return f"{' and '.join(marks)} mark"


def mark_lines(
    workspace: Workspace,
    line_ids: Sequence[str],
    annotator: str,
    note: str | None,
    unsure: bool | None,
    example: bool | None,
    append: bool = False,
) -> Change:
    """Set whichever of `note`, `unsure` and `example` is not None. With `append`, `note` extends each line's note."""
    marks = TagMarks()
    if note is not None:
        marks["note"] = note.strip()
    if unsure is not None:
        marks["unsure"] = unsure
    if example is not None:
        marks["example"] = example

    with record_action(workspace, annotator, line_ids=line_ids) as action:
        action.label = f"{_describe_marks(marks)} on {format_count(len(line_ids), 'line')}"
        for line_id, old_tag in action.read_tags(line_ids).items():
            if example and (not old_tag.senses or old_tag.senses[0] in ESCAPES):
                raise SensetagError("Give a line its sense before pinning it as an example.")
            line_marks = marks.copy()
            if append:
                notes = filter(None, (old_tag.note, marks.get("note")))
                line_marks["note"] = _NOTE_SEPARATOR.join(notes)
            action.set_marks(line_id, line_marks)
    return action.change


def accept_proposals(
    workspace: Workspace,
    lemma: str,
    proposals: Mapping[str, Proposal],
    annotator: str,
    decision_seconds: float | None = None,
) -> Change:
    """Tag lines with `proposals`, which are keyed by line id. A proposal never replaces an annotator's tag."""
    with record_action(workspace, annotator, lemma=lemma, decision_seconds=decision_seconds) as action:
        is_lead = action.role is Role.LEAD
        if not is_lead and not proposal_settings.read_proposal_settings(action.db).enabled:
            raise SensetagError("The project lead has switched proposals off for this round.")
        tags = action.read_tags(proposals)
        replaceable_tags = {line_id: tag for line_id, tag in tags.items() if is_lead or not tag.senses}
        action.label = f"accept {format_count(len(replaceable_tags), 'proposal')}"
        for line_id, old_tag in replaceable_tags.items():
            proposal = proposals[line_id]
            new_tag = old_tag.replace_senses((proposal.sense,), proposal.origin, proposal.rule)
            action.set_tag(line_id, new_tag, proposal)
    return action.change
