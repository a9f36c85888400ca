import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

from foldwise.errors import InputError, Unanswered
from foldwise.exhibits import Line
from foldwise.intake import outcome_figure, prepare
from tests.data.tables import asked, clean_frame, prepared

FRAME = clean_frame()
DIED = FRAME.died == "Yes"
TIMED = FRAME.assign(days=np.random.default_rng(0).integers(1, 100, 150))
SURVIVAL = {"time": "days", "horizon": 50}


@pytest.mark.parametrize(
    ("no", "yes"),
    [(0, 1), (False, True), ("N", "Y"), ("Alive", "Dead"), ("nein", "ja"), ("Alive", "Transplanted")],
)
def test_an_obvious_event_is_not_asked_about(no, yes):
    result = prepared(FRAME.assign(died=np.where(DIED, yes, no)))
    assert (asked(result), result.cohort.y.tolist()) == ([], DIED.tolist())


@pytest.mark.parametrize(("no", "yes"), [(2, 1), (1, 2), (0, 2), ("Good", "Poor"), ("F", "M")])
def test_any_other_event_is(no, yes):
    frame = FRAME.assign(died=np.where(DIED, yes, no))
    assert asked(prepared(frame)) == ["event:died"]
    assert prepared(frame, answers={"event:died": str(yes)}).cohort.y.tolist() == DIED.tolist()


def test_the_event_may_be_named_by_its_code():
    assert prepared("spss.sav", event=("0",)).sentence == "Died within 90 days = No, 105 of 150 (70%)"


def test_an_unknown_outcome_is_missing_and_not_a_class():
    result = prepared(FRAME.assign(died=["Unknown", "NA", *FRAME.died[2:]]))
    assert (result.cohort.target.kind, [step.rows for step in result.flow]) == ("binary", [150, 148, 148])


def test_kinds():
    assert prepared(FRAME, outcome="age").sentence == "age, mean 62 (SD 12), from 31 to 92"
    assert prepared(FRAME, outcome="stage").cohort.target.classes == ("I", "II", "III", "IV")
    coded = FRAME.assign(grade=np.arange(150) % 3 + 1)
    assert asked(prepared(coded, outcome="grade")) == ["kind:grade"]
    for kind, first in {"continuous": 1, "multiclass": 0}.items():
        cohort = prepared(coded, outcome="grade", answers={"kind:grade": kind}).cohort
        assert (cohort.target.kind, cohort.y[0]) == (kind, first)


def test_a_question_comes_before_a_refusal_that_may_depend_on_it():
    with pytest.raises(Unanswered, match="event:died"):
        prepared(FRAME.assign(died=["C", *np.where(DIED, "A", "B")[1:]]), kind="binary")


def test_follow_up_time_is_suggested():
    result = prepared("trap_leak.csv")
    (suggestion,) = result.suggestions
    timed = prepare(result.table, suggestion.choices)
    assert (timed.cohort.target.kind, asked(timed), timed.suggestions) == ("survival", [], ())
    wanted = [clean_frame("trap_leak.csv").followup_days, DIED]
    np.testing.assert_allclose(timed.cohort.y.T, wanted, rtol=2e-9)  # day 90 moves a hair past the horizon


def test_follow_up_time_is_suggested_beside_a_status_of_three_values():
    frame = clean_frame("trap_leak.csv")
    status = np.where(DIED, np.where(frame.index % 3, "dead", "transplant"), "alive")
    result = prepared(frame.drop(columns="died").assign(status=status), outcome="status")
    assert result.cohort.target.kind == "multiclass"
    (suggestion,) = result.suggestions
    timed = prepare(result.table, suggestion.choices)
    assert (timed.cohort.target.kind, asked(timed)) == ("survival", ["event:status"])


def test_in_a_column_called_censored_1_is_not_taken_for_the_event():
    frame = TIMED.assign(died=1 - DIED).rename(columns={"died": "censored"})
    assert asked(prepared(frame, outcome="censored", **SURVIVAL)) == ["event:censored"]


@pytest.mark.parametrize(("answer", "status"), [("competing", 2), ("event", 1), ("censored", 0)])
def test_a_third_status(answer, status):
    frame = TIMED.assign(died=np.arange(150) % 3)
    assert asked(prepared(frame, **SURVIVAL)) == ["event:died"]
    assert asked(prepared(frame, event=("1",), **SURVIVAL)) == ["status:2"]
    cohort = prepared(frame, event=("1",), answers={"status:2": answer}, **SURVIVAL).cohort
    assert cohort.y[:3, 1].tolist() == [0, 1, status]


@pytest.mark.parametrize(
    ("days", "horizon", "message"),
    [
        ([-1, *TIMED.days[1:]], 50, "negative in 1 row"),
        ([np.nan, *TIMED.days[1:]], 50, "missing in 1 row"),
        (TIMED.days, 1825, "longest days is 99"),
        (TIMED.days, 0.5, "no events before the horizon"),
        (TIMED.days, 5, "the event by the horizon of 5"),
        (TIMED.days, None, "Give a horizon"),
        (TIMED.admitted, 50, "length of follow-up as numbers"),
    ],
)
def test_times_that_cannot_be_analysed(days, horizon, message):
    with pytest.raises(InputError, match=message):
        prepared(TIMED.assign(days=days), time="days", horizon=horizon)


def first_line(result):
    return next(mark for mark in outcome_figure(result).marks if isinstance(mark, Line))


def test_the_kaplan_meier_curve_agrees_with_statsmodels():
    result, wanted = prepared(TIMED, **SURVIVAL), SurvfuncRight(TIMED.days, DIED)
    curve = first_line(result)
    np.testing.assert_allclose(
        curve.y[np.searchsorted(curve.x, wanted.surv_times, "right") - 1], wanted.surv_prob
    )
    assert f"risk {1 - wanted.surv_prob[wanted.surv_times <= 50][-1]:.0%}" in result.sentence


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_with_competing_events_the_curve_is_the_cumulative_incidence():
    status = np.arange(150) % 3
    result = prepared(TIMED.assign(died=status), event=("1",), answers={"status:2": "competing"}, **SURVIVAL)
    wanted, curve = CumIncidenceRight(TIMED.days, status), first_line(result)
    drawn = wanted.times <= curve.x[-1]  # the axis ends where hardly anyone is left
    assert drawn.mean() > 0.9
    found = curve.y[np.searchsorted(curve.x, wanted.times[drawn], "right") - 1]
    np.testing.assert_allclose(found, wanted.cinc[0][drawn])
