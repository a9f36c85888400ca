"""Real data raise their true alarms and no others."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from foldwise.data import read_table
from foldwise_resources.catalogue import EXAMPLES
from tests.data.tables import asked, prepared, said
from tests.shared import REFERENCE, needs_reference

BREAST = {"time": "rfstime", "horizon": 1825}
SHARED = ("age", "meno", "size_group", "grade", "nodes", "pgr", "er", "hormon")


@cache
def data(name):
    return name and read_table(REFERENCE / "data" / f"{name}.csv")


@needs_reference
@pytest.mark.parametrize(
    ("name", "external", "outcome", "choices", "questions"),
    [
        ("asah", None, "poor", {}, "leak:gos6 leak:outcome"),
        ("pima_train", "pima_test", "diabetes", {}, "leak:type"),
        ("birthwt", None, "low", {}, "leak:bwt"),
        ("birthwt", None, "bwt", {}, "leak:low"),
        ("prostate", None, "lpsa", {}, ""),
        ("saheart", None, "chd", {}, ""),
        ("heart", None, "disease", {}, "zero:chol zero:trestbps"),
        ("ist", None, "dead6m", {}, "leak:dead14"),
        ("ist", None, "dead14", {}, "leak:dead6m"),
        ("stroke_outcome", None, "outcome", {}, ""),
        ("colon_genes", None, "tumour", {}, ""),
        ("gbsg", None, "status", BREAST, ""),
        ("rotterdam", None, "status", BREAST, "leak:rtime leak:dtime leak:recur leak:death"),
        ("rotterdam", "gbsg", "status", BREAST | {"predictors": SHARED}, ""),
        ("rotterdam", "gbsg", "status", BREAST | {"predictors": ("size", "year")}, "levels:size absent:year"),
        ("testis_development", "testis_validation", "tum_res", {}, "repeats:patkey absent:lnldhst"),
    ],
)
def test_questions(name, external, outcome, choices, questions):
    assert set(asked(prepared(data(name), data(external), outcome, **choices))) == set(questions.split())


@needs_reference
def test_duplicates_and_absent_outcomes_are_counted_aloud():
    assert "2 rows identical to an earlier row" in said(prepared(data("heart"), outcome="disease"))
    assert "150 rows without an outcome" in said(prepared(data("ist"), outcome="dead6m"))


@needs_reference
def test_the_answers_lead_to_the_published_testis_figures():
    answers = {"repeats:patkey": "different", "absent:lnldhst": "exclude"}
    result = prepared(data("testis_development"), data("testis_validation"), "tum_res", answers=answers)
    fit = sm.Logit(result.cohort.y, sm.add_constant(result.cohort.x)).fit(disp=0)
    aucs = [roc_auc_score(c.y, np.round(c.x @ fit.params[1:], 10)) for c in (result.cohort, result.external)]
    assert (asked(result), result.cohort.patients, result.events) == ([], 544, 299)
    assert aucs == pytest.approx([0.8180, 0.7851], abs=5e-5)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_needs_no_answer(example):
    choices = {
        key: getattr(example, key) for key in ("outcome", "time", "horizon", "centre", "scores", "answers")
    }
    external = example.external_path and read_table(example.external_path)
    result = prepared(read_table(example.path), external, **choices)
    assert (asked(result), said(result, "warning")) == ([], "")
