"""Replace the project's dictionary, and carry every stored sense to its successor."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from sqlite_utils import Database

from sensetag.formats.dictionaries.sense_map_table import SenseMapRow
from sensetag.inventory import dictionary, wordnets
from sensetag.inventory.entry_lookup import LemmaEntries, look_up_entries
from sensetag.inventory.methods.entry_rebuilding import EntryBuilder
from sensetag.inventory.methods.sense_matching import DICTIONARY_SOURCES, EntryUpdate, SenseMatcher
from sensetag.inventory.records import (
    AmbiguousSensesError,
    DictionaryChanges,
    SenseChange,
    SenseQuestion,
    TaggedExample,
)
from sensetag.inventory.sense_map_resolution import SenseMapResolver
from sensetag.progress import Progress
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import MERGED, RETIRED, DictionaryInfo, Sense, resolve_merged_ids, resolve_sense_ids
from sensetag.records.text.layout import to_single_line
from sensetag.store import settings
from sensetag.store.log import former_numberings
from sensetag.store.tables import judgement_table, line_table, sample_table, sense_table, sense_usage_queries

_EXAMPLE_LINE_COUNT = 3
_EXAMPLE_CONTEXT_TOKENS = 9

type _SensesByLemma = Mapping[str, Sequence[Sense]]
type _AnswersByLemma = Mapping[str, Mapping[str, str]]


def _read_previous_rows(db: Database, stored_senses: _SensesByLemma) -> _SensesByLemma:
    """Return the project's current dictionary's rows by lemma, or nothing if it has none or it is unavailable."""
    dictionary_info = dictionary.get_dictionary_info(db)
    if dictionary_info is None or (dictionary_info.wordnet and not wordnets.is_wordnet_converted(dictionary_info)):
        return {}
    with dictionary.open_dictionary(db) as previous_dictionary:
        return look_up_entries(previous_dictionary, stored_senses).rows_by_lemma


def _store_dictionary(db: Database, dictionary_info: DictionaryInfo, entries: _SensesByLemma) -> None:
    settings.DICTIONARY.set_value(db, dictionary_info)
    sense_table.replace_dictionary(db, entries.items())


def _select_sense_ids(senses: Sequence[Sense], identities: set[str]) -> frozenset[str]:
    """Return the ids of the senses with `identities`, and of the senses that those were merged into."""
    successors = resolve_merged_ids(senses)
    sense_ids = set()
    for sense in senses:
        if sense.identity in identities:
            sense_ids.add(sense.id)
            sense_ids.add(successors.get(sense.id) or sense.id)
    return frozenset(sense_ids)


def _read_original_glosses(db: Database, lemma: str, senses: Sequence[Sense]) -> dict[str, set[str]]:
    """Return the dictionaries' logged glosses for each of `senses` that the lead has reworded, by id."""
    id_by_identity = {sense.identity: sense.id for sense in senses if sense.source == "reworded"}
    if not id_by_identity:
        return {}
    glosses_by_id = defaultdict(set)
    for version in former_numberings.list_sense_versions(db, lemma):
        if version.source == "dictionary" and version.identity in id_by_identity:
            glosses_by_id[id_by_identity[version.identity]].add(version.gloss)
    return glosses_by_id


def _build_updates(
    db: Database,
    stored_senses: _SensesByLemma,
    previous_rows: _SensesByLemma,
    new_rows: _SensesByLemma,
    had_explicit_ids: bool,
    has_explicit_ids: bool,
) -> dict[str, EntryUpdate]:
    judged_identities = sense_usage_queries.get_judged_identities(db)
    edited_identities = sense_usage_queries.get_edited_identities(db)
    packed_lemmas = sense_usage_queries.get_packed_lemmas(db)
    updates = {}
    for lemma, senses in stored_senses.items():
        tagged_identities = judged_identities[lemma]
        if lemma in packed_lemmas:
            tagged_identities = {sense.identity for sense in senses}
        updates[lemma] = EntryUpdate(
            lemma=lemma,
            stored_senses=senses,
            new_rows=new_rows[lemma],
            has_explicit_ids=has_explicit_ids,
            previous_rows=previous_rows.get(lemma),
            had_explicit_ids=had_explicit_ids,
            used_ids=_select_sense_ids(senses, tagged_identities | edited_identities[lemma]),
            tagged_ids=_select_sense_ids(senses, tagged_identities),
            original_glosses=_read_original_glosses(db, lemma, senses),
        )
    return updates


def _add_tag_details(db: Database, questions: Sequence[SenseQuestion]) -> list[SenseQuestion]:
    """Return `questions` with their tag counts, and the lines that have the most tags of each sense."""
    questions_by_lemma = defaultdict(list)
    for question in questions:
        questions_by_lemma[question.lemma].append(question)
    detailed_questions = []
    for lemma, lemma_questions in questions_by_lemma.items():
        line_counts_by_sense = sense_usage_queries.get_tagged_line_ids(db, lemma)
        line_by_id = {line.id: line for line in line_table.get_text_only_lines(db, lemma)}
        for question in lemma_questions:
            line_counts = line_counts_by_sense[question.sense.id]
            examples = []
            for line_id, _ in line_counts.most_common(_EXAMPLE_LINE_COUNT):
                if line := line_by_id.get(line_id):
                    examples.append(TaggedExample(*map(to_single_line, line.split_at_keyword(_EXAMPLE_CONTEXT_TOKENS))))
            detailed_questions.append(question._replace(tag_count=line_counts.total(), tagged_examples=tuple(examples)))
    return detailed_questions


def _compute_exported_id(
    updates: Mapping[str, EntryUpdate],
    matchers: Mapping[str, SenseMatcher],
    lemma: str,
    stored_id: str,
    answers: Mapping[str, str],
) -> str:
    builder = EntryBuilder(updates[lemma], matchers[lemma].row_id_by_stored_id, answers)
    return builder.get_exported_id(stored_id)


def _require_answers(
    db: Database,
    updates: Mapping[str, EntryUpdate],
    matchers: Mapping[str, SenseMatcher],
    answers_by_lemma: _AnswersByLemma,
) -> None:
    """Raise `AmbiguousSensesError` if any question has no answer."""
    open_questions = []
    for lemma, matcher in matchers.items():
        answers = answers_by_lemma.get(lemma, {})
        open_questions += [question for question in matcher.list_questions() if question.sense.id not in answers]
    if not open_questions:
        return
    answered_questions = []
    for lemma, answers in answers_by_lemma.items():
        answered_questions += matchers[lemma].list_answered_questions(answers)
    raise AmbiguousSensesError(
        _add_tag_details(db, open_questions),
        _add_tag_details(db, answered_questions),
        partial(_compute_exported_id, updates, matchers),
    )


def _record_changes(
    changes: DictionaryChanges, update: EntryUpdate, entry: Sequence[Sense], carried_identities: set[str]
) -> None:
    """Add the differences between the stored senses of `update` and their new `entry` to `changes`."""
    changes.carried_count += len(carried_identities)
    changes.added_count += len(entry) - len(update.stored_senses)
    sense_by_identity = {sense.identity: sense for sense in entry}
    for before in update.stored_senses:
        after = sense_by_identity[before.identity]
        change = SenseChange(lemma=update.lemma, before=before, after=after, is_used=before.id in update.used_ids)
        if before.identity in carried_identities:
            if after.id != before.id:
                changes.renumbered.append(change)
            if after.gloss != before.gloss:
                changes.reworded.append(change)
        elif not before.is_selectable:
            continue
        elif after.status == MERGED:
            changes.merged.append(change)
        elif after.status == RETIRED:
            changes.retired.append(change)
        elif after.id != before.id or not (update.is_unchanged or update.is_outside_dictionary(before)):
            changes.kept.append(change)


def _describe_lemmas(new_entries: LemmaEntries, updates: Mapping[str, EntryUpdate]) -> list[str]:
    """Return notes about the lemmas that the new dictionary has dropped or respelled."""
    notes = []
    changed_lemmas = [lemma for lemma, update in updates.items() if not update.is_unchanged]
    if missing_lemmas := [lemma for lemma in changed_lemmas if not new_entries.rows_by_lemma[lemma]]:
        notes.append(
            f"The dictionary lacks {format_count(len(missing_lemmas), 'lemma')} of the project, whose senses and "
            f"tags are kept: {format_truncated_list(missing_lemmas)}."
        )
    if spellings := [f"{spelling} for {lemma}" for lemma, spelling in new_entries.spelling_by_lemma.items()]:
        notes.append(f"The dictionary has other spellings, whose entries are used: {format_truncated_list(spellings)}.")
    return notes


def _has_ids_out_of_row_order(update: EntryUpdate, entry: Sequence[Sense]) -> bool:
    """Return whether a changed entry without explicit ids has a sense whose id is not its row's position."""
    if update.has_explicit_ids or update.is_unchanged:
        return False
    row_senses = [sense for sense in entry if sense.source in DICTIONARY_SOURCES]
    return any(sense.id != row.id for sense, row in zip(row_senses, update.new_rows, strict=False))


def _save_entry(db: Database, update: EntryUpdate, entry: Sequence[Sense]) -> None:
    if list(entry) == list(update.stored_senses):
        return
    sense_table.save_senses(db, [(update.lemma, entry)])
    if resolve_sense_ids(entry) != resolve_sense_ids(update.stored_senses):
        judgement_table.recompute_current_tags(db, update.lemma)


def replace_dictionary(
    db: Database,
    dictionary_info: DictionaryInfo,
    entries: _SensesByLemma,
    sense_map_rows: Sequence[SenseMapRow],
    progress: Progress,
) -> DictionaryChanges:
    """Store a dictionary, and update the senses of every stored lemma. The caller rolls back after an error.

    Raises:
        AmbiguousSensesError: If a used sense has no certain successor, and none in `sense_map_rows`.
        InputError: If one of `sense_map_rows` is invalid.
    """
    stored_senses = {lemma: sense_table.get_lemma_senses(db, lemma) for lemma in sample_table.list_stored_lemmas(db)}
    previous_info = dictionary.get_dictionary_info(db)
    previous_rows = _read_previous_rows(db, stored_senses)
    _store_dictionary(db, dictionary_info, entries)
    with dictionary.open_dictionary(db, progress) as new_dictionary:
        new_entries = look_up_entries(new_dictionary, stored_senses)
        if not previous_rows and previous_info and previous_info.title == dictionary_info.title:
            # The same release of a wordnet has been converted again, from another path or on another computer.
            previous_rows = new_entries.rows_by_lemma
        updates = _build_updates(
            db,
            stored_senses,
            previous_rows,
            new_entries.rows_by_lemma,
            had_explicit_ids=not (previous_info and previous_info.numbered),
            has_explicit_ids=not dictionary_info.numbered,
        )
        is_reattached = previous_info is not None and all(update.is_unchanged for update in updates.values())
        resolver = SenseMapResolver(updates, new_dictionary, is_reattached, settings.get_project_language(db))
        sense_map = resolver.resolve_rows(sense_map_rows)

    matchers = {}
    for index, (lemma, update) in enumerate(updates.items()):
        progress("Matching senses", index / len(updates))
        matchers[lemma] = SenseMatcher(update)
    _require_answers(db, updates, matchers, sense_map.answers_by_lemma)

    changes = DictionaryChanges(notes=[*_describe_lemmas(new_entries, updates), *sense_map.notes])
    reordered_lemmas = []
    for index, (lemma, update) in enumerate(updates.items()):
        progress("Carrying tags to the new senses", index / len(updates))
        builder = EntryBuilder(update, matchers[lemma].row_id_by_stored_id, sense_map.answers_by_lemma.get(lemma, {}))
        entry = builder.build_entry()
        _record_changes(changes, update, entry, builder.carried_identities)
        _save_entry(db, update, entry)
        if _has_ids_out_of_row_order(update, entry):
            reordered_lemmas.append(lemma)
    changes.kept.sort(key=lambda change: not change.is_used)
    if reordered_lemmas:
        changes.notes.append(
            "The project's senses keep the ids that they had, and exports use those. They differ from the table's "
            f"row order in {format_truncated_list(reordered_lemmas)}."
        )
    return changes
