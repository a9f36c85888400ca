import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from foldwise.views.overfitting import known_truth
from foldwise.views.overfitting.bias_variance import decompose
from foldwise.views.overfitting.known_truth import LINEAR, NEIGHBOURS, NOISE_SD, Parts, simulate
from foldwise.views.overfitting.single_splits import single_split
from foldwise.views.predicted import Observed
from tests.models.cohorts import synthetic
from tests.views.runs import compared, mark


@pytest.fixture(scope="module")
def studies():
    return [simulate((100, 1), study) for study in range(known_truth.STUDIES)]


def test_noise_bias_and_variance_add_up_to_the_test_error(studies):
    parts = Parts.of(studies)
    simulation_error = np.std([study.test_error for study in studies], axis=0) / np.sqrt(len(studies))
    total = NOISE_SD**2 + parts.squared_bias + parts.variance
    assert np.all(np.abs(total - parts.test_error) < 3 * simulation_error)
    assert np.all(simulation_error < 0.015 * parts.test_error)


def test_one_neighbour_has_no_training_error_and_more_variance_than_a_line(studies):
    parts, one = Parts.of(studies), list(NEIGHBOURS).index(1)
    assert parts.training_error[one] == pytest.approx(0, abs=1e-20)
    assert parts.variance[one] > 10 * parts.variance[LINEAR]
    assert parts.squared_bias[one] < parts.squared_bias[LINEAR]
    # In theory, the mean of k close neighbours has 1 / k of the noise.
    assert parts.variance[one - 2 : one + 1] == pytest.approx(NOISE_SD**2 / np.array([3, 2, 1]), rel=0.06)


def test_the_decomposition_by_hand():
    observed = Observed(np.array([[1.0], [0.0], [5.0]]), np.array([1.0, 3.0, 1.0]))
    fits = [([0, 1], [0.2, 0.1]), ([0, 1, 2], [0.6, 0.3, 9.0]), ([1], [0.5])]
    error, variance = decompose(observed, [(np.array(rows), np.reshape(p, (1, -1, 1))) for rows, p in fits])
    assert error == pytest.approx([((0.64 + 0.16) / 2 + 3 * (0.01 + 0.09 + 0.25) / 3) / 4])
    assert variance == pytest.approx([(0.08 + 3 * 0.04) / 4])


def test_bootstrap_refits_find_the_noise_and_the_variance_of_least_squares():
    cohort = synthetic("continuous", 400, 10)
    figure, _ = compared(cohort, "ridge").view("bias-variance").exhibits
    variance, rest = mark(figure, "Variance").y, mark(figure, "Noise + squared bias").y
    assert variance[-1] == pytest.approx(100 * 11 / 400, rel=0.25)
    assert rest[-1] == pytest.approx(100, rel=0.15)
    assert variance[0] < variance[-1]
    assert rest[0] > 2 * rest[-1]


def test_the_complexity_curve_shows_neighbours_overfitting():
    panel = compared(synthetic("continuous", 300), "knn").view("complexity")
    [figure] = panel.exhibits
    held_out, training = mark(figure, "Held-out patients"), mark(figure, "Training patients")
    assert (training.x[-1], training.y[-1]) == (1, 0)
    assert figure.x.reverse
    assert f"tuned to {held_out.x[held_out.y.argmin()]:.0f}." in panel.finding
    assert "Simpler models miss real patterns, and more complex ones overfit." in panel.finding


def test_instability_matches_the_standard_errors_of_least_squares():
    cohort = synthetic("continuous", 400)
    moves = compared(cohort, "linear").view("instability").exhibits[1].marks[0].y
    design = np.c_[np.ones(400), cohort.x]
    hat = design @ np.linalg.pinv(design)
    errors = np.sqrt(hat**2 @ (cohort.y - hat @ cohort.y) ** 2)
    assert moves.mean() == pytest.approx(np.sqrt(2 / np.pi) * errors.mean(), rel=0.07)
    assert np.corrcoef(moves, errors)[0, 1] > 0.95


def test_instability_is_about_the_chosen_class():
    comparison = compared(synthetic("multiclass"), "logistic")
    figure = comparison.view("instability", refits="50", **{"class": "b"}).exhibits[1]
    final = comparison.results.final("logistic").fitted.predict(comparison.results.plan.cohort.x)
    assert figure.marks[0].x == pytest.approx(final[:, 1])


def test_single_splits_match_scikit_learn_beside_the_validated_figure():
    cohort = synthetic("continuous", 120)
    comparison = compared(cohort, "linear")
    dots, validated = comparison.view("single-splits").exhibits[0].marks
    for number in (0, 99):
        split = single_split(cohort, comparison.results.plan.study.seed, number)
        training = cohort.take(split.training(120))
        predicted = LinearRegression().fit(training.x, training.y).predict(cohort.x[split.test])
        assert len(split.test) == 36
        assert dots.x[number] == pytest.approx(r2_score(cohort.y[split.test], predicted))
    assert len(set(dots.x)) == 100
    assert validated.x[0] == comparison.estimate("linear", "r2").value


def test_a_model_that_fits_the_patients_but_not_their_resamples_says_so():
    cohort = synthetic("continuous", 50, 31)
    panel = compared(cohort, "linear").view("instability", refits="50")
    assert "of 50 fits failed and are left out" in panel.finding


def test_variance_that_the_bootstrap_hides_is_not_passed_off_as_bias():
    comparison = compared(synthetic("continuous", 300), "knn", "ridge")
    assert "probably variance too" in comparison.view("bias-variance", model="knn").finding
    assert "probably variance too" not in comparison.view("bias-variance", model="ridge").finding
