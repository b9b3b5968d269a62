"""Read the sentence keys of a project's lines."""

from collections.abc import Collection, Sequence
from itertools import batched

from sqlite_utils import Database

from sensetag.gold.methods.sentence_keys import PassageKeys, analyze_sentence, build_passage_keys
from sensetag.progress import Progress
from sensetag.project.workspace import Workspace
from sensetag.store.tables import export_queries

_LINES_PER_BATCH = 1000


def read_passage_keys(workspace: Workspace, line_ids: Collection[str], progress: Progress) -> dict[str, PassageKeys]:
    """Return the sentence keys of each of `line_ids` that exists."""
    # Corpus lines sort by document, so that the lines of one batch share sentences.
    batches = list(batched(sorted(line_ids), _LINES_PER_BATCH, strict=False))
    passages: dict[str, PassageKeys] = {}
    for batch_passages in workspace.read_in_batches(_read_batch, batches, progress, "Finding duplicate sentences"):
        passages.update(batch_passages)
    return passages


def _read_batch(db: Database, line_ids: Sequence[str]) -> dict[str, PassageKeys]:
    passage_rows = export_queries.get_passage_rows(db, line_ids)
    sentence_numbers: set[int] = set()
    for _, _, first_number, last_number, _ in passage_rows:
        sentence_numbers.update(range(first_number, last_number + 1))
    sentence_rows = export_queries.get_sentence_rows(db, sentence_numbers)
    sentence_by_number = {number: analyze_sentence(words, is_tagged) for number, words, is_tagged in sentence_rows}

    passages = {}
    for line_id, document, first_number, last_number, keyword_index in passage_rows:
        numbers = range(first_number, last_number + 1)
        sentences = [sentence_by_number[number] for number in numbers if number in sentence_by_number]
        passages[line_id] = build_passage_keys(document, sentences, keyword_index)
    return passages
