"""Locate and open wordnets. Each is converted to a cached database on first use, so that look-ups are fast.

A wordnet is identified by a source string: `wordnet` for NLTK's WordNet 3.0, `wn:ID` for a lexicon installed with
the wn library, or `PATH` or `PATH#ID` for a file or directory. A Wiktionary file is too large to store in a project,
so it is converted in the same way, and its `ID` is a language.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import BadRowError, InputError, SensetagError
from sensetag.files.app_paths import get_data_directory
from sensetag.files.sources import open_input_files
from sensetag.files.trusted_paths import is_network_path
from sensetag.formats.common.bad_rows import BadRowLog
from sensetag.formats.common.read_context import ReadContext
from sensetag.formats.dictionaries import wordnet_discovery
from sensetag.formats.dictionaries.structured import wiktionary
from sensetag.formats.dictionaries.structured.drafts import DraftContext
from sensetag.inventory import wiktionary_conversion
from sensetag.inventory.methods.lemmatiser import EnglishLemmatiser
from sensetag.inventory.wordnet_conversion import CONVERSION_STAGE, WordnetConverter
from sensetag.progress import Progress, ignore_progress
from sensetag.project import nltk_data
from sensetag.records.entries.wordnet import WordnetInfo
from sensetag.records.lexicon import DictionaryInfo
from sensetag.store import settings, wn_database, wordnet_file
from sensetag.store.tables import sense_table

NLTK_WORDNET = "wordnet"
WN_SOURCE_PREFIX = "wn:"
_DIGEST_LENGTH = 16
_CONVERTER_VERSION = 2
"""Increase it when the result of a conversion changes, so that `new` and `attach` convert the file again."""


class _WordnetLocation(NamedTuple):
    path: Path
    """A file or a directory."""
    wordnet_id: str = ""
    """The id or language that selects one of the wordnets at `path`. Empty selects the first."""


def _compute_digest(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="replace"))
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _get_cache_path(source: str, stamp: str) -> Path:
    stem = source if source == NLTK_WORDNET else _compute_digest(source + stamp)
    return get_data_directory() / "wordnets" / f"{stem}.v1.sqlite"


def split_selector(name: str) -> tuple[Path, str]:
    """Return the path in `name`, and the id or language after `#`, unless the whole of `name` is an existing path."""
    path_text, _, selector = name.rpartition("#")
    if path_text and not Path(name).exists() and Path(path_text).exists():
        return Path(path_text), selector
    return Path(name), ""


def _locate_wordnet(source: str) -> _WordnetLocation:
    """Parse `source`."""
    if source == NLTK_WORDNET:
        return _WordnetLocation(path=nltk_data.require_packages(NLTK_WORDNET))
    if source.startswith(WN_SOURCE_PREFIX):
        wordnet_id = source.removeprefix(WN_SOURCE_PREFIX)
        return _WordnetLocation(path=wn_database.get_wn_database_path(), wordnet_id=wordnet_id)
    return _WordnetLocation(*split_selector(source))


def is_wiktionary_file(path: Path, encoding: str | None) -> bool:
    """Return whether `path` is a file, or an archive with one file, of wiktextract's records."""
    if not path.is_file():
        return False
    with open_input_files([path], encoding) as sources:
        return len(sources) == 1 and wiktionary.is_wiktionary(sources[0])


def is_named_wordnet(inventory: object) -> bool:
    """Return whether `inventory` is `wordnet` or `wn:ID`, and not a path."""
    return isinstance(inventory, str) and (inventory.lower() == NLTK_WORDNET or inventory.startswith(WN_SOURCE_PREFIX))


def resolve_wordnet_source(inventory: object, encoding: str | None = None) -> str | None:
    """Return the canonical source string for `inventory`, or None if it does not denote a wordnet."""
    if is_named_wordnet(inventory):
        return NLTK_WORDNET if str(inventory).lower() == NLTK_WORDNET else str(inventory)
    absolute_path = Path(str(inventory)).absolute()
    path, wordnet_id = _locate_wordnet(str(absolute_path))
    if not path.exists() or not wordnet_discovery.may_contain_wordnets(path, encoding):
        return None
    if wordnet_id:
        return f"{path.resolve()}#{wordnet_id}"
    return str(path.resolve())


def list_wordnet_choices(path: Path | None, encoding: str | None = None) -> list[WordnetInfo]:
    """Return the wordnets at `path` or, if `path` is None, those installed with wn."""
    if path is None:
        return wn_database.list_wn_lexicons()
    if not path.exists() or not wordnet_discovery.may_contain_wordnets(path, encoding):
        return []
    with wordnet_discovery.open_wordnets(path, encoding) as discovered_wordnets:
        return [wordnet.choice for wordnet in discovered_wordnets]


def _compute_stamp(source: str, encoding: str | None) -> str:
    """Return a digest that changes when any input of the conversion changes."""
    if source == NLTK_WORDNET:
        return ""
    file_states = []
    for path in wordnet_discovery.list_wordnet_files(_locate_wordnet(source).path):
        if path.exists():
            file_status = path.stat()
            file_states.append((path.name, file_status.st_size, file_status.st_mtime_ns))
    lacks_english_wordnet = nltk_data.find_package(NLTK_WORDNET) is None
    return _compute_digest(f"({file_states!r}, {encoding!r}, {lacks_english_wordnet}, {_CONVERTER_VERSION})")


def _convert_wordnet(
    source: str, output_path: Path, encoding: str | None, progress: Progress, bad_rows: BadRowLog
) -> None:
    path, wordnet_id = _locate_wordnet(source)
    converter = WordnetConverter(
        source=source, output_path=output_path, english_package=NLTK_WORDNET, progress=progress, bad_rows=bad_rows
    )
    progress(CONVERSION_STAGE, 0)
    if source.startswith(WN_SOURCE_PREFIX):
        converter.convert_installed_lexicon(wordnet_id)
    elif source != NLTK_WORDNET and is_wiktionary_file(path, encoding):
        context = ReadContext()
        context.language = wordnet_id
        context.progress = progress
        context.bad_rows = bad_rows
        with open_input_files([path], encoding) as [input_file]:
            wiktionary_conversion.convert_wiktionary(input_file, DraftContext(context), output_path)
    elif path.exists():
        converter.convert_files(path, wordnet_id, encoding)
    else:
        raise InputError(
            path,
            "the project's dictionary no longer exists at this path. "
            "Choose the dictionary again (File menu, or `sensetag attach`).",
        )


def _update_cache(source: str, encoding: str | None, progress: Progress, skip_bad_rows: bool) -> str:
    """Convert `source` unless it is cached, and return its stamp.

    A conversion that skipped rows has another stamp, so that it is used only with `skip_bad_rows`.
    """
    stamp = _compute_stamp(source, encoding)
    if _get_cache_path(source, stamp).exists():
        return stamp
    incomplete_stamp = _compute_digest(f"{stamp} without bad rows")
    incomplete_path = _get_cache_path(source, incomplete_stamp)
    if skip_bad_rows and incomplete_path.exists():
        return incomplete_stamp
    try:
        _convert_wordnet(source, _get_cache_path(source, stamp), encoding, progress, BadRowLog())
    except BadRowError:
        if not skip_bad_rows:
            raise
        _convert_wordnet(source, incomplete_path, encoding, progress, BadRowLog(should_skip=True))
        return incomplete_stamp
    return stamp


def prepare_wordnet(
    source: str, encoding: str | None, progress: Progress, skip_bad_rows: bool = False
) -> DictionaryInfo:
    """Convert the current state of the wordnet at `source`, unless it is cached, and return its metadata."""
    stamp = _update_cache(source, encoding, progress, skip_bad_rows)
    with wordnet_file.open_wordnet_database(_get_cache_path(source, stamp)) as db:
        lemma_count, sense_count = wordnet_file.count_lemmas_and_senses(db)
        return DictionaryInfo(
            name=settings.WORDNET_NAME.get_value(db),
            version=settings.WORDNET_VERSION.get_value(db),
            wordnet=source,
            notes=tuple(settings.WORDNET_NOTES.get_value(db)),
            language=settings.WORDNET_LANGUAGE.get_value(db),
            lemmas=lemma_count,
            senses=sense_count,
            stamp=stamp,
            encoding=encoding or "",
        )


def _rebuild_cache(expected_info: DictionaryInfo, progress: Progress) -> Path:
    """Convert a wordnet whose cached database is missing, check its version, and return the database's path."""
    source = expected_info.wordnet
    if is_network_path(source):
        raise InputError(
            source, "is on a network share, and has not been chosen on this computer. Choose it: `sensetag attach`."
        )
    current_info = prepare_wordnet(source, expected_info.encoding or None, progress, skip_bad_rows=True)
    if expected_info.stamp and current_info.version != expected_info.version:
        raise SensetagError(
            f"The project uses {expected_info.title}, but {source} is now {current_info.title}. "
            "Choose either as the dictionary (File menu, or `sensetag attach`)."
        )
    return _get_cache_path(source, current_info.stamp)


def is_wordnet_converted(dictionary_info: DictionaryInfo) -> bool:
    """Return whether this computer has the conversion that a project was attached to."""
    return _get_cache_path(dictionary_info.wordnet, dictionary_info.stamp).exists()


def open_wordnet(source: str | DictionaryInfo, progress: Progress = ignore_progress) -> Database:
    """Open the converted database for a source string or for a project's dictionary, converting if necessary.

    A project keeps using the conversion that it was attached to, even if the wordnet's files change or are deleted.
    If that conversion is missing and the files now have another version, raise `SensetagError`.
    """
    dictionary_info = DictionaryInfo(name="", version="", wordnet=source) if isinstance(source, str) else source
    cache_path = _get_cache_path(dictionary_info.wordnet, dictionary_info.stamp)
    if not cache_path.exists():
        cache_path = _rebuild_cache(dictionary_info, progress)
    return wordnet_file.open_wordnet_database(cache_path)


def load_english_lemmatiser(progress: Progress) -> EnglishLemmatiser:
    """Return a lemmatiser built from NLTK's WordNet 3.0."""
    with open_wordnet(NLTK_WORDNET, progress) as db:
        lemma_counts = dict.fromkeys(sense_table.count_dictionary_senses(db), 0)
        for lemma, tag_count in settings.WORDNET_TAG_COUNTS.get_value(db).items():
            if lemma in lemma_counts:
                lemma_counts[lemma] = tag_count
        irregular_forms = settings.WORDNET_IRREGULAR_FORMS.get_value(db)
    return EnglishLemmatiser(lemma_counts=lemma_counts, irregular_forms=irregular_forms)
