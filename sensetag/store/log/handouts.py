"""A handout: what the lead sends one annotator in one pack. The pack's tables are derived from its handouts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.records.lexicon import DictionaryInfo, Sense
from sensetag.records.proposals import ProposalSettings
from sensetag.store import blobs, settings
from sensetag.store.json_validation import require_boolean, require_mapping, require_string, require_string_list
from sensetag.store.registers.register import rename_line_list
from sensetag.store.registers.sense_registers import read_exchanged_senses
from sensetag.store.tables import (
    annotator_table,
    assignment_table,
    judgement_table,
    line_states,
    sample_table,
    sense_table,
    version_table,
)

LEGACY_ID_PREFIX = "format-2-"
"""Starts the id of the handout of an upgraded pack. The pack's sequence number follows."""


class LemmaHandout(NamedTuple):
    """One lemma's part of a handout."""

    guidelines: str
    senses: list[Sense]
    """In the form that copies exchange."""
    line_ids: list[str]
    reserve_ids: list[str]
    unassigned_ids: list[str]
    """The lines that the annotator has judged, but is no longer assigned."""


class Handout(NamedTuple):
    """The lead's settings, senses and assignment for one annotator. It names nobody else, and no path."""

    owner: str
    has_plan: bool
    guidelines: str
    language: str
    tag_classes: dict[str, str]
    dictionary: DictionaryInfo | None
    proposals: ProposalSettings
    lemmas: dict[str, LemmaHandout]
    excluded_lemmas: list[str]
    """The lemmas of earlier packs that have left the sample."""
    withdrawn_ids: list[str]
    """The owner's judgements that the lead has withdrawn."""
    phrases: dict[str, list[Sense]]
    """The dictionary's entries for the phrases that contain one of `lemmas`."""


def _remove_wordnet_path(dictionary: DictionaryInfo | None) -> DictionaryInfo | None:
    return dictionary and replace(dictionary, wordnet="", notes=())


def _build_lemma_handout(
    db: Database, lemma: str, owner: str, assigned_ids: Collection[str] | None, judged_ids: Collection[str]
) -> LemmaHandout | None:
    """Return None if `owner` has no line of `lemma`. If `assigned_ids` is None, every line is assigned."""
    line_ids = list(line_states.get_reserve_flags(db, lemma))
    unassigned_ids = []
    if assigned_ids is not None:
        line_ids = [line_id for line_id in line_ids if line_id in assigned_ids or line_id in judged_ids]
        unassigned_ids = [line_id for line_id in line_ids if line_id not in assigned_ids]
    if not line_ids:
        return None
    reserve_ids = line_states.get_pack_reserve_ids(db, lemma, owner)
    owner_identity = annotator_table.get_identity(db, owner)
    return LemmaHandout(
        guidelines=sample_table.get_lemma_guidelines(db, lemma),
        senses=[sense for sense in read_exchanged_senses(db, lemma) if sense.author in ("", owner_identity)],
        line_ids=line_ids,
        reserve_ids=[line_id for line_id in line_ids if line_id in reserve_ids],
        unassigned_ids=unassigned_ids,
    )


def build_handout(db: Database, owner: str, shareable_encoders: Collection[str]) -> Handout:
    """Return what `owner` is to receive now, without phrases. An encoder not in `shareable_encoders` is a path."""
    has_plan = settings.PLAN.is_stored(db)
    assigned_ids = None
    judged_ids: Collection[str] = ()
    if has_plan:
        assigned_ids = {row.line_id for row in assignment_table.get_annotator_assignments(db, owner)}
        judged_ids = judgement_table.get_annotated_line_ids(db, owner)

    sample_lemmas = sample_table.list_sample_lemmas(db)
    lemma_handouts = {}
    for lemma in sample_lemmas:
        if lemma_handout := _build_lemma_handout(db, lemma, owner, assigned_ids, judged_ids):
            lemma_handouts[lemma] = lemma_handout

    proposals = settings.PROPOSALS.get_value(db)
    if proposals.encoder not in shareable_encoders:
        proposals = proposals._replace(encoder=None)
    return Handout(
        owner=owner,
        has_plan=has_plan,
        guidelines=settings.GUIDELINES.get_value(db),
        language=settings.LANGUAGE.get_value(db),
        tag_classes=settings.TAG_CLASSES.get_value(db),
        dictionary=_remove_wordnet_path(settings.DICTIONARY.get_value(db)),
        proposals=proposals,
        lemmas=lemma_handouts,
        excluded_lemmas=sorted(set(sample_table.list_packed_lemmas(db)).difference(sample_lemmas)),
        withdrawn_ids=judgement_table.list_withdrawn_judgement_ids(db, owner),
        phrases={},
    )


def rename_handout_lines(handout: Handout, line_ids: Mapping[str, str]) -> Handout:
    """Return another file's `handout`, with this file's ids for the lines in `line_ids`."""
    lemma_handouts = {}
    for lemma, lemma_handout in handout.lemmas.items():
        lemma_handouts[lemma] = lemma_handout._replace(
            line_ids=rename_line_list(lemma_handout.line_ids, line_ids),
            reserve_ids=rename_line_list(lemma_handout.reserve_ids, line_ids),
            unassigned_ids=rename_line_list(lemma_handout.unassigned_ids, line_ids),
        )
    return handout._replace(lemmas=lemma_handouts)


def _serialize_senses(senses: Iterable[Sense]) -> list[object]:
    return list(map(sense_table.serialize_sense, senses))


def _deserialize_senses(values: Any) -> list[Sense]:
    return list(map(sense_table.deserialize_checked_sense, values))


def _serialize_lemma_handout(lemma_handout: LemmaHandout) -> dict[str, object]:
    return {
        "guidelines": lemma_handout.guidelines,
        "senses": _serialize_senses(lemma_handout.senses),
        "lines": lemma_handout.line_ids,
        "reserves": lemma_handout.reserve_ids,
        "unassigned": lemma_handout.unassigned_ids,
    }


def _deserialize_lemma_handout(fields: Any) -> LemmaHandout:
    return LemmaHandout(
        guidelines=require_string(fields["guidelines"]),
        senses=_deserialize_senses(fields["senses"]),
        line_ids=require_string_list(fields["lines"]),
        reserve_ids=require_string_list(fields["reserves"]),
        unassigned_ids=require_string_list(fields["unassigned"]),
    )


def encode_handout(handout: Handout) -> bytes:
    """Return the blob that stores `handout`."""
    return version_table.encode_value(
        {
            "owner": handout.owner,
            "has_plan": handout.has_plan,
            "guidelines": handout.guidelines,
            "language": handout.language,
            "tag_classes": handout.tag_classes,
            "dictionary": settings.DICTIONARY.serialize(handout.dictionary),
            "proposals": settings.PROPOSALS.serialize(handout.proposals),
            "lemmas": {lemma: _serialize_lemma_handout(item) for lemma, item in handout.lemmas.items()},
            "excluded": handout.excluded_lemmas,
            "withdrawn": handout.withdrawn_ids,
            "phrases": {phrase: _serialize_senses(senses) for phrase, senses in handout.phrases.items()},
        }
    )


def decode_handout(content: bytes) -> Handout:
    """Parse the result of `encode_handout`. Raise SensetagError if it is corrupt."""
    with blobs.translate_shape_errors("The pack's record of what the lead sent is damaged. Request a new copy."):
        fields = version_table.decode_value(content)
        return Handout(
            owner=require_string(fields["owner"]),
            has_plan=require_boolean(fields["has_plan"]),
            guidelines=require_string(fields["guidelines"]),
            language=require_string(fields["language"]),
            tag_classes=settings.TAG_CLASSES.deserialize(fields["tag_classes"]),
            dictionary=_remove_wordnet_path(settings.DICTIONARY.deserialize(fields["dictionary"])),
            proposals=settings.PROPOSALS.deserialize(fields["proposals"]),
            lemmas=require_mapping(fields["lemmas"], _deserialize_lemma_handout),
            excluded_lemmas=require_string_list(fields["excluded"]),
            withdrawn_ids=require_string_list(fields["withdrawn"]),
            phrases=require_mapping(fields["phrases"], _deserialize_senses),
        )
