"""Seeded random clicking in the real window.

    python -m tests.sweeps.clicking FIRST_SEED SESSIONS ACTIONS

Each session is a process of its own, so that a crash is seen. It acts on whatever is visible and enabled,
so it knows no control by name. The actions are seeded, but how far the worker gets between two is not.
"""

import faulthandler
import gc
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
from PySide6 import QtWidgets as W
from PySide6.QtCore import QEvent, QPoint, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from shiboken6 import isValid

from tests.sweeps.awkward import awkward_study
from tests.sweeps.soundness import Faults, check_text

TICK = 15  # milliseconds
PATIENCE = 5.0  # seconds that an action may wait for the work before it
TYPED = (
    "",
    "0",
    "1",
    "-1",
    "0.5",
    "12",
    "365",
    "1e999",
    "1,5",
    "abc",
    "age / 0",
    "<b>",
    "age",
    "99999999999",
)


class Clicker:
    def __init__(self, seed, actions, folder):
        from foldwise.outcomes import OUTCOMES
        from foldwise_gui.startup import open_window

        self.random, self.left, self.folder = random.Random(seed), actions, folder
        self.seed, self.faults, self.trail, self.wait_until = seed, Faults(), deque(maxlen=6), 0.0
        self.runs, self.views, self.controls = set(), set(), set()
        outcome = list(OUTCOMES.values())[seed % len(OUTCOMES)]
        here, there, self.choices = awkward_study(outcome, np.random.default_rng(seed), sizes=(90, 140))
        self.tables = [folder / "here.csv", folder / "there.csv"]
        for table, path in zip((here, there), self.tables):
            table.to_csv(path, index=False)
        self.originals = [path.read_bytes() for path in self.tables]
        W.QFileDialog.getOpenFileName = lambda *_: (str(self.random.choice(self.readable())), "")
        W.QFileDialog.getSaveFileName = lambda *_: (
            str(folder / self.random.choice(["a", "b", "here.csv"])),
            "",
        )
        W.QFileDialog.getExistingDirectory = lambda *_: str(folder)
        QDesktopServices.openUrl = lambda _: True
        QSettings().setValue("folder", str(folder))
        self.window = open_window()
        sys.excepthook = lambda _, error, __: self.fault(error)
        threading.excepthook = lambda raised: self.fault(raised.exc_value)
        self.timer = QTimer(interval=TICK)
        self.timer.timeout.connect(self.tick)
        self.window.loaded.connect(self.begin)

    def readable(self):
        return [*self.tables, *sorted(self.folder.glob("*.foldwise*"))]

    def fault(self, error):
        self.faults.add(error, f"seed {self.seed}, after {'; '.join(self.trail)}")

    def begin(self):
        """Most of the window is reached only with a run."""
        from foldwise.choices import DataChoices
        from foldwise.study import Study, Validation

        session, choices = self.window.session, dict(self.choices)
        choices["event"] = tuple(choices.get("event", ()))
        quick = Study(DataChoices("y", centre="ward", **choices), validation=Validation(folds=3, repeats=1))

        def quicken():
            session.replaced.disconnect(quicken)
            session.choose(data=quick.data, validation=quick.validation)

        session.replaced.connect(quicken)
        session.open(self.tables[0])
        self.wait_until = time.monotonic() + PATIENCE
        self.timer.start()

    def tick(self):
        from foldwise_gui.worker import Job

        if time.monotonic() < self.wait_until and any(job.running for job in self.window.findChildren(Job)):
            return
        self.left -= 1
        if self.left < 0:
            self.finish()
            return
        front = W.QApplication.activePopupWidget() or W.QApplication.activeModalWidget()
        dialogs = [each for each in self.window.findChildren(W.QDialog) if each.isVisible()]
        front = front or self.random.choice([self.window, *dialogs * 3])
        widgets = [
            each for each in front.findChildren(W.QWidget) if each.isVisible() and each.window() is front
        ]
        self.read(widgets)
        self.note_progress()
        name, act = self.choose(front, [each for each in widgets if each.isEnabled()])
        self.trail.append(name)
        self.controls.add(name)
        # Not from here: a dialog's own event loop would stop the ticks that must answer it.
        QTimer.singleShot(0, act)
        self.wait_until = time.monotonic() + PATIENCE if self.random.random() < 0.7 or not self.runs else 0.0

    def note_progress(self):
        topic = self.window.results_tab.topic
        self.runs |= {
            id(run.results.plan) for run in self.window.session.runs if run.results and run.results.complete
        }
        self.views |= {topic.view.key} if topic.isVisible() and topic.panel.exhibits else set()

    def read(self, widgets):
        for widget in widgets:
            texts = [widget.text()] if isinstance(widget, W.QLabel) else []
            if isinstance(widget, W.QTableWidget):
                cells = (
                    widget.item(r, c)
                    for r in range(min(widget.rowCount(), 20))
                    for c in range(widget.columnCount())
                )
                texts = [cell.text() for cell in cells if cell]
            try:
                check_text("\n".join(texts))
            except AssertionError as error:
                self.fault(error)

    def choose(self, front, widgets):
        session, chance = self.window.session, self.random.random()
        if front is self.window and not (session.runs or session.running) and chance < 0.7:
            if session.check.plan:
                return "compare", session.compare
            if session.checking:
                return "wait", lambda: None
            if session.check.review and session.check.review.questions:
                answers = {
                    each.id: self.random.choice(list(each.choices)) for each in session.check.review.questions
                }
                return "answer", partial(session.choose_data, answers=session.study.data.answers | answers)
        if front is self.window and session.runs and chance < 0.15:
            return "results", partial(front.tabs.setCurrentIndex, front.tabs.count() - 1)
        if chance > 0.98:
            return "resize", partial(
                front.resize, self.random.randint(900, 1400), self.random.randint(470, 800)
            )
        if front is not self.window and (chance > 0.92 or not widgets):
            return "escape", partial(QTest.keyClick, front, Qt.Key.Key_Escape)
        if front is self.window and chance > 0.93:
            menus = front.menuBar().findChildren(W.QMenu)
            actions = [each for menu in menus for each in menu.actions() if each.isEnabled() and each.text()]
            action = self.random.choice([each for each in actions if each.shortcut().toString() != "Ctrl+Q"])
            return f"menu {action.text()}", action.trigger
        usable = [
            (widget, use)
            for widget in widgets
            for kind, use in self.uses().items()
            if isinstance(widget, kind)
        ]
        if not usable:
            return "escape", partial(QTest.keyClick, front, Qt.Key.Key_Escape)
        # Tabs and lists lead to many pages each.
        weights = [4 if isinstance(widget, W.QTabBar | W.QListView) else 1 for widget, _ in usable]
        ((widget, use),) = self.random.choices(usable, weights)
        name = widget.accessibleName() or (widget.text() if isinstance(widget, W.QAbstractButton) else "")
        return (
            f"{type(widget).__name__} {name}",
            lambda: isValid(widget) and widget.isVisible() and widget.isEnabled() and use(widget),
        )

    def uses(self):
        return {
            W.QAbstractButton: W.QAbstractButton.click,
            W.QComboBox: self.select,
            W.QTabBar: self.turn,
            W.QLineEdit: self.type,
            W.QPlainTextEdit: lambda box: box.setPlainText(self.random.choice(TYPED)),
            W.QSlider: lambda slider: slider.setValue(
                self.random.randint(slider.minimum(), slider.maximum())
            ),
            W.QAbstractItemView: self.click_cell,
        }

    def select(self, box):
        at = self.random.randrange(box.count()) if box.count() else -1
        if box.model().flags(box.model().index(at, 0)) & Qt.ItemFlag.ItemIsEnabled:
            box.setCurrentIndex(at)
            box.activated.emit(at)

    def turn(self, tabs):
        if enabled := [at for at in range(tabs.count()) if tabs.isTabEnabled(at)]:
            tabs.setCurrentIndex(self.random.choice(enabled))

    def type(self, line):
        line.selectAll()
        QTest.keyClick(line, Qt.Key.Key_Delete)
        QTest.keyClicks(line, self.random.choice(TYPED))
        QTest.keyClick(line, Qt.Key.Key_Return)

    def click_cell(self, view):
        area, left = view.viewport(), Qt.MouseButton.LeftButton
        spots = [
            QPoint(
                self.random.choice([12, self.random.randint(0, area.width())]),
                self.random.randint(0, area.height()),
            )
            for _ in range(8)
        ]
        spot = next((each for each in spots if view.indexAt(each).isValid()), spots[0])
        QTest.mouseClick(area, left, pos=spot)
        if isValid(area) and self.random.random() < 0.2:
            QTest.mouseDClick(area, left, pos=spot)

    def finish(self):
        if front := W.QApplication.activePopupWidget() or W.QApplication.activeModalWidget():
            front.close()
            return
        self.timer.stop()
        if [path.read_bytes() for path in self.tables] != self.originals:
            self.fault(AssertionError("An input file was changed."))
        self.window.session.may_discard = lambda: True
        self.window.close()
        W.QApplication.exit(bool(self.faults.found))


def one_session(seed, actions):
    from foldwise_gui.startup import set_up

    faulthandler.enable()
    gc.disable()  # as in the application
    with tempfile.TemporaryDirectory() as folder:
        from foldwise_gui.files import recovery

        recovery.recovery_folder = lambda: Path(folder) / "recovery"
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        app = W.QApplication([])
        set_up(app)
        clicker = Clicker(seed, actions, Path(folder))
        status = app.exec()
        print(
            f"Seed {seed}: {actions - max(clicker.left, 0)} actions on {len(clicker.controls)} controls, "
            f"{len(clicker.runs)} runs, {len(clicker.views)} views, {time.process_time():.0f} s of CPU."
        )
        clicker.window.deleteLater()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return status


def in_a_process(seed, actions):
    code = (
        f"import sys; from tests.sweeps.clicking import one_session; sys.exit(one_session({seed}, {actions}))"
    )
    return subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
        env={"QT_QPA_PLATFORM": "offscreen"} | dict(os.environ),
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=300 + PATIENCE * actions,
    )


if __name__ == "__main__":
    first, sessions, actions = map(int, sys.argv[1:])
    failed = []
    for seed in range(first, first + sessions):
        done = in_a_process(seed, actions)
        print(re.sub("This plugin does not support.*\n", "", done.stdout)[-5000:], end="", flush=True)
        failed += [f"{seed} (exit status {done.returncode})"] if done.returncode else []
    print(f"Faults in seeds {', '.join(failed)}." if failed else "No faults.")
    sys.exit(bool(failed))
