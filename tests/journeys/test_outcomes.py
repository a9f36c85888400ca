"""A time to an event and several classes, from the file to the next patient, by clicks alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from foldwise_gui.data_tab.loaded import TABLE
from foldwise_gui.models_tab.spec_dialog import SpecDialog
from tests.gui.data_tab import driving
from tests.gui.fixtures import PATIENCE, click_row, click_tab, pick
from tests.shared import REFERENCE, needs_reference, r_values, reference_csv


def rotterdam_to_gbsg(user, window, qtbot):
    """As the reference's formula has it: grade 3 against the rest, and the logarithms of nodes and pgr."""
    user.open(REFERENCE / "data" / "rotterdam.csv", "status")
    user.click(next(button for button in user.data.outcome.suggestions if "rfstime" in button.text()))
    driving.enter(qtbot, window, user.data.outcome.definition.horizon, "1826")
    for name in ("year", "size", "er", "chemo", "rtime", "recur", "dtime", "death"):
        user.switch_off(name)
    user.add_external(REFERENCE / "data" / "gbsg.csv")
    driving.go_to(qtbot, window, TABLE)
    editor = driving.edit(qtbot, window, "grade")
    pick(qtbot, editor.type, "Category")
    driving.select_levels(qtbot, editor.levels, 0, 2)  # grade 1 occurs only in the external file
    user.click(editor.levels.merge)
    user.click(editor.apply)
    user.untick("lasso", "flexible", "forest")
    user.click(window.models_tab.learners.rows["cox"].settings)
    dialog = window.findChild(SpecDialog)
    click_tab(qtbot, dialog.pages.tabBar(), "Shapes of effects")
    for name in ("nodes", "pgr"):
        click_row(qtbot, dialog.shapes.log.list, name)
    user.click(dialog.done_button)
    user.click(window.compare_bar.button)


@needs_reference
def test_rotterdam_to_gbsg_is_saved_reopened_and_used(user, window, qtbot, pick_file, tmp_path):
    def read_external():
        user.look_at("External")
        model = user.overview.table.item(0, 0).text()
        return [user.reads(model, name) for name in ("Harrell's C, external", "Brier score")]

    _, wanted = r_values("survival_gbsg")
    ipcw = wanted["horizons"]["1826"]["ipcw"]
    figures = [f"{value:.3f}" for value in (wanted["harrell_c"]["c"], ipcw["brier"]["estimate"])]
    rotterdam_to_gbsg(user, window, qtbot)
    assert read_external() == figures
    qtbot.waitUntil(lambda: bool(window.results_tab.views), timeout=PATIENCE)
    topic = window.results_tab.topic
    click_row(qtbot, window.results_tab.navigation, "Does it separate patients?")
    qtbot.waitUntil(lambda: not topic.busy, timeout=PATIENCE)
    pick(qtbot, topic.controls.widgets["column"], "External")
    qtbot.waitUntil(lambda: not topic.busy, timeout=PATIENCE)
    assert f"{ipcw['auc']['estimate']:.3f}" in topic.finding.label.text()

    pick_file(tmp_path / "breast.foldwise")
    window.files.save.trigger()
    qtbot.waitUntil(lambda: not window.files.study.busy, timeout=PATIENCE)
    saved = window.session.run
    window.menus.open.trigger()
    qtbot.waitUntil(lambda: window.session.run is not saved, timeout=PATIENCE)
    user.wait()
    assert not window.results_tab.stale.isVisible()
    click_row(qtbot, window.results_tab.navigation, "Overview")
    assert read_external() == figures

    patient = reference_csv("data/gbsg.csv").iloc[1]
    assert user.risks_of(patient) == [f"{reference_csv('predictions/gbsg_survival.csv').risk_1826[1]:.1%}"]


def test_several_classes(user, window, tmp_path):
    rng = np.random.default_rng(5)
    x = pd.DataFrame(rng.normal([60, 8], [10, 1], (240, 2)).round(1), columns=["age", "marker"])
    liability = (x.age - 60) / 10 + (x.marker - 8) + rng.normal(size=240)
    fate = np.array(["home", "nursing", "ward"])[np.digitize(liability, [-0.7, 0.7])]
    x.assign(fate=fate).to_csv(path := tmp_path / "synthetic.csv", index=False)
    user.open(path, "fate")
    user.untick("lasso", "flexible", "forest")
    user.click(window.compare_bar.button)
    assert "better than chance" in user.overview.verdict.headline.text()
    risks = LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10).fit(x, fate).predict_proba(x)
    shown = [float(risk.removesuffix("%")) / 100 for risk in user.risks_of(x.iloc[0])]
    assert shown == pytest.approx(risks[0], abs=6e-4)
