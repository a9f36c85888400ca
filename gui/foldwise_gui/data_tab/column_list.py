"""The model and the painting of the list of columns. Histograms are counted only for the lines on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from foldwise.arrays import Floats
from foldwise.choices import ColumnType
from foldwise.data import Column
from foldwise.intake import ColumnRole, Prepared, histogram_by_outcome
from foldwise.stopping import checkpoint
from foldwise.wording import percent
from foldwise_gui import theme
from foldwise_gui.data_tab.edits import ROLES
from foldwise_gui.data_tab.key import group_colour
from foldwise_gui.data_tab.parts import ROOT, Index, ItemRole
from foldwise_gui.listing import switchable
from foldwise_gui.widgets.text import tooltip
from foldwise_gui.worker import Job

TYPES: dict[ColumnType, str] = {
    "number": "Number",
    "category": "Category",
    "ordered": "Ordered",
    "date": "Date",
}
HEADINGS = {
    "Use": "Whether the models may predict from this column.",
    "Column": "",
    "Type": "Ordered is a category whose levels run from low to high.",
    "Missing": "The rows in which nothing is recorded.",
    "Range": "The lowest and the highest value, or the levels.",
    "Values": "How the values are spread, with one colour for each outcome.",
    "Role": "What the column is for, or why it is not used.",
}
USE, NAME, TYPE, MISSING, RANGE, VALUES, ROLE = range(len(HEADINGS))
BARS = 12
BATCH = 24  # lines; after a long scroll, only the last are still on screen


@dataclass(frozen=True)
class Thumbnail:
    missing: str
    range: str
    counts: Floats


def _thumbnails(prepared: Prepared | None, lines: Sequence[ColumnRole]) -> dict[str, Thumbnail]:
    found, emptied = {}, prepared.emptied if prepared else 0
    for line in lines:
        checkpoint()
        gaps = max(line.column.missing - emptied, 0)
        missing = f"{gaps:,} ({percent(gaps, len(line.column) - emptied)})" if gaps else "–"
        found[line.name] = Thumbnail(
            missing, _range(line.column), histogram_by_outcome(prepared, line.column, BARS)
        )
    return found


def _range(column: Column) -> str:
    if column.storage == "date" and column.distinct:
        return " to ".join(dict.fromkeys(column.show(day)[:4] for day in column.tally[0][[0, -1]]))
    if column.levels:
        return ", ".join(column.levels) if len(column.levels) <= BARS else f"{len(column.levels):,} different"
    return column.span


def _drawable(line: ColumnRole) -> bool:
    return len(line.column.levels) <= BARS


class ColumnList(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lines: Sequence[ColumnRole] = ()
        self.names: tuple[str, ...] = ()  # of the lines
        self.pending: dict[str, bool] = {}  # switches move at once, though the check takes a moment
        self._prepared: Prepared | None = None
        self._thumbnails: dict[str, Thumbnail] = {}  # old ones stay until the new are counted
        self._fresh: set[str] = set()
        self._wanted: dict[str, ColumnRole] = {}
        self._job = Job(self)
        self._job.produced.connect(self._receive)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._count)

    def present(self, prepared: Prepared | None, other_table: bool) -> None:
        self._job.stop()
        self._prepared, self._fresh, self._wanted, self.pending = prepared, set(), {}, {}
        if other_table:
            self._thumbnails = {}

    def show_lines(self, lines: Sequence[ColumnRole], names: tuple[str, ...]) -> None:
        before, self.names = self.names, names
        if names == before:
            self.lines = lines
            self.repaint()
        else:
            self.beginResetModel()
            self.lines = lines
            self.endResetModel()

    def repaint(self) -> None:
        if self.lines:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.lines) - 1, ROLE))

    def used(self, line: ColumnRole) -> bool:
        return self.pending.get(line.name, line.role == "predictor")

    def thumbnail(self, line: ColumnRole) -> Thumbnail | None:
        if line.name not in self._fresh:
            self._wanted[line.name] = line
            self._soon.start()
        return self._thumbnails.get(line.name)

    def _count(self) -> None:
        if self._wanted and not self._job.running:
            self._job.call(partial(_thumbnails, self._prepared, list(self._wanted.values())[-BATCH:]))
            self._wanted = {}

    def _receive(self, thumbnails: dict[str, Thumbnail]) -> None:
        self._job.stop()
        self._thumbnails |= thumbnails
        self._fresh |= thumbnails.keys()
        self._wanted = {}
        self.repaint()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (ItemRole.DisplayRole, ItemRole.ToolTipRole):
            heading = list(HEADINGS)[section]
            return heading if role == ItemRole.DisplayRole else tooltip(HEADINGS[heading])
        return None

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        line, place = self.lines[index.row()], index.column()
        if role == ItemRole.AccessibleTextRole and place == USE:
            return f"{line.name}: {'used' if self.used(line) else 'not used'} as a predictor"
        if role == ItemRole.ToolTipRole and place in (NAME, RANGE, ROLE):
            return tooltip(self.text(line, place))
        return self.text(line, place) if role in (ItemRole.DisplayRole, ItemRole.AccessibleTextRole) else None

    def text(self, line: ColumnRole, place: int) -> str:
        if place == NAME:
            return f"{line.column.title}  ·  {line.name}" if line.column.label else line.column.title
        if place in (MISSING, RANGE) and (thumbnail := self.thumbnail(line)):
            return thumbnail.missing if place == MISSING else thumbnail.range
        if place == ROLE:
            remark = line.reason or (line.group and f"A checkbox of {line.group}.")
            return f"{ROLES[line.role]}. {remark}" if remark else ROLES[line.role]
        return TYPES[line.type] if place == TYPE else ""


class LinePainter(QStyledItemDelegate):
    def __init__(self, model: ColumnList) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours = theme.colours()
        line, place, box = self._model.lines[index.row()], index.column(), QRectF(option.rect)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.tint))
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), QColor(colours.grid))
        box.adjust(8, 0, -8, -1)
        if place == USE and switchable(line):
            _paint_switch(painter, box, self._model.used(line))
        elif place == VALUES and _drawable(line) and (thumbnail := self._model.thumbnail(line)):
            painter.setOpacity(0.35 if line.role == "unused" else 1)
            _paint_histogram(painter, box.adjusted(0, 5, -8, -4), thumbnail.counts)
        elif text := self._model.text(line, place):
            special = place == ROLE and line.role not in ("predictor", "unused")
            plain = line.role != "unused" and place == NAME
            painter.setPen(
                QColor(colours.accent_text if special else colours.text if plain else colours.muted)
            )
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()


def _paint_switch(painter: QPainter, box: QRectF, on: bool) -> None:
    colours, track = theme.colours(), QRectF(box.left(), box.center().y() - 8, 28, 16)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent if on else colours.outline))
    painter.drawRoundedRect(track, 8, 8)
    painter.setBrush(QColor("white"))
    painter.drawEllipse(QRectF(track.left() + (14 if on else 2), track.top() + 2, 12, 12))


def _paint_histogram(painter: QPainter, box: QRectF, counts: Floats) -> None:
    unit = box.height() / max(counts.sum(axis=0).max(), 1)
    step = min(box.width() / counts.shape[1], 18)
    shades = [group_colour(group, len(counts)) for group in range(len(counts))]
    for at, stack in enumerate(counts.T.tolist()):
        floor = box.bottom()
        for shade, count in zip(shades, stack):
            floor -= count * unit
            painter.fillRect(QRectF(box.left() + at * step, floor, step - 1.5, count * unit), shade)
