import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from foldwise_gui.data_tab.loaded import CRITERIA
from tests.gui.data_tab.driving import (
    FILES,
    add_external,
    answer,
    enter,
    go_to,
    open_file,
    predictors,
    press,
    rest,
    switch,
)
from tests.gui.fixtures import click, click_row, pick

CLEAN = pd.read_csv(FILES / "clean.csv")


def said(pane):
    return " ".join(label.text() for label in pane.findChildren(QLabel) if label.isVisible())


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("trap_leak.csv", ["followup_days"]),
        ("trap_separation.csv", ["lactate"]),
        ("trap_999.csv", ["age", "ferritin"]),
        ("trap_none_is_a_level.csv", ["region"]),
        ("trap_repeated_patients.csv", ["id"]),
        ("lab_limits_thousands.csv", ["ferritin"]),
        ("redcap_raw.csv", ["stage"]),
    ],
)
def test_a_trap_is_asked_about_before_the_run(qtbot, window, pick_file, name, columns):
    checks = open_file(qtbot, window, pick_file, name).checks
    assert [id.partition(":")[2] for id in checks.questions] == columns
    for id in list(checks.questions):
        assert not window.compare_bar.button.isEnabled()
        assert not checks.all_clear.isVisible()
        answer(qtbot, window, id, next(iter(checks.questions[id].buttons)))
    assert window.compare_bar.button.isEnabled()


@pytest.mark.parametrize(
    ("name", "words", "may_run"),
    [
        ("trap_three_events.csv", "too few events", False),
        ("trap_single_category.csv", "Unità Mobile", True),
        ("trap_noise_wide.csv", "far more predictors", True),
    ],
)
def test_a_trap_is_spoken_of(qtbot, window, pick_file, name, words, may_run):
    assert words in said(open_file(qtbot, window, pick_file, name).checks)
    assert window.compare_bar.button.isEnabled() == may_run


def test_an_answer_can_be_changed(qtbot, window, pick_file):
    checks = open_file(qtbot, window, pick_file, "trap_999.csv").checks
    for id in ("code999:age", "code999:ferritin"):
        answer(qtbot, window, id, "missing")
    assert np.nanmax(window.session.check.plan.cohort.x[:, 0]) == 92
    click(qtbot, checks.answered.button)
    qtbot.wait(1)
    pick(qtbot, checks.answers["code999:age"], "It is a true value")
    rest(qtbot, window)
    assert np.nanmax(window.session.check.plan.cohort.x[:, 0]) == 999
    press(qtbot, window, checks.ask_again)
    assert len(checks.questions) == 2


def test_a_leak_that_is_switched_back_on_is_asked_about_again(qtbot, window, pick_file):
    checks = open_file(qtbot, window, pick_file, "trap_leak.csv").checks
    answer(qtbot, window, "leak:followup_days", "exclude")
    assert "followup_days" not in predictors(window)
    switch(qtbot, window, "followup_days")
    assert list(checks.questions) == ["leak:followup_days"]


def test_many_questions_of_one_kind_take_one_answer(qtbot, window, pick_file, tmp_path):
    rng, table = np.random.default_rng(1), CLEAN.copy()
    for at in range(6):
        table[f"lab{at}"] = np.where(rng.random(150) < 0.06, "<30", rng.normal(50, 5, 150).round(1))
    table.to_csv(tmp_path / "labs.csv", index=False)
    checks = open_file(qtbot, window, pick_file, tmp_path / "labs.csv").checks
    assert "3 more" in checks.waiting.text()
    click(qtbot, checks.questions["limit:lab0"].for_all)
    answer(qtbot, window, "limit:lab0", "missing")
    assert window.session.study.data.answers == {f"limit:lab{at}": "missing" for at in range(6)}


def test_criteria_are_counted_and_removed(qtbot, window, pick_file):
    page = open_file(qtbot, window, pick_file, "clean.csv")
    criteria = go_to(qtbot, window, CRITERIA)
    enter(qtbot, window, criteria.value, "old")
    assert "Write a number" in criteria.problem.label.text()
    enter(qtbot, window, criteria.value, "50")
    pick(qtbot, criteria.column, "sex")
    click_row(qtbot, criteria.levels.list, "Female")
    press(qtbot, window, criteria.add)
    older, women = CLEAN.age >= 50, CLEAN.sex == "Female"
    both = (older & women).sum()
    assert [row[2].value for row in criteria.flow.view.table.rows] == [150, older.sum(), both, both]
    press(qtbot, window, criteria.removers[0])
    assert " of 84 " in page.outcome.sentence.text()


def test_external_columns_are_matched_and_compared(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "clean.csv")
    external = add_external(qtbot, window, pick_file, "external_reordered.csv")
    assert {name: found.lower() for name, found in external.matches.pairs} == {
        name: name for name in ("age", "sex", "ferritin", "stage", "centre", "died")
    }
    click_row(qtbot, external.view, "stage")
    rest(qtbot, window)
    assert external.figure.view.figure.title == "stage"
    assert [mark.label for mark in external.figure.view.figure.marks] == ["Development", "External"]


def test_an_external_column_can_be_matched_by_hand(qtbot, window, pick_file, tmp_path):
    further = pd.read_csv(FILES / "external_clean.csv").rename(columns={"age": "years", "died": "exitus"})
    further.to_csv(tmp_path / "renamed.csv", index=False)
    checks = open_file(qtbot, window, pick_file, "clean.csv").checks
    external = add_external(qtbot, window, pick_file, tmp_path / "renamed.csv")
    assert "died" in checks.refusal.label.text()
    for name, match in (("died", "exitus"), ("age", "years")):
        assert not window.compare_bar.button.isEnabled()
        click_row(qtbot, external.view, name)
        pick(qtbot, external.match, match)
        rest(qtbot, window)
    assert window.session.check.plan.external.x[:, 0].tolist() == further.years.tolist()


def test_an_answer_about_units_goes_with_its_file(qtbot, window, pick_file):
    checks = open_file(qtbot, window, pick_file, "clean.csv").checks
    external = add_external(qtbot, window, pick_file, "external_other_units.csv")
    assert "1,000 times smaller" in said(checks)
    answer(qtbot, window, "units:ferritin", "x1000")
    assert window.compare_bar.button.isEnabled()
    press(qtbot, window, external.remove)
    assert window.session.study.data.answers == {}
    assert external.add.isVisible()
