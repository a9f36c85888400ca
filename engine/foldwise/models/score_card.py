"""A points model read back from its equation: the points of each band, and the prediction for each total."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort, Predictor
from foldwise.models.fitted import Fitted
from foldwise.models.model import Weighted
from foldwise.models.points import MOST_ITEMS, MOST_POINTS
from foldwise.models.terms import value_text


@dataclass(frozen=True, eq=False)
class Scale:
    """One predictor's part of the card. Its lowest band has no points."""

    predictor: Predictor
    points: dict[str, int]  # by band


@dataclass(frozen=True, eq=False)
class ScoreCard:
    scales: tuple[Scale, ...]  # the weightiest first
    totals: Ints  # all that can occur
    predicted: Floats  # by total and output
    scored: Floats  # each row's total, which gaps can make a fraction


def _bands(fitted: Fitted, cohort: Cohort, column: int) -> dict[str, float]:
    """Each band's name, and a value in it."""
    predictor, values = cohort.predictors[column], cohort.x[:, column]
    assert fitted.equation
    cuts = [term.cut for term in fitted.equation.terms if term.predictors == (predictor.name,)]
    seen = np.unique(values[np.isfinite(values)]).tolist()
    if predictor.levels:
        return {predictor.levels[int(level)]: level for level in seen}
    if not (steps := [cut for cut in cuts if cut is not None]):
        return {value_text(value): value for value in seen}
    whole = all(value % 1 == 0 for value in (*seen, *steps))
    bands = {f"Under {value_text(steps[0])}": seen[0]}
    for low, high in pairwise(steps):
        end = value_text(high - 1) if whole else f"under {value_text(high)}"
        bands[end if whole and high - 1 == low else f"{value_text(low)} to {end}"] = low
    return bands | {f"{value_text(steps[-1])} or more": steps[-1]}


def _one_point(effects: Floats) -> float:
    """The largest amount of which all are whole multiples."""
    units = effects.max() / np.arange(1, MOST_ITEMS * MOST_POINTS + 1)
    multiples = effects / units[:, None]
    return float(units[np.argmax(np.abs(multiples - multiples.round()).max(axis=1) < 1e-6)])


def score_card(fitted: Fitted, cohort: Cohort) -> ScoreCard:
    """For a model that gives points and has at least one item, with the cohort that it was fitted to."""
    model = fitted.model
    assert isinstance(model, Weighted)

    def scores(x: Floats) -> Floats:
        return np.asarray(model.beta[0, 0] @ fitted.recipe.apply(x))

    used = [j for j, predictor in enumerate(cohort.predictors) if predictor.name in fitted.kept]
    bands = {j: _bands(fitted, cohort, j) for j in used}
    extremes = np.zeros((2, len(cohort.predictors)))  # the patients with the fewest and the most points
    extremes[:, used] = [next(iter(bands[j].values())) for j in used]
    effects = {}
    for j in used:
        x = extremes[[0] * len(bands[j])]
        x[:, j] = list(bands[j].values())
        own = scores(x)
        effects[j], extremes[:, j] = own - own.min(), x[[own.argmin(), own.argmax()], j]
    unit = _one_point(np.concatenate(list(effects.values())))
    points = {j: np.rint(effects[j] / unit).astype(np.int64) for j in used}
    totals = np.zeros(1, dtype=np.int64)
    for own_points in points.values():
        totals = np.unique(totals[:, None] + own_points)
    # The model depends on the terms only through the total, so any terms that add up to it will do.
    lowest, highest = fitted.recipe.apply(extremes).T
    z = lowest[:, None] + np.outer(highest - lowest, totals / totals[-1])
    scales = [Scale(cohort.predictors[j], dict(zip(bands[j], points[j].tolist()))) for j in used]
    return ScoreCard(
        scales=tuple(sorted(scales, key=lambda scale: -max(scale.points.values()))),
        totals=totals,
        predicted=np.maximum(model.predict(z)[0].T, fitted.floor),
        scored=(scores(cohort.x) - scores(extremes)[0]) / unit,
    )
