"""Predictions for new patients, with what to beware of in each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from foldwise.arrays import Floats
from foldwise.data import Column, Table
from foldwise.data.interview import Interview
from foldwise.errors import Notice, Subject, Topic
from foldwise.intake import encode_patients
from foldwise.models.ranges import COVERAGE
from foldwise.prediction.final import Card, FinalModel
from foldwise.wording import brief, counted, listed

LIMITS = (f"{COVERAGE:.0%} range, from", f"{COVERAGE:.0%} range, to")
NOTHING_KNOWN = "No predictor is known, so there is no prediction."


@dataclass(frozen=True, eq=False)
class Predictions:
    table: Table
    names: tuple[str, ...]  # of the columns of `values`
    values: Floats  # NaN for a patient of whom nothing is known
    cautions: list[str]  # one for each row, mostly empty
    notices: tuple[Notice, ...]

    def summary(self, name: str) -> str:
        cautioned = sum(map(bool, self.cautions))
        return (
            f"{name} has predictions for {counted(len(self.cautions), 'row')}, {cautioned:,} with a caution."
        )


def span(card: Card, at: int) -> str:
    """The range of a number in the development data."""
    low, high = (brief(end) for end in card.percentiles[[0, -1], at])
    return f"{low} to {high}"


def outside(card: Card, x: Floats) -> np.ndarray:
    return np.asarray((x < card.percentiles[0]) | (x > card.percentiles[-1]))


def assess(model: FinalModel, x: Floats) -> tuple[Floats, list[str]]:
    """The predictions, and a caution for each patient who is unlike those that the model was made from."""
    card, values, cautions = model.card, model.predict(x), [""] * len(x)
    beyond, gaps = outside(card, x), np.isnan(x)
    for row in np.flatnonzero((beyond | gaps).any(axis=1)):
        if gaps[row].all():
            values[row], cautions[row] = np.nan, NOTHING_KNOWN
            continue
        odd = [f"{card.predictors[at].title} ({span(card, int(at))})" for at in np.flatnonzero(beyond[row])]
        missing = [card.predictors[at].title for at in np.flatnonzero(gaps[row])]
        parts = {
            "Outside the range of the development data": odd,
            "Missing or unknown, so filled in": missing,
        }
        cautions[row] = " ".join(
            f"{words}: {listed(names, whole=True)}." for words, names in parts.items() if names
        )
    return values, cautions


def predict_table(model: FinalModel, table: Table, answers: Mapping[str, str]) -> Predictions:
    """Raises Unanswered if the file leaves a doubt that would change the predictions."""
    card = model.card
    x, notices = encode_patients(
        table, model.choices(answers), card.predictors, card.percentiles, card.formulas
    )
    for at, count in enumerate(outside(card, x).sum(axis=0)):
        if count:
            name = card.predictors[at].name
            text = (
                f"{card.predictors[at].title} is outside the range of the development data "
                f"({span(card, at)}) in {count:,} of {len(x):,} rows. Those predictions are extrapolations."
            )
            notices += (Notice("warning", text, name),)
    values, cautions = assess(model, x)
    names = model.headings
    if likely := model.fitted.range:
        limits = likely.for_new_patients.limits(values[:, 0])
        names, values = (*names, *LIMITS), np.column_stack([values, limits])
    table = replace(table, columns=tuple(_as_answered(each, Interview(answers)) for each in table.columns))
    return Predictions(table, names, values, cautions, (*card.notices, *notices))


def _as_answered(column: Column, interview: Interview) -> Column:
    """Dates that a spreadsheet has swapped were never text, so they go back as the user said to read them."""
    reading = interview.answer(Subject(Topic.READING, column.name), column.readings)
    return replace(column, values=column.readings[reading]) if reading else column
