import numpy as np
import pytest

from foldwise.errors import InputError
from tests.data.tables import asked, assert_same_patients, clean_frame, names, prepared, said, values

CLEAN = prepared("clean.csv").cohort


def test_the_clean_file_raises_nothing():
    result, frame = prepared("clean.csv"), clean_frame()
    assert (asked(result), said(result, "warning")) == ([], "")
    assert (result.sentence, result.events) == ("died = Yes, 45 of 150 (30%)", 45)
    assert names(CLEAN) == ["age", "centre", "ferritin", "sex", "stage"]
    np.testing.assert_array_equal(CLEAN.y, frame.died == "Yes")
    np.testing.assert_array_equal(values(CLEAN, "ferritin"), frame.ferritin)
    np.testing.assert_array_equal(
        values(CLEAN, "stage"), frame.stage.map({"I": 0, "II": 1, "III": 2, "IV": 3})
    )


@pytest.mark.parametrize(
    "name",
    [
        "utf16_tab.txt",
        "semicolon_cp1252.csv",
        "title_and_totals.csv",
        "workbook.xlsx",
        "spss.sav",
        "stata.dta",
        "sas.xpt",
        "mixed_spellings.csv",
        "trap_constant.csv",
    ],
)
def test_the_format_changes_nothing(name):
    result = prepared(name)
    assert asked(result) == []
    assert_same_patients(result.cohort, CLEAN)


def test_the_order_and_case_of_columns_change_nothing():
    assert_same_patients(
        prepared(clean_frame().iloc[:, ::-1].rename(columns=str.upper), outcome=" Died ").cohort, CLEAN
    )


def test_redcap():
    result = prepared("redcap_raw.csv")
    assert (asked(result), result.cohort.target.label) == (["type:stage"], "died = 1")
    off = [role.name for role in result.columns if role.role == "unused"]
    assert off == ["record_id", "redcap_event_name", "admitted", "baseline_complete"]
    assert [role.name for role in result.columns if role.group == "centre"] == [
        f"centre___{n}" for n in "1234"
    ]
    for answer, levels in {"category": ("1", "2", "3", "4"), "number": ()}.items():
        assert (
            prepared("redcap_raw.csv", answers={"type:stage": answer}).cohort.predictors[-1].levels == levels
        )


@pytest.mark.parametrize(("answer", "becomes"), [("limit", 0.5), ("half", 0.25), ("missing", np.nan)])
def test_limits_of_detection(answer, becomes):
    assert asked(prepared("lab_limits_thousands.csv")) == ["limit:ferritin"]
    cohort = prepared("lab_limits_thousands.csv", answers={"limit:ferritin": answer}).cohort
    true = values(CLEAN, "ferritin")
    np.testing.assert_array_equal(values(cohort, "ferritin"), np.where(true == 0.5, becomes, true))


def test_a_leak_is_asked_about_until_answered_or_named():
    (question,) = prepared("trap_leak.csv").questions
    assert (question.id, "AUC 0.98" in question.text) == ("leak:followup_days", True)
    assert_same_patients(prepared("trap_leak.csv", answers={question.id: "exclude"}).cohort, CLEAN)
    for choices in ({"answers": {question.id: "keep"}}, {"predictors": ("age", "FOLLOWUP_DAYS")}):
        result = prepared("trap_leak.csv", **choices)
        assert (asked(result), "followup_days" in names(result.cohort)) == ([], True)


@pytest.mark.parametrize("name", ["nr", "marker"])
def test_a_row_number_is_left_out_whatever_its_name(name):
    result = prepared(clean_frame("trap_sorted_row_number.csv").rename(columns={"nr": name}))
    assert (asked(result), names(result.cohort)) == ([], names(CLEAN))
    assert f"{name} is left out. It is a row number" in said(result)


@pytest.mark.parametrize("name", ["id", "dossier"])
def test_repeated_patients_whatever_the_identifier_is_called(name):
    frame = clean_frame("trap_repeated_patients.csv").rename(columns={"id": name})
    assert asked(prepared(frame)) == [f"repeats:{name}"]
    for choices in ({"answers": {f"repeats:{name}": "same"}}, {"patient": name}):
        result = prepared(frame, **choices)
        np.testing.assert_array_equal(result.cohort.patient, frame[name].factorize()[0])
        assert (asked(result), name in names(result.cohort)) == ([], False)
        assert "450 rows, 150 patients" in said(result)
    assert prepared(frame, answers={f"repeats:{name}": "different"}).cohort.patients == 450


def test_three_events_are_refused():
    with pytest.raises(InputError, match=r"Only 3 patients have died = Yes. That is too few events"):
        prepared("trap_three_events.csv")


def test_separation_is_explained_even_when_the_column_is_named():
    assert asked(prepared("trap_separation.csv")) == ["leak:lactate"]
    warning = said(prepared("trap_separation.csv", predictors=("lactate", "age")), "warning")
    assert "lactate separates" in warning
    assert "no finite estimate" in warning


def test_constants_and_rare_levels_are_mentioned():
    assert all(
        f"{name} is left out" in said(prepared("trap_constant.csv"))
        for name in ("consent", "protocol", "comment")
    )
    rare = prepared("trap_single_category.csv")
    assert (asked(rare), len(rare.cohort), "Unità Mobile" in said(rare)) == ([], 150, True)


def test_999_is_asked_about_for_each_column():
    assert asked(prepared("trap_999.csv", predictors=("age", "ferritin"))) == [
        "code999:age",
        "code999:ferritin",
    ]
    cohort = prepared("trap_999.csv", answers={"code999:age": "keep", "code999:ferritin": "missing"}).cohort
    np.testing.assert_array_equal(values(cohort, "ferritin"), values(CLEAN, "ferritin"))
    assert np.sum(values(cohort, "age") == 999) == 6


@pytest.mark.parametrize(("answer", "missing"), [("keep", 0), ("missing", 41)])
def test_none_is_a_level_and_na_is_a_question(answer, missing):
    assert asked(prepared("trap_none_is_a_level.csv")) == ["na:region"]
    cohort = prepared("trap_none_is_a_level.csv", answers={"na:region": answer}).cohort
    assert "None" in cohort.predictors[1].levels
    assert [np.isnan(values(cohort, name)).sum() for name in ("anticoagulant", "region")] == [5, missing]


def test_wide_noise_gets_a_warning_and_no_question():
    result = prepared("trap_noise_wide.csv")
    assert (asked(result), len(result.cohort.predictors)) == ([], 600)
    assert "far more predictors (600) than events" in said(result, "warning")


def test_an_external_file_is_matched_by_name():
    plain, shuffled = (
        prepared("clean.csv", "external_clean.csv"),
        prepared("clean.csv", "external_reordered.csv"),
    )
    assert (asked(plain), asked(shuffled), said(plain, "warning"), plain.external.y.sum()) == ([], [], "", 32)
    assert_same_patients(shuffled.external, plain.external)
    assert "Ferritin in external_reordered.csv was matched with ferritin" in said(shuffled)
    assert "Ward" in said(shuffled)


def test_other_units_are_asked_about_and_never_converted_silently():
    def external(answer):
        return prepared("clean.csv", "external_other_units.csv", answers={"units:ferritin": answer})

    (question,) = prepared("clean.csv", "external_other_units.csv").questions
    assert "about 1,000 times smaller" in question.text
    true = clean_frame("external_clean.csv").ferritin
    np.testing.assert_allclose(values(external("x1000").external, "ferritin"), true)
    np.testing.assert_allclose(values(external("same").external, "ferritin"), true / 1000)
    without = external("exclude")
    assert names(without.cohort) == names(without.external) == ["age", "centre", "sex", "stage"]
    np.testing.assert_array_equal(values(without.cohort, "sex"), values(CLEAN, "sex"))
