"""The refusals that the product gives until the lead has resolved a conflict."""

from contextlib import contextmanager

from sensetag import SensetagError
from tests.histories.oracle import events


class StepRefused(Exception):
    """The product refused a step with good reason. `file` must be unchanged."""

    def __init__(self, file):
        super().__init__()
        self.file = file


@contextmanager
def _allow_refusal(file, has_conflict):
    try:
        yield
    except SensetagError as error:
        if has_conflict and "conflict" in str(error):
            raise StepRefused(file) from error
        raise


def allow_refusal_during_conflict(file, meanings=None):
    """Accept a refusal if one of `meanings` is in conflict. None stands for every meaning."""
    conflicted_meanings = file.entry.conflicted_meanings
    return _allow_refusal(file, conflicted_meanings.intersection(meanings or conflicted_meanings))


def allow_refused_round(lead):
    """Accept a refusal if two copies drew concurrently, or if a sense that a round may load again is in conflict."""
    return _allow_refusal(lead, len(lead.replica.get_heads(events.SAMPLE)) > 1 or lead.entry.conflicted_meanings)
