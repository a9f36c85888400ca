"""A file meant for sharing describes nobody."""

import re
import zipfile

import numpy as np
import pytest

import foldwise
from foldwise.cli import main
from foldwise.errors import InputError
from foldwise.outcomes import OUTCOMES
from foldwise.prediction.sharing import rounded
from tests.project.synthetic import REGRESSION, compare, patients, usual


def distinctive(seed=0):
    """Every measurement is one patient's alone, and an odd count makes the median one of them."""
    table, rng = patients(seed, 151), np.random.default_rng(seed)
    for name in ("age", "crp", "weight", "days"):
        table[name] += rng.random(len(table)).round(5)
    return table


def contents(path):
    with zipfile.ZipFile(path) as archive:
        text = archive.read("contents.json").decode()
        return text, np.r_[np.load(archive.open("float64.npy")), [*map(float, re.findall(r"\d+\.\d+", text))]]


@pytest.mark.parametrize("kind", ["binary", "continuous", "survival"])
def test_no_patients_value_is_in_a_file_saved_without_consent(kind, tmp_path):
    table, refused = distinctive(), set()
    fixed = {"forest": 10, "boosting": 5, "svm": 1, "tree": 10}
    specs = [foldwise.ModelSpec(key, fixed=fixed.get(key)) for key in OUTCOMES[kind].learners]
    specs.append(foldwise.ModelSpec(REGRESSION[kind], log=("crp",), predictors=("age", "crp", "ratio")))
    settings = {"predictors": ["age", "crp", "sex", "ratio"], "compute": ["ratio = crp / age"]}
    study = compare(kind, specs, table, validation="apparent", **settings)
    own = np.r_[table[["age", "crp", "weight", "days"]].to_numpy().ravel(), table.crp / table.age]
    for key in study.results.finals:
        try:
            study.model(key).save(path := tmp_path / f"{key}.foldwise-model")
        except InputError:
            refused.add(key)
            continue
        _, numbers = contents(path)
        assert not np.isclose(numbers[:, None], own, rtol=1e-10, atol=0).any(), key
        assert f"{table.weight.max():.1f}" not in " ".join(foldwise.open_model(path).final.card.history)
        np.testing.assert_array_equal(
            *(
                model.predict(patients(2)).iloc[:, 0]
                for model in (study.model(key), foldwise.open_model(path))
            )
        )
    assert refused == {"forest", "knn", "svm"} & study.results.finals.keys()


def test_no_name_is_in_the_file(tmp_path):
    table = patients().assign(Nom=[f"Dupont{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(180)])
    table["Initials"], table["nurse"] = ["QZ", *["AB"] * 179], ["Okafor", "Lindqvist"] * 90
    rules = [
        ("Nom", "is not", ("Dupontba",)),
        ("Initials", "is not", ("QZ",)),
        ("stage", "is not", ("late",)),
    ]
    spec, filters = foldwise.ModelSpec("logistic", screen=1), [foldwise.Filter(*rule) for rule in rules]
    columns = {"nurse": {"level_labels": {"Okafor": "Day shift"}}}
    study = compare("binary", [spec], table, filters=filters, predictors=["age", "nurse"], columns=columns)
    study.model().save(path := tmp_path / "m.foldwise-model")
    assert not re.search("Dupont|QZ|Okafor", contents(path)[0])
    assert foldwise.open_model(path).final.card.choices.filters == (filters[2],)


@pytest.mark.parametrize(
    ("study", "reason"),
    [
        (lambda: usual("competing"), "a step for each patient's event"),
        (
            lambda: compare(
                "continuous",
                ["linear"],
                patients().replace({"stage": {"late": "early"}}).assign(sex=["X"] * 4 + ["F", "M"] * 88),
            ),
            "stand behind sex = X",
        ),
        (
            lambda: compare("continuous", ["tree"], patients().assign(id=np.arange(180) // 3), patient="id"),
            "single patients or very small groups",
        ),
    ],
)
def test_a_model_that_describes_a_few_patients_needs_consent(study, reason, tmp_path):
    model, path = study().model(next(iter(study().results.finals))), tmp_path / "m.foldwise-model"
    with pytest.raises(InputError, match=reason):
        model.save(path)
    assert not path.exists()
    model.save(path, allow_patient_values=True)
    assert reason in foldwise.open_model(path).final.privacy


def test_a_formula_carries_no_rare_name_into_the_file(tmp_path):
    table = patients().assign(nurse=["Okafor"] * 2 + ["Lindqvist", "Moreau"] * 89)
    settings = {"compute": {"usual": 'nurse == "Moreau"', "kept": 'nurse != "Okafor"'}}
    study = compare("binary", ["logistic"], table, predictors=["age", "usual"], **settings)
    with pytest.raises(InputError, match="stand behind nurse = Okafor"):
        study.calculator(tmp_path / "c.html")
    study = compare(
        "binary", ["logistic"], table, filters=[foldwise.Filter("kept", "is", ("1",))], **settings
    )
    study.model().save(path := tmp_path / "m.foldwise-model")
    assert "Okafor" not in contents(path)[0]


def test_the_command_line_asks_for_consent_and_loses_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("here.csv", index=False)
    command = "compare here.csv --outcome died --predictors age,sex --models knn --folds 2 --repeats 1"
    assert main(f"{command} --save s.foldwise --save-model m.foldwise-model".split()) == 2
    assert "--allow-patient-values" in capsys.readouterr().err
    assert not (tmp_path / "m.foldwise-model").exists()
    assert main(["report", "s.foldwise", "--save-model", "m.foldwise-model", "--allow-patient-values"]) == 0
    assert "holds patient values" in capsys.readouterr().err


def test_ranges_are_rounded_outwards():
    ages, crp = np.linspace(23, 97, 21), np.geomspace(0.13, 312, 21)
    assert rounded(np.column_stack([ages, crp]))[[0, 10, -1]].tolist() == [[20, 0.1], [60, 6], [100, 320]]
    rng = np.random.default_rng(0)
    for _ in range(200):
        exact = np.sort(rng.normal(rng.choice([0, 7.4, -300, 2020]), 10 ** rng.uniform(-4, 4), 21))
        found = rounded(exact)
        assert found[0] <= exact[0] and found[-1] >= exact[-1]
        assert np.abs(found - exact).max() <= np.ptp(exact) / 10
        assert not np.isin(found, exact).any()
