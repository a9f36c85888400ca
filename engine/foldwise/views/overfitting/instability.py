"""How far each patient's prediction moves when all the modelling is repeated (Riley and Collins 2023)."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Band, Control, Figure, Line, Panel, Picker, Points, Rule, Settings, Topic
from foldwise.measures.measure import number
from foldwise.measures.picture import diagonal
from foldwise.study import ModelSpec
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.views.choosing import model_picker
from foldwise.views.predicted import Quantity, chosen_quantity, class_picker, sampling_of
from foldwise.views.refitting import (
    LARGE,
    MOST_FOLLOWED,
    Refits,
    as_they_end,
    bootstrap_split,
    finite,
    refit,
    some_of,
)
from foldwise.views.view import View

MOST_DOTS = 2_000
BANDS = 15


@dataclass(frozen=True, eq=False)
class InstabilityInputs:
    cohort: Cohort
    spec: ModelSpec
    followed: Floats  # the predictors of the patients shown
    seed: int


def _predict_afresh(inputs: InstabilityInputs, resample: int) -> Floats:
    fitted = refit(
        inputs.cohort, inputs.spec, bootstrap_split(inputs.cohort, inputs.seed, resample), inputs.seed
    )
    return finite(fitted.predict(inputs.followed))


def _reach(original: Floats, refitted: Floats) -> Floats:
    """Final predictions with the middle 95% of refitted ones, averaged over patients who are alike in it."""
    ends = np.quantile(refitted, [0.025, 0.975], axis=0)
    shares = (1 - np.cos(np.linspace(0, np.pi, BANDS + 1)[1:-1])) / 2  # narrower in the tails, to reach them
    edges = np.unique(np.quantile(original, shares))
    band = np.unique(edges.searchsorted(original), return_inverse=True)[1]
    return np.array([np.bincount(band, values) / np.bincount(band) for values in (original, *ends)])


def _draw(
    model: Final, quantity: Quantity, original: Floats, weight: Floats, fits: dict[int, Floats]
) -> Panel:
    refitted = np.array([quantity.among(predicted) for predicted in fits.values()])
    moves, (centre, lower, upper) = np.abs(refitted - original).mean(axis=0), _reach(original, refitted)
    average, noun = float(np.average(moves, weights=weight)), quantity.noun
    # Each patient's dots come from other refits, so that no few refits stand out as streaks.
    patient = np.tile(np.arange(len(original)), min(len(fits), MOST_DOTS // len(original)))
    dots = refitted[(patient + np.arange(len(patient)) // len(original)) % len(fits), patient]
    shown = np.concatenate([original, dots, lower, upper])
    limits, edge = (float(shown.min()), float(shown.max())), replace(model.ink, line="solid")
    final = f"Predicted {noun}, final model"
    source = f"{len(fits)} bootstrap refits of {model.label}, each with its own tuning and selection"
    scatter = Figure(
        key="instability",
        title=f"Instability of predictions: {model.label}",
        x=Axis(final, limits),
        y=Axis(f"Predicted {noun}, refitted models", limits),
        marks=(
            Points(original[patient], dots, replace(model.ink, faint=True), small=True),
            Band(centre, lower, upper, edge),
            *(Line(centre, end, edge, "95% of refits") for end in (lower, upper)),
            diagonal(*limits),
        ),
        caption=f"Each patient's predicted {noun} of {quantity.of} from the final model, against that from "
        f"{source}. The dots are a sample of these predictions.",
        square=True,
    )
    index = Figure(
        key="instability-index",
        title="Average change for each patient",
        x=Axis(final),
        y=Axis("Mean absolute difference", (0, 1.05 * float(moves.max()))),
        marks=(Points(original, moves, model.ink, small=True), Rule(y=average, label="Average")),
        caption=f"Mean absolute difference between each patient's final predicted {noun} and that from "
        f"{source}.",
        square=True,
    )
    middle, text = np.abs(centre - np.median(original)).argmin(), quantity.text
    size = f"{100 * average:.1f} percentage points" if quantity.is_risk else number(average)
    return Panel(
        (scatter, index),
        f"{model.label}: with another sample, a patient given {text(centre[middle])} could have been given "
        f"{text(lower[middle])} to {text(upper[middle])}. Predictions move by {size} on average.",
    )


def _refits(results: Results, settings: Settings) -> Refits[int, Floats]:
    model, cohort, seed = results.final(str(settings["model"])), results.plan.cohort, results.plan.study.seed
    rows, quantity = (
        some_of(np.arange(len(cohort)), MOST_FOLLOWED, seed),
        chosen_quantity(cohort.target, settings),
    )
    inputs = InstabilityInputs(cohort, model.spec, cohort.x[rows], seed)
    original = quantity.among(results.evidence[model.key].apparent.p[rows])
    draw = partial(_draw, model, quantity, original, sampling_of(cohort)[rows])
    return Refits(model.key, _predict_afresh, inputs, range(int(settings["refits"])), draw)


def _controls(results: Results) -> tuple[Control, ...]:
    cohort, counts = results.plan.cohort, {count: count for count in ("50", "200", "1000")}
    refits = Picker("refits", "Refits", counts, "50" if len(cohort) > LARGE else "200")
    return model_picker(list(results.finals.values())), *class_picker(cohort), refits


INSTABILITY = View(
    key="instability",
    topic=Topic.OVERFITTING,
    title="Stability of predictions",
    how_to_read="Each refit is a model that you might have got from other patients like yours. The wider the "
    "band, the less one prediction can be relied on.",
    panels=as_they_end(_refits),
    controls=_controls,
    offered=lambda results: bool(results.finals),
    refits=True,
)
