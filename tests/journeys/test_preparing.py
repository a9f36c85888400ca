"""A study that needs derived variables, from the raw workbook to a Word report, and its later runs."""

import docx
import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings, Qt

import foldwise
from foldwise.formulas import parse_definition
from foldwise.study import ModelSpec, Validation
from foldwise_gui.data_tab.new_column import NewColumn
from foldwise_gui.data_tab.queried_rows import QueriedRows
from foldwise_gui.files import snapshots
from foldwise_gui.results_tab.runs import Runs
from tests.gui.data_tab import driving
from tests.gui.data_tab.driving import previewed, shown
from tests.gui.fixtures import PATIENCE, click, click_row, open_patients, pick, settle
from tests.intake.clinic import FORMULAS, clinic
from tests.intake.clinic import by_hand as made_beforehand

STUDY = driving.FILES / "study_chest_pain.xlsx"
MOST_ACTIONS = 25
BRIEF = Validation(folds=3, repeats=1, learning_curve=False)


def by_hand():
    raw = pd.read_excel(STUDY, engine="openpyxl")
    height = raw["Height (cm)"].where(raw["Height (cm)"] > 3, (100 * raw["Height (cm)"]).round())
    return {
        "Age": (raw["Admission date"] - raw["Date of birth"]).dt.days / 365.25,
        "BMI": raw["Weight (kg)"] / (height / 100) ** 2,
        "Neutrophils / Lymphocytes": raw["Neutrophils"] / raw["Lymphocytes"],
    }, (raw["Died"] == "Yes") | (raw["MI"] == "Yes")


def test_from_the_raw_file_to_a_word_report_in_few_actions(window, qtbot, pick_file, tmp_path):
    """An action is a click, a file that is chosen, or a value that is typed."""
    actions = []

    def press(button):
        actions.append("click")
        driving.press(qtbot, window, button)

    pick_file(STUDY)
    press(window.data_tab.welcome.open)
    actions.append("choose the file")
    page = window.data_tab.loaded
    press(page.columns.new)
    dialog = shown(window, NewColumn)
    for name in by_hand()[0]:  # each recipe starts on the likely columns, and leads to the next
        assert previewed(qtbot, dialog).startswith(name)
        press(dialog.another)
    click_row(qtbot, dialog.list, "Any or all of several")
    previewed(qtbot, dialog)
    pick(qtbot, dialog.recipe.lines[1].column, "MI")
    actions += ["choose the recipe", "open the list", "choose MI"]
    previewed(qtbot, dialog)
    press(dialog.add)
    press(page.checks.questions["value:Height (cm)"].correct)
    rows = shown(window, QueriedRows)
    for box, height in zip(rows.boxes, ("172", "165"), strict=True):
        qtbot.mouseDClick(box, Qt.MouseButton.LeftButton)
        box.selectAll()
        qtbot.keyClicks(box, height)
        actions += ["select the value", "type"]
    press(rows.apply)
    press(page.checks.questions["code999:Heart rate"].buttons["missing"])
    press(page.checks.questions["limit:Troponin (ng/L)"].buttons["half"])
    driving.switch(qtbot, window, "LOS (days)")
    actions.append("switch off the length of stay")
    assert window.compare_bar.button.isEnabled()
    # The defaults need no action either. These only keep the test short.
    window.session.choose(models=(ModelSpec("logistic"),), validation=BRIEF)
    settle(qtbot, window.session)
    press(window.compare_bar.button)
    settle(qtbot, window.session)
    QSettings().setValue("folder", str(tmp_path))
    press(window.results_tab.export)
    exporter = window.files.exporter
    qtbot.waitUntil(exporter.start.isEnabled, timeout=PATIENCE)
    press(exporter.start)
    qtbot.waitUntil(lambda: not exporter.job.running, timeout=3 * PATIENCE)
    assert len(actions) <= MOST_ACTIONS

    cohort, (columns, outcome) = window.session.run.results.plan.cohort, by_hand()
    x = dict(zip(cohort.titles, cohort.x.T))
    assert not x.keys() & {"Died", "MI", "Height (cm)", "Weight (kg)", "LOS (days)"}
    np.testing.assert_array_equal(cohort.y, outcome)
    for name, expected in columns.items():
        np.testing.assert_array_equal(x[name], expected)
    documents = [docx.Document(str(file)) for file in exporter.folder.glob("*.docx")]
    lines = [
        [cell.text for cell in row.cells] for each in documents for table in each.tables for row in table.rows
    ]
    assert ["BMI (kg/m²)", "[Weight (kg)] / ([Height (cm)] / 100) ^ 2"] in lines
    assert ["Height (cm)", "1.72", "172", "1"] in lines and "H100005" not in str(lines)


def test_a_new_patient_is_asked_for_the_dates_weight_and_height(user, tmp_path):
    clinic().to_csv(tmp_path / "clinic.csv", index=False)
    user.open(tmp_path / "clinic.csv", "died")
    session, new = user.window.session, clinic(seed=4).dropna().head(1)
    session.choose_data(computed=tuple(map(parse_definition, FORMULAS)), predictors=("age", "bmi"))
    session.choose(models=(ModelSpec("logistic"),), validation=BRIEF)
    session.compare()
    user.wait()
    patient = {name: str(value).removesuffix(" 00:00:00") for name, value in new.iloc[0].items()}
    shown_risks = user.risks_of(patient)
    assert list(user.window.files.calculator.patient.fields) == ["Weight (kg)", "height", "admitted", "born"]
    made = foldwise.compare(
        made_beforehand(clinic()), "died", predictors=["age", "bmi"], models="logistic", repeats=1
    )
    assert shown_risks == [f"{made.predict(made_beforehand(new)).iloc[0, 0]:.1%}"]


def test_runs_are_named_set_side_by_side_saved_and_brought_back(window, qtbot, patients, tmp_path):
    session = window.session
    open_patients(qtbot, session, patients)
    first = session.inputs
    for excluded in ((), ("marker",)):
        session.choose_data(exclude=excluded)
        session.compare()
        settle(qtbot, session)
    click(qtbot, window.results_tab.all_runs)
    runs = shown(window, Runs)
    qtbot.keyClicks(runs.name, "Without the marker")
    pick(qtbot, runs.run, "Run 1")
    qtbot.waitUntil(lambda: not runs.job.running, timeout=PATIENCE)
    table = runs.table.view.table
    assert table.header == ("", "Run 1", "2. Without the marker")
    lines = {heading: cells for heading, *cells in table.rows}
    assert lines["Not in every run"] == ["marker", "–"]
    [aucs] = [cells for heading, cells in lines.items() if heading.startswith("AUC")]
    assert aucs[0].value > aucs[1].value
    click(qtbot, runs.bring_back)
    settle(qtbot, session)
    assert session.inputs == first and not session.out_of_date
    snapshots.save(tmp_path / "a.foldwise", snapshots.Snapshot.of(session))
    assert [run.name for run in snapshots.load(tmp_path / "a.foldwise").results] == ["", "Without the marker"]
    window.menus.undo.trigger()
    assert session.study.data.exclude == ("marker",)
