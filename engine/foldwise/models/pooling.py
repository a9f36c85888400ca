"""One model from several imputations. Its terms and its tuning are settled before they are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from foldwise.arrays import Flags, Floats
from foldwise.models.learner import Learner, Problem, Solution
from foldwise.models.links import LINKS
from foldwise.models.model import Model, Weighted
from foldwise.models.multiple_imputation import FOR_PREDICTION, MOST_TERMS, Imputations, imputations_for
from foldwise.models.rubin import Pooled

TOO_WIDE = f"They would have to allow for missing values, which cannot be done among over {MOST_TERMS} terms."
POOLED_INSTEAD = "With missing values, only those pooled over imputations are valid."


@dataclass(frozen=True, eq=False)
class Averaged(Model, tag="averaged"):
    """For models without coefficients, the mean of their predictions."""

    members: tuple[Model, ...]

    def predict(self, z: Floats) -> Floats:
        return np.asarray(np.mean([member.predict(z) for member in self.members], axis=0))

    def scores(self, z: Floats, link: str) -> Floats:
        return np.asarray(np.mean([member.scores(z, link) for member in self.members], axis=0))

    def uses(self, terms: int) -> Flags:
        return np.asarray(np.any([member.uses(terms) for member in self.members], axis=0))

    def at(self, index: int) -> "Averaged":
        return self


def is_stacked(learner: Learner) -> bool:
    """Averaging would keep every predictor that any imputation kept, and make points fractions."""
    return learner.penalised or learner.gives_points


@dataclass(frozen=True, eq=False)
class Pooling:
    """`value` is a grid of the one complexity that was chosen."""

    learner: Learner
    problem: Problem
    value: Floats
    imputations: Imputations

    def apply(self, single: Solution, *, multiple: bool) -> tuple[Solution, Pooled | None]:
        """From the fit to gaps filled by regression. Unless `multiple`, only its standard errors change."""
        if multiple and is_stacked(self.learner):
            return replace(single, model=self.stacked()), None
        if multiple and not isinstance(single.model, Weighted):
            return replace(single, model=self.averaged()), None
        solutions = list(self.solutions(self.count(in_passing=not multiple)))
        single = replace(single, model=mean_model(solutions) if multiple else single.model)
        if single.covariance is None:
            return single, None
        if isinstance(pooled := self.rubin(solutions), str):
            return replace(single, covariance=None, withheld=pooled), None
        return replace(single, covariance=None, withheld=POOLED_INSTEAD), pooled

    def count(self, *, in_passing: bool = False) -> int:
        asked = self.problem.training.imputations
        if asked is None and not self.problem.details:
            return FOR_PREDICTION
        return imputations_for(np.isnan(self.imputations.chain.raw).T, asked, in_passing=in_passing)

    def solutions(self, count: int) -> Iterator[Solution]:
        for number, z in enumerate(self._terms(count)):
            yield self.learner.solve(replace(self.problem, z=z, seed=self.problem.seed + number), self.value)

    def _terms(self, count: int) -> Iterator[Floats]:
        return map(self.problem.recipe.standardised, self.imputations.completed(count))

    def stacked(self) -> Model:
        """One fit to all the imputations end to end, so that a penalty keeps one set of predictors."""
        count, training = self.count(), self.problem.training
        everyone = training.take(np.tile(np.arange(len(training)), count))
        z = np.concatenate(list(self._terms(count)), axis=1)
        return self.learner.solve(replace(self.problem, z=z, training=everyone), self.value).model.at(0)

    def averaged(self) -> Model:
        count = self.problem.training.imputations or FOR_PREDICTION
        return Averaged(tuple(solution.model.at(0) for solution in self.solutions(count)))

    def rubin(self, solutions: Sequence[Solution]) -> Pooled | str:
        """Or why the standard errors cannot be pooled."""
        family, training, chain = self.problem.family, self.problem.training, self.imputations.chain
        recipe = self.problem.recipe
        used = recipe.terms.source[recipe.gain[: len(recipe.terms.source)] > 0]
        if np.isnan(chain.raw[np.setdiff1d(used, chain.sources)]).any():
            return TOO_WIDE
        covariances = []
        for solution in solutions:
            if solution.covariance is None:
                return solution.withheld
            covariances.append(solution.covariance)
        betas = np.array([_weighted(solution).beta for solution in solutions])
        if LINKS[family.link].relative:  # fits may differ by what is added to every class alike
            betas -= betas[:, :, :1].copy()
        beta, within = betas.mean(axis=0), np.mean(covariances, axis=0)
        beta[..., 0] += family.offset(training)
        df = family.information_count(training)[0] - int(np.count_nonzero(within.diagonal()))
        return Pooled(
            beta=beta,
            within=within,
            between=np.atleast_2d(np.cov(betas.reshape(len(betas), -1).T)),
            imputations=len(betas),
            complete_df=max(training.patients - 1 if training.patients < len(training) else df, 1),
        )


def _weighted(solution: Solution) -> Weighted:
    assert isinstance(solution.model, Weighted)
    return solution.model


def mean_model(solutions: Sequence[Solution]) -> Weighted:
    """With the mean of all that was estimated: the coefficients, and any baseline hazard."""
    models = [_weighted(solution) for solution in solutions]
    each = {
        field.name: np.array([getattr(model, field.name) for model in models]) for field in fields(models[0])
    }
    varying = {name: values.mean(axis=0) for name, values in each.items() if (values != values[0]).any()}
    return replace(models[0], **varying)
