"""Load a sense map, and resolve its rows to stored senses and rows of the new dictionary."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats.common.csv_writer import unescape_formula_cell
from sensetag.formats.dictionaries.sense_map_table import SenseMapRow, read_sense_map_table
from sensetag.formats.dictionaries.sense_numbers import normalize_sense_number
from sensetag.inventory.dictionary import ProjectDictionary
from sensetag.inventory.methods.gloss_comparison import normalize_gloss
from sensetag.inventory.methods.sense_matching import EntryUpdate
from sensetag.inventory.records import KEEP, RETIRE, SenseMapping
from sensetag.language.rules import Language
from sensetag.project.workspace import list_lemma_candidates
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import SENSE_KEY_WORD_CLASSES, Sense, build_lemma_name, parse_word_class, split_lemma

_MAPPING_NAME = "sense_map"
_ANSWER_BY_KEYWORD = {
    **dict.fromkeys(("keep", "kept", "keepasis", "keepasitis"), KEEP),
    **dict.fromkeys(("retire", "retired"), RETIRE),
}
_MAX_LISTED_IDS = 12


class ResolvedSenseMap(NamedTuple):
    """The answers in a sense map, and notes about the rows that do not apply."""

    answers_by_lemma: dict[str, dict[str, str]]
    """A new row's id, `KEEP` or `RETIRE`, by lemma and then by stored id."""
    notes: list[str]


def _convert_mapping(mapping: Mapping[Any, Any]) -> list[SenseMapRow]:
    triples = []
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            triples += [(key, old_id, new_id) for old_id, new_id in value.items()]
        elif isinstance(key, tuple):
            triples.append((*key, value))
        else:
            triples.append(("", key, value))
    rows = []
    for triple in triples:
        match triple:
            case (str(lemma), str() | int() as old_id, str() | int() as new_id):
                rows.append(SenseMapRow(_MAPPING_NAME, None, lemma=lemma, old_id=str(old_id), new_id=str(new_id)))
            case _:
                problem = f"{triple!r} is not a lemma, an old id and a new id. The new id may be 'keep' or 'retire'."
                raise InputError(_MAPPING_NAME, problem)
    return rows


def load_sense_map(sense_map: FileName | SenseMapping, encoding: str | None) -> list[SenseMapRow]:
    """Return the rows of a sense map, which is a file or a mapping."""
    if isinstance(sense_map, Mapping):
        return _convert_mapping(sense_map)
    if Path(sense_map).is_dir():
        raise InputError(sense_map, "is a directory; expected a table of lemma, old id and new id. Choose a file.")
    with open_input_files([Path(sense_map)], encoding) as [source, *_]:
        return read_sense_map_table(source)


def _find_sense(cell: str, senses: Sequence[Sense]) -> Sense | None:
    """Return the only sense that `cell` names: by its id, by its id as a spreadsheet rewrites it, or by its gloss."""
    unescaped_cell = unescape_formula_cell(cell)
    number = normalize_sense_number(unescaped_cell)
    gloss = normalize_gloss(cell)
    for is_match in (
        lambda sense: sense.id == cell,
        lambda sense: sense.id == unescaped_cell,
        lambda sense: normalize_sense_number(sense.id) == number,
        lambda sense: gloss and normalize_gloss(sense.gloss) == gloss,
    ):
        if matches := list(filter(is_match, senses)):
            return matches[0] if len(matches) == 1 else None
    return None


def _list_ids(senses: Sequence[Sense]) -> str:
    return format_truncated_list([sense.id for sense in senses], _MAX_LISTED_IDS) or "none"


def _derive_key_lemma(sense_key: str) -> str:
    """Return the lemma of a WordNet sense key, or "" for any other id."""
    headword, _, lexical_sense = sense_key.partition("%")
    word_class = SENSE_KEY_WORD_CLASSES.get(lexical_sense[:1])
    return build_lemma_name(headword, word_class) if word_class else ""


def _check_old_gloss(row: SenseMapRow, sense: Sense, update: EntryUpdate) -> None:
    """Reject a row whose old gloss is that of another sense: its id was altered, or the map is out of date."""
    gloss = normalize_gloss(row.old_gloss)
    if not gloss or gloss == normalize_gloss(sense.gloss):
        return
    for other_sense in update.stored_senses:
        if normalize_gloss(other_sense.gloss) == gloss:
            raise row.build_error(
                f"the old id is {row.old_id!r}, but the old gloss is that of {update.lemma}'s sense "
                f"{other_sense.id!r}. Correct the id, in a column that is formatted as text."
            )


def _resolve_new_id(row: SenseMapRow, update: EntryUpdate) -> str:
    """Return the id of the new row that `row` names, `KEEP` or `RETIRE`. An exact id has priority over a keyword."""
    keyword_answer = _ANSWER_BY_KEYWORD.get(normalize_gloss(row.new_id))
    if keyword_answer and all(sense.id != row.new_id for sense in update.new_rows):
        return keyword_answer
    new_row = _find_sense(row.new_id, update.new_rows)
    if new_row is None:
        raise row.build_error(
            f"the new dictionary has no sense {row.new_id!r} of {update.lemma} "
            f"(its ids: {_list_ids(update.new_rows)}). Give one of those ids, `keep` or `retire`."
        )
    for other_row in update.new_rows:
        is_truncated_id = other_row.id.rstrip("0") == new_row.id and other_row is not new_row and "." in new_row.id
        if is_truncated_id and row.new_gloss and row.new_gloss == other_row.gloss != new_row.gloss:
            raise row.build_error(
                f"the new id is {row.new_id!r}, but the new gloss is that of {other_row.id!r}. "
                "Correct the id, in a column that is formatted as text, or clear the gloss."
            )
    return new_row.id


class SenseMapResolver:
    """Resolves the rows of a sense map against the project's lemmas."""

    def __init__(
        self, updates: Mapping[str, EntryUpdate], dictionary: ProjectDictionary, is_reattached: bool, language: Language
    ) -> None:
        """`is_reattached` is whether `dictionary` is the one that the project already has."""
        self._updates = updates
        self._dictionary = dictionary
        self._is_reattached = is_reattached
        self._language = language
        self._lemmas_by_sense_id = defaultdict(list)
        for lemma, update in updates.items():
            for sense in update.stored_senses:
                self._lemmas_by_sense_id[sense.id].append(lemma)

    def _find_lemma_by_name(self, row: SenseMapRow) -> str | None:
        lemma_input = build_lemma_name(row.lemma, language=self._language)
        word_class = parse_word_class(row.word_class)
        if word_class and not split_lemma(lemma_input)[1]:
            lemma_input = build_lemma_name(lemma_input, word_class)
        candidates = list_lemma_candidates(lemma_input)
        lemmas = [lemma for lemma in candidates if lemma in self._updates]
        if len(lemmas) > 1 and lemmas[0] != candidates[0]:
            raise row.build_error(f"{row.lemma} could be {' or '.join(lemmas)}. Say which.")
        if lemmas:
            return lemmas[0]
        if self._dictionary.find_entries(lemma_input):
            return None
        raise row.build_error(
            f"the lemma {row.lemma!r} is in neither the project nor the new dictionary. Check the spelling. "
            "If this row is a header, use the headings lemma, old id and new id."
        )

    def _find_lemma_by_id(self, row: SenseMapRow) -> str | None:
        lemmas = self._lemmas_by_sense_id.get(unescape_formula_cell(row.old_id), [])
        if len(lemmas) > 1:
            raise row.build_error(
                f"the old id {row.old_id!r} is a sense of several lemmas ({format_truncated_list(lemmas)}). "
                "Give the lemma in a column before it."
            )
        if lemmas:
            return lemmas[0]
        if key_lemma := _derive_key_lemma(row.old_id):
            return key_lemma if key_lemma in self._updates else None
        if self._is_reattached:
            return None
        raise row.build_error(
            f"the project has no sense with the old id {row.old_id!r}. A row is lemma, old id and new id, or just "
            "the two ids. If this row is a header, use those headings."
        )

    def _is_already_applied(self, sense: Sense | None, update: EntryUpdate) -> bool:
        """Return whether a row is from an earlier run. Its old id may now belong to another sense."""
        if sense is None:
            return self._is_reattached
        return update.is_unchanged and sense.id in update.previous_row_by_id

    def resolve_rows(self, rows: Sequence[SenseMapRow]) -> ResolvedSenseMap:
        """Return the answers in `rows`. A row with no new id is unanswered. Raise `InputError` for an invalid row."""
        answers_by_lemma: dict[str, dict[str, str]] = {}
        foreign_count = 0
        applied_count = 0
        for row in rows:
            if not row.old_id:
                raise row.build_error("the old id is empty. Fill it in, or delete the row.")
            lemma = self._find_lemma_by_name(row) if row.lemma else self._find_lemma_by_id(row)
            if lemma is None:
                foreign_count += 1
                continue
            update = self._updates[lemma]
            sense = _find_sense(row.old_id, update.stored_senses)
            if self._is_already_applied(sense, update):
                applied_count += 1
                continue
            if sense is None:
                raise row.build_error(
                    f"{lemma} has no sense {row.old_id!r} in the project (its ids: {_list_ids(update.stored_senses)}). "
                    "Correct the old id."
                )
            _check_old_gloss(row, sense, update)
            if not row.new_id:
                continue
            answer = _resolve_new_id(row, update)
            first_answer = answers_by_lemma.setdefault(lemma, {}).setdefault(sense.id, answer)
            if first_answer != answer:
                raise row.build_error(
                    f"{lemma}'s sense {sense.id!r} is mapped to both {first_answer!r} and {answer!r}. Keep one row. "
                    "To split a sense, map it to `retire`, which reopens its lines."
                )
        return ResolvedSenseMap(answers_by_lemma, _describe_skipped_rows(foreign_count, applied_count))


def _describe_skipped_rows(foreign_count: int, applied_count: int) -> list[str]:
    notes = []
    if foreign_count:
        notes.append(f"Skipped {format_count(foreign_count, 'row')} of the map, for senses that the project lacks.")
    if applied_count:
        notes.append(
            f"Skipped {format_count(applied_count, 'row')} of the map, for entries that have not changed. "
            "To merge or retire their senses, revise them."
        )
    return notes
