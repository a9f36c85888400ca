import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

import foldwise
from foldwise.cli import main
from tests.data.tables import FILES, clean_frame

FRAME, NEW = clean_frame(), clean_frame("external_clean.csv")
QUICK = {"models": "logistic", "folds": 3, "repeats": 1}


@pytest.fixture(scope="module")
def result():
    small = foldwise.ModelSpec("logistic", name="Age alone", predictors=("age",))
    return foldwise.compare(
        FRAME, "died", **QUICK | {"models": ["logistic", small]}, predictors=["age", "stage"]
    )


def test_every_public_name_loads():
    assert all(getattr(foldwise, name) for name in foldwise.__all__)


def test_a_frame_a_file_and_the_command_line_give_the_same(capsys):
    path = FILES / "clean.csv"
    main(["compare", str(path), "--outcome=died", "--models=logistic", "--folds=3", "--repeats=1", "--json"])
    printed = json.loads(capsys.readouterr().out)
    for source in (path, FRAME, FRAME[FRAME.columns[::-1]], foldwise.read_table(path)):
        assert foldwise.compare(source, "died", **QUICK).to_dict()["models"] == printed["models"]


def test_estimates_differences_and_the_table_agree(result):
    assert result.models == ["logistic", "logistic-2", "best", "baseline"]
    full, small = (result.estimate(key, "auc").value for key in result.models[:2])
    assert result.difference("logistic", "logistic-2", "auc").value == pytest.approx(full - small)
    assert (
        result.table().set_index(["model", "column", "measure"]).estimate["logistic", "validated", "auc"]
        == full
    )
    assert result.estimate("logistic-2", "auc", "apparent").value == pytest.approx(
        roc_auc_score(FRAME.died, FRAME.age)
    )


def test_predictions_are_those_of_statsmodels_and_keep_the_index(result):
    new = NEW[NEW.columns[::-1]][::-3]
    fit = smf.logit("y ~ age + stage", FRAME.assign(y=(FRAME.died == "Yes") * 1)).fit(disp=0)
    found = result.predict(new, "logistic")
    assert found.index.equals(new.index)
    np.testing.assert_allclose(found.iloc[:, 0], fit.predict(new), rtol=1e-6)


def test_a_score_at_a_threshold():
    scored = foldwise.score(FRAME.assign(risk=FRAME.age / 100), "died", "risk")
    found = scored.at_threshold("risk", 0.6)["sensitivity"].value
    assert found == pytest.approx((FRAME.age[FRAME.died == "Yes"] >= 60).mean())


def test_questions_are_raised_and_can_be_answered():
    with pytest.raises(foldwise.Unanswered) as raised:
        foldwise.compare(FILES / "trap_leak.csv", "died", **QUICK)
    (question,) = raised.value.questions
    done = foldwise.compare(FILES / "trap_leak.csv", "died", **QUICK, answers={question.id: "exclude"})
    assert question.column not in done.to_dict()["predictors"]


def test_the_event_may_be_given_as_a_number():
    coded = FRAME.assign(died=FRAME.died.map({"No": 1, "Yes": 2}))
    for event in (2, 2.0, np.int64(2), "2"):
        assert foldwise.score(coded, "died", "age", event=event).to_dict()["events"] == 45


def test_slips_are_named(result):
    with pytest.raises(TypeError, match="predictor"):
        foldwise.compare(FRAME, "died", predictor="age")
    for slip, words in (
        (lambda: foldwise.compare(FRAME, "died", horizon="soon"), "horizon"),
        (lambda: result.estimate("forest", "auc"), "no model 'forest'"),
        (lambda: result.estimate("logistic", "mse"), "no measure 'mse'"),
        (lambda: result.estimate("logistic", "auc", "external"), "external"),
        (lambda: result.view("roc", colour="red"), "no setting 'colour'"),
    ):
        with pytest.raises(foldwise.InputError, match=words):
            slip()
