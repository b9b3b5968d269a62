"""Write the manual's screenshots from the tutorial, and from Senseval-2 in ../shared. It needs no display."""

import os
import random
import tempfile
import time
from pathlib import Path
from typing import cast

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sensetag import Project
from sensetag.gui.common import theme
from sensetag.gui.export.view import ExportView
from sensetag.gui.shell.main_window import MainWindow
from sensetag.gui.shell.views import ViewName

REPOSITORY_DIRECTORY = Path(__file__).resolve().parent.parent
IMAGE_DIRECTORY = REPOSITORY_DIRECTORY / "docs/images"
DATA_DIRECTORY = REPOSITORY_DIRECTORY.parent / "shared/data"
POLL_INTERVAL_SECONDS = 0.01
POLL_COUNT = 150
RANDOM_TAG_PROBABILITY = 0.4


def process_events() -> None:
    """Run the event loop for about 1.5 seconds. QTest.qWait would hold the GIL, and block the background threads."""
    for _ in range(POLL_COUNT):
        QApplication.processEvents()
        time.sleep(POLL_INTERVAL_SECONDS)


def simulate_annotators(project: Project) -> None:
    """Add two annotators who mostly copy the tutorial's own tags on its fully tagged lemmas."""
    generator = random.Random(3)
    lemmas = [progress.lemma for progress in project.status() if progress.tagged == progress.lines]
    for lemma in lemmas:
        first_sense_ids = [sense.id for sense in project.senses(lemma)[:3]]
        for annotator in ("Simulated 1", "Simulated 2"):
            for line, tag, _ in project.lines(lemma, "Tutorial"):
                sense_ids = tag.senses
                if generator.random() < RANDOM_TAG_PROBABILITY:
                    sense_ids = (generator.choice(first_sense_ids),)
                project.tag(line.id, sense_ids, annotator)


def _open_window(project: Project, width: int, height: int) -> MainWindow:
    window = MainWindow(project)
    window.resize(width, height)
    window.show()
    return window


def _save_screenshot(window: MainWindow, name: str) -> None:
    process_events()
    window.grab().save(str(IMAGE_DIRECTORY / f"{name}.png"))


def capture_tutorial() -> None:
    """Capture the main views on the tutorial."""
    window = _open_window(Project.tutorial(), width=1366, height=720)
    process_events()
    page = window.page
    assert page

    line_list = page.get_view(ViewName.TAG).lines
    QTest.keyClicks(line_list, "1121223")
    _save_screenshot(window, "tag")
    QTest.keyClick(line_list, Qt.Key.Key_P, Qt.KeyboardModifier.ControlModifier)
    _save_screenshot(window, "page")
    page.show_view(ViewName.SAMPLE)
    _save_screenshot(window, "sample")
    page.show_view(ViewName.ANALYSE)
    _save_screenshot(window, "analyse")

    simulate_annotators(page.project)
    page.session.reload_project()
    page.show_view(ViewName.REVIEW)
    review_view = page.get_view(ViewName.REVIEW)
    review_view.show_page(review_view.agreement)
    _save_screenshot(window, "agreement")
    review_view.show_page(review_view.ruling)
    _save_screenshot(window, "adjudicate")

    page.show_view(ViewName.EXPORT)
    export_view = cast(ExportView, page.get_view(ViewName.EXPORT))
    export_view.directory_field.setText("Tutorial gold")
    _save_screenshot(window, "export")
    window.close()


def capture_pack(scratch_directory: Path) -> None:
    """Capture the first screen that an annotator sees."""
    pack_path = scratch_directory / "Ana.sensetag"
    with Project.tutorial(scratch_directory / "Study.sensetag") as project:
        project.set_guidelines("If two senses fit, give both.")
        project.pack("Ana", pack_path)
    window = _open_window(Project(pack_path), width=1280, height=640)
    _save_screenshot(window, "pack")
    window.close()


def capture_history(scratch_directory: Path) -> None:
    """Capture the History page after merging a copy in which the guidelines and a sense were changed differently."""
    project = Project.tutorial(scratch_directory / "Lead.sensetag")
    project.assign(["Ana", "Ben"])
    project.save_copy(scratch_directory / "Laptop.sensetag")
    with Project(scratch_directory / "Laptop.sensetag") as laptop:
        laptop.set_guidelines("Read the whole sentence. If two senses fit, give the more specific one.")
        laptop.revise("bank.n").merge("store", "money")
        laptop.exclude("crane.n", "too easy")
    project.set_guidelines("Read the whole sentence. If two senses fit, give both.")
    project.revise("bank.n").reword("store", "a stock that is kept for later use")
    project.merge(laptop.path)
    window = _open_window(project, width=1366, height=720)
    assert window.page
    window.page.show_view(ViewName.REVIEW)
    review_view = window.page.get_view(ViewName.REVIEW)
    review_view.show_page(review_view.history)
    process_events()
    review_view.history.conflicts_panel.option_table.selectRow(0)
    _save_screenshot(window, "history")
    window.close()


def capture_scores(scratch_directory: Path) -> None:
    """Capture the worked example. Only its grid is shown, because we may not reproduce Senseval's text."""
    senseval_directory = DATA_DIRECTORY / "senseval2-lexsample/english"
    frequencies_path = DATA_DIRECTORY / "bnc-kilgarriff/all.num.o5"
    project = Project.new(scratch_directory / "s2.sensetag", inventory="wordnet", frequencies=frequencies_path)
    project.import_files(
        list(senseval_directory.glob("test/*.xml")),
        key=senseval_directory / "key",
        sense_map=senseval_directory / "sensemap",
    )
    project.add_systems(sorted(senseval_directory.glob("*.gz")))
    window = _open_window(project, width=1280, height=600)
    assert window.page
    window.page.show_view(ViewName.SCORE)
    while window.page.get_view(ViewName.SCORE).scores is None:
        process_events()
    _save_screenshot(window, "score")
    window.close()


def main() -> None:
    """Write every screenshot whose data is available."""
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch_directory:
        os.environ["SENSETAG_DATA"] = scratch_directory
        application = QApplication([])
        theme.apply_system_theme(application)
        capture_tutorial()
        capture_pack(Path(scratch_directory))
        capture_history(Path(scratch_directory))
        if DATA_DIRECTORY.is_dir():
            capture_scores(Path(scratch_directory))


if __name__ == "__main__":
    main()
