"""Says why the very first comparison on a computer has to wait."""

from collections.abc import Callable
from typing import Any

from numba.core import event
from PySide6.QtCore import QTimer, Signal

from foldwise_gui.widgets.notices import Banner

WHY = (
    "Foldwise is preparing its calculations for this computer. This happens only once, and can take a "
    "minute. You can carry on meanwhile."
)
COMPILE = "numba:compile"  # not announced when the compiled code is found on disk
LINGER = 1500  # milliseconds, which bridge the gap from one routine to the next


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, count: Callable[[int], None]) -> None:
        self._count = count

    def on_start(self, _: Any) -> None:
        self._count(1)

    def on_end(self, _: Any) -> None:
        self._count(-1)


class Compiling(Banner):
    _counted = Signal(int)  # from whichever thread compiles

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("spanning", True)
        self._open = 0
        self._timer = QTimer(self, singleShot=True, interval=LINGER)
        self._timer.timeout.connect(lambda: self.say(WHY if self._open else ""))
        self._counted.connect(self._count)
        self._listener = _Listener(self._counted.emit)
        event.register(COMPILE, self._listener)

    def stop_listening(self) -> None:
        event.unregister(COMPILE, self._listener)

    def _count(self, step: int) -> None:
        self._open = max(0, self._open + step)  # one may have begun before anyone listened
        self.say(WHY)
        self._timer.start()
