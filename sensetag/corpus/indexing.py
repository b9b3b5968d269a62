"""Build a corpus index from input files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from sensetag.corpus.pos_tagging import TaggingJobBuilder
from sensetag.errors import InputError
from sensetag.files.atomic_write import hold_write_lock, replace_atomically
from sensetag.files.protected_paths import INDEX_ARRAY_SUFFIXES, INDEX_MANIFEST_FILENAME, track_inputs
from sensetag.files.sources import FileName, InputFile, open_input_files
from sensetag.files.workers import WorkerPool
from sensetag.formats.common.tagset_files import load_tagsets, parse_tag_class, read_tag_mapping
from sensetag.formats.corpora.corpus_files import CorpusFileReader
from sensetag.index.building.builder import build_index
from sensetag.index.corpus_index import is_index_directory
from sensetag.inventory import wordnets
from sensetag.language.rules import get_language
from sensetag.language.tags import parse_language_tag
from sensetag.progress import Progress
from sensetag.records.text.reader_options import NLTK_TAGGER, DetectedFormat, ReaderOptions
from sensetag.records.text.tagsets import TagFeatures
from sensetag.records.text.tokens import TokenBlock

_BATCH_CHARACTERS = 500_000
_REPLACEABLE_FILE_NAMES = (INDEX_MANIFEST_FILENAME, ".DS_Store")


def _contains_only_index_files(directory: Path) -> bool:
    index_suffixes = INDEX_ARRAY_SUFFIXES if is_index_directory(directory) else ()
    return all(path.suffix in index_suffixes or path.name in _REPLACEABLE_FILE_NAMES for path in directory.iterdir())


def check_index_target(output_directory: Path) -> None:
    """Raise `InputError` unless `output_directory` is absent, is empty or contains only an index."""
    if not output_directory.exists():
        return
    if not output_directory.is_dir() or not _contains_only_index_files(output_directory):
        problem = "already holds something that is not an index. Name a new folder for the index."
        raise InputError(output_directory, problem)


def _load_tag_classes(tags: FileName | Mapping[str, str] | None) -> dict[str, str]:
    """Return the word class of each tag, from a mapping or a table file."""
    if not tags:
        return {}
    if isinstance(tags, Mapping):
        return {tag: parse_tag_class(word_class) for tag, word_class in tags.items()}
    class_by_tag: dict[str, str] = {}
    with open_input_files([tags]) as table_files:
        for table_file in table_files:
            class_by_tag.update(read_tag_mapping(table_file))
    return class_by_tag


def build_reader_options(
    columns: str | Sequence[str] | None = None, tags: FileName | Mapping[str, str] | None = None, **options: Any
) -> ReaderOptions:
    """Validate the API's keyword arguments, and convert them to `ReaderOptions`."""
    if "language" in options:
        options["language"] = parse_language_tag(options["language"])
    if isinstance(columns, str):
        columns = columns.split(",")
    return ReaderOptions(columns=columns, tags=_load_tag_classes(tags), **options)


def read_token_blocks(
    reader: CorpusFileReader,
    options: ReaderOptions,
    detected_format: DetectedFormat,
    pool: WorkerPool,
    progress: Progress,
    batch_characters: int,
) -> Iterator[TokenBlock]:
    """Parse the corpus lazily, and tag its plain text in batches of about `batch_characters`."""
    parsed_items = reader.read_items(pool, progress)
    job_builder = TaggingJobBuilder(options, detected_format, batch_characters)
    return pool.iter_results(job_builder.build_jobs(parsed_items))


def build_lemmatised_index(
    blocks: Iterable[TokenBlock],
    directory: Path,
    options: ReaderOptions,
    detected_format: DetectedFormat,
    progress: Progress,
) -> None:
    """Write an index of `blocks` to `directory`, deriving the lemmas that the corpus does not supply."""
    load_lemmatiser = cache(lambda: wordnets.load_english_lemmatiser(progress))
    language = get_language(options.language)
    is_english = options.language_code == "en"

    def lemmatise_word(word: str, features: TagFeatures) -> str:
        if features.is_proper_name:
            return word
        if not is_english or not features.word_class or wordnets.NLTK_WORDNET in detected_format.missing_packages:
            return language.lowercase(word)
        lemmatiser = load_lemmatiser()
        # NLTK's tagger labels some plurals as singular. A form that WordNet does not list must be inflected.
        is_nltk_tag = detected_format.detected_options.get("tagger") == NLTK_TAGGER
        if is_nltk_tag and f"{word.lower()}.{features.word_class}" not in lemmatiser.lemma_counts:
            features = features._replace(is_inflected=True)
        return lemmatiser.lemmatise_word(word, features)

    manifest_fields = {"language": options.language, "notes": detected_format.notes, "tag_classes": dict(options.tags)}
    build_index(blocks, directory, load_tagsets(options.tags), lemmatise_word, manifest_fields, progress)


def _exclude_directory(input_files: list[InputFile], directory: Path) -> list[InputFile]:
    """Return the files outside `directory`. A previous index may be inside the corpus's own directory."""
    prefix = directory.resolve().as_posix() + "/"
    return [file for file in input_files if not Path(file.name).resolve().as_posix().startswith(prefix)]


def index_corpus(paths: Iterable[FileName], output_directory: Path, options: ReaderOptions, progress: Progress) -> None:
    """Index the corpus in `paths`, atomically replacing any index in `output_directory`."""
    detected_format = DetectedFormat()
    with track_inputs(), hold_write_lock(output_directory):
        check_index_target(output_directory)
        with (
            open_input_files(paths, options.encoding, progress) as input_files,
            replace_atomically(output_directory) as draft_directory,
            WorkerPool() as pool,
        ):
            corpus_files = _exclude_directory(input_files, output_directory)
            reader = CorpusFileReader(corpus_files, options, detected_format)
            blocks = read_token_blocks(reader, options, detected_format, pool, progress, _BATCH_CHARACTERS)
            build_lemmatised_index(blocks, draft_directory, options, detected_format, progress)
