"""What lies under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF

from foldwise.arrays import Floats
from foldwise.exhibits import Figure, Line, Points, Shading
from foldwise_drawing.canvas import Canvas
from foldwise_drawing.scales import brief

REACH, HEAD_START = 14.0, 4.0  # pixels


def read_off(figure: Figure, canvas: Canvas, pointer: QPointF) -> tuple[QPointF, str] | None:
    """The nearest place on a curve or point, in pixels, and what it says."""
    if not canvas.area.contains(pointer):
        return None
    cursor = np.array([pointer.x(), pointer.y()])
    best: tuple[float, Floats, Line | Points] | None = None
    for mark in figure.marks:
        if isinstance(mark, Line | Points):
            places = np.column_stack([canvas.x(mark.x), canvas.y(mark.y)])
            if isinstance(mark, Line):
                places = _nearest_on_segments(places, cursor)
            # An estimate wins over the line through it, and a main line over a faint one.
            distances = np.hypot(*(places - cursor).T)
            if mark.ink.faint:
                distances += HEAD_START
            if isinstance(mark, Points):
                distances -= HEAD_START
            distances[np.isnan(distances)] = np.inf
            if len(distances) and distances.min() < (best[0] if best else REACH):
                best = float(distances.min()), places[distances.argmin()], mark
    if best:
        place = QPointF(*best[1])
        return place, _describe(canvas, place, _name(figure, best[2]))
    return _shading_under(figure, canvas, pointer)


def _nearest_on_segments(places: Floats, cursor: Floats) -> Floats:
    starts, steps = places[:-1], np.diff(places, axis=0)
    along = ((cursor - starts) * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-12)
    nearest: Floats = starts + np.clip(along, 0, 1)[:, np.newaxis] * steps
    return nearest


def _shading_under(figure: Figure, canvas: Canvas, pointer: QPointF) -> tuple[QPointF, str] | None:
    x, y = pointer.x(), pointer.y()
    for mark in figure.marks:
        if isinstance(mark, Shading):
            (left, right), (first, last) = canvas.x(mark.x), canvas.y(mark.y)
            shares = np.array([(y - first) / (last - first), (x - left) / (right - left)])
            if ((shares >= 0) & (shares < 1)).all():
                value = mark.values[tuple((shares * mark.values.shape).astype(int))]
                return pointer, _describe(canvas, pointer, f"{mark.label or 'Value'}: {brief(value)}")
    return None


def _name(figure: Figure, mark: Line | Points) -> str:
    """A mark without a label borrows that of its model."""
    if mark.label or mark.ink.series is None:
        return mark.label
    same = (other for other in figure.marks if isinstance(other, Line | Points) and other.label)
    return next((other.label for other in same if other.ink == mark.ink), "")


def _describe(canvas: Canvas, place: QPointF, name: str) -> str:
    at = canvas.to_pixels.inverted()[0].map(place)
    lines = [
        f"{scale.axis.label}: {scale.read(value)}" if scale.axis.label else scale.read(value)
        for scale, value in ((canvas.x_scale, at.x()), (canvas.y_scale, at.y()))
        if not scale.axis.hidden
    ]
    return "\n".join(filter(None, [name, *lines]))
