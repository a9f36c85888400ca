"""Each figure is drawn in a turn of its own, so that the window answers in between."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

from foldwise_gui.worker import hold_work

_waiting: dict[QObject, Callable[[], None]] = {}  # in the order of asking


def draw_soon(view: QObject, draw: Callable[[], None]) -> None:
    """Once, however often the view asks before its turn."""
    if not _waiting:
        QTimer.singleShot(1, _draw_next)
    _waiting[view] = draw


def _draw_next() -> None:
    draw = _waiting.pop(view := next(iter(_waiting)))
    try:
        if isValid(view):
            hold_work()
            draw()
    finally:  # or a fault in one figure would leave all the others blank
        if _waiting:
            QTimer.singleShot(1, _draw_next)
