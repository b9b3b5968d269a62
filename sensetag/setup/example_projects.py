"""Create the two example projects: the tutorial and the SemCor study."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from sensetag.annotation import rule_editing, work_status
from sensetag.corpus import indexing
from sensetag.errors import InputError, SensetagError
from sensetag.files.app_paths import get_data_directory, get_resource_path
from sensetag.files.atomic_write import remove_path, replace_atomically
from sensetag.files.protected_paths import is_project_file, require_unprotected_path
from sensetag.files.sources import open_input_files
from sensetag.formats.corpora.verticals import vertical
from sensetag.importing import line_files, line_import, tag_import
from sensetag.importing.batch import ImportRequest
from sensetag.index.corpus_index import CorpusIndex
from sensetag.inventory import wordnets
from sensetag.progress import Progress
from sensetag.project import backup, nltk_data
from sensetag.project.workspace import Workspace
from sensetag.records.desk import CursorState
from sensetag.records.tags import ImportedLabel, ImportReport
from sensetag.records.text.lines import build_line_id
from sensetag.records.text.reader_options import DetectedFormat, ReaderOptions
from sensetag.records.text.tokens import TokenBlock
from sensetag.sampling import sample_rounds
from sensetag.setup.project_sources import ProjectSources, create_project
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.tables import line_table

TUTORIAL_ANNOTATOR = "Tutorial"
MIN_STUDY_LINES = 10

_TUTORIAL_CORPUS = "tutorial/corpus.vrt"
_TUTORIAL_DICTIONARY = "tutorial/dictionary.csv"
_TUTORIAL_SEED = 1
_NO_SENSE = "-"
_UNTAGGED_LEMMAS = ("bank.n", "crane.n", "interest.n", "line.n", "run.v", "sharp.a")
"""The tutorial lemmas that the user tags."""
_TUTORIAL_DESCRIPTION = (
    "Press a sense's number to tag a line, or Enter to accept its suggestion; F1 lists every key. "
    "The tutorial is model-written and model-labelled."
)
_STUDY_DESCRIPTION = (
    "The tags are SemCor's, made by Princeton's taggers and mapped to WordNet 3.0 by Rada Mihalcea. "
    f"Lemmas with fewer than {MIN_STUDY_LINES} tagged lines are left out."
)


def _is_default_location(project_path: Path) -> bool:
    """Return whether `project_path` is in the directory that sensetag reserves for the examples."""
    return project_path.resolve().parent == (get_data_directory() / "examples").resolve()


def _require_replaceable_tutorial(path: Path) -> None:
    """Raise `InputError` if `path` is a pack, or a project other than the tutorial."""
    require_unprotected_path(path, allow_project=True)
    if not is_project_file(path):
        return
    try:
        with closing(ProjectStore(path, read_only=True)) as store, store.read_transaction() as db:
            has_tutorial_description = settings.DESCRIPTION.get_value(db) == _TUTORIAL_DESCRIPTION
            is_tutorial = has_tutorial_description and not settings.PACK_OWNER.get_value(db)
    except SensetagError:
        # `sensetag demo --fresh` must be able to replace a damaged tutorial.
        is_tutorial = _is_default_location(path)
    if not is_tutorial:
        raise InputError(path, "is a sensetag project or pack other than the tutorial. Choose another path.")


def _read_manifest(index_directory: Path) -> Mapping[str, object] | None:
    """Return the manifest, with the corpus's fingerprint, or None if `index_directory` is not a valid index."""
    with suppress(InputError):
        return CorpusIndex(index_directory).manifest
    return None


def _build_index(corpus_path: Path, project_path: Path, progress: Progress) -> Path:
    """Index `corpus_path` next to `project_path`, and return the index directory.

    No existing directory is replaced, because a project may use it. An existing index of the same corpus is reused.
    """
    existing_directories = []
    directory = project_path.with_suffix(".index")
    while directory.exists():
        existing_directories.append(directory)
        directory = project_path.with_suffix(f".{len(existing_directories) + 1}.index")
    indexing.index_corpus([corpus_path], directory, ReaderOptions(), progress)

    manifest = _read_manifest(directory)
    for existing_directory in existing_directories:
        if _read_manifest(existing_directory) == manifest:
            remove_path(directory)
            return existing_directory
    return directory


def _extract_labels(block: TokenBlock) -> Iterator[ImportedLabel]:
    """Yield a label for each token of `block` whose lemma field contains sense ids."""
    type_senses = []
    for token_type in block.types:
        _, _, sense_field = str(token_type).split("\t")
        type_senses.append(sense_field)
    token_senses = np.array(type_senses)[np.asarray(block.type_indices)]
    document_offsets = [offset for offset, _ in block.documents]
    senses_by_document = np.split(token_senses, document_offsets[1:])
    for (_, document), document_senses in zip(block.documents, senses_by_document, strict=True):
        for offset, sense_field in enumerate(document_senses.tolist()):
            if sense_field != _NO_SENSE:
                line_id = build_line_id(document.id, offset)
                sense_ids = tuple(sense_field.split("|"))
                yield ImportedLabel(line_id=line_id, annotator=TUTORIAL_ANNOTATOR, senses=sense_ids)


def _read_tutorial_labels() -> list[ImportedLabel]:
    """Read the sense ids in the tutorial corpus's fourth column, by parsing it as the lemma column."""
    options = ReaderOptions(columns=["word", "-", "-", "lemma"])
    labels: list[ImportedLabel] = []
    with open_input_files([get_resource_path(_TUTORIAL_CORPUS)]) as [source]:
        for item in vertical.read_corpus_file(source, options, DetectedFormat()):
            if isinstance(item, TokenBlock):
                labels.extend(_extract_labels(item))
    return labels


def _populate_tutorial(workspace: Workspace, progress: Progress) -> None:
    """Draw the sample, tag all lemmas except `_UNTAGGED_LEMMAS`, and add the annotator and an example rule."""
    sample = sample_rounds.draw_sample(workspace, _TUTORIAL_SEED, None, top_up=False, progress=progress)
    with workspace.write_transaction() as db:
        tagged_line_ids = set()
        for row in sample.lemmas:
            if row.lemma not in _UNTAGGED_LEMMAS:
                tagged_line_ids.update(line_table.get_active_line_ids(db, row.lemma))
        labels = [label for label in _read_tutorial_labels() if label.line_id in tagged_line_ids]
        tag_import.store_labels(db, labels, ImportReport())
        settings.DESCRIPTION.set_value(db, _TUTORIAL_DESCRIPTION)
    work_status.sign_in_annotator(workspace, TUTORIAL_ANNOTATOR)
    work_status.save_cursor_state(workspace, TUTORIAL_ANNOTATOR, CursorState("bank.n"))
    rule_editing.add_rule(workspace, "interest.n", '[lemma="interest"] [lemma="rate"]', "money", TUTORIAL_ANNOTATOR)


def create_tutorial_project(path: Path, progress: Progress) -> None:
    """Create the tutorial project at `path`, with its index next to it. It may replace only an earlier tutorial."""
    _require_replaceable_tutorial(path)
    index_directory = _build_index(get_resource_path(_TUTORIAL_CORPUS), path, progress)
    sources = ProjectSources(corpus=index_directory, inventory=get_resource_path(_TUTORIAL_DICTIONARY))
    with backup.create_project_file(path, overwrite=True) as temporary_path:
        create_project(temporary_path, sources, progress, name=path.stem)
        with closing(Workspace(temporary_path)) as workspace:
            _populate_tutorial(workspace, progress)


def create_semcor_project(path: Path, progress: Progress) -> None:
    """Create a project at `path` from the SemCor lemmas that have at least `MIN_STUDY_LINES` tagged lines."""
    semcor_path = nltk_data.require_packages("semcor", "wordnet")
    # Opening WordNet converts it, if that has not been done yet.
    wordnets.open_wordnet(wordnets.NLTK_WORDNET, progress).close()
    index_directory = _build_index(semcor_path, path, progress)

    request = ImportRequest([semcor_path], format="semcor")
    batch = line_files.read_import_files(request, {}, progress)
    line_counts = Counter(line.lemma for line in batch.lines)
    batch.lines = [line for line in batch.lines if line_counts[line.lemma] >= MIN_STUDY_LINES]
    line_ids = {line.id for line in batch.lines}
    batch.labels = [label for label in batch.labels if label.line_id in line_ids]

    sources = ProjectSources(corpus=index_directory, inventory=wordnets.NLTK_WORDNET)
    with replace_atomically(path, overwrite=False) as temporary_path:
        create_project(temporary_path, sources, progress, name=path.stem)
        with closing(Workspace(temporary_path)) as workspace:
            report = line_import.store_import_batch(workspace, batch, progress)
            unknown_note = f"{len(report.unknown_senses):,} sense keys that WordNet 3.0 lacks are kept and marked."
            with workspace.write_transaction() as db:
                settings.DESCRIPTION.set_value(db, f"{_STUDY_DESCRIPTION} {unknown_note}")
