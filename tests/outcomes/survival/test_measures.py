"""Against R's stored values, statsmodels and sums over every pair; these need no reference data."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit

from foldwise.measures.intervals import measured
from foldwise.measures.smoothing import smooth_curve
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.binary.measures import MEASURES as BINARY_MEASURES
from foldwise.outcomes.survival.calibration import for_smoothing, risk_group
from foldwise.outcomes.survival.censoring import Censoring
from foldwise.outcomes.survival.curves import IncidenceCurve
from foldwise.outcomes.survival.estimators import aalen_johansen, censoring_curve, censoring_weights
from foldwise.outcomes.survival.measures import OBSERVED, confusion, threshold_measures
from tests.outcomes.survival.patients import HORIZON, follow_up, sample_of

SURVIVAL = OUTCOMES["survival"]
C_INDICES = ("c_index", "c_index_to_horizon", "uno_c")
both = pytest.mark.parametrize("competing", [False, True])

# Estimates and standard errors for d = follow_up(), without and with the competing event, from
#   Score(list(d$risk), Hist(time, status) ~ 1, d, times = 1, cause = 1, summary = "ipa", cens.model = "km")
#   summary(survfit(Surv(time, factor(status)) ~ 1, d), times = 1)
#   concordance(Surv(ifelse(status == 2, 100, time), status == 1) ~ risk, d, reverse = TRUE)
# in riskRegression 2022.11.28 and survival 3.5-3.
FROM_R = {
    "auc": [(0.776420386483, 0.037330513291), (0.681281601558, 0.0426647973069)],
    "brier": [(0.194689028405, 0.014520180793), (0.215721380533, 0.0144879662017)],
    "scaled_brier": [(0.221211389089, None), (0.0829725395183, None)],
    "observed": [(0.496770139235, 0.0390507832969), (0.3785085448205, 0.0374366614443)],
    "c_index": [(0.7064248866656, 0.0259861825101), (0.6326403695807, 0.0301892649398)],
}


def score(key, sample):
    return (OBSERVED if key == "observed" else SURVIVAL.measure(key)).score(sample)


def error(found):
    return np.linalg.norm(found.influence)


@both
@pytest.mark.parametrize("key", FROM_R)
def test_against_r(key, competing):
    found, (value, wanted_error) = (
        score(key, sample_of(follow_up(competing=competing))),
        FROM_R[key][competing],
    )
    assert found.value == pytest.approx(value, abs=1e-10)
    if wanted_error:
        assert error(found) == pytest.approx(wanted_error, rel=5e-3 if key in ("auc", "brier") else 1e-9)


def every_pair(sample, key):
    (time, status), (_, fold) = sample.y.T, np.unique(sample.fold, return_inverse=True)
    followed = censoring_curve(time, status).before(time) if key == "uno_c" else np.ones(len(time))
    wins = pairs = 0
    for i in np.flatnonzero((status == 1) & (time <= (np.inf if key == "c_index" else HORIZON))):
        for j in np.flatnonzero(fold == fold[i]):
            outlasts = time[j] > time[i] or (time[j] == time[i] and status[j] != 1)
            if outlasts or status[j] == 2:
                weight = 1 / followed[i] / followed[i if outlasts else j] / np.sum(fold == fold[i])
                wins, pairs = wins + weight * (1 + np.sign(sample.p[i] - sample.p[j])) / 2, pairs + weight
    return wins / pairs


@both
@pytest.mark.parametrize("seed", range(3))
def test_c_indices_against_every_pair(seed, competing):
    sample = sample_of(follow_up(70, seed, competing, grain=0.2))
    sample = replace(
        sample, p=sample.p.round(seed + 1), fold=np.random.default_rng(0).integers(seed + 1, size=70)
    )
    for key in C_INDICES:
        assert score(key, sample).value == pytest.approx(every_pair(sample, key))


@both
def test_weights_and_curves_agree_with_the_unweighted_estimators(competing):
    sample = sample_of(follow_up(competing=competing))
    assert Censoring.of(sample).weights == pytest.approx(censoring_weights(*sample.y.T, HORIZON))
    curve = IncidenceCurve.of(sample.y, sample.weight)
    times, risk = curve.times, curve.risk
    assert risk == pytest.approx(aalen_johansen(*sample.y.T).at(times))


@pytest.mark.parametrize("folds", [1, 4])
def test_slope_against_statsmodels(folds):
    sample = replace(sample_of(follow_up(grain=0.2)), fold=np.arange(200) % folds)
    x = np.log(-np.log(1 - sample.p))
    fit = sm.PHReg(sample.y[:, 0], x[:, None], sample.y[:, 1], strata=sample.fold, ties="efron").fit()
    found = score("calibration_slope", sample)
    assert fit.params[0] > 1  # so it needs no correction
    assert [found.value, error(found)] == pytest.approx([fit.params[0], fit.bse[0]], rel=1e-6)


def test_slope_over_repeats_joins_the_folds_and_ignores_the_level_of_each_model():
    once = sample_of(follow_up(grain=0.2))
    rows, first = np.tile(np.arange(200), 2), np.arange(200) % 4
    fold = np.concatenate([first, 4 + first])
    x = np.log(-np.log(1 - once.p))[rows] / 2
    level = np.array([0.3, -0.2, 0.1, 0, -0.3, 0.2, -0.1, 0])[fold]
    p = -np.expm1(-np.exp(x + level))
    twice = replace(once.take(rows), p=p, fold=fold, share=np.full(400, 0.5), equal_folds=True)
    fit = sm.PHReg(twice.y[:, 0], x[:, None], twice.y[:, 1], ties="efron").fit()
    assert score("calibration_slope", twice).value == pytest.approx(fit.params[0], rel=1e-6)


def test_slope_with_competing_events_is_the_weighted_logistic_one():
    sample = sample_of(follow_up(competing=True))
    event = (sample.y[:, 1] == 1) & (sample.y[:, 0] <= HORIZON)
    weights = censoring_weights(*sample.y.T, HORIZON)
    fit = sm.GLM(event, sm.add_constant(logit(sample.p)), sm.families.Binomial(), freq_weights=weights).fit()
    assert score("calibration_slope", sample).value == pytest.approx(fit.params[1], rel=1e-6)


@both
@pytest.mark.parametrize(
    "key", ["c_index", "auc", "brier", "scaled_brier", "log_loss", "calibration_intercept"]
)
def test_influences_against_the_jackknife(key, competing):
    sample = sample_of(follow_up(150, 1, competing))
    found = score(key, sample)
    change = np.array([found.value - score(key, sample.take(np.arange(150) != i)).value for i in range(150)])
    assert np.corrcoef(found.influence, change)[0, 1] > 0.995
    assert error(found) == pytest.approx(np.linalg.norm(change), rel=0.05)


@both
def test_the_slope_moves_with_a_weight_as_its_influence_says(competing):
    sample = sample_of(follow_up(60, 1, competing, grain=1e-9))
    found = score("calibration_slope", sample)
    change = [score("calibration_slope", replace(sample, share=1 + 0.001 * row)).value for row in np.eye(60)]
    assert np.corrcoef(found.influence, change)[0, 1] > 0.9999


@both
def test_repeats_are_not_extra_patients(competing):
    once = sample_of(follow_up(competing=competing))
    thrice = once.take(np.tile(np.arange(200), 3))
    thrice = replace(thrice, share=thrice.share / 3, fold=np.repeat(np.arange(3), 200))
    for key in (*C_INDICES, "auc", "brier", "oe_ratio", "calibration_slope"):
        first, second = (measured(SURVIVAL.measure(key), each) for each in (once, thrice))
        # The logistic slope allows for its further intercepts.
        slack = 1e-2 if competing and "slope" in key else 1e-8
        assert [second.value, second.upper] == pytest.approx([first.value, first.upper], rel=slack)


def test_without_censoring_it_is_yes_or_no():
    sample = sample_of(follow_up().assign(status=1))
    binary = replace(sample, y=(sample.y[:, 0] <= HORIZON).astype(float))
    for measure in BINARY_MEASURES:
        if measure.key in ("auc", "brier", "log_loss", "oe_ratio", "average_precision"):
            found, wanted = score(measure.key, sample), measure.score(binary)
            assert found.value == pytest.approx(wanted.value)
            assert found.influence == pytest.approx(wanted.influence)


@both
def test_true_risks_are_calibrated_and_useful(competing):
    table = follow_up(20_000, 2, competing, grain=1e-4)
    sample, positive = sample_of(table), table["risk"] >= 0.4
    for key in ("oe_ratio", "calibration_slope", "calibration_slope_at_horizon"):
        assert score(key, sample).value == pytest.approx(1, abs=0.05)
    found = {measure.key: measure.score(sample).value for measure in threshold_measures(0.4, 2)}
    assert found["ppv"] == pytest.approx(table["risk"][positive].mean(), abs=0.015)
    assert confusion(sample, 0.4)[0] == pytest.approx((table["risk"] * positive).mean(), abs=0.01)


def test_the_calibration_curve_holds_when_censoring_depends_on_risk():
    sample = sample_of(follow_up(30_000, grain=1e-4, dropout=1.0))
    risks = np.linspace(0.15, 0.7, 12)
    assert smooth_curve(for_smoothing(sample)).at(risks) == pytest.approx(risks, abs=0.025)


def test_risks_that_round_to_one():
    table = follow_up(5_000, signal=3.5, grain=1e-9)
    assert (table["risk"] == 1).mean() > 0.05
    sample, exact = sample_of(table), table["a"] + 0.5 * (table["group"] == "z")
    assert score("calibration_slope", sample).value == pytest.approx(1, abs=0.03)
    unrounded = score("c_index", replace(sample, p=exact.to_numpy())).value
    assert score("c_index", sample).value == pytest.approx(unrounded, abs=0.003)


def test_certain_risks_that_prove_wrong_count():
    table = follow_up()
    wrong = table.assign(risk=table["risk"].mask(table["time"] > 2, 1.0))
    assert score("calibration_slope", sample_of(wrong)).value < 0.5


@both
def test_equal_risks(competing):
    sample = replace(sample_of(follow_up(competing=competing)), p=np.full(200, 0.3), fold=np.arange(200) % 7)
    assert [score(key, sample).value for key in (*C_INDICES, "auc")] == [0.5] * 4
    assert "same risk" in measured(SURVIVAL.measure("calibration_slope"), sample).note


def test_what_cannot_be_measured_says_why():
    table = follow_up()
    short = table.assign(time=table["time"].clip(upper=0.5), status=table["status"] * (table["time"] < 0.5))
    assert "followed to the horizon" in measured(SURVIVAL.measure("brier"), sample_of(short)).note
    assert measured(SURVIVAL.lead, sample_of(short)).value > 0.6
    assert "patient with the event" in measured(SURVIVAL.lead, sample_of(table.assign(status=0))).note
    perfect = sample_of(follow_up(grain=1e-9).assign(risk=lambda each: np.exp(-each["time"])))
    assert "perfectly" in measured(SURVIVAL.measure("calibration_slope"), perfect).note
    assert measured(SURVIVAL.lead, perfect).lower < 1


@pytest.mark.parametrize("seed", range(40))
def test_tiny_samples_give_a_number_or_a_reason(seed):
    sample = sample_of(follow_up(1 + seed % 9, seed, seed % 2, grain=0.5))
    sample = replace(sample, p=sample.p.round(seed % 3), fold=sample.rows % (1 + seed % 2))
    for measure in SURVIVAL.measures:
        found = measured(measure, sample)
        assert found.note if found.value is None else np.isfinite([found.value, found.upper or 0]).all()


def test_a_test_that_most_are_positive_on_makes_two_groups():
    sample = replace(sample_of(follow_up()), p=(np.arange(200) >= 20).astype(float))
    assert np.bincount(risk_group(sample, 3)).tolist() == [20, 180]
