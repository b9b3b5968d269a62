"""The set of events that one file has received, and which of them are withdrawn."""

from collections import defaultdict

from tests.histories.oracle import events
from tests.histories.oracle.events import Arrival, Event, Repetition

_INTERNED_KINDS = (events.SENSE, events.PACK)
"""Two files that make the same change to the same heads of these registers have made one event."""


class Replica:
    def __init__(self, interned_events, initial_events=()):
        self._interned_events = interned_events
        self.events = set(initial_events)
        self.suppressed_events = frozenset()
        """In a pack, the tags that the lead had withdrawn when its latest issue was written."""
        self._heads = None

    def create_replica(self, initial_events):
        """Return a replica of another file of the same project."""
        return Replica(self._interned_events, initial_events)

    def copy(self):
        return self.create_replica(self.events)

    def list_events(self, kind):
        return [event for event in self.events if event.kind == kind]

    def get_active_withdrawals(self):
        """Return the events that each withdrawal hides, unless it was reversed or arrived in a withdrawn merge."""
        hidden_by_withdrawal = {event: event.value.value.events for event in self.list_events(events.WITHDRAWAL)}
        for event in self.list_events(events.REPETITION):
            hidden_by_withdrawal[event.value.withdrawal] -= {event.value.event}
        for event in self.list_events(events.REINSTATEMENT):
            hidden_by_withdrawal.pop(event.value, None)

        def is_active(withdrawal):
            return not any(withdrawal in hidden and is_active(other) for other, hidden in hidden_by_withdrawal.items())

        return {event: hidden for event, hidden in hidden_by_withdrawal.items() if is_active(event)}

    def list_withdrawn_arrivals(self):
        return [withdrawal.value for withdrawal in self.get_active_withdrawals()]

    def get_withdrawn_events(self):
        """An import that is in force keeps its events, even if they first came with a withdrawn merge."""
        hidden_by_withdrawal = self.get_active_withdrawals()
        withdrawn_events = self.suppressed_events.union(*hidden_by_withdrawal.values())
        withdrawn_arrivals = withdrawn_events.union(withdrawal.value for withdrawal in hidden_by_withdrawal)
        for arrival in self.list_events(events.ARRIVAL):
            if not arrival.value.is_merge and arrival not in withdrawn_arrivals:
                withdrawn_events -= arrival.value.events
        return withdrawn_events

    def get_visible_events(self):
        """Omit withdrawn events, the later versions of withdrawn rules, and the tags on withdrawn lines."""
        withdrawn_events = self.get_withdrawn_events()
        if not withdrawn_events:
            return self.events
        visible_events = self.events - withdrawn_events
        hidden_uses = {event.key for event in withdrawn_events if event.kind == events.IMPORTED_USE}
        for event in list(visible_events):
            is_on_hidden_line = event.kind == events.TAG and event.key.use in hidden_uses
            if is_on_hidden_line or (event.kind == events.RULE and event.ancestors & withdrawn_events):
                visible_events.remove(event)
        return visible_events

    def get_heads_by_key(self, kind):
        """Return, for each key of `kind`, the visible events that no other visible event replaces."""
        if self._heads is None:
            self._heads = defaultdict(dict)
            for event in sorted(self.get_visible_events(), key=lambda event: event.serial):
                self._add_head(event)
        return self._heads[kind]

    def _add_head(self, event):
        heads = self._heads[event.kind].get(event.key, [])
        concurrent_heads = [head for head in heads if head not in event.ancestors]
        self._heads[event.kind][event.key] = [*concurrent_heads, event]

    def get_heads(self, kind, key=None):
        return self.get_heads_by_key(kind).get(key, [])

    def get_values(self, kind, key=None, default=None):
        """Return the value of each head, or `[default]` if the register has none."""
        return [head.value for head in self.get_heads(kind, key)] or [default]

    def write_values(self, kind, key, values):
        """Replace the register's heads with one concurrent event per value."""
        heads = self.get_heads(kind, key)
        if kind == events.SENSE and not heads and events.SenseState() not in values:
            # A dictionary's sense stays when the merge that brought its lemma is withdrawn, so a revision replaces it.
            heads = [event for event in self.list_events(kind) if event.key == key and not event.ancestors]
            heads = [event for event in heads if event.value == events.SenseState()]
        ancestors = frozenset(heads).union(*(head.ancestors for head in heads))
        for value in values:
            event = Event(kind=kind, key=key, value=value, ancestors=ancestors)
            if kind in _INTERNED_KINDS:
                event = self._interned_events.setdefault((kind, key, value, ancestors), event)
            if event in self.events:
                self._record_repetition(event)
            else:
                self.events.add(event)
                self.get_heads_by_key(kind)
                self._add_head(event)

    def write_value(self, kind, key, value):
        self.write_values(kind, key, [value])

    def receive_events(self, new_events):
        """Merge another file's events: a merge is a union."""
        self.events.update(new_events)
        self._heads = None

    def _append_event(self, kind, value):
        self.receive_events([Event(kind=kind, key=None, value=value)])

    def _record_repetition(self, event):
        """Reveal a withdrawn change that has been made again."""
        for withdrawal, hidden_events in self.get_active_withdrawals().items():
            if event in hidden_events:
                self._append_event(events.REPETITION, Repetition(withdrawal=withdrawal, event=event))

    def _is_withdrawable(self, event):
        """Withdrawing a merge hides the rules that it added. It does not affect edited or already removed rules."""
        return event.kind != events.RULE or (not event.ancestors and True in self.get_values(event.kind, event.key))

    def record_arrival(self, entry_id, is_merge, new_events):
        arrived_events = frozenset(filter(self._is_withdrawable, new_events))
        self.write_value(events.ARRIVAL, entry_id, Arrival(is_merge=is_merge, events=arrived_events))

    def withdraw_arrival(self, arrival):
        self._append_event(events.WITHDRAWAL, arrival)

    def reinstate_arrival(self, arrival):
        for withdrawal in self.get_active_withdrawals():
            if withdrawal.value is arrival:
                self._append_event(events.REINSTATEMENT, withdrawal)
