"""The positions of drawn lines in a corpus that has changed since the draw, for use without its index.

A stored line keeps its id, text and offset. `LINE_LOCATIONS` lists the lines whose stored position or checksum is wrong
for a corpus. Under the corpus's fingerprint is the first location found for each, which releases use. That fingerprint
ignores document ids and may ignore order, so a second key has the locations in the index that was attached last.
"""

from collections import Counter
from typing import TYPE_CHECKING

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.formats.gold.standoff import compute_context_checksum, format_token_spans
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace
from sensetag.records.text.lines import Line
from sensetag.records.text.locations import LineLocation, LineLocationReport, MissingLine, MovedLine
from sensetag.store import settings
from sensetag.store.log import stored_values
from sensetag.store.tables import line_table, sample_table

if TYPE_CHECKING:
    from sensetag.index.corpus_index import CorpusIndex

_MISSING_LINE_CONTEXT_TOKENS = 4

type MovedLines = dict[str, MovedLine | None]
"""The new stand-off columns by line id. The value is None if the line's sentence was edited or deleted."""


def _build_standoff_columns(line: Line) -> MovedLine:
    return MovedLine(
        document=line.document.id,
        token=line.offset + line.start + 1,
        tokens=line.stop - line.start,
        check=f"x{compute_context_checksum(line)}",
        token_spans=format_token_spans(line),
    )


def _has_moved(line: Line, location: LineLocation) -> bool:
    corpus_line = location.line
    has_same_document = line.document.id == corpus_line.document.id
    return not has_same_document or line.offset + line.start != corpus_line.offset + corpus_line.start


def _locate_drawn_lines(db: Database, index: CorpusIndex, progress: Progress) -> tuple[MovedLines, LineLocationReport]:
    """Search `index` for the drawn lines. The report counts only the active lines of the sample."""
    # Deferred, because the index loads pyarrow.
    from sensetag.project.line_locator import LineLocator

    locator = LineLocator(index)
    moved_lines: MovedLines = {}
    counts: Counter[str] = Counter()
    missing_lines = []
    sample_lemmas = set(sample_table.list_sample_lemmas(db))
    lemmas = sample_table.list_stored_lemmas(db)
    for lemma_index, lemma in enumerate(lemmas):
        progress("Finding the lines in the corpus", lemma_index / len(lemmas))
        attributes = line_table.get_line_attributes(db, lemma)
        if not any(line_attributes.is_drawn for line_attributes in attributes.values()):
            continue
        stored_lines = line_table.get_lemma_lines(db, lemma, include_inactive=True)
        lines = [line for line in stored_lines if attributes[line.id].is_drawn]
        counted_ids = set(line_table.get_active_line_ids(db, lemma)) if lemma in sample_lemmas else set()
        locations = locator.locate_lines(lines)
        for line in lines:
            location = locations.get(line.id)
            is_counted = line.id in counted_ids
            if location is None or location.is_edited:
                moved_lines[line.id] = None
                if location:
                    counts["edited"] += is_counted
                elif is_counted:
                    text = "".join(line.split_at_keyword(_MISSING_LINE_CONTEXT_TOKENS))
                    missing_lines.append(MissingLine(lemma=lemma, id=line.id, text=" ".join(text.split())))
                continue
            counts["found"] += is_counted
            has_moved = _has_moved(line, location)
            counts["moved"] += is_counted and has_moved
            if has_moved or line.id != location.line.id or line.joined != location.line.joined:
                moved_lines[line.id] = _build_standoff_columns(location.line)
    report = LineLocationReport(
        found=counts["found"],
        moved=counts["moved"],
        edited=counts["edited"],
        missing=len(missing_lines),
        missing_lines=tuple(missing_lines),
    )
    return moved_lines, report


def _get_latest_key(corpus_fingerprint: str) -> str:
    return f"{corpus_fingerprint} latest"


def _store_moved_lines(db: Database, key: str, moved_lines: MovedLines) -> None:
    if moved_lines != get_moved_lines(db, key):
        json_values = {line_id: moved_line and list(moved_line) for line_id, moved_line in moved_lines.items()}
        stored_values.LINE_LOCATIONS.set_value(db, key, json_values)


def _list_lines_drawn_from(db: Database, corpus_fingerprint: str) -> set[str]:
    """Return the ids of the lines that were drawn from a corpus with `corpus_fingerprint`."""
    line_ids = set()
    for lemma in sample_table.list_stored_lemmas(db):
        for line_id, attributes in line_table.get_line_attributes(db, lemma).items():
            if attributes.edition and corpus_fingerprint.startswith(attributes.edition):
                line_ids.add(line_id)
    return line_ids


def relocate_stored_lines(db: Database, index: CorpusIndex, progress: Progress = ignore_progress) -> LineLocationReport:
    """Search `index` for the drawn lines, and store their locations. Call this before `index` is linked.

    A location that a release may already have exported is not replaced.
    """
    moved_lines, report = _locate_drawn_lines(db, index, progress)
    corpus_fingerprint = index.manifest["fingerprint"]
    _store_moved_lines(db, _get_latest_key(corpus_fingerprint), moved_lines)
    linked_corpus = settings.CORPUS.get_value(db)
    is_same_corpus = linked_corpus is not None and linked_corpus.fingerprint == corpus_fingerprint
    if moved_lines and not is_same_corpus:
        own_line_ids = _list_lines_drawn_from(db, corpus_fingerprint)
        new_locations = {line_id: moved_lines[line_id] for line_id in moved_lines if line_id not in own_line_ids}
        _store_moved_lines(db, corpus_fingerprint, new_locations | get_moved_lines(db, corpus_fingerprint))
    return report


def _parse_moved_line(value: object) -> MovedLine | None:
    """Parse a stored location. An invalid one, which a file from someone else may hold, gives no position."""
    match value:
        case [str(document), int(token), int(token_count), str(check), str(spans)] if token > 0 and token_count > 0:
            return MovedLine(document=document, token=token, tokens=token_count, check=check, token_spans=spans)
    return None


def get_moved_lines(db: Database, corpus_fingerprint: str) -> MovedLines:
    """Return the locations that were first stored for the corpus with `corpus_fingerprint`."""
    json_values = stored_values.LINE_LOCATIONS.get_value(db, corpus_fingerprint)
    return {line_id: _parse_moved_line(value) for line_id, value in json_values.items()}


def find_moved_lines(workspace: Workspace, db: Database) -> MovedLines:
    """Return the locations in the linked corpus: from its index or, if that is unavailable, as they were stored.

    The index also locates lines that a merge has added since the corpus was attached.
    """
    # Deferred, because the index loads pyarrow.
    from sensetag.project.corpus_link import open_project_index

    corpus = settings.CORPUS.get_value(db)
    if corpus is None:
        return {}
    try:
        index = open_project_index(workspace, db)
    except SensetagError:
        return get_moved_lines(db, _get_latest_key(corpus.fingerprint))
    moved_lines, _ = _locate_drawn_lines(db, index, ignore_progress)
    return moved_lines
