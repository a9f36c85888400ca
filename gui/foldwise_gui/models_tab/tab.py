"""The models, the validation, and whether there are enough patients."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from foldwise.cohort import Cohort
from foldwise_gui.models_tab.learners import LearnersCard
from foldwise_gui.models_tab.questions import Questions
from foldwise_gui.models_tab.sample_size import SampleSizeCard
from foldwise_gui.models_tab.scheme import SchemeCard
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import MARGIN, STRETCH, column, row, scrolling
from foldwise_gui.widgets.text import Label


class ModelsTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cohort: Cohort | None = (
            None  # kept through a failed check, so that its cause can be undone here
        )
        self.learners, self.scheme = LearnersCard(session), SchemeCard(session)
        self.questions, self.sample_size = Questions(session), SampleSizeCard(session)
        right = column(self.scheme, self.sample_size, STRETCH, gap=12)
        columns = row(column(self.learners, self.questions, STRETCH, gap=12), right, gap=12, margin=MARGIN)
        columns.setStretch(0, 6)
        columns.setStretch(1, 5)
        self._cards = scrolling(columns)
        self._waiting = Label(
            "The models on offer depend on what you want to predict. Choose that on the Data tab.", "muted"
        )
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._cards, self._waiting))
        session.tables_changed.connect(self._forget)
        session.checked.connect(self._refresh)

    def _forget(self) -> None:
        self._cohort = None
        self._refresh()

    def _refresh(self) -> None:
        if prepared := self._session.check.prepared:
            self._cohort = prepared.cohort
        if self.isVisible():
            self._cards.setVisible(self._cohort is not None)
            self._waiting.setVisible(self._cohort is None)
            if self._cohort is not None:
                for card in (self.questions, self.learners, self.scheme, self.sample_size):
                    card.present(self._cohort)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
