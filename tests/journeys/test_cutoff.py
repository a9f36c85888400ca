from PySide6.QtCore import Qt

from foldwise.validation import designs
from tests.gui.fixtures import PATIENCE, click_tab


def test_which_cutoff_takes_five_actions(user, window, patients, qtbot, monkeypatch):
    monkeypatch.setattr(designs, "REPEATS", ())
    user.open(patients, "died")
    click_tab(qtbot, window.tabs, "Models")
    user.click(window.models_tab.questions.buttons["Which cut-off?"])
    page = window.results_tab.topic
    qtbot.waitUntil(lambda: "call a patient positive at a risk of" in page.panel.finding, timeout=PATIENCE)
    assert page.isVisible()
    assert "Youden" in page.panel.finding

    box = page.controls.widgets["cutoff"]
    qtbot.keyClicks(box, "12.5%")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "at a risk of 12.5% or more" in page.panel.finding, timeout=PATIENCE)
