"""Does a marker add anything? From an open file to the answer in five actions."""

from foldwise.validation import designs
from foldwise_gui.models_tab.marker import QUESTION, MarkerDialog
from tests.gui.fixtures import PATIENCE, click_row, click_tab


def test_a_marker_is_asked_about_in_five_actions_and_can_be_dropped(
    user, window, patients, qtbot, monkeypatch
):
    monkeypatch.setattr(designs, "REPEATS", ())
    user.open(patients, "died")  # 1: confirm the outcome
    click_tab(qtbot, window.tabs, "Models")  # 2
    user.click(window.models_tab.questions.buttons[QUESTION])  # 3
    dialog = window.findChild(MarkerDialog)
    assert not dialog.start.isEnabled()
    click_row(qtbot, dialog.markers.list, "marker")  # 4
    user.click(dialog.start)  # 5
    page = window.results_tab.topic
    qtbot.waitUntil(lambda: page.isVisible() and bool(page.finding.label.text()), timeout=PATIENCE)
    assert page.finding.label.text().startswith("There is evidence that marker adds")
    tables = [card.view.table.key for card in page.gallery.tables if card.isVisible()]
    assert tables == ["added-value", "added-value-test", "reclassification"]

    click_tab(qtbot, window.tabs, "Models")
    user.click(window.models_tab.learners.added[-1].tick)
    assert window.session.study.added_value == ()
