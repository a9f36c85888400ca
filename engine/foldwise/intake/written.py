"""Computed columns and corrections as the command line and the API write them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from foldwise.choices import Computed, DataChoices
from foldwise.data.interview import Interview
from foldwise.data.table import Table
from foldwise.errors import InputError, Notice
from foldwise.formulas import parse_definition, recipes
from foldwise.intake.computing import compute
from foldwise.intake.corrections import parse_correction
from foldwise.intake.settling import Settler

Texts = str | Iterable[str]
Definitions = Texts | Mapping[str, str]  # "NAME = FORMULA", or formulas by name


def _each(texts: Texts) -> Iterable[str]:
    return [texts] if isinstance(texts, str) else texts


def with_formulas(choices: DataChoices, definitions: Definitions) -> DataChoices:
    if isinstance(definitions, Mapping):
        new = [Computed(name, formula) for name, formula in definitions.items()]
    else:
        new = [parse_definition(text) for text in _each(definitions)]
    return replace(choices, computed=(*choices.computed, *new))


def with_follow_up(choices: DataChoices, dates: Sequence[str]) -> DataChoices:
    """The outcome and its time in days, from three columns of dates. With none, nothing changes."""
    if not dates:
        return choices
    try:
        start, event_date, last_contact = dates
    except ValueError:
        raise InputError(
            "Follow-up takes three columns: the start, the date of the event and the last contact."
        ) from None
    time = choices.time or recipes.follow_up_name()
    formulas = {
        choices.outcome: recipes.happened(event_date),
        time: recipes.follow_up_time(start, event_date, last_contact),
    }
    return replace(with_formulas(choices, formulas), time=time)


def with_corrections(
    choices: DataChoices, table: Table | None, texts: Texts, external: bool = False
) -> DataChoices:
    if table is None:
        if texts:
            raise InputError("There is no external file to correct. Give one, or leave the correction out.")
        return choices
    new = [parse_correction(text, table, external) for text in _each(texts)]
    return replace(choices, corrections=(*choices.corrections, *new))


def extended(table: Table, choices: DataChoices) -> Table:
    """With its corrections and computed columns, for a look at them before any outcome is chosen."""
    interview = Interview(choices.answers, lenient=True)
    source = Settler(table, choices, interview)
    if mistakes := compute(source, choices.computed)[1]:
        raise InputError(str(mistakes[0]))
    doubts = (
        Notice("warning", f"A comparison will ask: {each.text}", each.column) for each in interview.questions
    )
    return replace(source.table, notices=(*table.notices, *interview.notices, *doubts))
