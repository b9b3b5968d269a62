"""The message that reports what attaching a corpus or a dictionary changed."""

from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from sensetag.gui.common.messages import show_message
from sensetag.gui.common.widgets import format_tooltip
from sensetag.inventory.records import DictionaryChanges, SenseChange
from sensetag.records.lexicon import Sense
from sensetag.records.text.locations import MissingLine

_MAX_PREVIEW_ITEMS = 5
_MAX_PREVIEW_ITEM_LENGTH = 100


class Listing(NamedTuple):
    """The senses or lines that one count refers to."""

    heading: str
    items: Sequence[str]
    is_previewed: bool = False
    """Whether the first items are also in the message's text, and not only in its details."""


class AttachNotes(NamedTuple):
    """The result of attaching a source, for the user."""

    messages: Sequence[str] = ()
    listings: Sequence[Listing] = ()
    warning: str = ""
    """That the dictionary does not fit the corpus."""


def _describe_sense(lemma: str, sense: Sense) -> str:
    return f"{lemma} {sense.id}: {sense.gloss or '(no gloss)'}"


def _describe_kept_sense(change: SenseChange) -> str:
    description = _describe_sense(change.lemma, change.after)
    return description if change.is_used else f"{description} (unused)"


def list_sense_changes(changes: DictionaryChanges) -> list[Listing]:
    """Return a listing for each kind of change."""
    kept_items = [_describe_kept_sense(change) for change in changes.kept]
    retired_items = [_describe_sense(change.lemma, change.after) for change in changes.retired]
    merged_items = [
        f"{_describe_sense(change.lemma, change.before)} → {change.after.into}" for change in changes.merged
    ]
    reworded_items = [
        f"{_describe_sense(change.lemma, change.before)} → {change.after.gloss}" for change in changes.reworded
    ]
    renumbered_items = [f"{change.lemma} {change.before.id} → {change.after.id}" for change in changes.renumbered]
    return [
        Listing("Kept without a successor", kept_items, is_previewed=True),
        Listing("Retired", retired_items),
        Listing("Merged", merged_items),
        Listing("Reworded", reworded_items),
        Listing("Renumbered", renumbered_items),
    ]


def list_missing_lines(lines: Sequence[MissingLine]) -> Listing:
    """Return the listing of the drawn lines that a corpus lacks."""
    return Listing("Not found", [f"{line.lemma} {line.id}: {line.text}" for line in lines], is_previewed=True)


def show_notes_in_label(label: QLabel, notes: Sequence[str], max_count: int) -> None:
    """Show the first `max_count` of `notes`. If there are more, say so, and show all of them in the tooltip."""
    lines = list(notes[:max_count])
    hidden_count = len(notes) - len(lines)
    if hidden_count:
        lines.append(f"… and {hidden_count:,} more. Point here to read them.")
    label.setText("\n".join(lines))
    label.setToolTip(format_tooltip("\n".join(notes)) if hidden_count else "")
    label.setVisible(bool(lines))


def _format_preview(listing: Listing) -> str:
    lines = [f"{listing.heading}:"]
    for item in listing.items[:_MAX_PREVIEW_ITEMS]:
        lines.append(f"• {shorten(item, _MAX_PREVIEW_ITEM_LENGTH, placeholder='…')}")
    if omitted_items := listing.items[_MAX_PREVIEW_ITEMS:]:
        lines.append(f"… and {len(omitted_items):,} more, in the details.")
    return "\n".join(lines)


def show_attach_notes(parent: QWidget, title: str, notes: AttachNotes) -> None:
    """Show the messages of `notes`, if there are any. The box's details hold every listing in full."""
    messages = list(filter(None, [notes.warning, *notes.messages]))
    if not messages:
        return
    listings = [listing for listing in notes.listings if listing.items]
    previews = [_format_preview(listing) for listing in listings if listing.is_previewed]
    box = show_message(parent, title, "\n\n".join([*messages, *previews]))
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Ok))
    details = ["\n".join([f"{listing.heading}:", *listing.items]) for listing in listings]
    box.setDetailedText("\n\n".join(details))
