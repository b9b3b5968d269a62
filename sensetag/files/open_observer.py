"""The hook through which the command line learns of each project file that a command opens."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol


class OpenObserver(Protocol):
    """Receives the events of every project that is opened in its context."""

    def report_upgrade_progress(self, stage: str, proportion: float) -> None:
        """Report the progress of a migration."""

    def handle_open(self, project: Any) -> None:
        """Handle a `Project` that has just been opened."""


_observer: ContextVar[OpenObserver | None] = ContextVar("open_observer", default=None)


def get_observer() -> OpenObserver | None:
    """Return the observer of the current context."""
    return _observer.get()


@contextmanager
def use_observer(observer: OpenObserver | None) -> Iterator[None]:
    """Make `observer` the observer while the block runs."""
    with _observer.set(observer):
        yield
