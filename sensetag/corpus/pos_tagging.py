"""Select the part-of-speech tagger for a corpus's plain text, and batch the text into tagging jobs."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

from sensetag.errors import SensetagError
from sensetag.files.workers import Job
from sensetag.formats.taggers import nltk_tagger, spacy_tagger, word_forms
from sensetag.formats.taggers.written_text import TaggerFunction, tag_written_paragraphs
from sensetag.language.rules import get_language
from sensetag.language.scripts import LATIN_SCRIPT, find_main_script
from sensetag.language.tags import UNDETERMINED_TAG
from sensetag.project import nltk_data
from sensetag.records.text.reader_options import NLTK_TAGGER, NO_TAGGER, DetectedFormat, Paragraph, ReaderOptions

_UNTAGGED_NOTE = "Plain text was read by word form, with no tags, word classes or lemmas"
_ENGLISH_FUNCTION_WORDS = {
    "the", "and", "of", "to", "that", "it", "you", "he", "she", "with", "for", "this", "are", "is", "not", "have",
    "they", "be", "from", "at", "his", "her",
}  # fmt: skip
_MIN_FUNCTION_WORD_PROPORTION = 0.05
_MIN_LANGUAGE_CHECK_WORDS = 30
_PARAGRAPH_OVERHEAD_CHARACTERS = 20
_SPACY_BATCH_DIVISOR = 8
"""spaCy is slower than the other taggers, so its batches are smaller by this factor."""


class _Tagger(NamedTuple):
    tag_paragraphs: TaggerFunction
    batch_characters: int


class TaggingJobBuilder:
    """Converts paragraphs to tagging jobs, and records the tagger and any warnings in `detected_format`.

    `batch_characters` is the batch size for every tagger but spaCy.
    """

    def __init__(self, options: ReaderOptions, detected_format: DetectedFormat, batch_characters: int) -> None:
        self._options = options
        self._detected_format = detected_format
        self._batch_characters = batch_characters
        self._is_language_checked = False
        self._has_built_job = False

    def build_jobs(self, items: Iterable[Any]) -> Iterator[Any]:
        """Yield `items`, with each run of paragraphs replaced by jobs that tag them."""
        batch: list[Paragraph] = []
        character_count = 0
        for item in items:
            is_paragraph = isinstance(item, Paragraph)
            if is_paragraph:
                batch.append(item)
                character_count += len(item.text) + _PARAGRAPH_OVERHEAD_CHARACTERS
            if batch and (character_count >= self._tagger.batch_characters or not is_paragraph):
                yield self._build_job(batch)
                batch = []
                character_count = 0
            if not is_paragraph:
                yield item
        if batch:
            yield self._build_job(batch)

    def _build_job(self, batch: list[Paragraph]) -> Job:
        tagger = self._tagger
        is_default_tagger = not self._options.tagger and self._detected_format.detected_options["tagger"] == NLTK_TAGGER
        if is_default_tagger and not self._has_built_job and _is_in_other_script(batch):
            tagger = self._tagger = self._select_word_form_tokenizer()
            self._detected_format.detected_options["tagger"] = NO_TAGGER
            self._detected_format.notes.insert(0, f"{_UNTAGGED_NOTE}, because it is not English. Name its language.")
        self._has_built_job = True
        if not self._is_language_checked and self._detected_format.detected_options["tagger"] == NLTK_TAGGER:
            self._check_language(batch)
        return partial(tag_written_paragraphs, tagger.tag_paragraphs, batch)

    def _check_language(self, batch: list[Paragraph]) -> None:
        """Add a note if `batch` has few English function words. A batch that is too short defers the check."""
        words = " ".join(paragraph.text for paragraph in batch).lower().split()
        if len(words) < _MIN_LANGUAGE_CHECK_WORDS:
            return
        self._is_language_checked = True
        function_word_count = sum(word in _ENGLISH_FUNCTION_WORDS for word in words)
        if function_word_count < _MIN_FUNCTION_WORD_PROPORTION * len(words):
            note = "The text was tagged as English, but does not look it. Name its language."
            self._detected_format.notes.append(note)

    @cached_property
    def _tagger(self) -> _Tagger:
        """The tagger. It is selected at the first paragraph, so that a tagged corpus needs none."""
        language = self._options.language_code
        tagger_name = self._options.tagger or _find_default_tagger(language)
        if tagger_name == NLTK_TAGGER:
            return self._select_nltk_tagger()
        if tagger_name == NO_TAGGER:
            self._detected_format.notes.insert(0, f"{_UNTAGGED_NOTE}.")
            return self._select_word_form_tokenizer()
        if tagger_name is None:
            remedy = f"To tag it, install sensetag's `spacy` extra and a spaCy pipeline for {language!r}."
            if language == UNDETERMINED_TAG:
                remedy = "Name its language."
            self._detected_format.notes.insert(0, f"{_UNTAGGED_NOTE}. {remedy}")
            return self._select_word_form_tokenizer()
        self._detected_format.record_options(tagger=tagger_name)
        tag_paragraphs = partial(spacy_tagger.tag_with_spacy, tagger_name)
        return _Tagger(tag_paragraphs, self._batch_characters // _SPACY_BATCH_DIVISOR)

    def _select_word_form_tokenizer(self) -> _Tagger:
        self._detected_format.record_options(tagger=NO_TAGGER)
        return _Tagger(
            partial(word_forms.tokenize_paragraphs, get_language(self._options.language)), self._batch_characters
        )

    def _select_nltk_tagger(self) -> _Tagger:
        """Return NLTK's tagger. If its data is missing, fall back to word forms unless the user requested it."""
        language = self._options.language_code
        if language != "en":
            raise SensetagError(f"NLTK's tagger reads only English. For {language!r}, name a spaCy pipeline or none.")
        path_by_package = {package: nltk_data.find_package(package) for package in nltk_data.PLAIN_TEXT_PACKAGES}
        missing_packages = [package for package, path in path_by_package.items() if path is None]
        if missing_packages and self._options.tagger:
            nltk_data.require_packages(*missing_packages)
        punkt_path = path_by_package[nltk_data.PUNKT_PACKAGE]
        tagger_path = path_by_package[nltk_data.TAGGER_PACKAGE]
        if punkt_path is None or tagger_path is None:
            self._record_missing_packages(missing_packages, _UNTAGGED_NOTE)
            return self._select_word_form_tokenizer()
        if missing_packages:
            self._record_missing_packages(missing_packages, "Plain text was tagged but not lemmatised")
        self._detected_format.record_options(tagger=NLTK_TAGGER)
        return _Tagger(partial(nltk_tagger.tag_with_nltk, punkt_path, tagger_path), self._batch_characters)

    def _record_missing_packages(self, packages: list[str], consequence: str) -> None:
        for package in packages:
            self._detected_format.missing_packages[package] = nltk_data.PACKAGE_TITLES[package]
        first_title = nltk_data.PACKAGE_TITLES[packages[0]]
        remedy = "Get the data (`sensetag data --download`), and index the corpus again."
        self._detected_format.notes.insert(0, f"{consequence}, for want of {first_title}. {remedy}")


def _is_in_other_script(paragraphs: Iterable[Paragraph]) -> bool:
    """Return whether most letters of `paragraphs` are not Latin. NLTK would not even split such text into words."""
    return find_main_script(paragraph.text for paragraph in paragraphs) not in (LATIN_SCRIPT, "")


def _find_default_tagger(language: str) -> str | None:
    """Return NLTK's tagger for English, or else the first installed spaCy pipeline for `language`."""
    if language == "en":
        return NLTK_TAGGER
    for pipeline in spacy_tagger.list_spacy_pipelines():
        if pipeline.startswith(f"{language}_"):
            return pipeline
    return None
