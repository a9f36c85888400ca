"""How each kind of mark is painted."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from foldwise.arrays import Floats
from foldwise.exhibits import Band, Bars, Ink, Line, Mark, Points, Rule, Shading, Text
from foldwise_drawing import inks
from foldwise_drawing.canvas import Canvas, Look

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h")
THIN_FROM = 300  # points in a line
DOTS_AT_ONCE = 200  # since Qt keeps the interpreter lock while it paints
NO_CLIP = Qt.TextFlag.TextDontClip | Qt.AlignmentFlag.AlignCenter


def thin(x: Floats, y: Floats, cell: float) -> tuple[Floats, Floats]:
    """Drops each point that lies in the same cell as the one before."""
    keep = np.ones(len(x), dtype=bool)
    keep[1:-1] = ((np.diff(np.floor(x / cell)) != 0) | (np.diff(np.floor(y / cell)) != 0))[:-1]
    return x[keep], y[keep]


def _path(canvas: Canvas, x: Floats, y: Floats) -> QPainterPath:
    if canvas.look.grain and len(x) > THIN_FROM:
        x, y = thin(x, y, canvas.look.grain)
    path: QPainterPath = pg.arrayToQPath(x, y, connect="finite")
    return path


def _line(painter: QPainter, canvas: Canvas, mark: Line) -> None:
    stroke = inks.pen(mark.ink, canvas.look.colours, canvas.look.line_width)
    painter.strokePath(_path(canvas, canvas.x(mark.x), canvas.y(mark.y)), stroke)


def _band(painter: QPainter, canvas: Canvas, mark: Band) -> None:
    x, lower, upper = canvas.x(mark.x), canvas.y(mark.lower), canvas.y(mark.upper)
    known = np.flatnonzero(np.isfinite(x + lower + upper))
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        outline = _path(canvas, np.r_[x[run], x[run[::-1]]], np.r_[lower[run], upper[run[::-1]]])
        painter.fillPath(outline, inks.colour(mark.ink, canvas.look.colours, 0.17))


def paint_symbol(painter: QPainter, look: Look, ink: Ink, x: float, y: float) -> None:
    shape = SYMBOLS[(ink.series or 0) % len(SYMBOLS)]
    size = look.line_width * {"o": 3.7, "s": 3.2}.get(shape, 4.3)
    painter.fillPath(QTransform(size, 0, 0, size, x, y).map(Symbols[shape]), inks.colour(ink, look.colours))


def _points(painter: QPainter, canvas: Canvas, mark: Points) -> None:
    look, x, y = canvas.look, canvas.x(mark.x), canvas.y(mark.y)
    painter.setPen(QPen(inks.colour(mark.ink, look.colours, 0.85), look.line_width * 0.65))
    if mark.x_interval:
        _whiskers(painter, canvas.x(mark.x_interval[0]), y, canvas.x(mark.x_interval[1]), y)
    if mark.y_interval:
        _whiskers(painter, x, canvas.y(mark.y_interval[0]), x, canvas.y(mark.y_interval[1]))
    shown = np.flatnonzero(np.isfinite(x + y))
    if not mark.small:
        for index in shown:
            paint_symbol(painter, look, mark.ink, x[index], y[index])
        return
    shown = shown[np.linspace(0, len(shown) - 1, int(np.ceil(len(shown) * canvas.cloud_share)), dtype=int)]
    dot = QPen(inks.colour(mark.ink, look.colours, 0.55), look.line_width * 2)
    dot.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(dot)
    for start in range(0, len(shown), DOTS_AT_ONCE):
        some = shown[start : start + DOTS_AT_ONCE]
        painter.drawPoints([QPointF(*point) for point in zip(x[some].tolist(), y[some].tolist())])


def _whiskers(painter: QPainter, *ends: Floats) -> None:
    lines = np.column_stack(ends)
    painter.drawLines([QLineF(*line) for line in lines[np.isfinite(lines).all(axis=1)].tolist()])


def paint_boxes(painter: QPainter, look: Look, ink: Ink, boxes: list[QRectF]) -> None:
    painter.setPen(QPen(inks.colour(ink, look.colours, 0.9), look.line_width * 0.45))
    painter.setBrush(inks.colour(ink, look.colours, 0.5))
    painter.drawRects(boxes)


def _bars(painter: QPainter, canvas: Canvas, mark: Bars) -> None:
    left, top = canvas.x(mark.left), canvas.y(mark.top)
    boxes = np.column_stack([left, top, canvas.x(mark.right) - left, canvas.y(mark.bottom) - top])
    boxes = boxes[np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] != 0).all(axis=1)]
    paint_boxes(painter, canvas.look, mark.ink, [QRectF(*box).normalized() for box in boxes.tolist()])


def heat_image(look: Look, shares: Floats) -> QImage:
    """`shares` run from 0 to 1; NaN is left clear."""
    table = pg.ColorMap(None, [QColor(name) for name in look.colours.heat]).getLookupTable(
        nPts=256, alpha=True
    )
    pixels = table[(np.clip(np.nan_to_num(shares), 0, 1) * 255).astype(int)]
    pixels[np.isnan(shares)] = 0
    height, width = shares.shape
    return QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def _shading(painter: QPainter, canvas: Canvas, mark: Shading) -> None:
    (left, right), (first, last), (low, high) = canvas.x(mark.x), canvas.y(mark.y), mark.limits
    shares = (mark.values - low) / (high - low or 1.0)
    upright = shares[:: 1 if first < last else -1, :: 1 if left < right else -1]
    painter.drawImage(
        QRectF(left, first, right - left, last - first).normalized(), heat_image(canvas.look, upright)
    )


def _rule(painter: QPainter, canvas: Canvas, mark: Rule) -> None:
    area = canvas.area
    painter.setPen(inks.pen(mark.ink, canvas.look.colours, canvas.look.line_width * 0.85))
    if mark.x is not None and np.isfinite(x := float(canvas.x(mark.x))):
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    if mark.y is not None and np.isfinite(y := float(canvas.y(mark.y))):
        painter.drawLine(QLineF(area.left(), y, area.right(), y))


def _text(painter: QPainter, canvas: Canvas, mark: Text) -> None:
    size = canvas.look.metrics.size(0, mark.text)
    x = float(canvas.x(mark.x)) - mark.anchor[0] * size.width()
    y = float(canvas.y(mark.y)) - mark.anchor[1] * size.height()
    if np.isfinite(x + y):
        colours = canvas.look.colours
        plain = QColor(colours.muted if mark.ink.faint else colours.text)
        painter.setPen(plain if mark.ink.series is None else inks.colour(mark.ink, colours))
        painter.setClipping(False)
        painter.drawText(QRectF(QPointF(x, y), size), NO_CLIP, mark.text)


def _rule_labels(painter: QPainter, canvas: Canvas, rules: list[Rule]) -> None:
    """Each beside its line, inside the plot, and clear of the others."""
    area, taken = canvas.area, list[QRectF]()
    backing = QColor(canvas.look.colours.card)
    backing.setAlphaF(0.75)
    for mark in rules:
        box = QRectF(QPointF(), canvas.look.metrics.size(0, mark.label))
        if mark.x is not None:
            x = float(canvas.x(mark.x))
            left = x + 4 if x + 4 + box.width() < area.right() else max(area.left(), x - 4 - box.width())
            box.moveTo(left, area.top() + 1)
        elif mark.y is not None:
            y = float(canvas.y(mark.y))
            top = y - 2 - box.height() if y - 2 - box.height() > area.top() else y + 2
            box.moveTo(area.right() - 3 - box.width(), top)
        while any(box.intersects(other) for other in taken) and box.bottom() < area.bottom():
            box.translate(0, box.height())
        taken.append(box)
        painter.fillRect(box, backing)
        painter.setPen(QColor(canvas.look.colours.muted))
        painter.drawText(box, NO_CLIP, mark.label)


PAINTERS: dict[type, Callable[[QPainter, Canvas, Any], None]] = {
    Line: _line,
    Band: _band,
    Points: _points,
    Bars: _bars,
    Shading: _shading,
    Rule: _rule,
    Text: _text,
}


def _in_front(mark: Mark) -> bool:
    """Pale lines and points never cover strong ones."""
    return isinstance(mark, Text) or (isinstance(mark, Line | Points) and not mark.ink.faint)


def paint_marks(painter: QPainter, canvas: Canvas, marks: tuple[Mark, ...]) -> None:
    painter.save()
    for mark in sorted(marks, key=_in_front):
        painter.setClipRect(canvas.area)
        PAINTERS[type(mark)](painter, canvas, mark)
    painter.setClipRect(canvas.area)
    _rule_labels(painter, canvas, [mark for mark in marks if isinstance(mark, Rule) and mark.label])
    painter.restore()
