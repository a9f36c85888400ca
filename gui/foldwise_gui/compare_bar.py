"""The one Compare button, under the Data and Models tabs, with what it will do or why it cannot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from foldwise.errors import Unanswered
from foldwise.wording import counted
from foldwise_gui.session import Session
from foldwise_gui.widgets.dialogs import confirm
from foldwise_gui.widgets.layout import MARGIN, row
from foldwise_gui.widgets.text import Button, Label, explain

if TYPE_CHECKING:
    from foldwise.validation.plan import Plan

FEW_SECONDS, NEARLY_A_MINUTE, MOST_IN_MINUTES = 5, 55, 90 * 60  # seconds


def duration(seconds: float) -> str:
    """As roughly as an estimate deserves."""
    if seconds < FEW_SECONDS:
        return "a few seconds"
    if seconds < NEARLY_A_MINUTE:
        return f"about {5 * round(seconds / 5)} seconds"
    count, unit = (
        (round(seconds / 60), "minute") if seconds < MOST_IN_MINUTES else (round(seconds / 3600), "hour")
    )
    return f"about {counted(count, unit)}"


def _summary(plan: Plan) -> str:
    count = len(plan.contenders)
    models = f"{count} models" if count > 1 else plan.contenders[0].label
    external = "" if plan.external is None else ", and the external file"
    validation = plan.design.description or plan.scheme.label.lower()
    return f"{models} on {plan.cohort.patients:,} patients: {validation}{external}."


class CompareBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "bar")
        self.status = Label(role="muted")
        self.button = Button("Compare", session.compare, "primary")
        self.button.setMinimumSize(150, 34)
        explain(self.button, "Fit the models and test them on patients they have not seen (Ctrl+Enter).")
        layout = row(self.status, self.button, gap=MARGIN, grow=self.status)
        layout.setContentsMargins(MARGIN, 8, MARGIN, 8)
        self.setLayout(layout)
        session.busy_changed.connect(self._refresh)
        session.checked.connect(self._refresh)
        session.run_is_long.connect(self._confirm)
        self._refresh()

    def _refresh(self) -> None:
        session, check = self._session, self._session.check
        awaited = session.checking and bool(session.study.data.outcome)
        self.button.setEnabled(not session.reading and (awaited or check.plan is not None))
        if session.reading:
            self.status.setText("Reading the file…")
        elif check.plan:
            self.status.setText(f"{_summary(check.plan)} It will take {duration(check.seconds)}.")
        elif awaited:
            self.status.setText("Checking the data…")
        elif isinstance(check.problem, Unanswered):
            count = len(check.problem.questions)
            questions = f"{count} questions" if count > 1 else "question"
            self.status.setText(f"First answer the {questions} on the Data tab.")
        else:
            self.status.setText(str(check.problem or "First choose what you want to predict."))

    def _confirm(self) -> None:
        if confirm(
            self,
            "A long comparison",
            f"This comparison will take {duration(self._session.check.seconds)}.\n\n"
            "You can stop it at any time. Fewer models, folds or repeats would make it quicker.",
            "Compare anyway",
        ):
            self._session.compare(confirmed=True)
