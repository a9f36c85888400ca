"""One typed column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.choices import ColumnType
from foldwise.cohort import Predictor
from foldwise.data.vocabulary import EVENT, NO, NO_EVENT, YES
from foldwise.names import folded
from foldwise.wording import brief, number_text, titled

SECONDS_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    storage: Literal["number", "category", "date"]
    values: Floats  # a number, the index of a level, or days since 1970; NaN is missing
    levels: tuple[str, ...] = ()
    ordered: bool = False
    label: str = ""  # the longer name that statistics programs keep
    codes: tuple[float, ...] = ()  # the number behind each level, where the file has value labels
    words: dict[str, Ints] = field(default_factory=dict)  # text among numbers or dates -> its rows
    readings: dict[str, Floats] = field(default_factory=dict)  # the ways to read an ambiguous column
    example: str = ""  # a cell that shows the ambiguity
    unit: str = ""
    spellings: tuple[str, ...] = ()  # the levels as the file writes them, if the user has labelled them

    def __len__(self) -> int:
        return len(self.values)

    @property
    def type(self) -> ColumnType:
        return "ordered" if self.ordered else self.storage

    @property
    def title(self) -> str:
        return titled(self.name, self.label, self.unit)

    @property
    def span(self) -> str:
        """The range of numbers or dates, for reading."""
        show = brief if self.storage == "number" else self.show
        return f"{show(self.tally[0][0])} to {show(self.tally[0][-1])}" if self.distinct else ""

    def as_predictor(self) -> Predictor:
        return Predictor(
            self.name,
            self.levels,
            self.ordered,
            label=self.label,
            unit=self.unit,
            spellings=self.spellings,
            codes=tuple("" if np.isnan(code) else number_text(code) for code in self.codes),
        )

    def spelling(self, level: str) -> str:
        return self.spellings[self.levels.index(level)] if self.spellings else level

    @cached_property
    def tally(self) -> tuple[Floats, Ints]:
        """The values that occur, rising, and how often each does."""
        ranked = np.sort(self.values)
        ranked = ranked[: np.searchsorted(ranked, np.nan)]
        edges = np.ones(len(ranked) + 1, dtype=bool)
        edges[1:-1] = ranked[1:] != ranked[:-1]
        starts = edges.nonzero()[0]
        return ranked[starts[:-1]], starts[1:] - starts[:-1]

    @cached_property
    def distinct(self) -> int:
        return len(self.tally[0])

    @cached_property
    def missing(self) -> int:
        return len(self) - int(self.tally[1].sum())

    @cached_property
    def whole(self) -> bool:
        return bool((self.tally[0] == np.rint(self.tally[0])).all())

    def show(self, value: float) -> str:
        if np.isnan(value):
            return ""
        if self.storage == "category":
            return self.levels[int(value)]
        if self.storage == "date":
            moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
            return str(moment).removesuffix("T00:00:00").replace("T", " ")
        return number_text(value)

    def text(self, row: int) -> str:
        """What a cell shows."""
        if np.isnan(self.values[row]):
            return next((word for word, rows in self.words.items() if row in rows), "")
        return self.show(self.values[row])

    def occurring(self) -> list[str]:
        return [self.show(value) for value in self.tally[0]]

    def take(self, rows: Ints) -> "Column":
        """These rows, which rise, of a column whose words and readings are settled."""
        if len(rows) == len(self):
            return self
        return replace(self, values=self.values[rows], words={}, readings={})

    def as_category(self) -> "Column":
        if self.storage == "category":
            return self
        index = recode(np.searchsorted(self.tally[0], self.values), range(self.distinct))
        for at, rows in enumerate(self.words.values()):
            index[rows] = self.distinct + at
        levels = (*self.occurring(), *self.words)
        return Column(self.name, "category", index, levels, label=self.label, unit=self.unit)

    def relevel(self, becomes: Sequence[str | None], levels: Sequence[str]) -> "Column":
        """Each level turned into another, or into missing."""
        position = {level: at for at, level in enumerate(levels)}
        values = recode(self.values, [position.get(new, np.nan) if new else np.nan for new in becomes])
        code = dict(zip(becomes, self.codes))
        codes = tuple(code.get(level, np.nan) for level in levels) if code else ()
        spelt = dict(zip(becomes, self.spellings))
        spellings = tuple(spelt.get(level, level) for level in levels) if spelt else ()
        return replace(self, values=values, levels=tuple(levels), codes=codes, spellings=spellings)

    def level_for(self, text: str) -> str | None:
        """The level that the user means by this text: its spelling, its label, its code, or a synonym."""
        if self.spellings and (own := replace(self, levels=self.spellings, spellings=()).level_for(text)):
            return self.levels[self.spellings.index(own)]
        if text in self.levels:
            return text
        for level, code in zip(self.levels, self.codes):
            if number_text(code) == text.strip():
                return level
        return same_level(text, self.levels)


def same_level(text: str, levels: Sequence[str]) -> str | None:
    wanted = folded(text).removesuffix(".0")
    kin = [{wanted, folded(text)}]
    # Synonyms are safe only for a pair: among three codes, 1 need not mean yes.
    if len(levels) <= 2 and all(folded(level) in EVENT | NO_EVENT for level in levels):
        kin += [set(words) for words in (YES, NO, EVENT, NO_EVENT) if wanted in words]
    return next((level for words in kin for level in levels if folded(level) in words), None)


def recode(index: Floats | Ints, values: Sequence[float] | Floats) -> Floats:
    """`values[index]`, missing where the index is missing, -1 or one past the end."""
    return np.append(np.asarray(values, dtype=float), np.nan)[np.fmax(index, -1).astype(np.int64)]
