"""From an open file to a bedside score in two clicks."""

from pathlib import Path

from PySide6.QtWidgets import QLabel

from foldwise.study import Validation
from foldwise.validation.verdict import verdict
from tests.gui.fixtures import PATIENCE, click_tab

CLEAN = Path(__file__).parents[1] / "files" / "clean.csv"


def test_a_bedside_score(user, window, qtbot):
    user.open(CLEAN, "died")
    window.session.choose(validation=Validation(folds=3, repeats=1, learning_curve=False))  # for speed alone
    user.wait()
    click_tab(qtbot, window.tabs, "Models")
    user.click(window.models_tab.questions.buttons["Make a bedside score"])

    def answered():
        return any(
            label.isVisible() and "The score runs from 0 to" in label.text()
            for label in window.findChildren(QLabel)
        )

    qtbot.waitUntil(answered, timeout=PATIENCE)
    assert "Bedside score gives AUC" in verdict(window.session.run.results).text
