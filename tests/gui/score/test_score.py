"""The Score view."""

import csv

import pytest

from sensetag.gui.score import report, view
from sensetag.gui.shell import main_window
from tests.gui.widget_actions import read_row_texts, select_tab

COMPARE_TAB_INDEX = 3
ESTIMATES_TAB_INDEX = 4


@pytest.fixture
def answer_paths(project, tmp_path, write, monkeypatch):
    """The answers of a system that is always right, and of one that always gives the first sense."""
    exported_paths = project.export("senseval", tmp_path).files
    [key_path] = [path for path in exported_paths if path.suffix == ".key"]
    key_text = key_path.read_text()
    first_sense_rows = []
    for row in key_text.splitlines():
        lemma, line_id, *_ = row.split()
        first_sense_rows.append(f"{lemma} {line_id} {project.senses(lemma)[0].id}\n")
    unknown_id_row = "x x.1 y\n"
    paths = [write("right.txt", key_text), write("lazy.txt", "".join(first_sense_rows) + unknown_id_row)]
    monkeypatch.setattr(view, "choose_files", lambda *_: paths)
    return paths


def find_first_populated_position(grid):
    """Return the row and column of the first cell of `grid` that has lemmas."""
    for row_index, cells in enumerate(grid.cells):
        for column_index, cell in enumerate(cells):
            if cell.lemmas:
                return row_index, column_index
    raise AssertionError("no cell has lemmas")


def test_score_view_navigates_from_system_to_its_errors(user, project, answer_paths):
    user.launch_app(project.path).press_keys("Ctrl+7")
    user.click_widget("Add answers…")
    score_view = user.get_view("Score")
    assert [score.name for score in score_view.table.records][:3] == ["right", "lazy", "commonest sense"]
    assert read_row_texts(score_view.table, 0)[:2] == ["right (the gold itself)", "100.0%"]
    user.click_row(score_view.table, 1)
    assert "1 id not in the gold standard" in score_view.notes_text.toPlainText()

    heat_map = score_view.grid_page.heat_map
    grid = score_view.scores.grids[0]
    row_index, column_index = find_first_populated_position(grid)
    cell = grid.cells[row_index][column_index]
    expected_recall = score_view.scores.cells("lazy")[cell.name].value
    assert heat_map.item(row_index, column_index).text().startswith(f"{expected_recall:.0%}")
    cell_rectangle = heat_map.visualRect(heat_map.model().index(row_index, column_index))
    user.click_widget(heat_map.viewport(), cell_rectangle.center())
    lemma_table = score_view.lemmas_page.table
    assert {row.lemma for row in lemma_table.records} == set(cell.lemmas)

    user.click_widget("Show all lemmas")
    user.click_row(lemma_table, 0)
    lowest_recall = lemma_table.selected_record.system_score
    assert read_row_texts(lemma_table, 0)[3] == f"{lowest_recall.value:.0%}"
    user.press_keys("Return")
    errors_page = score_view.errors_page
    error_rows = errors_page.table.records
    assert errors_page.isVisible()
    assert len(error_rows) == round(lowest_recall.lines * (1 - lowest_recall.value)) > 0
    assert error_rows[0].line.id in errors_page.detail_text.toPlainText()
    assert read_row_texts(errors_page.table, 0)[1:] == [error_rows[0].gold, error_rows[0].answer]

    select_tab(user, score_view.tabs, COMPARE_TAB_INDEX)
    assert score_view.compare_page.caption.text().startswith("lazy less right is −")
    select_tab(user, score_view.tabs, ESTIMATES_TAB_INDEX)
    assert score_view.estimates_page.summary.text() == score_view.scores.estimates.summary


def test_score_view_applies_partition_and_manages_systems(user, project, answer_paths, tmp_path, monkeypatch):
    report_path = tmp_path / "r.html"
    monkeypatch.setattr(report, "choose_save_path", lambda *_: report_path)
    project.add_systems(answer_paths)
    user.launch_app(project.path).press_keys("Ctrl+7")
    score_view = user.get_view("Score")
    total_line_count = score_view.table.selected_record.lines

    score_view.part_combo.setFocus()
    user.press_keys("End")
    assert "the test part (80/10/10, seed 1)" in score_view.notes_text.toPlainText()
    assert 0 < score_view.table.selected_record.lines < total_line_count
    user.trigger_menu_action("Save a report…")
    assert "the test part (80/10/10, seed 1)" in report_path.read_text("utf-8")

    user.click_widget("Split…")
    user.fill_field(user.active_window.fields["Test, %"], 0)
    user.press_keys("Return")
    assert "has no lines" in score_view.notes_text.toPlainText()

    score_view.part_combo.setFocus()
    user.press_keys("Home")
    user.click_widget("Add answers…")
    assert "already has answers from lazy, right" in user.answer_message_box("Replace")
    user.click_widget("Remove…")
    user.answer_message_box("Remove")
    assert project.systems() == ["lazy"]
    assert [score.name for score in score_view.scores.systems] == ["lazy"]
    user.click_widget("Save a report…")
    assert "lazy" in report_path.read_text("utf-8")


def test_score_view_places_imported_gold_standard_on_grid(user, tmp_path, write, monkeypatch):
    monkeypatch.setattr(main_window, "choose_save_path", lambda *_: tmp_path / "new.sensetag")
    user.launch_app().click_widget("Start from ready-made lines or a gold standard…")
    user.press_keys("Return")
    import_dialog = user.active_window
    assert "Choose the files" in import_dialog.error_label.text()
    assert import_dialog.height() >= import_dialog.heightForWidth(import_dialog.width())

    rows = "".join(f"{line_id},bank.n,a {line_id},bank,b,{line_id % 2}x\n" for line_id in range(20))
    user.type_text(str(write("lines.csv", "id,lemma,left,keyword,right,sense\n" + rows)))
    user.press_keys("Return")
    assert "20 new lines" in user.answer_message_box()

    export = user.window.page.project.export("csv", tmp_path / "out", split=(50, 0, 50), seed=7)
    monkeypatch.setattr(view, "choose_files", lambda *_: [export.files[1]])
    user.press_keys("Ctrl+7")
    user.click_widget("Add answers…")
    user.click_widget("Add frequencies…")
    user.type_text(str(write("list.csv", "lemma,frequency\nbank.n,9\n")))
    user.press_keys("Return")
    scores = user.get_view("Score").scores
    assert scores.systems[0].recall == 1
    assert list(scores.cell_by_lemma) == ["bank.n"]

    user.click_widget("Split…")
    assert [spin_box.value() for spin_box in user.active_window.fields.values()] == [50, 0, 50, 7]
    user.press_keys("Esc")


def test_score_view_asks_for_column_of_ambiguous_table(user, project, tmp_path, write, monkeypatch):
    [table_path, *_] = project.export("csv", tmp_path / "out").files
    header, *rows = csv.reader(table_path.read_text("utf-8-sig").splitlines())
    table = [[*header, "bert"], *([*row, project.senses(row[1])[0].id] for row in rows)]
    answer_path = tmp_path / "run.csv"
    with answer_path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(table)
    monkeypatch.setattr(view, "choose_files", lambda *_: [answer_path])

    user.launch_app(project.path).press_keys("Ctrl+7")
    user.click_widget("Add answers…")
    column_combo = user.active_window.fields["Column"]
    assert [column_combo.itemText(index) for index in range(column_combo.count())] == ["bert", "sense"]
    assert project.systems() == []
    user.click_widget("Add")

    scores = user.get_view("Score").scores
    assert scores.systems[0].recall == scores.bounds[1].recall < 1
    assert scores.bounds[1].name == "first sense"


def test_score_view_uses_split_and_grain_of_export(user, project, answer_paths, tmp_path):
    project.freeze("1.0")
    project.add_systems(answer_paths)
    project.export("csv", tmp_path / "out", release="1.0", coarse=True, split=True)
    user.launch_app(project.path).press_keys("Ctrl+7")
    score_view = user.get_view("Score")
    score_view.release_combo.setFocus()
    user.press_keys("End")
    assert score_view.notes_text.toPlainText().startswith("Coarse-grained, on the test part")
