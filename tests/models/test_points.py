"""The bedside score, and the card that is read back from it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from foldwise.cohort import Predictor
from foldwise.errors import InputError
from foldwise.models.score_card import score_card
from tests.models.cohorts import cohort_of, fitted, synthetic, with_column


def test_it_recovers_a_true_points_score():
    rng, n = np.random.default_rng(0), 6000
    age, smoker, stage = rng.integers(30, 90, n), rng.integers(1, 3, n), rng.integers(3, size=n)
    total = 3 * (age >= 60) + 2 * (smoker == 1) + (stage != 1)
    predictors = [
        Predictor("age"),
        Predictor("smoker"),
        Predictor("stage", ("I", "II", "III")),
        Predictor("noise"),
    ]
    x, y = np.c_[age, smoker, stage, rng.normal(size=n)], rng.random(n) < expit(0.7 * total - 3)
    cohort = cohort_of("binary", x, y, predictors)
    card = score_card(fitted(cohort, "points", items=3), cohort)
    assert {scale.predictor.name: scale.points for scale in card.scales} == {
        "age": {"Under 60": 0, "60 or more": 3},
        "smoker": {"1": 2, "2": 0},
        "stage": {"I": 1, "II": 0, "III": 1},
    }
    assert_allclose(card.scored, total, atol=1e-9)
    assert_allclose(card.predicted[:, 0], expit(0.7 * np.arange(7) - 3), atol=0.03)


@pytest.mark.parametrize("items", [None, 1, 4])
@pytest.mark.parametrize("variant", ["binary", "continuous", "survival", "competing"])
def test_the_card_gives_the_models_predictions(variant, items):
    cohort = synthetic(variant, 300)
    cohort = with_column(cohort, (cohort.x[:, 0] > 22) * 2.0, "site", ("A", "B", "C"))
    model = fitted(cohort, "points", items=items)
    card = score_card(model, cohort)
    assert len(model.equation.terms) <= (items or 7)
    assert_allclose(card.scored, card.scored.round(), atol=1e-9)
    assert card.totals[-1] <= 5 * (items or 7)
    assert_allclose(card.predicted[card.totals.searchsorted(card.scored.round()), 0], model.predict(cohort.x))


def test_what_cannot_be_a_score_is_refused():
    with pytest.raises(InputError, match="from 1 to 20"):
        fitted(synthetic("binary"), "points", items=0)
    with pytest.raises(InputError, match="among 200 predictors"):
        fitted(synthetic("binary", 50, 201), "points")
    with pytest.raises(InputError, match="a number of items"):
        fitted(synthetic("binary"), "lasso", items=5)
