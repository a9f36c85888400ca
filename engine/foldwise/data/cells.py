"""Gives a column of raw cells its type. Text is parsed once for each distinct cell."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foldwise.arrays import Floats, Ints
from foldwise.data.column import Column, recode
from foldwise.data.guessing import padded_identifier
from foldwise.data.level_order import sorted_levels
from foldwise.data.numbers import (
    CLOCK,
    DATE,
    DAY_AND_MONTH,
    LIMIT,
    UNIT,
    day_comes_first,
    days_since_1970,
    decimal_mark,
    has_short_year,
    is_number,
    one_way_only,
    parse_dates,
    parse_hours,
    parse_number,
)
from foldwise.data.table import ReadOptions
from foldwise.data.vocabulary import MISSING, NO, YES
from foldwise.errors import Notice
from foldwise.names import tidy
from foldwise.wording import counted, listed, number_text, quoted

Cells = NDArray[Any]
Typed = tuple[Column, list[Notice]]

SAMPLE = 300  # distinct cells looked at to choose a type
FEW_CODES = 6  # with no more numbers than this, text beside them ("3+", "2a") makes a category
EXACT = 2**53  # longer whole numbers are identifiers that a float would run together
GENOTYPE = re.compile(r"([a-z])\1")  # AA, Aa and aa differ
TITRE = re.compile(r"[<>≤≥]?=? ?1:\d+")
MOSTLY_DATES = 0.6
GUARDED = ("'=", "'+", "'-", "'@")
LAST_MONTH, SIXTY = 12, 60
SWAPPED = "swapped"


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column as its distinct cells."""

    name: str
    index: Ints  # each row's cell; -1 if it is empty
    texts: list[str]
    counts: Ints
    stored: dict[int, float]  # the cells that the file holds as numbers, not as text

    def column(self, storage: Any, parsed: Floats) -> Column:
        words: dict[str, list[int]] = defaultdict(list)
        values = recode(self.index, parsed)
        for row in np.flatnonzero(np.isnan(values) & (self.index >= 0)).tolist():
            if text := self.texts[self.index[row]]:
                words[text].append(row)
        return Column(
            self.name, storage, values, words={word: np.array(words[word]) for word in sorted(words)}
        )


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        # A spreadsheet's apostrophe keeps +ve from being a formula, and is no part of the value.
        return tidy(cell[1:] if cell.startswith(GUARDED) else cell)
    if isinstance(cell, float):
        return "" if np.isnan(cell) else number_text(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if cell is None else str(cell)


def in_unit(name: str, unit: str) -> Notice:
    return Notice("info", f"{name} holds times or durations, which were read as numbers of {unit}.", name)


def type_cells(name: str, cells: Cells, options: ReadOptions, usual_decimal: str | None) -> Typed:
    """`usual_decimal` is the mark that the rest of the file points to, for a column that cannot tell."""
    if cells.dtype.kind == "M":
        return Column(name, "date", days_since_1970(pd.Series(pd.DatetimeIndex(cells)))), []
    if cells.dtype.kind == "m":
        return Column(name, "number", cells / np.timedelta64(1, "D"), unit="days"), [in_unit(name, "days")]
    if (
        cells.dtype.kind in "iuf"
        and not (np.abs(cells) >= (np.inf if cells.dtype.kind == "f" else EXACT)).any()
    ):
        return Column(name, "number", np.ascontiguousarray(cells, dtype=float)), []
    index, unique = pd.factorize(cells)
    found = unique.tolist()
    texts = [cell_text(cell) for cell in found]
    stored = {at: cell for at, cell in enumerate(found) if type(cell) in (int, float) and abs(cell) < EXACT}
    distinct = Distinct(name, index, texts, np.bincount(index + 1, minlength=len(texts) + 1)[1:], stored)
    sample: Counter[str] = Counter()
    for text, count in zip(texts[:SAMPLE], distinct.counts.tolist()):
        if text and text.casefold() not in MISSING:
            sample[text] += count
    if padded_identifier(name, sample) or _titres(sample):
        return _category(distinct, options.merge_spellings)
    if sum(count for text, count in sample.items() if CLOCK.fullmatch(text)) > MOSTLY_DATES * sample.total():
        return _durations(distinct)
    if sum(count for text, count in sample.items() if DATE.fullmatch(text)) > MOSTLY_DATES * sample.total():
        column, notices = _dates(distinct, options.day_first)
        converted = [at for at, cell in enumerate(found) if isinstance(cell, date)]
        return _half_converted(column, distinct, converted) or (column, notices)
    if unit := _shared_unit(list(sample)):
        bare = [
            found[2] if (found := UNIT.fullmatch(text)) and found[1] + found[3] == unit else text
            for text in texts
        ]
        column, notices = _numbers(replace(distinct, texts=bare), options.decimal, usual_decimal)
        return replace(column, unit="%") if unit.strip() == "%" else column, [
            *notices,
            Notice("info", f"{name} was read as numbers, without “{unit.strip()}”.", name),
        ]
    if _mostly_numbers(sample) and (sample or not any(text == "-" for text in texts)):
        return _numbers(distinct, options.decimal, usual_decimal)
    return _category(distinct, options.merge_spellings)


def _titres(sample: Counter[str]) -> bool:
    """1:20 could be a time, but not beside 1:80, nor where each step doubles the one before."""
    colons = [text for text in sample if ":" in text]
    mostly = sum(sample[text] for text in colons) > MOSTLY_DATES * sample.total()
    if not mostly or not all(map(TITRE.fullmatch, colons)):
        return False
    steps = sorted(float(text.partition(":")[2]) for text in colons)
    doubling = len(steps) > 2 and all(high == 2 * low for low, high in pairwise(steps))
    return doubling or not all(map(CLOCK.fullmatch, colons))


def _durations(cells: Distinct) -> Typed:
    """Beside 1:13:08, a stopwatch's 40:58 is minutes and seconds."""
    hours = np.array([parse_hours(text) for text in cells.texts])
    column = replace(cells.column("number", hours), unit="hours")
    short = np.array([text.count(":") == 1 for text in cells.texts]) & ~np.isnan(hours)
    if short.any() and not np.isnan(hours[~short]).all() and (hours[short] < SIXTY).all():
        minutes = recode(cells.index, np.where(short, hours / SIXTY, hours))
        readings = {"minutes": minutes, "hours": column.values}
        column = replace(column, readings=readings, example=cells.texts[int(short.argmax())])
    return column, [in_unit(cells.name, "hours"), *missing_words(column)]


def _shared_unit(texts: list[str]) -> str:
    units = {found[1] + found[3] if (found := UNIT.fullmatch(text)) else "" for text in texts}
    return units.pop() if len(units) == 1 and len(texts) > FEW_CODES else ""


def _mostly_numbers(sample: Counter[str]) -> bool:
    numbers = {
        text for text in sample if is_number(text) and not (text.isdigit() and int(text[:20]) >= EXACT)
    }
    if len(numbers) == len(sample):
        return True
    others = sum(count for text, count in sample.items() if text not in numbers and not LIMIT.fullmatch(text))
    return len(numbers) > FEW_CODES and sum(sample[text] for text in numbers) > others


def _numbers(cells: Distinct, chosen: str | None, usual: str | None) -> Typed:
    def read(mark: str) -> Floats:
        other = "," if mark == "." else "."
        parsed = np.array([cells.stored.get(at) or parse_number(t, mark) for at, t in enumerate(cells.texts)])
        # A cell typed with the other mark, such as 12,5 among 12.5, has only one reading.
        for at in np.flatnonzero(np.isnan(parsed)):
            parsed[at] = parse_number(cells.texts[at], other)
        return parsed

    written = [text for at, text in enumerate(cells.texts) if at not in cells.stored]
    mark = chosen or decimal_mark(written) or usual
    column = cells.column("number", read(mark or "."))
    marked = next((text for text in written if ("," in text or "." in text) and is_number(text)), None)
    if marked and not mark:
        readings = {"point": column.values, "comma": recode(cells.index, read(","))}
        column = replace(column, readings=readings, example=marked)
    notices = []
    grouped = next(
        (text for text in written if mark and (",", ".")[mark == ","] in text and is_number(text)), None
    )
    if grouped:
        value = number_text(column.values[np.argmax(cells.index == cells.texts.index(grouped))])
        notices.append(
            Notice("info", f"In {cells.name}, cells such as “{grouped}” were read as {value}.", cells.name)
        )
    return column, notices + missing_words(column)


def _dates(cells: Distinct, chosen: bool | None) -> Typed:
    day_first = day_comes_first(cells.texts) if chosen is None else chosen
    column = cells.column("date", parse_dates(cells.texts, day_first is not False))
    notices = missing_words(column)
    doubtful = (text for text in cells.texts if day_comes_first([text]) is None)
    if day_first is None and (example := next(doubtful, "")):
        readings = {"day": column.values, "month": recode(cells.index, parse_dates(cells.texts, False))}
        column = replace(column, readings=readings, example=example)
        if both := one_way_only(cells.texts):
            text = (
                f"{cells.name} has dates with the day first, such as {both[True]}, and with the month first, "
                f"such as {both[False]}. Write them all as 2024-12-31 in the file."
            )
            notices.append(Notice("warning", text, cells.name))
    if column.distinct and any(map(has_short_year, cells.texts[:SAMPLE])):
        first, last = (column.show(value)[:4] for value in column.tally[0][[0, -1]])
        text = f"{cells.name} has years of two digits. Its dates were read as running from {first} to {last}."
        notices.append(Notice("info", text, cells.name))
    return column, notices


def _half_converted(column: Column, cells: Distinct, converted: list[int]) -> Typed | None:
    """A spreadsheet that expects the month first turns 03/04 into 4 March, and leaves 25/04 as text."""
    was_date = np.isin(cells.index, converted)
    left = [text for text in cells.texts if DAY_AND_MONTH.match(text)]
    if not was_date.any() or not left or any(day_comes_first([text]) is None for text in left):
        return None
    moments = pd.to_datetime(column.values[was_date], unit="D").round("s")
    if moments.hasnans or moments.day.max() > LAST_MONTH or (moments.day == moments.month).all():
        return None
    swapped = column.values.copy()
    swapped[was_date] = parse_dates(list(moments.strftime("%Y-%d-%m %H:%M:%S")), day_first=False)
    example = column.text(int(np.argmax(swapped != np.where(was_date, column.values, swapped))))
    text = (
        f"In {column.name}, the spreadsheet made dates only of cells whose day is 12 or less, "
        "and has probably swapped their day and month."
    )
    readings = {SWAPPED: swapped, "stored": column.values}
    return replace(column, readings=readings, example=example), [Notice("info", text, column.name)]


def missing_words(column: Column) -> list[Notice]:
    words = {word: len(rows) for word, rows in column.words.items() if word.casefold() in MISSING}
    cells = f"{counted(sum(words.values()), 'cell')} of {quoted(words, 'or')}"
    text = f"In {column.name}, {cells} counted as missing."
    return [Notice("info", text, column.name)] if words and column.distinct else []


def _category(cells: Distinct, merge: bool) -> Typed:
    spelt = _usual_spellings(cells) if merge else {}
    becomes = [spelt.get(text, text) for text in cells.texts]
    levels, ordered = sorted_levels(list(set(becomes) - {""}))
    raw = Column(cells.name, "category", cells.index.astype(float), ordered=ordered)
    merged = listed(f"“{text}” with “{usual}”" for text, usual in sorted(spelt.items()))
    notices = (
        [Notice("info", f"In {cells.name}, spellings were merged: {merged}.", cells.name)] if spelt else []
    )
    return raw.relevel(becomes, levels), notices


def _usual_spellings(cells: Distinct) -> dict[str, str]:
    """Each spelling that differs from its level's usual one only in case, or as Y does from Yes."""
    keys = [text.casefold().removesuffix(".") or text for text in cells.texts]
    if len(keys) < SAMPLE and set(keys) <= (YES | NO | MISSING | {""}) - {"t", "f"}:
        keys = ["yes" if key in YES else "no" if key in NO else key for key in keys]
    if len(set(keys)) == len(keys):
        return {}
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, cells.texts, cells.counts.tolist()):
        groups[text if GENOTYPE.fullmatch(key) and key not in ("ii", "xx") else key][text] += count
    spelt: dict[str, str] = {}
    for group in groups.values():
        usual = max(
            group,
            key=lambda text: (text[-1:] != ".", text not in (text.lower(), text.upper()), group[text], text),
        )
        spelt |= {text: usual for text in group if text != usual}
    return spelt
