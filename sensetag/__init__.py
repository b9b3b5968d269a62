"""Build word-sense gold standards. Start with `Corpus` and `Project`."""

from typing import TYPE_CHECKING, Any

from sensetag.errors import SensetagError as SensetagError

if TYPE_CHECKING:
    from sensetag.api import *  # noqa: F403
    from sensetag.gui.charts.saving import save_chart as save_chart


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `sensetag --help` loads neither it nor numpy."""
    if name == "save_chart":
        from sensetag.gui.charts.saving import save_chart

        return save_chart
    # `from sensetag import cli` looks the name up here before it imports the subpackage.
    if name != "cli" and not name.startswith("__"):
        # `from sensetag import api` would call this function again.
        import sensetag.api

        if name in sensetag.api.__all__:
            return getattr(sensetag.api, name)
    raise AttributeError(f"module 'sensetag' has no attribute {name!r}")
