"""The questions that clinicians bring besides "Which model is best?", each one click away."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from foldwise.cohort import Cohort
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.outcome import Outcome
from foldwise.validation.updates import can_update
from foldwise_gui.models_tab import cutoff, marker, published
from foldwise_gui.models_tab.bedside_score import POINTS, make_score
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import Card
from foldwise_gui.widgets.text import Button, explain

ACROSS = 2  # buttons in a row


@dataclass(frozen=True, kw_only=True)
class Question:
    label: str  # in the clinician's words
    hint: str
    # Gets what it needs from the user, and ends with `session.compare(answer=KEY_OF_ITS_VIEW)`.
    ask: Callable[[QWidget, Session, Cohort], None]
    offered: Callable[[Outcome], bool] = lambda outcome: True


QUESTIONS: tuple[Question, ...] = (
    Question(
        label=marker.QUESTION,
        hint="Fits the same regression with and without a new marker, and says what it gains.",
        ask=marker.ask_about_marker,
    ),
    Question(
        label=published.QUESTION,
        hint="Tests a model from a paper on your patients, and updates it to suit them.",
        ask=published.ask_about_published,
        offered=can_update,
    ),
    Question(
        label=cutoff.QUESTION,
        hint="Finds the risk, or the value of a marker or score, at which to call a patient positive.",
        ask=cutoff.ask_about_cutoff,
        offered=lambda outcome: outcome.decisions is not None,
    ),
    Question(
        label="Make a bedside score",
        hint="A few items with whole points, on a card, and what that costs against your model.",
        ask=make_score,
        offered=lambda outcome: POINTS in outcome.learners,
    ),
)


class Questions(Card):
    def __init__(self, session: Session) -> None:
        self._grid = QGridLayout()
        super().__init__("Or ask another question", self._grid)
        self._session = session
        self.buttons = {each.label: Button(each.label, partial(self._ask, each)) for each in QUESTIONS}
        for question in QUESTIONS:
            explain(self.buttons[question.label], question.hint)
            self.buttons[question.label].setParent(self)
        for place in range(ACROSS):
            self._grid.setColumnStretch(place, 1)

    def present(self, cohort: Cohort) -> None:
        self._cohort, outcome = cohort, OUTCOMES[cohort.target.kind]
        offered = [self.buttons[each.label] for each in QUESTIONS if each.offered(outcome)]
        for button in self.buttons.values():
            self._grid.removeWidget(button)
            button.setVisible(button in offered)
        for at, button in enumerate(offered):
            self._grid.addWidget(button, *divmod(at, ACROSS))
        self.setVisible(bool(offered))

    def _ask(self, question: Question) -> None:
        session = self._session
        earlier = session.history.before(cutoff.ALONE, session.inputs).study
        if question.label != cutoff.QUESTION and earlier != session.study:
            # Or it would be answered without the marker that was just judged alone, and without the models.
            session.choose_study(earlier, "the return of the marker")
            session.checked.connect(partial(self._ask, question), Qt.ConnectionType.SingleShotConnection)
        else:
            prepared = session.check.prepared
            question.ask(self, session, prepared.cohort if prepared else self._cohort)
