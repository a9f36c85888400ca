"""What changed when the study was given other data."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from foldwise.errors import Notice
from foldwise_gui.data_tab.parts import Sheet
from foldwise_gui.widgets.dialogs import size_within_screen
from foldwise_gui.widgets.layout import STRETCH, column, scrolling
from foldwise_gui.widgets.notices import Notices
from foldwise_gui.widgets.text import Button, Label

KEPT = "Your other choices and your earlier runs are kept. Edit › Undo goes back."


class Changes(Sheet):
    def __init__(self, parent: QWidget, changes: Sequence[Notice]) -> None:
        super().__init__(parent, "What changed")
        self.notices = Notices()
        self.notices.show_notices(changes)
        lines = scrolling(column(self.notices, STRETCH))
        self.lay_out(
            lines, Label(KEPT, "muted"), buttons=[Button("Close", self.accept, "primary")], grow=lines
        )
        size_within_screen(self, 640, 380)
