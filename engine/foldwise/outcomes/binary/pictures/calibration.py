"""Pictures of predicted against observed risk."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import (
    Axis,
    Band,
    Cell,
    Figure,
    Ink,
    Line,
    Mark,
    Panel,
    Points,
    Settings,
    Tabulation,
    Topic,
)
from foldwise.measures.intervals import Z95, measured, wilson
from foldwise.measures.measure import Estimate, Measure, count_cell
from foldwise.measures.picture import (
    Picture,
    Series,
    diagonal,
    histogram,
    slope_caption,
    slope_finding,
    stands_out,
    whole_counts,
)
from foldwise.measures.sample import Sample
from foldwise.measures.score import mean, proportion
from foldwise.measures.smoothing import sandwich_errors, smooth_curve
from foldwise.outcomes.binary.calibration import case_and_control_weights, decile_of
from foldwise.outcomes.binary.measures import HOSMER_LEMESHOW, ICI, ICI_IF_CALIBRATED, SLOPE
from foldwise.ticks import round_numbers

OBSERVED = Measure(
    "observed",
    "Observed risk",
    "The share of patients who had the event.",
    lambda sample: proportion(sample.y, np.ones(len(sample)), sample),
    "ideal",
    scale="proportion",
)
AVERAGED = "Counts are averages over the times that each patient was held out, rounded to whole patients."
HISTOGRAM_BINS = 50
HISTOGRAM_HEIGHT = 0.08  # of the axis


def risk_ceiling(samples: Sequence[Sample], observed: float = 0) -> float:
    """Rare events would otherwise crowd into one corner."""
    highest = max((float(np.quantile(sample.p, 0.995)) for sample in samples), default=1)
    return min(1, math.ceil(max(highest * 12.5, observed * 11)) / 10) or 1


def _highest_observed(marks: Sequence[Mark]) -> float:
    """Short of the curves' last stretch, which rests on a few patients."""
    return max((float(np.quantile(mark.y, 0.75)) for mark in marks if isinstance(mark, Line)), default=0)


def calibration_figure(
    marks: Sequence[Mark], top: float, caption: str, key: str, title: str, bottom: float = 0
) -> Figure:
    ticks = tuple((tick, f"{tick:.2g}") for tick in round_numbers(0, top, 6)) if bottom else None
    axes = Axis("Predicted risk", (0, top), ticks), Axis("Observed risk", (bottom, top), ticks)
    return Figure(key, title, *axes, (diagonal(0, top), *marks), caption, square=True)


def smooth_marks(sample: Sample, ink: Ink, label: str, band: bool) -> list[Mark]:
    curve = smooth_curve(sample)
    observed = curve.y.clip(0, 1)
    line = Line(curve.x, observed, ink, label)
    if not band:
        return [line]
    if sample.target.prevalence is None:
        return [Band(curve.x, *wilson(observed, curve.patients), ink), line]
    return [Band(curve.x, *_case_control_band(sample, observed), ink), line]


def _case_control_band(sample: Sample, observed: Floats) -> tuple[Floats, Floats]:
    """What is binomial is the share of cases among those sampled, so Wilson's interval is made for that.

    It is too narrow where the curve leans on rows of quite another risk, so it also holds the sandwich's.
    """

    def shifted(risk: Floats, odds_ratio: float) -> Floats:
        return risk * odds_ratio / (risk * odds_ratio + 1 - risk)

    case, control = case_and_control_weights(sample)
    sampled = smooth_curve(replace(sample, sampling=np.ones(len(sample)))).patients
    lower, upper = (
        shifted(end, case / control) for end in wilson(shifted(observed, control / case), sampled)
    )
    margin = Z95 * sandwich_errors(sample)
    return np.minimum(lower, observed - margin).clip(0, 1), np.maximum(upper, observed + margin).clip(0, 1)


def draw_calibration(models: Sequence[Series], settings: Settings) -> Panel:
    marks = [
        mark
        for model in models
        for mark in smooth_marks(
            model.sample, model.ink, model.slope_legend(SLOPE), band=stands_out(model, models)
        )
    ]
    figure = calibration_figure(
        marks,
        risk_ceiling([model.sample for model in models], _highest_observed(marks)),
        "Smoothed (lowess) observed risk against predicted risk. A band is a 95% interval. "
        "The diagonal is perfect calibration." + slope_caption(models),
        "calibration",
        "Calibration",
    )
    finding = slope_finding(models, SLOPE)
    if finding and any(model.sample.folds > 1 and not model.sample.equal_folds for model in models):
        finding += " That is within centres. The curves pool them, and so also show how their levels differ."
    return Panel((figure,), finding)


def draw_calibration_detail(models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    sample, decile = model.sample, decile_of(model.sample)
    groups = [sample.take(decile == group) for group in range(decile.max() + 1)]
    predicted = np.array([mean(group.p, group.weight).value for group in groups])
    observed = [measured(OBSERVED, group) for group in groups]
    value, lower, upper = np.array([(each.value, each.lower, each.upper) for each in observed], dtype=float).T
    top = risk_ceiling([sample], float(np.nanmax(value)))
    edges, height = np.linspace(0, top, HISTOGRAM_BINS + 1), HISTOGRAM_HEIGHT * top
    base = -1.25 * height
    marks = [
        *smooth_marks(sample, model.ink, "Smooth curve", band=True),
        Points(predicted, value, model.ink, "Tenths of risk", y_interval=(lower, upper)),
        histogram(sample.p, sample.weight * sample.y, edges, base, height, Ink(model.ink.series)),
        histogram(sample.p, sample.weight * (1 - sample.y), edges, base, -height, Ink()),
    ]
    figure = calibration_figure(
        marks,
        top,
        "Observed against predicted risk: a lowess curve and tenths of predicted risk, each with 95% "
        "intervals. Below are the risks of patients with the event (upwards) and without (downwards).",
        "calibration-detail",
        f"Calibration: {model.label}",
        bottom=2 * base,
    )
    test = model.estimate(HOSMER_LEMESHOW)
    notes = [f"{HOSMER_LEMESHOW.label}: {HOSMER_LEMESHOW.text(test)}. {test.note}"]
    if np.any(sample.sampling != 1):
        notes.append("Counts are weighted to stand for the population.")
    if sample.share.min() < 1:
        notes.append(AVERAGED)
    events = whole_counts(np.bincount(decile, sample.weight * sample.y).astype(float))
    others = whole_counts(np.bincount(decile, sample.weight * (1 - sample.y)).astype(float))
    expected = np.bincount(decile, sample.weight * sample.p)
    table = Tabulation(
        "deciles",
        "By tenth of predicted risk",
        ("Tenth", "Patients", "Events", "Expected events", "Predicted", "Observed"),
        tuple(
            (
                str(at + 1),
                count_cell(int(events[at] + others[at])),
                count_cell(int(events[at])),
                Cell(f"{expected[at]:,.1f}", float(expected[at])),
                Cell(f"{risk:.3f}", risk),
                OBSERVED.cell(seen),
            )
            for at, (risk, seen) in enumerate(zip(predicted, observed))
        ),
        tuple(notes),
    )
    return Panel((figure, table), gap_finding(model.estimate(ICI), model.estimate(ICI_IF_CALIBRATED)))


def gap_finding(gap: Estimate, by_chance: Estimate) -> str:
    if gap.value is None or by_chance.value is None:
        return ""
    finding = (
        f"On average a risk is {100 * gap.value:.1f} percentage points from the curve (ICI). "
        f"By chance alone, perfect risks would be about {100 * by_chance.value:.1f} from it"
    )
    if gap.lower is None:
        return f"{finding}."
    return (
        f"{finding}, so these are clearly off."
        if gap.lower > 0
        else f"{finding}, so these are not clearly off."
    )


CALIBRATION = Picture(
    key="calibration",
    topic=Topic.CALIBRATION,
    title="Calibration curves",
    how_to_read="On the diagonal, risks can be taken at face value. Below it they are too high; above it, "
    "too low.",
    draw=draw_calibration,
)
CALIBRATION_DETAIL = Picture(
    key="calibration-detail",
    topic=Topic.CALIBRATION,
    title="One model in detail",
    how_to_read="Each point is a tenth of the patients. Where its interval misses the diagonal, those risks "
    "are off.",
    draw=draw_calibration_detail,
    single=True,
)
