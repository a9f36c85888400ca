"""A line that says what is being written, and then that it is done."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, IconButton


class Status(Banner):
    def __init__(self) -> None:
        self._act: Callable[[], object] | None = None
        self.button = Button("", self._clicked, "link")
        super().__init__("", "info", self.button, IconButton("close", "Dismiss", self.clear))

    def clear(self) -> None:
        self.say("")

    def working(self, text: str, stop: Callable[[], object] | None = None) -> None:
        self._offer("Stop", stop)
        self.say(text, "info")

    def done(self, text: str, folder: Path) -> None:
        self._offer("Show the folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)))
        self.say(text, "good")

    def failed(self, error: Exception) -> None:
        self._offer("", None)
        self.say(str(error), "error")

    def settle(self) -> None:
        """For work that ended with no word, because it was stopped."""
        if self.property("role") == "info":
            self.clear()

    def _offer(self, text: str, act: Callable[[], object] | None) -> None:
        self._act = act
        self.button.setText(text)
        self.button.setVisible(act is not None)

    def _clicked(self) -> None:
        if self._act:
            self._act()
