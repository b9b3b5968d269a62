"""Parse the key sequences that name a sense, with their prefixes."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent

from sensetag.gui.common.concordance import ConcordanceDelegate, ConcordanceTable
from sensetag.gui.tag.key_input.keyboard_layouts import UNIDENTIFIED, translate_key_event
from sensetag.gui.tag.keys import ADD_SENSE_KEYS, OVERFLOW_PREFIX_KEY, REVIEW_PREFIX_KEY, SenseChip

_MODIFIER_KEYS = frozenset(
    {
        Qt.Key.Key_Shift,
        Qt.Key.Key_Control,
        Qt.Key.Key_Alt,
        Qt.Key.Key_AltGr,
        Qt.Key.Key_Meta,
        Qt.Key.Key_CapsLock,
        Qt.Key.Key_NumLock,
        Qt.Key.Key_Mode_switch,
    }
)
PREFIX_CANCEL_KEYS = (Qt.Key.Key_Escape, Qt.Key.Key_Backspace, Qt.Key.Key_Delete)
_MODE_PREFIX_KEYS = ADD_SENSE_KEYS + REVIEW_PREFIX_KEY


class KeySequenceTable(ConcordanceTable):
    """A concordance that emits a signal for each complete key sequence."""

    sense_key_pressed = Signal(str, bool)
    """A sense id, and whether it is to be added to the tag, not replace it."""
    review_key_pressed = Signal(str)
    note_key_pressed = Signal(bool)
    flag_key_pressed = Signal(bool)
    """Both carry whether the key followed `+`, and so applies to the lines just tagged."""
    next_untagged_key_pressed = Signal()
    input_state_changed = Signal()
    """`prefix`, `rejected_sequence` or `ignored_key_count` changed."""

    def __init__(self, name: str, delegate: ConcordanceDelegate) -> None:
        self.prefix = ""
        """The prefix keys typed so far. `UNIDENTIFIED` makes the next sense key store nothing."""
        self.rejected_sequence = ""
        """A prefixed key sequence that stored nothing. Its prefix is pending, so its last key alone repeats it."""
        self._active_sequence = ""
        super().__init__(name, delegate)
        self.selectionModel().selectionChanged.connect(self._invalidate_prefix)

    @property
    def chips(self) -> dict[str, SenseChip]:
        """The chips whose keys can be typed, by sense id."""
        raise NotImplementedError

    def reject_key(self, reason: str) -> None:
        """Keep the prefix of the current sequence pending, because the sequence stored nothing for `reason`."""
        if len(self._active_sequence) > 1 and UNIDENTIFIED not in self._active_sequence:
            self.rejected_sequence = self._active_sequence
        self.input_state_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """Cancel the prefix. A rejected sequence stays pending while another window is active."""
        if event.reason() == Qt.FocusReason.ActiveWindowFocusReason:
            self._set_prefix("")
        else:
            self.cancel_prefix()
        super().focusOutEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Disable Qt's incremental search, because letters are sense keys."""

    def event(self, event: QEvent) -> bool:
        """Claim character keys before the shortcut map, which ignores prefixes and physical keys."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if translate_key_event(event) or (self.pending_prefix and event.key() in PREFIX_CANCEL_KEYS):
                event.accept()
                return True
            if event.key() not in _MODIFIER_KEYS:
                self.cancel_prefix()
        return super().event(event)

    def handle_sense_key(self, event: QKeyEvent) -> bool:
        """Handle `event` if it is a character key, and return whether it was. Any other key cancels the prefix."""
        character = translate_key_event(event)
        if character is None:
            if event.key() not in _MODIFIER_KEYS:
                self.cancel_prefix()
            return False
        # Auto-repeat must not tag lines that the user has not read.
        if not event.isAutoRepeat():
            self._handle_character(character)
        return True

    @property
    def pending_prefix(self) -> str:
        """The prefix keys typed so far, or else those of `rejected_sequence`."""
        return self.prefix or self.rejected_sequence[:-1]

    def _set_prefix(self, prefix: str) -> None:
        if prefix != self.prefix:
            self.prefix = prefix
            self.input_state_changed.emit()

    def cancel_prefix(self) -> None:
        """Discard the prefix keys typed so far, and the rejected sequence."""
        if self.pending_prefix:
            self.prefix = ""
            self.rejected_sequence = ""
            self.input_state_changed.emit()

    def _invalidate_prefix(self) -> None:
        """Handle a change that the user did not make between the keys of a sequence: discard the rest of it."""
        if self.pending_prefix:
            self.rejected_sequence = ""
            self._set_prefix(UNIDENTIFIED)

    def _handle_character(self, character: str) -> None:
        if character == OVERFLOW_PREFIX_KEY:
            self._set_prefix(self.prefix + OVERFLOW_PREFIX_KEY)
        elif character in (REVIEW_PREFIX_KEY, UNIDENTIFIED):
            self._set_prefix(character)
        elif character in ADD_SENSE_KEYS:
            self._set_prefix(ADD_SENSE_KEYS[0])
        elif sequence := self._resolve_sequence(character):
            self.cancel_prefix()
            self._active_sequence = sequence
            try:
                self._complete_sequence(sequence[:-1], character)
            finally:
                self._active_sequence = ""
        else:
            self._set_prefix("")
            self.reject_key("A prefix is pending.")

    def _resolve_sequence(self, character: str) -> str | None:
        """Return the sequence that `character` completes, or None if it may or may not include the pending prefix."""
        typed_sequence = self.prefix + character
        rejected = self.rejected_sequence
        if not rejected:
            return typed_sequence
        if typed_sequence in (rejected[-1], rejected.lstrip(_MODE_PREFIX_KEYS)):
            return rejected
        # N is never rejected, because the note's text would then be read as sense keys.
        if character in "N.":
            return typed_sequence
        omits_mode_prefix = rejected[0] in _MODE_PREFIX_KEYS and typed_sequence[0] not in _MODE_PREFIX_KEYS
        return None if omits_mode_prefix or not self.prefix else typed_sequence

    def find_sense_id(self, sequence: str) -> str | None:
        """Return the id of the sense whose key is `sequence` without its `+` or `/`, or None."""
        key = sequence.lstrip(_MODE_PREFIX_KEYS)
        return next((chip.sense.id for chip in self.chips.values() if chip.key == key), None)

    def _complete_sequence(self, prefix: str, character: str) -> None:
        sequence = prefix + character
        is_adding = prefix.startswith(ADD_SENSE_KEYS[0])
        sense_id = self.find_sense_id(sequence)
        if character == "N":
            self.note_key_pressed.emit(is_adding)
        elif character == "?":
            self.flag_key_pressed.emit(is_adding)
        elif character == ".":
            self.next_untagged_key_pressed.emit()
        elif UNIDENTIFIED in prefix:
            self.reject_key("Type the whole key again, with any prefix.")
        elif sense_id is None:
            self.reject_key(f"No sense has the key “{sequence.lstrip(_MODE_PREFIX_KEYS)}”.")
        elif prefix.startswith(REVIEW_PREFIX_KEY):
            self.review_key_pressed.emit(sense_id)
        else:
            self.sense_key_pressed.emit(sense_id, is_adding)
