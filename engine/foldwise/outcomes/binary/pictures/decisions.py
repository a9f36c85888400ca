"""The decision curve."""

import math
from collections.abc import Sequence

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Settings, Topic
from foldwise.measures.picture import Picture, Series, rarity
from foldwise.outcomes.binary.thresholds import net_benefit_curve, treat_all_curve

WORTHWHILE = 0.01  # of the event rate: a smaller gain is not worth a sentence


def draw_decision_curve(models: Sequence[Series], settings: Settings) -> Panel:
    if not models:
        return Panel(())
    scale = rarity(float(np.average(models[0].sample.y, weights=models[0].sample.weight)))
    thresholds = np.arange(1, 100) / (100 * scale)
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
        "decision-curve",
        "Decision curve",
        Axis(
            "Risk at which you would treat",
            (0, min(1, math.ceil(useful.max(initial=0) * 10 * scale + 1) / 10) / scale),
        ),
        Axis("Net benefit", (-0.15 * height, 1.05 * height)),
        tuple(marks),
        "Net benefit of treating patients whose predicted risk reaches each threshold, against treating "
        "everyone and treating no one.",
    )
    gains = [benefit - np.maximum(treat_all, 0) for benefit in benefits]
    best = int(np.argmax([gain.clip(0).sum() for gain in gains]))
    return Panel((figure,), _finding(models[best].label, thresholds, gains[best], height))


def _finding(label: str, thresholds: Floats, gain: Floats, height: float) -> str:
    edges = np.flatnonzero(np.diff(gain > WORTHWHILE * height, prepend=False, append=False))
    if not len(edges):
        return "At no threshold does a model beat both treating everyone and treating no one."
    start, end = max(edges.reshape(-1, 2), key=lambda stretch: stretch[1] - stretch[0])
    return (
        f"{label} beats both treating everyone and treating no one at thresholds from "
        f"{100 * thresholds[start]:.3g}% to {100 * thresholds[end - 1]:.3g}%, by the point estimates."
    )


DECISION_CURVE = Picture(
    "decision-curve",
    Topic.DECISIONS,
    "Decision curve",
    "Find the risk at which you would act. A model helps there only if its line is above both grey lines.",
    draw_decision_curve,
)
