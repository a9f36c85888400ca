"""Multiple imputation of training rows by chained equations, with their outcome in view.

A number is drawn by predictive mean matching. A category is drawn by logistic regressions: its commonest
level against the rest, the next against those left, and so on. None of this is kept in a fitted model.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dposv, dtrtrs
from scipy.special import expit

from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.models import exchange
from foldwise.models.family import Family
from foldwise.models.regression_imputation import unit_deviations
from foldwise.models.terms import Terms
from foldwise.stopping import checkpoint

ROUNDS = 10
DONORS = 5
PRIOR_SD = 2.5  # of a coefficient, so that it stays finite under separation or collinearity
ROWS_A_HELPER = 3  # with fewer, only the terms most correlated with a predictor help to impute it
NEWTON_STEPS, LONGEST_STEP = 25, 2.0
CLOSE_ENOUGH = 4.0  # a squared Newton step, in standard errors, after which the next is negligible


@dataclass(frozen=True, eq=False)
class _Incomplete:
    """A predictor with gaps. Its `own`, `helpers` and `partners` are rows of the design."""

    source: int
    recorded: Ints
    missing: Ints
    own: Ints
    helpers: Ints
    partners: Ints  # the terms that it interacts with
    levels: Floats  # commonest first; empty for a number with more than two values


class ChainedEquations:
    """`raw` has one row a predictor. `terms` has the model's own logarithms, splines and products, which the
    imputations must respect or they would weaken them."""

    def __init__(self, raw: Floats, terms: Terms, family: Family, training: Cohort, categories: Ints) -> None:
        self.raw, self.terms, self.family, self.training = raw, terms, family, training
        gaps, owners = np.isnan(raw), terms.owners()
        sources = [j for j in np.unique(terms.source).tolist() if gaps[j].any() and not gaps[j].all()]
        self.sources = sorted(sources, key=lambda j: int(gaps[j].sum()))
        self.start = np.nan_to_num(raw)
        for j in sources:
            self.start[j, gaps[j]] = np.resize(raw[j, ~gaps[j]], gaps[j].sum())
        design = np.concatenate([terms.expand(self.start), family.imputation_terms(training)])
        self.centre, self.unit = np.r_[0, design[1:].mean(axis=1)][:, None], _units(design)[:, None]
        self.design = (design - self.centre) / self.unit
        self.outcome = np.arange(1 + len(terms), len(design))
        self.incomplete = []
        for j in self.sources:
            recorded, own = np.flatnonzero(~gaps[j]), np.array([j in owner for owner in owners])
            values, counts = np.unique(raw[j, recorded], return_counts=True)
            pairs = [pair for a, b in terms.products for pair in ((a, b), (b, a))]
            self.incomplete.append(
                _Incomplete(
                    source=j,
                    recorded=recorded,
                    missing=np.flatnonzero(gaps[j]),
                    own=1 + np.flatnonzero(own),
                    helpers=self._helpers(np.r_[False, own], recorded),
                    partners=1 + np.unique([b for a, b in pairs if terms.source[a] == j]).astype(np.int64),
                    levels=values[np.argsort(-counts, kind="stable")]
                    if j in categories or len(values) <= 2
                    else np.empty(0),
                )
            )

    def _helpers(self, own: Flags, recorded: Ints) -> Ints:
        others = 1 + np.flatnonzero(~own[1:])
        if len(others) > (most := len(recorded) // ROWS_A_HELPER):
            unit = unit_deviations(self.design[: len(own), recorded])
            likeness = np.abs(unit[others] @ unit[own].T).max(axis=1)
            others = others[np.argsort(-likeness, kind="stable")[:most]]
        return np.concatenate([[0], others, self.outcome])

    def draw(self, rng: np.random.Generator) -> Floats:
        """`raw` with one imputation. A predictor outside the terms, or never recorded, keeps its gaps."""
        complete, design = self.start.copy(), self.design.copy()
        modes: dict[tuple[int, float], Floats] = {}  # where each logistic regression last ended
        for each in self.incomplete:
            self._put(
                rng.choice(complete[each.source, each.recorded], len(each.missing)), each, complete, design
            )
        for _ in range(ROUNDS if len(self.incomplete) > 1 else 1):  # alone, a predictor waits on no other
            checkpoint()
            for each in self.incomplete:
                helpers, known = self._predictors(each, design), complete[each.source, each.recorded]
                recorded, missing = helpers.take(each.recorded, axis=1), helpers.take(each.missing, axis=1)
                if len(each.levels):
                    drawn = _draw_levels(each, known, recorded, missing, modes, rng)
                else:
                    drawn = known[_match(design[each.own[0]].take(each.recorded), recorded, missing, rng)]
                self._put(drawn, each, complete, design)
        numbers, z = [each for each in self.incomplete if not len(each.levels)], design[: 1 + len(self.terms)]
        for _ in range(exchange.ROUNDS):
            if not numbers or not (hazards := self.family.draw_hazards(z, self.training, PRIOR_SD, rng)):
                break
            numbers = [each for each in numbers if self._exchange(each, hazards, complete, design, rng)]
        imputed = self.raw.copy()
        imputed[self.sources] = complete[self.sources]
        return imputed

    def _exchange(
        self,
        each: _Incomplete,
        hazards: exchange.Hazards,
        complete: Floats,
        design: Floats,
        rng: np.random.Generator,
    ) -> bool:
        """Whether the predictor's effect was strong enough to need it."""
        others, values = design[each.helpers[: -len(self.outcome)]], design[each.own[0]]
        _, beta, variance = _regress(values, others, rng)
        patients, drawn = complete.take(each.missing, axis=1), complete[each.source, each.missing]
        slopes = hazards.beta[:, each.own] / self.unit[each.own, 0]

        effect = (hazards.beta[:, each.own] @ design[each.own]).var(axis=1).max() * variance / values.var()
        if effect < exchange.STRONG_EFFECT**2:
            return False

        def scores(whose: Ints) -> Floats:
            patients[each.source] = drawn[whose]
            return np.asarray(slopes @ self.terms.expand(patients)[each.own])

        pull = beta @ others[:, each.missing] / variance
        whose = exchange.exchange(hazards, each.missing, values[each.missing], pull, scores, rng)
        self._put(drawn[whose], each, complete, design)
        return True

    def _predictors(self, each: _Incomplete, design: Floats) -> Floats:
        """Under an interaction, how a predictor goes with the outcome depends on its partner."""
        if not len(each.partners):
            return design[each.helpers]
        products = design[each.partners, None] * design[self.outcome]
        return np.concatenate([design[each.helpers], *products])

    def _put(self, drawn: Floats, each: _Incomplete, complete: Floats, design: Floats) -> None:
        complete[each.source, each.missing] = drawn
        terms = self.terms.expand(complete.take(each.missing, axis=1))
        for row in each.own:
            design[row, each.missing] = (terms[row] - self.centre[row]) / self.unit[row]


def _units(design: Floats) -> Floats:
    """The SD, but the range of a two-valued term, so that the prior is no weaker for a rare level."""
    low, high = design.min(axis=1, keepdims=True), design.max(axis=1, keepdims=True)
    two_valued = ((design == low) | (design == high)).all(axis=1)
    return np.where((low == high)[:, 0], 1, np.where(two_valued, (high - low)[:, 0], design.std(axis=1)))


def _solve(information: Floats, score: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """With the prior: the solution, and a normal draw whose covariance is the inverse information."""
    information.flat[:: len(score) + 1] += PRIOR_SD**-2
    factor, solution, _ = dposv(information, score)
    return solution, dtrtrs(factor, rng.standard_normal(len(score)))[0]


def _regress(values: Floats, helpers: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
    """The fitted values, and a draw of the coefficients and of the residual variance."""
    beta, noise = _solve(helpers @ helpers.T, helpers @ values, rng)
    fitted = beta @ helpers
    residuals = values - fitted
    variance = max(float(residuals @ residuals), 1e-12) / rng.chisquare(max(len(values) - len(beta), 1))
    return fitted, beta + np.sqrt(variance) * noise, variance


def _match(values: Floats, recorded: Floats, missing: Floats, rng: np.random.Generator) -> Ints:
    """For each gap, one of the recorded rows whose fitted values lie nearest to its own drawn mean."""
    fitted, beta, _ = _regress(values, recorded, rng)
    order = fitted.argsort()
    ranked, donors = fitted[order].round(9), min(DONORS, len(values))  # equal patients must tie
    first = ((ranked[:-donors] + ranked[donors:]) / 2).searchsorted(beta @ missing)
    place = first + rng.integers(donors, size=len(first))
    if (ranked[1:] == ranked[:-1]).any():  # tied rows all give, by the weights of a Bayesian bootstrap
        weight = np.r_[0, rng.exponential(size=len(values)).cumsum()]
        start, end = (weight[ranked.searchsorted(ranked[place], side)] for side in ("left", "right"))
        place = weight.searchsorted(rng.uniform(start, end), "right") - 1
    return np.asarray(order.take(place, mode="clip"))


def _draw_levels(
    each: _Incomplete,
    known: Floats,
    recorded: Floats,
    missing: Floats,
    modes: dict[tuple[int, float], Floats],
    rng: np.random.Generator,
) -> Floats:
    drawn, undecided = np.full(missing.shape[1], each.levels[-1]), np.ones(missing.shape[1], dtype=bool)
    for level in each.levels[:-1]:
        beta, has_it = modes.setdefault((each.source, level), np.zeros(len(recorded))), known == level
        for _ in range(NEWTON_STEPS):
            chance = expit(beta @ recorded)
            root, score = recorded * np.sqrt(chance * (1 - chance)), recorded @ (has_it - chance)
            score -= beta / PRIOR_SD**2
            step, noise = _solve(root @ root.T, score, rng)
            beta += step / max(1, np.abs(step).max() / LONGEST_STEP)
            if step @ score < CLOSE_ENOUGH:
                break
        taken = undecided & ((beta + noise) @ missing > rng.logistic(size=len(drawn)))
        drawn[taken], undecided = level, undecided & ~taken
        if level != each.levels[-2]:
            known, recorded = known[~has_it], recorded.compress(~has_it, axis=1)
    return drawn
