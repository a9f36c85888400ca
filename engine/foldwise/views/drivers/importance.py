"""How much worse held-out patients are predicted when one predictor is swapped for another patient's."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Panel, Settings, Topic
from foldwise.measures.intervals import ALPHA, Z95
from foldwise.measures.measure import Estimate
from foldwise.measures.score import Undefined
from foldwise.models.fitting import Fitted
from foldwise.stopping import checkpoint
from foldwise.study import ModelSpec
from foldwise.validation.final import Final
from foldwise.validation.folds import MOST_KEPT_MODELS
from foldwise.validation.results import Results
from foldwise.validation.splits import Split, SplitRole
from foldwise.views.choosing import model_picker
from foldwise.views.drivers.selection import MOST_LISTED
from foldwise.views.forest import forest_plot
from foldwise.views.predicted import Observed, error_name, strongest
from foldwise.views.refitting import Refits, as_they_end, finite, own_folds, random_for, refit, some_of
from foldwise.views.view import View
from foldwise.wording import listed

COVERAGE = 0.9  # of the rows, by the run's first folds; short of this the view makes folds of its own
MOST_SHUFFLED = 100  # predictors in a fold
MOST_ROWS = 500  # of a fold
MOST_SHUFFLES = 10
CELLS_A_FOLD, CELLS_AT_ONCE = 4_000_000, 1_000_000


@dataclass(frozen=True, eq=False)
class ImportanceInputs:
    cohort: Cohort
    observed: Observed
    spec: ModelSpec
    folds: list[tuple[Split, Fitted | None]]
    seed: int


@dataclass(frozen=True, eq=False)
class Shuffled:
    rows: Ints
    errors: Floats
    columns: Ints
    rises: Floats  # by column and row
    shortlisted: bool


def _shuffle(inputs: ImportanceInputs, fold: int) -> Shuffled:
    cohort, (split, fitted) = inputs.cohort, inputs.folds[fold]
    fitted = fitted or refit(cohort, inputs.spec, split, inputs.seed)
    rows, training = some_of(split.test, MOST_ROWS, inputs.seed), split.training(len(cohort))
    used = set(fitted.kept)
    columns = np.flatnonzero([predictor.name in used for predictor in cohort.predictors])
    if shortlisted := len(columns) > MOST_SHUFFLED:
        columns = strongest(cohort.take(training), fitted.kept, MOST_SHUFFLED)
    x = cohort.x[rows]
    errors = inputs.observed.errors(rows, finite(fitted.predict(x)))[0]
    shuffles = min(max(CELLS_A_FOLD // (x.size * max(len(columns), 1)), 1), MOST_SHUFFLES)
    # Values come from training patients, since a small fold would hand patients their own back.
    donors = random_for(inputs.seed, "importance", fold).choice(training, (shuffles, len(rows)))
    rises, step = np.empty((len(columns), len(rows))), max(CELLS_AT_ONCE // (shuffles * x.size), 1)
    for start in range(0, len(columns), step):
        checkpoint()
        batch = columns[start : start + step]
        swapped = np.tile(x, (len(batch), shuffles, 1, 1))
        for place, column in enumerate(batch):
            swapped[place, ..., column] = cohort.x[donors, column]
        worse = inputs.observed.errors(rows, finite(fitted.predict(swapped.reshape(-1, x.shape[1]))))
        rises[start : start + step] = (worse - errors).reshape(len(batch), shuffles, -1).mean(axis=1)
    return Shuffled(rows, errors, columns, rises, shortlisted)


def _combine(inputs: ImportanceInputs, folds: list[Shuffled]) -> tuple[Ints, Floats, Floats]:
    """Columns, each one's rise as a percentage of the error, and its standard error over patients."""
    rows = np.concatenate([fold.rows for fold in folds])
    columns = np.unique(np.concatenate([fold.columns for fold in folds]))
    weight = inputs.observed.weight[rows] / np.bincount(rows)[rows]
    errors = weight * np.concatenate([fold.errors for fold in folds])
    if not len(columns) or not errors.any():
        raise Undefined("It makes no errors." if len(columns) else "It kept no predictor in any fold.")
    rises, start = np.zeros((len(columns), len(rows))), 0
    for fold in folds:
        rises[columns.searchsorted(fold.columns), start : start + len(fold.rows)] = fold.rises
        start += len(fold.rows)
    rises *= weight
    ratio = rises.sum(axis=1) / errors.sum()
    influence = (rises - ratio[:, None] * errors) / errors.sum()
    spread = [np.linalg.norm(np.bincount(inputs.cohort.patient[rows], own)) for own in influence]
    return columns, 100 * ratio, 100 * np.array(spread)


def _draw(model: Final, inputs: ImportanceInputs, done: dict[int, Shuffled]) -> Panel:
    columns, rise, error = _combine(inputs, list(done.values()))
    order, names = np.argsort(-rise, kind="stable"), [inputs.cohort.predictors[j].title for j in columns]
    lines = [
        (names[j], Estimate(rise[j], rise[j] - Z95 * error[j], rise[j] + Z95 * error[j]), model.ink)
        for j in order[:MOST_LISTED]
    ]
    name, candidates = error_name(inputs.cohort.target), len(model.fitted.recipe.predictors)
    caption = (
        f"Permutation importance: the rise in the {name} of {model.label} on held-out patients when one "
        f"predictor is replaced by other patients' values, over {len(done)} folds. The 95% intervals treat "
        "the folds' models as given. It counts as zero in a fold that dropped the predictor."
    )
    if any(fold.shortlisted for fold in done.values()):
        caption += (
            f" So it does for all but the {MOST_SHUFFLED} predictors most associated with the outcome in "
            "each fold's training patients."
        )
    if len(lines) < candidates:
        caption += f" The highest {len(lines)} of {candidates:,} are shown."
    axis = Axis(f"Rise in held-out {name} (%)")
    figure = forest_plot("importance", f"Importance of predictors: {model.label}", axis, lines, 0, caption)
    bar = ndtri(1 - ALPHA / 2 / candidates)  # Bonferroni: among many, some will look useful by chance
    clear = [names[j] for j in order if rise[j] > bar * error[j]]
    finding = f"{model.label} clearly relies on {listed(clear)}."
    return Panel((figure,), finding if clear else f"No single predictor clearly matters to {model.label}.")


def _folds(results: Results, model: Final) -> list[tuple[Split, Fitted | None]]:
    plan, cohort = results.plan, results.plan.cohort
    first = [
        split for split in plan.splits if split.role is SplitRole.TEST and split.number < MOST_KEPT_MODELS
    ]
    if len({row for split in first for row in split.test.tolist()}) < COVERAGE * len(cohort):
        first = own_folds(plan, MOST_KEPT_MODELS)
    fitted = {plan.splits[fold.split]: fold.fitted for fold in results.evidence[model.key].all_folds}
    return [(split, fitted.get(split)) for split in first if len(split.test)]


def _refits(results: Results, settings: Settings) -> Refits[int, Shuffled]:
    model, cohort = results.final(str(settings["model"])), results.plan.cohort
    inputs = ImportanceInputs(
        cohort, Observed.of(cohort), model.spec, _folds(results, model), results.plan.study.seed
    )
    return Refits(model.key, _shuffle, inputs, range(len(inputs.folds)), partial(_draw, model, inputs))


IMPORTANCE = View(
    key="importance",
    topic=Topic.DRIVERS,
    title="Importance of predictors",
    how_to_read="The further right, the more the model relies on that predictor. Closely related predictors "
    "can hide or inflate each other, and importance is not cause.",
    panels=as_they_end(_refits),
    controls=lambda results: (model_picker(list(results.finals.values())),),
    offered=lambda results: bool(results.finals),
    refits=True,
)
