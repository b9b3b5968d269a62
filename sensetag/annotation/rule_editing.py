"""Add, edit, remove, export and import pattern rules."""

from collections.abc import Sequence
from pathlib import Path
from time import thread_time

from sqlite_utils import Database

from sensetag.annotation.actions import AnnotatorAction, record_action
from sensetag.annotation.records import RuleImportReport
from sensetag.errors import InputError, PatternError, SensetagError
from sensetag.files.atomic_write import replace_atomically
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats import rule_file
from sensetag.formats.rule_file import GlossedRule
from sensetag.project.workspace import (
    Workspace,
    list_lemma_candidates,
    resolve_annotator,
    resolve_existing_annotator,
    select_unique_lemma,
)
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import resolve_sense_ids
from sensetag.records.tags import Change, Rule
from sensetag.store import settings
from sensetag.store.tables import judgement_table, rule_table, sample_table, sense_table
from sensetag.suggestions.rulebook import RuleEngine

IMPORT_TIMEOUT_SECONDS = 20
"""The CPU time allowed for validating all the patterns of one import."""

type RuleReference = str | int
"""A rule's 1-based number, or its id."""


def find_rule_index(rules: Sequence[Rule], reference: RuleReference) -> int:
    """Return the index in `rules` of the rule that `reference` identifies."""
    for index, rule in enumerate(rules):
        if str(reference) in (rule.id, str(index + 1)):
            return index
    raise SensetagError(f"There is no rule {reference}. `sensetag rule list` numbers the rules.")


def _validate_pattern(pattern: str) -> str:
    """Return `pattern` stripped. Raise `PatternError` if it cannot run, so that it is never stored."""
    RuleEngine("", []).find_matching_lines(pattern)
    return pattern.strip()


def _append_rule(action: AnnotatorAction, pattern: str, sense_id: str, enabled: bool = True) -> None:
    rule_id = judgement_table.generate_unique_id()
    identity = action.get_sense_identity(sense_id)
    action.rules.append(Rule(id=rule_id, lemma=action.lemma, pattern=pattern, sense=identity, enabled=enabled))


def add_rule(workspace: Workspace, lemma: str, pattern: str, sense: str, annotator: str) -> Change:
    """Append a rule that proposes `sense` for the lines of `lemma` that match `pattern`."""
    pattern = _validate_pattern(pattern)
    with record_action(workspace, annotator, lemma=lemma) as action:
        action.label = "add a rule"
        [sense_id] = action.parse_sense_inputs([sense])
        _append_rule(action, pattern, sense_id)
    return action.change


def edit_rule(
    workspace: Workspace,
    lemma: str,
    reference: RuleReference,
    annotator: str,
    *,
    pattern: str | None,
    sense: str | None,
    enabled: bool | None,
    position: int | None,
) -> Change:
    """Change a rule's fields or its 1-based `position` in the rule order. None leaves a value unchanged."""
    with record_action(workspace, annotator, lemma=lemma) as action:
        action.label = "change a rule"
        index = find_rule_index(action.rules, reference)
        rule = action.rules.pop(index)
        if pattern is not None:
            rule = rule._replace(pattern=_validate_pattern(pattern))
        if sense is not None:
            [sense_id] = action.parse_sense_inputs([sense])
            rule = rule._replace(sense=action.get_sense_identity(sense_id))
        if enabled is not None:
            rule = rule._replace(enabled=enabled)
        if position is not None:
            index = max(0, position - 1)
        action.rules.insert(index, rule)
    return action.change


def remove_rule(workspace: Workspace, lemma: str, reference: RuleReference, annotator: str, clear_tags: bool) -> Change:
    """Remove a rule and, if `clear_tags` is true, the unmodified tags that were accepted from it."""
    with record_action(workspace, annotator, lemma=lemma) as action:
        rule = action.rules.pop(find_rule_index(action.rules, reference))
        accepted_tags = {}
        if clear_tags:
            accepted_tags = {line_id: tag for line_id, tag in action.read_tags().items() if tag.rule == rule.id}
        action.label = "remove a rule"
        if accepted_tags:
            action.label += f" and its {format_count(len(accepted_tags), 'tag')}"
        for line_id, tag in accepted_tags.items():
            action.set_tag(line_id, tag.replace_senses((), ""))
    return action.change


def get_annotator_rules(workspace: Workspace, annotator: str) -> dict[str, list[Rule]]:
    """Return the annotator's rules by lemma, with merged and retired senses resolved.

    Raises:
        SensetagError: The annotator has no rules.
    """
    rules_by_lemma = {}
    with workspace.read_transaction() as db:
        annotator = resolve_existing_annotator(db, annotator) or ""
        for lemma in rule_table.list_lemmas_with_rules(db, annotator):
            successors = resolve_sense_ids(sense_table.get_lemma_senses(db, lemma))
            stored_rules = rule_table.get_lemma_rules(db, lemma, annotator)
            rules_by_lemma[lemma] = [rule.resolve_sense(successors) for rule in stored_rules]
    if not rules_by_lemma:
        raise SensetagError(f"{annotator} has no rules yet.")
    return rules_by_lemma


def export_rules(workspace: Workspace, path: Path, annotator: str, overwrite: bool) -> int:
    """Write all the annotator's rules to `path` as JSON, and return their count."""
    rules = []
    for lemma, lemma_rules in get_annotator_rules(workspace, annotator).items():
        with workspace.read_transaction() as db:
            gloss_by_id = {sense.id: sense.gloss for sense in sense_table.get_lemma_senses(db, lemma)}
        rules += [GlossedRule(rule, gloss_by_id.get(rule.sense, "")) for rule in lemma_rules]
    with replace_atomically(path, overwrite) as temporary_path:
        temporary_path.write_text(rule_file.serialize_rules(rules), "utf-8")
    return len(rules)


def _read_validated_rules(path: FileName) -> list[GlossedRule]:
    """Read the rules at `path`. Raise `InputError` for an invalid pattern, or if validation times out."""
    rules: list[GlossedRule] = []
    with open_input_files([path]) as sources:
        for source in sources:
            rules.extend(rule_file.read_rule_file(source))

    validated_rules = []
    deadline = thread_time() + IMPORT_TIMEOUT_SECONDS
    for rule_number, (rule, gloss) in enumerate(rules, 1):
        if thread_time() > deadline:
            raise InputError(
                path, f"validation timed out at rule {rule_number} after {IMPORT_TIMEOUT_SECONDS} s. Split the file."
            )
        try:
            pattern = _validate_pattern(rule.pattern)
        except PatternError as error:
            raise InputError(path, f"rule {rule_number}: {error}") from error
        validated_rules.append(GlossedRule(rule._replace(pattern=pattern), gloss))
    return validated_rules


def _resolve_rule_lemma(db: Database, rule: Rule) -> str:
    """Return the project's lemma that an imported rule refers to."""
    language = settings.get_project_language(db)
    candidates = sample_table.filter_existing_lemmas(db, list_lemma_candidates(rule.lemma, language))
    lemma = select_unique_lemma(rule.lemma, candidates, language)
    if not lemma:
        raise SensetagError(f"{rule.lemma} is not in this project.")
    return lemma


def import_rules(workspace: Workspace, path: FileName, annotator: str) -> RuleImportReport:
    """Add the rules at `path` to the annotator's, with one undo step per lemma.

    Duplicates of existing rules are ignored. Rules with an unknown lemma or sense are skipped and reported.
    """
    from sensetag.annotation.rule_senses import RuleSenseResolver

    imported_rules = _read_validated_rules(path)
    action_by_lemma: dict[str, AnnotatorAction] = {}
    skip_messages = []
    added_count = 0
    with workspace.write_transaction() as db:
        resolver = RuleSenseResolver(db)
        for rule_number, (rule, gloss) in enumerate(imported_rules, 1):
            try:
                lemma = _resolve_rule_lemma(db, rule)
                if lemma not in action_by_lemma:
                    action_by_lemma[lemma] = AnnotatorAction(db, lemma, resolve_annotator(db, annotator))
                action = action_by_lemma[lemma]
                sense_id = resolver.resolve_sense_id(rule._replace(lemma=lemma), gloss, action.senses)
                [sense_id] = action.parse_sense_inputs([sense_id], ids_only=True)
            except SensetagError as error:
                skip_messages.append(f"Left out rule {rule_number}: {error}")
                continue
            identity = action.get_sense_identity(sense_id)
            if not any(existing.pattern == rule.pattern and existing.sense == identity for existing in action.rules):
                _append_rule(action, rule.pattern, sense_id, rule.enabled)
                added_count += 1
        for action in action_by_lemma.values():
            action.label = "import rules"
            action.write_with_undo_step()
    return RuleImportReport(added=added_count, skipped=skip_messages)
