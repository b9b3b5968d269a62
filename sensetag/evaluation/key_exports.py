"""Add an export's dictionary, lemmas and documents to its key, so that the baselines equal those of its data card."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sensetag.errors import InputError
from sensetag.evaluation.key_reading import build_gold_lemma
from sensetag.files.sources import open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.dictionaries.dictionary_table import read_dictionary_table
from sensetag.formats.dictionaries.senseval_dictionary import read_senseval_dictionary
from sensetag.importing.line_formats import read_line_file
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import Sense
from sensetag.records.tags import ImportedLines


def add_export_senses(lemmas: Sequence[GoldLemma], dictionary_path: Path) -> list[GoldLemma]:
    """Put the exported senses before each lemma's other senses. A sense with no gloss is known only from tags."""
    entries = _read_entries(dictionary_path)
    extended_lemmas = []
    for lemma in lemmas:
        exported_senses = [
            sense if sense.gloss else replace(sense, source="label") for sense in entries.get(lemma.lemma, ())
        ]
        exported_ids = {sense.id for sense in exported_senses}
        key_only_senses = [sense for sense in lemma.senses if sense.id not in exported_ids]
        extended_lemmas.append(lemma._replace(senses=exported_senses + key_only_senses))
    return extended_lemmas


def apply_export_lines(lemmas: Sequence[GoldLemma], lines_path: Path) -> list[GoldLemma]:
    """Give each tag the lemma and the document of its exported line.

    A line with no document gets its id in the project instead, because that determines its cross-validation fold.
    """
    content = _read_lines(lines_path)
    lemma_by_line_id = {}
    document_by_line_id = {}
    for standoff_line in content.standoff_lines:
        lemma_by_line_id[standoff_line.id] = standoff_line.lemma
        document_by_line_id[standoff_line.id] = standoff_line.document or standoff_line.id
    for line in content.lines:
        lemma_by_line_id[line.id] = line.lemma
        document_by_line_id[line.id] = line.document.id or line.document.metadata.get("document") or line.id

    tags_by_lemma = defaultdict(list)
    for lemma in lemmas:
        for tag in lemma.all_tags:
            line_id = content.aliases.get(tag.id, tag.instance)
            document = document_by_line_id.get(line_id, tag.document)
            tags_by_lemma[lemma_by_line_id.get(line_id, lemma.lemma)].append(tag._replace(document=document))
    return [build_gold_lemma(lemma_name, tags) for lemma_name, tags in sorted(tags_by_lemma.items())]


def _read_entries(path: Path) -> dict[str, list[Sense]]:
    """Return the senses by lemma, or nothing if the file is invalid: the systems' scores do not depend on it."""
    try:
        with open_input_files([path], "utf-8") as [source]:
            if path.suffix == ".xml":
                return read_senseval_dictionary(source)
            return read_dictionary_table(source).entries
    except InputError:
        return {}


def _read_lines(path: Path) -> ImportedLines:
    """Return the file's lines, or none if it has no text or is invalid."""
    try:
        with open_input_files([path], None) as [source]:
            return read_line_file(source, None, None, ReadContext()) or ImportedLines()
    except InputError:
        return ImportedLines()
