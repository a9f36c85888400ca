"""The range and ticks of each axis. On a log axis, positions are powers of ten."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Band, Bars, Figure, Line, Mark, Points, Rule, Shading, Text

Ticks = tuple[tuple[float, str], ...]
MARGIN, MARGIN_AT_LIMITS = 0.05, 0.015  # of an axis, left free at each end
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float

    def ticks(self, most: int) -> Ticks:
        if self.axis.hidden:
            return ()
        if self.axis.ticks is not None:
            named = [(float(position(self.axis, value)), text) for value, text in self.axis.ticks]
        elif self.axis.log:
            named = _log_ticks(self.low, self.high, most)
        else:
            named = _round_ticks(self.low, self.high, most)
        return tuple(sorted(tick for tick in named if self.low <= tick[0] <= self.high))

    def read(self, place: float) -> str:
        """A position as the user would say it."""
        for value, text in self.axis.ticks or ():
            if abs(position(self.axis, value) - place) < 1e-9:
                return text
        if self.axis.log:
            return brief(10**place)
        return _fixed(place, max(0, 2 - math.floor(math.log10((self.high - self.low) / 1.2))))


def position(axis: Axis, values: ArrayLike) -> Floats:
    numbers = np.asarray(values, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log10(numbers) if axis.log else numbers


def brief(value: float) -> str:
    return _fixed(value, 0) if abs(value) >= 1000 else f"{value:.3g}".replace("-", "−")


def scales(figure: Figure) -> tuple[Scale, Scale]:
    reaches = [reach for mark in figure.marks for reach in _reach(mark)]
    padded = not any(isinstance(mark, Shading) for mark in figure.marks)
    return _scale(figure.x, [x for x, _ in reaches], padded), _scale(
        figure.y, [y for _, y in reaches], padded
    )


def _reach(mark: Mark) -> Iterator[tuple[ArrayLike, ArrayLike]]:
    match mark:
        case Line() | Shading() | Text():
            yield mark.x, mark.y
        case Band():
            yield mark.x, (mark.lower, mark.upper)
        case Points():
            yield mark.x, mark.y
            yield mark.x_interval or (), mark.y_interval or ()
        case Bars():
            yield (mark.left, mark.right), (mark.bottom, mark.top)
        case Rule():
            yield () if mark.x is None else mark.x, () if mark.y is None else mark.y


def _scale(axis: Axis, reaches: list[ArrayLike], padded: bool) -> Scale:
    values = axis.limits or np.concatenate([np.empty(0), *(np.ravel(reach) for reach in reaches)])
    places = position(axis, values)
    places = places[np.isfinite(places)]
    low, high = (float(places.min()), float(places.max())) if len(places) else (0.0, 1.0)
    if high - low <= 1e-9 * abs(high):
        spread = 0.1 * abs(high) or 0.5
        low, high = low - spread, high + spread
    margin = (high - low) * (MARGIN_AT_LIMITS if axis.limits else MARGIN) if padded else 0.0
    return Scale(axis, low - margin, high + margin)


def _fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _round_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    least = (high - low) / max(most, 3)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    thousands = "" if 1800 < low < high < 2200 else ","  # such numbers are mostly years
    return [(count * step, _fixed(count * step, decimals).replace(",", thousands)) for count in multiples]


def _log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    if high - low < 0.8:
        rounds = _round_ticks(10**low, 10**high, most)
        return [(math.log10(value), text) for value, text in rounds if value > 0]
    factors = (1, 2, 5) if 3 * (high - low) <= most + 1 or high - low < 2 else (1,)
    stride = 1 if len(factors) > 1 else math.ceil((high - low) / max(most, 3))
    powers = [power for power in range(math.floor(low), math.ceil(high) + 1) if power % stride == 0]
    return [(power + math.log10(factor), _log_text(factor, power)) for power in powers for factor in factors]


def _log_text(factor: int, power: int) -> str:
    if -5 < power < 6:
        return _fixed(factor * 10.0**power, max(0, -power))
    return f"{factor}×10".removeprefix("1×") + str(power).translate(SUPERSCRIPT)
