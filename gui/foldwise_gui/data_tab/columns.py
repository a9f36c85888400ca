"""The list of columns, with its search and its switches."""

from collections.abc import Set
from functools import partial
from itertools import compress

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit

from foldwise.data import Table
from foldwise.wording import counted
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.column_list import (
    MISSING,
    NAME,
    RANGE,
    ROLE,
    TYPE,
    USE,
    VALUES,
    ColumnList,
    LinePainter,
)
from foldwise_gui.data_tab.editor import ColumnEditor
from foldwise_gui.data_tab.key import Key
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import Grid, panel
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import STRETCH, column, row
from foldwise_gui.widgets.text import Button, Label, explain

NARROW, SHORT_NAMES, AROUND_NAME = 720, 140, 24  # pixels
MEASURED_NAMES = 200
WIDTHS = {USE: 46, NAME: 210, TYPE: 82, MISSING: 96, RANGE: 124, VALUES: 100}  # pixels


class Columns(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table | None = None
        self.count = Label(role="strong", wrap=False)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search columns")
        self.search.setMaximumWidth(150)
        self.all_on = Button("", partial(self._switch_many, True), "link")
        self.all_off = Button("", partial(self._switch_many, False), "link")
        explain(
            self.all_on, "Identifiers, dates and free text stay off, unless you switch them on one by one."
        )
        self.edit = Button("Edit…", self._edit, "link")
        self.edit.setAccessibleName("Edit the selected column")
        explain(self.edit, "The role, label, type, levels and valid range of the selected column (Enter).")
        self.new = Button("New column…", self.new_column, "link")
        explain(self.new, "Age from dates, BMI, a ratio, a composite outcome, or a formula of your own.")
        self.model = ColumnList(self)
        self.view = view = Grid("Columns", padding=12)
        view.setAccessibleDescription("Space switches the selected columns on or off. Enter edits one.")
        view.setModel(self.model)
        # Otherwise the header asks, at each repaint, whether every one of the lines is selected.
        view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.model, view))
        view.setItemDelegate(LinePainter(self.model))
        view.setSelectionMode(view.SelectionMode.ExtendedSelection)
        view.horizontalHeader().setSectionResizeMode(ROLE, QHeaderView.ResizeMode.Stretch)
        for place, width in WIDTHS.items():
            view.setColumnWidth(place, width)
        self.key = Key()
        tools = row(self.count, STRETCH, self.all_on, self.all_off, self.edit, self.new, self.search, gap=4)
        tools.setContentsMargins(8, 0, 0, 0)
        self.setLayout(column(panel(tools, view, self.key, grow=view)))
        self.search.textChanged.connect(self._list)
        view.clicked.connect(self._click)
        view.doubleClicked.connect(self._double_click)
        view.selectionModel().selectionChanged.connect(self._name_buttons)
        for key, action in (("Space", self._flip_selected), ("Return", self._edit), ("Enter", self._edit)):
            # Given an action, the constructor ignores `context` and takes the key from the whole window.
            QShortcut(key, view, action).setContext(Qt.ShortcutContext.WidgetShortcut)

    def redraw(self) -> None:
        other_table, self._table = self._table is not self.table, self.table
        self.model.present(self.prepared, other_table)
        self.key.present(self.prepared)
        if other_table:
            self.search.clear()
            self._fit_names()
        if self.review or other_table:
            self._list()

    def new_column(self) -> None:
        NewColumn(self).open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window, why a column is off matters more than its histogram."""
        for place in (VALUES, RANGE, MISSING):
            self.view.setColumnHidden(place, self.width() < NARROW)
        self.key.setHidden(self.width() < NARROW)

    def _fit_names(self) -> None:
        """Short names leave more room to say why a column is not used."""
        titles = self.listing.headings[:MEASURED_NAMES]
        widest = max(map(self.fontMetrics().horizontalAdvance, titles)) + AROUND_NAME
        labelled = any(each.label for each in self.listing.shown[:MEASURED_NAMES])  # the name follows it
        width = WIDTHS[NAME] if labelled else min(max(widest, SHORT_NAMES), WIDTHS[NAME])
        self.view.setColumnWidth(NAME, width)

    def _list(self) -> None:
        roles, names, wanted = self.roles, self.listing.names, self.search.text().strip().casefold()
        found = roles
        if wanted:
            matches = [wanted in text for text in self.listing.searched]
            found, names = tuple(compress(roles, matches)), tuple(compress(names, matches))
        self.model.show_lines(found, names)
        predictors = counted(len(self.listing.predictors), "predictor")
        count = f"{predictors} in use; {len(found):,} found" if wanted else f"{predictors} in use"
        self.count.setText(count if roles else "Columns")
        self._name_buttons()

    def _selected(self) -> set[str]:
        """From the ranges: asking Qt for the rows would call the model once for every cell."""
        spans = self.view.selectionModel().selection()
        runs = (
            self.model.names[each.top() : each.bottom() + 1] for each in map(spans.at, range(spans.count()))
        )
        return set().union(*runs)

    def _name_buttons(self) -> None:
        selected = len(self._selected())
        which = "selected" if selected > 1 else "found" if self.search.text().strip() else "all"
        self.all_on.setText(f"Use {which}")
        self.all_off.setText(f"Leave out {which}")
        self.edit.setEnabled(selected == 1)

    def _in_use(self) -> frozenset[str]:
        """As the switches show it."""
        pending = self.model.pending
        return self.listing.predictors.difference(pending).union(compress(pending, pending.values()))

    def _switch(self, names: Set[str], used: bool) -> None:
        """In sets, since a loop over thousands of columns would be a pause."""
        names = (names - self._in_use() if used else names & self._in_use()) & self.listing.switchable
        if names and self.review:
            choices = edits.with_use(self.choices, self.listing, names, used, self.review.answered)
            if choices != self.choices:
                self.model.pending |= dict.fromkeys(names, used)
                self.model.repaint()
                self.take(choices)

    def _switch_many(self, used: bool) -> None:
        selected = self._selected()
        names = selected if len(selected) > 1 else set(self.model.names)
        self._switch(names - (self.listing.aside & self.listing.unused) if used else names, used)

    def _flip_selected(self) -> None:
        selected = self._selected()
        used = selected.isdisjoint(self._in_use())
        if len(selected) > 1:
            self._switch_many(used)
        else:
            self._switch(selected, used)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == USE:
            line = self.model.lines[index.row()]
            self._switch({line.name}, not self.model.used(line))

    def _double_click(self, index: QModelIndex) -> None:
        if index.column() == USE:
            self._click(index)
        else:
            self._edit()

    def _edit(self) -> None:
        if len(selected := self._selected()) == 1:
            ColumnEditor(self, self.model.lines[self.model.names.index(selected.pop())]).open()
