"""A model knows its own patients again."""

import json

import numpy as np
import pytest

import foldwise
from foldwise.cli import main
from foldwise.prediction.recognition import Learnt
from tests.project.synthetic import KINDS, REGRESSION, patients, usual


@pytest.mark.parametrize("kind", KINDS)
def test_figures_from_patients_that_the_model_has_seen_are_called_apparent(kind, tmp_path):
    there, path = patients(3, 300, shift=0.5), tmp_path / "m.foldwise-model"
    usual(kind).model(REGRESSION[kind]).recalibrate(there).save(path, allow_patient_values=True)
    model = foldwise.open_model(path)
    for table, words in (
        (there.sample(frac=1, random_state=0), "all the patients that the model was recalibrated on"),
        (there.head(200), "many of the patients that the model was recalibrated on"),
        (patients(), "all the patients that the model was developed on"),
    ):
        again = model.validate(table)
        assert any(words in each.text for each in again.results.notices)
        assert "has not been validated" in again.verdict
        assert [list(columns) for columns in again.to_dict()["models"].values()] == [["apparent"]]
    assert model.validate(patients(4, 300)).results.headline == "validated"


def test_the_report_and_the_command_line_call_them_apparent_too(tmp_path, capsys):
    patients(3).to_csv(there := tmp_path / "there.csv", index=False)
    usual("binary").model("logistic").recalibrate(there).save(path := tmp_path / "m.foldwise-model")
    report = tmp_path / "report.html"
    assert main(["validate", str(path), str(there), "--json", "--report", str(report)]) == 0
    assert list(json.loads(capsys.readouterr().out)["models"]["logistic"]) == ["apparent"]
    assert "apparent, not an independent validation" in report.read_text("utf-8")


def test_strangers_are_not_recognised_even_if_they_look_alike():
    rng = np.random.default_rng(0)
    for draw in (lambda: rng.normal(size=(300, 3)).round(2), lambda: rng.integers(3, size=(300, 3))):
        learnt = Learnt.of("developed", draw(), rng.integers(2, size=300))
        assert len(learnt.totals) <= 300 / 5
        assert not any(learnt.among(draw(), rng.integers(2, size=300)) for _ in range(100))
