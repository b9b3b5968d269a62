"""Records that only the sampling feature returns."""

from dataclasses import dataclass

from sensetag.records.formatting import format_count
from sensetag.records.sampling import DrawnLemma


@dataclass(frozen=True)
class Sample:
    """The sample after a draw, and how the draw changed it."""

    seed: int
    lemmas: list[DrawnLemma]
    shortfalls: list[str]
    """A message for each target that the draw could not meet."""
    kept: list[str]
    """The lemmas that left the sample but remain in the project because they have annotations."""
    added: list[str]
    """The lemmas that the draw added."""
    has_lines: bool
    """False if the project has no corpus. `DrawnLemma.lines` is then the number of lines to import."""
    added_line_count: int = 0
    """The number of lines that this round drew."""

    @property
    def summary(self) -> str:
        """The result as a message for the user."""
        lemmas_text = format_count(len(self.lemmas), "lemma")
        lines_text = format_count(sum(lemma.lines for lemma in self.lemmas), "line")
        if self.has_lines:
            message = f"The sample has {lemmas_text} and {lines_text} (seed {self.seed})."
        else:
            message = f"The sample has {lemmas_text} and needs {lines_text} (seed {self.seed})."
            message += " With no corpus, import the lines."
        if 0 < len(self.added) < len(self.lemmas):
            message += f" New: {self._format_added_lemmas()}."
        if self.kept:
            message += f" Kept outside it, with their work: {format_count(len(self.kept), 'lemma')}."
        return message

    def _format_added_lemmas(self, max_listed_count: int = 5) -> str:
        if len(self.added) > max_listed_count:
            return format_count(len(self.added), "lemma")
        return ", ".join(self.added)
