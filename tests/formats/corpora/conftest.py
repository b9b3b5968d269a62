"""Fixtures for the tests of the corpus readers."""

import pytest

from sensetag import Corpus


@pytest.fixture
def index_text(write, tmp_path):
    """Return a function that writes `content` to a file and indexes it in `tmp_path / "index"`."""

    def write_and_index(content, file_name="c.vrt", **options):
        return Corpus.index(write(file_name, content), tmp_path / "index", **options)

    return write_and_index


@pytest.fixture
def preview_file(write):
    """Return a function that writes `content` to a file and previews it without a tagger."""

    def write_and_preview(content, file_name, **options):
        preview = Corpus.preview(write(file_name, content), 100, tagger="none", **options)
        return preview._replace(notes=[note for note in preview.notes if "by word form" not in note])

    return write_and_preview
