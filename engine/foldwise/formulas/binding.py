"""Checks a formula against the columns that it names, and turns it into a tree of plain numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from math import inf, isfinite

from foldwise.data.column import Column
from foldwise.errors import InputError
from foldwise.formulas.tree import Name, Number, Phrase, call
from foldwise.formulas.values import Bound, alike, as_amount, as_condition, as_date, as_level, beside_level
from foldwise.names import tidy
from foldwise.wording import listed, number_text

CALENDAR = (-719_162, 2_932_896)  # the years 1 to 9999, in days since 1970
Lookup = Callable[[str], Column]  # raises InputError for a name that a formula may not use


def bind(phrase: Phrase, lookup: Lookup) -> Bound:
    match phrase.kind:
        case "number":
            if not isfinite(value := float(phrase.text)):
                raise phrase.mistake("This number is too large.")
            return Bound(phrase, Number(value), "number")
        case "text":
            if not tidy(phrase.text):
                raise phrase.mistake("This text is empty. To test for an empty cell, write missing(column).")
            return Bound(phrase, Number(0), "category", (tidy(phrase.text),))
        case "name":
            return _column(phrase, lookup)
    rule = OPERATORS.get(phrase.text) or _function(phrase)
    return rule(phrase, [bind(each, lookup) for each in phrase.arguments])


def _column(phrase: Phrase, lookup: Lookup) -> Bound:
    try:
        column = lookup(phrase.text)
    except InputError as error:
        if type(error) is not InputError:  # about an answer, not about the name
            raise
        raise phrase.mistake(str(error)) from None
    return Bound(
        phrase=phrase,
        tree=Name(column.name),
        kind=column.storage,
        levels=column.levels,
        ordered=column.ordered,
        source=column,
    )


def _function(phrase: Phrase) -> "Rule":
    if (function := FUNCTIONS.get(phrase.text)) is None:
        near = get_close_matches(phrase.text, FUNCTIONS) or list(FUNCTIONS)
        raise phrase.mistake(
            f"There is no function “{phrase.text}”. Choose {listed(near, 'or', len(near))}. "
            "A name with brackets in it goes in square ones, like [Weight (kg)]."
        )
    if not function.fewest <= len(phrase.arguments) <= function.most:
        raise phrase.mistake(f"Write it like {function.example}.")
    return function.rule


def _arithmetic(phrase: Phrase, values: list[Bound]) -> Bound:
    operation = "log" if phrase.text == "ln" else phrase.text
    return Bound(phrase, call(operation, *map(as_amount, values)), "number")


def _add_or_subtract(phrase: Phrase, values: list[Bound]) -> Bound:
    """Dates count in days."""
    left, right = values
    if "date" not in (left.kind, right.kind):
        return _arithmetic(phrase, values)
    if phrase.text == "-" and (right.kind == "date" or right.phrase.kind == "text"):
        return Bound(phrase, call("-", as_date(left), as_date(right)), "number")
    date, days = (left, right) if left.kind == "date" else (right, left)
    return Bound(phrase, call("within", call(phrase.text, date.tree, as_amount(days)), *CALENDAR), "date")


def _is_written(value: Bound) -> bool:
    return value.phrase.kind in ("number", "text")


def _has_levels(value: Bound, other: Bound) -> bool:
    """Whether `other` is written out, and names one of this value's levels."""
    named = value.kind == "category" or (value.kind == "condition" and other.phrase.kind == "text")
    return named and _is_written(other) and not _is_written(value)


def _comparison(phrase: Phrase, values: list[Bound]) -> Bound:
    left, right = values
    if _has_levels(left, right):
        level = as_level(right, left)
        compared, trees = left, [beside_level(left, level), level]
    elif _has_levels(right, left):
        level = as_level(left, right)
        compared, trees = right, [level, beside_level(right, level)]
    else:
        same = alike(values)
        compared, trees = same[0], [each.tree for each in same]
    if compared.kind == "category" and not compared.ordered and phrase.text not in ("==", "!="):
        raise phrase.mistake("These values have no order. Use == or !=, or make the column's type Ordered.")
    return Bound(phrase, call(phrase.text, *trees), "condition")


def _logic(phrase: Phrase, values: list[Bound]) -> Bound:
    return Bound(phrase, call(phrase.text, *map(as_condition, values)), "condition")


def _if(phrase: Phrase, values: list[Bound]) -> Bound:
    then, otherwise = alike(values[1:])
    tree = call("if", as_condition(values[0]), then.tree, otherwise.tree)
    return Bound(phrase, tree, then.kind, then.levels, then.ordered)


def _one_of(phrase: Phrase, values: list[Bound]) -> Bound:
    same = alike(values)
    if phrase.text != "first" and same[0].kind == "category" and not same[0].ordered:
        raise phrase.mistake("These values have no order, so none is the smallest or the largest.")
    tree = call(phrase.text, *(each.tree for each in same))
    return Bound(phrase, tree, same[0].kind, same[0].levels, same[0].ordered)


def _missing(phrase: Phrase, values: list[Bound]) -> Bound:
    gap = call("missing", values[0].tree)
    return Bound(phrase, gap if phrase.text == "missing" else call("not", gap), "condition")


def _round(phrase: Phrase, values: list[Bound]) -> Bound:
    digits = as_amount(values[1]) if values[1:] else 0
    return Bound(phrase, call("round", as_amount(values[0]), digits), "number")


def _year(phrase: Phrase, values: list[Bound]) -> Bound:
    return Bound(phrase, call("year", as_date(values[0])), "number")


def _bands(phrase: Phrase, values: list[Bound]) -> Bound:
    cuts = [_constant(each.phrase) for each in values[1:]]
    if any(low >= high for low, high in pairwise(cuts)):
        raise phrase.mistake("Give the cut-offs from the lowest to the highest, each once.")
    texts = [number_text(cut) for cut in cuts]
    between = (f"{low} to < {high}" for low, high in pairwise(texts))
    levels = (f"< {texts[0]}", *between, f"≥ {texts[-1]}")
    return Bound(phrase, call("bands", as_amount(values[0]), *cuts), "category", levels, ordered=True)


def _constant(phrase: Phrase) -> float:
    if phrase.kind == "call" and phrase.text == "negative":
        return -_constant(phrase.arguments[0])
    if phrase.kind != "number":
        raise phrase.mistake("A cut-off must be a plain number.")
    return float(phrase.text)


Rule = Callable[[Phrase, list[Bound]], Bound]


@dataclass(frozen=True)
class Function:
    rule: Rule
    example: str
    meaning: str
    fewest: int = 1  # arguments
    most: float = 1


OPERATORS: dict[str, Rule] = {
    **dict.fromkeys(("+", "-"), _add_or_subtract),
    **dict.fromkeys(("*", "/", "^", "negative"), _arithmetic),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _comparison),
    **dict.fromkeys(("and", "or", "not"), _logic),
}
FUNCTIONS = {
    "if": Function(_if, "if(age >= 65, 2, 0)", "one value or another", fewest=3, most=3),
    "bands": Function(_bands, "bands(bmi, 25, 30)", "bands that start at each cut-off", fewest=2, most=inf),
    "min": Function(_one_of, "min(a, b)", "the smallest or earliest", fewest=2, most=inf),
    "max": Function(_one_of, "max(a, b)", "the largest or latest", fewest=2, most=inf),
    "first": Function(_one_of, "first(a, b)", "the first that is recorded", fewest=2, most=inf),
    "present": Function(_missing, "present(x)", "yes if it is recorded"),
    "missing": Function(_missing, "missing(x)", "yes if it is not recorded"),
    "log": Function(_arithmetic, "log(x)", "the natural logarithm"),
    "ln": Function(_arithmetic, "ln(x)", "the same as log"),
    "log2": Function(_arithmetic, "log2(x)", "the logarithm to base 2"),
    "log10": Function(_arithmetic, "log10(x)", "the logarithm to base 10"),
    "exp": Function(_arithmetic, "exp(x)", "e to this power"),
    "logistic": Function(_arithmetic, "logistic(x)", "a risk from log odds"),
    "sqrt": Function(_arithmetic, "sqrt(x)", "the square root"),
    "abs": Function(_arithmetic, "abs(x)", "without its sign"),
    "round": Function(_round, "round(x, 1)", "rounded to so many decimals", most=2),
    "floor": Function(_arithmetic, "floor(x)", "rounded down"),
    "year": Function(_year, "year(admitted)", "the year of a date"),
}
