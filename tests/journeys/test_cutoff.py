from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from foldwise.validation import designs
from foldwise_gui.models_tab.cutoff import CutoffDialog
from tests.gui.fixtures import PATIENCE, click_tab, open_patients, pick, settle


def test_which_cutoff_takes_five_actions(user, window, patients, qtbot, monkeypatch):
    monkeypatch.setattr(designs, "REPEATS", ())
    user.open(patients, "died")
    click_tab(qtbot, window.tabs, "Models")
    user.click(window.models_tab.questions.buttons["Which cut-off?"])
    user.click(window.findChild(CutoffDialog).start)
    page = window.results_tab.topic
    qtbot.waitUntil(lambda: "call a patient positive at a risk of" in page.panel.finding, timeout=PATIENCE)
    assert page.isVisible()
    assert "Youden" in page.panel.finding

    box = page.controls.widgets["cutoff"]
    qtbot.keyClicks(box, "12.5%")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "at a risk of 12.5% or more" in page.panel.finding, timeout=PATIENCE)


def test_a_markers_own_cutoff_takes_five_actions(user, window, patients, qtbot):
    user.open(patients, "died")  # 1
    click_tab(qtbot, window.tabs, "Models")  # 2
    user.click(window.models_tab.questions.buttons["Which cut-off?"])  # 3
    dialog = window.findChild(CutoffDialog)
    pick(qtbot, dialog.source, "marker")  # 4
    user.click(dialog.start)  # 5
    page = window.results_tab.topic
    qtbot.waitUntil(lambda: "call a patient positive at marker ≥" in page.panel.finding, timeout=PATIENCE)


def test_another_cutoff_brings_back_the_predictors_and_models(user, window, patients, qtbot):
    session = window.session
    open_patients(qtbot, session, patients)
    before = session.study
    for source in ("marker", "age", "The risk that my model predicts"):
        click_tab(qtbot, window.tabs, "Models")
        user.click(window.models_tab.questions.buttons["Which cut-off?"])
        pick(qtbot, (dialog := QApplication.activeModalWidget()).source, source)
        user.click(dialog.start)
        settle(qtbot, session)
    assert [run.inputs.study.data.scores for run in session.runs] == [("marker",), ("age",), ()]
    assert session.study == before


def test_the_next_question_has_the_marker_and_the_models_back(user, window, patients, qtbot, monkeypatch):
    monkeypatch.setattr(designs, "REPEATS", ())
    session, buttons = window.session, window.models_tab.questions.buttons
    open_patients(qtbot, session, patients)
    before = session.study
    click_tab(qtbot, window.tabs, "Models")
    user.click(buttons["Which cut-off?"])
    pick(qtbot, (dialog := window.findChild(CutoffDialog)).source, "marker")
    user.click(dialog.start)
    click_tab(qtbot, window.tabs, "Models")
    user.click(buttons["Make a bedside score"])
    study = session.runs[1].inputs.study
    assert study.data == before.data
    assert {"lasso", "points"} <= {spec.learner for spec in study.models}
