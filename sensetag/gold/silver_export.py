"""Apply an annotator's rules to the whole corpus. The result is unchecked, so it is exported separately from gold."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from sqlite_utils import Database

from sensetag.annotation import rule_editing
from sensetag.files.atomic_write import replace_atomically
from sensetag.formats.gold import record_writer
from sensetag.gold import export_recording
from sensetag.gold.methods import sentence_keys
from sensetag.gold.passage_reading import read_passage_keys
from sensetag.gold.records import ExportReport
from sensetag.index.concordance import build_concordance_lines
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.cql.parsing import parse_cql
from sensetag.index.multiwords import find_requested_hits
from sensetag.index.query.diagnosis import check_query
from sensetag.index.query.matcher import PatternMatcher
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.progress import Progress
from sensetag.project import line_locations
from sensetag.project.corpus_link import open_project_index
from sensetag.project.line_locator import LineLocator
from sensetag.project.workspace import Workspace
from sensetag.records.lexicon import NOT_THIS_LEMMA
from sensetag.records.tags import Rule
from sensetag.records.text.fingerprints import build_alternative_id
from sensetag.records.text.lines import Line
from sensetag.store import settings
from sensetag.store.tables import export_queries, line_table

_LINES_PER_BATCH = 5000
_NO_RULE_INDEX = -1


def get_silver_path(workspace: Workspace, output_directory: Path) -> Path:
    """Return the path that `export_silver_standard` writes to."""
    return output_directory / f"{workspace.path.stem}.silver.jsonl"


def export_silver_standard(
    workspace: Workspace, output_directory: Path, annotator: str, overwrite: bool, progress: Progress
) -> ExportReport:
    """Write every corpus hit that one of `annotator`'s rules matches, as JSON Lines.

    No sentence that holds a project line's keyword is written, even as context, so that a system trained on silver data
    can be tested on any of those lines.
    """
    rules_by_lemma = rule_editing.get_annotator_rules(workspace, annotator)
    output_path = get_silver_path(workspace, output_directory)
    with workspace.read_transaction() as db:
        index = open_project_index(workspace, db)
        language = settings.get_project_language(db).tag
        project_line_ids = set(export_queries.list_line_ids(db))
        reserved_digests = _collect_edited_sentence_digests(workspace, db, index)

    for passage in read_passage_keys(workspace, project_line_ids, progress).values():
        reserved_digests.update(passage.keyword_digests)

    records = _iter_silver_records(index, rules_by_lemma, reserved_digests, project_line_ids, language, progress)
    with replace_atomically(output_path, overwrite) as temporary_path:
        record_count = record_writer.write_records(records, temporary_path)
    export_recording.record_silver_export(workspace, len(project_line_ids))
    return ExportReport(lines=record_count, files=[output_path])


def _collect_edited_sentence_digests(workspace: Workspace, db: Database, index: CorpusIndex) -> set[str]:
    """Return the digests of the corpus's sentences that are edited forms of project lines' sentences."""
    moved_lines = line_locations.find_moved_lines(workspace, db)
    unlocated_ids = [line_id for line_id, moved_line in moved_lines.items() if moved_line is None]
    locator = LineLocator(index)
    digests: set[str] = set()
    for lemma in set(line_table.get_lemmas_for_line_ids(db, unlocated_ids).values()):
        for location in locator.locate_lines(line_table.get_lemma_lines(db, lemma, include_inactive=True)).values():
            line = location.line
            sentences = [sentence_keys.analyze_sentence(sentence.words, is_tagged=True) for sentence in line.sentences]
            digests.update(sentence_keys.build_passage_keys(line.document.id, sentences, line.start).keyword_digests)
    return digests


def _iter_silver_records(
    index: CorpusIndex,
    rules_by_lemma: Mapping[str, Sequence[Rule]],
    reserved_digests: set[str],
    project_line_ids: set[str],
    language: str,
    progress: Progress,
) -> Iterator[dict[str, object]]:
    """Yield the JSON object of each line to which a rule assigns a sense."""
    for lemma_index, (lemma, rules) in enumerate(rules_by_lemma.items()):
        lemma_progress = _scale_progress(progress, lemma_index, len(rules_by_lemma))
        for corpus_line, rule in _iter_rule_matches(index, lemma, rules, lemma_progress):
            line = sentence_keys.remove_sentences(corpus_line, reserved_digests)
            if line is None or rule.sense == NOT_THIS_LEMMA:
                continue
            record = record_writer.build_line_record(line, (rule.sense,), language)
            # After a change to the corpus, a project line's id can be the position of other text.
            if line.id in project_line_ids:
                record["id"] = build_alternative_id(line)
            record["silver"] = True
            record["rule"] = rule.pattern
            yield record


def _scale_progress(progress: Progress, lemma_index: int, lemma_count: int) -> Progress:
    """Return a callback that reports progress within one lemma as progress over all lemmas."""

    def report_progress(stage: str, proportion: float) -> None:
        progress("Running the rules over the corpus", (lemma_index + proportion) / lemma_count)

    return report_progress


def _iter_rule_matches(
    index: CorpusIndex, lemma: str, rules: Sequence[Rule], progress: Progress
) -> Iterator[tuple[Line, Rule]]:
    """Yield each hit of `lemma` that an enabled rule matches, with the first such rule, in corpus order."""
    hits = find_requested_hits(index, lemma, progress)
    all_hits = hits.take_first_hits(hits.hit_count)
    starts = all_hits.first_positions.astype(np.int64)
    stops = all_hits.last_positions.astype(np.int64) + 1

    # In reverse order, so that an earlier rule overwrites a later one.
    rule_indexes = np.full(len(starts), _NO_RULE_INDEX)
    for rule_index in reversed(range(len(rules))):
        progress(lemma, 0)
        rule = rules[rule_index]
        if rule.enabled:
            query = parse_cql(rule.pattern)
            evaluator = ConditionEvaluator(index)
            check_query(query, index, evaluator)
            matcher = PatternMatcher(query, index, evaluator=evaluator)
            rule_indexes[matcher.match_at_keywords(starts, stops, progress)] = rule_index

    is_matched = rule_indexes != _NO_RULE_INDEX
    matched_hits = all_hits.select_hits(is_matched)
    rule_indexes = rule_indexes[is_matched]
    for offset in range(0, matched_hits.hit_count, _LINES_PER_BATCH):
        progress(lemma, offset / matched_hits.hit_count)
        batch = slice(offset, offset + _LINES_PER_BATCH)
        batch_hits = matched_hits.select_hits(batch)
        batch_stops = batch_hits.last_positions + 1
        lines = build_concordance_lines(index, batch_hits.first_positions, batch_stops, lemma, batch_hits.gaps)
        for line, rule_index in zip(lines, rule_indexes[batch], strict=True):
            yield line, rules[rule_index]
