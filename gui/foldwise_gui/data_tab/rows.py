"""The rows as they were read, under one sentence. Only the cells on screen are ever turned into text."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from foldwise.data import Column
from foldwise_gui import theme
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.data_tab.parts import ROOT, Grid, Index, ItemRole, panel
from foldwise_gui.data_tab.reading import ReadingDialog, reading_link
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import column, row
from foldwise_gui.widgets.text import Button, Label, tooltip

MEASURED_COLUMNS, MEASURED_ROWS = 60, 12
NARROWEST, USUAL, WIDEST, INSET = 56, 104, 230, 8  # pixels
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


def _side(shown: Column) -> Qt.AlignmentFlag:
    return RIGHT if shown.storage == "number" else LEFT


class Cells(QAbstractTableModel):
    columns: tuple[Column, ...] = ()
    length = 0

    def replace(self, columns: tuple[Column, ...]) -> None:
        self.beginResetModel()
        self.columns, self.length = columns, len(columns[0])
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.length

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        if role in (ItemRole.DisplayRole, ItemRole.AccessibleTextRole):
            return self.columns[index.column()].text(index.row())
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == ItemRole.DisplayRole else None
        shown = self.columns[section]
        match role:
            case ItemRole.DisplayRole:
                return shown.name
            case ItemRole.TextAlignmentRole:
                return _side(shown)
            case ItemRole.ToolTipRole:
                return tooltip(f"{shown.name}\n{shown.label}".strip())
        return None


class _Painter(QStyledItemDelegate):
    """Several times quicker than asking the model for each role and the style sheet for each rule."""

    def __init__(self, cells: Cells) -> None:
        super().__init__(cells)
        self._cells = cells
        self.unused: set[str] = set()
        self.outcome = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, shown, box = theme.colours(), self._cells.columns[index.column()], option.rect
        if shown.name == self.outcome:
            painter.fillRect(box, QColor(colours.tint))
        painter.fillRect(box.right(), box.top(), 1, box.height(), QColor(colours.grid))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(colours.accent_text))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        text = shown.text(index.row())
        shade = colours.disabled if not text else colours.muted if shown.name in self.unused else colours.text
        painter.setPen(QColor(shade))
        text = option.fontMetrics.elidedText(
            text or "–", Qt.TextElideMode.ElideRight, box.width() - 2 * INSET
        )
        painter.drawText(box.adjusted(INSET, 0, -INSET, 0), _side(shown), text)


class Rows(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = Label(role="strong")
        self.how = Button("", self._show_reading, "link")
        self.cells = Cells(self)
        self._painter = _Painter(self.cells)
        self.view = Grid("Rows", padding=6)
        self.view.setProperty("role", "rows")
        self.view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.view.setModel(self.cells)
        self.view.setItemDelegate(self._painter)
        self.view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.view.horizontalHeader().setDefaultSectionSize(USUAL)
        self.view.verticalHeader().setDefaultAlignment(RIGHT)
        self.view.verticalHeader().show()
        heading = row(self.summary, self.how, grow=self.summary)
        heading.setContentsMargins(INSET, 0, 0, 0)
        self.setLayout(column(panel(heading, self.view, grow=self.view)))

    def redraw(self) -> None:
        table = self.table
        if self.cells.columns is not table.columns:
            self.summary.setText(table.summary)
            self.how.setText(reading_link(table))
            self.cells.replace(table.columns)
            self._fit()
        self._painter.unused = {each.name for each in self.roles if each.role == "unused"}
        self._painter.outcome = self.choices.outcome
        self.view.viewport().update()

    def _fit(self) -> None:
        width, length = self.fontMetrics().horizontalAdvance, self.cells.length
        self.view.verticalHeader().setFixedWidth(width(f"{length:,}") + 3 * INSET)
        for at, shown in enumerate(self.cells.columns[:MEASURED_COLUMNS]):
            texts = [shown.name, *map(shown.text, range(0, length, length // MEASURED_ROWS + 1))]
            self.view.setColumnWidth(at, min(max(NARROWEST, max(map(width, texts)) + 4 * INSET), WIDEST))

    def _show_reading(self) -> None:
        ReadingDialog(self, self.session, external=False).open()
