"""A picture of predictions against outcomes. Each kind of outcome brings its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.exhibits import Bars, Control, Ink, Line, Panel, Settings, Topic
from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.sample import Sample


@dataclass(frozen=True, eq=False)
class Series:
    """One model's predictions, with the estimates that the table shows for them."""

    label: str
    ink: Ink
    sample: Sample
    estimate: Callable[[Measure], Estimate]

    def legend(self, measure: Measure) -> str:
        value = self.estimate(measure).value
        return self.label if value is None else f"{self.label} ({measure.number(value)})"

    def slope_legend(self, slope: Measure) -> str:
        """A curve that pools folds, centres or classes does not have the slope that is fitted within them."""
        return self.legend(slope) if self.sample.folds == 1 else self.label


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture:
    """`draw` may raise Undefined. It gets one Series if `single`, and may get none while a run starts."""

    key: str
    topic: Topic
    title: str
    how_to_read: str
    draw: Callable[[Sequence[Series], Settings], Panel]
    controls: tuple[Control, ...] = ()
    single: bool = False
    ranks_only: bool = False


def diagonal(low: float = 0.0, high: float = 1.0) -> Line:
    return Line(np.array([low, high]), np.array([low, high]), Ink(faint=True, line="dashed"))


def histogram(values: Floats, weight: Floats, edges: Floats, base: float, height: float, ink: Ink) -> Bars:
    """Bars standing on `base`, the tallest `height` high; a negative height hangs them from it."""
    counts = np.histogram(values, edges, weights=weight)[0]
    ends = base + height * counts / max(counts.max(), 1e-12)
    return Bars(edges[:-1], edges[1:], np.minimum(ends, base), np.maximum(ends, base), ink)


def whole_counts(counts: Floats) -> Ints:
    """Weighted or averaged counts as whole patients. The running total is rounded, so they still add up."""
    return np.diff(np.round(np.cumsum(counts)), prepend=0).astype(np.int64)


def _defined(models: Sequence[Series], measure: Measure) -> list[tuple[float, Series]]:
    return [(value, model) for model in models if (value := model.estimate(measure).value) is not None]


def stands_out(model: Series, models: Sequence[Series]) -> bool:
    """The others, if there are any, recede behind it."""
    return all(other.ink.faint for other in models if other is not model) and not model.ink.faint


def leader(models: Sequence[Series], measure: Measure) -> str:
    """The first model's value, and the others'. It names no winner: that takes a paired interval."""
    if not (values := _defined(models, measure)):
        return ""
    (_, first), *others = values
    line = f"{first.label}: {measure.label} {measure.text(first.estimate(measure))}."
    if not others:
        return line
    (low, last), (high, top) = (pick(others, key=lambda pair: pair[0]) for pick in (min, max))
    if last is top:
        return f"{line} {top.label}: {measure.number(high)}."
    return (
        f"{line} The others run from {measure.number(low)} ({last.label}) "
        f"to {measure.number(high)} ({top.label})."
    )


class SlopeFault(StrEnum):
    TOO_EXTREME = "too extreme"
    TOO_CAUTIOUS = "too cautious"


def slope_fault(slope: Estimate) -> SlopeFault | None:
    """What the interval of a calibration slope shows, if anything."""
    if slope.lower is None or slope.upper is None or slope.lower <= 1 <= slope.upper:
        return None
    return SlopeFault.TOO_EXTREME if slope.upper < 1 else SlopeFault.TOO_CAUTIOUS


def slope_finding(models: Sequence[Series], slope: Measure) -> str:
    faults = [
        f"{fault} for {model.label}" for model in models if (fault := slope_fault(model.estimate(slope)))
    ]
    if faults:
        return f"Predictions are {'; '.join(faults)}."
    tested = any(model.estimate(slope).lower is not None for model in models)
    return "No calibration slope is clearly different from 1." if tested else ""


def slope_caption(models: Sequence[Series]) -> str:
    """Goes with `Series.slope_legend`."""
    if any(model.sample.folds == 1 for model in models):
        return " In brackets is the logistic calibration slope of these risks."
    return ""


def rarity(event_rate: float) -> int:
    """By what power of ten thresholds must shrink, and "100 patients" grow, for a rare event to show."""
    return 1 if event_rate >= 0.02 or event_rate <= 0 else 10 if event_rate >= 0.002 else 100
