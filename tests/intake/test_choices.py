from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from foldwise.choices import ColumnChoices, Cutoff, DataChoices, Filter
from foldwise.data import table_from_text
from foldwise.errors import InputError
from foldwise.intake import column_roles, grouping, guess_outcome, parse_filter, prepare, review
from tests.data.tables import asked, clean_frame, names, prepared, said, sample, values

FRAME = clean_frame()


def test_choices_survive_json():
    choices = DataChoices(
        "died",
        cutoff=Cutoff("<", 2.5),
        columns={"stage": ColumnChoices("ordered", ("9",), {"IV": "III"}, ("II",), "Stadium")},
        filters=(Filter("age", ">=", ("18",)),),
        answers={"leak:a": "keep"},
    )
    assert msgspec.json.decode(msgspec.json.encode(choices), type=DataChoices) == choices


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("age >= 50", FRAME.age >= 50),
        ("SEX = male", FRAME.sex == "Male"),
        ("stage is not I,II", FRAME.stage.isin(["III", "IV"])),
        ("stage>I", FRAME.stage != "I"),
        ("ferritin present", FRAME.ferritin.notna()),
        ("ferritin != 0.5", FRAME.ferritin > 0.5),
        ("admitted < 2023-06-01", FRAME.admitted < "2023-06-01"),
    ],
)
def test_filters(text, kept):
    result = prepared("clean.csv", filters=(parse_filter(text),))
    assert result.cohort.rows.tolist() == FRAME.index[kept].tolist()
    assert [(step.rows, step.removed) for step in result.flow] == [
        (150, 0),
        (kept.sum(), (~kept).sum()),
        (kept.sum(), 0),
    ]


def test_levels_can_be_merged_reordered_and_made_missing():
    stage = ColumnChoices(
        merge={"III": "Late", "IV": "Late"}, order=("Late",), missing=("I",), type="category"
    )
    cohort = prepared("clean.csv", columns={"Stage": stage}).cohort
    assert (cohort.predictors[-1].levels, cohort.predictors[-1].ordered) == (("Late", "II"), False)
    np.testing.assert_array_equal(values(cohort, "stage"), FRAME.stage.map({"II": 1, "III": 0, "IV": 0}))


@pytest.mark.parametrize("name", ["clean.csv", "spss.sav"])
def test_a_category_can_become_a_number(name):
    cohort = prepared(name, columns={"stage": ColumnChoices("number")}).cohort
    np.testing.assert_array_equal(
        values(cohort, "stage"), FRAME.stage.map({"I": 1, "II": 2, "III": 3, "IV": 4})
    )


def test_chosen_missing_codes_settle_the_question():
    result = prepared(
        "trap_999.csv",
        columns={"age": ColumnChoices(missing=("999",)), "ferritin": ColumnChoices(missing=())},
    )
    assert (asked(result), np.isnan(result.cohort.x).sum()) == ([], 6)


def test_an_outcome_from_a_cut_off_or_from_several_levels():
    cut = prepared("clean.csv", outcome="ferritin", cutoff=Cutoff(">=", 300)).cohort
    assert (cut.target.label, cut.y.tolist()) == ("ferritin ≥ 300", (FRAME.ferritin.dropna() >= 300).tolist())
    late = prepared("clean.csv", "external_clean.csv", outcome="stage", event=("iv", "III"))
    assert (late.sentence, late.external.y.sum()) == (
        "stage = III or IV, 51 of 150 (34%)",
        clean_frame("external_clean.csv").stage.isin(["III", "IV"]).sum(),
    )


def test_special_columns_are_not_predictors():
    frame = FRAME.assign(part=FRAME.id % 3)
    result = prepared(
        frame, centre="centre", date="admitted", fold_column="part", scores=("Ferritin",), prevalence=0.1
    )
    cohort, kept = result.cohort, frame[frame.ferritin.notna()]
    assert (names(cohort), cohort.target.prevalence) == (["age", "sex", "stage"], 0.1)
    assert "12 rows without ferritin" in said(result)
    assert [cohort.centre_names[at] for at in cohort.centre] == kept.centre.tolist()
    assert (cohort.fold.tolist(), cohort.scores["ferritin"].tolist()) == (
        kept.part.tolist(),
        kept.ferritin.tolist(),
    )
    assert cohort.date.tolist() == (pd.to_datetime(kept.admitted) - pd.Timestamp("1970")).dt.days.tolist()


def test_use_switches():
    assert names(prepared("clean.csv", include=("admitted",), exclude=("AGE", "centre", "sex")).cohort) == [
        "admitted",
        "ferritin",
        "stage",
    ]
    assert names(prepared("clean.csv", predictors=(), scores=("age",)).cohort) == []


@pytest.mark.parametrize(
    ("source", "choices", "message"),
    [
        (FRAME, {"outcome": ""}, "No outcome is chosen"),
        (FRAME, {"outcome": "dide"}, "Did you mean “died”"),
        (FRAME, {"exclude": ("feritin",)}, "Did you mean “ferritin”"),
        (FRAME, {"outcome": "admitted"}, "holds dates"),
        (FRAME, {"event": ("Maybe",)}, "died is never “Maybe”"),
        (FRAME, {"event": ("Yes", "No")}, "Every value"),
        (FRAME, {"predictors": ("died", "age")}, "died is the outcome"),
        (FRAME, {"predictors": ()}, "No column is left"),
        (FRAME, {"kind": "continuous"}, "not numbers"),
        (FRAME, {"kind": "ranked"}, "not a kind of outcome"),
        (FRAME, {"horizon": 30}, "has no horizon"),
        (FRAME, {"prevalence": 5}, "between 0 and 1"),
        (FRAME, {"scores": ("centre",)}, "must hold numbers"),
        (FRAME, {"filters": (Filter("age", ">", ("200",)),)}, "No rows"),
        (FRAME, {"filters": (Filter("sex", "is", ("Mal",)),)}, "sex is never “Mal”"),
        (FRAME, {"filters": (Filter("admitted", "<", ("01/02/2022",)),)}, "as 2024-12-31"),
        (FRAME, {"answers": {"leak:aeg": "exclude"}}, "no question leak:aeg"),
        ("trap_leak.csv", {"answers": {"leak:followup_days": "yes"}}, "Choose exclude or keep"),
        (
            "trap_repeated_patients.csv",
            {"patient": "id", "fold_column": "visit"},
            "one patient in different folds",
        ),
        (FRAME.assign(died="No"), {}, "never varies"),
        (FRAME.assign(died=np.nan), {}, "without an outcome"),
        (FRAME.assign(died=["Moved", *FRAME.died[1:]]), {}, "Only 1 patient has died = Moved"),
    ],
)
def test_refusals(source, choices, message):
    with pytest.raises(InputError, match=message):
        prepared(source, **choices)


def test_a_review_drops_stale_answers_and_outlives_a_refusal():
    table, answers = sample("trap_leak.csv"), {"leak:followup_days": "exclude"}
    result = review(table, DataChoices("died", answers=answers | {"leak:gone": "keep"}))
    assert (result.choices.answers, [each.choice for each in result.answered]) == (answers, ["exclude"])
    refused = review(table, DataChoices("died", exclude=table.names[:-2], answers=answers))
    assert (refused.prepared, len(refused.columns), len(refused.answered)) == (None, 9, 1)
    assert "No column is left" in refused.refusal


def test_answering_every_question_at_once_is_enough():
    """Leaving out the leak makes the question about its absence lapse."""
    first = prepared("trap_leak.csv", "external_clean.csv")
    assert asked(first) == ["leak:followup_days", "absent:followup_days"]
    assert (
        asked(prepared("trap_leak.csv", "external_clean.csv", answers=dict.fromkeys(asked(first), "exclude")))
        == []
    )


def test_roles_need_no_outcome():
    table = sample("clean.csv")
    off = {role.name: role.reason for role in column_roles(table, DataChoices()) if role.role == "unused"}
    assert (off, guess_outcome(table)) == (
        {"id": "It is an identifier.", "admitted": "It holds dates."},
        "died",
    )


def test_ambiguous_cells_are_asked_about_only_when_used():
    rows = (f"{row % 2};{1 + row % 7},{row % 9}25;0{1 + row % 9}/02/2024" for row in range(40))
    table, choices = (
        table_from_text("\n".join(["died;dose;seen", *rows])),
        DataChoices("died", answers={"reading:dose": "comma"}),
    )
    assert asked(prepare(table, DataChoices("died"))) == ["reading:dose"]
    assert values(prepare(table, choices).cohort, "dose")[0] == 1.025
    assert asked(prepare(table, replace(choices, date="seen"))) == ["reading:seen"]


def test_subgroups():
    result = prepared("clean.csv", "external_clean.csv")
    index, labels = grouping(result, "ferritin")
    low, high = (float(labels[at].split()[-1]) for at in (0, 2))
    wanted = pd.cut(FRAME.ferritin, [-np.inf, low, high, np.inf], labels=False).fillna(3)
    assert (index.tolist(), labels[3]) == (wanted.tolist(), "Not recorded")
    assert np.ptp(np.bincount(index)[:3]) < 5
    index, labels = grouping(result, "admitted", external=True)
    assert [labels[at] for at in index] == clean_frame("external_clean.csv").admitted.str[:4].tolist()


def test_naming_one_missing_code_leaves_the_others_in_doubt():
    columns = {"age": ColumnChoices(missing=("888",))}
    assert "code999:age" in asked(prepared("trap_999.csv", columns=columns))
    answered = prepared("trap_999.csv", columns=columns, answers={"code999:age": "missing"})
    assert np.isnan(values(answered.cohort, "age")).sum() == 6


def test_naming_one_missing_level_leaves_the_usual_ones_missing_unless_they_are_listed():
    frame = FRAME.assign(sex=["Refused", "n/a", *FRAME.sex[2:]])
    for order, gaps in (((), 2), (("n/a",), 1)):
        result = prepared(frame, columns={"sex": ColumnChoices(missing=("Refused",), order=order)})
        assert np.isnan(values(result.cohort, "sex")).sum() == gaps


def test_patients_lost_to_follow_up_do_not_silently_count_as_survivors():
    frame = FRAME.assign(died=FRAME.died.mask(FRAME.index < 8, "Lost to follow-up"))
    assert asked(prepared(frame, event=("Yes",))) == ["unknown:Lost to follow-up"]
    assert len(prepared(frame, answers={"unknown:Lost to follow-up": "missing"}).cohort) == 142
    kept = prepared(frame, event=("Yes",), answers={"unknown:Lost to follow-up": "keep"})
    assert "“Lost to follow-up” and “No” all count as no event" in said(kept)


@pytest.mark.parametrize(
    ("other", "event", "obvious"),
    [
        ("Discharged", "Died", True),
        ("lebend", "verstorben", True),
        ("nie", "tak", True),
        ("нет", "да", True),
        ("Disease", "Severe disease", False),
        ("1", "2", False),
    ],
)
def test_the_event_is_asked_for_only_if_it_is_not_obvious(other, event, obvious):
    result = prepared(FRAME.assign(died=FRAME.died.map({"No": other, "Yes": event})))
    assert asked(result) == ["event:died"] * (not obvious)
    assert result.events == 45 or not obvious
