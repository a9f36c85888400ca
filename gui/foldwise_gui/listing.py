"""What the Data tab lists of every column. There may be 60,000, so it is worked out off the GUI thread."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from foldwise.data import Column, Table
from foldwise.data.guessing import reason_off
from foldwise.data.redcap import from_redcap
from foldwise.intake import ColumnRole, Review
from foldwise.intake.conversion import with_dates
from foldwise.intake.labelling import as_shown

Titles = dict[str, str]  # what people read, by name


@dataclass(frozen=True, eq=False, kw_only=True)
class Listing:
    shown: tuple[Column, ...]  # with their labels, and their cells as they stand
    headings: tuple[str, ...]  # of those
    titles: Titles
    operands: dict[str, Column]  # as a formula reads them
    by_storage: defaultdict[str, Titles]  # of the operands
    unused: frozenset[str]
    aside: frozenset[str]  # those that start off, such as identifiers and dates
    predictors: frozenset[str]
    switchable: frozenset[str]  # those, and the unused ones that could be used
    names: tuple[str, ...]  # of the review's columns
    searched: tuple[str, ...]  # for each of those, the text in which a search looks


def switchable(line: ColumnRole) -> bool:
    return line.role == "predictor" or (
        line.role == "unused" and line.column.distinct > 1 and not line.barred
    )


def list_columns(table: Table, review: Review | None = None) -> Listing:
    roles = review.columns if review else ()
    shown = as_shown(review.table, review.choices) if review else table.columns
    operands = {each.name: with_dates(each) for each in [role.column for role in roles] or shown}
    counts = Counter(each.title for each in operands.values())
    # A title that would not tell two columns apart gives way to the name.
    titles = {name: each.title if counts[each.title] == 1 else name for name, each in operands.items()}
    by_storage = defaultdict[str, Titles](dict)
    for name, each in operands.items():
        by_storage[each.storage][name] = titles[name]
    return Listing(
        shown=shown,
        headings=tuple(each.title for each in shown),
        titles=titles,
        operands=operands,
        by_storage=by_storage,
        unused=frozenset(each.name for each in roles if each.role == "unused"),
        aside=_set_aside(review) if review else frozenset(),
        predictors=frozenset(each.name for each in roles if each.role == "predictor"),
        switchable=frozenset(each.name for each in roles if switchable(each)),
        names=tuple(each.name for each in roles),
        searched=tuple(f"{each.name} {each.column.label}".casefold() for each in roles),
    )


def _set_aside(review: Review) -> frozenset[str]:
    redcap = from_redcap(review.table)
    found = ((each.name, review.table.find(each.name)) for each in review.columns)
    return frozenset(name for name, column in found if column is not None and reason_off(column, redcap))
