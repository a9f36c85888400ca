"""Somebody at the window, with only a mouse and a keyboard."""

import pytest

from foldwise_gui.widgets.inputs import Choice
from tests.gui.data_tab import driving
from tests.gui.fixtures import PATIENCE, click, click_tab, pick, settle


class User:
    def __init__(self, window, qtbot, pick_file):
        self.window, self.qtbot, self.pick_file = window, qtbot, pick_file
        self.overview = window.results_tab.overview

    def wait(self):
        settle(self.qtbot, self.window.session)

    def click(self, widget):
        click(self.qtbot, widget)
        self.wait()

    def open(self, path, outcome):
        self.pick_file(path)
        self.click(self.window.data_tab.welcome.open)
        self.data = self.window.data_tab.loaded
        if self.data.outcome.column.currentText() == outcome:
            self.click(self.data.outcome.confirm)
        else:
            pick(self.qtbot, self.data.outcome.column, outcome)
            self.wait()

    def switch_off(self, name):
        if name in driving.predictors(self.window):
            driving.switch(self.qtbot, self.window, name)

    def add_external(self, path):
        driving.add_external(self.qtbot, self.window, self.pick_file, path)

    def untick(self, *learners):
        click_tab(self.qtbot, self.window.tabs, "Models")
        for learner in learners:
            self.click(self.window.models_tab.learners.rows[learner].tick)

    def start(self):
        """Until the first curve."""
        click(self.qtbot, self.window.compare_bar.button)
        self.qtbot.waitUntil(lambda: self.overview.cards[0].isVisible(), timeout=PATIENCE)

    def look_at(self, patients):
        before = self.overview.table.table
        pick(self.qtbot, self.overview.patients, patients)
        self.qtbot.waitUntil(lambda: self.overview.table.table != before, timeout=PATIENCE)

    def reads(self, model, heading):
        """The estimate on screen, without its interval."""
        table = self.overview.table
        [row] = [row for row in range(table.rowCount()) if table.item(row, 0).text() == model]
        headings = [table.horizontalHeaderItem(index).text() for index in range(table.columnCount())]
        [index] = [index for index, text in enumerate(headings) if text.startswith(heading)]
        return table.item(row, index).text().split()[0]

    def risks_of(self, patient):
        """What the calculator shows once these values are entered."""
        files = self.window.files
        self.click(self.window.results_tab.calculator)
        self.qtbot.waitUntil(
            lambda: bool(files.calculator and files.calculator.isVisible()), timeout=PATIENCE
        )
        form = files.calculator.patient
        for name, field in form.fields.items():
            if isinstance(field, Choice):
                pick(self.qtbot, field, str(patient[name]))
            else:
                self.qtbot.keyClicks(field, str(patient[name]))
        self.qtbot.waitUntil(lambda: not form.job.running, timeout=PATIENCE)
        return [value.text() for value in form.values]


@pytest.fixture
def user(window, qtbot, pick_file):
    return User(window, qtbot, pick_file)
