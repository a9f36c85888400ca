"""What every view promises, for every kind of outcome."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.exhibits import Figure, Picker, TextBox
from foldwise.study import ModelSpec
from foldwise.views import VIEWS, offered
from foldwise.views.overfitting import bias_variance, known_truth, single_splits
from tests.models.cohorts import REGRESSION, VARIANTS, synthetic
from tests.views.runs import afresh, compared, digits

EVERYWHERE = {"complexity", "bias-variance", "instability", "known-truth", "single-splits", "lasso-path"}
EVERYWHERE |= {"selection", "importance", "effects", "boundaries", "subgroups", "learning-curve"}


@pytest.fixture(autouse=True)
def few_refits(monkeypatch):
    monkeypatch.setattr(single_splits, "SPLITS", 4)
    monkeypatch.setattr(bias_variance, "REFITS", 8)
    monkeypatch.setattr(known_truth, "STUDIES", 8)


@cache
def comparison_of(variant):
    """With gaps, a category and a two-valued number."""
    cohort = synthetic(variant, 160, 3)
    table = pd.DataFrame(cohort.x.round(2), columns=["age", "marker", "weight"])
    table["sex"], table["smoker"] = np.resize(["F", "M", "M"], 160), np.arange(160) % 2
    table.loc[::9, "marker"] = np.nan
    if cohort.y.ndim == 1:
        classes = np.array(cohort.target.classes)
        table["y"], choices = classes[cohort.y.astype(int)] if len(classes) else cohort.y, {}
        choices["kind"] = variant
    elif variant == "count":
        table["y"], table["years"] = cohort.y.T
        choices = {"kind": variant, "time": "years"}
    else:
        table["years"], table["y"] = cohort.y.T
        choices = {"time": "years", "horizon": 1}
        if variant == "competing":
            choices |= {"event": "1", "answers": {"status:2": "competing"}}
    models = [ModelSpec(REGRESSION[cohort.target.kind], screen=3), "lasso"]
    return foldwise.compare(
        table, "y", models=models, folds=3, repeats=1, learning_curve=True, jobs=1, **choices
    )


def other_settings(view, results):
    """The defaults, then each control at its far end."""
    yield {}
    for control in view.controls(results):
        if isinstance(control, TextBox):  # what is typed has tests of its own
            continue
        assert control.default in (control.options if isinstance(control, Picker) else control.values)
        if control.key != "refits":
            yield {
                control.key: list(control.options)[-1] if isinstance(control, Picker) else control.values[-1]
            }


def quickly(key):
    return {"refits": "50"} if key == "instability" else {}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_offered_view_draws(variant):
    comparison = comparison_of(variant)
    views = offered(comparison.results)
    assert views.keys() >= EVERYWHERE
    assert ("sample-size" in views) == (comparison.results.plan.outcome.sample_size is not None)
    for key, view in views.items():
        for settings in other_settings(view, comparison.results):
            panel = comparison.view(key, **settings, **quickly(key))
            assert panel.progress == 1
            assert panel.exhibits or (settings and panel.finding), (key, settings)
            assert panel.finding or key not in EVERYWHERE, (key, settings)
            assert len({exhibit.key for exhibit in panel.exhibits}) == len(panel.exhibits)
            captions = [exhibit.caption for exhibit in panel.exhibits if isinstance(exhibit, Figure)]
            assert all(captions), key
            assert not re.search(r"\b(nan|inf|None)\b|\d{9}", " ".join([panel.finding, *captions])), key


@pytest.mark.parametrize("key", [view.key for view in VIEWS if view.refits])
def test_the_number_of_workers_changes_no_digit(key):
    one, three = (afresh(comparison_of("binary"), jobs).view(key, **quickly(key)) for jobs in (1, 3))
    assert digits(one) == digits(three)


@pytest.mark.parametrize("scheme", ["loo", "split", "bootstrap", "groups", "temporal", "apparent"])
def test_every_scheme_has_its_views(scheme):
    cohort = synthetic("binary", 90, 3)
    cohort = replace(cohort, centre=np.arange(90) % 3, centre_names=("a", "b", "c"), date=np.arange(90.0))
    comparison = compared(
        cohort, ModelSpec("lasso", fixed=0.02), ModelSpec("logistic", screen=2), scheme=scheme
    )
    for key in EVERYWHERE & offered(comparison.results).keys():
        assert comparison.view(key, **quickly(key)).exhibits, key


def test_existing_scores_alone_have_nothing_to_refit():
    table = pd.DataFrame(
        {"y": np.arange(60) % 2, "risk": np.linspace(0.1, 0.9, 60), "ward": ["A", "A", "B"] * 20}
    )
    assert offered(foldwise.score(table, "y", "risk").results).keys() & EVERYWHERE == {"subgroups"}
