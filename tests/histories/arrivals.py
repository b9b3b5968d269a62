"""Link each import and merge in the oracle to its entry in the product's history, so that it can be withdrawn."""

from contextlib import contextmanager

from tests.histories.oracle import events


def _list_arrival_ids(project, kind):
    return {entry.id for entry in project.history() if entry.kind == kind and not entry.arrival}


@contextmanager
def record_arrival(lead, kind, is_from_pack=False):
    """Record the events that the block adds to `lead` as one arrival. `kind` is `import` or `merge`.

    A pack's merge also brings the withdrawn changes that it makes again, such as the pack's return.
    """
    old_entry_ids = _list_arrival_ids(lead.project, kind)
    old_events = set(lead.replica.events)
    yield
    for entry_id in _list_arrival_ids(lead.project, kind) - old_entry_ids:
        new_events = lead.replica.events - old_events
        if is_from_pack:
            new_events |= {event.value.event for event in new_events if event.kind == events.REPETITION}
        lead.replica.record_arrival(entry_id, kind == "merge", new_events)
