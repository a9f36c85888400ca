"""From complete predictors to the terms of a model: indicators, logarithms, splines and products."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Predictor
from foldwise.compiled import kernel
from foldwise.models.segments import place_breaks, place_cuts
from foldwise.models.splines import spline_basis

NUMBER = -1
MOST_SEGMENTED = 300  # with more numbers than this, as in a panel of genes, all stay straight
SEGMENTS, FINER_SEGMENTS, LARGE_STUDY = 4, 6, 2000  # a study of this many rows gets the finer ones
Pairs = tuple[tuple[int, int], ...]
Chances = dict[tuple[int, int], Floats]  # by predictor and level: an indicator, with fractions at its gaps


@dataclass(frozen=True)
class Curve:
    """How a number is transformed: the logarithm first, then the spline; or else in pieces."""

    source: int
    log_shift: float | None = None  # the logarithm is of the value plus this
    floor: float = 0.0  # stands in for a value that has no logarithm
    knots: tuple[float, ...] = ()
    breaks: tuple[float, ...] = ()  # the ends of its segments
    cuts: tuple[float, ...] = ()  # where it steps

    @property
    def width(self) -> int:
        """How many terms it makes."""
        return max(len(self.knots) - 1, len(self.breaks) - 1, len(self.cuts), 1)

    def line(self, values: Floats) -> Floats:
        if self.log_shift is None:
            return values
        defined = values > 0 if self.log_shift == 0 else values >= 0
        return np.asarray(np.log(np.where(defined, values, self.floor) + self.log_shift))

    def name(self, name: str) -> str:
        if self.log_shift is None:
            return name
        return f"log({name} + {self.log_shift:g})" if self.log_shift else f"log({name})"


Shaping = Callable[
    [Floats, list[int]], list[Curve]
]  # curves for those rows of the predictors that are numbers


@dataclass(frozen=True)
class Term:
    name: str  # "age", "age′", "log(crp)", "sex = M", "age × sex = M"
    predictors: tuple[str, ...]
    level: str | None = None  # an indicator's
    segment: tuple[float, float] | None = None  # from a to b, the term is min(max(value, a), b) - a
    cut: float | None = None  # the term is 1 from this value up, and otherwise 0
    owner: str = ""  # the titles of its predictors, which the terms of one effect share


@dataclass(frozen=True, eq=False)
class Terms:
    source: Ints  # each main term's predictor, in ascending order
    level: Ints  # the level that it indicates, or NUMBER
    curves: tuple[Curve, ...] = ()
    products: Pairs = ()  # of main terms, which they follow

    def __len__(self) -> int:
        return len(self.source) + len(self.products)

    @cached_property
    def segments(self) -> Floats:
        """The lower and the upper end of each main term's segment, or NaN if it is not one."""
        low, high = [math.nan] * len(self.source), [math.nan] * len(self.source)
        firsts = self.source.searchsorted([curve.source for curve in self.curves]).tolist()
        for first, curve in zip(firsts, self.curves):
            if curve.breaks:
                own = slice(first, first + len(curve.breaks) - 1)
                low[own], high[own] = curve.breaks[:-1], curve.breaks[1:]
        return np.array([low, high], dtype=float)

    def expand(self, complete: Floats, chances: Chances | None = None) -> Floats:
        """A row of ones, then a row for each term, from a row for each predictor."""
        z = np.empty((1 + len(self), complete.shape[1]))
        z[0] = 1
        main = z[1 : 1 + len(self.source)]
        complete.take(self.source, axis=0, out=main, mode="clip")
        indicators = (self.level != NUMBER).nonzero()[0]
        if len(indicators):
            main[indicators] = main[indicators] == self.level[indicators, None]
        if chances:
            for at in indicators:
                main[at] = chances.get((self.source[at], self.level[at]), main[at])
        for curve in self.curves:
            if curve.breaks:
                continue
            first = int(self.source.searchsorted(curve.source))
            main[first] = curve.line(main[first])
            if curve.knots:
                main[first + 1 : first + len(curve.knots) - 1] = spline_basis(main[first], curve.knots)
            if curve.cuts:
                main[first : first + curve.width] = main[first] >= np.array(curve.cuts)[:, None]
        if any(curve.breaks for curve in self.curves):
            _into_segments(main, self.segments)
        for row, (a, b) in enumerate(self.products, 1 + len(main)):
            z[row] = main[a] * main[b]
        return z

    def owners(self) -> list[tuple[int, ...]]:
        """The predictor, or the two, behind each term."""
        source = self.source.tolist()
        return [(j,) for j in source] + [(source[a], source[b]) for a, b in self.products]

    def describe(self, predictors: Sequence[Predictor]) -> tuple[Term, ...]:
        curves = {curve.source: curve for curve in self.curves}
        places = np.arange(len(self.source)) - self.source.searchsorted(self.source)
        terms = []
        for j, level, place in zip(self.source.tolist(), self.level.tolist(), places.tolist()):
            name, title, levels = predictors[j].name, predictors[j].title, predictors[j].levels
            if j in curves and curves[j].breaks:
                low, high = curves[j].breaks[place : place + 2]
                span = f"from {value_text(low)} to {value_text(high)}"
                terms.append(Term(f"{title} {span}", (name,), owner=title, segment=(low, high)))
            elif j in curves and curves[j].cuts:
                cut = curves[j].cuts[place]
                terms.append(Term(f"{title} ≥ {value_text(cut)}", (name,), owner=title, cut=cut))
            elif level == NUMBER:
                shown = curves[j].name(title) if j in curves else title
                terms.append(Term(shown + "′" * place, (name,), owner=title))
            else:
                terms.append(Term(f"{title} = {levels[level]}", (name,), levels[level], owner=title))
        for a, b in self.products:
            one, other = terms[a], terms[b]
            owner = f"{one.owner} × {other.owner}"
            terms.append(Term(f"{one.name} × {other.name}", one.predictors + other.predictors, owner=owner))
        return tuple(terms)


@kernel
def _into_segments(values: Floats, segments: Floats) -> None:
    """Each value becomes how much of its row's segment lies below it. Its coefficient is the slope there."""
    for row in range(len(values)):
        low, high = segments[0, row], segments[1, row]
        if low < high:
            for i in range(values.shape[1]):
                values[row, i] = min(max(values[row, i], low), high) - low


def segmented_curves(raw: Floats, numbers: list[int]) -> list[Curve]:
    """For those rows of `raw` that have enough different values."""
    if len(numbers) > MOST_SEGMENTED:
        return []
    segments = FINER_SEGMENTS if raw.shape[1] >= LARGE_STUDY else SEGMENTS
    return [Curve(j, breaks=own) for j, own in zip(numbers, place_breaks(raw[numbers], segments)) if own]


def stepped_curves(raw: Floats, numbers: list[int]) -> list[Curve]:
    cuts = {j: place_cuts(raw[j]) for j in numbers}
    return [Curve(j, cuts=own) for j, own in cuts.items() if own]


def value_text(value: float) -> str:
    """With every digit."""
    return f"{value:,.14g}".replace("-", "−")


def make_terms(
    chosen: Ints, levels: dict[int, Ints], curves: Sequence[Curve] = (), interactions: Pairs = ()
) -> Terms:
    """`levels` are those seen of each category, the first being its reference.

    An interaction multiplies indicators and straight-line terms, never the bends of a spline.
    """
    if not (levels or curves or interactions):
        return Terms(chosen, np.full(len(chosen), NUMBER))
    place = {j: at for at, j in enumerate(chosen.tolist())}
    kept = tuple(curve for curve in curves if curve.source in place)
    widths = {j: max(len(seen) - 1, 0) for j, seen in levels.items()}
    widths |= {curve.source: curve.width for curve in kept}
    source = chosen.repeat([widths.get(j, 1) for j in place])
    level = np.full(len(source), NUMBER)
    first = dict(zip(place, source.searchsorted(chosen).tolist()))
    for j in place.keys() & levels.keys():
        level[first[j] : first[j] + widths[j]] = levels[j][1:]

    def straight(j: int) -> range:
        return range(first[j], first[j] + (widths[j] if j in levels else 1))

    pairs = [(i, j) for i, j in interactions if i in place and j in place]
    return Terms(
        source, level, kept, tuple((a, b) for i, j in pairs for a in straight(i) for b in straight(j))
    )


def standardise(z: Floats) -> tuple[Floats, Floats]:
    """Centres and scales the terms in place. Returns their means and 1 / SD, which is 0 for a constant."""
    terms, n = z[1:], z.shape[1]
    centre = terms.sum(axis=1) / n
    terms -= centre[:, None]
    deviation = np.sqrt(np.vecdot(terms, terms) / n)
    gain = 1 / np.where(deviation > 1e-12 * np.abs(centre), deviation, np.inf)
    terms *= gain[:, None]
    return centre, gain
