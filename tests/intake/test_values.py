"""Impossible values, codes for missing values, and numbers that are names."""

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.choices import ColumnChoices, Filter
from foldwise.data.interview import as_answers
from foldwise.errors import InputError, Unanswered
from tests.data.tables import asked, assert_same_patients, clean_frame, names, prepared, sample, values

FRAME = clean_frame()


def with_cells(column, cells, frame=FRAME):
    changed = frame[column].astype(float)
    changed.iloc[: len(cells)] = cells
    return frame.assign(**{column: changed})


def test_a_typo_is_shown_with_its_row():
    (question,) = prepared("value_typo.csv").questions
    assert (question.id, question.rows, list(question.choices)) == ("value:age", (0,), ["missing", "keep"])
    assert "age is 1968 in row 1, but otherwise 31 to 92" in question.text
    for answer, first in {"missing": np.nan, "keep": 1968}.items():
        cohort = prepared("value_typo.csv", answers={"value:age": answer}).cohort
        np.testing.assert_array_equal(values(cohort, "age"), [first, *FRAME.age[1:]])


@pytest.mark.parametrize("cells", [[6500], [650, 710], [-45], [130], [6.5], [1e300, -1e300]])
def test_other_impossible_ages(cells):
    assert asked(prepared(with_cells("age", cells))) == ["value:age"]


def test_a_range_or_a_criterion_settles_it():
    assert asked(prepared("value_typo.csv", columns={"age": ColumnChoices(maximum=110)})) == []
    assert asked(prepared("value_typo.csv", filters=(Filter("age", "<", ("110",)),))) == []


def test_what_no_arithmetic_can_hold_cannot_be_kept():
    assert asked(prepared("value_1e300.csv", outcome="y")) == ["value:age", "value:crp"]
    with pytest.raises(InputError, match="Choose missing"):
        prepared("value_1e300.csv", outcome="y", answers={"value:age": "keep"})
    answers = {"value:age": "missing", "value:crp": "missing"}
    assert np.nanmax(np.abs(prepared("value_1e300.csv", outcome="y", answers=answers).cohort.x)) < 1000


def test_masked_ages():
    assert asked(prepared("value_age_300.csv")) == ["value:age"]
    cohort = prepared("value_age_300.csv", answers={"value:age": "top"}).cohort
    np.testing.assert_array_equal(values(cohort, "age"), clean_frame("value_age_300.csv").age.clip(upper=90))


def test_ages_that_were_moved_by_300_years_are_a_mask_and_no_slipped_unit():
    frame = with_cells("age", [300, 301, 303, 306])
    (question,) = prepared(frame).questions
    assert list(question.choices) == ["missing", "keep", "top"]
    assert values(prepared(frame, answers={"value:age": "top"}).cohort, "age")[3] == frame.age[4:].max() + 1


@pytest.mark.parametrize("slipped", [3, 50])
def test_creatinine_in_the_other_unit_is_seen_in_spite_of_a_long_tail(slipped):
    true = np.r_[np.random.default_rng(0).lognormal(4.4, 0.3, 145), 230, 310, 420, 560, 790].round()
    frame = FRAME.assign(creatinine=true)
    assert asked(prepared(frame)) == []
    mixed = with_cells("creatinine", true[:slipped] / 88.4, frame)
    assert asked(prepared(mixed)) == ["value:creatinine"]
    mended = prepared(mixed, answers={"value:creatinine": "x88.4"}).cohort
    np.testing.assert_allclose(values(mended, "creatinine"), true)


@pytest.mark.parametrize(
    ("name", "per_mg_dl"),
    # From the molar masses in g/mol: 10 / M gives mmol/L, and 10,000 / M gives µmol/L.
    [
        ("glucose", 10 / 180.16),
        ("cholesterol", 10 / 386.65),
        ("LDL", 10 / 386.65),
        ("triglycerides", 10 / 885.4),
        ("bilirubin", 1e4 / 584.66),
        ("creatinine", 1e4 / 113.12),
    ],
)
def test_a_laboratorys_factor_follows_from_the_molar_mass(name, per_mg_dl):
    true = np.random.default_rng(0).lognormal(1.5, 0.2, 150)
    mixed = with_cells(name, true[:3] / per_mg_dl, FRAME.assign(**{name: true}))
    (question,) = prepared(mixed).questions
    mended = prepared(mixed, answers={question.id: list(question.choices)[2]}).cohort
    np.testing.assert_allclose(values(mended, name), true, rtol=1e-3)


def test_a_criterion_does_not_drop_patients_whose_unit_has_slipped():
    height = np.random.default_rng(0).normal(170, 9, 150).round()
    frame = with_cells("height", height[:3] / 100, FRAME.assign(height=height))
    tall = (Filter("height", ">", ("120",)),)
    assert asked(prepared(frame, filters=tall)) == ["value:height"]
    assert len(prepared(frame, filters=tall, answers={"value:height": "x100"}).cohort) == 150


@pytest.mark.parametrize("slipped", [2, 40])
def test_heights_in_metres(slipped):
    height = np.random.default_rng(0).normal(170, 9, 150).round()
    frame = with_cells("height", height[:slipped] / 100, FRAME.assign(height=height))
    assert asked(prepared(frame)) == ["value:height"]
    np.testing.assert_array_equal(
        values(prepared(frame, answers={"value:height": "x100"}).cohort, "height"), height
    )


def test_a_typo_in_the_outcome_or_in_a_short_scale():
    frame = with_cells("age", [6500]).drop(columns="died")
    assert asked(prepared(frame, outcome="age")) == ["value:age"]
    assert len(prepared(frame, outcome="age", answers={"value:age": "missing"}).cohort) == 149
    assert asked(prepared(with_cells("sex", [22], FRAME.assign(sex=1 + (FRAME.sex == "Male"))))) == [
        "value:sex"
    ]


@pytest.mark.parametrize("count", [40, 300, 3000])
def test_a_long_tail_is_no_typo(count):
    rng = np.random.default_rng(count)
    tails = {
        f"lab{at}": rng.lognormal(3, spread, count).round(2)
        for at, spread in enumerate(np.linspace(0.2, 2.5, 12))
    }
    troponin = np.maximum(rng.lognormal(1, 2.5, count).round(), 5)
    assert asked(prepared(pd.DataFrame(tails).assign(troponin=troponin, died=np.arange(count) % 2))) == []


def test_piled_zeros_whatever_the_name():
    assert asked(prepared("value_zeros.csv")) == ["zero:insulin", "zero:skinfold"]
    frame = clean_frame("value_zeros.csv").rename(columns={"insulin": "a", "skinfold": "b"})
    assert asked(prepared(frame)) == ["zero:a", "zero:b"]
    cohort = prepared(frame, answers={"zero:a": "missing", "zero:b": "keep"}).cohort
    np.testing.assert_array_equal(values(cohort, "a"), frame.a.replace(0, np.nan))


def test_an_external_column_of_zeros():
    files = "value_development.csv", "value_external_all_zero.csv"
    assert asked(prepared(*files)) == ["zero:chol", "absent:chol"]
    result = prepared(*files, answers={"zero:chol": "missing", "absent:chol": "exclude"})
    assert names(result.external) == ["age", "crp", "sex"]


def test_a_typo_or_a_constant_in_the_external_file():
    external = clean_frame("external_clean.csv")
    assert asked(prepared(FRAME, with_cells("age", [650], external))) == ["external-value:age"]
    assert asked(prepared(FRAME, external.assign(age=60))) == ["external-value:age", "absent:age"]


@pytest.fixture(scope="module")
def model():
    frame = FRAME.assign(marker=np.random.default_rng(0).lognormal(3.5, 0.8, 150).round(1))
    frame = with_cells("marker", [-9], with_cells("ferritin", [-9], with_cells("age", [-9], frame)))
    chosen = {"predictors": ["age", "ferritin", "marker"], "answers": {"code-9": "missing"}}
    return foldwise.compare(frame, "died", models=["logistic"], validation="apparent", **chosen)


def test_new_patients_are_judged_by_the_development_data(model):
    new = pd.DataFrame({"age": range(50, 58), "ferritin": 200.0, "marker": [99.9, *range(20, 27)]})
    assert len(model.predict(new)) == 8
    for patients in (with_cells("age", [650], new), with_cells("age", [650], new[:1])):
        with pytest.raises(Unanswered, match="external-value:age"):
            model.predict(patients)
    coded, empty = (model.predict(with_cells("age", [cell], new)).iloc[0, 0] for cell in (-9, np.nan))
    assert coded == empty


def test_one_code_in_nine_columns_is_one_question():
    labs = pd.DataFrame(np.random.default_rng(0).normal(50, 8, (150, 9)).round(1)).add_prefix("lab")
    gaps = np.random.default_rng(1).random(labs.shape) < 0.05
    frame, truth = FRAME.join(labs.mask(gaps, -9)), prepared(FRAME.join(labs.mask(gaps))).cohort
    (question,) = prepared(frame).questions
    each = {f"code-9:{name}": "missing" for name in labs}
    assert (question.id, as_answers(question, "missing")) == ("code-9", each)
    for answers in ({"code-9": "missing"}, each):
        assert_same_patients(prepared(frame, answers=answers).cohort, truth)
    assert asked(prepared(frame, answers={"code-9": "each"})) == list(each)


def test_questions_and_refusals_call_columns_by_their_titles():
    labs = pd.DataFrame(np.random.default_rng(0).normal(50, 8, (150, 3)).round(1)).add_prefix("lab")
    labs.iloc[:5] = -9
    columns = {"lab0": ColumnChoices(label="Urea", unit="mmol/L"), "died": ColumnChoices(label="Death")}
    (question,) = prepared(FRAME.join(labs), columns=columns).questions
    assert question.text.startswith("Urea (mmol/L), lab1 and lab2 are each")
    with pytest.raises(InputError, match="Death is never “Maybe”"):
        prepared(FRAME.join(labs), columns=columns, event=("Maybe",))


@pytest.mark.parametrize("name", ["chest_pain", "v7"])
def test_codes_along_which_the_risk_goes_up_and_down(name):
    frame = clean_frame("codes_chest_pain.csv").rename(columns={"chest_pain": name})
    assert asked(prepared(frame)) == [f"type:{name}"]
    predictors = prepared(frame, answers={f"type:{name}": "category"}).cohort.predictors
    assert [each.levels for each in predictors if each.name == name] == [("1", "2", "3", "4")]


def test_blood_groups_and_providers():
    assert asked(prepared("codes_blood_group.csv")) == ["type:Blood Group", "type:inst", "type:provnum"]
    frame = (
        clean_frame("codes_blood_group.csv")
        .drop(columns="Blood Group")
        .rename(columns={"inst": "a", "provnum": "b"})
    )
    assert asked(prepared(frame)) == ["type:a", "type:b"]
    assert "b" not in names(prepared(frame, answers={"type:b": "exclude"}).cohort)


def test_a_count_and_day_0_raise_nothing():
    assert asked(prepared("needless_count.csv")) == []


def test_dates_that_a_spreadsheet_half_swapped():
    table = sample("read_half_dates_swapped.xlsx")
    assert asked(prepared(table)) == ["reading:seen"]
    for answer, third in {"swapped": "2021-03-02", "stored": "2021-02-03"}.items():
        dates = prepared(table, date="seen", answers={"reading:seen": answer}).cohort.date
        assert dates[[0, 2]].astype("datetime64[D]").astype(str).tolist() == ["2020-09-25", third]


def test_kilograms_among_grams_in_a_widely_spread_outcome():
    grams = np.linspace(700, 5000, len(FRAME)).round()
    frame = with_cells("bwt", [3.2], FRAME.assign(bwt=grams))
    (question,) = prepared(frame, outcome="bwt").questions
    assert (question.id, list(question.choices)) == ("value:bwt", ["missing", "keep", "x1000"])


def test_a_slip_on_a_short_scale_is_shown_beside_the_whole_scale():
    frame = with_cells("smoker", [11], FRAME.assign(smoker=np.arange(len(FRAME)) % 2))
    (question,) = prepared(frame).questions
    assert "but otherwise 0 to 1." in question.text
    assert list(question.choices) == ["missing", "keep"]


DIAGNOSES = np.array([38, 162, 250, 276, 410, 414, 427, 428, 434, 486, 491, 577, 584, 599])


@pytest.mark.parametrize(("name", "tenths"), [("dx", 0), ("diag_1", 0.1), ("Main ICD9", 0.9)])
def test_diagnosis_codes_are_known_by_their_name(name, tenths):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(DIAGNOSES, 600) + tenths, "died": rng.integers(0, 2, 600)})
    assert asked(prepared(frame)) == [f"type:{name}"]


def test_diagnosis_codes_are_known_by_the_outcome_going_up_and_down_along_them():
    rng = np.random.default_rng(0)
    which = rng.integers(0, len(DIAGNOSES), 900)
    frame = pd.DataFrame({"v1": DIAGNOSES[which], "died": rng.random(900) < np.where(which % 2, 0.5, 0.15)})
    assert asked(prepared(frame)) == ["type:v1"]
    assert asked(prepared(frame.assign(died=rng.random(900) < which / 20))) == []


def test_the_year_of_diagnosis_is_no_code():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"diag": rng.integers(1990, 2015, 600), "died": rng.integers(0, 2, 600)})
    assert asked(prepared(frame)) == []


def test_an_icd_may_be_a_defibrillator():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age_at_icd": rng.normal(60, 9, 300).round(), "died": rng.integers(0, 2, 300)})
    assert asked(prepared(frame.assign(ef_before_icd=rng.normal(30, 5, 300).round(1)))) == []


def _glucose(count, seed):
    return np.random.default_rng(seed).lognormal(4.75, 0.22, count).round()


@pytest.mark.parametrize("share", [0.45, 0.5, 0.55])
def test_two_hospitals_with_different_units(share):
    mixed = _glucose(150, 0) / np.where(np.arange(150) < share * 150, 18.02, 1)
    (question,) = prepared(FRAME.assign(glucose=mixed)).questions
    mended = prepared(FRAME.assign(glucose=mixed), answers={question.id: list(question.choices)[2]}).cohort
    ratio = values(mended, "glucose") / _glucose(150, 0)
    assert np.ptp(ratio) < 0.001 * ratio.mean()


@pytest.mark.parametrize("share", [0.1, 0.55, 0.75, 0.95, 1])
@pytest.mark.parametrize("count", [100, 1500])
def test_any_share_of_new_patients_in_another_unit(share, count):
    frame = FRAME.assign(glucose=_glucose(150, 0))
    model = foldwise.compare(frame, "died", predictors=["glucose"], models="logistic", repeats=1).model()
    true = pd.DataFrame({"glucose": _glucose(count, 1)})
    mixed = true.div(np.where(true.index < share * count, 18.02, 1), axis=0)
    with pytest.raises(Unanswered) as stop:
        model.predict(mixed)
    (question,) = stop.value.questions
    mended = model.predict(mixed, {question.id: "x18.02"})
    np.testing.assert_allclose(mended.iloc[:, 0], model.predict(true).iloc[:, 0])


def test_haemoglobin_in_both_units_though_the_anaemic_narrow_the_gap():
    true = np.r_[np.random.default_rng(0).normal(130, 15, 147), 58, 66, 75].round()
    frame = FRAME.assign(haemoglobin=true)
    assert asked(prepared(frame)) == []
    mixed = with_cells("haemoglobin", true[:30] / 10, frame)
    mended = prepared(mixed, answers={"value:haemoglobin": "x10"}).cohort
    np.testing.assert_allclose(values(mended, "haemoglobin"), true)
    anaemic = (Filter("haemoglobin", ">=", ("80",)),)
    assert asked(prepared(mixed, filters=anaemic)) == ["value:haemoglobin"]


@pytest.mark.parametrize(("reading", "first"), [("minutes", 40.5 / 60), ("hours", 40.5)])
def test_a_stopwatchs_minutes_beside_its_hours(reading, first):
    times = ["40:30", *(f"1:{n % 60:02}:08" if n % 2 else f"{n % 30 + 30}:15" for n in range(149))]
    frame = FRAME.assign(took=times)
    assert asked(prepared(frame)) == ["reading:took"]
    cohort = prepared(frame, answers={"reading:took": reading}).cohort
    assert values(cohort, "took")[0] == pytest.approx(first)
