"""The form for one patient. Nothing typed here is kept."""

import math
import re

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from foldwise.arrays import Floats
from foldwise.measures.measure import DASH, decimals, number
from foldwise.prediction.final import FinalModel
from foldwise.prediction.predicting import assess, span
from foldwise.wording import listed
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import MARGIN, STRETCH, Card, add, clear, column, row, scrolling
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label
from foldwise_gui.worker import Job

MOST_FIELDS = 100
# A comma is a decimal mark, except where it could as well part the thousands.
NUMBER = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(\d{1,15}[.,]?\d*|[.,]\d+)")


def shown(value: float, is_risk: bool) -> str:
    if math.isnan(value):
        return DASH
    if not is_risk:
        return number(value, decimals(value / 10))
    return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"


class PatientForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Choice | QLineEdit] = {}
        self.values: list[Label] = []
        self.caution = Banner("", "warning")
        self._grid, self._answers = QGridLayout(), column(gap=2)
        self._grid.setColumnStretch(0, 1)
        self._grid.setHorizontalSpacing(12)
        form = scrolling(column(self._grid, STRETCH, margin=4))
        self.next = Button("Clear for the next patient", self._clear)
        answer = Card("", self._answers, self.caution, STRETCH, row(self.next, STRETCH))
        answer.setFixedWidth(330)
        self.setLayout(row(form, answer, gap=MARGIN, grow=form))
        self.job = Job(self)
        self.job.produced.connect(self._show)

    def present(self, model: FinalModel) -> None:
        """What has been entered stays, so that models can be compared on one patient."""
        entered = {name: _text(field) for name, field in self.fields.items()}
        self._model, self.fields, card = model, {}, model.card
        for layout in (self._grid, self._answers):
            clear(layout)
        self.values = [Label(DASH, "title") for _ in model.headings]
        for heading, value in zip(model.headings, self.values):
            add(self._answers, Label(heading, "muted"), value)
        for at, predictor in enumerate(card.predictors if len(card.predictors) <= MOST_FIELDS else ()):
            name, field = (
                predictor.name,
                self._field(predictor.name, predictor.levels, entered.get(predictor.name, "")),
            )
            self.fields[name] = field
            field.setFixedWidth(170)
            self._grid.addWidget(Label(name), at, 0)
            self._grid.addWidget(field, at, 1)
            self._grid.addWidget(
                Label("" if predictor.levels else span(card, at), "small", wrap=False), at, 2
            )
        self._work()

    def _field(self, name: str, levels: tuple[str, ...], text: str) -> Choice | QLineEdit:
        if levels:
            options = {"": "Not known"} | {level: level for level in levels}
            choice = Choice(name, options, text if text in options else "")
            choice.chosen.connect(self._work)
            return choice
        line = QLineEdit(text, placeholderText="Not known")
        line.setAccessibleName(name)
        line.textEdited.connect(self._work)
        return line

    def _clear(self) -> None:
        self.fields = {}
        self.present(self._model)

    def _work(self) -> None:
        model, texts = self._model, {name: _text(field) for name, field in self.fields.items()}
        predictors = model.card.predictors
        self.job.stop()
        for value in self.values:
            value.setText(DASH)  # never the risk of what stood in the form before
        if len(predictors) > MOST_FIELDS:
            self.caution.say(f"This model needs {len(predictors):,} predictors. Give them as a file.", "info")
        elif predictors and not any(texts.values()):
            self.caution.say(
                "Enter the patient's values. Beside each number is its range in the development data.", "info"
            )
        elif wrong := [
            p.name for p in predictors if texts[p.name] and not (p.levels or NUMBER.fullmatch(texts[p.name]))
        ]:
            self.caution.say(f"Give {listed(wrong)} as a plain number, such as 1200 or 1.2.", "error")
        else:
            x = np.array([[_coded(texts[each.name], each.levels) for each in predictors]], dtype=float)
            self.job.call(lambda: assess(model, x))

    def _show(self, found: tuple[Floats, list[str]]) -> None:
        (values,), (caution,) = found
        for label, value in zip(self.values, values):
            label.setText(shown(value, self._model.gives_risks))
        self.caution.say(caution, "warning")


def _text(field: Choice | QLineEdit) -> str:
    return str(field.value) if isinstance(field, Choice) else field.text().strip().replace("−", "-")


def _coded(text: str, levels: tuple[str, ...]) -> float:
    if not text:
        return math.nan
    return levels.index(text) if levels else float(text.replace(",", "."))
