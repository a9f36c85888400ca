"""Which columns a formula ties to the outcome, so that they can never be its predictors."""

from collections.abc import Iterator
from contextlib import suppress

from foldwise.choices import DataChoices
from foldwise.data.interview import Interview
from foldwise.data.table import Table
from foldwise.formulas import FormulaError, names_in, parse
from foldwise.formulas.tree import Phrase
from foldwise.names import folded

PART_OF_OUTCOME = "It is part of the outcome."
FROM_OUTCOME = "It is made from the outcome, or from a part of it."


def phrases_of(choices: DataChoices) -> dict[str, Phrase]:
    """Each computed column's formula, by its folded name."""
    phrases = {}
    for each in choices.computed:
        with suppress(FormulaError):  # it is reported where the column is worked out
            phrases[folded(each.name)] = parse(each.formula)
    return phrases


def columns_behind(name: str, choices: DataChoices) -> list[str]:
    """The file's own columns from which this one is worked out, or else the column itself."""
    names = {folded(name): name}
    for key, phrase in reversed(phrases_of(choices).items()):
        if names.pop(key, None):
            names |= {folded(each): each for each in names_in(phrase)}
    return list(names.values())


def parts_of(name: str, table: Table, choices: DataChoices, timed: bool = False) -> set[str]:
    """The folded names of an outcome or its time, and of all the columns that go into it."""
    parts = {folded(name)}
    for key, phrase in reversed(phrases_of(choices).items()):
        if key in parts:
            parts.update(map(folded, _telling(phrase, table, timed)))
    return parts


def tied_to_outcome(table: Table, choices: DataChoices) -> dict[str, str]:
    """By folded name, why each such column is left out."""
    parts = parts_of(choices.outcome, table, choices) | parts_of(
        choices.time or "", table, choices, timed=True
    )
    tied = dict.fromkeys(parts, PART_OF_OUTCOME)
    for key, phrase in phrases_of(choices).items():
        if key not in tied and any(folded(name) in tied for name in names_in(phrase)):
            tied[key] = FROM_OUTCOME
    return tied


def mention_tied_scores(table: Table, choices: DataChoices, interview: Interview) -> None:
    """They are not refused, since a baseline value may rightly be judged against the change from it."""
    tied = tied_to_outcome(table, choices)
    for name in choices.scores:
        if folded(name) in tied:
            interview.warn(
                f"The score {name} and the outcome are worked out from some of the same values, so the "
                "score may look better than it is.",
                name,
            )


def _telling(phrase: Phrase, table: Table, timed: bool) -> Iterator[str]:
    """The names in it, but for the start of an interval: age on admission gives no follow-up time away."""
    if phrase.kind == "name":
        yield phrase.text
    arguments = phrase.arguments
    if (
        phrase.kind == "call"
        and phrase.text == "-"
        and arguments[1].kind == "name"
        and names_in(arguments[0])
    ):
        start = table.find(arguments[1].text)
        if timed or (start is not None and start.storage == "date"):
            arguments = arguments[:1]
    for each in arguments:
        yield from _telling(each, table, timed)
