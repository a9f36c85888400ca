"""Everything that happens to the predictors before a learner sees them, learnt from training patients."""

from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort, Predictor
from foldwise.models.family import Family
from foldwise.models.imputation import Imputer, learn_iterative, learn_simple
from foldwise.models.selection import eliminate, screen
from foldwise.models.splines import place_knots
from foldwise.models.terms import Curve, Pairs, Term, Terms, make_terms, standardise
from foldwise.study import ModelSpec


@dataclass(frozen=True, eq=False)
class Recipe:
    predictors: tuple[Predictor, ...]  # those that the model may use
    columns: Ints  # where they stand in Cohort.x
    imputer: Imputer
    terms: Terms
    centre: Floats
    gain: Floats  # 1 / SD, and 0 for a term that was constant

    def apply(self, x: Floats) -> Floats:
        raw = _rows(x, self.columns)
        self.imputer.complete(raw)
        z = self.terms.expand(raw)
        z[1:] -= self.centre[:, None]
        z[1:] *= self.gain[:, None]
        return z

    def describe(self) -> tuple[Term, ...]:
        return self.terms.describe(self.predictors)


def _rows(x: Floats, columns: Ints) -> Floats:
    """A copy with one row a predictor, which is how every later pass reads it."""
    return np.array(x.T if len(columns) == x.shape[1] else x.T[columns], dtype=float, order="C")


class RecipeBuilder:
    """Learns a spec's recipe afresh from any training set of one cohort."""

    def __init__(self, family: Family, spec: ModelSpec, predictors: tuple[Predictor, ...]) -> None:
        self.family, self.spec = family, spec
        self.columns = np.arange(len(predictors))
        if spec.predictors is not None:
            wanted = set(spec.predictors)
            self.columns = self.columns[[predictor.name in wanted for predictor in predictors]]
            predictors = tuple(predictors[j] for j in self.columns)
        self.predictors = predictors
        self.level_counts = np.array([len(predictor.levels) for predictor in predictors], dtype=np.int64)
        named = spec.log or spec.splines or spec.interactions
        self.place = {predictor.name: j for j, predictor in enumerate(predictors)} if named else {}
        pairs = {frozenset(pair): pair for pair in spec.interactions}.values()
        self.interactions: Pairs = tuple((self.place[a], self.place[b]) for a, b in pairs)

    def learn(self, training: Cohort, *, gaps_possible: bool = True) -> tuple[Recipe, Floats]:
        """The recipe, and the training patients' terms."""
        raw = _rows(training.x, self.columns)
        iterative = self.spec.imputation == "iterative" and gaps_possible
        imputer = learn_simple(raw, self.level_counts, numbers_needed=gaps_possible)
        if iterative:
            imputer = learn_iterative(raw, imputer)
        curves = [self._curve(name, raw) for name in dict.fromkeys([*self.spec.log, *self.spec.splines])]
        if gaps_possible:
            imputer.complete(raw)
        levels, chosen, interactions = imputer.levels(), np.arange(len(raw)), self.interactions
        if self.spec.screen is not None:
            lines = raw.copy() if curves else raw
            for curve in curves:
                lines[curve.source] = curve.line(raw[curve.source])
            chosen = screen(lines, levels, self.family.residuals(training), self.spec.screen)
        terms = make_terms(chosen, levels, curves, interactions)
        if self.spec.backward:
            z = terms.expand(raw)
            standardise(z)
            chosen, interactions = eliminate(self.family, z, terms.owners(), training)
            terms = make_terms(chosen, levels, curves, interactions)
        z = terms.expand(raw)
        return Recipe(self.predictors, self.columns, imputer, terms, *standardise(z)), z

    def _curve(self, name: str, raw: Floats) -> Curve:
        source = self.place[name]
        values = raw[source][~np.isnan(raw[source])]
        line = Curve(source)
        if name in self.spec.log:
            lowest = max(float(values.min()), 0.0) if len(values) else 0.0
            line = Curve(source, 0.0 if lowest > 0 else 1.0, lowest)
        if name not in self.spec.splines:
            return line
        return Curve(
            source, line.log_shift, line.floor, place_knots(line.line(values), self.spec.splines[name])
        )
