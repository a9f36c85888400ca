"""The form for one patient. Nothing typed here is kept."""

import math
import re

import numpy as np
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from foldwise.arrays import Floats
from foldwise.data.numbers import typed_date
from foldwise.errors import InputError
from foldwise.formulas.derivations import Input
from foldwise.intake.labelling import describe_range
from foldwise.measures.measure import DASH, decimals, number
from foldwise.models.ranges import COVERAGE
from foldwise.prediction.final import FinalModel
from foldwise.prediction.predicting import assess
from foldwise.wording import brief
from foldwise_gui.widgets.inputs import Choice
from foldwise_gui.widgets.layout import MARGIN, STRETCH, Card, add, clear, column, row, scrolling
from foldwise_gui.widgets.notices import Banner
from foldwise_gui.widgets.text import Button, Label
from foldwise_gui.worker import Job

MOST_FIELDS = 100
# A comma is a decimal mark, except where it could as well part the thousands.
NUMBER = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(\d{1,15}[.,]?\d*|[.,]\d+)")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?")  # whole, so that half a date gives no risk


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
        for side in (0, 2):  # the names, and the ranges
            self._grid.setColumnStretch(side, 1)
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
        self.range = Label("")
        add(self._answers, self.range)
        inputs = card.inputs
        for at, each in enumerate(inputs if len(inputs) <= MOST_FIELDS else ()):
            field = self.fields[each.column.name] = self._field(each, entered.get(each.column.name, ""))
            field.setFixedWidth(170)
            self._grid.addWidget(Label(each.column.title), at, 0)
            self._grid.addWidget(field, at, 1)
            self._grid.addWidget(Label(_hint(each), "small", wrap=False), at, 2)
        self._work()

    def _field(self, asked: Input, text: str) -> Choice | QLineEdit:
        if levels := asked.column.levels:
            options = {"": "Not known"} | {level: level for level in levels}
            choice = Choice(asked.column.title, options, text if text in options else "")
            choice.chosen.connect(self._work)
            return choice
        line = QLineEdit(text, placeholderText="Not known")
        line.setAccessibleName(asked.column.title)
        line.textEdited.connect(self._work)
        return line

    def _clear(self) -> None:
        self.fields = {}
        self.present(self._model)

    def _work(self) -> None:
        model, texts = self._model, {name: _text(field) for name, field in self.fields.items()}
        inputs = model.card.inputs
        self.job.stop()
        for value in self.values:
            value.setText(DASH)  # never the risk of what stood in the form before
        self.range.setText("")
        if len(inputs) > MOST_FIELDS:
            self.caution.say(f"This model needs {len(inputs):,} predictors. Give them as a file.", "info")
        elif inputs and not any(texts.values()):
            self.caution.say(
                "Enter the patient's values. Beside each number is its range in the development data.", "info"
            )
        else:
            try:
                given = np.array(
                    [[_value(each, texts[each.column.name], model) for each in inputs]], dtype=float
                )
            except InputError as problem:
                self.caution.say(str(problem), "error")
            else:
                self.job.call(lambda: assess(model, model.card.coded(given)))

    def _show(self, found: tuple[Floats, list[str]]) -> None:
        (values,), (caution,) = found
        for label, value in zip(self.values, values):
            label.setText(shown(value, self._model.gives_risks))
        if (likely := self._model.fitted.range) and not np.isnan(values).any():
            low, high = (
                f"{end:,.0f}" if likely.whole else shown(end, False)
                for end in likely.for_new_patients.limits(values)[0]
            )
            self.range.setText(f"Expect {low} to {high} in {COVERAGE:.0%} of patients.")
        self.caution.say(caution, "warning")


def _text(field: Choice | QLineEdit) -> str:
    return str(field.value) if isinstance(field, Choice) else field.text().strip().replace("−", "-")


def _hint(asked: Input) -> str:
    if asked.percentiles:
        return f"{brief(asked.percentiles[0])} to {brief(asked.percentiles[-1])}"
    return "as 2024-12-31" if asked.is_date else ""


def _value(asked: Input, text: str, model: FinalModel) -> float:
    column = asked.column
    if not text:
        return math.nan
    if column.levels:
        return column.levels.index(text)
    if asked.is_date:
        if not DATE.fullmatch(text) or math.isnan(days := typed_date(text)):
            raise InputError(f"Give {column.title} as a date, such as 2024-12-31.")
        return days
    if not NUMBER.fullmatch(text):
        raise InputError(f"Give {column.title} as a plain number, such as 1200 or 1.2.")
    value, chosen = float(text.replace(",", ".")), model.card.chosen(column.name)
    if not chosen.limits[0] <= value <= chosen.limits[1]:
        raise InputError(f"{column.title} is outside its valid range, which is {describe_range(chosen)}.")
    return value
