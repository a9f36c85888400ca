import numpy as np
import pytest
from scipy.stats import t

from foldwise.cohort import Cohort, Predictor, Target
from foldwise.errors import InputError
from foldwise.study import ModelSpec
from foldwise.views.sample_size import advice, parameters


def cohort_of(kind, y, columns=None, predictors=None, x=None):
    predictors = predictors or tuple(Predictor(f"x{j}") for j in range(columns))
    x = np.zeros((len(y), len(predictors))) if x is None else x
    rows = np.arange(len(y))
    return Cohort(Target(kind, "y", "y", horizon=2.0), predictors, x, np.asarray(y, dtype=float), rows, rows)


def needs(found):
    return [criterion.patients for criterion in found.criteria]


def test_rileys_yes_no_example():
    found = advice(cohort_of("binary", np.arange(1000) < 174, 24), None, 0.288)
    assert needs(found) == [623, 662, 221, 801]  # the last is not counted
    assert (found.needed, found.enough) == (662, True)
    assert found.sentence.endswith("needs about 662 patients, and you have 1,000: enough.")


def test_rileys_time_to_event_example():
    status = np.arange(20_000) < round(20_000 * 0.065 * 2.07)
    found = advice(cohort_of("survival", np.c_[np.full(20_000, 2.07), status], 30), None, 0.051)
    *likelihood, precise = needs(found)
    assert likelihood == [5143, 1039]

    def margin(patients):
        limits = 0.065 + np.array([-1.96, 0, 1.96]) * np.sqrt(0.065 / (2.07 * patients))
        return np.abs(np.diff(np.exp(-2 * limits))).max()

    assert margin(precise) <= 0.05 < margin(precise - 1)


def test_rileys_example_for_the_mean_error_of_risks():
    assert needs(advice(cohort_of("binary", np.arange(1000) < 300, 10), None))[3] == 461
    assert "left out" in advice(cohort_of("binary", np.arange(1000) < 300, 31), None).table.notes[-1]


def test_equal_classes_need_as_many_patients_a_pair_as_two_classes_do():
    two, three = (
        needs(advice(cohort_of(kind, np.arange(600) % k, 8), None))
        for kind, k in (("binary", 2), ("multiclass", 3))
    )
    assert three[0] == pytest.approx(1.5 * two[0], abs=1)
    r2, most = 0.15 * 8 / 9, 8 / 9
    assert three[1] == np.ceil(16 / ((r2 / (r2 + 0.05 * most) - 1) * np.log(1 - r2 - 0.05 * most)))
    assert three[2] == np.ceil(5.731139 * (2 / 9) / 0.05**2)  # R's qchisq(1 - 0.05 / 3, 1)


def test_rileys_continuous_example():
    found = advice(cohort_of("continuous", np.arange(300), 25), None, 0.2)
    *others, mean = needs(found)
    assert others == [918, 401, 259]
    margins = [t.ppf(0.975, n - 26) * np.arange(300).std(ddof=1) * np.sqrt(0.8 / n) for n in (mean, mean - 1)]
    assert margins[0] <= 14.95 < margins[1]
    assert not found.enough


@pytest.mark.parametrize("columns", [1, 2, 3, 2000])
@pytest.mark.parametrize("r2", [0.0001, 0.5, 0.999])
def test_continuous_extremes_need_more_patients_than_parameters(columns, r2):
    assert needs(advice(cohort_of("continuous", np.arange(30), columns), None, r2))[0] > columns


def test_the_default_is_15_percent_of_the_maximum():
    found = advice(cohort_of("binary", np.arange(100) % 2, 5), None)
    assert (found.max_r2, found.r2) == pytest.approx((0.75, 0.1125))


def test_indicators_splines_and_interactions_count():
    predictors = (Predictor("age"), Predictor("stage", ("I", "II", "III", "unseen")), Predictor("crp"))
    x = np.c_[np.arange(8.0), [0, 1, 2, 0, 1, 2, np.nan, 0], np.arange(8.0)]
    cohort = cohort_of("binary", np.arange(8) % 2, predictors=predictors, x=x)
    rich = ModelSpec("logistic", splines={"age": 4}, interactions=(("age", "stage"), ("stage", "age")))
    assert parameters(cohort, ModelSpec("lasso", screen=1)) == 4
    assert parameters(cohort, ModelSpec("logistic", predictors=("Stage",))) == 2
    assert advice(cohort, [ModelSpec("lasso"), rich]).parameters == 4 + 2 + 2


def test_no_advice_without_a_model():
    assert advice(cohort_of("binary", np.arange(90) % 2, 4), ()) is None


@pytest.mark.parametrize("r2", [0, -0.1, 0.76, float("nan")])
def test_an_impossible_r2_is_refused(r2):
    with pytest.raises(InputError, match=r"below 0\.750"):
        advice(cohort_of("binary", np.arange(100) % 2, 5), None, r2)
