"""Records that a benchmark exchanges, as JSON, with the child process that runs the window."""

from dataclasses import dataclass, field

RULE_PATTERN = '"the" @[]'
SEARCH_QUERY = '[pos="JJ"] [lemma="time"]'


@dataclass
class DeskTimings:
    """The results of `benchmarks.window.desk_script`."""

    launch_seconds: float
    key_seconds: list[float] = field(default_factory=list)
    """From each sense key to the repaint."""
    suggestion_seconds: list[float] = field(default_factory=list)
    """From a sense key to the updated suggestions."""
    next_lemma_seconds: list[float] = field(default_factory=list)
    peak_megabytes: float = 0


@dataclass(frozen=True)
class FeatureInputs:
    """A copy of a project, and the arguments of the features that are measured on it."""

    project_path: str
    answers_path: str
    lines_path: str
    pack_path: str
    report_path: str
    export_directory: str
    lemma: str
    """The lemma with the most lines."""
    line_id: str
    runs_longest_jobs: bool
    """Whether the window runs the jobs from `report` onwards."""


@dataclass
class WindowTimings:
    """The results of `benchmarks.feature_window`. The dictionaries' keys are step names."""

    shown_seconds: dict[str, float] = field(default_factory=dict)
    """The time until the window showed the result. It omits steps whose result was not awaited."""
    blocked_seconds: dict[str, float] = field(default_factory=dict)
    """The longest time for which the event loop was blocked."""
    peak_megabytes: float = 0
    private_megabytes: float | None = None
    """Resident memory without mapped files. None except on Linux."""
