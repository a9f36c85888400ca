import numpy as np
import pandas as pd
import pytest

from tests.data.tables import asked, clean_frame, names, prepared, said, values

FRAME = clean_frame()
RNG = np.random.default_rng(0)


@pytest.mark.parametrize("name", ["hospital_number", "Dossier", "Aufnahmenummer", "NHC"])
def test_a_patients_number_is_no_predictor(name):
    result = prepared(FRAME.assign(**{name: RNG.choice(90_000, 150, replace=False)}))
    assert (asked(result), name in names(result.cohort)) == ([], False)


@pytest.mark.parametrize(
    "rows", [np.r_[:150, :8], np.tile(np.arange(60), 40)], ids=["a few second visits", "forty rows each"]
)
def test_repeats_are_found_under_any_name(rows):
    frame = FRAME.iloc[rows].assign(ferritin=RNG.gamma(2, 100, len(rows))).rename(columns={"id": "hasta"})
    assert asked(prepared(frame)) == ["repeats:hasta"]


def test_a_surgeon_is_not_taken_for_a_patient():
    assert asked(prepared(FRAME.assign(surgeon_id=RNG.integers(1, 15, 150)))) == []


def test_a_unit_may_touch_its_number():
    weight = RNG.integers(50, 99, 150)
    result = prepared(FRAME.assign(weight=pd.Series(weight).astype(str) + "kg"))
    np.testing.assert_array_equal(values(result.cohort, "weight"), weight)


def test_a_column_of_ticks_says_how_to_use_it():
    assert "“x” or empty. If empty means no" in said(prepared(FRAME.assign(diabetes=["x", "", ""] * 50)))


def test_a_time_within_follow_up_is_asked_about_and_one_before_it_is_not():
    rng = np.random.default_rng(1)
    days = rng.uniform(10, 900, 150).round()
    relapse = np.where(rng.random(150) < 0.7, days * rng.uniform(0.1, 0.9, 150), np.nan)
    frame = FRAME.assign(days=days, relapse=relapse, waited=rng.uniform(10, 500, 150))
    assert asked(prepared(frame, time="days", horizon=365)) == ["leak:relapse"]


def test_a_follow_up_time_is_asked_about_though_its_link_is_modest():
    time = FRAME.groupby("died").age.rank(method="first", pct=True) + 0.16 * (FRAME.died == "No")  # AUC 0.64
    assert asked(prepared(FRAME.assign(time=time))) == ["leak:time"]


def test_visits_are_found_after_the_identifier_was_removed():
    visits = pd.concat([FRAME] * 3).drop(columns="id").assign(crp=RNG.gamma(2, 10, 450).round(1))
    assert asked(prepared(visits)) == ["repeats:rows"]
    cohort = prepared(visits, answers={"repeats:rows": "same"}).cohort
    assert cohort.patient.tolist() == [*range(150)] * 3
    assert "ferritin" in names(cohort)


def test_a_value_worked_out_from_others_is_not_taken_for_a_patient():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame({"age": rng.integers(40, 80, 3000), "creatinine": rng.integers(6, 20, 3000) / 10})
    frame = frame.assign(sex=rng.integers(0, 2, 3000), died=rng.integers(0, 2, 3000), crp=rng.random(3000))
    frame["egfr"] = 175 * frame.creatinine**-1.154 * frame.age**-0.203 * 0.742**frame.sex
    assert asked(prepared(frame)) == []
