"""The Data tab before there is a table."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from foldwise_gui import theme
from foldwise_gui.data_tab.opening import Opener, recent_files
from foldwise_gui.data_tab.parts import Tile
from foldwise_gui.widgets.layout import MARGIN, STRETCH, add, clear, column, framed, row, scrolling
from foldwise_gui.widgets.text import Button, Label, explain
from foldwise_resources.catalogue import EXAMPLES

WIDTH, RECENT_WIDTH = 1000, 250  # pixels


class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        self.open = Button("Open…", opener.choose_file, "primary")
        self.paste = Button("Paste a table", opener.paste)
        explain(self.paste, "Copy the cells in your spreadsheet first, with their row of column names.")
        QShortcut(QKeySequence.StandardKey.Paste, self, opener.paste)
        self.examples: dict[str, Tile] = {}
        self.recent: list[Button] = []
        self.forget = Button("Clear", opener.forget_all, "link")
        self.forget.setAccessibleName("Clear the recent files")
        self._recent_list = column(gap=2)
        heading = row(Label("Recent files", "heading", wrap=False), STRETCH, self.forget)
        self._recent = framed(column(heading, self._recent_list, STRETCH))
        self._recent.setFixedWidth(RECENT_WIDTH)
        examples = column(Label("Try an example", "heading"), self._examples())
        page = framed(column(self._drop_area(), row(examples, self._recent, gap=28, grow=examples), gap=22))
        page.setMaximumWidth(WIDTH)
        centred = row(STRETCH, page, STRETCH)
        centred.setStretchFactor(page, 100)
        self.setLayout(column(scrolling(column(STRETCH, centred, STRETCH, margin=MARGIN))))
        opener.recent_changed.connect(self._list_recent)
        self._list_recent()

    def _drop_area(self) -> QFrame:
        mark = QLabel()
        mark.setPixmap(theme.icon("foldwise").pixmap(QSize(48, 48), self.devicePixelRatioF()))
        title = Label("Drop a patient table here", "title")
        formats = Label("Excel, CSV, SPSS, Stata, SAS or a REDCap export, with one row a patient.", "muted")
        promise = Label("Your data stay on this computer, and your file is never changed.", "small")
        for label in (mark, title, formats, promise):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for button in (self.open, self.paste):
            button.setMinimumSize(140, 34)
        buttons = row(STRETCH, self.open, self.paste, STRETCH)
        buttons.setContentsMargins(0, 10, 0, 10)
        return framed(column(mark, title, formats, buttons, promise, margin=30), "drop")

    def _examples(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(10)
        for at, example in enumerate(EXAMPLES):
            lines = Label(example.title, "strong"), Label(example.description, "small")
            tile = self.examples[example.key] = Tile(
                partial(self._opener.try_example, example), *lines, margin=10
            )
            tile.setProperty("role", "tile")
            explain(tile, example.credit)
            grid.addWidget(tile, *divmod(at, 2))
            grid.setColumnStretch(at % 2, 1)
        return grid

    def _list_recent(self) -> None:
        clear(self._recent_list)
        self.recent = []
        for path in recent_files():
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, RECENT_WIDTH - 16)
            self.recent.append(Button(name, partial(self._opener.open_path, path), "link"))
            explain(self.recent[-1], str(path))
        add(self._recent_list, *self.recent)
        self._recent.setHidden(not self.recent)
