import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.choices import DataChoices
from foldwise.cli import main
from foldwise.data import table_from_frame
from foldwise.errors import InputError
from foldwise.models import fitting
from foldwise.project.studies import Project, open_project, save_project
from foldwise.study import Study
from foldwise.validation.recording import ended
from foldwise.validation.results import Results
from tests.project.saving import assert_same
from tests.project.synthetic import KINDS, compare, every_model, patients, usual
from tests.project.test_format1 import FOLDER


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.foldwise"


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_predicts_exactly_as_before(kind, path):
    before, new = every_model(kind), patients(2)
    before.save(path)
    after = foldwise.open_study(path)
    assert len(before.results.plan.candidates) >= 8
    for model in before.results.plan.candidates:
        pd.testing.assert_frame_equal(
            after.predict(new, model.key), before.predict(new, model.key), check_exact=True
        )


@pytest.mark.parametrize("scheme", ["cv", "loo", "split", "632plus", "apparent"])
def test_reopens_with_the_same_digits_without_fitting(scheme, path, monkeypatch):
    settings = {"validation": scheme, "resamples": 20, "learning_curve": True, "external": patients(1)}
    before = compare("binary", ["logistic", "firth"], patients(count=70), **settings)
    before.save(path)
    monkeypatch.setattr(fitting, "_Fit", None)
    after = foldwise.open_study(path)
    assert after.to_dict() == before.to_dict()
    assert_same(after.results.plan, before.results.plan)
    assert_same(after.results.folds, before.results.folds, skip={"fitted"})
    assert after.results.plan.cohort is after.results.plan.prepared.cohort


def test_what_was_shown_is_kept_even_if_a_later_release_would_differ(path):
    before = compare("binary", ["logistic"])
    shown = foldwise.Estimate(0.123, -np.inf, np.inf)
    replace(before, results=ended(before.results, {("logistic", "validated", "auc"): shown})).save(path)
    assert foldwise.open_study(path).estimate("logistic", "auc") == shown


def test_holds_only_json_and_plain_arrays(path):
    usual("binary").save(path)
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("manifest.json"))["format"] == 2
        for name in archive.namelist():
            if name.endswith(".json"):
                json.loads(archive.read(name), parse_constant=pytest.fail)
            else:
                assert np.load(archive.open(name), allow_pickle=False).dtype.kind in "fiub"


def test_a_study_that_was_never_run_keeps_its_table_and_choices(path):
    table, study = table_from_frame(patients()), Study(DataChoices("end", time="days"), seed=5)
    save_project(path, Project(table, None, study))
    after = open_project(path)
    assert (after.study, after.runs, after.table.names) == (study, (), table.names)
    np.testing.assert_array_equal(after.table.column("crp").values, table.column("crp").values)
    with pytest.raises(InputError, match="no finished run"):
        foldwise.open_study(path)


def test_each_run_keeps_its_own_study_and_a_stopped_one_stays_stopped(path):
    first, second = usual("binary").results, usual("continuous").results
    runs = (first, second, Results(second.plan, second.folds[:2]))
    save_project(path, Project(first.plan.prepared.table, None, replace(first.plan.study, seed=1), runs))
    assert [run.complete for run in open_project(path).runs] == [True, True, False]
    assert foldwise.open_study(path).results.plan.study == second.plan.study
    assert foldwise.open_study(path, run=1).to_dict() == usual("binary").to_dict()
    with pytest.raises(InputError, match=r"no finished run 3\. Choose from 1, 2"):
        foldwise.open_study(path, run=3)


def test_damage_anywhere_is_reported_or_harmless(path):
    before = compare("binary", ["logistic"])
    before.save(path)
    whole, rng, wanted, refused = path.read_bytes(), np.random.default_rng(0), before.to_dict(), 0
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in rng.integers(len(whole), size=60)
    ]
    for content in (b"", b"age,died\n1,0\n", whole[: len(whole) // 2], whole[:-9], *flipped):
        path.write_bytes(content)
        try:
            assert foldwise.open_study(path).to_dict() == wanted
        except InputError as error:
            assert "study.foldwise is damaged" in str(error)
            refused += 1
    assert refused > 50


def test_a_newer_format_asks_for_an_update(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", '{"format": 3, "novelty": []}')
    with pytest.raises(InputError, match=r"newer Foldwise, in format 3.*Update Foldwise"):
        foldwise.open_study(path)


def test_a_model_is_not_taken_for_a_study():
    with pytest.raises(InputError, match="holds a model, not a study"):
        foldwise.open_study(FOLDER / "cv.foldwise-model")


def test_a_study_saved_from_elsewhere_since_it_was_opened_is_not_replaced(path):
    usual("binary").save(path)
    first = foldwise.open_study(path)
    first.use("lasso").save(path)
    first.save(path)
    usual("continuous").save(path)
    with pytest.raises(InputError, match="saved from somewhere else"):
        first.save(path)
    assert foldwise.open_study(path).results.plan.outcome.key == "continuous"


def test_a_slip_in_a_view_costs_no_run(path, monkeypatch, capsys):
    patients().to_csv(table := path.with_name("here.csv"), index=False)
    options = "--outcome died --predictors age --models logistic --folds 2 --repeats 1 --json"
    command = ["compare", str(table), *options.split(), "--save", str(path), "--view"]
    assert main([*command, "roc:colour=red"]) == 2
    printed = capsys.readouterr()
    assert "no setting 'colour'" in printed.err
    assert json.loads(printed.out)["verdict"] == foldwise.open_study(path).verdict
    monkeypatch.setattr(fitting, "_Fit", None)
    assert main([*command, "rock"]) == 2
    assert "no view 'rock'" in capsys.readouterr().err
