"""The questions and the report that result from attaching a changed dictionary."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import Sense

KEEP = "(keep)"
"""The answer that leaves a sense in the project with its gloss and tags, outside the dictionary."""
RETIRE = "(retire)"
"""The answer that retires a sense, which reopens its lines."""

type SenseMapping = Mapping[tuple[str, str], str] | Mapping[str, Mapping[str, str]] | Mapping[str, str]
"""The new id by (lemma, old id), by lemma and then old id, or by old id alone."""

type ExportedIdFunction = Callable[[str, str, Mapping[str, str]], str]
"""Returns the id that exports will use, for a lemma, one of its stored ids, and the answers by stored id."""


class TaggedExample(NamedTuple):
    """The text of a line that is tagged with a sense. The contexts include the spaces next to the keyword."""

    left: str
    keyword: str
    right: str


class SenseCandidate(NamedTuple):
    """A sense of the new dictionary that could succeed a stored sense."""

    sense: Sense
    """If the dictionary has no ids, its id is its 1-based position in the new entry."""
    similarity: float
    """From 0 to 1."""
    matched_id: str = ""
    """The id of the stored sense that it certainly succeeds, if any. Choosing it then merges the two."""


class SenseQuestion(NamedTuple):
    """A stored sense that is in use, and whose successor in the new dictionary is uncertain."""

    lemma: str
    sense: Sense
    candidates: tuple[SenseCandidate, ...]
    """Every sense of the new entry, best first."""
    likely_id: str = ""
    """The id of the probable successor, or "" if no candidate is similar enough."""
    tag_count: int = 0
    """The number of current tags, including rulings and spot checks."""
    tagged_examples: tuple[TaggedExample, ...] = ()

    @property
    def default_answer(self) -> str:
        """`likely_id`, or else `KEEP`."""
        return self.likely_id or KEEP


class AmbiguousSensesError(SensetagError):
    """The dictionary was not attached, because senses in use have no certain successor.

    Attributes:
        questions: The senses that `sense_map` must give a successor for.
        answered_questions: Each sense that the `sense_map` already had, as a question whose `likely_id` is its answer.
        compute_exported_id: Previews the result of a set of answers, without reading the project.
    """

    def __init__(
        self,
        questions: Sequence[SenseQuestion],
        answered_questions: Sequence[SenseQuestion],
        compute_exported_id: ExportedIdFunction,
    ) -> None:
        self.compute_exported_id = compute_exported_id
        self.questions = list(questions)
        self.answered_questions = list(answered_questions)
        lemmas = list(dict.fromkeys(question.lemma for question in questions))
        super().__init__(
            f"Nothing was changed: the new dictionary has no certain successor for "
            f"{format_count(len(questions), 'sense')} in use ({format_truncated_list(lemmas)}). "
            "Give a new id, `keep` or `retire` for each in a sense map (`--map FILE`)."
        )


def build_map_rows(questions: Sequence[SenseQuestion]) -> list[dict[str, object]]:
    """Return the rows of a sense map that has the default answer to each of `questions`."""
    rows: list[dict[str, object]] = []
    for question in questions:
        gloss_by_id = {candidate.sense.id: candidate.sense.gloss for candidate in question.candidates}
        row = {
            "lemma": question.lemma,
            "old id": question.sense.id,
            "new id": question.default_answer,
            "tags": question.tag_count,
            "old gloss": question.sense.gloss,
            "new gloss": gloss_by_id.get(question.default_answer, ""),
        }
        rows.append(row)
    return rows


class SenseChange(NamedTuple):
    """One stored sense before and after the dictionary was attached."""

    lemma: str
    before: Sense
    after: Sense
    is_used: bool = False
    """Whether a judgement, a rule or an undo step uses the sense, or its lemma has gone out in a pack."""


@dataclass
class DictionaryChanges:
    """What attaching a dictionary did to the project's senses. One sense can be both renumbered and reworded."""

    carried_count: int = 0
    """The number of stored senses that have a successor in the dictionary, changed or not."""
    added_count: int = 0
    """The number of the dictionary's senses that are new to the project's lemmas."""
    renumbered: list[SenseChange] = field(default_factory=list)
    reworded: list[SenseChange] = field(default_factory=list)
    kept: list[SenseChange] = field(default_factory=list)
    """The senses that have no successor. They keep their glosses and tags. Those in use are first."""
    merged: list[SenseChange] = field(default_factory=list)
    retired: list[SenseChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Messages about missing or respelled lemmas, about ids, and about unused rows of the sense map."""

    @property
    def changes_by_kind(self) -> dict[str, list[SenseChange]]:
        """The lists of changes, by field name."""
        return {
            "renumbered": self.renumbered,
            "reworded": self.reworded,
            "kept": self.kept,
            "merged": self.merged,
            "retired": self.retired,
        }

    @property
    def summary(self) -> str:
        """The counts as a message for the user. It is empty if no sense changed."""
        count_by_description = {
            "renumbered": len(self.renumbered),
            "reworded": len(self.reworded),
            "merged": len(self.merged),
            "retired": len(self.retired),
            "kept without a successor": len(self.kept),
            "new": self.added_count,
        }
        details = [f"{count:,} {description}" for description, count in count_by_description.items() if count]
        if not details:
            return ""
        return f"Carried {format_count(self.carried_count, 'sense')} to the new dictionary; {', '.join(details)}."
