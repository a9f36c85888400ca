"""Follow-up that ends at the horizon, or barely reaches it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

import foldwise
from foldwise.errors import InputError, Unanswered


def ninety_days(beyond=0, patients=1000):
    """Nobody is lost, and follow-up stops at day 90 for all but a few."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=patients)
    day = np.ceil(rng.exponential(250, patients) / np.exp(x))
    table = pd.DataFrame({"risk": expit(x - 1), "died": (day <= 90) * 1, "days": day.clip(max=90)})
    table.loc[table.index[table.died == 0][:beyond], "days"] = 100
    return table


def scored(table, horizon=90):
    return foldwise.score(table, "died", "risk", time="days", horizon=horizon, jobs=1)


@pytest.mark.parametrize("beyond", [0, 12])
def test_complete_follow_up_gives_the_figures_of_a_yes_or_no_outcome(beyond):
    table = ninety_days(beyond)
    found = [scored(table).estimate("risk", key).value for key in ("auc", "brier")]
    assert found == pytest.approx(
        [roc_auc_score(table.died, table.risk), brier_score_loss(table.died, table.risk)]
    )


def test_a_dozen_patients_may_not_stand_in_for_hundreds():
    table = ninety_days(beyond=12)
    with pytest.raises(InputError, match=rf"Only 12 .* about {(table.died == 0).sum()}\. .* followed to 90:"):
        scored(table, horizon=91)


def test_heavy_stand_ins_are_announced():
    notices = scored(ninety_days(beyond=80), horizon=91).results.notices
    assert any(each.level == "warning" and "Only 80 patients" in each.text for each in notices)
    assert not any("stand in" in each.text for each in scored(ninety_days(beyond=80)).results.notices)


def uncensored(seed, patients=120):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=patients)
    return pd.DataFrame({"x": x, "died": 1, "days": rng.exponential(100, patients) / np.exp(x)})


def test_nobody_need_be_censored():
    table, others = uncensored(0), uncensored(1)
    others.loc[:9, "died"] = 0
    found = foldwise.compare(table, "died", time="days", horizon=60, models="cox", repeats=1, external=others)
    assert found.estimate("cox", "auc", "apparent").value == pytest.approx(
        roc_auc_score(table.days <= 60, table.x)
    )
    assert found.results.plan.external.y[:, 1].sum() == 110
    assert not [notice for notice in found.results.notices if "more predictors" in notice.text]


def test_death_is_not_taken_for_censoring_unasked():
    table = uncensored(0).assign(died=["relapse", "death"] * 60).rename(columns={"died": "first"})
    with pytest.raises(Unanswered, match="has the value “death”"):
        foldwise.compare(table, "first", event="relapse", time="days", horizon=60, models="cox")
