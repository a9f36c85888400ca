import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from foldwise_gui.data_tab.column_list import MISSING, ROLE
from foldwise_gui.data_tab.loaded import TABLE
from tests.gui.data_tab.driving import (
    FILES,
    add_external,
    answer,
    click_column,
    edit,
    enter,
    go_to,
    open_file,
    predictors,
    press,
    rest,
    select_levels,
    switch,
)
from tests.gui.fixtures import click, pick

USUAL = {"age", "sex", "ferritin", "stage", "centre"}


@pytest.fixture
def columns(qtbot, window, pick_file):
    return open_file(qtbot, window, pick_file, "clean.csv").columns


def predictor(window, name):
    cohort = window.session.check.prepared.cohort
    at = [each.name for each in cohort.predictors].index(name)
    return cohort.predictors[at], cohort.x[:, at]


def test_each_line_says_why_and_how_much_is_missing(qtbot, columns):
    assert "identifier" in columns.model.index(0, ROLE).data()
    qtbot.waitUntil(lambda: columns.model.index(3, MISSING).data() == "12 (8%)")
    assert columns.model.thumbnail(columns.model.lines[2]).counts.sum(axis=1).tolist() == [105, 45]


@pytest.mark.parametrize("name", ["age", "id"])
def test_switching_twice_changes_nothing(qtbot, window, columns, name):
    before = window.session.inputs
    switch(qtbot, window, name)
    assert predictors(window) == USUAL ^ {name}
    switch(qtbot, window, name)
    assert window.session.inputs == before


def test_use_all_leaves_identifiers_off(qtbot, window, columns):
    press(qtbot, window, columns.all_off)
    assert "No column is left" in window.data_tab.loaded.checks.refusal.label.text()
    press(qtbot, window, columns.all_on)
    assert predictors(window) == USUAL


def test_a_search_switches_many_at_once(qtbot, window, pick_file):
    columns = open_file(qtbot, window, pick_file, "trap_noise_wide.csv").columns
    before = predictors(window)
    qtbot.keyClicks(columns.search, "12")
    found = {name for name in before if "12" in name}
    assert {line.name for line in columns.model.lines} == found
    press(qtbot, window, columns.all_off)
    assert predictors(window) == before - found != before


def test_the_keyboard_switches_a_selection(qtbot, window, columns):
    click_column(qtbot, window, "age")
    qtbot.keyClick(columns.view, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(columns.view, Qt.Key.Key_Space)
    rest(qtbot, window)
    assert predictors(window) == USUAL - {"age", "sex"}


def test_switches_work_on_a_study_that_names_its_predictors(qtbot, window, columns):
    window.session.choose_data(predictors=("age", "sex"))
    rest(qtbot, window)
    for name in ("sex", "stage"):
        switch(qtbot, window, name)
    assert predictors(window) == {"age", "stage"}


def test_roles_are_given_and_taken_back(qtbot, window, columns):
    before = window.session.inputs
    for name, role in (("centre", "Centre"), ("admitted", "Date"), ("id", "Patient"), ("age", "Existing")):
        editor = edit(qtbot, window, name)
        pick(qtbot, editor.role, role)
        press(qtbot, window, editor.apply)
    cohort = window.session.check.prepared.cohort
    assert (len(cohort.centre_names), len(cohort.date), list(cohort.scores)) == (4, 150, ["age"])
    assert window.session.study.data.patient == "id"
    for name, role in (("centre", "Predictor"), ("admitted", "Not"), ("id", "Not"), ("age", "Predictor")):
        editor = edit(qtbot, window, name)
        pick(qtbot, editor.role, role)
        press(qtbot, window, editor.apply)
    assert window.session.inputs == before


def test_levels_are_merged_ordered_and_marked_missing(qtbot, window, columns):
    editor = edit(qtbot, window, "stage")
    select_levels(qtbot, editor.levels, 2, 3)
    click(qtbot, editor.levels.merge)
    click(qtbot, editor.levels.reference)
    select_levels(qtbot, editor.levels, 1)
    click(qtbot, editor.levels.missing)
    press(qtbot, window, editor.apply)
    stage, values = predictor(window, "stage")
    assert stage.levels == ("III + IV", "II")
    assert ((values == 0).sum(), np.isnan(values).sum()) == (51, 44)
    editor = edit(qtbot, window, "stage")
    select_levels(qtbot, editor.levels, 0)
    click(qtbot, editor.levels.split)
    press(qtbot, window, editor.apply)
    assert predictor(window, "stage")[0].levels == ("III", "IV", "II")


def test_an_editor_left_alone_changes_nothing(qtbot, window, columns):
    before = window.session.inputs
    for name in ("stage", "ferritin", "admitted", "died"):
        press(qtbot, window, edit(qtbot, window, name).apply)
    editor = edit(qtbot, window, "stage")
    pick(qtbot, editor.type, "Category")
    qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert window.session.inputs == before


def test_a_further_missing_code_keeps_the_answered_one(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "trap_999.csv")
    answer(qtbot, window, "code999:age", "missing")
    switch(qtbot, window, "age")
    codes = edit(qtbot, window, "age").codes
    enter(qtbot, window, codes, f"{codes.text()}, 92")
    switch(qtbot, window, "age")
    ages = pd.read_csv(FILES / "trap_999.csv").age
    assert np.isnan(predictor(window, "age")[1]).tolist() == ages.isin([92, 999]).tolist()


def test_external_spellings_can_be_merged_with_the_development_levels(
    qtbot, window, pick_file, columns, tmp_path
):
    further = pd.read_csv(FILES / "external_clean.csv")
    further.assign(sex=further.sex.replace("Male", "Homme").replace("Female", "Woman")).to_csv(
        tmp_path / "x.csv", index=False
    )
    add_external(qtbot, window, pick_file, tmp_path / "x.csv")
    go_to(qtbot, window, TABLE)
    editor = edit(qtbot, window, "sex")
    for pair in ((0, 3), (1, 2)):
        select_levels(qtbot, editor.levels, *pair)
        click(qtbot, editor.levels.merge)
    press(qtbot, window, editor.apply)
    assert predictor(window, "sex")[0].levels == ("Female", "Male")
    assert window.session.check.plan.external.x[:, 3].tolist() == (further.sex == "Male").tolist()
