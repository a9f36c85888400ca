"""The longest pause of the window in each action on the Data tab, and the time of one step of scrolling.

Times are processor time of the GUI thread, with wall time in brackets. Add --large for a million rows.
"""

import gc
import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from foldwise_gui.data_tab.loaded import CRITERIA, FIRST_LOOK, TABLE
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.startup import set_up
from foldwise_gui.window import Window
from foldwise_gui.worker import Job
from tests.benchmarks.reading import write


def now():
    return np.array([time.thread_time(), time.perf_counter()]) * 1000


def watch(window, name, action):
    loop, timer, beats, busy = QEventLoop(), QTimer(interval=2), [now()], [0]

    def beat():
        beats.append(now())
        if any(job.running for job in window.findChildren(Job)):
            busy.append(len(beats))
        if len(beats) > busy[-1] + 15:
            loop.quit()

    timer.timeout.connect(beat)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    cpu, wall = np.diff(beats, axis=0).max(axis=0)
    print(
        f"  {name:<24} pause {cpu:4.0f} ms ({wall:4.0f})   done in {(beats[-1] - beats[0])[1] / 1000:.1f} s"
    )


def scroll(name, view, bar):
    marks = [now()]
    for place in np.linspace(0, bar.maximum(), 60):
        bar.setValue(int(place))
        view.repaint()
        marks.append(now())
    cpu, wall = np.median([after - before for before, after in pairwise(marks)], axis=0)
    print(f"  {name:<24} step  {cpu:4.0f} ms ({wall:4.0f})")


def prepare(window):
    page = window.data_tab.loaded
    first, second = (each.name for each in [c for c in page.rows.table.columns if c.storage == "number"][1:3])
    watch(window, "new column", page.columns.new.click)
    dialog = window.findChild(NewColumn)
    watch(window, "choose Formula", lambda: dialog.list.setCurrentRow(dialog.list.count() - 1))
    for name, action in {
        "preview a formula": lambda: dialog.recipe.text.setPlainText(f"{first} / ({second} / 100) ^ 2"),
        "add it": dialog.add.click,
        "enlarge the rows": page.rows.enlarge.click,
        "sort the rows": lambda: page.rows.view.horizontalHeader().sectionClicked.emit(2),
        "search the rows": lambda: page.rows.search.setText("1"),
        "show the columns": page.rows.enlarge.click,
        "correct a cell": lambda: page.rows.cells.typed.emit(first, 0, "1.5"),
        "undo": window.session.undo,
    }.items():
        watch(window, name, action)


def measure(window, path):
    watch(window, "open", lambda: window.open_path(path))
    page = window.data_tab.loaded
    rows, columns = page.rows.view, page.columns
    for name, action in {
        "confirm the outcome": page.outcome.confirm.click,
        "more about the outcome": page.outcome.more.button.click,
        "search": lambda: columns.search.setText("x1"),
        "leave out those found": columns.all_off.click,
        "clear the search": columns.search.clear,
        "select all": columns.view.selectAll,
        "use all": columns.all_on.click,
        "first look": lambda: page.tabs.setCurrentIndex(FIRST_LOOK),
        "inclusion criteria": lambda: page.tabs.setCurrentIndex(CRITERIA),
        "back to the table": lambda: page.tabs.setCurrentIndex(TABLE),
    }.items():
        watch(window, name, action)
    prepare(window)
    scroll("rows, down", rows, rows.verticalScrollBar())
    scroll("rows, across", rows, rows.horizontalScrollBar())
    scroll("list of columns", columns.view, columns.view.verticalScrollBar())
    watch(window, "close the disclosure", page.outcome.more.button.click)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        set_up(QApplication([]))
        gc.disable()  # the application collects on the GUI thread only
        window = Window()
        window.session.may_discard = lambda: True
        window.resize(1366, 700)
        window.show()
        watch(window, "start", window.load)
        for rows, columns in [(100_000, 50), (500, 20_000)] + [(1_000_000, 50)] * ("--large" in sys.argv):
            print(f"{rows:,} x {columns:,}")
            write(path := Path(folder) / f"{rows}.csv", rows, columns, "")
            measure(window, path)
        window.close()


if __name__ == "__main__":
    main()
