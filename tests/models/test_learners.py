"""Neighbours, trees and the other classifiers against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.covariance import OAS
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from foldwise.cohort import Predictor
from foldwise.models.fitting import fit_path
from foldwise.models.growing import binned
from foldwise.models.links import LINKS
from foldwise.models.rounds import Booster
from foldwise.models.trees import SIZE
from foldwise.study import ModelSpec
from tests.models.cohorts import cohort_of, fitted, learner_of, synthetic


def path_of(cohort, key, grid=None):
    return fit_path(learner_of(cohort, key), ModelSpec(key), cohort, 0, grid)


def raw_scores(cohort, key, grid=None):
    path = path_of(cohort, key, grid)
    return path.model.scores(path.recipe.apply(cohort.x), path.link)[0, 0]


@pytest.mark.parametrize(("n", "p"), [(300, 2), (300, 300), (17_001, 3)])
def test_neighbours_for_every_k(n, p):
    cohort, new = synthetic("continuous", n, p), synthetic("continuous", 70, p, seed=1).x
    new[0] *= 100
    path, mean, sd = path_of(cohort, "knn"), cohort.x.mean(axis=0), cohort.x.std(axis=0)
    for k, predicted in zip(path.grid, path.predict(new)):
        peer = KNeighborsRegressor(int(k)).fit(scale(cohort.x), cohort.y)
        assert_allclose(predicted, peer.predict((new - mean) / sd))


def test_tied_neighbours_share_the_last_places():
    cohort = cohort_of("continuous", [0.3, 0.2, 0.4, 0.4, 0.9], [8, 1, 2, 6, 50])
    for order in ([0, 1, 2, 3, 4], [4, 3, 2, 1, 0]):
        assert_allclose(
            fitted(cohort.take(np.array(order)), "knn", fixed=2).predict(cohort.x[:1]), (8 + 3) / 2
        )


@pytest.mark.parametrize("variant", ["binary", "continuous"])
def test_one_neighbour_has_no_training_error(variant):
    cohort = synthetic(variant)
    np.testing.assert_array_equal(fitted(cohort, "knn", fixed=1).predict(cohort.x), cohort.y)


def with_few_values(cohort):
    """So few that each has its own bin, and a tree can split wherever scikit-learn's can."""
    return replace(cohort, x=scale(cohort.x).round(1))


@pytest.mark.parametrize("indicators", [0, 2])
@pytest.mark.parametrize("variant", ["continuous", "multiclass", "count", "survival"])
def test_stopping_the_walk_equals_growing_a_smaller_tree(variant, indicators):
    cohort = with_few_values(synthetic(variant, 400))
    cohort.x[:, :indicators] = cohort.x[:, :indicators] > 0.5
    path, family = path_of(cohort, "tree"), learner_of(cohort, "tree").family
    labels, weights, prior = family.labels(cohort).T, family.weights(cohort), family.prior_weight
    # With classes, small nodes have equally good splits, between which the two choose at random.
    for size, predicted in list(zip(path.grid, path.predict(cohort.x)))[: 5 if prior else None]:
        peer = DecisionTreeRegressor(min_samples_split=int(size), min_samples_leaf=5, random_state=0)
        means = peer.fit(cohort.x, labels, weights).predict(cohort.x).reshape(labels.shape)
        members = peer.tree_.n_node_samples[peer.apply(cohort.x), None]
        wanted = (members * means + prior * family.average(cohort)) / (members + prior)
        known = weights > 0  # a censored patient can lie exactly on a cut
        assert_allclose(predicted.reshape(labels.shape)[known], wanted[known], rtol=1e-6)


def test_bins_are_ordered_and_even_and_keep_rare_values_apart():
    rng = np.random.default_rng(0)
    columns = np.float32(
        [rng.lognormal(size=3000), np.arange(3000) == 7, rng.poisson(3, 3000), np.ones(3000)]
    )
    code, lowest, highest, used = binned(columns.T)
    for term, column in enumerate(columns):
        assert (lowest[term, code[term]] <= column).all()
        assert (column <= highest[term, code[term]]).all()
        assert len(np.unique(code[term])) == used[term] == min(len(np.unique(column)), 256)
    assert set(np.bincount(code[0])) == {11, 12}


def test_the_forest_and_its_out_of_bag_loss():
    cohort = with_few_values(synthetic("continuous", 300))
    peer = RandomForestRegressor(200, min_samples_split=20, max_features=2, oob_score=True, random_state=0)
    peer.fit(cohort.x, cohort.y)
    model = fitted(cohort, "forest", fixed=20, inner_loss=True)
    assert np.std(model.predict(cohort.x) - peer.predict(cohort.x)) < 0.05 * cohort.y.std()
    assert model.inner_loss == pytest.approx(np.mean((peer.oob_prediction_ - cohort.y) ** 2), rel=0.03)


def test_boosting():
    cohort = synthetic("binary", 1500)
    settings = {"learning_rate": 0.07, "subsample": 0.5, "min_samples_leaf": 5, "max_features": 3}
    peer = GradientBoostingClassifier(n_estimators=30, random_state=0, **settings).fit(cohort.x, cohort.y)
    gap = path_of(cohort, "boosting", [10, 30]).predict(cohort.x)[1] - peer.predict_proba(cohort.x)[:, 1]
    assert np.abs(gap).mean() < 0.04  # they draw different rows and predictors


@pytest.mark.parametrize("link", ["identity", "logit", "softmax", "log"])
def test_a_round_of_boosting_is_a_newton_step_on_half_the_rows(link):
    """Each group's rows are alike, so the leaves' sizes are all that chance decides."""
    group, counted = np.arange(400) % 2, np.full(400, 2.0)
    labels = np.array([group, 1 - group] if link == "softmax" else [group], dtype=float)
    scores = np.full(labels.shape, 0.3)
    expected = LINKS[link].prediction(scores.copy())
    booster = Booster(np.float32(group[:, None]), labels, link, depth=3, rate=0.1, seed=0)
    assert booster.advance(scores, counted, 1).nodes[:, SIZE].tolist() == [200, 0, 0]
    step = 0.1 * 200 * (labels - expected) / (200 * LINKS[link].slope(expected) + 1)
    assert_allclose(scores - 0.3, np.log1p(step) if link == "log" else step, rtol=0.003)


def test_boosting_stops_early_on_noise_but_follows_a_given_grid():
    noise = synthetic("binary", 300, signal=0)
    assert fitted(noise, "boosting").tuning.grid[-1] <= 55
    assert len(path_of(noise, "boosting", [1, 30, 100, 200]).predict(noise.x)) == 4


def test_boosting_with_one_event_keeps_its_level():
    cohort = synthetic("binary", 100, signal=0)
    cohort = replace(cohort, y=np.float64(np.arange(100) == 3))
    assert 0.003 < fitted(cohort, "boosting", fixed=1).predict(cohort.x).mean() < 0.02


def test_support_vectors():
    cohort = synthetic("binary")
    peer = SVC(C=4).fit(scale(cohort.x), cohort.y)
    assert_allclose(raw_scores(cohort, "svm", [4]), peer.decision_function(scale(cohort.x)), atol=2e-3)


def test_the_discriminant():
    cohort = synthetic("binary", 2000)
    cohort.x[:] += cohort.x[:, -1:] * [1, 1, 1, 0]
    peer = LinearDiscriminantAnalysis("lsqr", covariance_estimator=OAS()).fit(scale(cohort.x), cohort.y)
    assert_allclose(raw_scores(cohort, "lda"), peer.decision_function(scale(cohort.x)), atol=0.05)


def test_naive_bayes_counts_categories_and_fits_normals_to_numbers():
    numbers = synthetic("binary", 5000, 2)
    stage = np.digitize(numbers.x[:, 0], [17, 20, 24])[:, None]
    predictors = [Predictor("stage", tuple("ABCD")), Predictor("x1")]
    cohort = cohort_of("binary", np.c_[stage, numbers.x[:, 1]], numbers.y, predictors)
    parts = [(CategoricalNB(), stage), (GaussianNB(), cohort.x[:, 1:])]
    wanted = sum(logit(peer.fit(x, cohort.y).predict_proba(x)[:, 1]) for peer, x in parts) - logit(
        cohort.y.mean()
    )
    assert_allclose(raw_scores(cohort, "naive-bayes"), wanted, atol=0.02)


@pytest.mark.parametrize("key", ["knn", "forest", "tree", "boosting"])
def test_copies_of_a_patient_cannot_leak_into_the_tuning(key):
    noise = synthetic("binary", 150, signal=0)
    copies = noise.take(np.arange(600) % 150)
    chance = fitted(noise, "baseline", inner_loss=True).inner_loss
    assert fitted(copies, key).inner_loss > 0.95 * chance
    assert fitted(replace(copies, patient=np.arange(600)), key).inner_loss < 0.9 * chance


def test_a_few_huge_counts_do_not_throw_boosting():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2))
    counts = np.where(x[:, 0] > 2.6, 2000, rng.poisson(1, 3000))
    predicted = path_of(cohort_of("count", x, np.c_[counts, np.ones(3000)]), "boosting", [1, 10]).predict(x)
    assert predicted.max() < 2000
