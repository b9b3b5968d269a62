"""Build a dictionary's entries from drafts: one entry for each lemma, with unique sense ids."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sensetag.formats.dictionaries.structured.drafts import DraftContext, EntryDraft, SenseDraft
from sensetag.records.entries.headwords import HeadwordMap, build_headword_map
from sensetag.records.entries.omissions import Omission, OmissionLog
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import ESCAPES, Sense, build_lemma_name

_DIGEST_MODULUS = 10**8


def derive_sense_id(glosses: Iterable[str]) -> str:
    """Return an id that depends only on `glosses`, so that it survives the insertion of other senses."""
    digest = hashlib.sha256("\n".join(glosses).encode()).digest()
    return f"s{int.from_bytes(digest) % _DIGEST_MODULUS:08d}"


def _iterate_senses(senses: Iterable[SenseDraft]) -> Iterator[SenseDraft]:
    for sense in senses:
        yield sense
        yield from _iterate_senses(sense.subsenses)


def _prune_senses(senses: Iterable[SenseDraft], headword: str, omissions: OmissionLog) -> list[SenseDraft]:
    """Remove empty senses and those of other classes. A subsense of another class than its parent's is promoted."""
    kept_senses = []
    for sense in senses:
        subsenses = _prune_senses(sense.subsenses, headword, omissions)
        word_class = sense.word_class
        subsense_classes = {subsense.word_class for subsense in subsenses}
        if word_class == "" and len(subsense_classes) == 1:
            [word_class] = subsense_classes
        own_subsenses = tuple(subsense for subsense in subsenses if subsense.word_class == word_class)
        has_text = bool(sense.gloss or sense.examples or sense.synonyms)
        if word_class is None:
            omissions.add_items(Omission.OTHER_CLASS, headword)
        elif has_text or len(own_subsenses) > 1:
            # A sense that only groups its subsenses is described by them.
            gloss = sense.gloss or "; ".join(filter(None, (subsense.gloss for subsense in own_subsenses)))
            kept_senses.append(sense._replace(gloss=gloss, word_class=word_class, subsenses=own_subsenses))
        elif sense.subsenses:
            kept_senses += [subsense._replace(number=sense.number) for subsense in own_subsenses]
        else:
            omissions.add_items(Omission.EMPTY_SENSE, headword)
        kept_senses += [subsense for subsense in subsenses if subsense.word_class != word_class]
    return kept_senses


def prune_draft(draft: EntryDraft, omissions: OmissionLog) -> EntryDraft | None:
    """Return `draft` with only the senses that can be tagged, or None if it has none. Count the rest."""
    if not draft.senses:
        omissions.add_items(Omission.NO_SENSE, draft.headword)
    senses = _prune_senses(draft.senses, draft.headword, omissions)
    return draft._replace(senses=tuple(senses)) if senses else None


class _EntryBuilder:
    """Flattens the sense trees of one lemma, and gives each sense a unique id."""

    def __init__(self, uses_positions: bool) -> None:
        self.senses: list[Sense] = []
        self._uses_positions = uses_positions
        self._used_ids = set(ESCAPES)

    def add_senses(self, drafts: Sequence[SenseDraft], prefix: str, parent_number: str, parent_id: str) -> None:
        """Add sibling `drafts` and their subsenses. `prefix` distinguishes the numbers of different homographs."""
        for position, draft in enumerate(drafts, 1):
            number = draft.number.strip("(). ") or str(position)
            if parent_number and number.isalpha() and parent_number[-1].isdecimal():
                number = parent_number + number
            elif parent_number and not (number.startswith(parent_number) and not number.isdecimal()):
                number = f"{parent_number}.{number}"
            sense_id = self._reserve_id(draft.id or prefix + number, draft.gloss)
            sense = Sense(
                id=sense_id, gloss=draft.gloss, examples=draft.examples, synonyms=draft.synonyms, parent=parent_id
            )
            self.senses.append(sense)
            self.add_senses(draft.subsenses, prefix, number, sense_id)

    def _reserve_id(self, preferred_id: str, gloss: str) -> str:
        if self._uses_positions:
            return str(len(self.senses) + 1)
        sense_id = preferred_id
        if sense_id in self._used_ids:
            sense_id = f"{preferred_id}-{derive_sense_id([gloss])}"
        if sense_id in self._used_ids:
            sense_id += f"-{len(self.senses) + 1}"
        self._used_ids.add(sense_id)
        return sense_id


def _build_entry(drafts: Sequence[EntryDraft], word_class: str, uses_positions: bool) -> list[Sense]:
    """Return the senses in `drafts` that have `word_class` or no class. An empty `word_class` selects all."""
    homographs = []
    for draft in drafts:
        if senses := [sense for sense in draft.senses if not word_class or sense.word_class in (word_class, "")]:
            homographs.append((draft.homograph, senses))
    builder = _EntryBuilder(uses_positions)
    for position, (homograph, senses) in enumerate(homographs, 1):
        prefix = f"{homograph or position}:" if len(homographs) > 1 else ""
        builder.add_senses(senses, prefix, parent_number="", parent_id="")
    return builder.senses


def _rank_draft(draft: EntryDraft) -> tuple[bool, int]:
    """Return a sort key that puts `book` before `Book`, and homographs in the order of their numbers."""
    is_numbered = draft.homograph.isdecimal() and len(draft.homograph) <= len("99")
    return draft.headword != draft.headword.lower(), int(draft.homograph) if is_numbered else 0


def build_headword_entries(
    headword: str, drafts: Iterable[EntryDraft], uses_positions: bool = False
) -> Iterator[tuple[str, list[Sense]]]:
    """Yield the lemma and the senses for each word class in the pruned `drafts` of `headword`.

    Senses without a class are in every entry, and the entry without a class has every sense.
    """
    sorted_drafts = sorted(drafts, key=_rank_draft)
    word_classes = dict.fromkeys(sense.word_class or "" for draft in sorted_drafts for sense in draft.senses)
    for word_class in word_classes:
        yield build_lemma_name(headword, word_class), _build_entry(sorted_drafts, word_class, uses_positions)


def _group_by_headword(
    drafts: Sequence[EntryDraft], headword_map: HeadwordMap, context: DraftContext
) -> dict[str, list[EntryDraft]]:
    """Group `drafts` by normalized headword. A variant gets the classes for which it has no entry of its own."""
    drafts_by_headword: defaultdict[str, list[EntryDraft]] = defaultdict(list)
    seen_entries = set()
    for draft in drafts:
        text, homograph = headword_map.get_headword(draft.headword)
        headword = context.build_headword_key(text)
        # A dictionary that was made by reversing another repeats whole entries.
        if (headword, draft.senses) in seen_entries:
            context.omissions.add_items(Omission.DUPLICATE, text)
        else:
            seen_entries.add((headword, draft.senses))
            drafts_by_headword[headword].append(draft._replace(homograph=draft.homograph or homograph))
    own_lemmas: set[tuple[str, str | None]] = set()
    for headword, own_drafts in drafts_by_headword.items():
        own_lemmas.update((headword, sense.word_class) for draft in own_drafts for sense in draft.senses)
    added_variants = []
    for draft in drafts:
        for variant in draft.variants:
            headword = context.build_headword_key(headword_map.get_headword(variant).text)
            if senses := tuple(sense for sense in draft.senses if (headword, sense.word_class) not in own_lemmas):
                drafts_by_headword[headword].append(draft._replace(senses=senses))
                added_variants.append(variant)
    if added_variants:
        count_text = format_count(len(added_variants), "variant spelling")
        context.notes.append(
            f"Added {count_text} with the main entry's senses: {format_truncated_list(added_variants)}."
        )
    return drafts_by_headword


def build_entries(drafts: Iterable[EntryDraft], context: DraftContext) -> tuple[dict[str, list[Sense]], bool]:
    """Return the senses by lemma, and whether they were numbered in order because no sense has an id or a number."""
    all_drafts = list(drafts)
    # An omitted entry can be the evidence that another's number is a homograph number.
    headword_map = build_headword_map([form for draft in all_drafts for form in (draft.headword, *draft.variants)])
    context.notes += headword_map.notes
    pruned_drafts = list(filter(None, (prune_draft(draft, context.omissions) for draft in all_drafts)))
    all_senses = _iterate_senses(sense for draft in pruned_drafts for sense in draft.senses)
    uses_positions = not any(sense.id or sense.number for sense in all_senses)
    entries: dict[str, list[Sense]] = {}
    for headword, headword_drafts in _group_by_headword(pruned_drafts, headword_map, context).items():
        entries.update(build_headword_entries(headword, headword_drafts, uses_positions))
    return entries, uses_positions
