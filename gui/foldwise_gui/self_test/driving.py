"""Works the real window without a user, and without touching the user's settings or recovery copies."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QAbstractButton

from foldwise_drawing.export import application
from foldwise_gui.faults import log_path
from foldwise_gui.self_test.checks import expect
from foldwise_gui.startup import open_window, set_up

PATIENCE = 900  # seconds for one step, on a slow computer that has compiled nothing yet
GLANCE = 20  # milliseconds


class Driver:
    def __init__(self) -> None:
        self.window = open_window()
        self.session = self.window.session
        self.session.may_discard = lambda: True
        self._faults: list[BaseException] = []
        sys.excepthook = lambda kind, fault, trace: self._faults.append(fault)

    def pause(self, milliseconds: int) -> None:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop, loop.quit)
        loop.exec()
        if self._faults:
            raise self._faults[0]
        complaint = self.window.message.label.text()
        expect(not complaint, f"the window has no complaint: {complaint}")

    def wait(self, until: Callable[[], object]) -> None:
        deadline = monotonic() + PATIENCE
        self.pause(GLANCE)
        while not until():
            expect(monotonic() < deadline, f"each step ends within {PATIENCE} seconds")
            self.pause(GLANCE)

    def is_idle(self) -> bool:
        files, session = self.window.files, self.session
        exporting = files.exporter is not None and files.exporter.job.running
        return not (session.reading or session.checking or session.running or files.study.busy or exporting)

    def press(self, button: QAbstractButton, until: Callable[[], object] | None = None) -> None:
        self.wait(button.isVisible)
        expect(button.isEnabled(), f"'{button.text()}' can be pressed")
        button.click()
        self.wait(until or self.is_idle)


@contextmanager
def driven(folder: Path) -> Iterator[Driver]:
    """Settings, and whatever the window saves unless told otherwise, go into `folder`."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    app = application()
    set_up(app)
    app.setApplicationName("Foldwise self-test")  # which names the folder of its working files
    QSettings().setValue("folder", str(folder))
    driver = Driver()
    try:
        driver.wait(lambda: hasattr(driver.window, "results_tab"))
        yield driver
    finally:
        driver.window.close()
        shutil.rmtree(log_path().parent, ignore_errors=True)
