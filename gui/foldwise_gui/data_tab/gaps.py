"""The study's one choice on missing predictors."""

from dataclasses import replace

import numpy as np

from foldwise.choices import Handling
from foldwise.intake.gaps import IMPUTATIONS, WAYS
from foldwise.models.multiple_imputation import imputations_for
from foldwise_gui.data_tab.pane import Pane
from foldwise_gui.session import Session
from foldwise_gui.widgets.inputs import Choice, Count
from foldwise_gui.widgets.layout import STRETCH, Card, column, framed, row
from foldwise_gui.widgets.text import Label

RECOMMENDED: Handling = "regression"
MEANINGS: dict[Handling, str] = {
    "regression": "Each gap is estimated from the patient's other predictors, in new patients too. The "
    "ratios that are reported allow for this by multiple imputation.",
    "multiple": "Each model is fitted to several plausible versions of the data, and they are combined into "
    "one. It predicts about as well as regression, and takes longer.",
    "median": "Each gap gets the median, or the commonest level. This biases the ratios that are reported, "
    "and makes their intervals too narrow.",
    "complete": "Patients with any gap are left out. This wastes data, and can mislead if they differ from "
    "the rest.",
}


class Gaps(Pane):
    """It stays on show when a choice is refused, so that the choice can be taken back."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        labels = WAYS | {RECOMMENDED: f"{WAYS[RECOMMENDED]} (recommended)"}
        self.way = Choice("Handling of missing values", labels)
        self.imputations = Count("Imputations", IMPUTATIONS[0], IMPUTATIONS[-1], unset="Automatic")
        self.meaning = Label(role="muted")
        self._count = framed(row(Label("Imputations", wrap=False), self.imputations))
        self.card = Card("Missing values", row(self.way, self._count, STRETCH, gap=16), self.meaning)
        self.setLayout(column(self.card))
        self.way.chosen.connect(self._choose)
        self.imputations.chosen.connect(self._count_chosen)

    def redraw(self) -> None:
        way, prepared = self.choices.missing, self.prepared
        cohorts = [prepared.everyone, prepared.external] if prepared else []
        has_gaps = any(cohort is not None and np.isnan(cohort.x).any() for cohort in cohorts)
        self.card.setVisible(has_gaps or way != RECOMMENDED)
        self.way.select(way)
        self.imputations.select(self.choices.imputations)
        self._count.setVisible(way == "multiple" or self.choices.imputations is not None)
        meaning = MEANINGS[way]
        if way == "multiple" and prepared and self.choices.imputations is None:
            count = imputations_for(np.isnan(prepared.cohort.x), None)
            meaning += f" For this share of incomplete rows, there are {count} imputations."
        self.meaning.setText(meaning)

    def _choose(self, way: Handling) -> None:
        self.take(replace(self.choices, missing=way, imputations=None))

    def _count_chosen(self, count: int | None) -> None:
        self.take(replace(self.choices, imputations=count))
