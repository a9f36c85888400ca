"""Figures that change together are drawn in successive frames, so that the window answers in between."""

from time import perf_counter

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

GAP = 6  # milliseconds between the drawing of two figures
LONGEST_WAIT = 0.2  # seconds, or only the first figure would follow a window that is being resized
JUST_DRAWN = "figure_drawn"  # the property of a window that says by which figure, until the gap has passed


class Pace:
    """Of one figure."""

    def __init__(self) -> None:
        self._first_asked: float | None = None

    def waits(self, viewport: QWidget) -> bool:
        """If so, it will be asked to paint again."""
        now, last = perf_counter(), viewport.window().property(JUST_DRAWN)
        self._first_asked = self._first_asked or now
        if last and last != str(id(self)) and now - self._first_asked < LONGEST_WAIT:
            QTimer.singleShot(GAP, viewport, viewport.update)
            return True
        return False

    def drawn(self, viewport: QWidget) -> None:
        """A timer ends the gap, and not the clock, because a slow frame would outlast it."""
        self._first_asked, window = None, viewport.window()
        window.setProperty(JUST_DRAWN, str(id(self)))
        QTimer.singleShot(GAP, window, lambda: window.setProperty(JUST_DRAWN, None))
