"""From an open file to a calculator in four actions: compare, use the model, hand it out, name the file."""

from pathlib import Path

from foldwise.study import Validation
from tests.gui.fixtures import PATIENCE

CLEAN = Path(__file__).parents[1] / "files" / "clean.csv"


def test_a_calculator_to_hand_out(user, window, qtbot, pick_file, tmp_path):
    user.open(CLEAN, "died")
    window.session.choose(validation=Validation(folds=3, repeats=1, learning_curve=False))  # for speed alone
    user.wait()
    user.click(window.compare_bar.button)
    user.click(window.results_tab.calculator)
    qtbot.waitUntil(lambda: bool(window.files.calculator), timeout=PATIENCE)
    pick_file(page := tmp_path / "risk.html")
    user.click(window.files.calculator.hand_out)
    qtbot.waitUntil(page.exists, timeout=PATIENCE)
    assert window.session.run.results.handed_over.label in page.read_text("utf-8")
