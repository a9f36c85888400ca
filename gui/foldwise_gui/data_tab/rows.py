"""The rows, to sort, search and correct. Only the cells on screen are ever turned into text."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QTableView

from foldwise.arrays import Ints
from foldwise.data import Column, Table
from foldwise.data.finding import arranged
from foldwise.errors import InputError
from foldwise.intake.corrections import with_correction
from foldwise.wording import counted
from foldwise_gui.data_tab.cells import INSET, RIGHT, CellPainter, Cells
from foldwise_gui.data_tab.corrections import CorrectionList
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Grid, panel
from foldwise_gui.data_tab.reading import ReadingDialog, reading_link
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import column, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label, explain
from foldwise_gui.worker import Job

Policy = QSizePolicy.Policy
MEASURED_COLUMNS, MEASURED_ROWS = 60, 12
NARROWEST, USUAL, WIDEST = 56, 104, 230  # pixels
HOW_TO = "Click a heading to sort. Double-click a cell, or press F2, to correct it."
FROM_VISIT = "the outcome as it was known when you predict"


class Rows(Pane):
    enlarged = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self._sorted_by, self._falling = "", False
        self._folded = False
        self._headings: tuple[str, ...] = ()
        self.summary, self.hint = Label(role="strong"), Label(HOW_TO, "small")
        self.how = Button("", self._show_reading, "link")
        self.corrections = Button("", lambda: CorrectionList(self).open(), "link")
        self.enlarge = Button("", lambda: self._set_large(self.search.isHidden()), "link")
        explain(self.enlarge, f"Fills the page with the rows, and lets you search them. {HOW_TO}")
        self.search = QLineEdit(placeholderText="Search the rows", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the rows")
        self.search.setMaximumWidth(190)
        self.problem = Banner("", "error")
        self.cells = Cells(self)
        self._painter = CellPainter(self.cells)
        self.view = self._grid()
        heading = row(self.summary, self.corrections, self.how, self.enlarge, self.search, grow=self.summary)
        heading.setContentsMargins(INSET, 0, 0, 0)
        self.setLayout(column(panel(heading, self.problem, self.view, self.hint, grow=self.view)))
        self._job = Job(self)
        self._job.produced.connect(self._show_rows)
        self.search.textChanged.connect(self._arrange)
        self.cells.typed.connect(self._correct)
        QShortcut(QKeySequence.StandardKey.Find, self, partial(self._set_large, True))
        self._set_large(False)

    def _grid(self) -> Grid:
        view = Grid("Rows", padding=6)
        view.setAccessibleDescription(HOW_TO)
        view.setProperty("role", "rows")
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.setEditTriggers(QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed)
        view.setModel(self.cells)
        view.setItemDelegate(self._painter)
        view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        view.horizontalHeader().setDefaultSectionSize(USUAL)
        view.horizontalHeader().setSectionsClickable(True)
        view.horizontalHeader().sectionClicked.connect(self._sort)
        view.verticalHeader().setDefaultAlignment(RIGHT)
        view.verticalHeader().show()
        sort = QShortcut("Space", view, lambda: self._sort(max(view.currentIndex().column(), 0)))
        sort.setContext(Qt.ShortcutContext.WidgetShortcut)
        return view

    def redraw(self) -> None:
        table, choices = self.table, self.choices
        other_table, self._table = self._table is not table, table
        before, self._headings = self._headings, self.listing.headings
        columns, other_columns = self.listing.shown, self._headings != before
        added = dict.fromkeys((each.name for each in columns[len(table.columns) :]), FROM_VISIT)
        self.cells.computed = added | {each.name: each.formula for each in choices.computed}
        self.cells.corrected = {(c.column, c.row): c.old for c in choices.corrections if not c.external}
        self.cells.present(columns, other_table)
        if other_table:
            self._sorted_by = ""
            self.search.clear()
            self.how.setText(reading_link(table))
        if other_table or other_columns:
            self._fit()
        self._painter.unused = self.listing.unused
        self._painter.outcome = choices.outcome
        self.corrections.setText(counted(len(choices.corrections), "correction"))
        self.corrections.setVisible(bool(choices.corrections))
        self.problem.say("")
        if other_table or other_columns:  # a corrected row stays where it is, so that it can be checked
            self._arrange()
        self.view.viewport().update()

    def fold(self, folded: bool) -> None:
        """Down to its heading, except while it is enlarged."""
        if folded != self._folded:
            self._folded = folded
            self._set_large(not self.search.isHidden())

    def _set_large(self, large: bool) -> None:
        hidden = self._folded and not large
        self.enlarge.setText("Show the columns" if large else "Show the rows" if hidden else "Enlarge")
        self.view.setHidden(hidden)
        self.setSizePolicy(Policy.Preferred, Policy.Maximum if hidden else Policy.Preferred)
        for part in (self.search, self.hint):
            part.setVisible(large)
        if large:
            self.search.setFocus()
        else:
            self.search.clear()
        self.enlarged.emit(large)

    def _sort(self, place: int) -> None:
        """Rising, then falling, then as in the file."""
        name = self.cells.columns[place].name
        again = name == self._sorted_by
        self._sorted_by, self._falling = "" if again and self._falling else name, again
        self._arrange()

    def _arrange(self) -> None:
        columns = self.cells.columns
        named = (each for each in columns if each.name == self._sorted_by)
        by: Column | None = next(named, None) if self._sorted_by else None
        if by is None and not self.search.text().strip():
            self._job.stop()
            self._show_rows(None)
        else:
            self._job.call(partial(arranged, columns, self.search.text(), by, self._falling))

    def _show_rows(self, rows: Ints | None) -> None:
        self.cells.arrange(rows, self._sorted_by, self._falling)
        searched = rows is not None and self.search.text().strip()
        found = f"{self.cells.rowCount():,} of {counted(len(self.table), 'row')} found."
        self.summary.setText(found if searched else self.table.summary)

    def _correct(self, name: str, row: int, text: str) -> None:
        try:
            self.take(with_correction(self.choices, self.table, name, row, text))
        except InputError as problem:
            self.problem.say(str(problem))

    def _fit(self) -> None:
        width, length = self.fontMetrics().horizontalAdvance, len(self.table)
        self.view.verticalHeader().setFixedWidth(width(f"{length:,}") + 3 * INSET)
        for at, shown in enumerate(self.cells.columns[:MEASURED_COLUMNS]):
            rows = range(0, length, length // MEASURED_ROWS + 1)
            texts = [shown.title, *(self.cells.text(shown, each) for each in rows)]
            self.view.setColumnWidth(at, min(max(NARROWEST, max(map(width, texts)) + 4 * INSET), WIDEST))

    def _show_reading(self) -> None:
        ReadingDialog(self, self.session, external=False).open()
