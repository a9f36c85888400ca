"""Which cut-off? Of a model's risk, or of one column in its own units."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from foldwise.cohort import Cohort
from foldwise.data import Column
from foldwise.validation.published import usable, with_score
from foldwise.views.cutoff import CUTOFF
from foldwise_gui.session import Session
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import MARGIN, STRETCH, column, row
from foldwise_gui.widgets.text import Button, Label

QUESTION = CUTOFF.title
ADVICE = (
    "A cut-off can be for the risk that a model predicts, or for one marker or score in its own units. A "
    "marker is judged alone, as an existing score. Undo, in the Edit menu, makes it a predictor again, as "
    "does asking another of these questions straight afterwards."
)
ALONE = "judging a marker alone"
WIDTH = 440  # pixels


class CutoffDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(QUESTION)
        self._session, study = session, session.study
        numbers = {each.name: each.title for each in columns if not each.levels}
        alone = next((name for name in study.data.scores if study.models == () and name in numbers), None)
        self.source = Choice("The cut-off is for", {None: "The risk that my model predicts"} | numbers, alone)
        self.start = Button("Find it", self._start, "primary")
        self.start.setDefault(True)
        buttons = row(STRETCH, Button("Cancel", self.reject), self.start)
        parts = Label(QUESTION, "heading"), Label(ADVICE, "muted"), self.source, buttons
        self.setLayout(column(*parts, margin=MARGIN))
        self.setMinimumWidth(WIDTH)

    def _start(self) -> None:
        session, name = self._session, self.source.value
        study = session.history.before(ALONE, session.inputs).study  # a marker just judged goes back
        if name is None:
            session.choose_study(replace(study, models=study.models or None))
        else:  # other scores are switched off, since their gaps would cost this one patients
            off = tuple(sorted({*study.data.exclude, *study.data.scores} - {name}))
            data = with_score(replace(study.data, scores=(), exclude=off), name)
            session.choose_study(replace(study, data=data, models=(), added_value=()), ALONE)
        session.compare(answer=CUTOFF.key)
        self.accept()


def ask_about_cutoff(parent: QWidget, session: Session, cohort: Cohort) -> None:
    assert session.check.review
    CutoffDialog(parent, session, usable(session.check.review.columns)).open()
