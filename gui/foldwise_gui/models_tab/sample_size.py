"""Whether there are enough patients for these predictors."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox

from foldwise.cohort import Cohort
from foldwise.views.sample_size import LEAST_R2, Advice, advice
from foldwise_gui.session import Session
from foldwise_gui.widgets.layout import STRETCH, Card, Disclosure, add, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.tabulation import TabulationView
from foldwise_gui.widgets.text import Label
from foldwise_gui.worker import Job

R2_ADVICE = "Take it from an earlier study of this outcome, never from a model fitted to these patients."
STEP = 0.001


class SampleSizeCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Are there enough patients?")
        self._session = session
        self._cohort: Cohort | None = None
        self._anticipated: float | None = None
        self.advice = Banner()
        self.r2 = QDoubleSpinBox(decimals=3, singleStep=0.01)
        self.r2.setKeyboardTracking(False)
        self.r2.valueChanged.connect(self._anticipate)
        self._r2_label, self._criteria = Label(wrap=False), TabulationView()
        parts = row(self._r2_label, self.r2, STRETCH), Label(R2_ADVICE, "small"), self._criteria
        self.working = Disclosure("How this is worked out", *parts)
        add(self.body, self.advice, self.working)
        self.job = Job(self)
        self.job.produced.connect(self._show)
        self.job.refused.connect(self._refused)

    def present(self, cohort: Cohort) -> None:
        if self._cohort is not None and self._cohort.target != cohort.target:
            self._anticipated = None
        self._cohort = cohort
        specs, anticipated = self._session.study.models, self._anticipated
        self.job.call(lambda: advice(cohort, specs, anticipated))

    def _anticipate(self, r2: float) -> None:
        assert self._cohort is not None
        self._anticipated = r2
        self.present(self._cohort)

    def _refused(self, problem: Exception) -> None:
        self.advice.say(str(problem), "warning")

    def _show(self, found: Advice | None) -> None:
        self.setVisible(found is not None)
        if found:
            self.advice.say(found.sentence, "good" if found.enough else "warning")
            self._r2_label.setText(f"Anticipated {found.r2_label}")
            self.r2.setAccessibleName(self._r2_label.text())
            with QSignalBlocker(self.r2):
                self.r2.setRange(LEAST_R2, found.max_r2 - STEP)
                self.r2.setValue(found.r2)
            self._criteria.show_table(found.table)
