"""Format the hint below the concordance, which gives the desk's state and the next key to press."""

from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.gui.tag.key_input.keyboard_layouts import UNIDENTIFIED
from sensetag.gui.tag.keys import ADD_SENSE_KEYS, OVERFLOW_PREFIX_KEY, REVIEW_PREFIX_KEY
from sensetag.records.formatting import CTRL_KEY_LABEL, format_count

_PREFIX_PROMPTS = {
    ADD_SENSE_KEYS[
        0
    ]: "Now press the key of a sense to add to the outlined line, or N for a note on it, or ? to flag it.",
    REVIEW_PREFIX_KEY: "Now press the key of the sense whose lines you want to see.",
    OVERFLOW_PREFIX_KEY: "Now press the rest of the key. Esc cancels.",
    UNIDENTIFIED: "That key sequence was not recognised, so the next sense key will be ignored. Esc cancels.",
}
_DEFAULT_HINT = "Press a sense's key.  + adds a second sense,  N writes a note,  ← → sort."


def format_desk_hint(desk: Desk, next_lemma: str | None) -> str:
    """Return the hint for `desk`. `next_lemma` is the next unfinished lemma, or None if there is none."""
    lines = desk.lines
    if not lines.ignored_key_count:
        return _format_state_hint(desk, next_lemma)
    warning = f"{format_count(lines.ignored_key_count, 'key')} ignored."
    if lines.rejected_sequence and not lines.prefix:
        return f"{warning} {_format_rejected_sequence_hint(desk)}"
    if lines.prefix or desk.is_drafting or not lines.selected_rows:
        return f"{warning} {_format_state_hint(desk, next_lemma)}"
    return f"{warning} Pause: tagging resumes at the marked line. {lines.rejection_reason}"


def _format_rejected_sequence_hint(desk: Desk) -> str:
    sequence = desk.lines.rejected_sequence
    pending_text = f"“{sequence[:-1]}” is pending (Esc cancels it)."
    last_key = sequence[-1]
    if last_key != "?" and desk.lines.find_sense_id(sequence) is None:
        return f"No sense has that key. {pending_text} Type the whole key again."
    return f"{pending_text} Read the outlined line, then press {last_key} again for “{sequence}”."


def _format_state_hint(desk: Desk, next_lemma: str | None) -> str:
    lines = desk.lines
    if lines.prefix:
        return _PREFIX_PROMPTS[lines.prefix[-1]]
    if desk.preview and desk.is_drafting:
        return _format_draft_hint(desk, desk.preview)
    if desk.preview:
        line_count = _format_line_count(desk)
        return f"The rule's {line_count}. {CTRL_KEY_LABEL}Enter accepts its proposals; Esc shows all lines."
    selected_count = len(lines.selected_rows)
    if not selected_count and desk.is_lemma_finished and not desk.is_filtered:
        next_step = f"Enter goes on to {next_lemma}." if next_lemma else "So is every lemma."
        return f"✓ {desk.sheet.lemma} is finished. {next_step}"
    if desk.is_showing_page and lines.displayed_lines:
        return "Correct the odd ones out, then Enter accepts the page."
    if selected_count > 1:
        return f"{selected_count} lines are selected. A sense's key tags them all."
    hint = ""
    if desk.is_filtered:
        hint += f"Showing {_format_line_count(desk)}; Esc shows all.  "
    if selected_count:
        hint += _format_current_line_hint(desk)
    return hint or _DEFAULT_HINT


def _format_line_count(desk: Desk) -> str:
    return format_count(len(desk.lines.displayed_lines), "line")


def _format_draft_hint(desk: Desk, draft: PatternPreview) -> str:
    rule_ids = [rule.id for rule in desk.sheet.rules]
    effect = "makes it a rule"
    if draft.rule_id in rule_ids:
        effect = f"saves it as rule {rule_ids.index(draft.rule_id) + 1}"
    sentences = [f"Matches {_format_line_count(desk)}."]
    if draft.sense_id:
        sentences.append(f"Enter {effect}, for {desk.lines.chips[draft.sense_id].title}.")
    else:
        sentences.append(f"A sense's key {effect}.")
    if draft.cues:
        sentences.append("Click words to add them.")
    sentences.append("Esc cancels.")
    return " ".join(sentences)


def _format_current_line_hint(desk: Desk) -> str:
    line = desk.lines.current_line
    if line is None:
        return ""
    status = desk.lines.format_line_status(line)
    if status and desk.sheet.proposal(line):
        return f"{status}. Enter accepts."
    return status
