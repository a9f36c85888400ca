"""Reads an outcome with several classes."""

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.choices import DataChoices
from foldwise.cohort import Target
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.pictures import class_bars
from foldwise.data.target import (
    Claim,
    TargetReader,
    as_classes,
    class_index,
    event_label,
    looks_like_codes,
    patients_in,
    require_patients,
)
from foldwise.exhibits import Figure
from foldwise.wording import listed, percent

NAMED_CLASSES = 8


class MulticlassReader:
    meaning = "One of several classes"

    def claim(self, outcome: Column, choices: DataChoices) -> Claim:
        if choices.time or choices.event or outcome.distinct == 2:
            return "no"
        return "maybe" if outcome.storage == "category" or looks_like_codes(outcome) else "no"

    def define(self, outcome: Column, choices: DataChoices, interview: Interview) -> Target:
        return Target("multiclass", outcome.name, outcome.title, as_classes(outcome).levels)

    def encode(self, target: Target, outcome: Column, time: Column | None) -> Floats:
        return class_index(target, outcome)

    def check(self, target: Target, y: Floats, patient: Ints, fitting: bool) -> None:
        remedy = "Merge that class with another, mark it as missing, or leave its rows out with a filter."
        for at, name in enumerate(target.classes):
            who = event_label(target.title, name)
            require_patients(
                patients_in(y == at, patient), who, fitting, remedy if fitting else "Add patients."
            )

    def events(self, y: Floats) -> int | None:
        return None

    def signals(self, target: Target, y: Floats) -> dict[str, Floats]:
        return {
            event_label(target.title, name): (y == at).astype(float) for at, name in enumerate(target.classes)
        }

    def groups(self, target: Target, y: Floats) -> tuple[Ints, tuple[str, ...]]:
        return y.astype(np.int64), target.classes

    def sentence(self, target: Target, y: Floats) -> str:
        counts = np.bincount(y.astype(np.int64), minlength=len(target.classes))
        shares = (
            f"{name} in {count:,} ({percent(count, len(y))})" for name, count in zip(target.classes, counts)
        )
        return f"{target.label}: {listed(shares, most=NAMED_CLASSES, whole=True)}"

    def figure(self, target: Target, y: Floats) -> Figure:
        return class_bars(target.title, y, target.classes)


READER: TargetReader = MulticlassReader()
