"""Applies the user's choices and answers to a column, the same way in every file."""

from dataclasses import replace

import numpy as np

from foldwise.choices import ColumnChoices, DataChoices
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.data.interview import Interview
from foldwise.data.numbers import LIMIT, decimal_mark, is_number, parse_number
from foldwise.data.table import Table
from foldwise.data.words import BLANKS, EVENT, MISSING, NO_EVENT, counted, folded, number_text, quoted
from foldwise.errors import InputError, Question
from foldwise.intake.codes import answered_codes, code_question, suspect_codes
from foldwise.intake.conversion import as_number, rearranged

AS_FOUND = ColumnChoices()
READINGS = {
    "point": "The point is the decimal mark (1,234.5)",
    "comma": "The comma is the decimal mark (1.234,5)",
    "day": "The day comes first",
    "month": "The month comes first",
}
LIMITS = {"limit": "The limit itself", "half": "Half of a lower limit", "missing": "Missing"}
TEXT = {"missing": "They mean missing", "zero": "They mean 0", "category": "The column holds categories"}
MISSING_OR_TRUE = {"missing": "It means missing", "keep": "It is a true value"}


class Settler:
    """Hands out a table's columns under the names that the choices use, each settled once."""

    def __init__(
        self, table: Table, choices: DataChoices, interview: Interview, further: bool = False
    ) -> None:
        """`further` is for any file but the development file."""
        self.table, self.interview, self.further = table, interview, further
        self.where = f" in {table.name}" if further else ""
        self._choices = {folded(name): chosen for name, chosen in choices.columns.items()}
        self._outcome, self._time = folded(choices.outcome), folded(choices.time or "")
        self._settled: dict[tuple[str, bool], Column] = {}
        self._codes = answered_codes(choices.answers)
        self._gap_words = {word.casefold() for column in table.columns for word in column.words} & MISSING

    def chosen(self, name: str) -> ColumnChoices:
        return self._choices.get(folded(name), AS_FOUND)

    def find(self, name: str) -> Column | None:
        alias = self.chosen(name).alias if self.further else None
        found = self.table.find(alias) if alias else None
        return self.table.find(name) if found is None else found

    def raw(self, name: str) -> Column:
        found = self.find(name)
        return self.table.column(name) if found is None else found

    def settled(self, name: str, numeric: bool = False) -> Column:
        """`numeric` says that numbers are expected, which a few rows such as "<0.5" and "3" do not show."""
        if (name, numeric) not in self._settled:
            column, chosen = self.raw(name), self.chosen(name)
            if self.further and column.name != name:
                column = replace(column, name=name)
            if numeric and column.levels and all(map(_numeric, column.levels)):
                chosen = replace(chosen, type="number")
            self._settled[name, numeric] = self._settle(column, chosen)
        return self._settled[name, numeric]

    def _settle(self, column: Column, chosen: ColumnChoices) -> Column:
        if column.readings:
            text = f"has cells such as “{column.example}”, which can be read two ways. Which is right?"
            reading = self._ask("reading", column, text, {key: READINGS[key] for key in column.readings})
            column = replace(column, values=column.readings[reading], readings={})
        if chosen.type == "number":
            column = as_number(column)
        if chosen.type == "date" and column.storage == "category":
            raise InputError(f"{column.name} does not hold dates that can be read. Write them as 2024-12-31.")
        coded = chosen.type is None and bool(chosen.merge or guess(column).centre)
        as_levels = coded or chosen.type in ("category", "ordered")
        if column.words and not as_levels:
            column = self._without_words(column, chosen)
        if column.storage == "number":
            column = self._without_codes(column, chosen)
        return self._levels(column.as_category(), chosen) if as_levels or column.levels else column

    def _ask(self, kind: str, column: Column, text: str, choices: dict[str, str]) -> str:
        question = Question(
            f"{kind}:{column.name}", f"{column.name}{self.where} {text}", choices, column.name
        )
        return self.interview.ask(question, next(iter(choices)))

    def _without_words(self, column: Column, chosen: ColumnChoices) -> Column:
        """Text among numbers: limits of detection, and anything else."""
        named = MISSING | {folded(word) for word in chosen.missing or ()}
        words = {word: rows for word, rows in column.words.items() if word.casefold() not in named}
        if not words:
            return column

        def found(some: list[str]) -> str:
            return f"{quoted(some, 'or')} in {counted(sum(len(words[word]) for word in some), 'row')}"

        values, mark = column.values.copy(), self.table.options.decimal or "."
        limits = {
            word: limit[2] for word in words if (limit := LIMIT.fullmatch(word)) and is_number(limit[2])
        }
        if limits:
            becomes = self._ask(
                "limit", column, f"is {found(list(limits))}. What should that become?", LIMITS
            )
            for word, text in limits.items() if becomes != "missing" else ():
                share = 0.5 if becomes == "half" and word[0] in "<≤" else 1
                values[words[word]] = share * parse_number(text, decimal_mark([text]) or mark)
        if others := [word for word in words if word not in limits]:
            text = f"holds {column.storage}s, but {found(others)}. Correct the file, or say what they mean."
            choices = TEXT if column.storage == "number" else {"missing": TEXT["missing"]}
            becomes = self._ask("text", column, text, choices)
            if becomes == "category":
                return column.as_category()
            for word in others if becomes == "zero" else ():
                values[words[word]] = 0
        return replace(column, values=values, words={})

    def _without_codes(self, column: Column, chosen: ColumnChoices) -> Column:
        if chosen.missing is not None:
            codes = [parse_number(text, decimal_mark([text]) or ".") for text in chosen.missing]
        else:
            # An answer holds in every file, even one with too few rows for the code to stand out.
            suspects = sorted({*suspect_codes(column), *self._codes.get(folded(column.name), ())})
            if folded(column.name) == self._time:  # a negative time gets a refusal of its own
                suspects = [code for code in suspects if code > 0]
            codes = [code for code in suspects if self._means_missing(column, code)]
        if not codes or not (coded := np.isin(column.values, codes)).any():
            return column
        shown = quoted(map(number_text, np.unique(column.values[coded])), "or")
        self._tell_missing(column, f"{counted(int(coded.sum()), 'cell')} of {shown}")
        return replace(column, values=np.where(coded, np.nan, column.values))

    def _tell_missing(self, column: Column, what: str) -> None:
        self.interview.tell(f"In {column.name}{self.where}, {what} counted as missing.", column.name)

    def _means_missing(self, column: Column, code: float) -> bool:
        rows = counted(int(np.count_nonzero(column.values == code)), "row")
        text = f"is {number_text(code)} in {rows}, which stands out. Does it mean missing?"
        return self._ask(code_question(code), column, text, MISSING_OR_TRUE) == "missing"

    def _levels(self, column: Column, chosen: ColumnChoices) -> Column:
        if chosen.missing is None:
            lost = [
                level
                for level in column.levels
                if level.casefold() in MISSING and self._is_gap(column, level)
            ]
        else:
            lost = [level for text in chosen.missing if (level := column.level_for(text))]
        if lost:
            self._tell_missing(column, quoted(lost))
        return rearranged(column, chosen, lost) if lost or chosen is not AS_FOUND else column

    def _is_gap(self, column: Column, level: str) -> bool:
        """Whether a level such as NA or Unknown is a missing value."""
        word, others = level.casefold(), {other.casefold() for other in column.levels} - MISSING
        if word == "-" and "+" in others:
            return False
        if word in BLANKS or folded(column.name) == self._outcome or all(map(is_number, others)):
            return True
        if word != "na":
            return word in self._gap_words or word in ("-", "--", "–", "—")
        initials = len(others) > 1 and all(other.isupper() and len(other) > 1 for other in column.levels)
        usual = word in self._gap_words and not column.missing and (column.ordered or not initials)
        if (usual or others <= EVENT | NO_EVENT) and not self.interview.given(f"na:{column.name}"):
            return True
        rows = counted(int(np.count_nonzero(column.values == column.levels.index(level))), "row")
        text = f"is “{level}” in {rows}. Does that mean missing, or is it a true value?"
        return self._ask("na", column, text, MISSING_OR_TRUE) == "missing"


def _numeric(text: str) -> bool:
    return is_number(text) or bool(LIMIT.fullmatch(text)) or text.casefold() in MISSING
