import shutil
import subprocess
import sys
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLabel, QLineEdit

import foldwise.data
from foldwise.data import ReadOptions
from foldwise.stopping import checkpoint
from foldwise_gui.data_tab.loaded import CRITERIA, FIRST_LOOK
from foldwise_gui.data_tab.opening import recent_files
from foldwise_gui.data_tab.parts import Sheet
from foldwise_gui.data_tab.reading import ReadingDialog, RetryDialog
from foldwise_gui.records import Inputs
from foldwise_resources.catalogue import EXAMPLES
from tests.gui.data_tab.driving import FILES, add_external, edit, go_to, open_file, press, rest
from tests.gui.fixtures import click, open_patients, pick


def how_it_was_read(qtbot, window):
    click(qtbot, window.data_tab.loaded.rows.how)
    return window.findChild(ReadingDialog)


def test_three_actions_make_ready_to_compare(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "clean.csv", confirm=False)
    assert page.rows.summary.text().startswith("150 rows, 8 columns")
    assert page.rows.cells.index(0, 5).data() == "Klinik Süd"
    assert page.outcome.column.currentText() == "died"
    assert not window.compare_bar.button.isEnabled()
    press(qtbot, window, page.outcome.confirm)
    assert page.outcome.sentence.text() == "died = Yes, 45 of 150 (30%)"
    assert page.checks.all_clear.isVisible()
    assert not page.checks.questions
    assert window.compare_bar.button.isEnabled()


def test_the_empty_tab_needs_no_slow_library():
    code = "import sys, foldwise_gui.data_tab; sys.exit('numpy' in sys.modules or 'pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_is_ready_in_one_click(qtbot, window, example):
    press(qtbot, window, window.data_tab.welcome.examples[example.key])
    assert window.session.check.plan
    assert window.data_tab.loaded.outcome.sentence.text().startswith(example.outcome)
    assert (window.session.external is None) == (example.external_path is None)
    assert not recent_files()


def test_a_pasted_table_can_be_read_another_way(qtbot, window):
    QApplication.clipboard().setText("")
    press(qtbot, window, window.data_tab.welcome.paste)
    assert "no table to paste" in window.message.label.text()
    QApplication.clipboard().setText((FILES / "utf16_tab.txt").read_text("utf-16"))
    press(qtbot, window, window.data_tab.welcome.paste)
    assert window.data_tab.loaded.rows.cells.rowCount() == 150
    pick(qtbot, how_it_was_read(qtbot, window).picked["header_row"], "Row 2")
    rest(qtbot, window)
    assert window.data_tab.loaded.rows.cells.rowCount() == 149
    assert not recent_files()


def test_recent_files_open_again_and_can_be_cleared(qtbot, window, pick_file, tmp_path):
    path, welcome = shutil.copy(FILES / "clean.csv", tmp_path / "R&D.csv"), window.data_tab.welcome
    open_file(qtbot, window, pick_file, path)
    window.session.restore(Inputs())
    assert [button.text() for button in welcome.recent] == ["R&&D.csv"]
    press(qtbot, window, welcome.recent[0])
    assert window.session.source.path == path
    window.session.restore(Inputs())
    click(qtbot, welcome.forget)
    assert not recent_files()


@pytest.mark.parametrize("content", [b"", (FILES / "workbook.xlsx").read_bytes()[:900]], ids=["empty", "cut"])
def test_a_damaged_file_leaves_the_study_as_it_was(qtbot, window, pick_file, tmp_path, content):
    page = open_file(qtbot, window, pick_file, "clean.csv")
    before, path = window.session.inputs, tmp_path / "damaged.xlsx"
    path.write_bytes(content)
    pick_file(path)
    window.menus.open.trigger()
    rest(qtbot, window)
    assert "damaged.xlsx" in window.message.label.text()
    assert window.session.inputs == before
    assert page.outcome.sentence.text() == "died = Yes, 45 of 150 (30%)"
    assert recent_files() == [FILES / "clean.csv"]
    assert window.compare_bar.button.isEnabled()


def test_a_slow_file_shows_progress_and_can_be_stopped(qtbot, window, pick_file, monkeypatch):
    def endless(path, options, progress):
        progress(0.4)
        while not Event().wait(0.01):
            checkpoint()

    monkeypatch.setattr(foldwise.data, "read_table", endless)
    pick_file(FILES / "clean.csv")
    click(qtbot, window.data_tab.welcome.open)
    bar = window.data_tab.reading
    qtbot.waitUntil(lambda: bar.isVisible() and bar.progress.value() == 40)
    press(qtbot, window, bar.stop)
    assert bar.isHidden()
    assert window.session.source is None


def test_what_was_merged_is_listed_and_can_be_undone(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "mixed_spellings.csv")
    dialog = how_it_was_read(qtbot, window)
    assert "YES" in dialog.notes.toPlainText()
    assert window.session.source.table.column("sex").distinct == 2
    press(qtbot, window, dialog.ticked["merge_spellings"])
    assert window.session.source.table.column("sex").distinct > 2
    assert window.session.study.data.outcome == "died"


def test_an_encoding_that_fails_is_put_back(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "semicolon_cp1252.csv")
    dialog, before = how_it_was_read(qtbot, window), window.session.inputs
    assert dialog.picked["separator"].currentText() == "Automatic: Semicolon"
    pick(qtbot, dialog.picked["encoding"], "UTF-8")
    rest(qtbot, window)
    assert "encoding" in dialog.problem.label.text()
    assert dialog.picked["encoding"].currentText() == "Automatic: Western European"
    assert window.session.inputs == before


def test_another_sheet_can_be_chosen(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "workbook.xlsx")
    dialog = how_it_was_read(qtbot, window)
    assert dialog.picked["sheet"].currentText() == "Automatic: Patients"
    pick(qtbot, dialog.picked["sheet"], "Notes")
    rest(qtbot, window)
    assert "sheet Notes" in window.data_tab.loaded.rows.summary.text()


def test_names_stay_text(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "trap_formula_html_names.csv")
    names = {"=1+1", "<b>ferritin</b> & <i>iron</i>", "stage <III or >=III"}
    assert names <= {page.rows.cells.headerData(at, Qt.Orientation.Horizontal) for at in range(8)}
    assert names <= {page.columns.model.index(at, 1).data() for at in range(8)}
    assert "&lt;b&gt;ferritin" in page.rows.cells.headerData(
        3, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole
    )
    assert "&lt;b&gt;ferritin" in page.columns.model.index(3, 1).data(Qt.ItemDataRole.ToolTipRole)
    edit(qtbot, window, "<b>ferritin</b> & <i>iron</i>")
    pick(qtbot, page.outcome.column, "<b>")
    rest(qtbot, window)
    labels = [label for label in window.findChildren(QLabel) if "<b>ferritin" in label.text()]
    assert page.outcome.sentence in labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_every_control_has_a_name(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "trap_999.csv")
    edit(qtbot, window, "stage")
    how_it_was_read(qtbot, window)
    for index in (FIRST_LOOK, CRITERIA):
        go_to(qtbot, window, index)
    add_external(qtbot, window, pick_file, "external_clean.csv")
    owners = [window.data_tab, *window.findChildren(Sheet)]
    for kind in (QAbstractButton, QComboBox, QLineEdit, QAbstractItemView):
        controls = [each for owner in owners for each in owner.findChildren(kind)]
        reachable = [each for each in controls if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        unnamed = [
            each for each in reachable if not each.accessibleName() and not getattr(each, "text", str)()
        ]
        assert reachable
        assert not [each for each in unnamed if each.window().windowType() != Qt.WindowType.Popup]


def test_a_file_that_cannot_be_read_is_tried_another_way(window, qtbot, pick_file, tmp_path):
    lines = ["ålder,död", *(f"{40 + at},{at % 2}" for at in range(30))]
    (path := tmp_path / "wide.csv").write_bytes("\n".join(lines).encode("utf_8"))
    window.session.open(path, options=ReadOptions(encoding="ascii"))
    rest(qtbot, window)
    assert window.session.source is None
    click(qtbot, window.data_tab.opener.another_way)
    dialog = window.findChild(RetryDialog)
    pick(qtbot, dialog.picked["encoding"], "UTF-8")
    press(qtbot, window, dialog.again)
    assert list(window.session.source.table.names) == ["ålder", "död"]
    assert not window.message.isVisible()
    window.session.open(tmp_path / "absent.csv")
    rest(qtbot, window)
    assert window.message.isVisible()
    assert not window.data_tab.opener.another_way.isVisible()


@pytest.mark.parametrize(("button", "kept"), [("Cancel", True), ("Read it", False)])
def test_choices_are_not_dropped_unasked_when_the_columns_change(
    button, kept, window, qtbot, patients, answer
):
    open_patients(qtbot, window.session, patients)
    before, asked = window.session.inputs, answer(button)
    window.session.reread(ReadOptions(header_row=0))
    rest(qtbot, window)
    assert "other column names" in asked[0]
    assert (window.session.inputs == before) is kept
    assert bool(window.session.study.data.outcome) is kept
