"""The kinds of value in a formula, and how one kind may stand in for another."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from foldwise.arrays import Floats
from foldwise.data.column import Column
from foldwise.data.level_order import sorted_levels
from foldwise.data.numbers import typed_date
from foldwise.data.vocabulary import NO, YES
from foldwise.formulas.tree import Node, Number, Phrase, switch
from foldwise.names import folded
from foldwise.wording import quoted

Kind = Literal["number", "condition", "category", "date"]
CONDITION_LEVELS = ("No", "Yes")
UNKNOWN = {
    "unknown",
    "unk",
    "missing",
    "not known",
    "not recorded",
    "not done",
    "not measured",
    "not available",
}


@dataclass(frozen=True)
class Bound:
    """A phrase that has been checked. Its tree gives a number, 1 or 0, a level's index, or days."""

    phrase: Phrase
    tree: Node
    kind: Kind
    levels: tuple[str, ...] = ()
    ordered: bool = False
    source: Column | None = None  # if it is a column as it stands

    @property
    def subject(self) -> str:
        """For the start of a message."""
        if self.phrase.kind == "text":
            return f"“{self.phrase.text}”"
        return self.source.name if self.source else "This"

    def column(self, name: str, values: Floats) -> Column:
        if self.kind == "condition":
            return Column(name, "category", values, CONDITION_LEVELS)
        return Column(name, self.kind, values, self.levels, self.ordered)


def as_amount(value: Bound) -> Node:
    """Yes counts as 1, and no as 0."""
    if value.kind == "date":
        raise value.phrase.mistake(
            f"{value.subject} is a date, not a number. Take one date from another to get days."
        )
    if value.kind != "category":
        return value.tree
    if value.phrase.kind == "text":
        raise value.phrase.mistake(
            f"{value.subject} is text, not a number. If it is a column, put it in square brackets."
        )
    words = _known_levels(value)
    if not set(words.values()) <= YES | NO:
        raise value.phrase.mistake(
            f"{value.subject} holds {quoted(value.levels)}, not numbers or yes and no. "
            f'Compare it with one of them, as in == "{value.levels[0]}", or change its type.'
        )
    return switch(value.tree, {at: word in YES for at, word in words.items()})


def _known_levels(value: Bound) -> dict[int, str]:
    spellings = value.source.spellings if value.source else ()
    words = enumerate(map(folded, spellings or value.levels))
    return {at: word for at, word in words if word not in UNKNOWN}


def beside_level(category: Bound, level: Number) -> Node:
    """Whether a patient whose smoking is "Unknown" smokes is unknown too, unless that very level is meant."""
    known = _known_levels(category)
    if len(known) == len(category.levels) or level.value not in known:
        return category.tree
    return switch(category.tree, {at: at for at in known})


def as_condition(value: Bound) -> Node:
    if value.kind in ("condition", "category"):
        return as_amount(value)
    if value.kind == "number" and value.source and np.isin(value.source.tally[0], (0, 1)).all():
        return switch(value.tree, {0: 0, 1: 1})
    raise value.phrase.mistake(f"{value.subject} is not a yes or no. Compare it with something, as in > 5.")


def as_date(value: Bound) -> Node:
    if value.kind == "date":
        return value.tree
    if value.phrase.kind == "text" and not np.isnan(days := typed_date(value.phrase.text)):
        return Number(days)
    raise value.phrase.mistake(
        f'{value.subject} is not a date. Use a column of dates, or write "2024-12-31".'
    )


def as_level(value: Bound, category: Bound) -> Number:
    """A written value, such as "Yes" or 2, as the index of that level."""
    text = value.phrase.text
    like = category.source or category.column("", np.empty(0))
    if (level := like.level_for(text)) is None:
        raise value.phrase.mistake(
            f"{category.subject} is never “{text}”. Choose {quoted(like.levels, 'or')}."
        )
    return Number(like.levels.index(level))


def alike(values: list[Bound]) -> list[Bound]:
    """As values of one kind, so that they can be compared or stand in for each other."""
    kinds = {value.kind for value in values}
    if "date" in kinds:
        return [Bound(value.phrase, as_date(value), "date") for value in values]
    if kinds == {"condition"}:
        return values
    if kinds != {"category"}:
        return [Bound(value.phrase, as_amount(value), "number") for value in values]
    if len({value.levels for value in values}) == 1:
        return values
    spelt = {folded(level): level for value in reversed(values) for level in value.levels}
    levels, ordered = sorted_levels(list(spelt.values()))
    place = {folded(level): at for at, level in enumerate(levels)}
    return [
        replace(
            value,
            tree=switch(value.tree, {at: place[folded(level)] for at, level in enumerate(value.levels)}),
            levels=tuple(levels),
            ordered=ordered,
        )
        for value in values
    ]
