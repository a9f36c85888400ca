"""A bar, with Stop beside it."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from foldwise_gui.widgets.layout import MARGIN, row
from foldwise_gui.widgets.text import Button


class Progress(QWidget):
    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__()
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.stop = Button("Stop", stop)
        self.setLayout(row(self.bar, self.stop, gap=MARGIN))

    def present(self, share: float) -> None:
        self.bar.setValue(round(1000 * share))
