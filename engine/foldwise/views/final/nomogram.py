"""The nomogram: an additive model as rulers. Places run from 0 to 100, as the points do."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Figure, Ink, Line, Mark, Panel, Text, Topic
from foldwise.models.equation import Equation
from foldwise.models.fitted import Fitted
from foldwise.models.links import LINKS
from foldwise.models.terms import Curve
from foldwise.ticks import round_numbers
from foldwise.validation.entries import Entry
from foldwise.validation.results import Results
from foldwise.views.final.equation_view import equation_view
from foldwise.views.voice import outcome_words

MOST_PREDICTORS = 30
NEGLIGIBLE = 2  # points
MOST_LEVELS = 12
LETTERS_ACROSS = 94  # a page, which the rulers share with their names
LONGEST_NAME = 40  # letters
TICK = 0.11  # the length of one, in rulers
LINES_A_RULER = 2.9
# Those that come first keep their label where there is no room for all.
RISKS = np.array([50, 10, 90, 30, 70, 1, 99, 5, 95, 20, 80, 40, 60, 2, 0.1]) / 100
SHORTEST_GRADED = 12  # places; a shorter ruler shows only its ends
RULER = Ink(line="solid")


@dataclass(frozen=True, eq=False)
class Ruler:
    name: str
    ends: tuple[float, float]
    places: Floats
    labels: list[str]


def _labels(values: Floats) -> list[str]:
    return [f"{value + 0.0:,.6g}".replace("-", "−") for value in values]


def _scores(fitted: Fitted, cohort: Cohort, at: int, values: Floats) -> Floats:
    """As one predictor moves, with the others held where they stand in for a missing value."""
    x = np.zeros((len(values), len(cohort.predictors)))
    x[:, fitted.recipe.columns], x[:, at] = fitted.recipe.imputer.fill, values
    return np.asarray(fitted.model.scores(fitted.recipe.apply(x), fitted.link)[0, 0])


def _curve(fitted: Fitted, cohort: Cohort, at: int) -> Curve:
    assert fitted.equation
    return fitted.equation.curves.get(cohort.predictors[at].name, Curve(at))


def _course(fitted: Fitted, cohort: Cohort, at: int) -> Floats:
    """The ends of segments, all the values of a category or a two-valued number, or else a fine grid."""
    if breaks := _curve(fitted, cohort, at).breaks:
        return np.array(breaks)
    seen = np.unique(cohort.x[~np.isnan(cohort.x[:, at]), at])
    if cohort.predictors[at].levels or len(seen) == 2:
        return seen
    grid = np.quantile(seen, np.linspace(0, 1, 401))
    # Between values that differ only by rounding error, a straight line would seem to turn.
    return np.asarray(grid[np.diff(grid, prepend=-np.inf) > 1e-9 * np.ptp(grid)])


def _letter(fitted: Fitted, cohort: Cohort) -> float:
    """The width of one, in places. Long names leave the rulers less room."""
    longest = max(len("Total points"), *(len(cohort.titles[name]) for name in fitted.kept))
    return 106 / (LETTERS_ACROSS - min(longest, LONGEST_NAME))


def _level_rulers(name: str, places: dict[str, float], letter: float) -> list[Ruler]:
    """Every level must be readable, so those that find no room go on a further ruler."""
    rulers, ends = [], (0, max(places.values()))
    while places:
        rulers.append(Ruler(name, ends, np.array([*places.values()]), [*places]))
        shown = {mark.text for mark in _marks(rulers[-1], 0, letter) if isinstance(mark, Text)}
        places = {label: place for label, place in places.items() if label not in shown}
    return rulers


def _segment_rulers(name: str, breaks: Floats, points: Floats, whole: bool, lowest: float) -> list[Ruler]:
    """One for each stretch that rises or falls. A slight turn at either end counts as level."""
    rising = np.diff(points) >= 0
    turns = [0, *(np.flatnonzero(rising[1:] != rising[:-1]) + 1), len(breaks) - 1]
    stretches = [(a, b) for a, b in pairwise(turns) if abs(points[b] - points[a]) >= NEGLIGIBLE]
    rulers: list[Ruler] = []
    for start, end in stretches or [(0, len(breaks) - 1)]:
        # Those that come first keep their label where there is no room for all.
        ticks = [breaks[start], breaks[end], *breaks[start + 1 : end]]
        for at in range(start, end):
            low, high, room = breaks[at], breaks[at + 1], abs(points[at + 1] - points[at]) / 5
            between = round_numbers(low, high, room) if room >= 2 else np.empty(0)
            margin = (high - low) / 100
            ticks += [v for v in between if low + margin < v < high - margin and not (whole and v % 1)]
        labels = _labels(np.array(ticks))
        if not rulers and lowest < breaks[start]:
            labels[0] = f"≤{labels[0]}"
        if len(rulers) >= len(stretches) - 1:
            labels[1] = f"≥{labels[1]}"
        rulers.append(Ruler(name, (points[start], points[end]), np.interp(ticks, breaks, points), labels))
    return rulers


def _predictor_rulers(fitted: Fitted, cohort: Cohort, at: int, unit: float) -> list[Ruler]:
    """A curve that turns gets one ruler for each stretch."""
    predictor, course = cohort.predictors[at], _course(fitted, cohort, at)
    scores = _scores(fitted, cohort, at, course)
    points = (scores - scores.min()) / unit
    curve, whole = _curve(fitted, cohort, at), bool(np.all(np.nan_to_num(cohort.x[:, at]) % 1 == 0))
    if curve.breaks:
        return _segment_rulers(predictor.title, course, points, whole, np.nanmin(cohort.x[:, at]))
    if predictor.levels or len(course) == 2:
        labels = [predictor.levels[int(value)] for value in course] if predictor.levels else _labels(course)
        return _level_rulers(predictor.title, dict(zip(labels, points.tolist())), _letter(fitted, cohort))
    rising, rulers = np.diff(points) >= 0, []
    logged = curve.log_shift is not None
    for start, end in pairwise([0, *(np.flatnonzero(rising[1:] != rising[:-1]) + 1), len(course) - 1]):
        low, high, reach = course[start], course[end], abs(points[end] - points[start])
        values = round_numbers(low, high, min(reach / 5, high - low) if whole else reach / 5)
        if logged and high > 10 * low:
            values = np.outer(10.0 ** np.floor(np.log10(high) - np.arange(4)), (1, 2, 5)).ravel()
            values = np.sort(values[(values >= low) & (values <= high)])
        values = values[values % 1 == 0] if whole else values
        if len(values) < 2 or reach < SHORTEST_GRADED:
            values = (
                np.array([float(f"{value:.3g}") for value in (low, high)])
                if not whole
                else np.rint([low, high])
            )
        places = (_scores(fitted, cohort, at, values) - scores.min()) / unit
        rulers.append(Ruler(predictor.title, (points[start], points[end]), places, _labels(values)))
    return rulers


def _marks(ruler: Ruler, row: int, letter: float) -> list[Mark]:
    """Labels go above the line, below it where they would collide, and are left out if that fails too."""
    x, y, marks = [*ruler.ends, np.nan], [row, row, np.nan], list[Mark]()
    taken: dict[int, list[tuple[float, float]]] = {-1: [], 1: []}
    for place, label in zip(ruler.places.tolist(), ruler.labels):
        signs = sum(map(label.count, "−+≤≥"))  # which are wider than digits
        half = (len(label) + 0.4 * signs + 0.6) * letter / 2
        centre = min(max(place, half - 4), 104 - half)
        for side, others in taken.items():
            if all(abs(centre - other) >= half + reach for other, reach in others):
                others.append((centre, half))
                x, y = [*x, place, place, np.nan], [*y, row, row + side * TICK, np.nan]
                marks.append(Text(centre, row + side * TICK, label, anchor=(0.5, float(side < 0))))
                break
    return [Line(np.array(x, dtype=float), np.array(y, dtype=float), RULER), *marks]


def _prediction_ruler(name: str, fitted: Fitted, lowest: float, reach: float) -> Ruler:
    """For scores from `lowest` to `reach` above it."""
    link = LINKS[fitted.link]
    low, high = np.maximum(link.prediction(np.array([lowest, lowest + reach])), fitted.floor)
    shown = RISKS[(low <= RISKS) & (high >= RISKS)] if link.is_risk else round_numbers(low, high, 12)
    if len(shown) < 3:  # a weak model spans a few percentage points at most
        shown = round_numbers(low, high, 8)
    if not (link.is_risk or link.signed):  # a rate's low end is stretched out
        shown = np.unique(np.r_[round_numbers(low, shown[0], 4), shown])
    places = (link.score(shown[None])[0] - lowest) / reach * 100
    return Ruler(name, (0, 100), places, _labels(shown * (100 if link.is_risk else 1)))


def rulers_of(fitted: Fitted, cohort: Cohort) -> list[Ruler]:
    columns = [at for at, predictor in enumerate(cohort.predictors) if predictor.name in fitted.kept]
    scores = [_scores(fitted, cohort, at, _course(fitted, cohort, at)) for at in columns]
    unit = max(map(np.ptp, scores)) / 100
    typical = _scores(
        fitted, cohort, columns[0], fitted.recipe.imputer.fill[fitted.recipe.columns == columns[0]]
    )[0]
    lowest, most = typical + sum(own.min() - typical for own in scores), sum(map(np.ptp, scores)) / unit
    assert fitted.equation
    name = "Risk (%)" if LINKS[fitted.link].is_risk else "Prediction"
    shifts = {f"Risk of {level} or higher (%)": by for level, by in fitted.equation.thresholds.items()}
    tens, totals = round_numbers(0, 100, 10), round_numbers(0, most, 14)
    return [
        Ruler("Points", (0, 100), tens, _labels(tens)),
        *(ruler for at in columns for ruler in _predictor_rulers(fitted, cohort, at, unit)),
        Ruler("Total points", (0, 100), totals * 100 / most, _labels(totals)),
        *(
            _prediction_ruler(name, fitted, lowest + shift, most * unit)
            for name, shift in (shifts or {name: 0.0}).items()
        ),
    ]


def draw_nomogram(results: Results, model: Entry, equation: Equation) -> Panel:
    cohort = results.plan.cohort
    fitted = results.final(model.key).fitted
    rulers, letter = rulers_of(fitted, cohort), _letter(fitted, cohort)
    names = tuple((float(row), ruler.name) for row, ruler in enumerate(rulers))
    figure = Figure(
        key="nomogram",
        title=f"Nomogram: {model.label}",
        x=Axis(limits=(-3, 103), hidden=True),
        y=Axis("", (-0.6, len(rulers) - 0.5), names, reverse=True),
        marks=tuple(mark for row, ruler in enumerate(rulers) for mark in _marks(ruler, row, letter)),
        caption=f"Predicts “{outcome_words(cohort.target)}”. Read each predictor's points off the top ruler, "
        "add them up, and read the prediction under the total. The rulers span the values seen in "
        "development, or as far as a number has an effect. An effect that turns has a ruler for each "
        "direction.",
        lines=LINES_A_RULER * len(rulers),
    )
    return Panel((figure,))


def _additive(equation: Equation) -> bool:
    """One score, to which each of a few predictors adds its own points."""
    levels = [term.predictors for term in equation.terms if term.level is not None]
    return (
        len(equation.outputs) == 1
        and 0 < len(equation.imputation) <= MOST_PREDICTORS
        and all(len(term.predictors) == 1 and term.cut is None for term in equation.terms)
        and all(levels.count(owner) < MOST_LEVELS for owner in levels)
    )


NOMOGRAM = equation_view(
    "nomogram",
    Topic.USE,
    "Nomogram",
    "The equation as rulers, for use on paper. The longer a ruler, the more that predictor can move a "
    "prediction.",
    draw_nomogram,
    _additive,
)
