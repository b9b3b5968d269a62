"""The events of a history, and the values that they record."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

LEAD = "lead"
CHECKER = "checker"
NO_SENSE_FITS = "U"
TYPED = "typed"
IMPORTED = "imported"

ACTIVE = "active"
PROPOSED = "proposed"
MERGED = "merged"
RETIRED = "retired"


class Use(NamedTuple):
    """One occurrence of a lemma, as an annotator reads it."""

    lemma: str
    marker: str
    """The word after the keyword. It distinguishes two keywords in one sentence."""
    document: str
    sentence: str

    def __str__(self):
        return f"{self.marker} ({self.document or 'imported'}: {self.sentence})"


class TagKey(NamedTuple):
    person: str
    """An annotator, `LEAD` or `CHECKER`."""
    use: Use


class TagValue(NamedTuple):
    meaning: str | None = None
    """None if the tag was cleared."""
    origin: str = ""
    basis: frozenset | None = None
    """In a ruling, the (person, glosses) pairs of the tags that the lead saw."""
    merged_meanings: tuple = ()
    """The meanings that were merged into `meaning`, so that the person read them as one gloss."""

    @property
    def gloss(self):
        """Every meaning of the gloss that the person chose. It is empty if the tag was cleared."""
        return (self.meaning, *self.merged_meanings) if self.meaning else ()


class SenseState(NamedTuple):
    status: str = ACTIVE
    into: str | None = None
    """The meaning that this one was merged into."""
    wording: str = ""
    """The word that the lead's last rewording appended to the gloss."""


class Rule(NamedTuple):
    """A rule that matches the uses with `marker`."""

    lemma: str
    marker: str
    meaning: str


class Assignments(NamedTuple):
    """The lines on the annotators' sheets, as sets of `TagKey`."""

    certain: frozenset
    possible: frozenset
    """Also has the lines that their annotator had already judged, which a sheet shows even if they are not assigned."""


class PackIssue(NamedTuple):
    owner: str
    awaited_lines: Assignments | None
    """None once the pack has come back, or has been superseded."""


class Split(NamedTuple):
    partitions: dict
    """The partition of each sentence that was ever exported."""
    is_divergent: bool
    """Whether two copies ever extended the split concurrently."""


class Arrival(NamedTuple):
    """An import or a merge."""

    is_merge: bool
    events: frozenset


class Repetition(NamedTuple):
    """A change that `withdrawal` hid, and that was then made again."""

    withdrawal: Event
    event: Event


@dataclass(frozen=True, eq=False)
class Event:
    """One write to the register (`kind`, `key`)."""

    kind: str
    key: object
    value: object
    ancestors: frozenset = frozenset()
    """Every earlier event of the register that the writer had received."""
    serial: int = field(default_factory=count().__next__)
    """Greater than that of every ancestor."""


TAG = "tag"
"""`TagKey` to `TagValue`."""
RULE = "rule"
"""(person, `Rule`) to whether the rule exists."""
SENSE = "sense"
"""A meaning to its `SenseState`. """
SAMPLE = "sample"
"""None to the lemmas of the last sampling round."""
EXCLUSION = "exclusion"
"""A lemma to whether it is excluded."""
IMPORTED_USE = "imported use"
"""A `Use` to True."""
ASSIGNMENTS = "assignments"
"""None to `Assignments`, or to None if there is no plan."""
PACK = "pack"
"""A serial number to a `PackIssue`."""
ARRIVAL = "arrival"
"""The id of an entry in the history to its `Arrival`."""
WITHDRAWAL = "withdrawal"
"""None to the withdrawn `ARRIVAL` event."""
REINSTATEMENT = "reinstatement"
"""None to the reversed `WITHDRAWAL` event."""
REPETITION = "repetition"
"""None to a `Repetition`."""
NAME = "name"
"""A person to the name that the lead gave them."""
GUIDELINES = "guidelines"
"""A lemma, or None for the project, to a text."""
DICTIONARY = "dictionary"
"""None to the attached edition."""
RELEASE = "release"
"""A name to the records that the release exported when it was frozen."""
SPLIT = "split"
"""The proportions to a `Split`."""
EXPORT = "export"
"""A path to True."""
