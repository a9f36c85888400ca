"""Measures of several classes against R's nnet and pROC."""

import pytest

import foldwise
from foldwise.cohort import Target
from foldwise.measures.sample import Sample
from foldwise.outcomes import OUTCOMES
from tests.shared import assert_matches, r_values, reference_csv

IN_R = {"auc": "auc_hand_till", "auc_one_vs_rest": "auc_macro"}
KEYS = ("auc", "auc_one_vs_rest", "auc_weighted", "brier", "log_loss", "accuracy")


@pytest.mark.parametrize("case", ["synthetic/multiclass", "multiclass_stroke"])
def test_stored_predictions(case):
    inputs, results = r_values(case)
    table, classes, wanted = reference_csv(inputs["predictions"]), inputs["classes"], results["measures"]
    y = table["y"].map(classes.index).to_numpy(float)
    sample = Sample.of(Target("multiclass", "y", "y", tuple(classes)), y, table[classes].to_numpy())
    for key in KEYS:
        assert_matches(
            OUTCOMES["multiclass"].measure(key).score(sample).value, wanted[IN_R.get(key, key)], 1e-9
        )


def test_swiss_to_dutch_stroke_patients():
    wanted = r_values("multiclass_stroke")[1]["measures"]
    table = reference_csv("data/stroke_outcome.csv")
    predictors = ["AGE", "SEX", "RDELAY", "RSBP", "RVISINF", "alert", "deficits"]
    swiss, dutch = (table[table["COUNTRY"] == name].dropna(subset=predictors) for name in ("SWIT", "NETH"))
    found = foldwise.compare(
        swiss,
        "outcome",
        predictors=predictors,
        external=dutch,
        models="logistic",
        validation="apparent",
        jobs=1,
    )
    for key in KEYS:
        assert_matches(found.estimate("logistic", key).value, wanted[IN_R.get(key, key)], 1e-6)
    by_class = {row[0].text: row[2].value for row in found.view("roc-by-class").exhibits[1].rows}
    for name, auc in wanted["auc_one_vs_rest"].items():
        assert_matches(by_class[name], auc, 1e-6)
