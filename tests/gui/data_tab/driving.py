"""What a user does on the Data tab, by mouse and keyboard alone."""

from pathlib import Path

from PySide6.QtCore import Qt

from foldwise_gui.data_tab.column_list import NAME, USE
from foldwise_gui.data_tab.editor import ColumnEditor
from foldwise_gui.data_tab.loaded import EXTERNAL
from foldwise_gui.worker import Job
from tests.gui.fixtures import PATIENCE, click, click_tab

FILES = Path(__file__).parents[2] / "files"


def rest(qtbot, window):
    """Waits for the session, and for all that the tab works out by itself."""
    for _ in range(2):
        qtbot.wait(1)
        qtbot.waitUntil(
            lambda: not any(job.running for job in window.data_tab.findChildren(Job)), timeout=PATIENCE
        )
        qtbot.waitUntil(lambda: not (window.session.reading or window.session.checking), timeout=PATIENCE)


def press(qtbot, window, button):
    click(qtbot, button)
    rest(qtbot, window)


def open_file(qtbot, window, pick_file, path, confirm=True):
    """The first file of a window. Returns the loaded page."""
    pick_file(FILES / path)
    press(qtbot, window, window.data_tab.welcome.open)
    if confirm:
        press(qtbot, window, window.data_tab.loaded.outcome.confirm)
    return window.data_tab.loaded


def click_column(qtbot, window, name, place=NAME, modifier=Qt.KeyboardModifier.NoModifier):
    columns = window.data_tab.loaded.columns
    index = columns.model.index([line.name for line in columns.model.lines].index(name), place)
    assert columns.view.isVisible()
    columns.view.scrollTo(index)
    qtbot.mouseClick(
        columns.view.viewport(), Qt.MouseButton.LeftButton, modifier, columns.view.visualRect(index).center()
    )


def switch(qtbot, window, name):
    click_column(qtbot, window, name, USE)
    rest(qtbot, window)


def edit(qtbot, window, name):
    click_column(qtbot, window, name)
    click(qtbot, window.data_tab.loaded.columns.edit)
    [editor] = [editor for editor in window.findChildren(ColumnEditor) if editor.isVisible()]
    qtbot.wait(1)  # until it has the focus, Return would still go to the list
    return editor


def select_levels(qtbot, levels, *rows):
    qtbot.wait(1)
    for row in rows:
        place = levels.list.visualItemRect(levels.list.item(row)).center()
        modifier = Qt.KeyboardModifier.NoModifier if row == rows[0] else Qt.KeyboardModifier.ControlModifier
        qtbot.mouseClick(levels.list.viewport(), Qt.MouseButton.LeftButton, modifier, place)


def answer(qtbot, window, question, choice):
    press(qtbot, window, window.data_tab.loaded.checks.questions[question].buttons[choice])


def enter(qtbot, window, box, text):
    assert box.isVisible()
    box.selectAll()
    qtbot.keyClick(box, Qt.Key.Key_Backspace)
    qtbot.keyClicks(box, text)
    qtbot.keyClick(box, Qt.Key.Key_Return)
    rest(qtbot, window)


def go_to(qtbot, window, index):
    page = window.data_tab.loaded
    click_tab(qtbot, page.tabs.tabBar(), page.tabs.tabText(index))
    rest(qtbot, window)
    return page.panes.get(index)


def add_external(qtbot, window, pick_file, path):
    pane = go_to(qtbot, window, EXTERNAL)
    pick_file(FILES / path)
    press(qtbot, window, pane.add)
    return pane


def predictors(window):
    return {predictor.name for predictor in window.session.check.prepared.cohort.predictors}


def shown(window, kind):
    [dialog] = [each for each in window.findChildren(kind) if each.isVisible()]
    return dialog


def previewed(qtbot, dialog):
    qtbot.wait(1)
    qtbot.waitUntil(lambda: not dialog.job.running, timeout=PATIENCE)
    return dialog.summary.text() or dialog.problem.label.text()


def correct(qtbot, window, name, row, text):
    """Double-clicks the cell in that row of the grid, types and presses Return."""
    rows = window.data_tab.loaded.rows
    index = rows.cells.index(row, [each.name for each in rows.cells.columns].index(name))
    rows.view.scrollTo(index)
    for act in (qtbot.mouseClick, qtbot.mouseDClick):
        act(rows.view.viewport(), Qt.MouseButton.LeftButton, pos=rows.view.visualRect(index).center())
    enter(qtbot, window, rows.view.indexWidget(index), text)
