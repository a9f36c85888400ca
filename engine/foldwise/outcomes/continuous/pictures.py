"""The pictures of an outcome that is a number."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.exhibits import Axis, Band, Figure, Line, Mark, Panel, Points, Rule, Settings, Topic
from foldwise.measures.intervals import Z95
from foldwise.measures.measure import Measure, number
from foldwise.measures.picture import Picture, Series, diagonal, leader, slope_finding, stands_out
from foldwise.measures.sample import Sample
from foldwise.measures.smoothing import smooth_curve
from foldwise.outcomes.continuous.measures import MAE, R2, SLOPE

MOST_POINTS = 1500  # over all models: a denser cloud shows no more


def _shown(sample: Sample, models: int) -> Ints:
    """Each row once."""
    first = np.unique(sample.rows, return_index=True)[1]
    return first[:: -(-len(first) * models // MOST_POINTS)]


def _span(values: Sequence[Floats]) -> tuple[float, float]:
    if not values:
        return 0, 1
    low, high = min(float(each.min()) for each in values), max(float(each.max()) for each in values)
    return low - 0.03 * (high - low), high + 0.03 * (high - low)


def _named(word: str, models: Sequence[Series]) -> str:
    return f"{word} {models[0].sample.target.title}" if models else word


def _marks(models: Sequence[Series], quoted: Measure, residuals: bool) -> list[Mark]:
    clouds: list[Mark] = []
    curves: list[Mark] = []
    in_front = max(1, sum(not model.ink.faint for model in models))
    for model in models:
        sample, shown, curve = model.sample, _shown(model.sample, in_front), smooth_curve(model.sample)
        if not model.ink.faint:
            clouds.append(
                Points(sample.p[shown], (sample.y - residuals * sample.p)[shown], model.ink, small=True)
            )
        line = curve.y - residuals * curve.x
        if stands_out(model, models):
            half = Z95 * np.std(sample.y - curve.at(sample.p)) / np.sqrt(curve.patients)
            curves.append(Band(curve.x, line - half, line + half, model.ink))
        curves.append(Line(curve.x, line, model.ink, model.legend(quoted)))
    return clouds + curves


def draw_observed(explained: Measure, slope: Measure, models: Sequence[Series], settings: Settings) -> Panel:
    limits = _span([model.sample.y for model in models])
    figure = Figure(
        key="observed",
        title="Observed against predicted",
        x=Axis(_named("Predicted", models), limits),
        y=Axis(_named("Observed", models), limits),
        marks=(diagonal(*limits), *_marks(models, explained, residuals=False)),
        caption="Observed against predicted values, with a lowess curve for each model and its "
        f"{explained.name} in brackets. A band is a 95% interval. The diagonal is perfect prediction.",
        square=True,
    )
    return Panel((figure,), f"{leader(models, explained)} {slope_finding(models, slope)}".strip())


def draw_residuals(error: Measure, models: Sequence[Series], settings: Settings) -> Panel:
    figure = Figure(
        key="residuals",
        title="Residuals",
        x=Axis(_named("Predicted", models)),
        y=Axis("Observed − predicted"),
        marks=(Rule(y=0), *_marks(models, error, residuals=True)),
        caption="Errors against predicted values, with a lowess curve for each model and its mean absolute "
        "error in brackets. A band is a 95% interval.",
    )
    return Panel((figure,), leader(models, error))


def draw_one_model(parts: Sequence[Picture], models: Sequence[Series], settings: Settings) -> Panel:
    (model,) = models
    low, high = np.quantile(model.sample.y - model.sample.p, [0.025, 0.975])
    return Panel(
        tuple(exhibit for part in parts for exhibit in part.draw(models, settings).exhibits),
        f"For 95% of patients, observed minus predicted lies between {number(low)} and {number(high)}.",
    )


def pictures(explained: Measure, slope: Measure, error: Measure) -> tuple[Picture, ...]:
    """For any amount, quoting these measures of it."""
    observed = Picture(
        key="observed",
        topic=Topic.CALIBRATION,
        title="Observed against predicted",
        how_to_read="The closer the points lie to the diagonal, the better. A curve off the diagonal shows "
        "bias.",
        draw=partial(draw_observed, explained, slope),
    )
    residuals = Picture(
        key="residuals",
        topic=Topic.CALIBRATION,
        title="Residuals",
        how_to_read="Errors should scatter evenly around zero. A bend or a funnel shows where a model goes "
        "wrong.",
        draw=partial(draw_residuals, error),
    )
    detail = Picture(
        key="calibration-detail",
        topic=Topic.CALIBRATION,
        title="One model in detail",
        how_to_read="Where the band misses the dashed line, predictions of that size are off on average.",
        draw=partial(draw_one_model, (observed, residuals)),
        single=True,
    )
    return observed, residuals, detail


PICTURES = pictures(R2, SLOPE, MAE)
