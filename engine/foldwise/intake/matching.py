"""Codes a further file's columns as the development file's predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Predictor
from foldwise.data.column import Column, recode, same_level
from foldwise.data.guessing import guess
from foldwise.data.numbers import CLOCK, is_number, parse_hours, typed_number
from foldwise.data.vocabulary import MISSING
from foldwise.errors import Question, Subject, Topic
from foldwise.formulas.derivations import Formulas
from foldwise.intake.conversion import as_number
from foldwise.intake.impossible import FEWEST_FOR_UNITS
from foldwise.intake.outliers import conversions
from foldwise.intake.settling import Settler
from foldwise.names import folded
from foldwise.wording import counted, listed, number_text, quoted

UNMATCHED = 0.1  # this share of unknown values, while a known level is absent, suggests another coding
MISSING_CHOICE = {"missing": "Count them as missing, and fill them in from the development data"}
EXCLUDE_CHOICE = {"exclude": "Leave it out of the models"}
MOSTLY_UNMATCHED = 0.5  # this share does so by itself
# Other units show as a ratio of medians, with one file's values exceeding the other's this often.
FAR_RATIO, FAR_APART = 7, 0.85
NEAR_RATIO, NEAR_APART = 1.7, 0.97
POWER_FITS = (0.6, 1.6)  # the ratio of medians that may remain after multiplying by a factor


def developed_values(
    predictors: Sequence[Predictor], x: Floats | None, formulas: Formulas, amounts: Mapping[str, Floats]
) -> dict[str, Floats]:
    """By column, the development file's numbers or their percentiles, to judge a further file by."""
    numbers = (
        {} if x is None else {each.name: x[:, at] for at, each in enumerate(predictors) if not each.levels}
    )
    inputs = {each.column.name: np.array(each.percentiles) for each in formulas.inputs if each.percentiles}
    return inputs | numbers | dict(amounts)


def matched(source: Settler, predictor: Predictor, rows: Ints, may_exclude: bool) -> Floats | None:
    """The predictor's values in these rows, or None if the user would rather do without it."""
    name, interview = predictor.name, source.interview
    column = source.settled(name, predictor).take(rows)
    if (found := source.raw(name).name) != name:
        interview.tell(f"{found}{source.where} was matched with {name}.", name)
    values = _as_levels(column, predictor, source) if predictor.levels else as_number(column).values
    lost = np.isnan(values) & ~np.isnan(column.values)
    if not lost.any():
        return values
    unknown = quoted((column.show(value) for value in np.unique(column.values[lost])[:100]), "or")
    text = f"{predictor.title}{source.where} is {unknown} in {counted(int(lost.sum()), 'row')}"
    known = quoted(predictor.levels) if predictor.levels else "numbers"
    share, unused = (
        lost.sum() / (len(column) - column.missing),
        len(set(range(len(predictor.levels))) - set(values)),
    )
    # New centres are the very point of an external file.
    if (share > MOSTLY_UNMATCHED or (share > UNMATCHED and (unused or not predictor.levels))) and not guess(
        column
    ).centre:
        remedy = "Merge its levels to match" if predictor.levels else "Write plain numbers in the file"
        asked = f"{text}, but the development data have {known}. {remedy}, or say what to do."
        question = Question(
            Subject(Topic.LEVELS, name), asked, (EXCLUDE_CHOICE if may_exclude else {}) | MISSING_CHOICE, name
        )
        if interview.ask(question, "missing") == "exclude":
            return None
    interview.warn(f"{text}, which the development data never are. Those cells count as missing.", name)
    return values


def _as_levels(column: Column, predictor: Predictor, source: Settler) -> Floats:
    category, levels = column.as_category(), predictor.spellings or predictor.levels
    category = replace(category, levels=category.spellings or category.levels, spellings=())
    by_label = dict(zip(map(folded, predictor.levels), predictor.spellings))
    codes = dict(zip(category.levels, map(number_text, category.codes)))
    numbers: dict[float, list[str]] = {}
    for level in filter(is_number, levels):
        numbers.setdefault(typed_number(level), []).append(level)
    for level in filter(CLOCK.fullmatch, levels):  # a lone titre such as 1:40 is read as a time
        numbers[typed_number(number_text(parse_hours(level)))] = [level]
    matches: dict[str, str | None] = {}
    for level in category.levels:
        same = level if level in levels else same_level(level, levels) or _by_initial(level, category, levels)
        same = same or (codes[level] if codes.get(level) in levels else None)
        if source.raw(column.name).storage == "number" and (equal := numbers.get(typed_number(level))):
            same = equal[0] if len(equal) == 1 else None  # read as a number, 02 is 2 and 1.10 is 1.1
        matches[level] = same or by_label.get(folded(level))
    if same_codes(column, meant := dict(zip(predictor.codes, levels)), matches, source):
        matches = {level: meant.get(level) for level in matches}
    places = []
    for level, same in matches.items():
        if same and folded(same) != folded(level):
            source.interview.tell(
                f"In {column.title}{source.where}, “{level}” was matched with “{same}”.", column.name
            )
        places.append(levels.index(same) if same else np.nan)
    return recode(category.values, places)


def same_codes(
    column: Column, meant: Mapping[str, str], guessed: Mapping[str, str | None], source: Settler
) -> bool:
    """Whether bare numbers go by the development file's value labels, where 1 can well mean no.

    `meant` has the level of each code there, and `guessed` what each number would otherwise be taken for.
    """
    if not meant or source.raw(column.name).storage != "number":
        return False
    numbers = column.occurring()
    if not set(numbers) <= set(meant) or all(guessed.get(each) == meant[each] for each in numbers):
        return False
    key = listed(f"{code} is “{level}”" for code, level in sorted(meant.items()) if code)
    question = Question(
        Subject(Topic.LABELS, column.name),
        f"{column.title}{source.where} holds numbers without labels. In the development data, {key}. "
        "Do they mean the same here?",
        {"same": "They are the same codes", "other": "They are other codes"},
        column.name,
    )
    return source.interview.ask(question, "same") == "same"


def _by_initial(level: str, category: Column, levels: tuple[str, ...]) -> str | None:
    """M for Male, or Male for M, where there are only the two levels."""
    if (
        len(levels) != 2
        or len({folded(each) for each in category.levels} - MISSING) > 2
        or not level.isalpha()
    ):
        return None
    kin = [
        other for other in levels if 1 in (len(level), len(other)) and folded(other)[0] == folded(level)[0]
    ]
    return kin[0] if len(kin) == 1 else None


def rescaled(
    name: str, values: Floats, developed: Floats, source: Settler, may_exclude: bool, metric: bool = True
) -> Floats | None:
    """Asks about a number that seems to be in other units. None if the user would rather do without it.

    Time is not `metric`: twelve months would pass for ten, and follow-up may well be twice as long.
    """
    finding, factor = _difference(name, developed, values, metric)
    if not finding or name in source.computed:  # the columns that it is worked out from are asked about
        return values
    multiply = f"x{number_text(factor or 1)}"
    choices = {multiply: f"Other units: multiply by {factor:,g}"} if factor else {}
    choices |= {"same": "The same units: these patients really differ"} | (
        EXCLUDE_CHOICE if may_exclude else {}
    )
    text = f"{source.title(name)}{source.where} {finding}. Is it in the same units, and coded the same way?"
    text += "" if factor else " If not, convert it in the file."
    answer = source.interview.ask(Question(Subject(Topic.UNITS, name), text, choices, name), "same")
    if factor and answer == multiply:
        source.interview.tell(f"{source.title(name)}{source.where} was multiplied by {factor:,g}.", name)
        return values * factor
    if answer == "same":
        source.interview.warn(
            f"{source.title(name)}{source.where} {finding}. It was used as it stands.", name
        )
    return None if answer == "exclude" else values


def _difference(name: str, developed: Floats, further: Floats, metric: bool) -> tuple[str, float | None]:
    """What is odd about the further values, if anything, and the factor that would mend it."""
    old, new = (np.sort(values[~np.isnan(values)]) for values in (developed, further))
    if len(new) < FEWEST_FOR_UNITS:
        return "", None
    if np.isin(old, old[[0, -1]]).all():
        recoded = not np.isin(old[[0, -1]], new).all() and not np.isin(new, old).all()
        ours, theirs = (listed(map(number_text, np.unique(values))) for values in (old, new))
        return f"takes the values {theirs}, but {ours} in the development data" if recoded else "", None
    old, new = np.sort(np.abs(old[old != 0])), np.abs(new[new != 0])
    if len(new) < FEWEST_FOR_UNITS:
        return "", None
    above = np.mean(np.searchsorted(old, new) + np.searchsorted(old, new, "right")) / (2 * len(old))
    ratio = float(np.median(old) / np.median(new))
    times, apart = max(ratio, 1 / ratio), max(above, 1 - above)
    if not (
        (times >= FAR_RATIO and apart >= FAR_APART)
        or (metric and times >= NEAR_RATIO and apart >= NEAR_APART)
    ):
        return "", None
    power = 10.0 ** round(np.log10(ratio))
    # A laboratory's own factor comes first: 18 is near enough to ten to pass for it.
    fitting = (each for each in (*conversions(name), power) if POWER_FITS[0] < ratio / each < POWER_FITS[1])
    factor = next((each for each in fitting if metric and each != 1), None)
    about = float(f"{max(factor, 1 / factor) if factor else times:.2g}")
    medians = f"median {np.nanmedian(further):.5g} against {np.nanmedian(developed):.5g}"
    return (
        f"is about {about:,g} times {'smaller' if ratio > 1 else 'larger'} than in "
        f"the development data ({medians})",
        factor,
    )
