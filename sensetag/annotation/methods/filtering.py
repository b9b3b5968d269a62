"""Filter a lemma's lines."""

from collections.abc import Mapping, Sequence

from sensetag.errors import SensetagError
from sensetag.inventory.methods.sense_names import parse_sense_ids
from sensetag.language.rules import Language
from sensetag.records.desk import NO_LINE_FILTER, LineFilter
from sensetag.records.lexicon import ESCAPES
from sensetag.records.tags import UNTAGGED, Tag
from sensetag.records.text.lines import Line


def _validate_metadata_fields(line_filter: LineFilter, lines: Sequence[Line]) -> None:
    field_names: set[str] = set()
    for line in lines:
        field_names.update(line.document.metadata)
    for field_name, _ in line_filter.metadata:
        if field_name not in field_names:
            field_list = ", ".join(sorted(field_names)) or "none"
            raise SensetagError(f"These lines have no {field_name}. Their fields are: {field_list}.")


def validate_line_filter(
    line_filter: LineFilter, lines: Sequence[Line], sense_ids: Sequence[str], has_dictionary: bool
) -> LineFilter:
    """Return `line_filter` with its sense resolved to one of `sense_ids` or to an escape.

    Raises:
        SensetagError: The sense or a metadata field is unknown. A typo must not look like an empty result.
    """
    if line_filter.metadata:
        _validate_metadata_fields(line_filter, lines)
    if line_filter.sense is None:
        return line_filter
    [sense_id] = parse_sense_ids([line_filter.sense], sense_ids, has_dictionary)
    if sense_id not in sense_ids and sense_id not in ESCAPES:
        raise SensetagError(f"There is no sense {line_filter.sense!r}. `sensetag senses` lists them.")
    return line_filter._replace(sense=sense_id)


def filter_lines(
    lines: Sequence[Line], line_filter: LineFilter, tags: Mapping[str, Tag], language: Language
) -> Sequence[Line]:
    """Return the lines that satisfy every condition of `line_filter` except `pattern`, which the caller applies.

    `line_filter.text` is sought in the keyword's sentence and the note, ignoring case and optional marks.
    """
    if line_filter == NO_LINE_FILTER:
        return lines
    search_text = " ".join(language.build_match_key(line_filter.text).split())

    def matches_filter(line: Line) -> bool:
        tag = tags.get(line.id, UNTAGGED)
        if line_filter.sense is not None and line_filter.sense not in tag.senses:
            return False
        if line_filter.origin is not None and (line_filter.origin != tag.origin or not tag.senses):
            return False
        if line_filter.ids is not None and line.id not in line_filter.ids:
            return False
        if line_filter.untagged and tag.senses:
            return False
        if line_filter.unsure and not tag.unsure:
            return False
        if line_filter.noted and not tag.note:
            return False
        for field_name, value in line_filter.metadata:
            if line.document.metadata.get(field_name) != value:
                return False
        if not search_text:
            return True
        texts = (line.get_sentence_text(), tag.note)
        return any(search_text in " ".join(language.build_match_key(text).split()) for text in texts)

    return list(filter(matches_filter, lines))
