import pandas as pd
import pytest

from foldwise_gui.data_tab.loaded import FIRST_LOOK
from tests.gui.data_tab.driving import FILES, enter, go_to, open_file, predictors, press, rest
from tests.gui.fixtures import click, click_row, pick

CLEAN = pd.read_csv(FILES / "clean.csv")


def choose(qtbot, window, choice, text):
    pick(qtbot, choice, text)
    rest(qtbot, window)


@pytest.fixture
def outcome(qtbot, window, pick_file):
    outcome = open_file(qtbot, window, pick_file, "clean.csv").outcome
    click(qtbot, outcome.more.button)
    return outcome


def test_the_event_can_be_switched(qtbot, window, outcome):
    choose(qtbot, window, outcome.event_choice, "No")
    assert outcome.sentence.text() == "died = No, 105 of 150 (70%)"
    choose(qtbot, window, outcome.column, "stage")
    assert window.session.check.prepared.cohort.target.kind == "ordinal"
    assert not outcome.event_choice.isVisible()


def test_several_levels_make_one_event(qtbot, window, outcome):
    choose(qtbot, window, outcome.column, "stage")
    for level in ("III", "IV"):
        click_row(qtbot, outcome.definition.ticks.list, level)
        rest(qtbot, window)
    assert outcome.sentence.text() == "stage = III or IV, 51 of 150 (34%)"
    choose(qtbot, window, outcome.definition.kind, "One of several")
    assert outcome.definition.ticks.ticked == ()
    assert "I in 44" in outcome.sentence.text()


def test_a_cut_off_makes_yes_or_no(qtbot, window, outcome):
    choose(qtbot, window, outcome.column, "age")
    assert "mean 62" in outcome.sentence.text()
    enter(qtbot, window, outcome.definition.cutoff, "64,5")
    assert f"age ≥ 64.5, {(CLEAN.age >= 64.5).sum()} of 150" in outcome.sentence.text()
    choose(qtbot, window, outcome.definition.test, "<")
    assert f"age < 64.5, {(CLEAN.age < 64.5).sum()} of 150" in outcome.sentence.text()
    enter(qtbot, window, outcome.definition.cutoff, "")
    assert "mean 62" in outcome.sentence.text()


def test_prevalence_is_a_percentage_and_nonsense_is_not_taken(qtbot, window, outcome):
    definition = outcome.definition
    enter(qtbot, window, definition.prevalence, "5%")
    for text in ("150", "some", "1,500"):
        enter(qtbot, window, definition.prevalence, text)
        assert text in definition.problem.label.text()
        assert definition.prevalence.text() == "5"
        assert window.session.check.prepared.cohort.target.prevalence == 0.05


def test_follow_up_time_is_suggested(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "trap_leak.csv")
    press(qtbot, window, page.outcome.suggestions[0])
    assert "followup_days" not in predictors(window)
    assert page.curve.card.view.figure.title == "Kaplan-Meier curve"
    assert page.curve.card.isVisible()
    enter(qtbot, window, page.outcome.definition.horizon, "9000")
    assert "to the horizon" in page.checks.refusal.label.text()
    assert not page.curve.card.isVisible()
    enter(qtbot, window, page.outcome.definition.horizon, "60")
    assert window.session.check.plan.cohort.target.horizon == 60
    choose(qtbot, window, page.outcome.definition.time, "None")
    assert list(page.checks.questions) == ["leak:followup_days"]


def test_an_event_that_is_not_obvious_is_never_shown_as_settled(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "clean.csv", confirm=False)
    choose(qtbot, window, page.outcome.column, "sex")
    assert not page.outcome.sentence.isVisible()
    press(qtbot, window, page.checks.questions["event:sex"].buttons["Female"])
    assert page.outcome.sentence.text() == "sex = Female, 84 of 150 (56%)"
    assert page.outcome.event_choice.currentText() == "Female"


def test_the_header_names_no_event_before_the_user_has(qtbot, window, outcome):
    assert window.subject.text().endswith("predicting died = Yes")
    choose(qtbot, window, outcome.column, "sex")
    assert window.subject.text() == "clean.csv"


def test_the_first_look_follows_the_outcome(qtbot, window, outcome):
    look = go_to(qtbot, window, FIRST_LOOK)
    assert "died = Yes (n = 45)" in look.patients.view.table.header
    assert [name for _, name in look.missing.view.figure.y.ticks] == ["ferritin (8%)"]
    choose(qtbot, window, outcome.column, "stage")
    assert any(str(each).startswith("III to IV (n = ") for each in look.patients.view.table.header)


def test_what_is_typed_counts_without_return(qtbot, window, outcome):
    click(qtbot, outcome.definition.prevalence)
    qtbot.keyClicks(outcome.definition.prevalence, "12")
    click(qtbot, window.compare_bar.button)
    qtbot.waitUntil(lambda: window.session.run is not None)
    assert window.session.run.inputs.study.data.prevalence == 0.12


def test_a_count_keeps_its_kind_when_it_gets_an_exposure(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "../reference/synthetic/data/ordered_development.csv")
    click(qtbot, page.outcome.more.button)
    choose(qtbot, window, page.outcome.definition.time, "years")
    assert window.session.check.prepared.cohort.target.label == "visits per year"


def test_a_time_to_an_event_keeps_its_kind_while_the_rest_is_filled_in(qtbot, window, outcome):
    definition = outcome.definition
    choose(qtbot, window, outcome.column, "stage")
    choose(qtbot, window, definition.kind, "Time to an event")
    click_row(qtbot, definition.ticks.list, "IV")
    rest(qtbot, window)
    assert definition.kind.currentText() == "Time to an event"
    choose(qtbot, window, definition.time, "age")
    assert definition.kind.currentText() == "Time to an event"


def test_sex_is_not_said_to_look_like_the_outcome(qtbot, window, pick_file, tmp_path):
    CLEAN[["age", "stage", "sex"]].to_csv(path := tmp_path / "patients.csv", index=False)
    outcome = open_file(qtbot, window, pick_file, path, confirm=False).outcome
    assert outcome.hint.text().startswith("Choose the column")
