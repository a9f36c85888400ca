"""Cohorts built by hand: synthetic ones, and the reference's R formulas."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.cohort import Cohort, Predictor, Target
from foldwise.models.fitting import fit
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from tests.shared import reference_csv

CLASSES = {
    "ordinal": ("low", "fair", "rare", "high"),
    "binary": ("no", "yes"),
    "multiclass": ("a", "b", "c"),
    "survival": ("censored", "event", "other"),
}
KINDS = {"binomial": "binary", "gaussian": "continuous", "multinomial": "multiclass", "cox": "survival"}
REGRESSION = {"binary": "logistic", "continuous": "linear", "multiclass": "logistic", "survival": "cox"}
REGRESSION |= {"ordinal": "ordinal", "count": "negative-binomial"}
VARIANTS = ("binary", "continuous", "multiclass", "survival", "competing", "ordinal", "count")


def cohort_of(kind, x, y, predictors=None, **target):
    x = np.array(x, dtype=float).reshape(len(y), -1)
    predictors = predictors or [Predictor(f"x{j}") for j in range(x.shape[1])]
    target = Target(kind, "y", "y", **{"classes": CLASSES.get(kind, ()), "horizon": 1.0} | target)
    return Cohort(
        target, tuple(predictors), x, np.array(y, dtype=float), np.arange(len(y)), np.arange(len(y))
    )


def synthetic(variant, n=200, p=4, seed=0, signal=1.0):
    """Only the first two predictors matter. Times are tied."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, p))
    score = signal * (z[:, 0] - 0.7 * z[:, 1])
    if variant == "binary":
        y = score + rng.logistic(size=n) > 0.5
    elif variant == "continuous":
        y = 50 + 10 * (score + rng.normal(size=n))
    elif variant == "ordinal":
        y = np.searchsorted([-1, 0.8, 1], score + rng.logistic(size=n))
    elif variant == "count":
        exposure = rng.uniform(0.5, 2, n)
        y = np.c_[rng.poisson(exposure * np.exp(score / 4) * rng.gamma(6, 1 / 2, n)), exposure]
    elif variant == "multiclass":
        y = (np.c_[score, -score, 0 * score] + rng.gumbel(size=(n, 3))).argmax(axis=1)
    else:
        rival = rng.exponential(2 * np.exp(signal * z[:, 1] / 2)) + (0 if variant == "competing" else np.inf)
        times = np.c_[rng.exponential(3, n), rng.exponential(1.5 * np.exp(-score)), rival]
        y = np.c_[np.ceil(10 * times.min(axis=1)) / 10, times.argmin(axis=1)]
    return cohort_of("survival" if variant == "competing" else variant, 20 + 5 * z, y)


def with_column(cohort, values, name, levels=()):
    return replace(
        cohort, x=np.c_[cohort.x, values], predictors=(*cohort.predictors, Predictor(name, levels))
    )


def learner_of(cohort, key=None):
    kind = cohort.target.kind
    return OUTCOMES[kind].learners[key or REGRESSION[kind]]


def fitted(cohort, key=None, seed=1, inner_loss=False, **steps):
    learner = learner_of(cohort, key)
    return fit(learner, ModelSpec(learner.key, **steps), cohort, seed, inner_loss=inner_loss, details=True)


def logged(formula):
    return tuple(re.findall(r"log1p\((\w+)\)", formula))


def from_formula(kind, data, formula, rows="TRUE", **target):
    """The complete rows of a reference file. `rcs` and `log1p` are left to the model's steps."""
    table = reference_csv(data)
    left, right = formula.split(" ~ ")
    outcome = re.findall(r"\w+", left.split("(")[-1])
    if "grade" in table:
        table["grade"] = (table["grade"] == 3).astype(int)
    names = [re.search(r"(?:\w+\()?(\w*)", term)[1] for term in right.split(" + ")]
    names = names if right != "." else [name for name in table if name not in outcome]
    wanted = table.index if rows == "TRUE" else table.query(rows).index
    table = table[names + outcome]
    levels = {
        name: tuple(sorted(table[name].dropna().unique())) for name in table.select_dtypes(exclude="number")
    }
    table = table.loc[wanted].dropna()
    table = table.assign(**{name: pd.Categorical(table[name], each).codes for name, each in levels.items()})
    if outcome[0] in levels:
        target["classes"] = levels[outcome[0]]
    predictors = [Predictor(name, levels.get(name, ())) for name in names]
    return cohort_of(kind, table[names], table[outcome].to_numpy().squeeze(), predictors, **target)
