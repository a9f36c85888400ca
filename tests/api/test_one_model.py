"""The verdict, the pages, the report, the model file and the predictions are all about one model."""

import json

import pytest

import foldwise
from foldwise.cli import main
from foldwise.exhibits import Picker
from foldwise.measures.measure import Widening
from foldwise.reporting.report import write_report
from foldwise.views import offered
from tests.project.synthetic import compare, patients

MODELS = ["logistic", "ridge", "lasso"]


@pytest.fixture(scope="module")
def comparison():
    return compare("binary", MODELS)


@pytest.fixture(scope="module")
def other(comparison):
    return next(key for key in reversed(MODELS) if key != comparison.chosen)


@pytest.mark.parametrize("picked", [False, True])
def test_everything_opens_on_the_model_handed_over(comparison, other, picked):
    comparison = comparison.use(other if picked else None)
    results, key = comparison.results, other if picked else comparison.results.chosen.key
    label, quoted = results.plan.model(key).label, key if picked else "best"
    figure = results.plan.outcome.lead.text(comparison.estimate(quoted, "auc"))
    assert (comparison.to_dict()["chosen"], comparison.to_dict()["quoted"]) == (key, quoted)
    assert comparison.verdict.startswith(label)
    assert figure in comparison.verdict
    assert figure in comparison.view("roc").finding
    assert figure in " ".join(comparison.model().final.card.history)
    assert figure in repr(write_report(results).blocks[:12]).replace("95% CI ", "")
    assert comparison.predict(patients()).equals(comparison.predict(patients(), key))
    pickers = [
        control
        for view in offered(results).values()
        for control in view.controls(results)
        if isinstance(control, Picker) and control.key == "model" and key in control.options
    ]
    assert len(pickers) >= 8
    assert {picker.options[picker.default] for picker in pickers} == {label}


def test_a_pick_is_saved_beside_the_record_with_its_verdict(comparison, other, tmp_path, monkeypatch):
    comparison.save(plain := tmp_path / "plain.foldwise")
    comparison.use(other).save(picked := tmp_path / "picked.foldwise")
    said = comparison.use(other).verdict
    monkeypatch.setattr(Widening, "factor", lambda *_: 200.0)
    again = foldwise.open_study(picked)
    assert (again.chosen, again.verdict) == (other, said)
    assert again.results.record == foldwise.open_study(plain).results.record
    assert again.use(None).verdict == comparison.verdict


def test_final_model_on_the_command_line_is_followed_by_all(comparison, other, tmp_path, capsys):
    comparison.save(study := tmp_path / "study.foldwise")
    model = tmp_path / "saved.foldwise-model"
    assert main(["report", str(study), "--final-model", other, "--save-model", str(model), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["chosen"], printed["verdict"]) == (other, comparison.use(other).verdict)
    assert foldwise.open_model(model).final.card.key == other


def test_a_model_keeps_its_ink_whatever_else_is_ticked(comparison):
    alone = compare("binary", ["ridge"]).results.plan.model("ridge").ink
    assert alone == comparison.results.plan.model("ridge").ink
