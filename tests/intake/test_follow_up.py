"""Copies, and things that are known only afterwards."""

import numpy as np
import pandas as pd
import pytest

from foldwise.choices import Cutoff
from foldwise.errors import InputError
from foldwise.intake.filters import parse_filter
from tests.data.tables import asked, clean_frame, names, prepared

IN_TIME = {"time": "days", "horizon": 730}


def followed(seed, count=500):
    """Patients with a death and a relapse, under names that say nothing."""
    rng = np.random.default_rng(seed)
    age = rng.normal(65, 10, count).round()
    relapse, end = rng.exponential(1500, count), rng.uniform(400, 2000, count)
    death = np.minimum(rng.exponential(4000 * np.exp((65 - age) / 20)), relapse + rng.exponential(500, count))
    days = np.ceil(np.minimum(death, end))
    return pd.DataFrame(
        {
            "age": age,
            "albumin": rng.normal(40 - 3 * (death < end), 5).round(1),
            "died": (death < end).astype(int),
            "days": days,
            "v1": np.minimum(np.ceil(relapse), days),
            "v2": (np.ceil(relapse) < days).astype(int),
        }
    )


def test_copies_behind_a_row_number():
    frame = clean_frame("copies_with_row_number.csv")
    assert asked(prepared("copies_with_row_number.csv")) == ["duplicates"]
    kept = prepared("copies_with_row_number.csv", answers={"duplicates": "drop"}).cohort.rows
    assert kept.tolist() == frame.iloc[:, 1:].drop_duplicates().index.tolist()


@pytest.mark.parametrize("serial", ["text", "long", "moment"])
def test_copies_behind_any_identifier(serial):
    frame = clean_frame("copies_with_row_number.csv").iloc[:, 1:]
    numbers = np.random.default_rng(0).choice(90_000, len(frame), replace=False)
    serials = {
        "text": [f"H{n}" for n in numbers],
        "long": numbers,
        "moment": pd.to_datetime(numbers, unit="m"),
    }
    assert asked(prepared(frame.assign(key=serials[serial]))) == ["duplicates"]


def test_copies_among_few_predictors():
    frame = clean_frame("copies_of_events.csv")
    assert asked(prepared("copies_of_events.csv")) == ["duplicates"]
    assert len(prepared(frame, answers={"duplicates": "drop"}).cohort) == len(frame.drop_duplicates())


@pytest.mark.parametrize("count", [100, 1000, 20_000])
def test_coarse_correlated_and_recoded_columns_match_by_chance(count):
    rng = np.random.default_rng(count)
    shared = rng.normal(size=(count, 1))
    frame = pd.DataFrame((shared + rng.normal(size=(count, 4))).round()).add_prefix("x")
    frame = frame.assign(id=range(count), sex=rng.choice(["F", "M"], count), died=rng.integers(0, 2, count))
    assert asked(prepared(frame.assign(male=frame.sex == "M", high=frame.x0 > 0))) == []


@pytest.mark.parametrize("name", ["time_to_stroke", "TIMECVD", "lenfol", "v7"])
def test_the_time_that_belongs_to_the_outcome(name):
    frame = clean_frame("leak_time_to_event.csv").rename(columns={"time_to_stroke": name})
    assert asked(prepared(frame, outcome="stroke")) == [f"leak:{name}"]


def test_a_few_negative_values_do_not_hide_a_time():
    frame = clean_frame("leak_time_to_event.csv").rename(columns={"time_to_stroke": "times"})
    frame.loc[:1, "times"] = -4
    assert "leak:times" in asked(prepared(frame, outcome="stroke"))


def test_the_event_that_belongs_to_a_later_time():
    assert asked(prepared("leak_later_event.csv", **IN_TIME)) == ["leak:rtime", "leak:recur"]
    answers = {"leak:rtime": "exclude", "leak:recur": "exclude"}
    assert names(prepared("leak_later_event.csv", answers=answers, **IN_TIME).cohort) == ["age", "crp", "sex"]


@pytest.mark.parametrize("seed", range(3))
def test_follow_up_is_known_by_its_structure_alone(seed):
    frame = followed(seed)
    assert set(asked(prepared(frame, **IN_TIME))) == {"leak:v1", "leak:v2"}
    assert set(asked(prepared(frame.rename(columns={"days": "v0"})))) == {"leak:v0", "leak:v1", "leak:v2"}
    assert asked(prepared(frame[["age", "albumin", "died"]])) == []


def test_the_event_of_a_time_that_the_user_left_out():
    assert asked(prepared(followed(0), exclude=("v1",), **IN_TIME)) == ["leak:v2"]


def test_the_event_of_a_date():
    frame = followed(0)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(frame)) % 300, unit="D")
    frame = frame.assign(start=start, v1=(start + pd.to_timedelta(frame.v1, unit="D")).where(frame.v2 == 1))
    assert asked(prepared(frame, **IN_TIME)) == ["leak:v2"]
    assert asked(prepared(frame.assign(v1=frame.v1 - pd.Timedelta(days=3000)), **IN_TIME)) == []


def test_age_at_exit():
    assert asked(prepared("leak_age_at_exit.csv", **IN_TIME)) == ["leak:age_at_exit"]
    frame = followed(0)[["age", "albumin", "died", "days"]]
    frame = frame.assign(v3=(frame.age + frame.days / 365).round())
    assert asked(prepared(frame, **IN_TIME)) == ["leak:v3"]
    assert asked(prepared(frame.assign(v3=frame.age + frame.days / 365).drop(columns="days"))) == ["leak:v3"]


def test_an_outcome_that_is_a_difference_of_two_columns():
    rng = np.random.default_rng(0)
    before, change = rng.normal(80, 15, 200).round(1), rng.normal(0, 6, 200).round(1)
    frame = pd.DataFrame({"before": before, "after": before + change, "change": change})
    assert asked(prepared(frame, outcome="change")) == ["leak:after"]


@pytest.mark.parametrize(
    "defined", [lambda a, b: b - a > 10, lambda a, b: b / a > 1.1], ids=["rise", "ratio"]
)
def test_an_event_that_two_columns_define(defined):
    rng = np.random.default_rng(0)
    first = rng.lognormal(4.5, 0.6, 300).round()
    second = (first * rng.lognormal(0, 0.25, 300)).round()
    frame = pd.DataFrame(rng.normal(50, 9, (300, 20))).add_prefix("x")
    frame = frame.assign(a=first, b=second, died=defined(first, second))
    assert set(asked(prepared(frame))) == {"leak:a", "leak:b"}
    assert asked(prepared(frame.rename(columns={"a": "baseline_creatinine"}))) == ["leak:b"]
    assert asked(prepared(frame.assign(died=defined(first, second * rng.lognormal(0, 0.2, 300))))) == []


def test_the_lowest_grade_may_have_no_events():
    rng, grade = np.random.default_rng(0), np.repeat(range(6), 200)
    died = rng.random(1200) < grade / 8
    frame = pd.DataFrame({"grade": grade, "age": rng.normal(60, 9, 1200)})
    assert asked(prepared(frame.assign(died=died))) == []
    assert asked(prepared(frame.assign(died=(rng.random(1200) < 0.4) | (grade == 5)))) == ["leak:grade"]


def test_signs_that_only_cases_have_are_no_leaks():
    assert asked(prepared("needless_strong_signs.csv", outcome="ckd")) == []


def test_the_parts_of_a_composite_outcome_are_leaks():
    parts = np.random.default_rng(0).random((600, 3)) < 0.2
    frame = pd.DataFrame({"a": parts[:, 0], "b": parts[:, 1], "mace": parts.any(axis=1)})
    assert set(asked(prepared(frame, outcome="mace"))) == {"leak:a", "leak:b"}


def test_an_answer_counts_without_its_question():
    assert names(prepared("clean.csv", answers={"leak:age": "exclude"}).cohort)[0] == "centre"


def test_the_outcome_measured_again_later():
    rng = np.random.default_rng(0)
    scores = (rng.normal(20, 8, (200, 1)) + rng.normal(0, 5, (200, 4))).round(1)
    frame = pd.DataFrame(scores, columns=["bdi_pre", "bdi_1m", "bdi_3m", "bdi_12m"])
    assert asked(prepared(frame, outcome="bdi_3m")) == ["leak:bdi_12m"]


@pytest.mark.parametrize(
    "names",
    [
        "alt_start alt_end ast_start ast_end",
        "pre_alt post_alt pre_ast post_ast",
        "ALT.B ALT.M AST.B AST.M",
        "alt1 alt2 ast1 ast2",
        "age pain_6m cough_3m cough_12m",
        "age pain_day7 cough_day0 cough_day7",
    ],
)
def test_what_is_measured_with_the_outcome_or_later(names):
    rng, names = np.random.default_rng(0), names.split()
    frame = pd.DataFrame(rng.normal(50, 5, (200, 1)) + rng.normal(0, 5, (200, 4)), columns=names)
    assert asked(prepared(frame, outcome=names[1])) == [f"leak:{names[3]}"]


def test_what_builds_up_during_follow_up():
    frame = followed(0)[["age", "died", "days"]]
    dose = (frame.days * np.random.default_rng(0).lognormal(0, 0.3, len(frame))).round() + 2000
    assert asked(prepared(frame.assign(v1=dose))) == ["leak:days", "leak:v1"]


def test_an_exit_that_hardly_correlates_with_the_entry():
    frame = followed(0)
    entry = np.random.default_rng(0).uniform(1990, 1992, len(frame))
    frame = frame[["age", "died"]].assign(v1=entry, v2=entry + frame.days / 365)
    assert frame.v1.corr(frame.v2) < 0.5
    assert asked(prepared(frame)) == ["leak:v2"]


def test_a_time_to_another_event_need_not_be_shorter_with_it():
    frame = followed(0)[["age", "died"]]
    rng = np.random.default_rng(0)
    frame = frame.assign(rejection=rng.integers(0, 2, 500), time_to_rejection=rng.gamma(3, 100, 500).round())
    assert set(asked(prepared(frame))) == {"leak:rejection", "leak:time_to_rejection"}


def test_a_short_scale_is_a_time_only_if_follow_up_was_as_short():
    rng = np.random.default_rng(0)
    died = rng.random(600) < 0.3
    frame = pd.DataFrame({"v1": np.where(died, rng.geometric(0.25, 600).clip(max=12), 12), "died": died})
    scale = frame.v1.where(died, rng.integers(1, 16, 600))
    assert (asked(prepared(frame)), asked(prepared(frame.assign(v1=scale)))) == (["leak:v1"], [])


def test_two_visits_may_be_alike_but_not_all():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.repeat(range(100), 4), "crp": rng.integers(1, 90, 400)})
    frame["died"] = rng.integers(0, 2, 400)
    assert frame.duplicated().any()
    assert asked(prepared(frame, patient="id")) == []
    assert asked(prepared(pd.concat([frame, frame]), patient="id")) == ["duplicates"]


def test_a_few_repeated_identifiers_stay_together_unasked():
    frame = clean_frame()
    frame.loc[:1, "id"] = frame.id[2]
    assert (asked(prepared(frame)), prepared(frame).cohort.patients) == ([], 148)
    assert prepared(frame, answers={"repeats:id": "different"}).cohort.patients == 150


def test_a_field_that_is_filled_only_after_a_rare_event():
    rng = np.random.default_rng(0)
    failed = np.arange(100) < 12
    frame = pd.DataFrame(
        {"age": rng.normal(60, 9, 100), "v1": np.where(failed, rng.normal(40, 5, 100), np.nan)}
    )
    assert asked(prepared(frame.assign(died=failed))) == ["leak:v1"]


def test_years_of_schooling_are_no_follow_up():
    rng = np.random.default_rng(0)
    died = rng.random(800) < 0.3
    assert (
        asked(
            prepared(
                pd.DataFrame({"school_years": rng.normal(12 - 2 * died, 3).round().clip(1), "died": died})
            )
        )
        == []
    )


@pytest.mark.parametrize("seed", range(3))
def test_scales_that_are_lower_with_the_event_are_no_follow_up(seed):
    rng = np.random.default_rng(seed)
    died = rng.random(800) < 0.3
    coma, pump = (
        rng.normal(14 - 6 * died, 3.5).round().clip(3, 15),
        rng.normal(52 - 18 * died, 14).round().clip(10),
    )
    frame = pd.DataFrame(
        {"v1": coma, "v2": pump, "egfr": rng.normal(70 - 30 * died, 25).round().clip(2), "died": died}
    )
    assert asked(prepared(frame)) == []


def test_the_number_of_a_visit_is_no_leak():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.repeat(range(400), 10), "visit": np.tile(range(10), 400)})
    assert asked(prepared(frame.assign(died=rng.random(4000) < 0.1), patient="id")) == []


def test_the_time_of_a_visit_is_no_follow_up():
    rng, visit = np.random.default_rng(0), np.tile(range(6), 200)
    frame = pd.DataFrame({"id": np.repeat(range(200), 6), "crp": rng.normal(30, 5, 1200)})
    frame["time"] = visit * rng.uniform(1.8, 2.2, 1200)
    frame["infected"] = rng.random(1200) < 0.7 * 0.4**visit
    choices = {"outcome": "infected", "patient": "id"}
    assert asked(prepared(frame, **choices)) == []
    # Each episode's own end rises through a patient's rows too, but on no schedule.
    gaps = rng.exponential(np.where(frame.infected, 1, 10))
    ends = pd.Series(gaps).groupby(frame.id).cumsum()
    assert asked(prepared(frame.assign(time=ends), **choices)) == ["leak:time"]


def test_the_details_of_a_later_event():
    rng = np.random.default_rng(0)
    died = rng.random(600) < 0.3
    days = rng.uniform(10, 900, 600).round()
    graft = rng.random(600) < 0.6
    frame = pd.DataFrame({"died": died, "days": days, "graft": graft, "age": rng.normal(50, 9, 600)})
    frame["time_to_graft"] = np.where(graft, (days * rng.random(600)).round(), np.nan)
    score, in_time = rng.normal(5, 1, 600), {"time": "days", "horizon": 365}
    assert "leak:v1" in asked(prepared(frame.assign(v1=np.where(graft, score, np.nan)), **in_time))
    assert "leak:v1" not in asked(prepared(frame.assign(v1=np.where(graft[::-1], score, np.nan)), **in_time))


def test_a_leak_is_asked_about_though_unseen_leaks_predict_as_well():
    assert {"leak:mi", "leak:t_cvd"} <= set(asked(prepared("fit_singular.csv", outcome="cvd")))


def test_the_remedy_for_a_missing_time_can_be_typed_as_it_is_shown():
    frame = followed(0)[["age", "died", "days"]]
    frame.loc[0, "days"] = np.nan
    with pytest.raises(InputError, match="inclusion criterion “days is recorded”"):
        prepared(frame, **IN_TIME)
    assert len(prepared(frame, filters=(parse_filter("days is recorded"),), **IN_TIME).cohort) == 499


@pytest.mark.parametrize("seed", range(3))
def test_the_year_of_exit_is_found_beside_few_years_of_entry(seed):
    frame = followed(seed)
    entered = 2011 + frame.index % 3
    frame = frame[["age", "albumin", "died"]].assign(a=entered, b=(entered + frame.days / 365.25) // 1)
    assert asked(prepared(frame)) == ["leak:b"]
    assert asked(prepared(frame.assign(b=frame.a - frame.age))) == []  # the year of birth


@pytest.mark.parametrize("times", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_events_that_were_added_again_among_yes_no_columns(seed, times):
    frame = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (300, 11))).add_prefix("sign")
    frame = frame.rename(columns={"sign0": "died"})
    assert asked(prepared(frame)) == []
    assert asked(prepared(pd.concat([frame, *[frame[frame.died == 1]] * (times - 1)]))) == ["duplicates"]


def test_a_yes_no_column_that_all_but_repeats_the_outcome():
    frame = followed(0)[["age", "died"]]
    assert asked(prepared(frame.assign(v1=frame.died ^ (frame.index % 14 == 0)))) == ["leak:v1"]
    assert asked(prepared(frame.assign(v1=frame.died ^ (frame.index % 6 == 0)))) == []


@pytest.mark.parametrize(
    ("outcome", "other", "queried"),
    [
        ("sbp", "dbp", True),
        ("Systolic BP", "Diastolic BP", True),
        ("iop_left", "iop_right", True),
        ("y2", "y3", True),
        ("y2", "y1", False),
        ("weight", "height", False),
    ],
)
def test_what_one_examination_gives_together_with_the_outcome(outcome, other, queried):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(90, 9, (300, 1)) + rng.normal(0, 5, (300, 3)), columns=[outcome, other, "marker"]
    )
    assert asked(prepared(frame, outcome=outcome)) == [f"leak:{other}"] * queried
    assert asked(prepared(frame.assign(**{other: rng.normal(90, 9, 300)}), outcome=outcome)) == []


def test_a_predicted_chance_of_survival_is_no_follow_up():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0, 0.99, 800).round(3)
    assert asked(prepared(pd.DataFrame({"surv6m": chance, "died": rng.random(800) > chance}))) == []


def test_patients_with_no_symptom_or_with_all_are_no_copies():
    rng = np.random.default_rng(0)
    chance = rng.choice([0, 0.5, 1], (400, 1), p=[0.25, 0.5, 0.25])
    frame = pd.DataFrame(rng.random((400, 18)) < chance).add_prefix("item")
    frame["died"] = rng.random(400) < 0.1 + 0.8 * chance[:, 0]
    assert "duplicates" not in asked(prepared(frame))
    assert "duplicates" in asked(prepared(pd.concat([frame, frame[:100]])))


@pytest.mark.parametrize(
    ("first", "second", "queried"),
    [
        ("nihss_admission", "nihss_discharge", True),
        ("Preop creatinine", "Postop creatinine", True),
        ("nihss_0h", "nihss_24h", True),
        ("crp_day0", "crp_day7", True),
        ("Score at baseline", "Score 6 months", True),
        ("visits_6m", "visits_12m", False),
    ],
)
def test_a_later_measurement_that_predicts_better_than_its_baseline(first, second, queried):
    rng, died = np.random.default_rng(0), np.arange(600) % 2
    weak, strong = (rng.normal(20 + shift * died, 3).round(1) for shift in (1, 4))
    frame = pd.DataFrame({first: weak, second: strong, "died": died})
    assert asked(prepared(frame)) == [f"leak:{second}"] * queried
    assert asked(prepared(frame.assign(**{first: strong, second: weak}))) == []


def test_the_start_of_a_spell_is_no_follow_up():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.repeat(range(300), 2), "relapsed": np.tile([1, 0], 300)})
    frame["stop_time"] = pd.Series(rng.uniform(1, 200, 600).round()).groupby(frame.id).cumsum()
    frame["start_time"] = frame.groupby("id").stop_time.shift(fill_value=0)
    choices = {"outcome": "relapsed", "patient": "id"}
    assert asked(prepared(frame, **choices)) == ["leak:stop_time"]
    assert "leak:start_time" in asked(prepared(frame.assign(start_time=frame.start_time * 0.9), **choices))


@pytest.mark.parametrize("cutoff", [None, Cutoff(">=", 7)])
def test_the_items_of_a_total_are_leaks(cutoff):
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.integers(0, 3, (300, 6)), columns=list("abcdef"))
    frame = items.assign(age=rng.normal(60, 9, 300), score=items.sum(axis=1))
    choices = {"outcome": "score", "cutoff": cutoff, "kind": None if cutoff else "continuous"}
    frame.loc[:1, "score"] += 3  # added up wrongly
    assert set(asked(prepared(frame, **choices))) == {f"leak:{name}" for name in items}
    assert asked(prepared(frame.assign(score=frame.score + rng.integers(-2, 3, 300)), **choices)) == []


def test_a_second_leak_does_not_excuse_the_first():
    rng, died = np.random.default_rng(0), np.arange(2000) % 2
    # Groups that lie d apart give an AUC of Φ(d / √2): 0.94 for 2.15, and 0.97 for 2.7.
    frame = pd.DataFrame({"a": rng.normal(50 + 2.15 * died), "b": rng.normal(50 + 2.7 * died), "died": died})
    assert "leak:b" in asked(prepared(frame))


def test_a_treatment_that_is_given_only_beyond_the_cut_off():
    rng = np.random.default_rng(0)
    level = rng.normal(6.2, 0.8, 800).round(1)
    frame = pd.DataFrame({"level": level, "treated": (level >= 6.5) & (rng.random(800) < 0.5)})
    assert asked(prepared(frame, outcome="level", cutoff=Cutoff(">=", 6.5))) == ["leak:treated"]


def test_the_floor_of_a_long_scale_may_fix_the_outcome():
    rng, died = np.random.default_rng(0), np.arange(800) % 4 == 0
    scale = np.where(died & (rng.random(800) < 0.6), 3, rng.integers(4, 16, 800))
    assert asked(prepared(pd.DataFrame({"v1": scale, "died": died}))) == ["leak:v1"]


def test_many_pairs_of_noise_before_and_after_raise_no_question():
    rng = np.random.default_rng(0)
    names = [f"g{number}_{visit}" for number in range(500) for visit in ("pre", "post")]
    frame = pd.DataFrame(rng.normal(50, 5, (200, 1000)), columns=names)
    assert asked(prepared(frame.assign(died=rng.integers(0, 2, 200)))) == []


def test_age_at_exit_in_whole_years_after_a_short_follow_up():
    rng = np.random.default_rng(0)
    age, days = rng.normal(62, 9, 230), np.ceil(rng.exponential(250, 230).clip(max=700))
    frame = pd.DataFrame({"v1": age // 1, "v2": (age + days / 365) // 1, "days": days, "died": days < 500})
    assert asked(prepared(frame, time="days", horizon=365)) == ["leak:v2"]


def test_one_mistyped_number_does_not_hide_renumbered_copies():
    frame = clean_frame().drop(columns="patient_id", errors="ignore")
    frame = pd.concat([frame, frame[frame.died == "Yes"]]).assign(study_id=np.arange(1000, 1195))
    frame.iloc[5, -1] = 1004
    assert "duplicates" in asked(prepared(frame))
    assert len(prepared(frame, answers={"duplicates": "drop"}).cohort) == 150


def test_copies_from_exports_that_overlap():
    frame = clean_frame()
    both = pd.concat([frame.assign(source_file="jan.xlsx"), frame[:60].assign(source_file="feb.xlsx")])
    assert asked(prepared(both)) == ["duplicates"]
    assert len(prepared(both, answers={"duplicates": "drop"}).cohort) == 150
