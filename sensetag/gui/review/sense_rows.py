"""The rows and columns of the Senses page's table."""

from typing import NamedTuple

from sensetag.gui.common.tables import TableColumn
from sensetag.records.lexicon import ACTIVE, MERGED, PROPOSED, RETIRED, Sense, list_selectable_senses

_MAX_TITLE_LABEL_LENGTH = 60


class SenseRow(NamedTuple):
    """One sense of the entry under revision."""

    number: str
    """The display number, as on the Agreement page. Empty if annotators cannot select the sense."""
    sense: Sense
    tag_count: int
    state: str

    @property
    def title(self) -> str:
        """The number and the truncated label."""
        return f"{self.number}: {self.sense.label[:_MAX_TITLE_LABEL_LENGTH]}"


def _describe_state(sense: Sense, number_by_sense_id: dict[str, str]) -> str:
    if sense.status == ACTIVE:
        if sense.parent in number_by_sense_id:
            return f"under {number_by_sense_id[sense.parent]}"
        return ""
    if sense.status == MERGED and sense.into in number_by_sense_id:
        return f"merged into {number_by_sense_id[sense.into]}"
    if sense.status == PROPOSED:
        return f"proposed by {sense.author}"
    return sense.status


def build_sense_rows(senses_with_tag_counts: list[tuple[Sense, int]]) -> list[SenseRow]:
    """Return the rows, selectable senses first. Omit a sense that was added in the project and then retired."""
    selectable_senses = list_selectable_senses([sense for sense, _ in senses_with_tag_counts])
    number_by_sense_id = {sense.id: str(number) for number, sense in enumerate(selectable_senses, start=1)}
    rows = []
    for sense, tag_count in senses_with_tag_counts:
        if sense.source == "added" and sense.status == RETIRED:
            continue
        number = number_by_sense_id.get(sense.id, "")
        state = _describe_state(sense, number_by_sense_id)
        rows.append(SenseRow(number=number, sense=sense, tag_count=tag_count, state=state))
    return sorted(rows, key=lambda row: not row.number)


def _get_distinct_label(row: SenseRow) -> str:
    """Return the sense's label, or an empty string if it repeats the gloss."""
    if row.sense.label == row.sense.gloss:
        return ""
    return row.sense.label


def _get_tag_count(row: SenseRow) -> int | None:
    return row.tag_count if row.number else None


SENSE_COLUMNS = [
    TableColumn("", lambda row: row.number, width=28, numeric=True),
    TableColumn("Sense", _get_distinct_label, width=150),
    TableColumn("Gloss", lambda row: row.sense.gloss),
    TableColumn("Tags", _get_tag_count, width=45, numeric=True),
    TableColumn("State", lambda row: row.state, width=140),
]
