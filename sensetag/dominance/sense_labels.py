"""Short, numbered sense labels for charts."""

from sqlite_utils import Database

from sensetag.dominance.methods.study_charts import SenseLabel
from sensetag.records.lexicon import list_selectable_senses
from sensetag.store.tables import sense_table

_MAX_LABEL_LENGTH = 26


def _truncate_label(label: str) -> str:
    if len(label) <= _MAX_LABEL_LENGTH:
        return label
    return label[: _MAX_LABEL_LENGTH - 1] + "…"


def read_sense_labels(db: Database, lemma: str) -> dict[str, SenseLabel]:
    """Return the label of each selectable sense of `lemma`, by sense id."""
    senses = list_selectable_senses(sense_table.get_lemma_senses(db, lemma))
    labels = {}
    for entry_index, sense in enumerate(senses):
        text = f"{entry_index + 1}: {_truncate_label(sense.label)}"
        labels[sense.id] = SenseLabel(entry_index=entry_index, text=text)
    return labels
