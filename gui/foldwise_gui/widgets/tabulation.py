"""A Tabulation on screen: as tall as its rows, with hints and swatches."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QTableWidget, QTableWidgetItem

from foldwise.exhibits import Cell, Tabulation
from foldwise.reporting.cells import as_cell
from foldwise_drawing import inks
from foldwise_gui import theme
from foldwise_gui.widgets.dialogs import ask_to_save
from foldwise_gui.widgets.exhibit import ExhibitActions
from foldwise_gui.widgets.table_text import as_html, as_text
from foldwise_gui.widgets.text import tooltip

MEASURED_ROWS = 60  # widths come from this many, and further rows are filled in as they scroll into view
WIDEST_COLUMN, PADDING = 420, 18  # pixels
HEADING_PADDING = 14  # pixels, as in the style sheet
SMALLER_TYPE = 0.92


def _strong(plain: QFont) -> QFont:
    font = QFont(plain)
    font.setWeight(QFont.Weight.DemiBold)
    return font


def _usual_metrics() -> QFontMetrics:
    """Headings keep this size when the cells shrink."""
    return QFontMetrics(QApplication.font())


def _item(cell: Cell, font: QFont) -> QTableWidgetItem:
    item = QTableWidgetItem(cell.text)
    if cell.hint:
        item.setToolTip(tooltip(cell.hint))
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, cell.hint)
    if cell.ink:
        item.setData(Qt.ItemDataRole.DecorationRole, inks.swatch(cell.ink, theme.colours()))
    if cell.tone == "muted":
        item.setForeground(QColor(theme.colours().muted))
    elif cell.tone == "strong":
        item.setFont(_strong(font))
    return item


class TabulationView(QTableWidget):
    """Not a Python model: that would wait for the interpreter lock several times for each cell painted."""

    def __init__(self, table: Tabulation | None = None, most_rows: int = 14) -> None:
        super().__init__()
        self.table = Tabulation("", "", (), ())
        self._filled: set[int] = set()
        self._most_rows = most_rows  # more than this scroll
        self._wanted: list[tuple[int, int]] = []  # each column's least and full width
        self._usual: list[tuple[int, int]] = []  # the same, in type of the usual size
        self._width, self._height, self._colours = 0, 0, theme.colours()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.verticalScrollBar().valueChanged.connect(self._fill)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        flags = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
        header.setDefaultAlignment(flags | Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap.value))
        self.menu = ExhibitActions(self, "table", self.copy, self.save)
        if table:
            self.show_table(table)

    def show_table(self, table: Tabulation) -> None:
        if table != self.table:
            # Qt may resize this during any call below, so the widths must already be the new table's.
            self.table = table
            self._usual = self._wanted = self._measured(QApplication.font())
            self.setAccessibleName(table.title)
            self.setRowCount(len(table.rows))
            self.setColumnCount(len(table.header))
            for index, entry in enumerate(table.header):
                # Qt leaves no gap after a heading's swatch.
                self.setHorizontalHeaderItem(
                    index, _item(replace(as_cell(entry), ink=None), QApplication.font())
                )
            self._set_in(self._fitting_font())
            self._fit()

    def keep_within(self, height: int) -> None:
        """Shows as many rows as fit, and scrolls to the rest."""
        self._most_rows = max(
            4, (height - self.horizontalHeader().height()) // self.verticalHeader().defaultSectionSize()
        )
        self._fit()

    def _fill(self) -> None:
        first = max(0, self.rowAt(0))
        for row, entries in enumerate(self.table.rows[first : first + MEASURED_ROWS], first):
            if row not in self._filled:
                self._filled.add(row)
                for index in range(self.columnCount()):
                    cell = as_cell(entries[index] if index < len(entries) else "")
                    self.setItem(row, index, _item(cell, self.font()))

    def copy(self) -> None:
        content = QMimeData()
        content.setText(as_text(self.table, "\t"))
        content.setHtml(as_html(self.table))
        QApplication.clipboard().setMimeData(content)

    def save(self) -> None:
        table = self.table
        if path := ask_to_save(self, "Save table", table.key, {"csv": "Table for Excel"}):
            self.menu.write(path, lambda: as_text(table, ",").encode("utf-8-sig"))

    def _fitting_font(self) -> QFont:
        """A little smaller, if that saves scrolling sideways."""
        font, needed = QApplication.font(), self.sizeHint().width()
        if needed * SMALLER_TYPE <= self.width() < needed:
            font.setPointSizeF(font.pointSizeF() * SMALLER_TYPE)
        return font

    def _set_in(self, font: QFont) -> None:
        self.setFont(font)
        self._filled.clear()
        self._fill()
        self._wanted = self._usual if font == QApplication.font() else self._measured(font)

    def _measured(self, font: QFont) -> list[tuple[int, int]]:
        return [self._widths(index, font) for index in range(len(self.table.header))]

    def _widths(self, index: int, font: QFont) -> tuple[int, int]:
        plain, strong = QFontMetrics(font), QFontMetrics(_strong(font))
        cells = [as_cell(row[index]) for row in self.table.rows[:MEASURED_ROWS] if index < len(row)]
        heading = as_cell(self.table.header[index])
        widths = [
            (strong if cell.tone == "strong" else plain).size(0, cell.text).width()
            + (inks.SWATCH[0] + 8 if cell.ink else 0)
            for cell in (heading, *cells)
        ]
        words = [_usual_metrics().horizontalAdvance(word) for word in heading.text.split()]
        least = min(max([*words, *widths[1:]], default=0), WIDEST_COLUMN)
        return least + PADDING, max(least, *widths) + PADDING

    def _fit(self) -> None:
        """Headings wrap before the table scrolls sideways."""
        room, header, metrics = self.contentsRect().width(), self.horizontalHeader(), self.fontMetrics()
        if len(self.table.rows) > self._most_rows:
            room -= self.verticalScrollBar().sizeHint().width()
        least, full = (sum(widths[side] for widths in self._wanted) for side in (0, 1))
        share = min(1.0, max(0, room - least) / max(1, full - least))
        spare = min(max(0, room - full) // max(1, len(self._wanted)), 4 * PADDING)
        header_height = 0
        for index, (narrow, wide) in enumerate(self._wanted):
            width = int(narrow + share * (wide - narrow)) + spare
            header.resizeSection(index, width)
            text = as_cell(self.table.header[index]).text
            needed = _usual_metrics().boundingRect(
                0, 0, width - HEADING_PADDING, 0, Qt.TextFlag.TextWordWrap, text
            )
            header_height = max(header_height, needed.height() + 8)
        header.setFixedHeight(header_height)
        rows, row_height = self.verticalHeader(), metrics.height() + 8
        rows.setMinimumSectionSize(row_height)
        rows.setDefaultSectionSize(row_height)
        entries = (as_cell(entry).text for row in self.table.rows[:MEASURED_ROWS] for entry in row)
        too_wide = any(narrow > WIDEST_COLUMN for narrow, _ in self._wanted)
        wrapped = too_wide or any("\n" in text for text in entries)
        for index in range(min(len(self.table.rows), MEASURED_ROWS)):
            if wrapped:
                self.resizeRowToContents(index)
            else:
                self.setRowHeight(index, row_height)  # an earlier table may have left it taller
        shown = sum(self.rowHeight(index) for index in range(min(len(self.table.rows), self._most_rows)))
        height = header_height + shown
        if least > room:
            height += self.horizontalScrollBar().sizeHint().height()
        if height != self._height:
            self._height = height
            self.updateGeometry()
            QTimer.singleShot(0, self, self.updateGeometry)  # a layout that is resizing this hears nothing

    def sizeHint(self) -> QSize:
        return QSize(sum(narrow for narrow, _ in self._usual), self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # This is also called when a scroll bar comes or goes. Fitting to that can remove it, without end.
        if self.width() == self._width:
            return
        self._width = self.width()
        if (font := self._fitting_font()).pointSizeF() != self.font().pointSizeF():
            self._set_in(font)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._colours is not theme.colours():
            self._colours = theme.colours()
            self._filled.clear()
            self._fill()
