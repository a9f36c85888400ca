"""A Figure on screen."""

from collections.abc import Collection
from dataclasses import replace
from typing import cast

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QWidget

from foldwise.exhibits import Figure
from foldwise.reporting.document import Format
from foldwise_drawing.canvas import Canvas, Look
from foldwise_drawing.chart import Chart
from foldwise_drawing.export import render_figure
from foldwise_gui import theme
from foldwise_gui.widgets.dialogs import ask_to_save
from foldwise_gui.widgets.exhibit import ExhibitActions
from foldwise_gui.widgets.pacing import draw_soon
from foldwise_gui.widgets.readout import read_off
from foldwise_gui.widgets.text import Label

KINDS = {"png": "PNG image, 600 dpi", "svg": "SVG drawing", "pdf": "PDF", "tiff": "TIFF image, 600 dpi"}
SAVED_WIDTH_MM = 130


class FigureView(Chart):
    """Call `show_figure` as often as the figure changes. Labels in `omitted` stay out of the legend."""

    def __init__(self, figure: Figure | None = None) -> None:
        self.figure: Figure | None = None  # pyqtgraph resizes the view while it builds it
        self.least_height = 165  # pixels
        self._picture = QPixmap()
        self._drawn: tuple[object, ...] = ()  # what the picture shows
        super().__init__()
        self.omitted: Collection[str] = ()
        self.stretched = False  # even a square figure fills the view
        self.canvas: Canvas | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.menu = ExhibitActions(self, "figure", self.copy, self.save)
        self.readout = Label(role="readout", wrap=False)
        self._dot = QFrame()
        self._dot.setProperty("role", "dot")
        self._dot.setFixedSize(9, 9)
        for overlay in (self._dot, self.readout):
            overlay.setParent(self)
            overlay.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            overlay.hide()
        if figure:
            self.show_figure(figure)

    def show_figure(self, figure: Figure) -> None:
        if figure is not self.figure:
            self.figure = figure
            self.setAccessibleName(figure.title)
            self.setAccessibleDescription(figure.caption)
            self._point_at(None)
            self.viewport().update()

    def copy(self) -> None:
        if figure := self.figure:
            self.menu.copy_picture(lambda: render_figure(figure, "png", SAVED_WIDTH_MM, 300, titled=True))

    def save(self) -> None:
        figure = self.figure
        if figure and (path := ask_to_save(cast(QWidget, self), "Save figure", figure.key, KINDS)):
            kind = cast(Format, path.suffix[1:].lower())
            self.menu.write(path, lambda: render_figure(figure, kind, SAVED_WIDTH_MM, 600, titled=True))

    def _look(self) -> Look:
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        return Look(theme.colours(), font, grain=2.0, thinned=True)

    def _wanted(self) -> tuple[object, ...]:
        return self.figure, self.viewport().size(), self.devicePixelRatioF(), theme.colours(), self.omitted

    @property
    def up_to_date(self) -> bool:
        return self._drawn == self._wanted()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A new picture is asked for only now: once for any number of changes, and never out of sight."""
        if not self.up_to_date:
            draw_soon(self, self._draw)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)

    def _draw(self) -> None:
        if not self.figure:
            return
        self._drawn, area, ratio = self._wanted(), self.viewport().rect(), self.devicePixelRatioF()
        figure = replace(self.figure, square=False) if self.stretched else self.figure
        self.canvas, _ = self.present(figure, self._look(), area.width(), area.height(), self.omitted)
        self._picture = QPixmap(area.size() * ratio)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(Qt.GlobalColor.transparent)
        with QPainter(self._picture) as painter:
            self.render(painter, QRectF(area), area)
        self.viewport().update()

    def _point_at(self, pointer: QPointF | None) -> None:
        found = (
            read_off(self.figure, self.canvas, pointer) if self.figure and self.canvas and pointer else None
        )
        if found:
            place, readout = self.mapFromScene(found[0]), self.readout
            readout.setText(found[1])
            readout.adjustSize()
            left = min(max(place.x() - readout.width() // 2, 0), self.width() - readout.width())
            above = place.y() - readout.height() - 12
            readout.move(left, above if above > 0 else place.y() + 22)
            self._dot.move(place.x() - 3, place.y() - 3)
        self.readout.setVisible(bool(found))
        self._dot.setVisible(bool(found))

    def sizeHint(self) -> QSize:
        return QSize(320, self.least_height)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self.mapToScene(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the page scrolls; the plot stays as it is

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
