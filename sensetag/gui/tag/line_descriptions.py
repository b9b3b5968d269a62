"""Describe a line's tag, proposal and competing tags, for hints, tooltips and screen readers."""

from collections.abc import Mapping, Sequence

from sensetag.api import Sheet
from sensetag.gui.tag.keys import SenseChip
from sensetag.records.desk import Opinion
from sensetag.records.tags import ADVICE, ORIGINS, RULE, SUGGESTION
from sensetag.records.text.lines import Line

MAX_DISPLAYED_CONFIDENCE = 0.99


def format_line_status(sheet: Sheet, chips: Mapping[str, SenseChip], line: Line) -> str:
    """Describe the tag of `line`, or else its proposal or its conflict. Return "" if it has none of them."""
    _, tag, proposal = sheet.build_row(line)
    if tag.senses:
        origin = ORIGINS.get(tag.origin, "as advised")
        return f"{_format_senses(chips, tag.senses)} ({origin})"
    if proposal is None:
        if line.id in sheet.conflicts:
            return "You tagged this line differently on two laptops. Tag it again"
        return ""
    title = chips[proposal.sense].title
    if proposal.origin == ADVICE:
        confidence = min(proposal.confidence or 0, MAX_DISPLAYED_CONFIDENCE)
        return f"Likeliest is {title}, at {confidence:.0%}"
    if proposal.origin == RULE:
        rule_ids = [rule.id for rule in sheet.rules]
        status = f"Rule {rule_ids.index(proposal.rule) + 1} proposes {title}"
        if proposal.conflict:
            status += "; a later rule disagrees"
        return status
    status = f"Suggested {title}, {proposal.confidence:.0%} sure"
    if evidence := ", ".join(f"“{word}”" for word in sheet.evidence(line)):
        status += f", from {evidence}"
    return status


def format_opinions(sheet: Sheet, chips: Mapping[str, SenseChip], line: Line) -> list[str]:
    """Describe each competing tag of `line` and its annotators, in descending order of votes."""
    voters_by_senses: dict[tuple[str, ...], list[str]] = {}
    for opinion in sheet.opinions(line):
        voters_by_senses.setdefault(opinion.tag.senses, []).append(_format_voter(opinion))
    descriptions = []
    for sense_ids, voters in sorted(voters_by_senses.items(), key=lambda item: -len(item[1])):
        title = _format_senses(chips, sense_ids) or "No tag"
        descriptions.append(f"{title} — {', '.join(voters)}")
    return descriptions


def _format_senses(chips: Mapping[str, SenseChip], sense_ids: Sequence[str]) -> str:
    titles = []
    for sense_id in sense_ids:
        chip = chips.get(sense_id)
        titles.append(chip.title if chip else "a retired sense")
    return " + ".join(titles)


def _format_voter(opinion: Opinion) -> str:
    tag = opinion.tag
    qualifiers = []
    if opinion.conflict:
        qualifiers.append("on one laptop")
    if tag.unsure:
        qualifiers.append("unsure")
    if tag.origin in (RULE, SUGGESTION):
        qualifiers.append(ORIGINS[tag.origin])
    if tag.note:
        qualifiers.append(f"“{tag.note}”")
    if not qualifiers:
        return opinion.annotator
    return f"{opinion.annotator} ({'; '.join(qualifiers)})"
