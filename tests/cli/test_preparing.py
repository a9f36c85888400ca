"""Computed columns, corrections, updates and named runs on the command line."""

import json

import pandas as pd
import pytest

import foldwise
from foldwise.cli import main
from tests.intake.clinic import FORMULAS, by_hand, clinic

COMPUTE = [word for formula in FORMULAS for word in ("--compute", formula)]
QUICK = [
    "--outcome",
    "mace",
    "--predictors",
    "age,bmi",
    "--models",
    "logistic",
    "--folds",
    "3",
    "--repeats",
    "1",
]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("raw.csv", index=False)

    def printed(*words):
        assert main([*words, "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return printed


def test_inspect_and_score_take_formulas(run, capsys):
    made = by_hand(clinic())
    columns = {each["name"]: each for each in run("inspect", "raw.csv", *COMPUTE)["columns"]}
    assert (columns["bmi"]["max"], columns["bmi"]["missing"]) == (made["bmi"].max(), made["bmi"].isna().sum())
    scored = run("score", "raw.csv", *COMPUTE, "--outcome", "mace", "--predictions", "old_risk")
    expected = foldwise.score(made, "mace", "old_risk").estimate("old_risk", "brier").value
    assert scored["models"]["old_risk"]["external"]["brier"]["estimate"] == expected
    assert main(["inspect", "raw.csv", "--compute", "x = heigth"]) == 2
    assert "▸heigth◂" in capsys.readouterr().err


def test_an_update_keeps_choices_and_runs_and_a_run_comes_back_by_name(run):
    correction = ["--correct", "height = 150 where mrn = H0-3"]
    first = run(
        "compare", "raw.csv", *COMPUTE, *QUICK, *correction, "--name", "Pilot", "--save", "a.foldwise"
    )
    newer = pd.concat([clinic(1, 60), clinic()], ignore_index=True)
    newer.to_csv("newer.csv", index=False)
    second = run("update", "a.foldwise", "newer.csv", "--save", "a.foldwise")
    assert "60 new" in second["changes"][0]["text"]
    newer.loc[63, "height"] = 150
    by_pandas = foldwise.compare(
        by_hand(newer), "mace", predictors=["age", "bmi"], models="logistic", folds=3, repeats=1
    )
    assert second["models"] == json.loads(json.dumps(by_pandas.to_dict()["models"]))
    runs = run("runs", "a.foldwise", "--run", "2", "--name", "All")
    assert {name: each["Patients"] for name, each in runs.items()} == {"1. Pilot": "200", "2. All": "260"}
    assert run("report", "a.foldwise", "--run", "pilot")["models"] == first["models"]
    again = foldwise.update("a.foldwise", run="Pilot")
    assert again.table().equals(by_pandas.table()) and len(again.all_runs) == 3
