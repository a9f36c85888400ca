"""Every scheme and view, through the API, for time to an event and for several classes."""

import json

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.study import ModelSpec
from foldwise.validation.schemes import SCHEMES
from foldwise.views import offered
from foldwise.views.overview import overview
from tests.outcomes.survival.patients import HORIZON, follow_up

kinds = pytest.mark.parametrize("kind", ["survival", "competing", "multiclass"])
REGRESSION = {"survival": "cox", "competing": "cox", "multiclass": "logistic"}


def patients(kind, n, seed, signal):
    table = follow_up(n, seed, kind == "competing", signal)
    if kind == "multiclass":
        scores = signal * np.outer(table["a"], [-1, 0, 1]) + np.random.default_rng(seed + 1).gumbel(
            size=(n, 3)
        )
        table["status"] = np.array(["mild", "moderate", "severe"])[scores.argmax(axis=1)]
    return table.assign(site=np.resize(list("ABC"), n), seen=pd.date_range("2020-01-01", periods=n))


def compare(kind, scheme, models, n=120, seed=0, signal=1.5, **more):
    if kind != "multiclass":
        answers = {"status:2": "competing"} if kind == "competing" else {}
        more |= {"time": "time", "horizon": HORIZON, "event": 1, "answers": answers}
    settings = {"validation": scheme, "folds": 5, "repeats": 1, "resamples": 20, "jobs": 1, "seed": seed}
    columns = {"predictors": ["a", "b", "group"], "centre": "site", "date": "seen"}
    table = patients(kind, n, seed, signal)
    return foldwise.compare(table, "status", models=models, **settings, **columns, **more)


@kinds
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_finds_the_signal_and_draws_every_view(kind, scheme):
    model = REGRESSION[kind]
    found = compare(kind, scheme, [model], external=patients(kind, 150, 5, 1.5), learning_curve=True)
    results, lead = found.results, found.results.plan.outcome.lead
    for column in results.main_columns:
        assert found.estimate(model, lead.key, column.key).value > 0.58
        assert found.estimate("baseline", lead.key, column.key).value == pytest.approx(0.5)
        for measure in results.plan.outcome.main:
            estimate = found.estimate(model, measure.key, column.key)
            if (scheme, column.key) == ("groups", "validated"):  # three centres are too few for an interval
                assert estimate.value is not None
                assert estimate.lower is None
            else:
                assert estimate.lower < estimate.value < estimate.upper
    assert all(len(figure.marks) > 1 for figure in overview(results).figures)
    for key, view in offered(results).items():
        if not view.refits:
            assert found.view(key).exhibits, key
    if scheme in ("cv", "temporal"):
        json.dumps(found.to_dict(), allow_nan=False)


@kinds
def test_the_views_that_refit(kind):
    found = compare(kind, "cv", [REGRESSION[kind], ModelSpec("lasso", fixed=0.02)])
    for key, view in offered(found.results).items():
        if view.refits:
            assert found.view(key).exhibits, key


@pytest.mark.parametrize("kind", ["survival", "multiclass"])
@pytest.mark.parametrize("scheme", ["cv", "loo", "bootstrap", "632", "632plus"])
def test_noise_stays_at_chance(kind, scheme):
    """A model that memorises, and one left with no predictors, whose risks only reflect who was left out."""
    model = ModelSpec("lasso", fixed=9) if scheme == "loo" else ModelSpec("tree", fixed=8)
    runs = [compare(kind, scheme, [model], 70, seed, signal=0) for seed in range(5)]
    lead = runs[0].results.plan.outcome.lead.key
    assert 0.44 < np.mean([run.estimate(model.learner, lead).value for run in runs]) < 0.55
