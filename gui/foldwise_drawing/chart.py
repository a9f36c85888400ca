"""A Figure as a pyqtgraph scene. The screen shows it; export records its axes."""

from collections.abc import Collection
from typing import Any, cast

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from foldwise.exhibits import Figure, Points
from foldwise_drawing.canvas import Canvas, Look
from foldwise_drawing.frame import TICK_GAP, Frame, arrange, paint_words
from foldwise_drawing.marks import paint_marks
from foldwise_drawing.scales import Scale, Ticks

MOST_DOTS = 2_000  # in all the clouds of one figure on screen


class GridAxis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str, box: pg.ViewBox) -> None:
        super().__init__(side, linkView=box)
        self.setStyle(tickAlpha=1.0, tickLength=0, tickTextOffset=int(TICK_GAP), autoExpandTextSpace=False)
        self.setZValue(-1)
        self._styled: tuple[object, ...] = ()

    def present(self, look: Look, scale: Scale, ticks: Ticks, strip: QRectF) -> None:
        self.setVisible(not scale.axis.hidden)
        if self._styled != (look, ticks, strip):
            self._styled = (look, ticks, strip)
            self.setPen(QPen(QColor(look.colours.outline), 0.8))
            self.setTickPen(QPen(QColor(look.colours.grid), 0.8))
            self.setTextPen(QPen(QColor(look.colours.muted)))
            self.setTickFont(look.font)
            self.setTicks([list(ticks)])
            self.setWidth(strip.width())
            self.setHeight(strip.height())
            self.setGeometry(strip)

    def show_grid(self, shown: bool) -> None:
        if shown != bool(self.grid):
            self.setGrid(255 if shown else False)

    def boundingRect(self) -> QRectF:
        """pyqtgraph drops a label that sticks out of this, as long names and the end ones do."""
        bounds: QRectF = super().boundingRect()
        return bounds.adjusted(-max(200, self.x()), -20, 200, 60)


def paint_figure(painter: QPainter, figure: Figure, canvas: Canvas, frame: Frame) -> None:
    """All but the axes. It uses no widget, so any thread may call it."""
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setFont(canvas.look.font)
    paint_marks(painter, canvas, figure.marks)
    paint_words(painter, canvas.look, frame)


class Drawing(pg.GraphicsObject):  # type: ignore[misc]
    """All the marks and words as one item, so that a live update makes and destroys nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._bounds = QRectF()
        self._content: tuple[Figure, Canvas, Frame] | None = None

    def present(self, figure: Figure, canvas: Canvas, frame: Frame, bounds: QRectF) -> None:
        self.prepareGeometryChange()
        self._bounds, self._content = bounds, (figure, canvas, frame)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self._content:
            paint_figure(painter, *self._content)


class Chart(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(background=None)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.x_axis, self.y_axis = GridAxis("bottom", self.box), GridAxis("left", self.box)
        self.drawing = Drawing()
        for item in (self.box, self.x_axis, self.y_axis, self.drawing):
            self.addItem(item)

    def present(
        self, figure: Figure, look: Look, width: float, height: float | None, omitted: Collection[str] = ()
    ) -> tuple[Canvas, Frame]:
        frame = arrange(figure, look, width, height, omitted)
        area, x, y = frame.area, frame.x_scale, frame.y_scale
        self.box.setGeometry(area)
        self.box.invertX(figure.x.reverse)
        self.box.invertY(figure.y.reverse)
        self.box.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
        for axis in (self.x_axis, self.y_axis):
            axis.show_grid(figure.lines is None)  # a diagram has none
        self.x_axis.present(look, x, frame.x_ticks, QRectF(area.left(), area.bottom(), area.width(), 1))
        self.y_axis.present(look, y, frame.y_ticks, QRectF(area.left() - 1, area.top(), 1, area.height()))
        dots = sum(len(mark.x) for mark in figure.marks if isinstance(mark, Points) and mark.small)
        share = min(1.0, MOST_DOTS / max(dots, 1)) if look.thinned else 1.0
        self.box.updateMatrix()
        canvas = Canvas(
            look=look,
            area=area,
            x_scale=x,
            y_scale=y,
            to_pixels=self.box.childGroup.sceneTransform(),
            cloud_share=share,
        )
        self.drawing.present(figure, canvas, frame, QRectF(0, 0, width, height or frame.height))
        return canvas, frame

    def close(self) -> bool:
        return QWidget.close(cast(QWidget, self))  # pyqtgraph's own empties the scene, which can crash PySide
