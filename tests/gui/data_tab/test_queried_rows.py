import pandas as pd

from foldwise.choices import Correction
from foldwise_gui.data_tab.queried_rows import QueriedRows
from tests.gui.data_tab.driving import FILES, answer, enter, open_file, press


def test_a_typo_is_corrected_from_its_question(qtbot, window, pick_file):
    checks = open_file(qtbot, window, pick_file, "value_typo.csv").checks
    press(qtbot, window, checks.questions["value:age"].correct)
    [rows] = window.findChildren(QueriedRows)
    assert rows.boxes[0].accessibleName() == "age, Row 1, id 1001"
    enter(qtbot, window, rows.boxes[0], "old")
    assert "Write a plain number" in rows.problem.label.text()
    enter(qtbot, window, rows.boxes[0], "55")
    assert window.session.study.data.corrections == (Correction("age", 0, "1968", "55"),)
    assert (checks.questions, window.session.check.prepared.cohort.x[0, 0]) == ({}, 55)


def test_an_answer_about_many_columns_is_kept_for_each(qtbot, window, pick_file, tmp_path):
    frame = pd.read_csv(FILES / "clean.csv")
    frame = frame.assign(weight=frame.age[::-1].to_numpy() + 9)
    frame.loc[:3, ["age", "ferritin", "weight"]] = -9
    frame.to_csv(tmp_path / "codes.csv", index=False)
    assert list(open_file(qtbot, window, pick_file, tmp_path / "codes.csv").checks.questions) == ["code-9"]
    answer(qtbot, window, "code-9", "missing")
    assert list(window.session.study.data.answers) == ["code-9:age", "code-9:ferritin", "code-9:weight"]
