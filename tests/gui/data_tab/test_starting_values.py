"""A REDCap outcome's first value, which is a predictor but no column of the file."""

from PySide6.QtCore import Qt

from foldwise_gui.data_tab.queried_rows import QueriedRows
from tests.gui.fixtures import settle
from tests.intake.test_redcap import BASELINE, pain_trial


def test_a_typo_in_it_is_corrected_in_the_files_own_cell(qtbot, window, tmp_path):
    export, session = pain_trial()[1], window.session
    export.loc[2, "pain"] = 5000
    export.to_csv(tmp_path / "trial.csv", index=False)
    session.open(tmp_path / "trial.csv")
    settle(qtbot, session)
    session.choose_data(outcome="pain", answers=BASELINE | {"outcome-visit": "last"})
    settle(qtbot, session)
    rows = window.data_tab.loaded.rows
    last = rows.cells.index(0, rows.cells.columnCount() - 1)
    assert not rows.cells.flags(last) & Qt.ItemFlag.ItemIsEditable
    sheet = QueriedRows(rows, *session.check.review.questions)
    (box,) = sheet.boxes
    assert box.text() == "5000"
    box.setText("50")
    sheet.apply.click()
    settle(qtbot, session)
    assert not session.check.review.questions
