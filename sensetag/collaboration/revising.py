"""Sense revision by the lead. A revision changes no judgement: current tags are recomputed from the judgements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sensetag.annotation.actions import AnnotatorAction, record_action
from sensetag.annotation.entry_editing import create_sense
from sensetag.errors import SensetagError
from sensetag.project.workspace import Workspace, resolve_lemma
from sensetag.records.answers import list_ancestors
from sensetag.records.lexicon import ACTIVE, ESCAPES, MERGED, PROPOSED, RETIRED, Sense, build_parent_map
from sensetag.records.roles import Role
from sensetag.records.tags import Change
from sensetag.store.tables import judgement_table, sense_table

_MIN_SPLIT_SENSE_COUNT = 2


class SenseReviser:
    """An editor of one lemma's senses. Each revision is one step in the lead's undo history, and returns its `Change`.

    A revision raises `SensetagError` if it names an unknown sense or an escape, or if the project is a pack.

    Args:
        workspace: The open project.
        lemma: The lemma, such as `bank.n`, or `bank` if that is unambiguous.

    Attributes:
        lemma: The resolved lemma, such as `bank.n`.
    """

    def __init__(self, workspace: Workspace, lemma: str) -> None:
        self._workspace = workspace
        with workspace.read_transaction() as db:
            self.lemma = resolve_lemma(db, lemma)

    def senses(self) -> list[tuple[Sense, int]]:
        """Return every sense, even if merged or retired, with the number of annotators' tags that resolve to it."""
        with self._workspace.read_transaction() as db:
            ratings = judgement_table.get_rating_rows(db, self.lemma)
            senses = sense_table.get_lemma_senses(db, self.lemma)
        tag_counts: Counter[str] = Counter()
        for _, _, sense_ids, _ in ratings:
            for sense_id in sense_ids:
                tag_counts[sense_id] += 1
        return [(sense, tag_counts[sense.id]) for sense in senses]

    def add(self, gloss: str, name: str = "") -> Change:
        """Append a sense to the entry.

        Args:
            gloss: The definition. It may be empty only if `name` is not.
            name: A short name. In a project with no dictionary, it is also the sense id.

        Raises:
            SensetagError: Both arguments are empty, or the entry already has the sense.
        """
        with self._record_revision("add a sense") as action:
            sense = create_sense(action, gloss, name)
            action.senses.append(sense)
        return action.change

    def reword(self, sense: str, gloss: str | None = None, examples: Sequence[str] | None = None) -> Change:
        """Replace a sense's gloss or examples. The new text is preserved if the dictionary is attached again.

        Args:
            sense: The id or entry number of the sense.
            gloss: The new gloss, or None to keep the current one.
            examples: The new examples, or None to keep the current ones. Blank examples are dropped.
        """
        with self._record_revision("reword a sense") as action:
            revised = _resolve_sense(action, sense)
            if gloss is not None:
                revised = replace(revised, gloss=_collapse_whitespace(gloss))
            if examples is not None:
                new_examples = tuple(_collapse_whitespace(example) for example in examples if example.strip())
                revised = replace(revised, examples=new_examples)
            if revised.source == "dictionary":
                revised = replace(revised, source="reworded")
            _update_sense(action, revised)
        return action.change

    def nest(self, sense: str, parent: str | None) -> Change:
        """Set a sense's parent. Coarse agreement counts a sense as its root ancestor.

        Args:
            sense: The id or entry number of the sense.
            parent: The id or entry number of its new parent, or None to move it to the top level.

        Raises:
            SensetagError: `parent` is `sense`, one of its descendants, or a proposed sense.
        """
        with self._record_revision("nest a sense") as action:
            child = _resolve_sense(action, sense)
            parent_id = ""
            if parent:
                parent_sense = _resolve_sense(action, parent)
                if child.id in _list_path_to_root(action, parent_sense) or parent_sense.status != ACTIVE:
                    raise SensetagError(
                        f"Sense {sense!r} cannot be nested under {parent!r}. "
                        "The parent must not be the sense itself, one of its subsenses, or a proposed sense."
                    )
                parent_id = parent_sense.id
            _update_sense(action, replace(child, parent=parent_id))
        return action.change

    def merge(self, sense: str, into: str) -> Change:
        """Merge one sense into another. Its tags resolve to the target, including tags in packs merged later.

        Args:
            sense: The id or entry number of the sense to remove.
            into: The id or entry number of the target sense.

        Raises:
            SensetagError: `into` is `sense`, or is a proposed sense.
        """
        with self._record_revision("merge two senses") as action:
            source = _resolve_sense(action, sense)
            target = _resolve_sense(action, into)
            if source == target or target.status != ACTIVE:
                raise SensetagError(
                    f"Cannot merge sense {sense!r} into {into!r}. Choose another sense that is approved."
                )
            _deactivate_sense(action, source, merge_target=target)
        return action.change

    def split(self, sense: str, glosses: Sequence[str]) -> Change:
        """Retire a sense, and insert new senses at its position. Only the lines tagged with it are reopened.

        Args:
            sense: The id or entry number of the sense.
            glosses: One gloss per new sense. Blank glosses are ignored.

        Raises:
            SensetagError: There are fewer than two glosses, or a gloss duplicates that of another sense.
        """
        new_glosses = [gloss for gloss in glosses if gloss.strip()]
        if len(new_glosses) < _MIN_SPLIT_SENSE_COUNT:
            raise SensetagError(f"Splitting sense {sense!r} requires two or more glosses; got {len(new_glosses)}.")
        with self._record_revision("split a sense") as action:
            original = _resolve_sense(action, sense)
            original_index = action.senses.index(original)
            _deactivate_sense(action, original)
            for index, gloss in enumerate(new_glosses, start=original_index + 1):
                new_sense = create_sense(action, gloss, "")
                action.senses.insert(index, replace(new_sense, parent=original.parent))
        return action.change

    def retire(self, sense: str) -> Change:
        """Make a sense unselectable, and reopen its lines. Retiring a proposed sense rejects it.

        Args:
            sense: The id or entry number of the sense.
        """
        with self._record_revision("retire a sense") as action:
            _deactivate_sense(action, _resolve_sense(action, sense))
        return action.change

    def approve(self, sense: str) -> Change:
        """Approve a sense that an annotator proposed, so that every annotator can select it.

        Args:
            sense: The id or entry number of the proposed sense.

        Raises:
            SensetagError: The sense is not a proposed sense.
        """
        with self._record_revision("approve a sense") as action:
            proposed = _resolve_sense(action, sense)
            if proposed.status != PROPOSED:
                raise SensetagError(f"Sense {sense!r} is not waiting for approval.")
            _update_sense(action, replace(proposed, status=ACTIVE, author=""))
        return action.change

    @contextmanager
    def _record_revision(self, undo_label: str) -> Iterator[AnnotatorAction]:
        with record_action(self._workspace, Role.LEAD, lemma=self.lemma) as action:
            action.label = undo_label
            yield action


def list_proposed_senses(workspace: Workspace) -> list[tuple[str, Sense]]:
    """Return a (lemma, sense) pair for each sense that awaits the lead's approval."""
    proposed_senses = []
    with workspace.read_transaction() as db:
        for lemma in sense_table.list_lemmas_with_proposed_senses(db):
            for sense in sense_table.get_lemma_senses(db, lemma):
                if sense.status == PROPOSED:
                    proposed_senses.append((lemma, sense))
    return proposed_senses


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def _resolve_sense(action: AnnotatorAction, sense_input: str) -> Sense:
    """Return the sense whose id or entry number is `sense_input`."""
    [sense_id] = action.parse_sense_inputs([sense_input], add_unknown=False)
    if sense_id in ESCAPES:
        raise SensetagError(f"{sense_input} is an escape, not a sense.")
    return next(sense for sense in action.senses if sense.id == sense_id)


def _update_sense(action: AnnotatorAction, revised: Sense) -> None:
    """Replace the sense that has the id of `revised`."""
    action.senses = [revised if sense.id == revised.id else sense for sense in action.senses]


def _list_path_to_root(action: AnnotatorAction, sense: Sense) -> list[str]:
    """Return the ids of `sense` and its ancestors."""
    return [sense.id, *list_ancestors(sense.id, build_parent_map(action.senses))]


def _deactivate_sense(action: AnnotatorAction, sense: Sense, merge_target: Sense | None = None) -> None:
    """Merge `sense` into `merge_target`, or retire it if that is None.

    Its subsenses move under `merge_target`. If there is none, or that would create a cycle, they move up one level.
    """
    children = [child for child in action.senses if child.parent == sense.id]
    for child in children:
        parent_id = sense.parent
        if merge_target and child.id not in _list_path_to_root(action, merge_target):
            parent_id = merge_target.id
        _update_sense(action, replace(child, parent=parent_id))
    if merge_target:
        _update_sense(action, replace(sense, status=MERGED, into=merge_target.id))
    else:
        _update_sense(action, replace(sense, status=RETIRED, into=""))
