"""A Tabulation on screen: as tall as its rows, with hints and swatches."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QMimeData, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QTableView

from foldwise.exhibits import Cell, Tabulation
from foldwise_gui import theme
from foldwise_gui.theme import inks
from foldwise_gui.widgets.dialogs import ask_to_save
from foldwise_gui.widgets.exhibit import ExhibitActions
from foldwise_gui.widgets.table_text import as_cell, as_html, as_text
from foldwise_gui.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
MEASURED_ROWS = 60  # widths come from this many
WIDEST_COLUMN, PADDING = 420, 18  # pixels


class Cells(QAbstractTableModel):
    table = Tabulation("", "", (), ())

    def replace(self, table: Tabulation) -> None:
        """A live table keeps its shape, and so its selection and scroll position."""
        if (len(table.rows), table.header) == (len(self.table.rows), self.table.header):
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        else:
            self.beginResetModel()
            self.table = table
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entries = self.table.rows[index.row()]
        return _aspect(as_cell(entries[index.column()]), role) if index.column() < len(entries) else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal and section < len(self.table.header)
        return _aspect(as_cell(self.table.header[section]), role) if across else None


def _aspect(cell: Cell, role: int) -> Any:
    match role:
        case Role.DisplayRole | Role.AccessibleTextRole:
            return cell.text
        case Role.ToolTipRole:
            return tooltip(cell.hint) or None
        case Role.AccessibleDescriptionRole:
            return cell.hint
        case Role.DecorationRole if cell.ink:
            return inks.swatch(cell.ink, theme.colours())
        case Role.ForegroundRole if cell.tone == "muted":
            return QColor(theme.colours().muted)
        case Role.FontRole if cell.tone == "strong":
            font = QApplication.font()
            font.setWeight(font.Weight.DemiBold)
            return font
    return None


class TabulationView(QTableView):
    def __init__(self, table: Tabulation | None = None, most_rows: int = 14) -> None:
        super().__init__()
        self.cells = Cells(self)
        self.most_rows = most_rows  # more than this scroll
        self._wanted: list[tuple[int, int]] = []  # each column's least and full width
        self._height = 0
        self.setModel(self.cells)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        flags = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
        header.setDefaultAlignment(flags | Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap.value))
        self.menu = ExhibitActions(self, "table", self.copy, self.save)
        if table:
            self.show_table(table)

    @property
    def table(self) -> Tabulation:
        return self.cells.table

    def show_table(self, table: Tabulation) -> None:
        if table != self.table:
            self.cells.replace(table)
            self.setAccessibleName(table.title)
            self._wanted = [self._widths(index) for index in range(len(table.header))]
            self._fit()

    def copy(self) -> None:
        content = QMimeData()
        content.setText(as_text(self.table, "\t"))
        content.setHtml(as_html(self.table))
        QApplication.clipboard().setMimeData(content)

    def save(self) -> None:
        table = self.table
        if path := ask_to_save(self, "Save table", table.key, {"csv": "Table for Excel"}):
            self.menu.write(path, lambda: as_text(table, ",").encode("utf-8-sig"))

    def _widths(self, index: int) -> tuple[int, int]:
        plain = self.fontMetrics()
        strong = QFontMetrics(_aspect(Cell("", tone="strong"), Role.FontRole))
        cells = [as_cell(row[index]) for row in self.table.rows[:MEASURED_ROWS] if index < len(row)]
        heading = as_cell(self.table.header[index])
        widths = [
            (strong if cell.tone == "strong" else plain).size(0, cell.text).width()
            + bool(cell.ink) * (inks.SWATCH[0] + 8)
            for cell in (heading, *cells)
        ]
        words = [plain.horizontalAdvance(word) for word in heading.text.split()]
        least = min(max([*words, *widths[1:]], default=0), WIDEST_COLUMN)
        return least + PADDING, max(least, *widths) + PADDING

    def _fit(self) -> None:
        """Headings wrap before the table scrolls sideways."""
        room, header, metrics = self.viewport().width(), self.horizontalHeader(), self.fontMetrics()
        least, full = (sum(widths[side] for widths in self._wanted) for side in (0, 1))
        share = min(1.0, max(0, room - least) / max(1, full - least))
        spare = max(0, room - full) // max(1, len(self._wanted))
        header_height = 0
        for index, (narrow, wide) in enumerate(self._wanted):
            width = int(narrow + share * (wide - narrow)) + spare
            header.resizeSection(index, width)
            text = as_cell(self.table.header[index]).text
            needed = metrics.boundingRect(0, 0, width - PADDING + 2, 0, Qt.TextFlag.TextWordWrap, text)
            header_height = max(header_height, needed.height() + 8)
        header.setFixedHeight(header_height)
        rows, row_height = self.verticalHeader(), metrics.height() + 8
        rows.setMinimumSectionSize(row_height)
        rows.setDefaultSectionSize(row_height)
        entries = (as_cell(entry).text for row in self.table.rows[:MEASURED_ROWS] for entry in row)
        if any(narrow > WIDEST_COLUMN for narrow, _ in self._wanted) or any("\n" in text for text in entries):
            for index in range(min(len(self.table.rows), MEASURED_ROWS)):
                self.resizeRowToContents(index)
        shown = sum(self.rowHeight(index) for index in range(min(len(self.table.rows), self.most_rows)))
        height = header_height + shown + (least > room) * self.horizontalScrollBar().sizeHint().height()
        if height != self._height:
            self._height = height
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(sum(narrow for narrow, _ in self._wanted), self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
