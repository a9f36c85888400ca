"""The computed columns of a study as the development file fixed them, ready for any other patient."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Predictor
from foldwise.data.numbers import typed_number
from foldwise.formulas.operations import evaluate
from foldwise.formulas.tree import Name, Node, names_in, switch
from foldwise.names import folded

PERCENTILES = np.linspace(0, 1, 21)  # what a model keeps of each number, to check the range and units by


@dataclass(frozen=True)
class Input:
    """A column that a file or a form must supply."""

    column: Predictor
    is_date: bool = False
    percentiles: tuple[float, ...] = ()  # of a number in the development file, from its lowest to its highest


@dataclass(frozen=True)
class Derivation:
    column: Predictor
    formula: str
    tree: Node  # it reads Inputs and earlier Derivations, and includes any valid range or merging of levels
    is_date: bool = False


@dataclass(frozen=True)
class Formulas:
    inputs: tuple[Input, ...] = ()
    derivations: tuple[Derivation, ...] = ()  # each after those that it reads

    def behind(self, names: Iterable[str]) -> "Formulas":
        """Only what it takes to work out those of the named columns that are computed."""
        wanted, read, kept = set(map(folded, names)), set[str](), list[Derivation]()
        for each in reversed(self.derivations):
            if folded(each.column.name) in wanted or each.column.name in read:
                kept.insert(0, each)
                read.update(names_in(each.tree))
        return Formulas(tuple(each for each in self.inputs if each.column.name in read), tuple(kept))

    def reading(self, names: Iterable[str]) -> set[str]:
        """These columns, and the computed ones that rest on any of them."""
        found = set(names)
        for each in self.derivations:
            if found.intersection(names_in(each.tree)):
                found.add(each.column.name)
        return found

    @property
    def columns(self) -> dict[str, Predictor]:
        parts: tuple[Input | Derivation, ...] = (*self.inputs, *self.derivations)
        return {each.column.name: each.column for each in parts}

    def coding(self, predictor: Predictor) -> Node:
        """A predictor's value in `Cohort.x`, which counts only the levels that the analysed rows have."""
        own, node = self.columns.get(predictor.name, predictor), Name(predictor.name)
        if own.levels == predictor.levels:
            return node
        old = [own.levels.index(level) if own.levels else typed_number(level) for level in predictor.levels]
        return switch(node, {value: at for at, value in enumerate(old)})

    def evaluate(self, inputs: Mapping[str, Floats], rows: int) -> dict[str, Floats]:
        """The inputs, and every computed column."""
        values = dict(inputs)
        for each in self.derivations:
            values[each.column.name] = evaluate(each.tree, values, rows)
        return values
