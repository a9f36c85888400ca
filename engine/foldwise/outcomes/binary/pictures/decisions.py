"""The decision curve."""

import math
from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Settings, Topic
from foldwise.measures.picture import Picture, Series
from foldwise.outcomes.binary.thresholds import THRESHOLDS, net_benefit_curve, treat_all_curve

WORTHWHILE = 0.01  # of the event rate: a smaller gain is not worth a sentence


def draw_decision_curve(models: Sequence[Series], settings: Settings) -> Panel:
    if not models:
        return Panel(())
    treat_all = treat_all_curve(models[0].sample)
    benefits = [net_benefit_curve(model.sample) for model in models]
    height = max(float(treat_all[0]), *(float(benefit.max()) for benefit in benefits), 0.01)
    useful = THRESHOLDS[np.max(benefits, axis=0) > WORTHWHILE * height]
    marks: list[Mark] = [
        Line(THRESHOLDS, treat_all, Ink(line="dashed"), "Treat everyone"),
        Line(THRESHOLDS, np.zeros_like(THRESHOLDS), Ink(line="dotted"), "Treat no one"),
    ]
    marks += [Line(THRESHOLDS, benefit, model.ink, model.label) for model, benefit in zip(models, benefits)]
    figure = Figure(
        "decision-curve",
        "Decision curve",
        Axis("Risk at which you would treat", (0, min(1, math.ceil(useful.max(initial=0) * 10 + 1) / 10))),
        Axis("Net benefit", (-0.15 * height, 1.05 * height)),
        tuple(marks),
        "Net benefit of treating patients whose predicted risk reaches each threshold, against treating "
        "everyone and treating no one.",
    )
    gains = [benefit - np.maximum(treat_all, 0) for benefit in benefits]
    best = int(np.argmax([gain.clip(0).sum() for gain in gains]))
    return Panel((figure,), _finding(models[best].label, gains[best], height))


def _finding(label: str, gain: Floats, height: float) -> str:
    edges = np.flatnonzero(np.diff(gain > WORTHWHILE * height, prepend=False, append=False))
    if not len(edges):
        return "At no threshold does a model beat both treating everyone and treating no one."
    start, end = max(edges.reshape(-1, 2), key=lambda stretch: stretch[1] - stretch[0])
    return (
        f"{label} beats both treating everyone and treating no one at thresholds from "
        f"{THRESHOLDS[start]:.0%} to {THRESHOLDS[end - 1]:.0%}, by the point estimates."
    )


DECISION_CURVE = Picture(
    "decision-curve",
    Topic.DECISIONS,
    "Decision curve",
    "Find the risk at which you would act. A model helps there only if its line is above both grey lines.",
    draw_decision_curve,
)
