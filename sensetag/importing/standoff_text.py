"""Look up the text of stand-off lines in the project's corpus."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.formats.gold.standoff import apply_token_spans, compute_standoff_position
from sensetag.importing.batch import ImportBatch
from sensetag.importing.line_comparison import is_same_lemma
from sensetag.importing.line_ids import LineRegistry
from sensetag.index.concordance import build_concordance_lines
from sensetag.project.corpus_link import open_project_index
from sensetag.project.workspace import Workspace
from sensetag.records.tags import StandoffLine
from sensetag.records.text.fingerprints import compute_line_fingerprint
from sensetag.records.text.lines import Line
from sensetag.store import settings
from sensetag.store.tables import line_table


class _KeywordSpan(NamedTuple):
    """A stand-off line, and its keyword's half-open range of corpus token offsets."""

    standoff_line: StandoffLine
    start: int
    stop: int


def _build_missing_text_error(standoff_line: StandoffLine, reason: str) -> SensetagError:
    return SensetagError(f"The line {standoff_line.id} has no text in the file, and {reason}. Nothing was imported.")


def _locate_keywords(
    standoff_lines: Sequence[StandoffLine], bounds_by_document: Mapping[str, tuple[int, int]]
) -> dict[str, list[_KeywordSpan]]:
    """Convert document-relative token positions to corpus offsets, grouped by lemma."""
    spans_by_lemma = defaultdict(list)
    for standoff_line in standoff_lines:
        document_start, document_stop = bounds_by_document.get(standoff_line.document, (0, 0))
        start = document_start + standoff_line.token_position - 1
        stop = start + standoff_line.token_count
        if not document_start <= start < stop <= document_stop:
            location = f"{standoff_line.token_position} in {standoff_line.document}"
            raise _build_missing_text_error(standoff_line, f"the corpus has no token {location}. Use the same corpus")
        spans_by_lemma[standoff_line.lemma].append(_KeywordSpan(standoff_line=standoff_line, start=start, stop=stop))
    return spans_by_lemma


def _read_corpus_lines(
    workspace: Workspace, db: Database, standoff_lines: Sequence[StandoffLine]
) -> dict[StandoffLine, Line]:
    """Return the corpus line for each of `standoff_lines`, which must not be empty.

    Raises:
        SensetagError: The project has no corpus, or a line has no valid position, or its checksum does not match.
    """
    for standoff_line in standoff_lines:
        if not standoff_line.token_position:
            reason = "was not drawn from a corpus. Import the lines that it was made from first"
            raise _build_missing_text_error(standoff_line, reason)
    if settings.CORPUS.get_value(db) is None:
        reason = "the project has no corpus. Add the one that it was drawn from"
        raise _build_missing_text_error(standoff_lines[0], reason)

    corpus_index = open_project_index(workspace, db)
    document_bounds = list(pairwise(corpus_index.document_bounds.tolist()))
    documents = corpus_index.read_documents(np.arange(len(document_bounds)))
    bounds_by_document = {document.id: bounds for document, bounds in zip(documents, document_bounds, strict=True)}

    resolved_lines = {}
    for lemma, spans in _locate_keywords(standoff_lines, bounds_by_document).items():
        starts = np.array([span.start for span in spans])
        stops = np.array([span.stop for span in spans])
        corpus_lines = build_concordance_lines(corpus_index, starts, stops, lemma)
        for span, line in zip(spans, corpus_lines, strict=True):
            if compute_standoff_position(line).check != span.standoff_line.checksum:
                reason = "the corpus has other words there. Use the same edition and tokenisation"
                raise _build_missing_text_error(span.standoff_line, reason)
            try:
                keyword_line = apply_token_spans(line, str(span.standoff_line.token_spans))
            except ValueError as error:
                reason = "its token_spans do not fit its tokens. Get a fresh copy of the file"
                raise _build_missing_text_error(span.standoff_line, reason) from error
            resolved_lines[span.standoff_line] = replace(keyword_line, id=span.standoff_line.id)
    return resolved_lines


def _find_matching_line(standoff_line: StandoffLine, candidates: Sequence[Line]) -> Line | None:
    """Return the first of `candidates` that has the lemma and the checksum of `standoff_line`."""
    for line in candidates:
        has_same_checksum = compute_standoff_position(line).check == standoff_line.checksum
        if has_same_checksum and is_same_lemma(line.lemma, standoff_line.lemma):
            return line
    return None


def _prefer_stored_line(db: Database, corpus_line: Line, registry: LineRegistry) -> Line:
    """Return the project's line with the same id and sentence, if any. The corpus around it may have been edited."""
    for line in registry.list_lines_with_id(corpus_line.id):
        stored_fingerprint = line_table.get_line_fingerprints(db, line.lemma).get(line.id)
        if is_same_lemma(line.lemma, corpus_line.lemma) and stored_fingerprint == compute_line_fingerprint(corpus_line):
            return line
    return corpus_line


def add_standoff_text(workspace: Workspace, db: Database, batch: ImportBatch, registry: LineRegistry) -> None:
    """Add a line to `batch` for each stand-off line, with the text from the project, another file or the corpus."""
    standoff_files = [file for file in batch.files.values() if file.standoff_lines]
    if not standoff_files:
        return
    imported_lines_by_id = defaultdict(list)
    for line in batch.lines:
        imported_lines_by_id[line.id].append(line)

    resolved_lines = {}
    missing_lines = []
    for standoff_line in dict.fromkeys(line for file in standoff_files for line in file.standoff_lines):
        candidates = registry.list_lines_with_id(standoff_line.id) + imported_lines_by_id[standoff_line.id]
        if matching_line := _find_matching_line(standoff_line, candidates):
            resolved_lines[standoff_line] = matching_line
        else:
            missing_lines.append(standoff_line)
    if missing_lines:
        for standoff_line, corpus_line in _read_corpus_lines(workspace, db, missing_lines).items():
            resolved_lines[standoff_line] = _prefer_stored_line(db, corpus_line, registry)
    for file in standoff_files:
        for standoff_line in dict.fromkeys(file.standoff_lines):
            batch.add_line(file.name, replace(resolved_lines[standoff_line], id=standoff_line.id))
