"""A map of predictions over two predictors."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Ink, Line, Mark, Points, Shading, Text
from foldwise.views.drivers.choosing import known_values, named_values
from foldwise.views.drivers.contour import zero_contour
from foldwise.views.predicted import Observed
from foldwise.views.refitting import random_for, some_of

CELLS = 110  # along each side
MOST_DOTS = 600
JITTER = 0.3  # of the patients in a category, as a share of its width


@dataclass(frozen=True, eq=False)
class Side:
    axis: Axis
    limits: tuple[float, float]
    centres: Floats  # of the cells
    values: Floats  # what each cell stands for: in a category, the nearest level
    jitter: float

    @classmethod
    def of(cls, cohort: Cohort, column: int) -> "Side":
        known, named = known_values(cohort, column), named_values(cohort, column)
        levels = np.array(list(named))
        gap = float(np.diff(levels).min()) if named else 0.0
        margin = gap / 2 or 0.03 * np.ptp(known)
        low, high = float(known.min() - margin), float(known.max() + margin)
        centres = low + (high - low) * (np.arange(CELLS) + 0.5) / CELLS
        values = levels[np.abs(centres - levels[:, None]).argmin(axis=0)] if named else centres
        axis = Axis(cohort.predictors[column].title, (low, high), tuple(named.items()) or None)
        return cls(axis, (low, high), centres, values, JITTER * gap)


def _pairs(across: Floats, up: Floats) -> Floats:
    return np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Plane:
    cohort: Cohort  # with just the two predictors
    across: Side
    up: Side

    @classmethod
    def of(cls, cohort: Cohort) -> "Plane":
        return cls(cohort, Side.of(cohort, 0), Side.of(cohort, 1))

    @property
    def cells(self) -> Floats:
        """An imaginary patient in each."""
        return _pairs(self.across.values, self.up.values)

    def above_and_below(self, predicted: Floats, level: float, reach: float, label: str) -> list[Mark]:
        surface = predicted.reshape(CELLS, CELLS)
        shading = Shading(self.across.limits, self.up.limits, surface, (level - reach, level + reach))
        return [shading, self._boundary(predicted - level, label)]

    def likeliest_classes(self, predicted: Floats) -> list[Mark]:
        marks, centres = list[Mark](), _pairs(self.across.centres, self.up.centres)
        for k, name in enumerate(self.cohort.target.classes):
            lead = predicted[:, k] - np.delete(predicted, k, axis=1).max(axis=1)
            marks.append(self._boundary(lead))
            if len(own := centres[lead > 0]):
                x, y = own[np.square((own - own.mean(axis=0)) / centres.std(axis=0)).sum(axis=1).argmin()]
                marks.append(Text(x, y, name))
        return marks

    def _boundary(self, lead: Floats, label: str = "") -> Line:
        x, y = zero_contour(self.across.centres, self.up.centres, lead.reshape(CELLS, CELLS))
        return Line(x, y, Ink(line="solid"), label)

    def patients(self, observed: Observed, names: tuple[str, ...]) -> list[Mark]:
        """Leaves out those whose outcome is unknown, having been censored before the horizon."""
        rows, values = some_of(np.flatnonzero(observed.weight), MOST_DOTS, 0), observed.values
        group = (values.argmax(axis=1) if values.shape[1] > 1 else values[:, 0] > values.mean())[rows]
        jitter = random_for(0, "jitter").uniform(-1, 1, (len(rows), 2)) * (self.across.jitter, self.up.jitter)
        x, y = (self.cohort.x[rows] + jitter).T
        return [
            Points(x[group == k], y[group == k], Ink(k), name, small=True) for k, name in enumerate(names)
        ]
