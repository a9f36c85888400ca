"""Applies the user's choices and answers to a column, the same way in every file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.choices import ColumnChoices, DataChoices
from foldwise.cohort import Predictor
from foldwise.data.column import Column
from foldwise.data.guessing import guess
from foldwise.data.interview import Cause, Interview
from foldwise.data.numbers import LIMIT, decimal_mark, is_number, parse_number, typed_number
from foldwise.data.table import Table
from foldwise.data.vocabulary import BLANKS, EVENT, GAP_CODE, LABELLED_GAP, MISSING, NO, NO_EVENT, YES
from foldwise.errors import InputError, Question, Subject, Topic
from foldwise.intake.codes import answered_codes, code_subject, suspects_beside
from foldwise.intake.conversion import as_number, rearranged
from foldwise.intake.filters import COMPARE, meets
from foldwise.intake.follow_up import MOST_COLUMNS, named_as_a_time
from foldwise.intake.forms import without_unfilled
from foldwise.intake.gathering import gather
from foldwise.intake.impossible import SHOWN_ROWS, impossible, in_another_unit, without_impossible
from foldwise.intake.labelling import labelled, shared_titles, with_title, within_range
from foldwise.intake.lineage import parts_of
from foldwise.intake.outliers import is_known
from foldwise.intake.visit_outcomes import AS_FOUND, with_inherited
from foldwise.intake.working import working_table
from foldwise.names import folded
from foldwise.wording import counted, number_text, quoted

READINGS = {
    "point": "The point is the decimal mark (1,234.5)",
    "comma": "The comma is the decimal mark (1.234,5)",
    "day": "The day comes first",
    "month": "The month comes first",
    "minutes": "Such cells are minutes and seconds",
    "hours": "Such cells are hours and minutes",
    "swapped": "The spreadsheet swapped day and month: swap them back",
    "stored": "These dates are right as they stand",
}
LIMITS = {"limit": "The limit itself", "half": "Half of a lower limit", "missing": "Missing"}
TEXT = {"missing": "They mean missing", "zero": "They mean 0", "category": "The column holds categories"}
SHARED_CODE = 3  # columns with one code, from which they are asked about together
MISSING_OR_TRUE = {"missing": "It means missing", "keep": "It is a true value"}
UNSETTLED = re.compile(r"\b(?:lost|ltfu|withdr\w+|pending|unclear|uncertain|indeterminate)\b", re.IGNORECASE)


class Settler:
    """Hands out a table's columns under the names that the choices use, each settled once."""

    def __init__(
        self,
        table: Table,
        choices: DataChoices,
        interview: Interview,
        further: bool = False,
        developed: Mapping[str, Floats] | None = None,
    ) -> None:
        """`further` is for any file but the development file, whose numbers are then in `developed`."""
        self.interview, self.further = interview, further
        self.computed: set[str] = set()  # the names of the columns that were added
        self.where = f" in {table.name}" if further else ""
        self.corrected = working_table(table, choices, external=further)
        table = without_unfilled(self.corrected, interview, self.where)
        self.gathered = gather(table, choices, interview, self.where)
        self.table = table = self.gathered.table if self.gathered else table
        self._choices = with_inherited(choices.columns)
        self._outcome, self._time = parts_of(choices.outcome, table, choices), folded(choices.time or "")
        self._uncomputed = table
        self._developed = {folded(name): values for name, values in (developed or {}).items()}
        self._filters = [rule for rule in choices.filters if rule.test in COMPARE]
        self._scores = set(map(folded, choices.scores))
        self._settled: dict[tuple[str, Predictor | None], Column] = {}
        self._codes = answered_codes(choices.answers)
        self._gap_words = {word.casefold() for column in table.columns for word in column.words} & MISSING

    @cached_property
    def _shared_titles(self) -> set[str]:
        return shared_titles(self._uncomputed, self.chosen)

    def chosen(self, name: str) -> ColumnChoices:
        return self._choices.get(folded(name), AS_FOUND)

    def add(self, column: Column) -> None:
        """A computed column, which is settled already. It takes the place of any of the same name."""
        same = self.table.find(column.name)
        self.table = replace(self.table, columns=(*(c for c in self.table.columns if c is not same), column))
        self.computed.add(column.name)

    def title(self, name: str) -> str:
        found = self.find(name)
        return name if found is None else with_title(replace(found, name=name), self.chosen(name)).title

    def labelled(self, column: Column) -> Column:
        column = labelled(column, self.chosen(column.name))
        if column.label and folded(column.title) in self._shared_titles:
            return replace(column, label=f"{column.label} ({column.name})")
        return column

    def find(self, name: str) -> Column | None:
        alias = self.chosen(name).alias if self.further and name not in self.computed else None
        found = self.table.find(alias) if alias else None
        return self.table.find(name) if found is None else found

    def raw(self, name: str) -> Column:
        found = self.find(name)
        return self.table.column(name) if found is None else found

    def settled(self, name: str, like: Predictor | None = None) -> Column:
        """`like` is what the development file made of the column, which a few rows may not show."""
        if (found := self.find(name)) is not None and found.name in self.computed:
            return found
        if (name, like) not in self._settled:
            column, chosen = self.raw(name), self.chosen(name)
            if self.further and column.name != name:
                column = replace(column, name=name)
            if like and not like.levels and column.levels and all(map(_numeric, column.levels)):
                chosen = replace(chosen, type="number")
            known = (like.spellings or like.levels) if like else ()
            self._settled[name, like] = self.labelled(self._settle(with_title(column, chosen), chosen, known))
        return self._settled[name, like]

    def _settle(self, column: Column, chosen: ColumnChoices, known: tuple[str, ...]) -> Column:
        if column.readings:
            text = f"has cells such as “{column.example}”, which can be read two ways. Which is right?"
            reading = self._ask(
                Subject(Topic.READING, column.name), text, {key: READINGS[key] for key in column.readings}
            )
            column = replace(column, values=column.readings[reading], readings={})
        if chosen.type == "number":
            column = as_number(column)
        if chosen.type == "date" and column.storage == "category":
            raise InputError(
                f"{column.title} does not hold dates that can be read. Write them as 2024-12-31."
            )
        centre = guess(column).centre and folded(column.name) not in self._outcome
        coded = chosen.type is None and bool(chosen.merge or chosen.level_labels or centre)
        as_levels = coded or chosen.type in ("category", "ordered")
        if known and not any(map(LIMIT.fullmatch, column.words.keys() - set(known))):
            as_levels = True
        if column.words and not as_levels:
            column = self._without_words(column, chosen)
        if column.storage == "number":
            column = within_range(column, chosen, self.interview, self.where)
            column = self._without_codes(column, chosen, known)
            if not as_levels and np.isinf(chosen.limits).all():
                column = self.without_impossible(column)
        return self._levels(column.as_category(), chosen, known) if as_levels or column.levels else column

    def _ask(self, subject: Subject, text: str, choices: dict[str, str]) -> str:
        """The first choice stands in until there is an answer."""
        question = Question(subject, f"{self.title(subject.name)}{self.where} {text}", choices, subject.name)
        return self.interview.ask(question, next(iter(choices)))

    def _without_words(self, column: Column, chosen: ColumnChoices) -> Column:
        """Text among numbers: limits of detection, and anything else."""
        named = MISSING | {folded(word) for word in chosen.missing or ()}
        words = {
            word: rows
            for word, rows in column.words.items()
            if word.casefold() not in named and not LABELLED_GAP.fullmatch(word)
        }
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
                Subject(Topic.LIMIT, column.name),
                f"is {found(list(limits))}. What should that become?",
                LIMITS,
            )
            for word, text in limits.items() if becomes != "missing" else ():
                share = 0.5 if becomes == "half" and word[0] in "<≤" else 1
                values[words[word]] = share * parse_number(text, decimal_mark([text]) or mark)
        if others := [word for word in words if word not in limits]:
            text = f"holds {column.storage}s, but {found(others)}. Correct the file, or say what they mean."
            choices = TEXT if column.storage == "number" else {"missing": TEXT["missing"]}
            becomes = self._ask(Subject(Topic.TEXT, column.name), text, choices)
            if becomes == "category":
                return column.as_category()
            if becomes == "zero":
                values[np.concatenate([words[word] for word in others])] = 0
                self.interview.tell(
                    f"In {column.title}{self.where}, {found(others)} counted as 0.", column.name
                )
        return replace(column, values=values, words={})

    def _without_codes(self, column: Column, chosen: ColumnChoices, known: tuple[str, ...]) -> Column:
        """Naming some codes says nothing of the others; only an empty list says that there are none."""
        name, codes = folded(column.name), [typed_number(text) for text in chosen.missing or ()]
        # An answer holds in every file, even one with too few rows for the code to stand out.
        suspects = (
            {*suspects_beside(column, self._developed.get(name)), *self._codes.get(name, ())}
            if chosen.missing != ()
            else set()
        )
        suspects -= {*codes, *map(typed_number, known)}
        if len(self.table.columns) > MOST_COLUMNS and not is_known(column.name):
            # Among so many columns, these stand out by chance.
            suspects -= {0.0, 9.0} - set(self._codes.get(name, ()))
        if name in self._scores:
            suspects.discard(0.0)
        if name == self._time:  # a negative time gets a refusal of its own
            suspects = {code for code in suspects if code > 0}
        codes += [code for code in sorted(suspects) if self._means_missing(column, code)]
        if not codes or not (coded := np.isin(column.values, codes)).any():
            return column
        shown = quoted(map(number_text, np.unique(column.values[coded])), "or")
        self._tell_missing(column, f"{counted(int(coded.sum()), 'cell')} of {shown}")
        return replace(column, values=np.where(coded, np.nan, column.values))

    def without_impossible(self, column: Column) -> Column:
        name = folded(column.name)
        developed = self._developed.get(name)
        if (
            not (odd := impossible(column, developed, len(self.table.columns) > MOST_COLUMNS)).any()
            or guess(column).identifier
        ):
            return column
        # Rows that are left out need no question, unless they would meet the criterion in the right unit.
        for rule in () if in_another_unit(column, odd) else self._filters:
            if folded(rule.column) == name:
                odd &= meets(column, rule, strict=False)
        if name == self._time or named_as_a_time(name):  # an early event is no slip
            odd &= column.values > np.nanmedian(column.values)
        rows = self._in_file(column, odd)
        return (
            without_impossible(column, odd, rows, developed, self.interview, self.where)
            if odd.any()
            else column
        )

    def _in_file(self, column: Column, cells: Flags) -> Ints:
        """The rows in which these cells stand in the file, before any visits were gathered."""
        origin = self.gathered.origins.get(self.raw(column.name).name) if self.gathered else None
        return np.flatnonzero(cells) if origin is None else origin[cells]

    def _tell_missing(self, column: Column, what: str) -> None:
        self.interview.tell(f"In {column.title}{self.where}, {what} counted as missing.", column.name)

    def _means_missing(self, column: Column, code: float) -> bool:
        rows, shown = self._in_file(column, column.values == code), number_text(code)
        question = Question(
            code_subject(column.name, code),
            f"{column.title}{self.where} is {shown} in {counted(len(rows), 'row')}, which stands out. "
            "Does it mean missing?",
            MISSING_OR_TRUE,
            column.name,
            rows=tuple(rows[:SHOWN_ROWS].tolist()),
            further=self.further,
        )
        text = f"are each {shown} in some rows, which stands out. Does it mean missing?"
        cause = Cause(code_subject("", code), text, MISSING_OR_TRUE, SHARED_CODE, column.title)
        # Nothing else can be judged until the outcome is settled, so it has a question of its own.
        alone = folded(column.name) in {*self._outcome, self._time}
        return self.interview.ask(question, "missing", None if alone else cause) == "missing"

    def _levels(self, column: Column, chosen: ColumnChoices, known: tuple[str, ...]) -> Column:
        lost = [level for text in chosen.missing or () if (level := column.level_for(text))]
        named = set(map(folded, (*lost, *known, *chosen.merge, *chosen.order)))
        for level in column.levels if known or chosen.missing != () else ():
            if folded(level) in named:
                continue
            if level.casefold() in MISSING:
                if known or self._is_gap(column, level):
                    lost.append(level)
            elif _is_gap_code(level, column.levels) or self._is_unsettled(column, level):
                lost.append(level)
        if lost:
            self._tell_missing(column, quoted(lost))
        return rearranged(column, chosen, lost) if lost or chosen is not AS_FOUND else column

    def _is_unsettled(self, column: Column, level: str) -> bool:
        """Whether an outcome such as "Lost to follow-up" is unknown. With a time, it is merely censored."""
        if (
            folded(column.name) not in self._outcome
            or self._time
            or column.distinct < 3
            or not UNSETTLED.search(level)
        ):
            return False
        text = f"{column.title}{self.where} is “{level}” for some patients. Is their outcome known?"
        choices = {"missing": "No: leave them out", "keep": "Yes: it is an outcome like the others"}
        return (
            self.interview.ask(Question(Subject(Topic.UNKNOWN, level), text, choices, column.name), "missing")
            == "missing"
        )

    def _is_gap(self, column: Column, level: str) -> bool:
        """Whether a level such as NA or Unknown is a missing value."""
        word, others = level.casefold(), {other.casefold() for other in column.levels} - MISSING
        if word == "-" and "+" in others:
            return False
        if word in BLANKS or folded(column.name) in self._outcome or all(map(is_number, others)):
            return True
        if word != "na":
            return word in self._gap_words or word in ("-", "--", "–", "—")
        initials = len(others) > 1 and all(other.isupper() and len(other) > 1 for other in column.levels)
        usual = word in self._gap_words and not column.missing and (column.ordered or not initials)
        if (usual or others <= EVENT | NO_EVENT) and not self.interview.given(Subject(Topic.NA, column.name)):
            return True
        rows = counted(int(np.count_nonzero(column.values == column.levels.index(level))), "row")
        text = f"is “{level}” in {rows}. Does that mean missing, or is it a true value?"
        return self._ask(Subject(Topic.NA, column.name), text, MISSING_OR_TRUE) == "missing"


def _is_gap_code(level: str, levels: tuple[str, ...]) -> bool:
    if not GAP_CODE.fullmatch(level):
        return bool(LABELLED_GAP.fullmatch(level))
    others = [each for each in levels if not GAP_CODE.fullmatch(each)]
    return bool(others) and all(_numeric(each) or each.casefold() in YES | NO for each in others)


def _numeric(text: str) -> bool:
    return is_number(text) or bool(LIMIT.fullmatch(text)) or text.casefold() in MISSING
