import numpy as np
import pytest

from foldwise.cohort import Cohort, Predictor, Target
from foldwise.errors import InputError
from foldwise.study import ModelSpec
from foldwise.views.sample_size import advice, parameters


def cohort_of(kind, y, columns=None, predictors=None, x=None):
    predictors = predictors or tuple(Predictor(f"x{j}") for j in range(columns))
    x = np.zeros((len(y), len(predictors))) if x is None else x
    rows = np.arange(len(y))
    return Cohort(Target(kind, "y", "y"), predictors, x, np.asarray(y, dtype=float), rows, rows)


def needs(found):
    return [criterion.patients for criterion in found.criteria]


def test_rileys_yes_no_example():
    found = advice(cohort_of("binary", np.arange(1000) < 174, 24), None, 0.288)
    assert needs(found) == [623, 662, 221]
    assert (found.needed, found.enough) == (662, True)
    assert found.sentence.endswith("needs about 662 patients, and you have 1,000: enough.")


def test_rileys_time_to_event_example():
    status = np.arange(20_000) < round(20_000 * 0.065 * 2.07)
    found = advice(cohort_of("survival", np.c_[np.full(20_000, 2.07), status], 30), None, 0.051)
    assert needs(found) == [5143, 1039]


def test_rileys_continuous_example():
    found = advice(cohort_of("continuous", np.arange(300), 25), None, 0.2)
    assert needs(found) == [918, 401, 259]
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


def test_no_advice_without_a_method_or_a_model():
    assert advice(cohort_of("multiclass", np.arange(90) % 3, 4), None) is None
    assert advice(cohort_of("binary", np.arange(90) % 2, 4), ()) is None


@pytest.mark.parametrize("r2", [0, -0.1, 0.76, float("nan")])
def test_an_impossible_r2_is_refused(r2):
    with pytest.raises(InputError, match=r"below 0\.750"):
        advice(cohort_of("binary", np.arange(100) % 2, 5), None, r2)
