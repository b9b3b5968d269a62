"""Convert a wordnet in any supported format to a database of dictionary entries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.dictionaries import omw_tab, wn_lmf, wordnet_discovery
from sensetag.formats.dictionaries.princeton import PrincetonDatabase
from sensetag.formats.dictionaries.wordnet_discovery import DiscoveredWordnet
from sensetag.inventory.methods import wordnet_entries
from sensetag.inventory.methods.wordnet_selection import format_wordnet_ids, list_extensions, select_wordnets
from sensetag.language.rules import get_language
from sensetag.progress import Progress
from sensetag.project import nltk_data
from sensetag.project.methods.content_hashes import compute_wordnet_version
from sensetag.records.entries.omissions import OmissionLog
from sensetag.records.entries.wordnet import Wordnet, WordnetInfo
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import Sense
from sensetag.store import wn_database, wordnet_file
from sensetag.store.wordnet_file import WordnetMetadata

CONVERSION_STAGE = "Preparing the wordnet (once only)"
_PRINCETON_PROGRESS_BY_CLASS = {"n": 0.05, "v": 0.65, "a": 0.8, "r": 0.95}
"""The proportion of the conversion that is complete when each word class starts."""
_PROGRESS_INTERVAL_LEMMAS = 5000
_UNMATCHABLE_ID = "?"

type _Infos = Sequence[WordnetInfo]
type _EntryIterator = Iterator[tuple[str, list[Sense]]]


def _read_installed_lexicons(infos: _Infos) -> Wordnet:
    return wn_database.read_wn_lexicons([info.id for info in infos])


@dataclass(kw_only=True)
class WordnetConverter:
    """Writes the wordnet that `source` identifies to a new database at `output_path`."""

    source: str
    output_path: Path
    english_package: str
    """The NLTK package of WordNet 3.0. It supplies missing glosses and, as the `source`, the lemmatiser's data."""
    progress: Progress
    bad_rows: BadRowLog
    _notes: list[str] = field(default_factory=list, init=False)
    """Messages for the user. Generating the entries can append to them, so they are stored last."""
    _missing_lexicon_ids: list[str] = field(default_factory=list, init=False)
    """The required lexicons that are not available."""

    def convert_installed_lexicon(self, wordnet_id: str) -> None:
        """Convert the lexicon `wordnet_id` from wn's database. An empty id is an error: there is no default."""
        available_infos = wn_database.list_wn_lexicons()
        selected_infos = select_wordnets(available_infos, wordnet_id or _UNMATCHABLE_ID, self.source)
        self._note_unread_extensions(list_extensions(available_infos, selected_infos))
        wordnet = _read_installed_lexicons(selected_infos)
        self._add_required_glosses(wordnet, selected_infos, available_infos, _read_installed_lexicons)
        self._write_database(self._iter_entries(wordnet, selected_infos[0]), self._build_metadata(selected_infos[0]))

    def convert_files(self, path: Path, wordnet_id: str, encoding: str | None) -> None:
        """Convert the wordnet `wordnet_id` at `path`. An empty id selects the first, with all its extensions."""
        with wordnet_discovery.open_wordnets(path, encoding) as discovered_wordnets:
            available_infos = [wordnet.choice for wordnet in discovered_wordnets]
            selected_infos = select_wordnets(available_infos, wordnet_id, str(path))
            main_wordnet = discovered_wordnets[available_infos.index(selected_infos[0])]
            extension_infos = list_extensions(available_infos, selected_infos)
            if wordnet_id:
                self._note_unread_extensions(extension_infos)
            else:
                selected_infos = [*reversed(extension_infos), *selected_infos]
                self._note_default_selection(path, main_wordnet.choice, extension_infos, available_infos)
            if main_wordnet.format == "princeton":
                self._convert_princeton_files(main_wordnet, path)
                return
            read_lexicons = partial(self._read_lmf_files, discovered_wordnets)
            if main_wordnet.format == "tab":
                wordnet = omw_tab.read_omw_tab(main_wordnet.files[0], self.bad_rows)
            else:
                wordnet = read_lexicons(selected_infos)
            self._notes.extend(main_wordnet.files[0].notes)
            info = main_wordnet.choice
            if not info.version:
                info = info._replace(version=compute_wordnet_version(wordnet))
            if extension_infos and not wordnet_id:
                info = info._replace(version=" + ".join([info.version, *(extra.id for extra in extension_infos)]))
            self._add_required_glosses(wordnet, selected_infos, available_infos, read_lexicons)
            self._write_database(self._iter_entries(wordnet, info), self._build_metadata(info))

    def _note_default_selection(
        self, path: Path, main_info: WordnetInfo, extension_infos: _Infos, available_infos: _Infos
    ) -> None:
        if other_infos := [info for info in available_infos if info != main_info and info not in extension_infos]:
            self._notes.append(
                f"{path.name} holds {len(available_infos)} wordnets, and {main_info.id} was read. "
                f"For another, put # and its id after the path: {format_wordnet_ids(other_infos)}."
            )
        if extension_infos:
            self._notes.append(
                f"{main_info.id} was read with {format_count(len(extension_infos), 'extension')}: "
                f"{format_wordnet_ids(extension_infos)}. To read it alone, put #{main_info.id} after the path."
            )

    def _note_unread_extensions(self, extension_infos: _Infos) -> None:
        if extension_infos:
            self._notes.append(
                f"Left out {format_count(len(extension_infos), 'extension')}: {format_wordnet_ids(extension_infos)}. "
                "Choose an extension to read it with its base."
            )

    def _add_required_glosses(
        self,
        wordnet: Wordnet,
        selected_infos: _Infos,
        available_infos: _Infos,
        read_lexicons: Callable[[_Infos], Wordnet],
    ) -> None:
        """Fill missing glosses from the lexicons that `selected_infos` require, if they are available."""
        info_by_id = {info.id: info for info in available_infos}
        for required_id in dict.fromkeys(required_id for info in selected_infos for required_id in info.requires):
            if not wordnet_entries.count_glossless_senses(wordnet):
                return
            if required_id not in info_by_id:
                self._missing_lexicon_ids.append(required_id)
            elif added_count := wordnet_entries.add_required_glosses(wordnet, read_lexicons([info_by_id[required_id]])):
                count_text = format_count(added_count, "synset")
                self._notes.append(f"The definition in {required_id} is shown for {count_text} with none.")

    def _convert_princeton_files(self, discovered_wordnet: DiscoveredWordnet, path: Path) -> None:
        database = PrincetonDatabase(discovered_wordnet.files, str(path))
        metadata = self._build_metadata(discovered_wordnet.choice)
        if self.source == self.english_package:
            metadata = replace(
                metadata, irregular_forms=database.read_irregular_forms(), tag_counts=database.read_tag_counts()
            )
        self._write_database(self._iter_princeton_entries(database), metadata)

    def _read_lmf_files(self, discovered_wordnets: Sequence[DiscoveredWordnet], infos: _Infos) -> Wordnet:
        """Read the lexicons `infos`, which has extensions before their bases. Each file is read once, bases first."""
        available_infos = [wordnet.choice for wordnet in discovered_wordnets]
        input_files = [discovered_wordnets[available_infos.index(info)].files[0] for info in reversed(infos)]
        file_by_name = {input_file.name: input_file for input_file in input_files}
        reader = wn_lmf.LmfReader({info.id for info in infos}, self.bad_rows)
        for input_file in file_by_name.values():
            reader.read_file(input_file, self.progress)
        return reader.build_wordnet()

    def _iter_princeton_entries(self, database: PrincetonDatabase) -> _EntryIterator:
        for word_class, proportion in _PRINCETON_PROGRESS_BY_CLASS.items():
            self.progress(CONVERSION_STAGE, proportion)
            yield from database.read_entries(word_class)

    def _iter_entries(self, wordnet: Wordnet, info: WordnetInfo) -> _EntryIterator:
        if wordnet_entries.has_missing_glosses(wordnet):
            self._add_english_glosses(wordnet)
        self._note_glossless_senses(wordnet)
        omissions = OmissionLog()
        self._notes.extend(wordnet_entries.normalize_written_forms(wordnet, omissions))
        for lemma_index, entry in enumerate(
            wordnet_entries.iter_wordnet_entries(wordnet, omissions, get_language(info.language))
        ):
            if lemma_index % _PROGRESS_INTERVAL_LEMMAS == 0:
                self.progress(CONVERSION_STAGE, lemma_index / len(wordnet.entries))
            yield entry
        self._notes.extend([*omissions.list_notes(), *self.bad_rows.list_notes()])

    def _note_glossless_senses(self, wordnet: Wordnet) -> None:
        if sense_count := wordnet_entries.count_glossless_senses(wordnet):
            note = f"No definition was found for {format_count(sense_count, 'sense')}."
            if self._missing_lexicon_ids:
                required_ids = ", ".join(self._missing_lexicon_ids)
                note += f" The wordnet requires {required_ids}: put both in one directory, and choose that directory."
            self._notes.append(note)

    def _add_english_glosses(self, wordnet: Wordnet) -> None:
        """Fill missing glosses from WordNet 3.0 if it is installed, and note the outcome."""
        self.progress("Looking up English definitions", 0)
        english_path = nltk_data.find_package(self.english_package)
        if not english_path:
            self._notes.append(
                "Some synsets have no definition. "
                "For the English ones, get WordNet 3.0 (`sensetag data`) and choose this wordnet again."
            )
            return
        with wordnet_discovery.open_wordnets(english_path, None) as [english_wordnet, *_]:
            english_glosses = PrincetonDatabase(english_wordnet.files, str(english_path)).read_glosses()
        if added_count := wordnet_entries.add_english_glosses(wordnet, english_glosses):
            self._notes.append(
                f"WordNet 3.0's English definition is shown for {format_count(added_count, 'synset')} with none."
            )

    def _build_metadata(self, info: WordnetInfo) -> WordnetMetadata:
        return WordnetMetadata(name=info.name, version=info.version, language=info.language, notes=self._notes)

    def _write_database(self, entries: _EntryIterator, metadata: WordnetMetadata) -> None:
        wordnet_file.write_wordnet_database(self.output_path, entries, self.source, metadata)
