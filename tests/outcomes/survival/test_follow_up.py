"""Follow-up that ends at the horizon, or barely reaches it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

import foldwise
from foldwise.errors import InputError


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
