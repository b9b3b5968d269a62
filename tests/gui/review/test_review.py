"""The Review view's tabs and dialogs."""

import pytest

from sensetag.gui.common.tables import RecordTable
from sensetag.gui.review.tabs import ReviewTab
from sensetag.gui.shell.views import ViewName


def open_review_tab(user, title):
    """Click the Review tab that has `title`, and return the Review view."""
    review = user.get_view(ViewName.REVIEW)
    tab_titles = [review.tabs.tabText(tab_index) for tab_index in range(review.tabs.count())]
    tab_rect = review.tabs.tabRect(tab_titles.index(title))
    user.click_widget(review.tabs, tab_rect.center())
    return review


def read_cell_texts(table):
    """Return the text of each cell of `table`, as a list of rows."""
    model = table.model()
    rows = []
    for row_index in range(model.rowCount()):
        cell_indexes = [model.index(row_index, column_index) for column_index in range(model.columnCount())]
        rows.append([model.data(cell_index) for cell_index in cell_indexes])
    return rows


def test_review_tables_format_every_cell(lead):
    for tab in ReviewTab:
        review = open_review_tab(lead, tab)
    table_by_name = {table.accessibleName(): table for table in review.findChildren(RecordTable)}
    texts_by_name = {name: read_cell_texts(table) for name, table in table_by_name.items()}
    assert texts_by_name["Best merges"][0][1] == "33% → 83%"
    assert all(texts_by_name[name] for name in ("Workloads", "Agreement", "Senses"))


@pytest.mark.parametrize("verb", ["Reword", "Nest", "Merge", "Split", "Retire"])
def test_revision_dialog_names_selected_sense(lead, verb):
    page = open_review_tab(lead, ReviewTab.SENSES).senses
    lead.click_widget(f"{verb}…")
    assert lead.active_window.windowTitle() == f"{verb} sense {page.table.selected_record.title}"
    lead.press_keys("Esc")


def test_unopened_desks_ignore_tags_from_tag_view(lead):
    lead.press_keys("Ctrl+3", "1")
    lead.qtbot.wait(700)
    assert lead.read_saved_senses(1) == ["money"]
