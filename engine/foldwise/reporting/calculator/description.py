"""All that a calculator asks, works out and says. The page and the workbook add only their looks."""

import math
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.data.interview import subjects
from foldwise.data.numbers import is_number, typed_number
from foldwise.errors import InputError, Topic
from foldwise.formulas import evaluate
from foldwise.formulas.derivations import Input
from foldwise.formulas.tree import Name, Node, call
from foldwise.intake import describe_filter
from foldwise.measures.measure import decimals
from foldwise.names import folded
from foldwise.prediction.final import Card, FinalModel
from foldwise.prediction.predicting import LIMITS
from foldwise.prose import joined
from foldwise.reporting.calculator.workings import (
    Step,
    Workings,
    limits,
    predictions,
    terms_of,
    total,
    weighted,
)
from foldwise.version import VERSION
from foldwise.wording import brief

MOST_FIELDS = 100
POINTS = "Total points"
TRIAL_PATIENTS, TRIAL_GAPS, TRIAL_TOLERANCE = 200, 0.2, 1e-8
TRIAL_DAYS = (0, 20_000)  # dates from 1970 to 2024


@dataclass(frozen=True, kw_only=True)
class Field:
    """Something that is asked about the patient."""

    name: str  # what formulas call it: a number, the index of a level, or days since 1970
    column: str
    title: str
    levels: tuple[str, ...]
    is_date: bool
    valid: tuple[float, float]  # a number beyond these is refused
    codes: tuple[float, ...]  # numbers that mean "not known"

    @property
    def refusal(self) -> str:
        low, high = self.valid
        ends = [
            f"{word} {brief(end)}"
            for word, end in (("at least", low), ("at most", high))
            if math.isfinite(end)
        ]
        if self.levels:
            return "Choose from the list."
        if self.is_date:
            return "Give a date."
        return (
            f"Give a number that is {joined(ends)}." if ends else "Give a plain number, such as 1200 or 1.2."
        )


@dataclass(frozen=True)
class Span:
    """The range of a field or a computed predictor in the development data."""

    name: str
    title: str
    low: float
    high: float

    @property
    def text(self) -> str:
        return f"{brief(self.low)} to {brief(self.high)}"


@dataclass(frozen=True)
class Result:
    name: str
    title: str
    decimals: int | None  # None for a risk


@dataclass(frozen=True, kw_only=True)
class Calculator:
    title: str
    fields: tuple[Field, ...]
    steps: tuple[Step, ...]  # each reads fields and earlier steps
    known: str  # the step that counts the known predictors; without any there is no prediction
    results: tuple[Result, ...]
    spans: tuple[Span, ...]
    about: tuple[str, ...]
    warning: str = "This calculator is a research tool, not a certified medical device."

    def work_out(self, given: Floats) -> Floats:
        """From a column for each field to one for each result."""
        values = {field.name: own for field, own in zip(self.fields, given.T)}
        for step in self.steps:
            values[step.name] = evaluate(step.formula, values, len(given))
        return np.column_stack([values[result.name] for result in self.results])


def describe(model: FinalModel) -> Calculator:
    card, fitted, work = model.card, model.fitted, Workings()
    _check_suitable(model)
    fields = tuple(_field(card, each, f"field {at}") for at, each in enumerate(card.inputs))
    columns: dict[str, Node] = {field.column: Name(field.name) for field in fields}
    formulas = card.formulas.behind(each.name for each in card.predictors)
    for each in formulas.derivations:
        columns[each.column.name] = work.add_formula(each.column.title, each.tree, columns)
    given = {
        each.name: work.add_formula(each.title, formulas.coding(each), columns) for each in card.predictors
    }
    known = work.add(
        "Predictors known", total([call("not", call("missing", each)) for each in given.values()])
    )
    terms = terms_of(work, fitted.recipe, given)
    predicted = zip(model.headings, predictions(work, fitted, terms), strict=True)
    outputs = {title: work.add(title, formula) for title, formula in predicted}
    if fitted.range:
        ends = limits(work, fitted.range.for_new_patients, outputs[model.headings[0]])
        outputs |= {title: work.add(title, end) for title, end in zip(LIMITS, ends)}
    trial = _trial_patients(card)
    wanted = model.predict(card.coded(trial))
    digits = None if model.gives_risks else decimals(float(np.median(np.abs(wanted))))
    results = [Result(step.name, title, digits) for title, step in outputs.items()]
    if card.points is not None:  # a gap that is filled in can make the total a fraction
        results.append(Result(work.add(POINTS, weighted(card.points.tolist(), terms)).name, POINTS, 1))
    calculator = Calculator(
        title=f"Calculator: {fitted.target.label}",
        fields=fields,
        steps=tuple(work.steps),
        known=known.name,
        results=tuple(results),
        spans=_spans(card, columns),
        about=_about(model),
    )
    # A calculator that differs from its model must never leave the building.
    found = calculator.work_out(trial)[:, : card.outputs]
    if not np.allclose(found, wanted, rtol=TRIAL_TOLERANCE, atol=TRIAL_TOLERANCE * np.abs(wanted).mean()):
        raise InputError(
            f"A calculator would not give exactly the predictions of {card.label}, so none was "
            "written. If the study was saved by an earlier release, run the comparison again."
        )
    return calculator


def _check_suitable(model: FinalModel) -> None:
    label, count = model.card.label, len(model.card.inputs)
    if not model.has_calculator:
        raise InputError(
            f"{label} has no equation, so it cannot be a calculator. Choose a regression or a points score."
        )
    if not 0 < count <= MOST_FIELDS:
        raise InputError(
            f"{label} needs {count:,} values a patient, and a calculator asks for 1 to {MOST_FIELDS}. "
            "Choose another model."
        )


def _field(card: Card, asked: Input, name: str) -> Field:
    column, chosen, answers = asked.column, card.chosen(asked.column.name), card.choices.answers
    codes = [typed_number(text) for text in chosen.missing or () if is_number(text)]
    codes += [
        subject.code or 0.0
        for id, subject in subjects(answers)
        if subject.topic in (Topic.CODE, Topic.ZERO)
        and folded(subject.name) == folded(column.name)
        and answers[id] == "missing"
    ]
    return Field(
        name=name,
        column=column.name,
        title=column.title,
        levels=column.levels,
        is_date=asked.is_date,
        valid=chosen.limits,
        codes=() if column.levels else tuple(codes),
    )


def _spans(card: Card, columns: dict[str, Node]) -> tuple[Span, ...]:
    numbers = {each.column: each.percentiles for each in card.inputs if each.percentiles and not each.is_date}
    numbers |= {
        each: tuple(own.tolist()) for each, own in zip(card.predictors, card.percentiles.T) if not each.levels
    }
    return tuple(
        Span(node.name, column.title, own[0], own[-1])
        for column, own in numbers.items()
        if isinstance(node := columns[column.name], Name)
    )


def _about(model: FinalModel) -> tuple[str, ...]:
    card = model.card
    criteria = joined([f"“{describe_filter(rule)}”" for rule in card.choices.filters])
    holds = (
        model.privacy
        if card.disclosures
        else "This calculator holds no patient data, and sends nothing anywhere."
    )
    paragraphs = (
        f"Model: {card.label}. {' '.join(card.history)}",
        f"It was made for patients who meet {criteria}." if criteria else "",
        "A value that is not known is filled in just as it was when the model was developed. The "
        "prediction is then less certain."
        if len(card.predictors) > 1
        else "It needs every value that it asks for.",
        f"{holds} It was written by Foldwise {VERSION}.",
    )
    return tuple(filter(None, paragraphs))


def _trial_patients(card: Card) -> Floats:
    """Made up, with every level and many gaps."""
    rng = np.random.default_rng(0)

    def column(asked: Input) -> Floats:
        if asked.column.levels:
            return rng.integers(len(asked.column.levels), size=TRIAL_PATIENTS).astype(float)
        if asked.percentiles:
            return np.quantile(asked.percentiles, rng.random(TRIAL_PATIENTS))
        return rng.uniform(*TRIAL_DAYS, TRIAL_PATIENTS).round()

    patients = np.column_stack([column(asked) for asked in card.inputs])
    return np.where(rng.random(patients.shape) < TRIAL_GAPS, np.nan, patients)
