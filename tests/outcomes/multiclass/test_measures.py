"""Against scikit-learn, statsmodels and the jackknife; these need no reference data."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit, softmax
from sklearn import metrics

from foldwise.cohort import Target
from foldwise.exhibits import Ink
from foldwise.measures.intervals import measured
from foldwise.measures.picture import Series
from foldwise.measures.sample import Sample
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.multiclass.pictures import draw_confusion, mean_roc_curve

MULTICLASS = OUTCOMES["multiclass"]
AUCS = ("auc", "auc_one_vs_rest", "auc_weighted")


def draw(seed=0, n=150, classes=4, overconfidence=1.0):
    """With an odd seed, many patients tie."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(n, classes)).round(0 if seed % 2 else 9) + np.linspace(0, 1, classes)
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1).astype(float)
    target = Target("multiclass", "y", "y", tuple("abcdef"[:classes]))
    return Sample.of(target, y, softmax(overconfidence * scores, axis=1))


def score(key, sample):
    return MULTICLASS.measure(key).score(sample)


@pytest.mark.parametrize("seed", range(4))
def test_against_scikit_learn(seed):
    sample = draw(seed, classes=3 + seed)
    y, p = sample.y, sample.p
    wanted = {
        "auc": metrics.roc_auc_score(y, p, multi_class="ovo"),
        "auc_one_vs_rest": metrics.roc_auc_score(y, p, multi_class="ovr"),
        "auc_weighted": metrics.roc_auc_score(y, p, multi_class="ovr", average="weighted"),
        "brier": metrics.brier_score_loss(y, p),
        "scaled_brier": metrics.d2_brier_score(y, p),
        "log_loss": metrics.log_loss(y, p),
        "accuracy": metrics.accuracy_score(y, p.argmax(axis=1)),
    }
    assert {key: score(key, sample).value for key in wanted} == pytest.approx(wanted)


def test_ranks_are_compared_within_folds():
    sample = replace(draw(), fold=np.arange(150) % 3)
    each = [metrics.roc_auc_score(sample.y[k::3], sample.p[k::3], multi_class="ovo") for k in range(3)]
    assert score("auc", sample).value == pytest.approx(np.mean(each))
    x, y = mean_roc_curve(sample)
    assert np.trapezoid(y, x) == pytest.approx(np.mean(each), abs=1e-3)


def test_slope_against_statsmodels():
    sample = draw()
    design = np.column_stack([logit(sample.p).ravel(), np.tile(np.eye(4), (150, 1))])
    fit = sm.Logit(np.eye(4)[sample.y.astype(int)].ravel(), design).fit(disp=False)
    assert score("calibration_slope", sample).value == pytest.approx(fit.params[0])


def test_the_slope_finds_overconfidence():
    assert score("calibration_slope", draw(n=20_000)).value == pytest.approx(1, abs=0.03)
    assert score("calibration_slope", draw(n=20_000, overconfidence=2)).value == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("key", [measure.key for measure in MULTICLASS.measures])
def test_influences_against_the_jackknife(key):
    sample = draw()
    found = score(key, sample)
    change = np.array([found.value - score(key, sample.take(np.arange(150) != i)).value for i in range(150)])
    assert np.corrcoef(found.influence, change)[0, 1] > 0.995
    slack = 0.15 if "slope" in key else 0.03
    assert np.linalg.norm(found.influence) == pytest.approx(np.linalg.norm(change), rel=slack)


def test_equal_risks_and_perfect_ones():
    sample = replace(draw(), p=np.tile([0.1, 0.2, 0.3, 0.4], (150, 1)), fold=np.arange(150) % 5)
    assert [score(key, sample).value for key in AUCS] == [0.5] * 3
    assert "same risk" in measured(MULTICLASS.measure("calibration_slope"), sample).note
    perfect = measured(MULTICLASS.lead, replace(sample, p=np.eye(4)[sample.y.astype(int)]))
    assert perfect.lower < perfect.value == pytest.approx(1)


def test_missing_classes_are_announced():
    sample = draw()
    for key in AUCS:
        assert "left out" in measured(MULTICLASS.measure(key), sample.take(sample.y != 1)).note
        assert "two classes" in measured(MULTICLASS.measure(key), sample.take(sample.y == 1)).note


@pytest.mark.parametrize("n", range(1, 9))
def test_tiny_samples_give_a_number_or_a_reason(n):
    sample = replace(draw(n, n), fold=np.arange(n) % 2)
    for measure in MULTICLASS.measures:
        found = measured(measure, sample)
        assert found.note if found.value is None else np.isfinite([found.value, found.upper or 0]).all()


def test_confusion_table():
    sample = draw()
    (table,) = draw_confusion([Series("Model", Ink(), sample, None)], {}).exhibits
    called = sample.p.argmax(axis=1)
    counts = [[cell.value for cell in row[1:5]] for row in table.rows[:4]]
    assert counts == metrics.confusion_matrix(sample.y, called).T.tolist()
    precision, recall, *_ = metrics.precision_recall_fscore_support(sample.y, called)
    assert [row[5].value for row in table.rows[:4]] == pytest.approx(precision)
    assert [cell.value for cell in table.rows[4][1:5]] == pytest.approx(recall)
