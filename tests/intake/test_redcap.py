import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.choices import ColumnChoices, Computed, DataChoices
from foldwise.data import read_table
from foldwise.data.interview import Interview
from foldwise.errors import InputError, Unanswered
from foldwise.intake.settling import Settler
from tests.data.tables import FILES, asked, assert_same_patients, clean_frame, names, prepared, said, values

EVENTS, REPEATING = clean_frame("redcap_events.csv"), clean_frame("redcap_repeating.csv")
BASELINE = {"visit": "baseline"}
EARLY_KEPT = {"outcome-visit": "last", "outcome-visit:early": "keep"}


def unused(result):
    return [role.name for role in result.columns if role.role == "unused"]


def test_events_become_one_row_a_patient():
    (question,) = prepared("redcap_events.csv").questions
    assert (question.id, list(question.choices)) == ("visit", ["baseline", "day_30"])
    result, wide = prepared("redcap_events.csv", answers=BASELINE), EVENTS.groupby("record_id").first()
    assert_same_patients(result.cohort, prepared(wide[["age", "sbp", "diabetes", "died"]]).cohort)
    assert (asked(result), [step.rows for step in result.flow]) == ([], [600, 300, 300])
    assert "creatinine is left out. It is recorded only after the visit" in said(result)
    later = prepared("redcap_events.csv", answers={"visit": "day_30"}).cohort
    np.testing.assert_array_equal(values(later, "creatinine"), wide.creatinine)


def test_codes_are_asked_about_under_headers_in_words():
    frame = clean_frame("redcap_raw.csv").rename(columns=lambda name: name.replace("_", " "))
    assert asked(prepared(frame)) == ["type:stage"]


def test_a_later_field_is_refused_even_by_name_or_in_a_formula():
    with pytest.raises(InputError, match="creatinine cannot be used"):
        prepared("redcap_events.csv", answers=BASELINE, predictors=("age", "creatinine"))
    doubled = (Computed("doubled", "2 * creatinine"),)
    assert "doubled" not in names(prepared("redcap_events.csv", answers=BASELINE, computed=doubled).cohort)


def test_a_gap_at_the_visit_is_never_filled_from_a_later_one():
    frame = EVENTS.assign(sbp=EVENTS.sbp.fillna(150))
    frame.loc[0, "sbp"] = np.nan
    np.testing.assert_array_equal(values(prepared(frame, answers=BASELINE).cohort, "sbp"), frame.sbp[::2])


def test_arms_share_their_visits_and_the_first_patient_may_lack_one():
    arms = EVENTS.redcap_event_name.where(
        EVENTS.record_id % 2 == 0, EVENTS.redcap_event_name.str.replace("_1", "_2")
    )
    frame = EVENTS.assign(redcap_event_name=arms)[1:]
    assert list(prepared(frame).questions[0].choices) == ["baseline", "day_30"]
    np.testing.assert_array_equal(
        values(prepared(frame, answers=BASELINE).cohort, "age"), [np.nan, *EVENTS.age[2::2]]
    )


def test_repeating_forms():
    assert list(prepared(REPEATING).questions[0].choices) == ["entry", "visit 1", "visit 2", "each"]
    wide = REPEATING.groupby("record_id").first()
    for visit, columns in {"entry": [], "visit 1": ["sbp"]}.items():
        result = prepared(REPEATING, answers={"visit": visit})
        assert asked(result) == []
        assert_same_patients(result.cohort, prepared(wide[["age", "sex", "crp", *columns, "died"]]).cohort)
    each = prepared(REPEATING, answers={"visit": "each"}).cohort
    assert (len(each), each.patients) == (400, 200)
    np.testing.assert_array_equal(values(each, "age"), np.repeat(wide.age, 2))


@pytest.mark.parametrize(("answer", "summary"), [("last", "last"), ("ever", "max"), ("visit 1", "first")])
def test_an_outcome_that_changes_between_visits(answer, summary):
    flipped = np.random.default_rng(0).random(len(REPEATING)) < 0.2
    frame = REPEATING.assign(died=REPEATING.died.where(~flipped, 1 - REPEATING.died))
    assert asked(prepared(frame, answers={"visit": "entry"})) == ["outcome-visit"]
    cohort = prepared(frame, answers={"visit": "entry", "outcome-visit": answer}).cohort
    np.testing.assert_array_equal(cohort.y, frame.groupby("record_id").died.agg(summary))


def test_a_question_points_at_the_row_of_the_file():
    frame = EVENTS.copy()
    frame.loc[2, "age"] = 710
    assert prepared(frame, answers={"visit": "day_30"}).questions[0].rows == (2,)


def test_further_files_follow_the_same_visit():
    development, external = EVENTS[:400], EVENTS[400:]
    assert asked(prepared(development, external)) == ["visit"]
    result = foldwise.compare(
        development, "died", models=["logistic"], repeats=1, external=external, answers=BASELINE
    )
    assert len(result.results.plan.external) == 100
    by_visit, plain = (result.predict(rows).iloc[:, 0] for rows in (external, external[::2]))
    np.testing.assert_array_equal(by_visit, np.repeat(plain, 2))
    with pytest.raises(Unanswered, match="visit:external"):
        result.predict(external.replace("baseline_arm_1", "screening_arm_1"))


@pytest.mark.parametrize("first", ["study_id", "pt"])
def test_any_first_field(first):
    result = prepared(clean_frame("redcap_study_id.csv").rename(columns={"study_id": first}))
    assert (asked(result), unused(result)) == (
        ["type:aetiology"],
        [first, "baseline_complete", "followup_complete"],
    )


def test_an_export_with_labels():
    result = prepared("redcap_labels.csv", outcome="Died")
    assert (asked(result), unused(result)) == ([], ["Record ID", "Complete?", "Complete? (2)"])
    assert [role.group for role in result.columns if role.group] == ["Comorbidities"] * 2


def test_events_in_an_export_with_labels():
    titles = {
        "record_id": "Study number",
        "redcap_event_name": "Event Name",
        "baseline_complete": "Complete?",
    }
    frame = EVENTS.drop(columns="outcome_complete").rename(columns=titles)
    frame = frame.replace({"baseline_arm_1": "Baseline (Arm 1: All)", "day_30_arm_1": "Day 30 (Arm 1: All)"})
    assert_same_patients(prepared(frame, answers=BASELINE).cohort, prepared(EVENTS, answers=BASELINE).cohort)


def test_a_column_that_only_ends_in_complete_is_a_predictor():
    frame = clean_frame().assign(treatment_complete=np.arange(150) % 2)
    assert "treatment_complete" in names(prepared(frame).cohort)


def test_the_checkboxes_of_an_unfilled_form():
    frame = clean_frame("redcap_unfilled_form.csv")
    assert asked(prepared(frame)) == ["unfilled:comorb"]
    gaps = frame.comorb___1.where(frame.comorb_complete > 0)
    for answer, expected in {"missing": gaps, "no": frame.comorb___1}.items():
        cohort = prepared(frame, answers={"unfilled:comorb": answer}).cohort
        np.testing.assert_array_equal(values(cohort, "comorb___1"), expected)
    frame.insert(6, "weight", (frame.age + 9).where(frame.comorb_complete > 0))  # another field shows it
    assert asked(prepared(frame)) == []
    np.testing.assert_array_equal(values(prepared(frame).cohort, "comorb___1"), gaps)


def test_a_checkbox_with_a_negative_code_gets_its_label(tmp_path):
    (tmp_path / "export.csv").write_text("record_id,risk___1,risk____9\n1,0,1\n2,1,0\n")
    (tmp_path / "Dictionary.csv").write_text(
        'a,b,c,d,e,f\nrecord_id,,,text,ID,\nrisk,,,checkbox,Risk,"1, Smoking | -9, Not asked"\n'
    )
    assert read_table(tmp_path / "export.csv").column("risk____9").label == "Risk: Not asked"


def test_a_data_dictionary_beside_the_export(tmp_path):
    (tmp_path / "Heart_DATA_2024.csv").write_bytes((FILES / "redcap_study_id.csv").read_bytes())
    fields = [
        ("study_id", "text", "Study ID", ""),
        ("age", "text", "<p>Age &amp; years</p>", ""),
        ("sbp", "text", "Systolic pressure", ""),
        ("aetiology", "radio", "Cause", "1, Ischaemic | 2, Valvular, any | 3, Dilated | 4, Other"),
        ("comorb", "checkbox", "Comorbidity", "1, Diabetes | 2, Hypertension"),
        ("died", "yesno", "Died", ""),
    ]
    heads = ["Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label", "Choices"]
    dictionary = pd.DataFrame([(name, "form", "", *rest) for name, *rest in fields], columns=heads)
    dictionary.to_csv(tmp_path / "Heart_DataDictionary_2024.csv", index=False, encoding="utf-8-sig")
    dictionary[:2].to_csv(tmp_path / "Other_DataDictionary_2025.csv", index=False)
    table = read_table(tmp_path / "Heart_DATA_2024.csv")
    assert [table.column(name).label for name in ("age", "comorb___2")] == [
        "Age & years",
        "Comorbidity: Hypertension",
    ]
    assert table.column("aetiology").levels == ("Ischaemic", "Valvular, any", "Dilated", "Other")
    assert table.column("aetiology").text(0) == "Dilated"
    result = prepared(table, event=("1",))
    assert (asked(result), result.cohort.target.label) == ([], "Died = Yes")


def test_an_export_whose_columns_were_renamed_or_moved():
    expected = prepared(EVENTS, answers=BASELINE).cohort
    for frame in (EVENTS.rename(columns=lambda name: name.replace("_", " ").title()), EVENTS.iloc[:, ::-1]):
        assert_same_patients(prepared(frame, answers=BASELINE).cohort, expected)
    without_events = prepared(EVENTS.drop(columns="redcap_event_name"))
    assert "age is recorded only on rows without an outcome" in said(without_events, "warning")


def _relapses(no, yes):
    """Of 120 patients, 30 relapse at the first follow-up only, and 30 at the second only."""
    rng = np.random.default_rng(0)
    rows = []
    for patient in range(120):
        rows.append((patient + 1, "baseline_arm_1", rng.normal(60, 9), None))
        rows += [(patient + 1, f"year_{v}_arm_1", None, yes if patient % 4 == v else no) for v in (1, 2)]
    return pd.DataFrame(rows, columns=["record_id", "redcap_event_name", "age", "died"])


@pytest.mark.parametrize(("no", "yes"), [("1", "2"), ("2", "1"), ("1", "0"), ("Yes", "No")])
def test_ever_looks_for_the_event_that_the_user_named(no, yes):
    answers = BASELINE | {"outcome-visit": "ever"}
    assert prepared(_relapses(no, yes), event=(yes,), answers=answers).cohort.y.sum() == 60


@pytest.mark.parametrize(("no", "yes"), [("1", "2"), ("1", "0")])
def test_a_model_looks_for_its_own_event_among_the_visits_of_another_file(no, yes):
    frame, answers = _relapses(no, yes), BASELINE | {"outcome-visit": "ever"}
    result = foldwise.compare(frame, "died", models="logistic", repeats=1, event=[yes], answers=answers)
    assert result.model().validate(frame[:300]).to_dict()["events"] == 50


def test_ever_waits_for_an_event_that_is_not_obvious():
    frame = _relapses(1, 2)
    assert "ever" not in prepared(frame, answers=BASELINE).questions[0].choices
    answers = BASELINE | {"event:died": "2", "outcome-visit": "ever"}
    assert prepared(frame, answers=answers).cohort.y.sum() == 60


def test_a_dropouts_value_at_the_visit_is_no_outcome_unless_the_user_says_so():
    frame, answers = _relapses(0, 1), {"visit": "year_1", "outcome-visit": "last"}
    whole = prepared(frame, predictors=("age",), answers=answers)
    assert (asked(whole), "where you predict" in said(whole)) == ([], False)
    frame = frame.drop([2, 5, 8, 10, 13])
    (question,) = prepared(frame, predictors=("age",), answers=answers).questions
    assert "For 3 patients, the outcome was noted no later than “year_1”" in question.text
    without, kept = (
        prepared(frame, predictors=("age",), answers=answers | {question.id: each})
        for each in ("missing", "keep")
    )
    np.testing.assert_array_equal(without.cohort.y, whole.cohort.y[3:])
    assert without.flow[-2].removed == 3
    assert list(kept.cohort.y[:3]) == [0, 1, 0]
    assert "has no row for 2 patients" in said(kept)


def test_a_repeating_form_supplies_predictors_for_an_outcome_that_does_not_repeat():
    once = REPEATING.redcap_repeat_instance.isna()
    wide = REPEATING.groupby("record_id").first()
    frame = REPEATING.assign(died=REPEATING.record_id.map(wide.died).where(once))
    assert list(prepared(frame).questions[0].choices) == ["entry", "visit 1", "visit 2"]
    cohort = prepared(frame, answers={"visit": "visit 1"}).cohort
    assert_same_patients(cohort, prepared(wide[["age", "sex", "crp", "sbp", "died"]]).cohort)


def test_codes_for_a_gap_are_no_level():
    frame = clean_frame()
    frame.loc[:9, "sex"] = ["NASK", "ASKU"] * 5
    cohort = prepared(frame).cohort
    assert np.flatnonzero(np.isnan(values(cohort, "sex"))).tolist() == list(range(10))


@pytest.mark.parametrize(
    "number", [lambda n: f"2.{n:03}", lambda n: f"7-{n}" if n > 280 else str(n)], ids=["decimal", "mixed"]
)
def test_record_numbers_that_are_not_all_whole_numbers(number):
    frame = EVENTS.assign(record_id=EVENTS.record_id.map(number))
    result = prepared(frame, answers=BASELINE)
    assert (asked(result), result.cohort.patients) == ([], 300)
    np.testing.assert_array_equal(result.cohort.x, prepared(EVENTS, answers=BASELINE).cohort.x)
    visits = REPEATING.assign(record_id=(REPEATING.record_id + 100).map(number))
    assert prepared(visits, answers={"visit": "each"}).cohort.patients == 200


@pytest.mark.parametrize("first", ["record_id", "study_id"])
def test_an_export_that_was_saved_again_with_row_numbers(tmp_path, first):
    EVENTS.rename(columns={"record_id": first}).to_csv(tmp_path / "export.csv")
    result = prepared(read_table(tmp_path / "export.csv"), answers=BASELINE)
    assert_same_patients(result.cohort, prepared(EVENTS, answers=BASELINE).cohort)


def _months():
    """Blood pressure rises by 100 at each visit, so a value tells which visit it came from."""
    frame = _relapses(0, 1).replace({"year_1_arm_1": "month_3_arm_1", "year_2_arm_1": "month_12_arm_1"})
    return frame.assign(sbp=np.tile([100, 200, 300], 120) + np.random.default_rng(1).integers(50, size=360))


@pytest.mark.parametrize(
    "sort",
    [
        lambda frame: frame[::-1],
        lambda frame: frame.sort_values(["record_id", "redcap_event_name"]),
        lambda frame: frame.sample(frac=1, random_state=0),
    ],
    ids=["reversed", "by name", "shuffled"],
)
def test_an_export_that_was_sorted_asks_for_the_order_of_its_visits(sort):
    frame, answers = _months(), {"visit": "month_3", "outcome-visit": "month_12"}
    clean = prepared(frame, answers=answers)
    assert "visit:order" not in asked(clean)
    assert "visit:order" in asked(prepared(sort(frame), answers=answers))
    ordered = prepared(sort(frame), answers=answers | {"visit:order": "baseline,month_3,month_12"})
    assert (asked(ordered), ordered.cohort.y.sum()) == (asked(clean), 30)
    assert sorted(values(ordered.cohort, "sbp")) == sorted(frame.sbp[1::3])


def test_an_event_that_nobody_has_before_the_visit_supplies_no_predictor():
    frame = _months().assign(cause=np.nan).drop(columns="sbp")
    frame.loc[frame.redcap_event_name == "month_3_arm_1", "died"] = None
    frame.loc[1, ["redcap_event_name", "cause", "died"]] = ["death_arm_1", 4, 1]
    frame.loc[4, ["redcap_event_name", "cause", "died"]] = ["death_arm_1", 7, 1]
    result = prepared(frame.drop([2, 5]), answers={"visit": "month_3"})
    assert "cause is left out. It is recorded only after the visit" in said(result)


def test_new_patients_from_another_visit_than_the_models_are_asked_about():
    frame = _months()
    answers = BASELINE | {"outcome-visit": "last"}
    model = foldwise.compare(frame, "died", models="logistic", repeats=1, answers=answers).model()
    assert model.predict(frame[:30:3]).equals(model.predict(frame[["age", "sbp"]][:30:3]))
    with pytest.raises(Unanswered, match="visit:external"):
        model.predict(frame[2:30:3])


def test_two_exports_that_share_record_numbers_are_asked_about():
    frame = EVENTS.assign(record_id=EVENTS.record_id % 290)
    answers = BASELINE | {"outcome-visit": "last"}
    (question,) = prepared(frame, answers=answers).questions
    assert (question.id, question.text[:11]) == ("visit:twice", "In 20 rows,")
    assert prepared(frame, answers=answers | {"visit:twice": "last"}).cohort.patients == 290


def test_codes_with_a_leading_zero_get_their_labels(tmp_path):
    (tmp_path / "export.csv").write_text("record_id,ward,stay_complete\n1,01,2\n2,02,2\n")
    (tmp_path / "Dictionary.csv").write_text(
        'a,b,c,d,e,f\nrecord_id,,,text,ID,\nward,,,radio,Ward,"01, North | 02, South"\n'
    )
    assert read_table(tmp_path / "export.csv").column("ward").levels == ("North", "South")


def test_patients_who_never_reached_a_repeating_forms_visit_are_asked_about():
    once = REPEATING.redcap_repeat_instance.isna()
    died = REPEATING.groupby("record_id").died.transform("first").where(once)
    early = REPEATING.record_id.isin(REPEATING.record_id.unique()[:20])
    frame = REPEATING.assign(died=died)[~(early & (REPEATING.redcap_repeat_instance == 2))]
    assert asked(prepared(frame, answers={"visit": "visit 2"})) == ["outcome-visit:early"]
    assert len(prepared(frame, answers={"visit": "visit 2", "outcome-visit:early": "missing"}).cohort) == 180


def pain_trial():
    """The wide table of a trial, and its export."""
    rng = np.random.default_rng(0)
    first = rng.normal(50, 10, 100).round(1)
    wide = pd.DataFrame({"age": rng.normal(60, 9, 100).round(), "pain at the start": first})
    wide["pain"] = (first + rng.normal(0, 10, 100)).round(1)
    rows = []
    for patient, (age, before, after) in enumerate(wide.to_numpy(), 1):
        rows += [(patient, "baseline_arm_1", age, before), (patient, "month_2_arm_1", None, after)]
    return wide, pd.DataFrame(rows, columns=["record_id", "redcap_event_name", "age", "pain"])


def test_the_first_value_of_a_repeated_outcome_is_a_predictor_for_new_patients_too():
    (wide, export), answers = pain_trial(), BASELINE | {"outcome-visit": "last"}
    assert_same_patients(
        prepared(export, outcome="pain", answers=answers).cohort, prepared(wide, outcome="pain").cohort
    )
    model = foldwise.compare(export, "pain", models="linear", repeats=1, answers=answers).model()
    x = np.column_stack([np.ones(100), wide.iloc[:, :2]])
    expected = x @ np.linalg.lstsq(x, wide.pain)[0]
    np.testing.assert_allclose(model.predict(export[::2]).iloc[:, 0], expected, rtol=1e-6)


@pytest.mark.parametrize(("answers", "dropped"), [({"outcome-visit": "baseline"}, []), (EARLY_KEPT, [1, 3])])
def test_the_first_value_is_no_predictor_where_it_is_anybodys_outcome(answers, dropped):
    cohort = prepared(pain_trial()[1].drop(dropped), outcome="pain", answers=BASELINE | answers).cohort
    assert names(cohort) == ["age"]


@pytest.mark.parametrize(("no", "yes", "gap"), [("0", "1", "NI"), ("No", "Yes", "No information (NI)")])
def test_a_code_for_a_gap_is_no_class_of_the_outcome(no, yes, gap):
    frame = clean_frame()
    frame["died"] = frame.died.map({"No": no, "Yes": yes}).mask(frame.index < 25, gap)
    cohort = prepared(frame).cohort
    assert (cohort.target.kind, len(cohort)) == ("binary", 125)


def test_the_same_letters_among_other_words_are_a_level():
    frame = clean_frame().assign(system=["MSK", "Cardiac", "Renal"] * 50)
    assert not np.isnan(values(prepared(frame).cohort, "system")).any()


def test_the_dictionary_tells_a_gap_from_a_choice_and_minutes_from_hours(tmp_path):
    (tmp_path / "data.csv").write_text(
        "record_id,sex,walk,form_complete\n1,1,12:30,2\n2,2,9:15,2\n3,NI,8:00,2\n"
    )
    (tmp_path / "Dictionary.csv").write_text(
        "a,b,c,d,e,f,g,h\nrecord_id,form,,text,ID,,,\n"
        'sex,form,,radio,Sex,"1, Male | 2, Female",,\nwalk,form,,text,Walk,,,time_mm_ss\n'
    )
    table = read_table(tmp_path / "data.csv")
    assert (table.column("walk").unit, table.column("walk").values[0]) == ("minutes", 12.5)
    assert "hours" not in said(table)
    assert Settler(table, DataChoices(""), Interview({})).settled("sex").levels == ("Male", "Female")


def _pain_model(**choices):
    answers = BASELINE | {"outcome-visit": "last"}
    return foldwise.compare(
        pain_trial()[1], "pain", models="linear", repeats=1, answers=answers, **choices
    ).model()


def test_a_further_file_is_never_scored_against_the_models_own_predictor():
    export, model = pain_trial()[1], _pain_model()
    with pytest.raises(InputError, match="not followed from “baseline”"):
        model.validate(export[::2])
    some, followed = (model.validate(each).to_dict() for each in (export.drop(range(1, 80, 2)), export[80:]))
    assert some["models"] == followed["models"]


def test_the_starting_value_follows_the_outcomes_choices_and_other_names():
    export = pain_trial()[1]
    model = _pain_model(columns={"pain": ColumnChoices(missing=("55",), alias="vas")})
    other = export.rename(columns={"pain": "vas"}).replace({"baseline_arm_1": "enrol_arm_1"})
    answers = {"visit:external": "enrol"}
    assert model.validate(other, answers).to_dict()["models"] == model.validate(export).to_dict()["models"]
    assert "filled in" in model.predict(other[::2].assign(vas=55), answers).Caution.iloc[0]


def test_one_part_of_a_composite_outcome_from_the_baseline_is_asked_about():
    rng, rows = np.random.default_rng(0), []
    for patient in range(120):
        before, after, died = rng.integers(0, 2, 3)
        rows.append((patient + 1, "baseline_arm_1", rng.normal(60, 9), before, None))
        rows.append((patient + 1, "month_6_arm_1", None, after if patient % 2 else None, died))
    frame = pd.DataFrame(rows, columns=["record_id", "redcap_event_name", "age", "stroke", "died"])
    mace = {"outcome": "mace", "computed": (Computed("mace", "stroke == 1 or died == 1"),)}
    question = prepared(frame, answers=BASELINE | {"outcome-visit": "last"}, **mace).questions[0]
    assert question.text.startswith("For 60 patients, the outcome was noted no later")
    assert names(prepared(frame, answers=BASELINE | EARLY_KEPT, **mace).cohort) == ["age"]


def test_gap_codes_alone_are_levels():
    frame = clean_frame().assign(tumour=["INV", "NI"] * 75)
    assert not np.isnan(values(prepared(frame).cohort, "tumour")).any()


def test_at_the_last_visit_there_is_no_outcome_to_choose():
    export = pain_trial()[1]
    result = prepared(export, export.assign(age=export.age + 0.5), "pain", answers={"visit": "month_2"})
    assert (asked(result), names(result.cohort), len(result.external)) == ([], ["age"], 100)
