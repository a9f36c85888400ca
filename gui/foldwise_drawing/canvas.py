"""Where and how a figure's marks are drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QTransform

from foldwise.arrays import Floats
from foldwise_drawing.palettes import Colours
from foldwise_drawing.scales import Scale, position

FAR = 20_000.0  # pixels; Qt is slow to dash a line that runs further off the plot than this


@dataclass(frozen=True)
class Look:
    colours: Colours
    font: QFont
    line_width: float = 1.9
    thinned: bool = False  # leave out points that a screen cannot show

    @property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.font)


@dataclass(frozen=True)
class Canvas:
    """Marks are drawn in pixels with ordinary pens, which keep their weight when a figure is enlarged."""

    look: Look
    area: QRectF
    x_scale: Scale
    y_scale: Scale
    to_pixels: QTransform
    cloud_share: float = 1.0  # of the patients in each cloud of points that are drawn

    def x(self, values: ArrayLike) -> Floats:
        return np.clip(
            position(self.x_scale.axis, values) * self.to_pixels.m11() + self.to_pixels.dx(), -FAR, FAR
        )

    def y(self, values: ArrayLike) -> Floats:
        return np.clip(
            position(self.y_scale.axis, values) * self.to_pixels.m22() + self.to_pixels.dy(), -FAR, FAR
        )
