"""Work that only the GUI thread may do, such as making widgets, in steps too short to be noticed."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

AT_A_TIME = 60  # widgets

Steps = Iterator[None]  # a generator that yields wherever it may be interrupted


def finish(steps: Steps) -> None:
    for _ in steps:
        pass


def each_widget(widgets: list[QWidget], work: Callable[[QWidget], None]) -> Steps:
    for count, widget in enumerate(widgets):
        if count % AT_A_TIME == 0:
            yield
        if isValid(widget):
            work(widget)


def polishing(page: QWidget) -> Steps:
    """Children first, since polishing a widget polishes all that it holds."""
    return each_widget([*reversed(page.findChildren(QWidget)), page], QWidget.ensurePolished)


class Turns(QObject):
    """Between two steps, the window paints and answers."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._take_next)

    def start(self, steps: Steps) -> None:
        """In place of any that are still waiting."""
        self._steps = steps
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()

    def _take_next(self) -> None:
        for _ in self._steps:
            self._timer.start()
            return
