"""New columns, corrections, labels, the grid, updating and undo, by mouse and keyboard."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt

from foldwise.choices import Filter
from foldwise.study import ModelSpec, Validation
from foldwise_gui.data_tab import edits
from foldwise_gui.data_tab.changes import Changes
from foldwise_gui.data_tab.corrections import CorrectionList
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.queried_rows import QueriedRows
from foldwise_gui.widgets.notices import Banner
from tests.gui.data_tab import driving
from tests.gui.data_tab.driving import correct, predictors, press, previewed, rest, shown
from tests.gui.fixtures import click, click_row, pick, settle
from tests.intake.clinic import by_hand, clinic


@pytest.fixture
def page(qtbot, window, pick_file, tmp_path):
    clinic(follow_up=True).to_csv(tmp_path / "clinic.csv", index=False)
    return driving.open_file(qtbot, window, pick_file, tmp_path / "clinic.csv", confirm=False)


def new_column(qtbot, window, recipe):
    click(qtbot, window.data_tab.loaded.columns.new)
    dialog = shown(window, NewColumn)
    click_row(qtbot, dialog.list, recipe)
    previewed(qtbot, dialog)
    return dialog


def values(window, name):
    return window.session.check.review.table.column(name).values


def test_a_formula_is_previewed_while_it_is_typed_and_can_be_edited_and_removed(qtbot, window, page):
    dialog = new_column(qtbot, window, "Formula")
    dialog.recipe.text.selectAll()
    qtbot.keyClicks(dialog.recipe.text, "2 * hieght")
    assert "Did you mean “height”" in previewed(qtbot, dialog) and not dialog.add.isEnabled()
    assert dialog.recipe.text.extraSelections()[0].cursor.selectedText() == "hieght"
    dialog.recipe.text.selectAll()
    qtbot.keyClicks(dialog.recipe.text, "2 * [Weight (kg)]")
    weight = clinic()["Weight (kg)"]
    assert f"to {2 * weight.max():g}, and is missing in {weight.isna().sum()} rows" in previewed(
        qtbot, dialog
    )
    press(qtbot, window, dialog.add)
    click(qtbot, driving.edit(qtbot, window, "New column").edit_formula)
    dialog = shown(window, NewColumn)
    qtbot.keyClicks(dialog.recipe.text, "1 + ")
    previewed(qtbot, dialog)
    press(qtbot, window, dialog.add)
    np.testing.assert_array_equal(values(window, "New column"), 1 + 2 * weight)
    press(qtbot, window, driving.edit(qtbot, window, "New column").remove)
    assert not window.session.inputs.holds_choices


def test_bands_units_and_follow_up_by_click(qtbot, window, page):
    frame = clinic(follow_up=True)
    dialog = new_column(qtbot, window, "Bands of a number")
    pick(qtbot, dialog.recipe.number, "height")
    qtbot.keyClicks(dialog.recipe.cuts, "175, 165")
    previewed(qtbot, dialog)
    press(qtbot, window, dialog.another)
    click_row(qtbot, dialog.list, "Other units")
    previewed(qtbot, dialog)
    pick(qtbot, dialog.recipe.number, "Weight")
    pick(qtbot, dialog.recipe.conversion, "Weight: kg to lb")
    previewed(qtbot, dialog)
    press(qtbot, window, dialog.another)
    assert "“Yes” in" in previewed(qtbot, dialog)  # the next recipe is follow-up, on the likely columns
    press(qtbot, window, dialog.add)
    cohort = window.session.check.prepared.cohort
    assert predictors(window) == {"height band", "Weight (lb)", "sex", "died", "mi"}
    np.testing.assert_array_equal(values(window, "height band"), np.digitize(frame["height"], [165, 175]))
    np.testing.assert_allclose(values(window, "Weight (lb)"), frame["Weight (kg)"] * 2.2046226218)
    assert cohort.target.label == "Event = Yes by 365 days" and cohort.y[:, 1].sum() == frame["death"].count()
    np.testing.assert_allclose(cohort.y[:, 0], (frame["seen"] - frame["admitted"]).dt.days)


def test_a_correction_in_a_sorted_and_searched_grid_reaches_its_own_row(qtbot, window, page):
    rows, frame = page.rows, clinic()
    click(qtbot, rows.enlarge)
    assert not page.columns.isVisible()
    header = rows.view.horizontalHeader()
    for _ in range(2):
        place = QPoint(header.sectionViewportPosition(4) + 12, 8)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    qtbot.keyClicks(rows.search, "h0-1")
    rest(qtbot, window)
    found = frame[frame["mrn"].str.contains("H0-1")].sort_values("height", ascending=False, kind="stable")
    assert [rows.cells.row_at(at) for at in range(rows.cells.rowCount())] == list(found.index)
    assert rows.summary.text() == "111 of 200 rows found."
    correct(qtbot, window, "height", 1, "tall")
    assert "plain number" in rows.problem.label.text() and not rows.choices.corrections
    correct(qtbot, window, "height", 1, "150")
    frame.loc[found.index[1], "height"] = 150
    np.testing.assert_array_equal(values(window, "height"), frame["height"])
    assert f"has {found['height'].iloc[1]:g} here" in rows.cells.index(1, 4).data(Qt.ItemDataRole.ToolTipRole)
    click(qtbot, rows.corrections)
    press(qtbot, window, shown(window, CorrectionList).take_back[0])
    assert not window.session.inputs.holds_choices


def test_a_mistyped_date_is_queried_through_the_age_and_corrected_there(qtbot, window, pick_file, tmp_path):
    frame = clinic()
    frame.loc[7, "born"] -= pd.DateOffset(years=200)
    frame.to_csv(tmp_path / "slip.csv", index=False)
    page = driving.open_file(qtbot, window, pick_file, tmp_path / "slip.csv")
    press(qtbot, window, new_column(qtbot, window, "Age or time between dates").add)
    click(qtbot, page.checks.questions["value:Age"].correct)
    driving.enter(qtbot, window, shown(window, QueriedRows).boxes[1], str(clinic().loc[7, "born"].date()))
    assert not page.checks.questions
    np.testing.assert_array_equal(values(window, "Age"), by_hand(clinic())["age"])


def test_labels_and_a_valid_range_are_set_in_the_editor(qtbot, window, page):
    pick(qtbot, page.outcome.column, "mi")
    rest(qtbot, window)
    editor = driving.edit(qtbot, window, "mi")
    qtbot.keyClicks(editor.label, "Infarction")
    driving.select_levels(qtbot, editor.levels, 1)
    qtbot.keyClicks(editor.levels.label, "Had one")
    press(qtbot, window, editor.apply)
    editor = driving.edit(qtbot, window, "height")
    qtbot.keyClicks(editor.unit, "cm")
    qtbot.keyClicks(editor.maximum, "1,800")
    click(qtbot, editor.apply)
    assert "was not taken" in editor.problem.label.text()
    driving.enter(qtbot, window, editor.maximum, "180")
    assert page.outcome.sentence.text().startswith("Infarction = Had one")
    assert page.outcome.column.currentText() == "Infarction"
    [role] = [each for each in page.columns.roles if each.name == "height"]
    assert (role.column.title, role.column.missing) == ("height (cm)", (clinic()["height"] > 180).sum())


def test_an_update_keeps_the_choices_says_what_changed_and_can_be_undone(
    qtbot, window, page, pick_file, tmp_path
):
    press(qtbot, window, new_column(qtbot, window, "BMI").add)
    correct(qtbot, window, "height", 0, "150")
    before = window.session.inputs
    newer = pd.concat([clinic(1, 20, follow_up=True), clinic(follow_up=True)], ignore_index=True)
    newer.to_csv(tmp_path / "newer.csv", index=False)
    pick_file(tmp_path / "newer.csv")
    window.files.update_data.trigger()
    rest(qtbot, window)
    said = " ".join(each.label.text() for each in shown(window, Changes).findChildren(Banner))
    assert "20 new" in said and "1 correction stayed" in said
    newer.loc[20, "height"] = 150
    np.testing.assert_array_equal(values(window, "BMI"), by_hand(newer)["bmi"])
    assert window.menus.undo.text() == "&Undo the update of the data"
    window.menus.undo.trigger()
    assert window.session.inputs == before


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_redo_pass_through_every_earlier_state(qtbot, session, patients, seed):
    rng = np.random.default_rng(seed)
    session.open(patients)
    settle(qtbot, session)
    choices = [
        lambda: session.choose(
            data=edits.with_role(session.study.data, str(rng.choice(["died", "age"])), "outcome")
        ),
        lambda: session.choose(models=(ModelSpec("lasso"), ModelSpec("forest"))[: rng.integers(1, 3)]),
        lambda: session.choose(validation=Validation(folds=int(rng.integers(3, 9))), anticipated_r2=0.2),
        lambda: session.choose_data(filters=(Filter("marker", ">", (str(rng.integers(5, 8)),)),)),
        lambda: session.choose(
            data=edits.with_column(session.study.data, "sex", label=f"Sex {rng.random()}")
        ),
        lambda: session.remove_external() if session.external else session.open_external(patients),
    ]
    states, at = [session.inputs], 0
    for _ in range(30):
        move = rng.choice([-1, 0, 1], p=[0.3, 0.5, 0.2])
        {-1: session.undo, 0: choices[rng.integers(len(choices))], 1: session.redo}[move]()
        settle(qtbot, session)
        if move == 0 and session.inputs != states[at]:
            states, at = [*states[: at + 1], session.inputs], at + 1
        at = min(max(at + move, 0), len(states) - 1)
        assert session.inputs == states[at]
    assert len(states) > 2
