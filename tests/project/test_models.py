import csv
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit

import foldwise
from foldwise.cli import main
from foldwise.errors import InputError, Unanswered
from tests.project.synthetic import KINDS, REGRESSION, compare, patients, usual


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_validates_as_it_did_in_its_study(kind, tmp_path):
    study, key, path = usual(kind), REGRESSION[kind], tmp_path / "m.foldwise-model"
    study.model(key).save(path, allow_patient_values=True)
    elsewhere = foldwise.open_model(path).validate(patients(1, 150))
    for measure in study.results.plan.outcome.main:
        wanted = study.estimate(key, measure.key, "external").value
        assert elsewhere.estimate(key, measure.key).value == pytest.approx(wanted)


@pytest.mark.parametrize("kind", KINDS)
def test_recalibration_mends_a_sicker_population(kind, tmp_path):
    model, loss = usual(kind).model("lasso"), usual(kind).results.plan.outcome.loss.key
    model.recalibrate(patients(3, 600, shift=1.2)).save(
        path := tmp_path / "m.foldwise-model", allow_patient_values=True
    )
    fresh = patients(4, 600, shift=1.2)
    before, after = (
        m.validate(fresh).estimate("lasso", loss).value for m in (model, foldwise.open_model(path))
    )
    assert after < 0.97 * before


def test_validating_on_the_development_patients_is_noticed():
    model = usual("binary").model()
    same, other = (str(model.validate(patients(seed)).results.notices) for seed in (0, 1))
    assert "too optimistic to report" in same
    assert "too optimistic to report" not in other


def test_recalibration_is_the_logistic_regression_on_the_score():
    model, there = usual("binary").model("logistic"), patients(3, 600, shift=1.0)
    score = sm.add_constant(logit(model.predict(there).iloc[:, 0]))
    wanted = sm.Logit(there.died == "Yes", score).fit(disp=0).predict()
    np.testing.assert_allclose(model.recalibrate(there).predict(there).iloc[:, 0], wanted, atol=2e-4)


def test_a_model_file_holds_patients_only_where_it_says_so(tmp_path):
    data = patients(count=400).assign(id=[f"MRN{n:05}" for n in range(400)])
    left_out = (foldwise.Filter("id", "is not", ("MRN00007",)),)
    study = compare("binary", ["logistic", "knn"], data, filters=left_out)
    for key, holds in (("logistic", False), ("knn", True)):
        (model := study.model(key)).save(
            path := tmp_path / f"{key}.foldwise-model", allow_patient_values=holds
        )
        with zipfile.ZipFile(path) as archive:
            numbers = sum(np.load(archive.open(n)).size for n in archive.namelist() if n.endswith(".npy"))
            assert b"MRN" not in archive.read("contents.json")
        assert (numbers >= len(data)) == holds == ("holds patient values" in model.final.privacy)


def test_odd_patients_are_flagged_and_unknown_ones_get_nothing():
    new = patients(2).iloc[1:13].reset_index(drop=True)
    new.loc[0, ["age", "crp"]] = 60, 8
    new.loc[1, "age"], new.loc[2, "stage"] = 117, "final"
    new.loc[3, ["age", "crp", "sex", "stage"]] = np.nan
    found = usual("binary").predict(new, "logistic")
    low, high = patients().age.min(), patients().age.max()
    assert found.Caution[0] == ""
    assert found.Caution[1] == f"Outside the range of the development data: age ({low:g} to {high:g})."
    assert "filled in: stage" in found.Caution[2]
    assert found.iloc[:, 0].isna().tolist() == [row == 3 for row in range(12)]


def test_an_answer_about_one_files_units_is_not_applied_to_another():
    other_units = patients(1).assign(crp=lambda table: table.crp * 1000)
    study = compare("binary", ["logistic"], external=other_units, answers={"units:crp": "same"})
    with pytest.raises(Unanswered, match="units:crp"):
        study.predict(other_units)
    mended = study.predict(other_units, answers={"units:crp": "x0.001"})
    np.testing.assert_allclose(mended.iloc[:, 0], study.predict(patients(1)).iloc[:, 0])


def test_only_the_predictors_that_were_kept_are_needed():
    study = compare("binary", [foldwise.ModelSpec("logistic", screen=1)])
    assert len(study.predict(patients(2)[["age"]])) == 180
    with pytest.raises(InputError, match="lacks age"):
        study.predict(patients(2)[["sex"]])


def test_text_stays_text_in_a_file_of_predictions(tmp_path):
    new = patients(2).head(8).assign(**{"=1+1": ["=2+2", "@SUM(A1)", "-x", "<b>b</b>"] * 2, "change": -1.5})
    for name in ("out.csv", "out.xlsx"):
        wanted = usual("binary").predict(new, "logistic", out=tmp_path / name).iloc[:, 0].tolist()
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["'=1+1"] for row in rows[:4]] == ["'=2+2", "'@SUM(A1)", "'-x", "<b>b</b>"]
    assert [float(row["Predicted risk of died = Yes"]) for row in rows] == wanted
    assert rows[0]["change"] == "-1.5"
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value in ("=1+1", "=2+2")} == {"s"}


def test_a_hospital_number_keeps_its_zeros(tmp_path):
    numbers = [f"{n:07}" for n in range(5, 45)]
    patients(2).head(40).assign(id=numbers).to_csv(tmp_path / "new.csv", index=False)
    usual("binary").predict(tmp_path / "new.csv", out=tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv", dtype=str).id.tolist() == numbers


def test_from_comparison_to_another_hospital_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("here.csv", "there.csv")):
        patients(seed).to_csv(name, index=False)
    original = (tmp_path / "here.csv").read_bytes()

    def run(command, code=0):
        assert main(command.split()) == code
        return capsys.readouterr()

    comparing = "compare here.csv --outcome died --predictors age,sex --models logistic --folds 2 --repeats 1"
    first = run(f"{comparing} --json --save s.foldwise --save-model m.foldwise-model")
    assert "holds the patient data" in first.err
    assert json.loads(run("report s.foldwise --json --report t.xlsx").out) == json.loads(first.out)
    run("predict s.foldwise there.csv --model logistic --out a.csv")
    run("predict m.foldwise-model there.csv --out b.csv")
    pd.testing.assert_frame_equal(pd.read_csv("a.csv"), pd.read_csv("b.csv"))
    checked = json.loads(run("validate m.foldwise-model there.csv --json --recalibrate r.foldwise-model").out)
    assert checked["models"]["logistic"]["external"]["auc"]["estimate"] > 0.6
    assert "recalibrated" in foldwise.open_model("r.foldwise-model").final.card.label
    for command, words in {
        f"{comparing} --save here.csv": "input files",
        f"{comparing} --report paper.odt": ".docx",
        "predict s.foldwise there.csv --out there.csv": "input files",
        "predict s.foldwise there.csv --out here.csv": "input files",
        "predict s.foldwise there.csv --model forest --out c.csv": "no model 'forest'",
        "predict here.csv there.csv --out c.csv": "was not saved by Foldwise",
    }.items():
        assert words in run(command, 2).err
    assert (tmp_path / "here.csv").read_bytes() == original


def test_an_outcome_in_other_units_elsewhere_is_asked_about(tmp_path):
    usual("continuous").model("linear").save(path := tmp_path / "weight.foldwise-model")
    there = patients()
    with pytest.raises(foldwise.Unanswered, match="units:weight"):
        foldwise.open_model(path).validate(there.assign(weight=there.weight * 1000))


def test_text_that_meant_zero_does_not_speak_for_other_text():
    data = patients()
    data["dose"] = ["none", *map(str, np.arange(1, len(data)) % 20 + 1)]
    study = foldwise.compare(
        data,
        "died",
        models="logistic",
        predictors="dose",
        validation="apparent",
        answers={"text:dose": "zero"},
    )
    with pytest.raises(foldwise.Unanswered, match="pending"):
        study.predict(data.replace({"dose": {"none": "pending"}}))


def test_no_way_in_lets_an_input_be_overwritten(tmp_path):
    (tmp_path / "data").mkdir()
    patients().to_csv(table := tmp_path / "data" / "here.csv", index=False)
    patients().to_excel(workbook := table.with_suffix(".xlsx"), index=False)
    before = table.read_bytes(), workbook.read_bytes()
    study = compare("binary", ["logistic"], foldwise.read_table(table), external=None)
    study.save(saved := tmp_path / "s.foldwise")
    study.model().save(alone := tmp_path / "m.foldwise-model")
    compare("binary", ["logistic"], workbook).save(other := tmp_path / "other.foldwise")
    new = patients(2)
    for attempt in (
        lambda: study.save(table),
        lambda: study.model().predict(foldwise.read_table(workbook), out=workbook),
        lambda: foldwise.open_study(saved).predict(new, out=table),
        lambda: foldwise.open_model(alone).predict(new, out=table),
        lambda: foldwise.open_study(other).report(workbook),
    ):
        with pytest.raises(InputError, match="input files"):
            attempt()
    with pytest.raises(InputError, match="holds a study"):
        foldwise.open_study(saved).model().save(saved)
    assert (table.read_bytes(), workbook.read_bytes()) == before
    for _ in range(2):  # earlier predictions may be replaced
        study.predict(new, out=tmp_path / "out.csv")
