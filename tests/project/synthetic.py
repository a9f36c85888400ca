"""One synthetic table with every kind of outcome, and quick comparisons on it."""

from functools import cache

import numpy as np
import pandas as pd

import foldwise

PREDICTORS = ["age", "crp", "sex", "stage"]
KINDS = {
    "binary": {"outcome": "died"},
    "continuous": {"outcome": "weight"},
    "multiclass": {"outcome": "discharge"},
    "ordinal": {"outcome": "grade", "kind": "ordinal"},
    "count": {"outcome": "visits", "kind": "count", "time": "days", "horizon": 365},
    "survival": {"outcome": "relapse", "time": "days", "horizon": 365},
    "competing": {
        "outcome": "end",
        "event": "relapse",
        "time": "days",
        "horizon": 365,
        "answers": {"status:other": "competing", "status:followed": "censored"},
    },
}
REGRESSION = {
    "binary": "logistic",
    "continuous": "linear",
    "multiclass": "logistic",
    "ordinal": "ordinal",
    "count": "negative-binomial",
    "survival": "cox",
    "competing": "cox",
}


def patients(seed=0, count=180, shift=0.0):
    rng = np.random.default_rng(seed)
    age, crp = rng.normal(62, 11, count).round(), rng.lognormal(2, 0.7, count).round(1)
    sex, stage = rng.choice(["F", "M"], count), rng.choice(["early", "late", "middle"], count)
    score = (
        (age - 62) / 14 + 0.6 * (np.log(crp) - 2) + 0.5 * (sex == "M") + 0.5 * (stage == "late") - 0.6 + shift
    )
    event, other = rng.exponential(600 * np.exp(-score)), rng.exponential(1500, count)
    censored = rng.uniform(200, 1200, count)
    days = np.minimum.reduce([event, other, censored])
    crp[::15] = np.nan
    return pd.DataFrame(
        {
            "age": age,
            "crp": crp,
            "sex": sex,
            "stage": stage,
            "died": np.where(score + rng.logistic(size=count) > 0, "Yes", "No"),
            "weight": (70 + 6 * score + rng.normal(0, 6, count)).round(1),
            "discharge": np.array(["home", "rehab", "care"])[
                np.digitize(score + rng.logistic(size=count), [-0.8, 0.8])
            ],
            "days": np.ceil(days),
            "relapse": np.where(days == event, "Yes", "No"),
            "end": np.select([days == event, days == other], ["relapse", "other"], "followed"),
            "grade": np.digitize(score + rng.logistic(size=count), [-1.5, -0.3, 0.8, 2]),
            "visits": rng.poisson(np.ceil(days) / 365 * np.exp(score / 2) * rng.gamma(3, 1, count)),
        }
    )


def compare(kind, models, data=None, **settings):
    settings = {"folds": 2, "repeats": 1, "jobs": 1, "predictors": PREDICTORS} | KINDS[kind] | settings
    return foldwise.compare(patients() if data is None else data, models=models, **settings)


@cache
def usual(kind):
    """A regression and the lasso, with an external file."""
    return compare(kind, [REGRESSION[kind], "lasso"], external=patients(1, 150))


def every_model(kind):
    """The slow learners have their setting fixed."""
    fixed = {"forest": 60, "boosting": 5, "svm": 1}
    keys = usual(kind).results.plan.outcome.learners
    specs = [foldwise.ModelSpec(key, fixed=fixed.get(key)) for key in keys]
    steps = {"log": ("crp",), "splines": {"age": 4}, "imputation": "iterative", "recalibrate": True}
    return compare(kind, [*specs, foldwise.ModelSpec(REGRESSION[kind], **steps)], validation="apparent")
