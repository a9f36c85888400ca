"""The small notations in which options are written."""

import csv
import math
import re
from argparse import ArgumentTypeError
from typing import Any

import msgspec

from foldwise.choices import ColumnChoices, Cutoff
from foldwise.report_choices import FigureChoices
from foldwise.study import ModelSpec

KNOTS = "4"


def names(text: str) -> tuple[str, ...]:
    """Commas part them; a name that holds one goes in double quotes."""
    return tuple(name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip())


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def answer(text: str) -> tuple[str, str]:
    question, sign, choice = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"write '{text}' as ID=CHOICE")
    return question, choice


def cutoff(text: str) -> Cutoff:
    if not (match := re.fullmatch(r"\s*([<>]=?)(.+)", text)):
        raise ArgumentTypeError(f"write '{text}' as a comparison, such as '>=5'")
    return msgspec.convert({"test": match[1], "value": number(match[2])}, Cutoff)


def column_choices(text: str) -> dict[str, ColumnChoices]:
    try:
        return msgspec.json.decode(text, type=dict[str, ColumnChoices])
    except msgspec.DecodeError as reason:
        raise ArgumentTypeError(str(reason)) from None


def view(text: str) -> tuple[str, dict[str, str]]:
    key, *settings = text.split(":")
    return key, {name: value for name, _, value in (setting.partition("=") for setting in settings)}


def figure(text: str) -> tuple[str, FigureChoices]:
    key, settings = view(text)
    fields: dict[str, Any] = {}
    for name, value in settings.items():
        if name not in ("title", "x", "y", "hide"):
            raise ArgumentTypeError(f"a figure has no setting '{name}'; choose from title, x, y, hide")
        if name == "hide":
            fields["hidden"] = value.split("+")
        else:
            fields[name] = value if name == "title" else list(map(number, value.split(",")))
    try:
        return key, msgspec.convert(fields, FigureChoices)
    except msgspec.ValidationError:
        raise ArgumentTypeError("a range has two ends, such as x=0,0.4") from None


def models(text: str) -> tuple[ModelSpec, ...]:
    """logistic:predictors=age+sex:splines=age@5:interactions=age*sex:backward,knn:fixed=1"""
    return tuple(_model(*view(item)) for item in names(text))


def _model(learner: str, settings: dict[str, str]) -> ModelSpec:
    fields: dict[str, Any] = {"learner": learner.lower()}
    for name, value in settings.items():
        if name not in ModelSpec.__dataclass_fields__:
            known = ", ".join(list(ModelSpec.__dataclass_fields__)[1:])
            raise ArgumentTypeError(f"a model has no setting '{name}'; choose from {known}")
        items = value.split("+")
        fields[name] = {
            "predictors": items,
            "log": items,
            "splines": {item.partition("@")[0]: item.partition("@")[2] or KNOTS for item in items},
            "interactions": [item.split("*") for item in items],
        }.get(name, value or "true")
    try:
        return msgspec.convert(fields, ModelSpec, strict=False)
    except msgspec.ValidationError as reason:
        raise ArgumentTypeError(f"{learner}: {reason}") from None
