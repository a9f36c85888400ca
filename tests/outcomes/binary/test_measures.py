"""Against scikit-learn, statsmodels and sums done by hand; these need no reference data."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import chi2
from sklearn import metrics
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats.proportion import proportion_confint

from foldwise.cohort import Target
from foldwise.measures.intervals import measured
from foldwise.measures.sample import Sample
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.binary import sampling_weights
from foldwise.outcomes.binary.discrimination import bootstrap_aucs, roc_curve
from foldwise.outcomes.binary.thresholds import precision_recall_curve, threshold_measures
from foldwise.views.challenge import RATINGS, challenge_total

BINARY = OUTCOMES["binary"]
TARGET = Target("binary", "y", "y = 1", ("0", "1"))
seeds = pytest.mark.parametrize("seed", range(4))


def draw(seed, n=240, ties=None):
    rng = np.random.default_rng(seed)
    score = rng.normal(-0.7, 1.3, n)
    y, p = (rng.random(n) < expit(0.8 * score + 0.2)).astype(float), expit(score)
    return Sample.of(
        TARGET, y, np.clip(p.round(1), 0.05, 0.95) if (seed % 2 if ties is None else ties) else p
    )


def of(key, sample):
    return measured(BINARY.measure(key), sample)


def triple(found):
    return [found.value, found.lower, found.upper]


@seeds
def test_against_scikit_learn_with_weights(seed):
    sample = replace(draw(seed), sampling=np.random.default_rng(seed).uniform(0.5, 2, 240))
    y, p, weights = sample.y, sample.p, {"sample_weight": sample.weight}
    wanted = {
        "auc": metrics.roc_auc_score(y, p, **weights),
        "brier": metrics.brier_score_loss(y, p, **weights),
        "scaled_brier": metrics.r2_score(y, p, **weights),
        "log_loss": metrics.log_loss(y, p, **weights),
        "average_precision": metrics.average_precision_score(y, p, **weights),
        "max_f2": max(metrics.fbeta_score(y, p >= t, beta=2, **weights) for t in np.unique(p)[:150]),
        "misclassification": metrics.zero_one_loss(y, p >= 0.5, **weights),
    }
    assert {key: of(key, sample).value for key in wanted} == pytest.approx(wanted)
    recall, precision = precision_recall_curve(sample)
    assert np.trapezoid(precision, recall) == pytest.approx(wanted["average_precision"])


@seeds
def test_calibration_against_statsmodels(seed):
    sample = draw(seed)
    slope = sm.GLM(sample.y, sm.add_constant(logit(sample.p)), sm.families.Binomial()).fit(tol=1e-12)
    level = sm.GLM(sample.y, np.ones(240), sm.families.Binomial(), offset=logit(sample.p)).fit(tol=1e-12)
    assert triple(of("calibration_slope", sample)) == pytest.approx(
        [slope.params[1], *slope.conf_int()[1]], abs=1e-6
    )
    assert triple(of("calibration_intercept", sample)) == pytest.approx(
        [*level.params, *level.conf_int()[0]], abs=1e-6
    )
    refitted, null = replace(sample, p=slope.fittedvalues), slope.llnull
    assert of("nagelkerke_r2", refitted).value == pytest.approx(
        slope.pseudo_rsquared("cs") / (1 - np.exp(null / 120))
    )


def test_ici_against_statsmodels():
    sample = draw(0)
    curve = lowess(sample.y, sample.p, frac=2 / 3, it=0, delta=0.01 * np.ptp(sample.p), return_sorted=False)
    assert of("ici", sample).value == pytest.approx(np.abs(curve - sample.p).mean())
    assert of("e90", sample).value == pytest.approx(np.quantile(np.abs(curve - sample.p), 0.9))


def test_hosmer_lemeshow_by_hand():
    sample = draw(0)
    tenths = np.argsort(sample.p).reshape(10, 24)
    observed, predicted = sample.y[tenths].sum(axis=1), sample.p[tenths].sum(axis=1)
    statistic = np.sum((observed - predicted) ** 2 / (predicted * (1 - predicted / 24)))
    assert of("hosmer_lemeshow_p", sample).value == pytest.approx(chi2.sf(statistic, 10))
    assert of("hosmer_lemeshow_p", replace(sample, on_fitting_data=True)).value == pytest.approx(
        chi2.sf(statistic, 8)
    )


@seeds
def test_delong_interval_by_brute_force(seed):
    sample = draw(seed)
    wins = (np.sign(sample.p[sample.y == 1][:, None] - sample.p[sample.y == 0]) + 1) / 2
    error = np.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    assert triple(of("auc", sample)) == pytest.approx(wins.mean() + np.array([0, -1, 1]) * 1.959964 * error)
    assert bootstrap_aucs(sample, 2000, np.random.default_rng(seed)).std() == pytest.approx(error, rel=0.08)


@seeds
def test_auc_is_the_mean_of_folds_and_the_area_under_the_drawn_curve(seed):
    sample = replace(draw(seed), fold=np.arange(240) % 6)
    wanted = np.mean([metrics.roc_auc_score(sample.y[k::6], sample.p[k::6]) for k in range(6)])
    x, y = roc_curve(sample)
    assert [of("auc", sample).value, np.trapezoid(y, x)] == pytest.approx([wanted, wanted])
    assert np.all(np.diff(y) > -1e-9)
    assert (x[0], y[0], x[-1], y[-1]) == pytest.approx((0, 0, 1, 1))


@pytest.mark.parametrize(
    "key",
    [
        "brier",
        "scaled_brier",
        "nagelkerke_r2",
        "discrimination_slope",
        "average_precision",
        "mean_difference",
    ],
)
def test_influence_is_the_derivative_by_a_rows_weight(key):
    sample, score = draw(1), BINARY.measure(key).score
    for row in range(0, 240, 40):
        nudged = replace(sample, sampling=1 + 1e-6 * (np.arange(240) == row))
        assert score(sample).influence[row] == pytest.approx(
            (score(nudged).value - score(sample).value) / 1e-6, rel=1e-3
        )


@pytest.mark.parametrize(
    "key", ["auc", "brier", "calibration_slope", "calibration_intercept", "average_precision"]
)
def test_copies_of_a_patient_are_not_extra_patients(key):
    sample = draw(0)
    assert triple(of(key, sample.take(np.tile(np.arange(240), 3)))) == pytest.approx(
        triple(of(key, sample)), abs=1e-3
    )


def test_threshold_measures_have_wilson_intervals():
    sample = draw(1)
    found = {measure.key: measured(measure, sample) for measure in threshold_measures(0.3, 0.5)}
    (tn, fp), (fn, tp) = metrics.confusion_matrix(sample.y, sample.p >= 0.3)
    for key, (hits, misses) in {
        "sensitivity": (tp, fn),
        "specificity": (tn, fp),
        "ppv": (tp, fp),
        "npv": (tn, fn),
    }.items():
        wanted = [hits / (hits + misses), *proportion_confint(hits, hits + misses, method="wilson")]
        assert triple(found[key]) == pytest.approx(wanted)
    assert found["f_beta"].value == pytest.approx(metrics.fbeta_score(sample.y, sample.p >= 0.3, beta=0.5))
    assert found["net_benefit"].value == pytest.approx((tp - fp * 3 / 7) / 240)


def test_true_prevalence_gives_bayes_ppv():
    sample = draw(0)
    sample = replace(sample, sampling=sampling_weights(replace(TARGET, prevalence=0.02), sample.y))
    found = {measure.key: measured(measure, sample).value for measure in threshold_measures(0.3, 2)}
    true, false = 0.02 * found["sensitivity"], 0.98 * (1 - found["specificity"])
    assert found["ppv"] == pytest.approx(true / (true + false))


def test_challenge_score_by_hand():
    sample = replace(draw(0), centre=np.arange(240) % 3)
    aucs = [metrics.roc_auc_score(sample.y[k::3], sample.p[k::3]) for k in range(3)]
    parts = (
        of("max_f2", sample).value,
        of("average_precision", sample).value,
        np.mean(aucs) - np.var(aucs, ddof=1),
    )
    assert of("challenge_score", sample).value == pytest.approx(np.mean(np.square(parts)))
    assert "3 centres" in of("challenge_score", sample).note
    assert challenge_total(0.6, dict.fromkeys(RATINGS, 0.8)) == pytest.approx(0.63)
    assert challenge_total(0.6, {"timeliness": 1}) is None


def test_what_is_undefined_gives_a_reason_not_a_number():
    sample = draw(0)
    assert "with and without" in of("auc", replace(sample, y=np.zeros(240))).note
    assert "same risk" in of("calibration_slope", replace(sample, p=np.full(240, 0.3))).note
    assert of("calibration_slope", replace(sample, y=(sample.p > 0.4).astype(float))).value is None


def test_perfect_separation_is_not_presented_as_certainty():
    sample = draw(0, n=40)
    found = of("auc", replace(sample, y=(sample.p > 0.4).astype(float)))
    assert (found.value, found.upper) == pytest.approx((1, 1))
    assert found.lower < 0.9
