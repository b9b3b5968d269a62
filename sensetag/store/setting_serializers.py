"""The JSON form of each structured setting. The keys and their order are a released format.

A deserializer raises ValueError for JSON of the wrong shape.
"""

from sensetag.records.lexicon import DictionaryInfo
from sensetag.records.proposals import ProposalSettings
from sensetag.records.scheme import Scheme
from sensetag.records.settings import CorpusReference, ExportSplit
from sensetag.records.table_options import ColumnRole
from sensetag.records.team import AssignmentPlan
from sensetag.store.json_validation import (
    require_boolean,
    require_fields,
    require_integer,
    require_list,
    require_mapping,
    require_number,
    require_optional_string,
    require_string,
    require_string_list,
)


def serialize_corpus(corpus: CorpusReference) -> dict[str, object]:
    """Return the JSON value of the `corpus` setting."""
    return {
        "name": corpus.name,
        "places": corpus.paths,
        "tokens": corpus.token_count,
        "fingerprint": corpus.fingerprint,
    }


def deserialize_corpus(value: object) -> CorpusReference:
    """Parse the JSON value of the `corpus` setting."""
    fields = require_fields(value, required=("name", "places", "tokens", "fingerprint"))
    return CorpusReference(
        name=require_string(fields["name"]),
        paths=tuple(require_string_list(fields["places"])),
        token_count=require_integer(fields["tokens"]),
        fingerprint=require_string(fields["fingerprint"]),
    )


def serialize_dictionary(dictionary: DictionaryInfo) -> dict[str, object]:
    """Return the JSON value of the `dictionary` setting. It has reader options only if the user gave any."""
    fields: dict[str, object] = {
        "name": dictionary.name,
        "version": dictionary.version,
        "wordnet": dictionary.wordnet,
        "notes": dictionary.notes,
        "language": dictionary.language,
        "lemmas": dictionary.lemmas,
        "senses": dictionary.senses,
        "stamp": dictionary.stamp,
        "numbered": dictionary.numbered,
    }
    if dictionary.encoding:
        fields["encoding"] = dictionary.encoding
    if dictionary.columns:
        fields["columns"] = [{"column": column, "role": role} for column, role in dictionary.columns]
        fields["header"] = dictionary.has_header
    return fields


def _deserialize_column_role(value: object) -> ColumnRole:
    fields = require_fields(value, required=("column", "role"))
    column = fields["column"]
    reference = column if isinstance(column, str) else require_integer(column)
    return ColumnRole(column=reference, role=require_string(fields["role"]))


def deserialize_dictionary(value: object) -> DictionaryInfo:
    """Parse the JSON value of the `dictionary` setting."""
    defaults = {"wordnet": "", "language": "", "lemmas": 0, "senses": 0, "stamp": "", "numbered": False}
    defaults |= {"encoding": "", "columns": [], "header": True}
    fields = require_fields(value, required=("name", "version", "notes"), defaults=defaults)
    return DictionaryInfo(
        name=require_string(fields["name"]),
        version=require_optional_string(fields["version"]) or "",
        wordnet=require_string(fields["wordnet"]),
        notes=tuple(require_string_list(fields["notes"])),
        language=require_string(fields["language"]),
        lemmas=require_integer(fields["lemmas"]),
        senses=require_integer(fields["senses"]),
        stamp=require_string(fields["stamp"]),
        numbered=require_boolean(fields["numbered"]),
        encoding=require_string(fields["encoding"]),
        columns=tuple(require_list(fields["columns"], _deserialize_column_role)),
        has_header=require_boolean(fields["header"]),
    )


def serialize_plan(plan: AssignmentPlan) -> dict[str, object]:
    """Return the JSON value of the `plan` setting."""
    return {
        "annotators": plan.annotators,
        "overlap": plan.overlap,
        "pilot_lines": plan.pilot_lines,
        "share": plan.share,
    }


def deserialize_plan(value: object) -> AssignmentPlan:
    """Parse the JSON value of the `plan` setting."""
    defaults = {"overlap": "twice", "pilot_lines": 50, "share": 0.2}
    fields = require_fields(value, required=("annotators",), defaults=defaults)
    return AssignmentPlan(
        annotators=tuple(require_string_list(fields["annotators"])),
        overlap=require_string(fields["overlap"]),
        pilot_lines=require_integer(fields["pilot_lines"]),
        share=require_number(fields["share"]),
    )


def serialize_proposals(proposals: ProposalSettings) -> dict[str, object]:
    """Return the JSON value of the `proposals` setting."""
    return {"enabled": proposals.enabled, "hidden_share": proposals.hidden_share, "encoder": proposals.encoder}


def deserialize_proposals(value: object) -> ProposalSettings:
    """Parse the JSON value of the `proposals` setting."""
    default = ProposalSettings()
    fields = require_fields(value, defaults=serialize_proposals(default))
    enabled = fields["enabled"]
    # The API stores `enabled` as it was passed, which may be 0 or 1.
    if not isinstance(enabled, bool):
        enabled = bool(require_integer(enabled))
    return ProposalSettings(
        enabled=enabled,
        hidden_share=require_number(fields["hidden_share"]),
        encoder=require_optional_string(fields["encoder"]),
    )


def serialize_scheme(scheme: Scheme) -> dict[str, object]:
    """Return the JSON value of the `scheme` setting."""
    return scheme.to_dict()


def deserialize_scheme(value: object) -> Scheme:
    """Parse the JSON value of the `scheme` setting."""
    return Scheme.from_dict(require_mapping(value, lambda item: item))


def serialize_spectrum(spectrum: dict[int, int]) -> list[tuple[int, int]]:
    """Return the `spectrum` setting as sorted (frequency, word count) pairs."""
    return sorted(spectrum.items())


def deserialize_spectrum(value: object) -> dict[int, int]:
    """Parse the JSON value of the `spectrum` setting."""
    if not isinstance(value, list):
        raise ValueError("expected a list")
    # The types are checked in place, because this runs whenever a file is opened, and there are thousands of pairs.
    spectrum = {}
    for frequency, word_count in value:
        if type(frequency) is not int or type(word_count) is not int:
            raise ValueError("expected a pair of integers")
        spectrum[frequency] = word_count
    return spectrum


def serialize_splits(splits: list[ExportSplit]) -> list[dict[str, object]]:
    """Return the JSON value of the `splits` setting."""
    return [{"shares": split.proportions, "seed": split.seed} for split in splits]


def _deserialize_split(value: object) -> ExportSplit:
    fields = require_fields(value, required=("shares", "seed"))
    train, dev, test = require_list(fields["shares"], require_number)
    return ExportSplit(proportions=(train, dev, test), seed=require_integer(fields["seed"]))


def deserialize_splits(value: object) -> list[ExportSplit]:
    """Parse the JSON value of the `splits` setting."""
    return require_list(value, _deserialize_split)


def deserialize_tag_classes(value: object) -> dict[str, str]:
    """Parse word classes by part-of-speech tag. A null mapping is read as empty, and a null word class as no class."""
    if value is None:
        return {}
    return require_mapping(value, lambda word_class: require_optional_string(word_class) or "")


def deserialize_sense_parents(value: object) -> dict[str, str]:
    """Parse a mapping from sense id to parent sense id."""
    return require_mapping(value, require_string)


def deserialize_counts(value: object) -> dict[str, int]:
    """Parse a mapping from string to integer."""
    return require_mapping(value, require_integer)


def deserialize_irregular_forms(value: object) -> dict[str, list[str]]:
    """Parse a mapping from inflected form to base forms."""
    return require_mapping(value, require_string_list)
