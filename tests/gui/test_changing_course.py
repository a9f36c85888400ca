"""Nothing is lost, and nothing comes back on, when the user changes their mind."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent

from foldwise.exhibits import Tabulation
from foldwise.study import ModelSpec
from foldwise_gui.data_tab import edits
from foldwise_gui.widgets.tabulation import TabulationView
from tests.gui.data_tab.driving import answer, open_file, predictors
from tests.gui.fixtures import click, click_row, click_tab, open_patients, settle


def predict(qtbot, session, outcome):
    session.choose(data=edits.with_role(session.study.data, outcome, "outcome"))
    settle(qtbot, session)


def test_a_table_may_be_resized_while_it_loses_a_column(qtbot):
    wide, narrow = (Tabulation("t", "", header, (header,)) for header in (("a", "b", "c"), ("a", "b")))
    qtbot.addWidget(view := TabulationView(wide))
    resized = []
    view.model().columnsRemoved.connect(
        lambda: resized.append(view.resizeEvent(QResizeEvent(QSize(), QSize())))
    )
    view.show_table(narrow)
    assert resized
    assert [view.item(0, at).text() for at in range(view.columnCount())] == ["a", "b"]


def test_a_leak_stays_off_under_another_outcome(qtbot, window, pick_file):
    open_file(qtbot, window, pick_file, "trap_leak.csv")
    answer(qtbot, window, "leak:followup_days", "exclude")
    for outcome in ("age", "died"):
        predict(qtbot, window.session, outcome)
        assert window.session.check.plan
        assert "followup_days" not in predictors(window)


def test_custom_models_follow_the_outcome_and_come_back(qtbot, session, patients):
    open_patients(qtbot, session, patients)
    own = (
        ModelSpec("logistic", "Age alone", ("age",)),
        ModelSpec("firth", "Small"),
        ModelSpec("lasso", rule="1se"),
    )
    session.choose(models=own)
    settle(qtbot, session)
    predict(qtbot, session, "points")
    assert session.study.models == (ModelSpec("linear", "Age alone", ("age",)), own[2])
    assert session.check.plan
    predict(qtbot, session, "died")
    assert session.study.models == (own[0], own[2], own[1])


def test_a_score_that_is_removed_does_not_become_a_predictor(qtbot, window, patients):
    open_patients(qtbot, window.session, patients)
    click_tab(qtbot, window.tabs, "Models")
    learners = window.models_tab.learners
    click(qtbot, learners.existing.button)
    for scores in (("points",), ()):
        click_row(qtbot, learners.scores.list, "points")
        settle(qtbot, window.session)
        assert window.session.study.data.scores == scores
        assert "points" not in predictors(window)
