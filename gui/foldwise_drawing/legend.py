"""The legend lies under the plot, where it hides nothing."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from foldwise.exhibits import Bars, Figure, Line, Points, Shading
from foldwise_drawing import inks
from foldwise_drawing.canvas import Look
from foldwise_drawing.marks import heat_image, paint_boxes, paint_symbol
from foldwise_drawing.scales import brief

Labelled = Line | Points | Bars | Shading
SAMPLE, GAP = 24.0, 12.0  # pixels


@dataclass(frozen=True)
class LegendItem:
    text: str
    marks: list[Labelled]
    box: QRectF


def arrange_legend(figure: Figure, look: Look, width: float, omitted: Collection[str]) -> list[LegendItem]:
    """Entries flow in rows from the origin. Marks with the same label share one."""
    named: dict[str, list[Labelled]] = {}
    for mark in figure.marks:
        if isinstance(mark, Labelled) and mark.label and mark.label not in omitted:
            limits = (
                f": {brief(mark.limits[0])} to {brief(mark.limits[1])}" if isinstance(mark, Shading) else ""
            )
            named.setdefault(mark.label + limits, []).append(mark)
    metrics, entries, x, y = look.metrics, list[LegendItem](), 0.0, 0.0
    for label, marks in named.items():
        text = look.fitted(label, width - SAMPLE - 5)
        needed = SAMPLE + 5 + max(map(metrics.horizontalAdvance, text.split("\n")))
        if x and x + needed > width:
            x, y = 0.0, legend_box(entries).bottom()
        entries.append(
            LegendItem(text, marks, QRectF(x, y, needed, metrics.height() * (text.count("\n") + 1) + 1))
        )
        x += needed + GAP
    return entries


def legend_box(entries: list[LegendItem]) -> QRectF:
    box = QRectF()
    for entry in entries:
        box |= entry.box
    return box


def paint_legend(painter: QPainter, look: Look, entries: list[LegendItem], origin: QPointF) -> None:
    for entry in entries:
        box = entry.box.translated(origin)
        left, middle = box.left(), box.center().y()
        for mark in entry.marks:
            match mark:
                case Line():
                    painter.setPen(inks.pen(mark.ink, look.colours, look.line_width))
                    painter.drawLine(QLineF(left, middle, left + SAMPLE, middle))
                case Points():
                    paint_symbol(painter, look, mark.ink, left + SAMPLE / 2, middle)
                case Bars():
                    paint_boxes(painter, look, mark.ink, [QRectF(left + 5, middle - 4, SAMPLE - 10, 8)])
                case Shading():
                    ramp = heat_image(look, np.linspace(0, 1, 32)[np.newaxis])
                    painter.drawImage(QRectF(left, middle - 4, SAMPLE, 8), ramp)
        painter.setPen(QColor(look.colours.text))
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        painter.drawText(box.adjusted(SAMPLE + 5, 0, 0, 0), flags, entry.text)
