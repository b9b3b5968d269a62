"""The views of a project. Each is imported on first use: the plotting library alone takes a third of a second."""

from collections.abc import Callable
from enum import StrEnum
from typing import assert_never

from sensetag.gui.common.session import BaseProjectView, ProjectSession


class ViewName(StrEnum):
    """A view, in sidebar order. The value is the label of its button."""

    CORPUS = "Corpus"
    SAMPLE = "Sample"
    TAG = "Tag"
    REVIEW = "Review"
    ANALYSE = "Analyse"
    EXPORT = "Export"
    SCORE = "Score"


def import_view_class(name: ViewName) -> Callable[[ProjectSession], BaseProjectView]:
    """Import and return the class of a view. This creates no Qt object, so it is safe on any thread."""
    match name:
        case ViewName.CORPUS:
            from sensetag.gui.corpus.view import CorpusView

            return CorpusView
        case ViewName.SAMPLE:
            from sensetag.gui.sample.view import SampleView

            return SampleView
        case ViewName.TAG:
            from sensetag.gui.tag.view import TagView

            return TagView
        case ViewName.REVIEW:
            from sensetag.gui.review.view import ReviewView

            return ReviewView
        case ViewName.ANALYSE:
            from sensetag.gui.analyse.view import AnalyseView

            return AnalyseView
        case ViewName.EXPORT:
            from sensetag.gui.export.view import ExportView

            return ExportView
        case ViewName.SCORE:
            from sensetag.gui.score.view import ScoreView

            return ScoreView
        case _:
            assert_never(name)
