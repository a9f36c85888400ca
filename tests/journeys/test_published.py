"""How does a published model do here? From an open file to the answer in five actions, typing aside."""

import math

from PySide6.QtWidgets import QApplication

from foldwise.validation import designs
from foldwise_gui.models_tab.published import QUESTION, PublishedDialog
from tests.gui.fixtures import PATIENCE, click_tab, pick
from tests.shared import reference_csv, reference_path

PASTED = "Age, per 10 years\t0.8\nStage III vs I\t1.1\nMale\t0.6\nSBP < 120\t0.3\nIntercept\t−7"


def asked(user, window, qtbot, path):
    user.open(path, "died")  # 1: confirm the outcome
    click_tab(qtbot, window.tabs, "Models")  # 2
    user.click(window.models_tab.questions.buttons[QUESTION])  # 3
    return window.findChild(PublishedDialog)


def answer(window, qtbot):
    page = window.results_tab.topic
    qtbot.waitUntil(lambda: page.isVisible() and bool(page.finding.label.text()), timeout=PATIENCE)
    return page.finding.label.text(), [row[0].text for row in page.gallery.tables[0].view.table.rows]


def test_a_pasted_model_is_checked_validated_and_updated(user, window, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(designs, "REPEATS", ())
    table = reference_csv("synthetic/data/external.csv")[["age", "sex", "stage", "sbp", "died"]]
    table.to_csv(tmp_path / "patients.csv", index=False)
    dialog = asked(user, window, qtbot, tmp_path / "patients.csv")
    dialog.text.insertPlainText("Predictor\tOR (95% CI)\n")
    assert dialog.form.currentText() == "Odds ratios"
    pick(qtbot, dialog.form, "Coefficients")
    dialog.text.insertPlainText(PASTED)
    assert "“Male”" in dialog.problem.label.text() and not dialog.go.isEnabled()
    dialog.terms[2].setCurrentIndex(dialog.terms[2].findText('sex == "M"'))  # 4
    qtbot.wait(1)
    fields = dialog.patient.fields
    fields["age"].setText("70")
    fields["sbp"].setText("110")
    pick(qtbot, fields["stage"], "III")
    pick(qtbot, fields["sex"], "F")
    assert dialog.patient.result.text() == f"Risk: {100 / (1 + math.exp(7 - 5.6 - 1.1 - 0.3)):.3g}%"
    user.click(dialog.go)  # 5
    finding, rows = answer(window, qtbot)
    assert "too low on the whole" in finding
    assert rows == ["As published", "Updated intercept", "Updated intercept and slope", "Refitted"]
    refitted = window.session.run.results.final("logistic").fitted
    assert set(refitted.kept) == {"age", "sex", "stage", "sbp < 120"}


def test_a_column_of_percentages_is_validated_and_updated(user, window, qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr(designs, "REPEATS", ())
    table = reference_csv("synthetic/data/external.csv")[["age", "died"]]
    table["Risk (%)"] = (100 * reference_csv("synthetic/data/risks.csv").p_full).round(1)
    table.to_csv(tmp_path / "patients.csv", index=False)
    dialog = asked(user, window, qtbot, tmp_path / "patients.csv")
    pick(qtbot, dialog.source, "The column Risk (%)")
    user.click(dialog.go)
    assert answer(window, qtbot)[1] == ["As published", "Updated intercept", "Updated intercept and slope"]


def test_a_pasted_constant_is_never_taken_for_a_baseline_risk_or_survival(user, window, qtbot, tmp_path):
    table = reference_csv("synthetic/data/external.csv")[["age", "died"]]
    table.to_csv(tmp_path / "patients.csv", index=False)
    dialog = asked(user, window, qtbot, tmp_path / "patients.csv")
    pick(qtbot, dialog.start, "Baseline risk")
    dialog.text.insertPlainText("Constant 0.4\nAge -0.01")
    dialog.patient.fields["age"].setText("40")
    assert dialog.patient.result.text() == "Risk: 50%"
    dialog.reject()

    window.session.open(reference_path("synthetic/data/external.csv"))
    user.wait()
    window.session.choose_data(outcome="status", time="days", horizon=730, predictors=("age",))
    user.wait()
    click_tab(qtbot, window.tabs, "Models")
    user.click(window.models_tab.questions.buttons[QUESTION])
    dialog = QApplication.activeModalWidget()
    dialog.text.insertPlainText("Constant 0.4\nAge -0.01")
    assert "no intercept" in dialog.problem.label.text() and not dialog.go.isEnabled()


def test_a_column_picked_for_a_term_keeps_the_papers_step_or_limit(user, window, qtbot, patients):
    dialog = asked(user, window, qtbot, patients)
    dialog.text.insertPlainText("Years (per 10)\t0.8\nIntercept\t-5")
    qtbot.waitUntil(dialog.terms[0].isVisible)
    pick(qtbot, dialog.terms[0], "age")
    assert (dialog.terms[0].currentText(), dialog.problem.label.text()) == ("age / 10", "")
    dialog.terms[0].setEditText("age")
    assert "says “per 10”" in dialog.problem.label.text()
