"""Convert one language of a Wiktionary file to a database like a wordnet's, in memory that does not grow with it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.dictionaries.structured import wiktionary
from sensetag.formats.dictionaries.structured.drafts import DraftContext, EntryDraft, SenseDraft
from sensetag.formats.dictionaries.structured.entry_building import build_headword_entries
from sensetag.progress import Progress
from sensetag.records.entries.headwords import HeadwordMap, build_headword_map
from sensetag.records.lexicon import Sense
from sensetag.store import wordnet_file
from sensetag.store.record_spool import RecordSpool, open_record_spool

_VERSION_LENGTH = 8
_PROGRESS_INTERVAL_RECORDS = 5000


class _DraftSerializer:
    """Serializes drafts for the spool, and computes their count and their digest."""

    def __init__(self, context: DraftContext) -> None:
        self._context = context
        self.digest = hashlib.sha256()
        self.record_count = 0

    def iterate_records(self, drafts: Iterable[EntryDraft]) -> Iterator[tuple[str, str, str]]:
        """Yield the key, the name and the content of each of `drafts`."""
        for draft in drafts:
            content = json.dumps([draft.headword, draft.senses], ensure_ascii=False)
            self.digest.update(content.encode())
            self.record_count += 1
            yield self._context.build_headword_key(draft.headword), draft.headword, content


def _deserialize_sense(values: list[Any]) -> SenseDraft:
    sense = SenseDraft(*values)
    subsenses = tuple(map(_deserialize_sense, values[-1]))
    return sense._replace(examples=tuple(sense.examples), synonyms=tuple(sense.synonyms), subsenses=subsenses)


def _iterate_entries(
    spool: RecordSpool, headword_map: HeadwordMap, record_count: int, progress: Progress
) -> Iterator[tuple[str, list[Sense]]]:
    for group_index, (key, contents) in enumerate(spool.iterate_groups()):
        if group_index % _PROGRESS_INTERVAL_RECORDS == 0:
            progress("Preparing the dictionary (once only)", group_index / record_count)
        drafts = []
        for written_form, sense_values in map(json.loads, contents):
            headword, homograph = headword_map.get_headword(written_form)
            drafts.append(EntryDraft(headword, tuple(map(_deserialize_sense, sense_values)), homograph))
        yield from build_headword_entries(key, drafts)


def convert_wiktionary(source: InputFile, context: DraftContext, output_path: Path) -> None:
    """Write the entries of `source` in `context.requested_language` to a new database at `output_path`."""
    serializer = _DraftSerializer(context)
    with open_record_spool() as spool:
        spool.add_records(serializer.iterate_records(wiktionary.iterate_wiktionary_drafts(source, context)))
        if not serializer.record_count:
            raise InputError(source.name, context.describe_empty_result())
        headword_map = build_headword_map(spool, are_forms_exact=True)
        changed_headwords = headword_map.changed_headwords
        spool.replace_keys(
            {form: context.build_headword_key(headword.text) for form, headword in changed_headwords.items()}
        )
        metadata = wordnet_file.WordnetMetadata(
            name=source.path.stem,
            version=serializer.digest.hexdigest()[:_VERSION_LENGTH],
            language=context.language,
            notes=[*source.notes, *headword_map.notes, *context.list_notes(), *context.bad_rows.list_notes()],
        )
        entries = _iterate_entries(spool, headword_map, serializer.record_count, context.progress)
        wordnet_file.write_wordnet_database(output_path, entries, source.name, metadata)
