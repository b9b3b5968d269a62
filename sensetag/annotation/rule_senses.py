"""Find the sense that a rule in a rule file denotes. The senses may have been renumbered since it was written."""

from collections.abc import Sequence
from functools import cached_property

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.inventory.methods.gloss_comparison import is_compatible, normalize_gloss
from sensetag.inventory.methods.numbering_evidence import find_successor
from sensetag.records.lexicon import Sense
from sensetag.records.tags import Rule
from sensetag.store.log import former_numberings
from sensetag.store.tables import rule_table


class RuleSenseResolver:
    """Matches a rule's sense id and gloss to the senses that the project has, or has had."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def _stored_rules(self) -> set[tuple[str, str, str]]:
        """The lemma, pattern and sense identity of every annotator's rules, including removed ones."""
        return {(row.lemma, row.pattern, row.sense) for row in rule_table.get_rule_rows(self._db, None)}

    def resolve_sense_id(self, rule: Rule, gloss: str | None, entry: Sequence[Sense]) -> str:
        """Return the current id for `rule.sense`, or that id itself if the project has never had it.

        Raises:
            SensetagError: The id has denoted several senses, or it denotes one with an unrelated gloss.
        """
        sense_id = rule.sense.strip()
        gloss_key = normalize_gloss(gloss or "")
        candidates = set()
        for sense in (*entry, *former_numberings.list_sense_versions(self._db, rule.lemma)):
            if sense.id == sense_id and (gloss is None or normalize_gloss(sense.gloss) == gloss_key):
                candidates.add(find_successor(sense, entry))
        successors = list(filter(None, candidates))
        if not successors and gloss_key:
            successors = [sense for sense in entry if normalize_gloss(sense.gloss) == gloss_key]
        if len(successors) > 1:
            return self._select_by_pattern(rule, successors).id
        if successors:
            return successors[0].id

        for sense in entry:
            if sense.id == sense_id and gloss and sense.gloss and not is_compatible(Sense(sense_id, gloss), sense):
                raise SensetagError(f"{rule.lemma} has no sense “{gloss}”. Its sense {sense_id} is “{sense.gloss}”.")
        return sense_id

    def _select_by_pattern(self, rule: Rule, senses: Sequence[Sense]) -> Sense:
        """Return the only one of `senses` for which the project has had a rule with the pattern of `rule`."""
        matches = [sense for sense in senses if (rule.lemma, rule.pattern, sense.identity) in self._stored_rules]
        if len(matches) == 1:
            return matches[0]
        descriptions = " or ".join(sorted(f"“{sense.gloss or sense.id}”" for sense in senses))
        raise SensetagError(
            f"The senses of {rule.lemma} were renumbered, so {rule.sense} may be {descriptions}. "
            'Give the rule a "gloss" in the file.'
        )
