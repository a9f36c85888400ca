"""Shares out a figure's room among its plot, ticks, labels and legend."""

import math
import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from foldwise.exhibits import Figure
from foldwise_drawing.canvas import Look
from foldwise_drawing.legend import LegendItem, arrange_legend, legend_box, paint_legend
from foldwise_drawing.scales import Scale, Ticks, scales

EDGE, TICK_GAP, LEGEND_GAP = 3.0, 5.0, 5.0  # pixels
ROUND_TICKS = 6  # at most, on an axis that does not name its own
WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Frame:
    x_scale: Scale
    y_scale: Scale
    x_ticks: Ticks
    y_ticks: Ticks
    area: QRectF
    x_label: QRectF
    y_label: QRectF  # before it is turned upright
    legend: list[LegendItem]
    legend_at: QPointF
    height: float


def arrange(
    figure: Figure, look: Look, width: float, height: float | None = None, omitted: Collection[str] = ()
) -> Frame:
    """Without a height, the figure takes the one that suits it."""
    metrics, line = look.metrics, look.metrics.height()
    x_scale, y_scale = scales(figure)
    y_ticks = tuple(
        (place, look.fitted(text, 0.42 * width, Qt.TextElideMode.ElideMiddle))
        for place, text in y_scale.ticks(ROUND_TICKS)
    )
    tick_width = max((metrics.size(0, text).width() + TICK_GAP + 2 for _, text in y_ticks), default=0.0)
    legend = arrange_legend(figure, look, width - 2 * EDGE, omitted)
    legend_height = legend_box(legend).height() + (LEGEND_GAP if legend else 0)
    tallest = max((text.count("\n") for _, text in y_ticks), default=0)
    names_height = (tallest + 1.3) * line * len(y_ticks) if tallest else 0.0
    top, y_label_width = line / 2 + 1, 0.0
    # A number at the very end of the axis overhangs it by half.
    numbers = (text for _, text in x_scale.ticks(ROUND_TICKS + 2) if _is_number(text))
    right = max([line, *(metrics.horizontalAdvance(text) / 2 + 1 for text in numbers)])
    # The room for each label depends on how the other wraps; the second pass settles it.
    for _ in range(2):
        left = EDGE + y_label_width + tick_width + 2
        across = max(width - left - right, 20.0)
        x_ticks = _fitted(x_scale, look, across)
        x_tick_height = max((metrics.size(0, text).height() + TICK_GAP for _, text in x_ticks), default=0.0)
        x_label_height = _wrapped_height(look, "" if figure.x.hidden else figure.x.label, across + line)
        below = x_tick_height + x_label_height + legend_height + EDGE
        down = (
            max(_natural(figure, across, len(y_ticks), line), names_height)
            if height is None
            else max(height - top - below, 20.0)
        )
        y_label_width = _wrapped_height(look, "" if figure.y.hidden else figure.y.label, down + 2 * top)
    left = EDGE + y_label_width + tick_width + 2
    room = max(width - left - right, 20.0)
    across, down = (min(room, down),) * 2 if figure.square else (room, down)
    area = QRectF(round(left + (room - across) / 2), round(top), round(across), round(down))
    x_label = QRectF(
        area.center().x() - (room + line) / 2, area.bottom() + x_tick_height, room + line, x_label_height
    )
    y_label = QRectF(
        -area.bottom() - top, area.left() - left + EDGE - 2, area.height() + 2 * top, y_label_width
    )
    legend_width = legend_box(legend).width()
    legend_left = max(EDGE, min(area.center().x() - legend_width / 2, width - EDGE - legend_width))
    stride = math.ceil(0.85 * line * len(y_ticks) / down) or 1
    return Frame(
        x_scale=x_scale,
        y_scale=y_scale,
        x_ticks=_fitted(x_scale, look, across),
        y_ticks=y_ticks[::stride] if figure.y.ticks is None else y_ticks,
        area=area,
        x_label=x_label,
        y_label=y_label,
        legend=legend,
        legend_at=QPointF(legend_left, x_label.bottom() + LEGEND_GAP),
        height=area.bottom() + below,
    )


def _natural(figure: Figure, across: float, rows: int, line: float) -> float:
    if figure.lines:
        return figure.lines * line
    if figure.square:
        return across
    if figure.y.ticks and not all(_is_number(text) for _, text in figure.y.ticks):
        return max(rows * line * (1.9 if rows < 12 else 1.3), 7 * line)
    return min(0.72 * across, 24 * line)


def _wrapped_height(look: Look, text: str, width: float) -> float:
    return look.metrics.boundingRect(QRectF(0, 0, width, 0), WRAPPED, text).height() + 2 if text else 0.0


def _is_number(text: str) -> bool:
    return not any(character.isalpha() for character in text)


def _fitted(scale: Scale, look: Look, length: float) -> Ticks:
    """Crowded numbers are thinned out; crowded names are wrapped, since each is needed."""
    most, pixels = min(int(length / 26), ROUND_TICKS + 2), length / (scale.high - scale.low)
    ticks = scale.ticks(most)
    if all(_is_number(text) for _, text in ticks):
        # Larger steps come first, since leaving out single numbers makes an even scale look uneven.
        offers = [scale.ticks(count) for count in range(most, 2, -1)]
        if scale.axis.ticks is None and not scale.axis.log:
            offers += [each[::2] for each in offers]
        clear = (each for each in offers if len(each) > 1 and each == _uncrowded(each, look, pixels))
        return next(clear, _uncrowded(ticks, look, pixels))
    slot = min((pixels * (b[0] - a[0]) for a, b in pairwise(ticks)), default=length) - 4
    return tuple((place, _wrap(look, text, slot)) for place, text in ticks)


def _uncrowded(ticks: Ticks, look: Look, pixels: float) -> Ticks:
    metrics, kept, edge = look.metrics, [], -math.inf
    for place, text in ticks:
        half = metrics.horizontalAdvance(text) / 2 + 3
        if place * pixels - half >= edge:
            kept.append((place, text))
            edge = place * pixels + half
    return tuple(kept)


def _wrap(look: Look, text: str, width: float) -> str:
    metrics = look.metrics
    if metrics.size(0, text).width() <= width:
        return text
    if look.whole_labels:
        return look.fitted(text, width)
    letters = max(1, int(len(text) * width / metrics.horizontalAdvance(text)))
    lines = textwrap.wrap(text, letters, break_long_words=False)
    lines[2:] = [" ".join(lines[2:])] if lines[2:] else []
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines)


def paint_words(painter: QPainter, look: Look, frame: Frame) -> None:
    painter.setPen(QColor(look.colours.muted))
    if frame.x_label.height():
        painter.drawText(frame.x_label, WRAPPED, frame.x_scale.axis.label)
    if frame.y_label.height():
        painter.save()
        painter.rotate(-90)
        painter.drawText(frame.y_label, WRAPPED, frame.y_scale.axis.label)
        painter.restore()
    paint_legend(painter, look, frame.legend, frame.legend_at)
