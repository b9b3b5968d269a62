"""Describe how a project's entries differ from its dictionary's."""

from collections.abc import Sequence

from sensetag.records.lexicon import ACTIVE, MERGED, RETIRED, Sense

_REVISED_SOURCES = ("reworded", "added")


def list_sense_revisions(lemma: str, senses: Sequence[Sense], has_dictionary: bool) -> list[dict[str, str]]:
    """Return a JSON object for each merged, retired, reworded or added sense. It has ids only, and no gloss.

    A proposal that was never approved is not a revision. Without a dictionary, neither is an added or reworded sense.
    """
    revisions = []
    for sense in senses:
        if sense.is_private:
            continue
        revision = {"lemma": lemma, "sense": sense.id}
        if sense.status == MERGED:
            revisions.append(revision | {"change": MERGED, "into": sense.into})
        elif sense.status == RETIRED:
            revisions.append(revision | {"change": RETIRED})
        elif sense.status == ACTIVE and has_dictionary and sense.source in _REVISED_SOURCES:
            revisions.append(revision | {"change": sense.source})
    return revisions
