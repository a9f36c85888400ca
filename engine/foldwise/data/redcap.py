"""Recognises a REDCap export, raw or with labels, and the parts that REDCap adds to the patients' data."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from foldwise.data.column import Column
from foldwise.data.table import Table
from foldwise.names import folded, tokens

STATUSES = {"0": False, "1": True, "2": True, "incomplete": False, "unverified": True, "complete": True}
STATUS = re.compile(r".+ complete|complete(?: \d+)?")
ADDED = re.compile(
    r"redcap .+|.+ timestamp(?: \d+)?|event name|repeat instrument|repeat instance|data access group"
    r"|survey identifier"
)
ROW_NAMES = ("column 1", "unnamed 0", "x")  # what R and pandas put in front when they save a table
CHECKBOX = re.compile(r"(.+?)(?:___\w+| \(choice=.*\))")


@dataclass(frozen=True, kw_only=True)
class Export:
    """By the names of its columns."""

    record: str | None  # the first field, whatever it is called
    event: str | None
    instrument: str | None
    instance: str | None
    forms: dict[str, tuple[str, ...]]  # by each form's status column, its fields
    bookkeeping: frozenset[str]
    raw: bool  # categories are codes


_exports: WeakKeyDictionary[Table, Export | None] = WeakKeyDictionary()


def from_redcap(table: Table) -> Export | None:
    if table not in _exports:
        _exports[table] = _recognise(table)
    return _exports[table]


def checkbox_group(name: str) -> str:
    """The field that a REDCap checkbox belongs to, or nothing."""
    return found[1] if ("___" in name or "=" in name) and (found := CHECKBOX.fullmatch(name)) else ""


def _is_status(column: Column) -> bool:
    named = STATUS.fullmatch(tokens(column.name))
    return bool(named) and all(folded(value) in STATUSES for value in column.occurring())


def _numbers_rows(column: Column) -> bool:
    return tokens(column.name) in ROW_NAMES and column.whole and column.distinct == len(column)


def _recognise(table: Table) -> Export | None:
    words = {tokens(name).removeprefix("redcap "): name for name in table.names}
    statuses = [column for column in table.columns if _is_status(column)]
    event = words.get("event name")
    instance = words.get("repeat instance")
    checkboxes = any(map(checkbox_group, table.names))
    # A column such as treatment_complete, of 0 and 1, is not enough by itself.
    telling = any(set(column.occurring()) - {"0", "1"} for column in statuses)
    marks = (
        bool(statuses),
        telling,
        checkboxes,
        bool(event),
        bool(instance),
        "record id" in words,
    )
    if sum(marks) < 2 and not any(tokens(name).startswith("redcap ") for name in table.names):
        return None
    added = {name for name in table.names if ADDED.fullmatch(tokens(name))}
    names = table.names
    if _numbers_rows(table.columns[0]) and names[1:] and names[1] not in added:
        added, names = added | {names[0]}, names[1:]
    first = table.column(words.get("record id", names[0]))
    # REDCap writes the visit straight after the record, which may then look like anything: 2.014 or 7-15.
    before_visit = not {event, instance, words.get("repeat instrument")}.isdisjoint(names[1:2])
    numbers_records = (before_visit and not first.as_category().missing) or (
        first.whole and not first.missing and (first.distinct == len(first) or event or instance)
    )
    record = first.name if numbers_records and first.name not in added else None
    forms, fields = {}, list[str]()
    for column in table.columns:
        if column in statuses:
            forms[column.name], fields = tuple(fields), []
        elif column.name not in added and column.name != record:
            fields.append(column.name)
    return Export(
        record=record,
        event=event,
        instrument=words.get("repeat instrument"),
        instance=instance,
        forms=forms,
        bookkeeping=frozenset(added | forms.keys()),
        raw=any(c.storage == "number" for c in statuses) or not any(" " in name for name in table.names),
    )
