"""The questions that clinicians bring besides "Which model is best?", each one click away."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from foldwise.cohort import Cohort
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.outcome import Outcome
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import STRETCH, row
from foldwise_gui.widgets.text import Button, Label, explain


@dataclass(frozen=True, kw_only=True)
class Question:
    label: str  # in the clinician's words
    hint: str
    # Gets what it needs from the user, and ends with `session.compare(answer=KEY_OF_ITS_VIEW)`.
    ask: Callable[[QWidget, Session, Cohort], None]
    offered: Callable[[Outcome], bool] = lambda outcome: True


QUESTIONS: tuple[Question, ...] = (
    Question(
        label="Which cut-off?",
        hint="Finds the risk, or the value of an existing score, at which to call a patient positive.",
        ask=lambda parent, session, cohort: session.compare(answer="cut-off"),
        offered=lambda outcome: outcome.decisions is not None,
    ),
)


class Questions(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons = {each.label: Button(each.label, partial(self._ask, each)) for each in QUESTIONS}
        for question in QUESTIONS:
            explain(self.buttons[question.label], question.hint)
        heading = Label("Another question?", "muted", wrap=False)
        self.setLayout(row(heading, *self.buttons.values(), STRETCH))

    def present(self, cohort: Cohort) -> None:
        self._cohort, outcome = cohort, OUTCOMES[cohort.target.kind]
        for question in QUESTIONS:
            self.buttons[question.label].setVisible(question.offered(outcome))
        self.setVisible(any(question.offered(outcome) for question in QUESTIONS))

    def _ask(self, question: Question) -> None:
        question.ask(self, self._session, self._cohort)
