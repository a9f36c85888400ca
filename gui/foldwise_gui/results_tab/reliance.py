"""Names the predictors that carry the model, and lets the user say that one came too late."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from foldwise.errors import Subject, Topic
from foldwise.validation.record import Verdict
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import row
from foldwise_gui.widgets.text import Button, Label, literal


class Reliance(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.question, self.menu = Label(), QMenu(self)
        self.no = Button("No: leave one out", role="link")
        self.no.setMenu(self.menu)
        self.setLayout(row(self.question, self.no, grow=self.question))

    def present(self, verdict: Verdict) -> None:
        self.setVisible(bool(verdict.relies_on))
        self.question.setText(verdict.reliance)
        self.menu.clear()
        for name, title in verdict.relies_on.items():
            self.menu.addAction(literal(f"{title} is known only later"), partial(self._leave_out, name))

    def _leave_out(self, name: str) -> None:
        """As an answer, so that the report says why and the columns that are computed from it go too."""
        choices = self._session.study.data
        self._session.choose_data(
            answers=choices.answers | {Subject(Topic.LEAK, name).id: "exclude"},
            predictors=choices.predictors and tuple(each for each in choices.predictors if each != name),
        )
