"""Performance against the number of training patients."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Points, Rule, Settings, Topic
from foldwise.measures.score import Undefined
from foldwise.validation.entries import Entry
from foldwise.validation.evidence import sample_of
from foldwise.validation.folds import Fold
from foldwise.validation.results import Results
from foldwise.validation.splits import Role
from foldwise.views.view import View, at_once

NOTICEABLE = 0.01  # in the leading measure
STEPS_FOR_SLOPE = 3


@dataclass(frozen=True, eq=False)
class LearningCurve:
    patients: Floats
    held_out: Floats  # NaN at a size that the model could not be fitted to
    training: Floats

    @property
    def gain_per_doubling(self) -> float:
        """From the last steps, so as not to follow the noise of one."""
        known = np.isfinite(self.held_out)
        size, value = self.patients[known][-STEPS_FOR_SLOPE:], self.held_out[known][-STEPS_FOR_SLOPE:]
        return float(np.polyfit(np.log2(size), value, 1)[0]) if len(np.unique(size)) > 1 else math.nan


def learning_curve(results: Results, model: Entry) -> LearningCurve:
    plan, steps = results.plan, defaultdict(list)
    for fold in results.evidence[model.key].all_folds:
        if plan.splits[fold.split].role is Role.LEARNING:
            steps[plan.splits[fold.split].level].append(fold)
    points = [_point(results, steps[step]) for step in sorted(steps)]
    return LearningCurve(*np.array(points, dtype=float).reshape(-1, 3).T)


def _point(results: Results, folds: list[Fold]) -> tuple[float, float, float]:
    cohort, lead = results.plan.cohort, results.plan.outcome.lead
    splits = [results.plan.splits[fold.split] for fold in folds]
    size = float(np.count_nonzero(np.bincount(cohort.patient[splits[0].training(len(cohort))])))
    if any(fold.failure for fold in folds):
        return size, math.nan, math.nan
    held_out = sample_of(cohort, [(split.test, fold.held_out) for split, fold in zip(splits, folds)])
    training = sample_of(cohort, [(split.probe, fold.in_sample) for split, fold in zip(splits, folds)])
    try:
        return size, lead.score(held_out).value, lead.score(training).value
    except Undefined:
        return size, math.nan, math.nan


def training_size(results: Results) -> int | None:
    """How many different patients the validated figures' models were fitted to."""
    cohort = results.plan.cohort
    splits = [split for split in results.plan.design.splits if split.role is Role.TEST][:10]
    sizes = [len(np.unique(cohort.patient[split.training(len(cohort))])) for split in splits]
    return round(float(np.mean(sizes))) if sizes else None


def draw_learning_curve(results: Results, settings: Settings) -> Panel:
    plan, lead = results.plan, results.plan.outcome.lead
    curves = {model: learning_curve(results, model) for model in plan.candidates}
    marks: list[Mark] = []
    for model, curve in curves.items():
        marks += [
            Line(curve.patients, curve.training, Ink(model.ink.series, faint=True)),
            Line(curve.patients, curve.held_out, model.ink, model.label),
            Points(curve.patients, curve.held_out, model.ink),
        ]
    size = training_size(results)
    if size is not None:
        marks.append(
            Rule(x=size, label=f"K = {plan.design.folds}" if plan.scheme.key == "cv" else "Validation")
        )
    assert lead.chance is not None
    lowest = min((float(np.nanmin(curve.held_out, initial=1)) for curve in curves.values()), default=1)
    floor = max(min(lowest, lead.chance + 0.2), lead.chance - 0.3)
    figure = Figure(
        "learning-curve",
        "Learning curve",
        Axis("Training patients", (0, plan.cohort.patients)),
        Axis(lead.label, (math.floor(floor * 10 - 0.1) / 10, 1.01)),
        tuple(marks),
        f"{lead.label} against the number of training patients, on held-out patients (strong lines) and on "
        "the training patients themselves (pale lines). The vertical line is the training size in "
        "validation.",
    )
    return Panel((figure,), _finding(results, curves, size) if results.complete else "")


def _finding(results: Results, curves: dict[Entry, LearningCurve], size: int | None) -> str:
    gains = {model: gain for model, curve in curves.items() if math.isfinite(gain := curve.gain_per_doubling)}
    if not gains:
        return "There are too few patients to see how the curve runs."
    model, lead = max(gains, key=gains.__getitem__), results.plan.outcome.lead
    if gains[model] < NOTICEABLE:
        return "The curves have levelled off: more patients would add little, though better predictors might."
    finding = (
        f"More patients would probably help: {model.label} gained about {gains[model]:.2f} in {lead.label} "
        "from the last doubling."
    )
    bias = gains[model] * math.log2(results.plan.cohort.patients / size) if size else 0
    if bias >= NOTICEABLE / 2:
        finding += (
            f" Validation trained on {size:,} of the {results.plan.cohort.patients:,} patients, so its "
            "held-out "
            f"figure may be about {bias:.2f} too pessimistic."
        )
    return finding


LEARNING_CURVE = View(
    "learning-curve",
    Topic.OVERFITTING,
    "Learning curve",
    "A strong line that still climbs means more patients would help. A wide gap to its pale twin is "
    "overfitting.",
    at_once(draw_learning_curve),
    offered=lambda results: any(split.role is Role.LEARNING for split in results.plan.splits),
)
