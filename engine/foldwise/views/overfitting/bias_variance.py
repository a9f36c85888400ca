"""Squared error split into variance and the rest, from bootstrap refits."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Rule, Settings, Topic
from foldwise.measures.score import Undefined
from foldwise.models.fitting import fit_path
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.final import Final
from foldwise.validation.folds import seed_of
from foldwise.validation.results import Results
from foldwise.views.caveats import with_caveat
from foldwise.views.choosing import model_picker
from foldwise.views.overfitting.complexity import complexity_axis, tuned, tuning_of
from foldwise.views.predicted import Observed, brief, error_name
from foldwise.views.refitting import (
    LARGE,
    MOST_FOLLOWED,
    Refits,
    as_they_end,
    bootstrap_split,
    finite,
    some_of,
)
from foldwise.views.view import View

REFITS, REFITS_IF_LARGE = 60, 20
NOTICEABLE_RISE = 1.03
HIDDEN_VARIANCE = (
    "Resamples share patients, which hides some variance: the rise in the dotted line towards the complex "
    "end is probably variance too."
)
OutOfBag = tuple[Ints, Floats]  # rows, and their predictions by grid value, row and output


@dataclass(frozen=True, eq=False)
class ResampleInputs:
    cohort: Cohort
    spec: ModelSpec
    grid: Floats
    followed: Ints
    seed: int


def _out_of_bag(inputs: ResampleInputs, number: int) -> OutOfBag:
    cohort, split = inputs.cohort, bootstrap_split(inputs.cohort, inputs.seed, number)
    learner = OUTCOMES[cohort.target.kind].learners[inputs.spec.learner]
    training = cohort.take(split.training(len(cohort)))
    path = fit_path(learner, inputs.spec, training, seed_of(inputs.seed, split), inputs.grid)
    predicted = finite(path.predict(cohort.x[inputs.followed])).reshape(
        len(inputs.grid), len(inputs.followed), -1
    )
    left_out = np.isin(inputs.followed, split.test)
    return inputs.followed[left_out], predicted[:, left_out]


def decompose(observed: Observed, fits: list[OutOfBag]) -> tuple[Floats, Floats]:
    """The error and the variance at each grid value, over the rows that at least two fits left out."""
    rows, times = np.unique(np.concatenate([own for own, _ in fits]), return_counts=True)
    weight = observed.weight[rows] * (times > 1)
    if not weight.any():
        raise Undefined("Too few patients were left out of the resamples.")
    misses = np.zeros((len(fits[0][1]), len(rows), observed.values.shape[1]))
    errors = np.zeros(misses.shape[:2])
    for own, predicted in fits:
        place = rows.searchsorted(own)
        misses[:, place] += predicted - observed.values[own]
        errors[:, place] += observed.errors(own, predicted)
    variances = (errors - np.square(misses).sum(axis=2) / times) / np.maximum(times - 1, 1)
    return (errors / times) @ weight / weight.sum(), variances.clip(0) @ weight / weight.sum()


def part_lines(grid: Floats, ink: Ink, parts: dict[str, Floats]) -> list[Mark]:
    """The first is the whole, the second the variance."""
    inks = (replace(ink, line="solid"), replace(ink, line="dashed"), replace(ink, line="dotted"))
    return [Line(grid, values, own, label) for (label, values), own in zip(parts.items(), inks)]


def _draw(model: Final, cohort: Cohort, observed: Observed, fits: dict[int, OutOfBag]) -> Panel:
    tuning, name = tuning_of(model), error_name(cohort.target)
    error, variance = decompose(observed, list(fits.values()))
    parts = {"Held-out error": error, "Variance": variance, "Noise + squared bias": error - variance}
    chosen = Rule(x=tuning.value, label=f"Chosen: {brief(tuning.value)}")
    figure = Figure(
        key="bias-variance",
        title=f"Bias and variance: {model.label}",
        x=complexity_axis(tuning.label, tuning.grid, tuning.log),
        y=Axis(name, (0, 1.12 * float(error.max()))),
        marks=(*part_lines(tuning.grid, model.ink, parts), chosen),
        caption=f"{name} of {model.label} on the patients left out of {len(fits)} bootstrap refits, divided "
        "into the variance of the predictions and the remainder. Noise and squared bias cannot be told apart "
        "without knowing the truth. A resample holds about 63% of the patients, so the error is somewhat "
        "higher than the final model's.",
    )
    floor = float((error - variance).min())
    excess = dict(
        zip(
            ("Their sum", "Variance", "Noise + squared bias"),
            (error - floor, variance, error - variance - floor),
        )
    )
    closer = Figure(
        key="bias-variance-closer",
        title="The trade-off, magnified",
        x=figure.x,
        y=Axis(f"{name} above the floor"),
        marks=(*part_lines(tuning.grid, model.ink, excess), chosen),
        caption=f"The parts of the {name} of {model.label}, less the lowest noise + squared bias on the grid "
        f"({brief(floor)}), which takes off the noise.",
    )
    share = variance / np.maximum(error, np.finfo(float).tiny)
    finding = (
        f"{model.label}: variance makes up {share[tuning.chosen]:.0%} of the error at the chosen complexity"
    )
    end, which = (0, "simplest") if tuning.chosen == len(share) - 1 else (-1, "most complex")
    panel = Panel((figure, closer), f"{finding}, and {share[end]:.0%} in the {which} model.")
    return with_caveat(panel, HIDDEN_VARIANCE) if (error - variance)[-1] > NOTICEABLE_RISE * floor else panel


def _refits(results: Results, settings: Settings) -> Refits[int, OutOfBag]:
    model, cohort, seed = results.final(str(settings["model"])), results.plan.cohort, results.plan.study.seed
    inputs = ResampleInputs(
        cohort, model.spec, tuning_of(model).grid, some_of(np.arange(len(cohort)), MOST_FOLLOWED, seed), seed
    )
    tasks = range(REFITS_IF_LARGE if len(cohort) > LARGE else REFITS)
    return Refits(model.key, _out_of_bag, inputs, tasks, partial(_draw, model, cohort, Observed.of(cohort)))


BIAS_VARIANCE = View(
    key="bias-variance",
    topic=Topic.TEACHING,
    title="Bias and variance",
    how_to_read="Variance is error from the luck of the sample: more patients or a simpler model reduce it. "
    "The rest is noise, which only better predictors reduce, and bias, from a model too simple for the "
    "truth.",
    panels=as_they_end(_refits),
    controls=lambda results: (model_picker(tuned(results)),),
    offered=lambda results: bool(tuned(results)),
    refits=True,
)
