"""Compute the gold standard under the lead's policy, and freeze it as a release."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sqlite_utils import Database

from sensetag.annotation import line_annotations
from sensetag.annotation.methods.filtering import filter_lines, validate_line_filter
from sensetag.annotation.methods.sorting import sort_lines
from sensetag.annotation.methods.verdicts import list_pending_annotators
from sensetag.errors import SensetagError
from sensetag.formats.common.safe_names import build_instance_ids
from sensetag.gold.methods.sense_revisions import list_sense_revisions
from sensetag.inventory import dictionary
from sensetag.progress import Progress, ignore_progress
from sensetag.project.workspace import Workspace, map_over_lemmas, require_lead, resolve_lemma
from sensetag.records.desk import LineFilter, TaggedLine
from sensetag.records.entries.entry_text import combine_merged_senses
from sensetag.records.formatting import format_count, format_truncated_list, validate_choice
from sensetag.records.gold import (
    GOLD_VERDICTS,
    POLICIES,
    PROPOSED_ONLY,
    GoldCounts,
    GoldLemma,
    GoldRelease,
    GoldSnapshot,
    GoldTag,
)
from sensetag.records.lexicon import ACTIVE, Sense, list_selectable_senses, resolve_merged_ids
from sensetag.records.tags import TYPED, UNTAGGED, Tag
from sensetag.records.team import AWAITING, DISPUTED, GOLD, NO_TAG, OTHER_LEMMA, STALE, UNAPPROVED
from sensetag.store import settings
from sensetag.store.tables import count_queries, gold_queries, line_table, release_table, sample_table, sense_table
from sensetag.suggestions.rulebook import RuleEngine

MAX_RELEASE_NAME_LENGTH = 60
FROZEN_SETTINGS = ("sense_parents", "subsenses", "tag_classes")
"""The settings that a release stores in its metadata, for its exports and scores."""


def get_policy(workspace: Workspace) -> str:
    """Return the policy that decides the gold senses of a line with no ruling."""
    with workspace.read_transaction() as db:
        return _resolve_policy(db)


def set_policy(workspace: Workspace, policy: str) -> None:
    """Set the project's policy. Only the lead may do so."""
    with workspace.write_transaction() as db:
        require_lead(db)
        settings.GOLD_POLICY.set_value(db, _resolve_policy(db, policy))


def _resolve_policy(db: Database, requested_policy: str | None = None) -> str:
    """Validate and return `requested_policy`, or the project's policy if none is requested."""
    policy = requested_policy or settings.GOLD_POLICY.get_value(db)
    validate_choice("policy", policy, POLICIES)
    return policy


def list_lines_by_verdict(
    workspace: Workspace, kind: str, lemmas: Collection[str] | None = None
) -> dict[str, list[str]]:
    """Return the ids of the lines whose verdict is `kind`, a key of `GOLD_VERDICTS`, by lemma."""
    validate_choice("kind of line", kind, GOLD_VERDICTS)
    with workspace.read_transaction() as db:
        policy = _resolve_policy(db)
        patterns_by_lemma = gold_queries.get_enabled_rule_patterns(db)

    def read_line_ids(db: Database, lemma: str) -> tuple[str, list[str]]:
        if kind == PROPOSED_ONLY:
            untagged_ids = _list_line_ids_with_verdict(db, lemma, policy, NO_TAG)
            return lemma, _list_proposed_line_ids(db, lemma, set(untagged_ids), patterns_by_lemma[lemma])
        return lemma, _list_line_ids_with_verdict(db, lemma, policy, kind)

    if kind == PROPOSED_ONLY and lemmas is None:
        lemmas = sorted(patterns_by_lemma)
    return {lemma: line_ids for lemma, line_ids in map_over_lemmas(workspace, read_line_ids, lemmas) if line_ids}


def _list_line_ids_with_verdict(db: Database, lemma: str, policy: str, verdict: str) -> list[str]:
    """Return the ids of the active lines of `lemma` that have `verdict`."""
    outcomes = line_annotations.compute_line_outcomes(db, lemma, policy)
    verdicts = {line_id: outcome.verdict for line_id, outcome in outcomes.items()}
    active_line_ids = line_table.get_active_line_ids(db, lemma)
    return [line_id for line_id in active_line_ids if verdicts.get(line_id, NO_TAG) == verdict]


def _list_proposed_line_ids(db: Database, lemma: str, untagged_ids: Collection[str], patterns: list[str]) -> list[str]:
    """Return the ids in `untagged_ids` whose line matches one of the rule `patterns`."""
    if not untagged_ids or not patterns:
        return []
    untagged_lines = [line for line in line_table.get_lemma_lines(db, lemma) if line.id in untagged_ids]
    rule_engine = RuleEngine(
        lemma, untagged_lines, settings.TAG_CLASSES.get_value(db), settings.get_project_language(db)
    )
    line_ids: list[str] = []
    for pattern in patterns:
        line_ids.extend(line.id for line in rule_engine.find_matching_lines(pattern))
    return list(dict.fromkeys(line_ids))


def compute_gold_counts(workspace: Workspace, progress: Progress = ignore_progress) -> GoldCounts:
    """Count the project's lines by verdict, under the project's policy."""
    policy = get_policy(workspace)

    def count_lemma_verdicts(db: Database, lemma: str) -> Counter[str]:
        counts = line_annotations.count_verdicts(workspace, db, lemma, policy)
        return _count_line_verdicts(db, lemma, (verdict for verdict, _ in counts.elements()))

    gold_counts = _sum_verdict_counts(map_over_lemmas(workspace, count_lemma_verdicts, None, progress))
    if gold_counts.untagged:
        proposed_ids_by_lemma = list_lines_by_verdict(workspace, PROPOSED_ONLY)
        gold_counts.proposed = sum(len(line_ids) for line_ids in proposed_ids_by_lemma.values())
    return gold_counts


def _count_line_verdicts(db: Database, lemma: str, verdicts: Iterable[str]) -> Counter[str]:
    """Count `verdicts`, and count the remaining active lines of `lemma` as untagged."""
    verdict_counts = Counter(verdicts)
    verdict_counts[NO_TAG] += count_queries.count_active_lines(db, lemma) - verdict_counts.total()
    return verdict_counts


def _sum_verdict_counts(counts_per_lemma: Iterable[Counter[str]]) -> GoldCounts:
    """Sum the verdict counts of all lemmas."""
    totals = Counter[str]()
    gold_lemma_count = 0
    for verdict_counts in counts_per_lemma:
        totals.update(verdict_counts)
        if GOLD in verdict_counts:
            gold_lemma_count += 1
    return GoldCounts(
        gold=totals[GOLD],
        lemmas=gold_lemma_count,
        untagged=totals[NO_TAG],
        awaiting=totals[AWAITING],
        disputed=totals[DISPUTED],
        stale=totals[STALE],
        unapproved=totals[UNAPPROVED],
        not_this_lemma=totals[OTHER_LEMMA],
    )


def load_gold_snapshot(
    workspace: Workspace, release: str | None = None, policy: str | None = None, progress: Progress = ignore_progress
) -> GoldSnapshot:
    """Load `release`, or compute the current gold standard if it is None. `policy` overrides the project's policy."""
    if release is None:
        return _compute_gold_snapshot(workspace, policy, progress)

    with workspace.read_transaction() as db:
        release_name = _resolve_release_name(db, release)
        metadata = release_table.read_release_metadata(db, release_name)
        lemma_names = release_table.list_release_lemmas(db, release_name)
    if policy not in (None, metadata["policy"]):
        raise SensetagError(f"The release {release_name} is frozen under the policy {metadata['policy']}.")

    def read_lemma(db: Database, lemma: str) -> GoldLemma:
        return release_table.read_release_lemma(db, release_name, lemma)

    lemmas = list(workspace.read_in_batches(read_lemma, lemma_names))
    return GoldSnapshot(lemmas=lemmas, metadata=metadata, release_name=release_name)


def _compute_gold_snapshot(workspace: Workspace, requested_policy: str | None, progress: Progress) -> GoldSnapshot:
    """Compute the current gold standard.

    Each lemma is read in one transaction. Unless the caller holds a write transaction, tags can change between lemmas.
    """
    with workspace.read_transaction() as db:
        policy = _resolve_policy(db, requested_policy)
        lemma_names = sorted(sample_table.get_cell_by_lemma(db))
        metadata = _build_source_metadata(workspace, db)

    compute_lemma = partial(_compute_gold_lemma, policy=policy)
    results = list(workspace.read_in_batches(compute_lemma, lemma_names, progress, "Settling the gold standard"))
    gold_counts = _sum_verdict_counts(verdict_counts for _, verdict_counts in results)
    if not gold_counts.gold:
        message = "There is no gold standard yet: no line has an agreed tag."
        if gold_counts.awaiting:
            message += f" {_describe_awaited_work(workspace, lemma_names, gold_counts.awaiting)}"
        raise SensetagError(message)

    lemmas = [lemma for lemma, _ in results if lemma]
    metadata["revisions"] = _list_revisions(workspace, lemmas, has_dictionary=metadata["dictionary"] is not None)
    metadata["release"] = None
    metadata["policy"] = policy
    metadata["counts"] = release_table.serialize_gold_counts(gold_counts)
    return GoldSnapshot(lemmas=lemmas, metadata=metadata)


def _describe_awaited_work(workspace: Workspace, lemma_names: list[str], line_count: int) -> str:
    annotators = set[str]().union(*workspace.read_in_batches(_list_awaited_annotators, lemma_names))
    return (
        f"Tags are awaited on {format_count(line_count, 'line')}, from {format_truncated_list(sorted(annotators))}. "
        "Merge their packs, or stop waiting (`sensetag assign --clear`)."
    )


def _list_awaited_annotators(db: Database, lemma: str) -> set[str]:
    annotators: set[str] = set()
    for annotations in line_annotations.read_line_annotations(db, lemma).values():
        annotators.update(list_pending_annotators(annotations))
    return annotators


def _list_revisions(workspace: Workspace, lemmas: list[GoldLemma], has_dictionary: bool) -> list[dict[str, str]]:
    """Return the revisions of the entries of `lemmas`, as JSON objects."""
    lemma_names = [lemma.lemma for lemma in lemmas]
    entries = workspace.read_in_batches(sense_table.get_lemma_senses, lemma_names)
    revisions = []
    for lemma_name, senses in zip(lemma_names, entries, strict=True):
        revisions += list_sense_revisions(lemma_name, senses, has_dictionary)
    return revisions


def _compute_gold_lemma(db: Database, lemma: str, policy: str) -> tuple[GoldLemma | None, Counter[str]]:
    """Return the gold tags of `lemma`, or None if it has no tagged line, and its verdict counts."""
    outcomes = line_annotations.compute_line_outcomes(db, lemma, policy)
    verdict_counts = _count_line_verdicts(db, lemma, [outcome.verdict for outcome in outcomes.values()])
    if not outcomes:
        return None, verdict_counts

    positions = gold_queries.get_line_positions(db, lemma)
    instance_ids = build_instance_ids(lemma, [(line_id, rank) for line_id, rank, _ in positions])
    tags = []
    for (line_id, _, document_id), instance_id in zip(positions, instance_ids, strict=True):
        outcome = outcomes.get(line_id)
        if outcome is None:
            continue
        gold_senses = outcome.senses if outcome.verdict == GOLD else ()
        # Positional arguments, because this runs once per line.
        tags.append(GoldTag(line_id, instance_id, document_id, gold_senses, outcome.is_ruled, outcome.votes))
    return GoldLemma(lemma=lemma, senses=_list_active_senses(db, lemma), all_tags=tags), verdict_counts


def _list_active_senses(db: Database, lemma: str) -> list[Sense]:
    """Return the active senses of `lemma`, each with the text of the senses that were merged into it.

    A sense whose parent was merged gets the merge target as its parent. One whose parent was retired gets no parent.
    """
    stored_senses = sense_table.get_lemma_senses(db, lemma)
    resolved_ids = resolve_merged_ids(stored_senses)
    active_senses = {sense.id: sense for sense in combine_merged_senses(stored_senses) if sense.status == ACTIVE}
    senses = []
    for sense in active_senses.values():
        parent_id = resolved_ids.get(sense.parent, sense.parent) or ""
        if parent_id not in active_senses or parent_id == sense.id:
            parent_id = ""
        senses.append(replace(sense, parent=parent_id))
    return senses


def _build_source_metadata(workspace: Workspace, db: Database) -> dict[str, Any]:
    """Describe the project's sources as JSON values. They contain no annotator name and no local path."""
    corpus_metadata = None
    if corpus := settings.CORPUS.get_value(db):
        corpus_metadata = {"name": corpus.name, "tokens": corpus.token_count, "fingerprint": corpus.fingerprint}

    dictionary_metadata = None
    if dictionary_info := dictionary.get_dictionary_info(db):
        dictionary_metadata = {"name": dictionary_info.name, "version": dictionary_info.version}

    sample_metadata = None
    if sampling_rounds := sample_table.get_sampling_rounds(db):
        last_round = sampling_rounds[-1]
        sample_metadata = {
            "seed": last_round.seed,
            "scheme": last_round.scheme.to_dict(),
            "lemmas": {row.lemma: {"cell": row.cell, "inclusion": row.inclusion} for row in last_round.lemmas},
        }

    return {
        "name": workspace.path.stem,
        "note": settings.DESCRIPTION.get_value(db),
        "language": settings.get_project_language(db).tag,
        "corpus": corpus_metadata,
        "dictionary": dictionary_metadata,
        "sense_parents": settings.SENSE_PARENTS.get_value(db),
        "subsenses": settings.SUBSENSE_COUNTS.get_value(db),
        "tag_classes": settings.TAG_CLASSES.get_value(db),
        "sample": sample_metadata,
    }


def is_legacy_release(metadata: Mapping[str, Any]) -> bool:
    """Return whether `metadata` is that of a release frozen in project format 2, which recorded no revisions."""
    return "revisions" not in metadata


def list_releases(workspace: Workspace) -> list[GoldRelease]:
    """Return the project's releases, oldest first."""
    with workspace.read_transaction() as db:
        return release_table.get_releases(db)


def get_release_metadata(workspace: Workspace, release: str) -> dict[str, Any]:
    """Return the metadata that was stored when `release` was frozen."""
    with workspace.read_transaction() as db:
        return release_table.read_release_metadata(db, _resolve_release_name(db, release))


def freeze_release(workspace: Workspace, requested_name: str, progress: Progress) -> GoldRelease:
    """Store the current gold standard as an immutable release. Only the lead may do so."""
    name = " ".join(requested_name.split())
    if not 0 < len(name) <= MAX_RELEASE_NAME_LENGTH:
        raise SensetagError(f"A release needs a name of up to {MAX_RELEASE_NAME_LENGTH} characters, such as 1.0.")
    with workspace.write_transaction() as db:
        require_lead(db)
        if _find_release_name(db, name):
            raise SensetagError(f"The release {name} already exists, and a release never changes. Choose a new name.")
        snapshot = _compute_gold_snapshot(workspace, None, progress)
        snapshot.metadata.update(release=name, frozen=sample_table.get_utc_timestamp())
        release_table.insert_release(db, name, snapshot)
        return release_table.get_releases(db)[-1]


def _find_release_name(db: Database, requested_name: str) -> str | None:
    """Return the stored name that equals `requested_name`, ignoring case and surrounding whitespace, or None."""
    normalized_name = requested_name.strip().casefold()
    for release in release_table.get_releases(db):
        if release.name.casefold() == normalized_name:
            return release.name
    return None


def _resolve_release_name(db: Database, requested_name: str) -> str:
    """Return the stored name of a release, or raise `SensetagError` if there is no such release."""
    if name := _find_release_name(db, requested_name):
        return name
    release_names = ", ".join(release.name for release in release_table.get_releases(db)) or "none yet"
    raise SensetagError(f"There is no release {requested_name!r}. The releases are: {release_names}.")


def list_agreed_rows(
    workspace: Workspace, requested_lemma: str, order: str, line_filter: LineFilter
) -> list[TaggedLine]:
    """Return a lemma's lines, filtered and sorted, each with its agreed senses if it has any."""
    with workspace.read_transaction() as db:
        lemma = resolve_lemma(db, requested_lemma)
        lines = line_table.get_lemma_lines(db, lemma)
        senses = list_selectable_senses(sense_table.get_lemma_senses(db, lemma))
        has_dictionary = settings.DICTIONARY.get_value(db) is not None
        line_filter = validate_line_filter(line_filter, lines, [sense.id for sense in senses], has_dictionary)
        agreed_tags = _compute_agreed_tags(db, lemma)
        language = settings.get_project_language(db)
        rule_engine = RuleEngine(lemma, lines, settings.TAG_CLASSES.get_value(db), language)

    if line_filter.pattern is not None:
        lines = rule_engine.find_matching_lines(line_filter.pattern)
    filtered_lines = filter_lines(lines, line_filter, agreed_tags, language)
    sorted_lines = sort_lines(filtered_lines, order, agreed_tags, senses, language)
    return [TaggedLine(line=line, tag=agreed_tags.get(line.id, UNTAGGED), proposal=None) for line in sorted_lines]


def _compute_agreed_tags(db: Database, lemma: str) -> dict[str, Tag]:
    """Return the agreed tag of each line of `lemma` that has one, by line id."""
    agreed_tags = {}
    for line_id, outcome in line_annotations.compute_line_outcomes(db, lemma, _resolve_policy(db)).items():
        if outcome.senses:
            origin = TYPED if outcome.is_ruled else outcome.votes[0].origin
            agreed_tags[line_id] = Tag(senses=outcome.senses, origin=origin)
    return agreed_tags
