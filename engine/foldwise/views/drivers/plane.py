"""A map of predictions over two predictors."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Ink, Line, Mark, Points, Shading, Text
from foldwise.views.drivers.choosing import known_values
from foldwise.views.drivers.contour import zero_contour
from foldwise.views.predicted import Observed
from foldwise.views.refitting import random_for, some_of

CELLS = 110  # along each side
MOST_DOTS = 600
JITTER = 0.3  # of the patients in a category


@dataclass(frozen=True, eq=False)
class Plane:
    cohort: Cohort  # with just the two predictors
    limits: tuple[tuple[float, float], ...]  # by side

    @classmethod
    def of(cls, cohort: Cohort) -> "Plane":
        limits = []
        for side, predictor in enumerate(cohort.predictors):
            known = known_values(cohort, side)
            margin = 0.5 if predictor.levels else 0.03 * np.ptp(known)
            limits.append((float(known.min() - margin), float(known.max() + margin)))
        return cls(cohort, tuple(limits))

    def axis(self, side: int) -> Axis:
        predictor = self.cohort.predictors[side]
        ticks = tuple((float(at), level) for at, level in enumerate(predictor.levels))
        return Axis(predictor.name, self.limits[side], ticks or None)

    @property
    def centres(self) -> list[Floats]:
        return [low + (high - low) * (np.arange(CELLS) + 0.5) / CELLS for low, high in self.limits]

    @property
    def cells(self) -> Floats:
        """An imaginary patient in each."""
        sides = [c.round() if p.levels else c for c, p in zip(self.centres, self.cohort.predictors)]
        return np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)

    def above_and_below(self, predicted: Floats, level: float, reach: float, label: str) -> list[Mark]:
        surface = predicted.reshape(CELLS, CELLS)
        shading = Shading(self.limits[0], self.limits[1], surface, (level - reach, level + reach))
        return [shading, self._boundary(surface - level, label)]

    def likeliest_classes(self, predicted: Floats) -> list[Mark]:
        marks, cells = list[Mark](), np.stack(np.meshgrid(*map(np.arange, (CELLS, CELLS))), -1).reshape(-1, 2)
        for k, name in enumerate(self.cohort.target.classes):
            lead = predicted[:, k] - np.delete(predicted, k, axis=1).max(axis=1)
            marks.append(self._boundary(lead.reshape(CELLS, CELLS), ""))
            if len(own := cells[lead > 0]):
                middle = own[np.square(own - own.mean(axis=0)).sum(axis=1).argmin()]
                across, up = (float(centres[at]) for centres, at in zip(self.centres, middle))
                marks.append(Text(across, up, name))
        return marks

    def _boundary(self, surface: Floats, label: str) -> Line:
        across, up = self.centres
        return Line(*zero_contour(across, up, surface), Ink(line="solid"), label)

    def patients(self, observed: Observed, names: tuple[str, ...]) -> list[Mark]:
        """Leaves out those whose outcome is unknown, having been censored before the horizon."""
        rows, values = some_of(np.flatnonzero(observed.weight), MOST_DOTS, 0), observed.values
        group = values.argmax(axis=1) if values.shape[1] > 1 else values[:, 0] > values.mean()
        is_category = np.array([bool(predictor.levels) for predictor in self.cohort.predictors])
        x = self.cohort.x[rows] + is_category * random_for(0, "jitter").uniform(
            -JITTER, JITTER, (len(rows), 2)
        )
        return [
            Points(x[group[rows] == k, 0], x[group[rows] == k, 1], Ink(k), name, small=True)
            for k, name in enumerate(names)
        ]
