"""Reads an outcome with ordered levels."""

import re

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.choices import DataChoices
from foldwise.cohort import Target
from foldwise.data.column import Column
from foldwise.data.interview import Interview
from foldwise.data.target import MAX_CLASSES, Claim, as_classes, looks_like_codes, require_patients
from foldwise.names import tokens
from foldwise.outcomes.multiclass.target import MulticlassReader

# Outcome scales that are always analysed as ordered.
SCALES = re.compile(r"\b(m ?rs|rankin|gose?|glasgow outcome|cpc|nyha|ecog|clavien)(?![a-z])")
NUMBERED = re.compile(r"\d+(?![\d.,]\d)")


def _halves(y: Floats, patient: Ints) -> Ints:
    """For each cut, the patients on its emptier side."""
    sides = [(patient[y <= level], patient[y > level]) for level in np.unique(y)[:-1]]
    return np.array([min(len(np.unique(side)) for side in pair) for pair in sides], dtype=np.int64)


def smaller_half(y: Floats, patient: Ints) -> int:
    """At the cut that divides the patients most evenly. A single level may be as rare as it likes."""
    return int(_halves(y, patient).max(initial=0))


class OrdinalReader(MulticlassReader):
    meaning = "Ordered levels, such as a grade"

    def claim(self, outcome: Column, choices: DataChoices) -> Claim:
        if choices.time or choices.event or not 2 < outcome.distinct <= MAX_CLASSES:
            return "no"
        numbered = all(NUMBERED.match(outcome.spelling(level)) for level in outcome.occurring())
        if outcome.ordered or ((numbered or outcome.codes) and SCALES.search(tokens(outcome.name))):
            return "sure"
        return "maybe" if looks_like_codes(outcome) or (numbered and outcome.storage == "category") else "no"

    def define(self, outcome: Column, choices: DataChoices, interview: Interview) -> Target:
        levels = as_classes(outcome).levels
        if outcome.storage == "category" and not outcome.ordered:
            order = " < ".join(levels)
            interview.tell(f"The levels of {outcome.title} are taken in this order: {order}.", outcome.name)
        return Target("ordinal", outcome.name, outcome.title, levels)

    def check(self, target: Target, y: Floats, patient: Ints, fitting: bool) -> None:
        who = f"{target.column} on the emptier side of its most even cut"
        require_patients(smaller_half(y, patient), who, fitting, "Add patients, or choose another outcome.")

    def signals(self, target: Target, y: Floats) -> dict[str, Floats]:
        """The lowest and the highest level are often events in themselves, such as death."""
        each = list(super().signals(target, y).items())
        return dict([(f"the level of {target.title}", y), each[0], each[-1]])

    def groups(self, target: Target, y: Floats) -> tuple[Ints, tuple[str, ...]]:
        """The two sides of the most even cut: a column for every level would not fit a page."""
        below = np.bincount(y.astype(np.int64), minlength=len(target.classes)).cumsum()[:-1]
        cut = 1 + int(np.argmin(np.abs(below - len(y) / 2)))
        sides = (dict.fromkeys([side[0], side[-1]]) for side in (target.classes[:cut], target.classes[cut:]))
        return (y >= cut).astype(np.int64), tuple(" to ".join(side) for side in sides)

    def sentence(self, target: Target, y: Floats) -> str:
        levels, median = target.classes, int(np.quantile(y, 0.5, method="lower"))
        return (
            f"{target.label}, {len(levels)} levels from {levels[0]} to {levels[-1]}; median {levels[median]}"
        )


READER = OrdinalReader()
