from dataclasses import replace

import numpy as np
import pytest

from foldwise.errors import FitError
from foldwise.exhibits import Axis, Figure, Panel
from foldwise.views import refitting
from foldwise.views.overfitting.single_splits import single_split
from foldwise.views.refitting import Refits, as_they_end, bootstrap_split, own_folds
from foldwise.workers import Workers
from tests.models.cohorts import synthetic
from tests.views.runs import compared, with_visits


@pytest.fixture
def results():
    return compared(synthetic("binary", 80), "logistic").results


def panels(results, work, shared=None):
    def draw(done):
        return Panel((Figure("key", "Title", Axis(), Axis(), (), "Caption."),), f"Sum {sum(done.values())}.")

    return as_they_end(lambda *_: Refits("key", work, shared, range(20), draw))(results, {}, Workers(1))


def noting(calls, task):
    calls.append(task)
    return task


def test_it_draws_from_the_first_fit_on_and_concludes_only_at_the_end(results, monkeypatch):
    monkeypatch.setattr(refitting, "UPDATE_INTERVAL", 0)
    monkeypatch.setattr(refitting, "FITTING_PER_UPDATE", 0)
    drawn = list(panels(results, noting, []))
    assert [panel.progress for panel in drawn] == [done / 20 for done in range(1, 21)]
    assert [panel.finding for panel in drawn] == [""] * 19 + ["Sum 190."]


def test_what_ended_before_a_stop_is_not_fitted_again(results):
    stopped, second, third = panels(results, noting, []), [], []
    next(stopped)
    stopped.close()
    assert list(panels(results, noting, second))[-1].finding == "Sum 190."
    assert [panel.finding for panel in panels(results, noting, third)] == ["Sum 190."]
    assert (len(second), third) == (19, [])


def failing(below, task):
    if task < below:
        raise FitError("Too few events.")
    return 1


def test_failures_are_counted_in_the_finding_and_the_caption(results):
    *_, panel = panels(results, failing, 3)
    assert panel.finding == "Sum 17. 3 of 20 fits failed and are left out. Too few events."
    assert panel.exhibits[0].caption == "Caption. 3 of 20 fits failed and are left out. Too few events."


def test_nothing_is_drawn_if_every_fit_fails(results):
    [panel] = panels(results, failing, 20)
    assert (panel.exhibits, panel.finding) == (
        (),
        "There is nothing to show. No fit succeeded. Too few events.",
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_patients_rows_stay_together(results, seed):
    cohort = with_visits(synthetic("binary", 60, seed=seed), 1 + np.arange(60) % 3)
    folds = own_folds(replace(results.plan, cohort=cohort), 5)
    for split in (bootstrap_split(cohort, seed, 1), single_split(cohort, seed, 1), *folds):
        training, test = set(cohort.patient[split.training(len(cohort))]), set(cohort.patient[split.test])
        assert test
        assert not training & test
        assert len(training | test) == 60
