"""Markup in a project's data is displayed as plain text, and no operation uses the network."""

import html
import os
import re
import sys
from contextlib import suppress

import lxml.html
import pytest
from PySide6.QtCore import QObject, QPoint, Qt, QUrl, Slot
from PySide6.QtGui import QAction, QContextMenuEvent, QDesktopServices, QTextDocumentFragment
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QTabBar,
    QTextEdit,
    QWidget,
)

import sensetag
from sensetag import Corpus, Project, SensetagError
from sensetag.formats import encoder
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.tables import RecordTable
from sensetag.gui.tag.panels.sense_list import SenseList
from sensetag.records.proposals import ProposalSettings
from sensetag.store import settings
from tests.support.sample_files import AVAILABLE_EXPORT_FORMATS, SAMPLE_FILES, write_sample_file

MARKUP_PREFIX = "qz"
MARKUP = MARKUP_PREFIX + "<b>&amp;&x%s{0}</b><img/src=x.png><a/href=x.html>y</a>"
LEMMA = f"{MARKUP}.n"
ANN = f"Ann {MARKUP}"
BO = f"Bo {MARKUP}"
SENSE_IDS = [f"{MARKUP}1", f"{MARKUP}2"]

BLOCKED_AUDIT_EVENTS = (
    "socket.connect",
    "socket.getaddrinfo",
    "socket.gethostbyname",
    "socket.sendto",
    "pickle.find_class",
)
URL_SCHEMES = ("http", "https", "file")
INSPECTED_ROW_COUNT = 5
INSPECTED_COLUMN_COUNT = 12
DIALOG_COMMANDS = [
    CommandName.ADD_SENSE,
    CommandName.EDIT_GUIDELINES,
    CommandName.IMPORT_LINES,
    CommandName.CHOOSE_CORPUS,
    CommandName.CHOOSE_DICTIONARY,
    CommandName.SHARE_DESK,
    CommandName.STEER_PROPOSALS,
    CommandName.CHOOSE_ENCODER,
    CommandName.CHECK_PROJECT,
    CommandName.RESTORE_BACKUP,
    CommandName.CHANGE_ANNOTATOR,
]

_active_attempt_logs = []
"""The `offline` fixture's log while it is active. An audit hook cannot be removed, so this enables it."""


def _block_audit_event(event, arguments):
    if _active_attempt_logs and event in BLOCKED_AUDIT_EVENTS:
        _active_attempt_logs[0].append((event, arguments))
        raise OSError(f"{event} is blocked by the offline fixture")


sys.addaudithook(_block_audit_event)


@pytest.fixture
def offline(qapp):
    """Block Python's sockets, unpickling and Qt's URL opening. Any attempt fails the test."""
    attempts = []

    class UrlRecorder(QObject):
        @Slot(QUrl)
        def record_url(self, url):
            attempts.append(url)

    url_recorder = UrlRecorder()
    for scheme in URL_SCHEMES:
        QDesktopServices.setUrlHandler(scheme, url_recorder, "record_url")
    _active_attempt_logs.append(attempts)
    yield
    _active_attempt_logs.clear()
    for scheme in URL_SCHEMES:
        QDesktopServices.unsetUrlHandler(scheme)
    assert not attempts


def index_markup_corpus(directory):
    """Index 40 one-sentence documents with markup in their ids, genres, words and lemmas."""
    escaped_markup = html.escape(MARKUP)
    documents = []
    for document_index in range(40):
        parity = document_index % 2
        tokens = f"{MARKUP}{'ab'[parity]}\tJJ\t{MARKUP}a\n{MARKUP}\tNN\t{MARKUP}\nshut{document_index}\tVBD\tshut\n"
        start_tag = f'<doc id="{escaped_markup}{document_index}" genre="{escaped_markup}{parity}">'
        documents.append(f"{start_tag}\n<s>\nThe\tDT\tthe\n{tokens.replace('&', '&amp;')}</s>\n</doc>\n")
    corpus_path = write_sample_file(directory, "c.vrt", "".join(documents))
    return Corpus.index(corpus_path, directory / "index", columns="word,pos,lemma")


def create_markup_project(directory):
    """Create a project with markup in every user-supplied string, and return its path."""
    corpus = index_markup_corpus(directory)
    sense_rows = "".join(f"{LEMMA},{sense_id},{MARKUP} gloss,{MARKUP} example\n" for sense_id in SENSE_IDS)
    dictionary_path = write_sample_file(directory, "d.csv", f"lemma,id,gloss,examples\n{sense_rows}")
    with Project.new(directory / "p&q {0}.sensetag", corpus, dictionary_path) as project:
        project.pin(LEMMA, MARKUP)
        project.sample(1)
        project.set_guidelines(MARKUP)
        project.set_guidelines(MARKUP, LEMMA)
        for annotator, step in ((ANN, 2), (BO, 3)):
            sheet = project.sheet(LEMMA, annotator)
            sheet.tag(sheet.lines[:30], SENSE_IDS[:1])
            sheet.tag(sheet.lines[:30:step], SENSE_IDS[1:])
            sheet.mark(sheet.lines, note=MARKUP)
            sheet.add_rule(f'"{MARKUP}a"%l @[]', SENSE_IDS[0])
            sheet.add_sense(f"{MARKUP} of {annotator}")
        project.assign([ANN, BO])
        project.freeze(MARKUP[:30] + "…")
        answer_rows = "".join(f"{line.id},{SENSE_IDS[0]}\n" for line in sheet.lines)
        project.add_systems(write_sample_file(directory, "system&amp; {0}.csv", f"id,sense\n{answer_rows}"))
        with project._workspace.write_transaction() as db:
            settings.PROJECT_NAME.set_value(db, MARKUP)
            db.execute("UPDATE systems SET name = ?", [MARKUP])
        project.sign_in_annotator(ANN)
        return project.path


def render_rich_text(text):
    """Return what Qt displays for `text` in automatic text format."""
    if GuiQt.mightBeRichText(text):
        return QTextDocumentFragment.fromHtml(text).toPlainText()
    return text


def strip_mnemonics(text):
    """Return what Qt displays for `text` where `&` marks a mnemonic."""
    return re.sub("&(.)", r"\1", text)


def read_label_text(label):
    """Return the text that `label` displays."""
    text = label.text()
    if label.textFormat() != Qt.TextFormat.PlainText:
        text = render_rich_text(text)
    if label.buddy():
        text = strip_mnemonics(text)
    return text


def iterate_item_texts(item_view):
    """Yield the tooltips of the first cells of `item_view`, and the text of a sense list's rich-text rows."""
    for row_index in range(INSPECTED_ROW_COUNT):
        for column_index in range(INSPECTED_COLUMN_COUNT):
            cell_index = item_view.model().index(row_index, column_index)
            if cell_index.isValid():
                yield render_rich_text(cell_index.data(Qt.ItemDataRole.ToolTipRole) or "")
    if isinstance(item_view, SenseList):
        for document in item_view.itemDelegate().document_cache.values():
            yield document.toPlainText()


def iterate_displayed_texts(widget):
    """Yield each text of `widget` as Qt displays it."""
    yield render_rich_text(widget.toolTip())
    for action in widget.findChildren(QAction, options=Qt.FindChildOption.FindDirectChildrenOnly):
        yield strip_mnemonics(action.text())
    match widget:
        case QLabel():
            yield read_label_text(widget)
        case QAbstractButton():
            yield strip_mnemonics(widget.text())
        case QTabBar():
            for tab_index in range(widget.count()):
                yield strip_mnemonics(widget.tabText(tab_index))
        case QTextEdit():
            yield widget.toPlainText()
        case QGraphicsView():
            for item in widget.items():
                if isinstance(item, QGraphicsTextItem):
                    yield item.toPlainText()
                else:
                    yield render_rich_text(item.toolTip())
        case QAbstractItemView() if widget.model():
            yield from iterate_item_texts(widget)


def has_altered_markup(text):
    """Return whether `text` contains the markup in any form other than complete or truncated."""
    for match in re.finditer(MARKUP_PREFIX, text):
        occurrence = text[match.start() : match.start() + len(MARKUP)]
        unelided_part, _, _ = occurrence.partition("…")
        if not MARKUP.startswith(unelided_part):
            return True
    return False


def find_visible_children(parent, widget_class):
    """Return the visible descendants of `parent` that are instances of `widget_class`."""
    return [child for child in parent.findChildren(widget_class) if child.isVisible()]


def visit_tabs(user, view, view_name, inspect_screen):
    """Inspect `view` and then each of its tabs, with the first row of every table selected."""
    inspect_screen(view_name)
    for tab_bar in find_visible_children(view, QTabBar):
        for tab_index in range(tab_bar.count()):
            tab_bar.setCurrentIndex(tab_index)
            user.wait_until_idle()
            for table in find_visible_children(view, RecordTable):
                if table.records:
                    table.setCurrentIndex(table.model().index(0, 0))
            user.wait_until_idle()
            inspect_screen(f"{view_name} {tab_index}")


def visit_views(user, inspect_screen):
    """Inspect every view, ending with the Tag view."""
    for view_name in ("Corpus", "Sample", "Review", "Analyse", "Export", "Score", "Tag"):
        user.window.page.show_view(view_name)
        user.wait_until_idle()
        if view_name == "Corpus":
            user.type_text('[pos="NN"]')
            user.press_keys("Return")
            user.click_widget("Whole corpus…")
            inspect_screen("subcorpus")
            user.press_keys("Esc")
        visit_tabs(user, user.get_view(view_name), view_name, inspect_screen)


def visit_context_menus(user, inspect_screen):
    """Inspect the context menus of the Tag view's concordance and sense lists."""
    concordance = user.tag_view.lines
    targets = [(concordance, concordance.currentIndex())]
    for sense_list in user.tag_view.findChildren(SenseList):
        targets.append((sense_list, sense_list.model().index(0, 0)))
    for item_view, model_index in targets:
        row_rect = item_view.visualRect(model_index)
        position = QPoint(row_rect.width() // 4, row_rect.center().y())
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, position)
        QApplication.sendEvent(item_view.viewport(), event)
        inspect_screen("menu")
        QApplication.activePopupWidget().close()


def visit_dialogs(user, inspect_screen):
    """Inspect each dialog that opens without a file chooser."""
    for command_name in DIALOG_COMMANDS:
        user.window.run_command(command_name)
        user.wait_until_idle()
        inspect_screen(command_name)
        if user.active_window is not user.window:
            user.active_window.close()
            user.wait_until_idle()


def test_window_shows_markup_as_text(user, tmp_path, offline):
    altered_texts = set()
    class_names_with_markup = set()

    def inspect_screen(screen_name):
        for widget in filter(QWidget.isVisible, QApplication.allWidgets()):
            class_name = type(widget).__name__
            for text in iterate_displayed_texts(widget):
                if MARKUP_PREFIX in text:
                    class_names_with_markup.add(class_name)
                if has_altered_markup(text):
                    altered_texts.add(f"{class_name}: {text!r}")
        if screenshot_directory := os.environ.get("SENSETAG_TEST_PICTURES"):
            user.active_window.grab().save(f"{screenshot_directory}/{screen_name}.png")

    user.launch_app(create_markup_project(tmp_path))
    visit_views(user, inspect_screen)
    visit_context_menus(user, inspect_screen)
    visit_dialogs(user, inspect_screen)
    assert not altered_texts, "\n".join(altered_texts)
    assert class_names_with_markup >= {"QLabel", "ContextPane", "RecordTable", "ChartWidget", "QMenu", "SenseList"}
    assert "PySide6.QtNetwork" not in sys.modules


def test_report_and_dataset_card_show_markup_as_text(tmp_path, offline):
    output_directory = tmp_path / "out"
    pack_path = tmp_path / "pack.sensetag"
    with Project(create_markup_project(tmp_path)) as project:
        report_path = project.report(tmp_path / "report.html")
        for format_name in AVAILABLE_EXPORT_FORMATS:
            project.export(format_name, output_directory, release=project.releases()[0].name)
        project.pack(ANN, pack_path)
        project.merge(pack_path)

    report_root = lxml.html.parse(str(report_path)).getroot()
    assert MARKUP in report_root.text_content()
    assert not any(has_altered_markup(text) for text in report_root.itertext())
    assert not report_root.xpath("//img | //script | //*[@src or @href='x.html']")

    card_path = next(output_directory.glob("*.csv.card.md"))
    _front_matter, card_body = card_path.read_text("utf-8").split("\n---\n", 1)
    unescaped_body = re.sub(r"\\(.)", r"\1", card_body)
    assert MARKUP[:30] in unescaped_body
    assert not re.search(r"(?<!\\)[<&]", card_body)


def test_missing_data_and_models_are_not_downloaded_implicitly(project, tmp_path, offline, no_public_data, monkeypatch):
    assert sensetag.missing_data()
    with suppress(SensetagError):
        sensetag.wordnets()
    with suppress(SensetagError):
        project.attach(inventory="wn:oewn")
    with suppress(SensetagError):
        project.import_files("semcor")
    text_path = write_sample_file(tmp_path, "plain.txt", SAMPLE_FILES["corpus"]["plain.txt"])
    with pytest.raises(SensetagError, match="This needs"):
        Corpus.index(text_path, tmp_path / "index", tagger="nltk")

    with project._workspace.write_transaction() as db:
        settings.PROPOSALS.set_value(db, ProposalSettings(encoder="english"))
    assert project.sheet("bank.n", "Ann", suggest=True).lines
    if encoder.is_encoder_installed():
        monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
        encoder_directory = tmp_path / "data/encoders/english"
        encoder_directory.mkdir(parents=True)
        for file_name in ("tokenizer.json", "model.onnx"):
            write_sample_file(encoder_directory, file_name, "damaged")
        with pytest.raises(SensetagError, match="no usable text encoder"):
            project.set_proposals(encoder="english")
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_nltk_tagger_uses_no_network_and_no_pickle(data, tmp_path, offline, monkeypatch):
    # Tag in this process, where the audit hook is installed.
    monkeypatch.setattr("sensetag.files.workers.MAX_IN_PROCESS_SECONDS", 1e9)
    text_path = write_sample_file(tmp_path, "plain.txt", SAMPLE_FILES["corpus"]["plain.txt"])
    corpus = Corpus.index(text_path, tmp_path / "index", tagger="nltk")
    assert corpus.kwic('[class="n" & lemma="bank"]').hits == 2
