"""Applies the user's choices and answers to one column, the same way in every file."""

from dataclasses import replace

import numpy as np

from foldwise.choices import ColumnChoices, DataChoices
from foldwise.data.column import Column, recode
from foldwise.data.guessing import guess
from foldwise.data.interview import Interview
from foldwise.data.numbers import LIMIT, decimal_mark, parse_number
from foldwise.data.table import Table
from foldwise.data.words import (
    BLANKS,
    EVENT,
    MISSING,
    NO,
    NO_EVENT,
    YES,
    counted,
    folded,
    number_text,
    quoted,
)
from foldwise.errors import InputError, Question
from foldwise.intake.codes import suspect_codes

AS_FOUND = ColumnChoices()
READINGS = {
    "point": "The point is the decimal mark (1,234.5)",
    "comma": "The comma is the decimal mark (1.234,5)",
    "day": "The day comes first",
    "month": "The month comes first",
}
LIMITS = {"limit": "The limit itself", "half": "Half of a lower limit", "missing": "Missing"}
LABEL_MISSING = {"missing": "It means missing", "keep": "It is a true value"}


class Settler:
    """Hands out a table's columns under the names that the choices use, each settled once."""

    def __init__(
        self, table: Table, choices: DataChoices, interview: Interview, further: bool = False
    ) -> None:
        """`further` is for any file but the development file."""
        self.table, self.interview, self.further = table, interview, further
        self.where = f" in {table.name}" if further else ""
        self._choices = {folded(name): chosen for name, chosen in choices.columns.items()}
        self._outcome = folded(choices.outcome)
        self._settled: dict[str, Column] = {}
        self._codes: dict[str, list[float]] = {}
        for id in choices.answers:
            kind, _, rest = folded(id).partition(":")
            if kind == "zero":
                self._codes.setdefault(rest, []).append(0.0)
            elif kind.startswith("code") and not np.isnan(code := parse_number(kind.removeprefix("code"))):
                self._codes.setdefault(rest, []).append(code)
        self._missing_words = {
            word.casefold() for column in table.columns for word in column.words if word.casefold() in MISSING
        }

    def chosen(self, name: str) -> ColumnChoices:
        return self._choices.get(folded(name), AS_FOUND) if self._choices else AS_FOUND

    def find(self, name: str) -> Column | None:
        alias = self.chosen(name).alias if self.further else None
        found = self.table.find(alias) if alias else None
        return self.table.find(name) if found is None else found

    def raw(self, name: str) -> Column:
        found = self.find(name)
        return self.table.column(name) if found is None else found

    def settled(self, name: str) -> Column:
        if name not in self._settled:
            column = self.raw(name)
            column = replace(column, name=name) if self.further and column.name != name else column
            self._settled[name] = self._settle(column, self.chosen(name))
        return self._settled[name]

    def _settle(self, column: Column, chosen: ColumnChoices) -> Column:
        if column.readings:
            text = f"{column.name}{self.where} has cells such as “{column.example}”, which can be read two ways. Which is right?"
            reading = self._ask("reading", column, text, {key: READINGS[key] for key in column.readings})
            column = replace(column, values=column.readings[reading], readings={})
        if chosen.type == "number" and column.storage == "category":
            column = as_number(column)
        if chosen.type == "date" and column.storage == "category":
            raise InputError(f"{column.name} does not hold dates that can be read. Write them as 2024-12-31.")
        as_levels = chosen.type in ("category", "ordered") or (chosen.type is None and bool(chosen.merge))
        if column.storage != "category" and not as_levels:
            column = self._words(column, chosen)
        if column.storage == "number":
            column = self._without_codes(column, chosen)
        if as_levels or column.storage == "category" or (chosen.type is None and guess(column).centre):
            return self._levels(column.as_category(), chosen)
        return column

    def _ask(self, kind: str, column: Column, text: str, choices: dict[str, str]) -> str:
        return self.interview.ask(
            Question(f"{kind}:{column.name}", text, choices, column.name), next(iter(choices))
        )

    def _words(self, column: Column, chosen: ColumnChoices) -> Column:
        """Text among numbers: limits of detection, and anything else."""
        if not column.words:
            return column
        named = MISSING | {folded(word) for word in chosen.missing or ()}
        words = {word: rows for word, rows in column.words.items() if word.casefold() not in named}
        values, mark = column.values.copy(), self.table.options.decimal or "."
        limits = {word: found for word in words if (found := LIMIT.fullmatch(word))}
        amounts = {
            word: parse_number(found[2], decimal_mark([found[2]]) or mark) for word, found in limits.items()
        }
        amounts = {word: amount for word, amount in amounts.items() if not np.isnan(amount)}
        if amounts:
            cells = counted(sum(len(words[word]) for word in amounts), "row")
            text = (
                f"{column.name}{self.where} is {quoted(amounts, 'or')} in {cells}. What should that become?"
            )
            becomes = self._ask("limit", column, text, LIMITS)
            for word, amount in amounts.items() if becomes != "missing" else ():
                values[words[word]] = amount / 2 if becomes == "half" and word[0] in "<≤" else amount
        if others := [word for word in words if word not in amounts]:
            cells = counted(sum(len(words[word]) for word in others), "row")
            text = (
                f"{column.name}{self.where} holds {column.storage}s, but {quoted(others, 'or')} in {cells}. "
                "Correct the file, or say what to do."
            )
            choices = {
                "missing": "Count those cells as missing",
                "category": "Treat the column as categories",
            }
            if self._ask("text", column, text, choices) == "category":
                return column.as_category()
        return replace(column, values=values, words={}) if amounts else column

    def _without_codes(self, column: Column, chosen: ColumnChoices) -> Column:
        if chosen.missing is not None:
            codes = [parse_number(text, decimal_mark([text]) or ".") for text in chosen.missing]
        else:
            # An answer holds in every file, even one with too few rows for the code to stand out.
            answered = self._codes.get(folded(column.name), []) if self._codes else []
            codes = [
                code
                for code in sorted({*suspect_codes(column), *answered})
                if self._means_missing(column, code)
            ]
        if not codes:
            return column
        coded = np.isin(column.values, codes)
        if coded.any():
            shown = quoted(map(number_text, np.unique(column.values[coded])), "or")
            text = f"In {column.name}{self.where}, {counted(int(coded.sum()), 'cell')} of {shown} counted as missing."
            self.interview.tell(text, column.name)
        return replace(column, values=np.where(coded, np.nan, column.values))

    def _means_missing(self, column: Column, code: float) -> bool:
        rows = counted(int(np.count_nonzero(column.values == code)), "row")
        text = f"{column.name}{self.where} is {number_text(code)} in {rows}, which stands out. Does it mean missing?"
        return (
            self._ask(f"code{number_text(code)}" if code else "zero", column, text, LABEL_MISSING)
            == "missing"
        )

    def _levels(self, column: Column, chosen: ColumnChoices) -> Column:
        if chosen.missing is None:
            lost = [
                level
                for level in column.levels
                if level.casefold() in MISSING and self._is_blank(column, level)
            ]
        else:
            lost = [level for text in chosen.missing if (level := column.level_for(text))]
        if lost:
            self.interview.tell(
                f"In {column.name}{self.where}, {quoted(lost)} counted as missing.", column.name
            )
        if not lost and chosen is AS_FOUND:
            return column
        merge = {column.level_for(old): column.level_for(new) or new for old, new in chosen.merge.items()}
        becomes = [None if level in lost else merge.get(level, level) for level in column.levels]
        levels = list(dict.fromkeys(filter(None, becomes)))
        first = [level for text in chosen.order for level in levels if folded(level) == folded(text)]
        ordered = column.ordered if chosen.type is None else chosen.type == "ordered"
        return replace(column.relevel(becomes, list(dict.fromkeys(first + levels))), ordered=ordered)

    def _is_blank(self, column: Column, level: str) -> bool:
        """Whether a level such as NA or Unknown is a missing value."""
        word, others = level.casefold(), {other.casefold() for other in column.levels} - MISSING
        if word == "none" or (word == "-" and "+" in others):
            return False
        if word in BLANKS or folded(column.name) == self._outcome or all(other.isdigit() for other in others):
            return True
        if word != "na":
            return word in self._missing_words or word in ("-", "--", "–", "—")
        initials = len(others) > 2 and all(other.isupper() for other in column.levels)
        usual = word in self._missing_words and not column.missing and not initials
        if (usual or others <= EVENT | NO_EVENT) and not self.interview.given(f"na:{column.name}"):
            return True
        rows = counted(int(np.count_nonzero(column.values == column.levels.index(level))), "row")
        text = f"{column.name}{self.where} is “{level}” in {rows}. Does that mean missing, or is it a true value?"
        return self._ask("na", column, text, LABEL_MISSING) == "missing"


def as_number(column: Column) -> Column:
    """A category as the numbers behind its labels, or as its labels read as numbers."""
    if column.storage != "category":
        return column
    if column.codes:
        return Column(column.name, "number", recode(column.values, column.codes), label=column.label)
    mark = decimal_mark(column.levels) or "."
    known = {level.casefold() for level in column.levels} - MISSING
    if known <= YES | NO:
        numbers = [
            1.0 if folded(level) in YES else 0.0 if folded(level) in NO else np.nan for level in column.levels
        ]
    else:
        numbers = [parse_number(level, mark) for level in column.levels]
    if column.ordered and np.isnan(numbers[1:]).all():
        numbers = list(range(1, len(numbers) + 1))
    words = {
        level: np.flatnonzero(column.values == at)
        for at, level in enumerate(column.levels[:500])
        if np.isnan(numbers[at])
    }
    return Column(column.name, "number", recode(column.values, numbers), label=column.label, words=words)
