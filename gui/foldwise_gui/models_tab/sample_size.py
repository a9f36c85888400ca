"""Whether there are enough patients for these predictors."""

from foldwise.cohort import Cohort
from foldwise.views.sample_size import Advice, advice
from foldwise_gui.session import Session
from foldwise_gui.widgets.inputs import Number
from foldwise_gui.widgets.layout import STRETCH, Card, Disclosure, add, row
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.tabulation import TabulationView
from foldwise_gui.widgets.text import Label
from foldwise_gui.worker import Job

R2_ADVICE = "Take it from an earlier study of this outcome, never from a model fitted to these patients."


class SampleSizeCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Are there enough patients?")
        self._session = session
        self.advice = Banner()
        self.r2 = Number("Anticipated R²", 0.001, 0.999, "Not known", decimals=3)
        self.r2.setSingleStep(0.01)
        self.r2.chosen.connect(lambda r2: session.choose(anticipated_r2=r2))
        self._r2_label, self._criteria = Label("Anticipated R²", wrap=False), TabulationView()
        parts = row(self._r2_label, self.r2, STRETCH), Label(R2_ADVICE, "small"), self._criteria
        self.working = Disclosure("How this is worked out", *parts)
        add(self.body, self.advice, self.working)
        self.job = Job(self)
        self.job.produced.connect(self._show)
        self.job.refused.connect(self._refused)

    def present(self, cohort: Cohort) -> None:
        study = self._session.study
        self.r2.select(study.anticipated_r2)
        self.job.call(lambda: advice(cohort, study.models, study.anticipated_r2))

    def _refused(self, problem: Exception) -> None:
        self._criteria.hide()  # they are those of another R²
        self.advice.say(str(problem), "warning")

    def _show(self, found: Advice | None) -> None:
        self.setVisible(found is not None)
        if found:
            self.advice.say(found.sentence, "good" if found.enough else "warning")
            self._r2_label.setText(f"Anticipated {found.r2_label}")
            self.r2.setAccessibleName(self._r2_label.text())
            self._criteria.show_table(found.table)
            self._criteria.show()
