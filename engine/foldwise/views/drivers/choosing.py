"""Picking a predictor, and the values that it takes."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Picker, Settings
from foldwise.measures.score import Undefined
from foldwise.views.predicted import strongest
from foldwise.views.refitting import some_of
from foldwise.wording import number_text

CELLS_FOR_A_GUESS = 200_000
FEWEST_ROWS = 100


def likely_predictors(cohort: Cohort, names: tuple[str, ...], count: int) -> list[str]:
    """Those worth a first look, judged on few enough rows to be instant."""
    rows = some_of(np.arange(len(cohort)), max(CELLS_FOR_A_GUESS // cohort.x.shape[1], FEWEST_ROWS), 0)
    best = [cohort.predictors[j].name for j in strongest(cohort.take(rows), names, count)]
    return list(dict.fromkeys([*best, *names]))[:count]


def predictor_picker(key: str, label: str, cohort: Cohort, names: tuple[str, ...], default: str) -> Picker:
    return Picker(key, label, {name: cohort.titles[name] for name in names}, default)


def chosen_predictor(cohort: Cohort, settings: Settings, key: str) -> int:
    return [predictor.name for predictor in cohort.predictors].index(str(settings[key]))


def known_values(cohort: Cohort, column: int) -> Floats:
    known: Floats = cohort.x[~np.isnan(cohort.x[:, column]), column]
    if not len(known) or known.min() == known.max():
        raise Undefined(f"{cohort.predictors[column].title} does not vary. Choose another predictor.")
    return known


def named_values(cohort: Cohort, column: int) -> dict[float, str]:
    """The values of a category, or of a number that has only two, with their labels. Otherwise none."""
    levels, distinct = cohort.predictors[column].levels, np.unique(known_values(cohort, column)).tolist()
    if levels:
        return {value: levels[int(value)] for value in distinct}
    return {value: number_text(value) for value in distinct} if len(distinct) == 2 else {}
