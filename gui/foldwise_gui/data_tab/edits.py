"""What a click does to the choices. Each function leaves them free of contradictions."""

from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import replace
from typing import Any

from foldwise.choices import ColumnChoices, Computed, DataChoices
from foldwise.data.interview import subjects, without
from foldwise.errors import InputError, Topic
from foldwise.formulas import names_in
from foldwise.intake import Answered
from foldwise.intake.lineage import phrases_of
from foldwise.intake.roles import Role
from foldwise.names import folded
from foldwise_gui.listing import Listing

ROLES: dict[Role, str] = {
    "predictor": "Predictor",
    "unused": "Not used",
    "outcome": "Outcome",
    "time": "Follow-up time",
    "patient": "Patient",
    "centre": "Centre",
    "date": "Date",
    "score": "Existing score",
    "fold": "Fold",
}
_FIELDS = {role: role for role in ("time", "patient", "centre", "date")} | {"fold": "fold_column"}


def undefined(choices: DataChoices) -> DataChoices:
    """The same outcome column, with nothing said about what it means."""
    return replace(choices, kind=None, event=(), cutoff=None, time=None, horizon=None, prevalence=None)


def with_role(choices: DataChoices, name: str, role: Role) -> DataChoices:
    """For a predictor or an unused column this only frees it; `with_use` settles which it is."""
    freed: dict[str, Any] = {field: None for field in _FIELDS.values() if getattr(choices, field) == name}
    freed |= {"horizon": None, "kind": None} if "time" in freed else {}
    choices = replace(
        choices,
        scores=_without(choices.scores, {name}),
        predictors=choices.predictors and _without(choices.predictors, {name}),
        **freed,
    )
    if name == choices.outcome or role == "outcome":
        # What was known before one outcome need not be known before another, but a leak stays a leak.
        leaks = {
            id: "exclude"
            for id, subject in subjects(choices.answers)
            if subject.topic is Topic.LEAK and choices.answers[id] == "exclude"
        }
        answers = without(choices.answers, {Topic.LEAK, Topic.STATUS}) | leaks
        choices = replace(undefined(choices), outcome=name if role == "outcome" else "", answers=answers)
    if role == "score":
        return replace(choices, scores=(*choices.scores, name))
    if role == "time":
        choices = replace(choices, kind=None, horizon=None, prevalence=None)
    taken: dict[str, Any] = {_FIELDS[role]: name} if role in _FIELDS else {}
    return replace(choices, **taken)


def with_use(
    choices: DataChoices, listing: Listing, names: Set[str], used: bool, answered: Sequence[Answered]
) -> DataChoices:
    """Switching twice gives the same choices again, so that results do not go out of date for nothing."""
    aside = names & listing.aside
    include, exclude = set(choices.include) - names, set(choices.exclude) - names
    answers, predictors = choices.answers, choices.predictors
    if used:
        include |= aside
        # A column that an answer left out comes back with its question.
        ruled_out = (names & listing.unused) - set(choices.exclude) - aside
        ids = {each.question.id for each in answered if each.question.column in ruled_out}
        answers = {id: choice for id, choice in answers.items() if id not in ids}
        if predictors is not None:
            include |= names - set(predictors)
    else:
        exclude |= names if predictors is not None else names - aside
    return replace(choices, include=tuple(sorted(include)), exclude=tuple(sorted(exclude)), answers=answers)


def chosen_for(choices: DataChoices, name: str) -> ColumnChoices:
    return choices.columns.get(name, ColumnChoices())


def with_column(choices: DataChoices, name: str, **fields: Any) -> DataChoices:
    columns = choices.columns | {name: replace(chosen_for(choices, name), **fields)}
    return replace(choices, columns={key: each for key, each in columns.items() if each != ColumnChoices()})


def with_computed(choices: DataChoices, computed: Computed) -> DataChoices:
    """It takes the place of one of the same name. A new one is a predictor, like any other column."""
    if any(each.name == computed.name for each in choices.computed):
        kept = (computed if each.name == computed.name else each for each in choices.computed)
        return replace(choices, computed=tuple(kept))
    predictors = None if choices.predictors is None else (*choices.predictors, computed.name)
    return replace(choices, computed=(*choices.computed, computed), predictors=predictors)


def without_computed(choices: DataChoices, name: str) -> DataChoices:
    phrases = phrases_of(choices)
    for each in choices.computed:
        if (phrase := phrases.get(folded(each.name))) and folded(name) in map(folded, names_in(phrase)):
            raise InputError(f"{each.name} is worked out from {name}. Change or remove that first.")
    choices = with_role(choices, name, "unused")
    return replace(
        choices,
        computed=tuple(each for each in choices.computed if each.name != name),
        include=_without(choices.include, {name}),
        exclude=_without(choices.exclude, {name}),
        columns={key: each for key, each in choices.columns.items() if key != name},
        filters=tuple(rule for rule in choices.filters if rule.column != name),
    )


def _without(names: Iterable[str], dropped: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in dropped)
