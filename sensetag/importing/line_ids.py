"""Give each imported line its id in the project. Two lines with one id and different text or lemmas are kept apart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from sensetag.errors import InputError
from sensetag.importing.batch import ImportBatch, ImportedFile
from sensetag.importing.line_comparison import has_same_text, is_resaved_text, is_same_lemma
from sensetag.importing.stored_lines import StoredLines
from sensetag.records.formatting import format_count
from sensetag.records.text.fingerprints import build_alternative_id
from sensetag.records.text.lines import Line

_NUMBER = re.compile(r"\d{1,15}([.,]\d{1,15})?", re.ASCII)
_ALTERNATIVE_SUFFIXES = re.compile(r"(~[0-9a-f]{6})+$")


def get_original_id(line_id: str) -> str:
    """Return `line_id` without the suffixes that `build_alternative_id` adds."""
    return _ALTERNATIVE_SUFFIXES.sub("", line_id)


def _parse_numeric_id(line_id: str) -> float | None:
    return float(line_id.replace(",", ".")) if _NUMBER.fullmatch(line_id) else None


class LineRegistry:
    """The project's lines, and the lines that the import has added so far."""

    def __init__(self, stored_lines: StoredLines) -> None:
        self._stored_lines = stored_lines
        self._new_lines: dict[str, Line] = {}
        self._alternative_ids: dict[str, list[str]] = {}
        self._stored_ids_by_number: dict[float | None, list[str]] = {}
        for line_id in stored_lines.lemma_by_id:
            self._index_alternative_id(line_id)
            if (number := _parse_numeric_id(line_id)) is not None:
                self._stored_ids_by_number.setdefault(number, []).append(line_id)

    def _index_alternative_id(self, line_id: str) -> None:
        original_id = get_original_id(line_id)
        if original_id != line_id:
            self._alternative_ids.setdefault(original_id, []).append(line_id)

    def find_line(self, line_id: str) -> Line | None:
        """Return the line that has `line_id`, if any."""
        if line_id in self._stored_lines.lemma_by_id:
            return self._stored_lines.get_line(line_id)
        return self._new_lines.get(line_id)

    def list_lines_with_id(self, line_id: str) -> list[Line]:
        """Return the line that has `line_id`, followed by those that have an alternative to it."""
        candidate_ids = [line_id, *self._alternative_ids.get(line_id, ())]
        return [line for line in map(self.find_line, candidate_ids) if line]

    def register_line(self, line: Line, may_be_resaved: bool) -> str:
        """Return the id of the registered line that `line` repeats, or else register it under a free id."""
        candidates = self.list_lines_with_id(line.id)
        if may_be_resaved:
            # A spreadsheet saves the id `007` as `7`.
            equal_ids = self._stored_ids_by_number.get(_parse_numeric_id(line.id), ())
            candidates += map(self._stored_lines.get_line, equal_ids)
        candidates = [candidate for candidate in candidates if is_same_lemma(candidate.lemma, line.lemma)]
        for candidate in candidates:
            if has_same_text(candidate, line):
                return candidate.id
        for candidate in candidates:
            if may_be_resaved and is_resaved_text(candidate, line):
                return candidate.id
        while self.find_line(line.id):
            line = replace(line, id=build_alternative_id(line))
        self._new_lines[line.id] = line
        self._index_alternative_id(line.id)
        return line.id


def _is_same_line(first_line: Line, second_line: Line) -> bool:
    return is_same_lemma(first_line.lemma, second_line.lemma) and has_same_text(first_line, second_line)


def _is_same_data_set_line(first_line: Line, second_line: Line) -> bool:
    """Compare the documents too. The unified framework's ALL set puts its own name before each document id."""
    shorter_id, longer_id = sorted([first_line.document.id, second_line.document.id], key=len)
    return longer_id.endswith(shorter_id) and _is_same_line(first_line, second_line)


def _remove_repeated_lines(file_name: str, lines: Sequence[Line]) -> list[Line]:
    """Return one line per id. Raise `InputError` if the file gives one id to different lines."""
    line_by_id: dict[str, Line] = {}
    for line in lines:
        first_line = line_by_id.setdefault(line.id, line)
        if first_line is not line and not _is_same_line(first_line, line):
            problem = f"the id {line.id!r} already belongs to a line with other text. Give each line its own id."
            raise InputError(file_name, problem)
    return list(line_by_id.values())


def _iter_id_prefixes(data_set_prefix: str) -> Iterator[str]:
    """Yield no prefix, the data set's own, and then those for further data sets that have the same name."""
    yield ""
    yield data_set_prefix
    for number in count(2):
        yield f"{data_set_prefix.removesuffix('.')}-{number}."


def _add_id_prefix(line: Line, prefix: str, data_set_prefix: str) -> Line:
    """Return `line` with `prefix` before its id, and in place of `data_set_prefix` in its document id."""
    if not prefix:
        return line
    document = line.document
    if document.id.startswith(data_set_prefix):
        document = document._replace(id=prefix + document.id.removeprefix(data_set_prefix))
    return replace(line, id=prefix + line.id, document=document)


def _choose_id_prefix(file: ImportedFile, lines: Sequence[Line], registry: LineRegistry, is_contested: bool) -> str:
    """Return the prefix under which the data set is already registered, or else the first under which its ids are free.

    All-words data sets all use the same instance ids. `is_contested` is whether another file of the import has them.
    """
    free_prefixes = []
    for prefix in _iter_id_prefixes(file.id_prefix):
        match_count = 0
        collision_count = 0
        for line in lines:
            if other_line := registry.find_line(prefix + line.id):
                if _is_same_data_set_line(other_line, _add_id_prefix(line, prefix, file.id_prefix)):
                    match_count += 1
                else:
                    collision_count += 1
        if match_count > collision_count:
            return prefix
        if collision_count or (is_contested and not prefix):
            continue
        free_prefixes.append(prefix)
        if prefix:
            break
    return free_prefixes[0]


def _find_contested_files(lines_by_file: Mapping[str, Sequence[Line]]) -> set[str]:
    """Return the names of the files that give an id to another line than a second file does."""
    occurrences_by_id: dict[str, list[tuple[str, Line]]] = {}
    contested_names: set[str] = set()
    for file_name, lines in lines_by_file.items():
        for line in lines:
            occurrences = occurrences_by_id.setdefault(line.id, [])
            for other_name, other_line in occurrences:
                if not _is_same_data_set_line(other_line, line):
                    contested_names.update((file_name, other_name))
            occurrences.append((file_name, line))
    return contested_names


def _register_file_lines(
    batch: ImportBatch, file: ImportedFile, lines: Sequence[Line], prefix: str, registry: LineRegistry
) -> dict[str, str]:
    """Add `lines` to `batch` under their ids in the project. Return that id for each of the file's ids."""
    assigned_ids = {}
    alternative_ids = []
    for file_line in lines:
        line = _add_id_prefix(file_line, prefix, file.id_prefix)
        line_id = registry.register_line(line, may_be_resaved=file.has_export_layout)
        if line_id != line.id:
            if get_original_id(line_id) != line_id:
                alternative_ids.append(line_id)
            line = replace(line, id=line_id)
        assigned_ids[file_line.id] = line_id
        batch.add_line(file.name, line)

    file.has_changed_ids = bool(prefix or alternative_ids)
    if prefix:
        batch.notes.append(f"The ids of {file.base_name} begin with “{prefix}”, since another data set has them too.")
    if alternative_ids:
        batch.notes.append(
            f"{file.base_name} has {format_count(len(alternative_ids), 'id')} that the project also uses for other "
            f"text or another lemma. Its lines are kept apart, under ids such as {alternative_ids[0]}."
        )
    return assigned_ids


def assign_line_ids(batch: ImportBatch, registry: LineRegistry) -> None:
    """Change the ids of the lines, labels and aliases in `batch` to those in the project, in place."""
    lines_by_file = batch.group_lines_by_file()
    for file_name, lines in lines_by_file.items():
        lines_by_file[file_name] = _remove_repeated_lines(file_name, lines)
    contested_names: set[str] = set()
    if any(file.id_prefix for file in batch.files.values()):
        contested_names = _find_contested_files(lines_by_file)

    batch.lines = []
    batch.file_name_by_line = {}
    assigned_ids_by_file = {}
    for file_name, lines in lines_by_file.items():
        file = batch.files[file_name]
        prefix = ""
        if file.id_prefix:
            prefix = _choose_id_prefix(file, lines, registry, is_contested=file_name in contested_names)
        assigned_ids = _register_file_lines(batch, file, lines, prefix, registry)
        assigned_ids_by_file[file_name] = assigned_ids
        file.aliases = assigned_ids | {alias: assigned_ids[line_id] for alias, line_id in file.aliases.items()}

    for index, label in enumerate(batch.labels):
        line_id = assigned_ids_by_file[label.file_name][label.line_id]
        if line_id != label.line_id:
            batch.labels[index] = label._replace(line_id=line_id)
