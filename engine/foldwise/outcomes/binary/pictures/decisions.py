"""The decision curve."""

import math
from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Settings, Topic
from foldwise.measures.picture import Picture, Series, rarity
from foldwise.measures.sample import Sample
from foldwise.outcomes.binary.thresholds import net_benefit_curve, treat_all_curve

FEWEST_ABOVE = 0.05  # of the patients: at higher thresholds net benefit rests on a handful
WORTHWHILE = 0.01  # of the event rate: a smaller gain is not worth a sentence
FEWEST_TREATED = 10  # patients: above their risk, the curve is too rough to make a claim


def _thresholds(sample: Sample) -> tuple[int, Floats]:
    scale = rarity(float(np.average(sample.y, weights=sample.weight)))
    tenths = max(1, math.ceil(float(np.quantile(sample.p, 1 - FEWEST_ABOVE)) * 10 * scale))
    return scale, np.arange(1, min(10 * tenths, 99) + 1) / (100 * scale)


def helpful_thresholds(sample: Sample) -> str:
    """The longest stretch in which net benefit beats treating everyone and no one, in words; or nothing."""
    _, thresholds = _thresholds(sample)
    gain = net_benefit_curve(sample, thresholds) - np.maximum(treat_all_curve(sample, thresholds), 0)
    worthwhile = gain > WORTHWHILE * np.average(sample.y, weights=sample.weight)
    falling = sample.order[::-1]
    enough = min(int(np.searchsorted(np.cumsum(sample.share[falling]), FEWEST_TREATED)), len(sample) - 1)
    worthwhile &= thresholds <= sample.p[falling[enough]]
    edges = np.flatnonzero(np.diff(worthwhile, prepend=False, append=False))
    if not len(edges):
        return ""
    start, end = max(edges.reshape(-1, 2), key=lambda stretch: stretch[1] - stretch[0])
    return f"from {100 * thresholds[start]:.3g}% to {100 * thresholds[end - 1]:.3g}%"


def draw_decision_curve(models: Sequence[Series], settings: Settings) -> Panel:
    if not models:
        return Panel(())
    scale, thresholds = _thresholds(models[0].sample)
    treat_all = treat_all_curve(models[0].sample, thresholds)
    benefits = [net_benefit_curve(model.sample, thresholds) for model in models]
    height = max(float(treat_all[0]), *(float(benefit.max()) for benefit in benefits), 0.01 / scale)
    useful = thresholds[np.max(benefits, axis=0) > WORTHWHILE * height]
    marks: list[Mark] = [
        Line(thresholds, treat_all, Ink(line="dashed"), "Treat everyone"),
        Line(thresholds, np.zeros_like(thresholds), Ink(line="dotted"), "Treat no one"),
    ]
    marks += [Line(thresholds, benefit, model.ink, model.label) for model, benefit in zip(models, benefits)]
    figure = Figure(
        key="decision-curve",
        title="Decision curve",
        x=Axis(
            "Threshold risk for treatment",
            (0, min(thresholds[-1], math.ceil(useful.max(initial=0) * 10 * scale + 1) / 10 / scale)),
        ),
        y=Axis("Net benefit", (-0.15 * height, 1.05 * height)),
        marks=tuple(marks),
        caption="Net benefit of treating patients whose predicted risk reaches each threshold, against "
        "treating everyone and treating no one.",
    )
    return Panel((figure,), _finding(models[0]))


def _finding(model: Series) -> str:
    defaults = "both treating everyone and treating no one"
    if risks := helpful_thresholds(model.sample):
        return f"{model.label} beats {defaults} at thresholds {risks}, by the point estimates."
    return f"At no threshold does {model.label} beat {defaults}."


DECISION_CURVE = Picture(
    key="decision-curve",
    topic=Topic.DECISIONS,
    title="Decision curve",
    how_to_read="Find the risk at which you would act. A model helps there only if its line is above both "
    "grey lines.",
    draw=draw_decision_curve,
)
