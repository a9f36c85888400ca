"""What shared fitting code needs to know about a kind of outcome."""

from abc import ABC, abstractmethod

import numpy as np

from foldwise import references
from foldwise.arrays import Flags, Floats, Ints
from foldwise.cohort import Cohort
from foldwise.errors import FitError
from foldwise.models.exchange import Hazards
from foldwise.models.likelihoods import PARTS, RESIDUAL, curvature, differentiate
from foldwise.models.links import LINKS
from foldwise.models.model import Linear, Model, Weighted
from foldwise.models.solver import Start, solve_path
from foldwise.prose import Cited

LOSS_FLOOR = 1e-5  # as in glmnet: one certain, wrong prediction must not decide the tuning


class Family(ABC):
    """The defaults suit a generalised linear model of a risk. Arrays end in the axes (output, patient)."""

    link: str  # of its regression
    label_link: str  # of `labels`, for boosting
    likelihood: int
    fitted_by = Cited("maximum likelihood", (references.HARRELL_2015,))
    path_references: tuple[str, ...] = (references.FRIEDMAN_2010,)  # for its penalised regression
    loss_label = "Log loss"
    criterion_label = ""
    imputation_words = "the outcome"  # `imputation_terms`, in the Methods
    prior_weight = 1.0  # imaginary average patients, who keep local averages off 0 and 1
    can_separate = True  # the likelihood may rise for ever as coefficients grow

    @abstractmethod
    def labels(self, cohort: Cohort) -> Floats:
        """The values whose expectation is the prediction."""

    def weights(self, cohort: Cohort) -> Floats:
        return np.ones(len(cohort))

    def carried_to_horizon(self, cohort: Cohort, predicted: Floats) -> Floats | None:
        """Draws of each outcome over the time that a prediction covers, if it was seen over another."""
        return None

    def strata(self, cohort: Cohort) -> Ints:
        return cohort.y.astype(np.int64)

    def check(self, training: Cohort) -> None:
        if len(training) == 0 or training.y.min() == training.y.max():
            raise FitError("Every training patient has the same outcome. Use fewer folds or more patients.")

    def average(self, cohort: Cohort) -> Floats:
        """The prediction without predictors."""
        return np.asarray(self.labels(cohort).mean(axis=1))

    def spread(self, cohort: Cohort) -> float:
        """The unit of a score."""
        return 1.0

    def effort(self, cohort: Cohort) -> float:
        """How long its regression takes, against logistic regression."""
        return 1.0

    def offset(self, training: Cohort) -> float:
        """What to add to every score, where the sample misstates how common the outcome is."""
        return 0.0

    def losses(self, cohort: Cohort, predicted: Floats) -> Floats:
        """A proper loss for each patient, without the axis of outputs."""
        missed = 1 - self.labels(cohort)[0]
        return _log_loss(np.abs(missed - predicted[..., 0, :])) * self.weights(cohort)

    def criterion(self, model: Model, z: Floats, cohort: Cohort, held: Flags) -> tuple[Floats, float]:
        """A held-out fold's loss along a penalty path, and its weight. Only with a `criterion_label`."""
        raise NotImplementedError

    def residuals(self, cohort: Cohort) -> Floats:
        """Those of the model without predictors."""
        return self.labels(cohort) - self.average(cohort)[:, None]

    def imputation_terms(self, cohort: Cohort) -> Floats:
        """How the outcome enters the regressions that impute a training patient's predictors."""
        return self.labels(cohort)

    def draw_hazards(
        self, z: Floats, training: Cohort, prior_sd: float, rng: np.random.Generator
    ) -> Hazards | None:
        """Where `imputation_terms` are only an approximation, the model by which `exchange` mends that."""
        return None

    def information_count(self, training: Cohort) -> tuple[int, str]:
        """How many of what bound the number of coefficients."""
        return int(np.count_nonzero(np.bincount(training.rows))), "rows"

    def solve(
        self,
        z: Floats,
        training: Cohort,
        usable: Flags,
        l1: Floats,
        l2: Floats,
        tolerance: float,
        start: Start | None = None,
    ) -> Floats:
        """Coefficients by penalty, output and row of z. A `start` is for a single penalty."""
        y = self.labels(training)
        if start is None:
            start = Start(np.zeros((len(y), len(z))))
            start.beta[:, :1] = LINKS[self.link].score(
                np.maximum(y.sum(axis=1, keepdims=True) / len(training), 1e-9)
            )
        return solve_path(self.likelihood, z, y, start, usable[None], l1, l2, tolerance)

    def calibrate(self, z: Floats, training: Cohort, penalty: float) -> Floats:
        """Like `solve`, for terms that are another model's scores, under a ridge penalty."""
        return self.solve(z, training, np.ones(len(z), dtype=bool), np.zeros(1), np.array([penalty]), 1e-10)

    def model(self, beta: Floats, z: Floats, training: Cohort) -> Weighted:
        return Linear(self.link, beta)

    @abstractmethod
    def deviance(self, eta: Floats, training: Cohort) -> float:
        """-2 log likelihood, up to a constant."""

    def causes(self, training: Cohort) -> list[Cohort]:
        """Outcomes whose regressions share nothing, not even a penalty. Their outputs stand side by side."""
        return [training]

    def dispersion(self, beta: Floats, z: Floats, training: Cohort, df: float) -> float:
        """What `information` must be divided by, for a fit that used `df` degrees of freedom."""
        return 1.0

    def information(self, beta: Floats, z: Floats, training: Cohort) -> Floats:
        """The Hessian of minus the log likelihood of one of the `causes`, by output and term, flattened.

        It covers the outputs that have slopes, which are as many as `residuals` has.
        """
        return hessian(self.likelihood, beta, z, self.labels(training))

    def covariance(self, beta: Floats, z: Floats, training: Cohort, usable: Flags) -> Floats:
        """Of the unpenalised `beta`, flattened; cluster-robust if patients repeat."""
        free = np.tile(usable, (len(beta), 1))
        free[0] &= not LINKS[self.link].relative  # the first class is the reference
        found = information_and_scores(self.likelihood, beta, z, self.labels(training), free)
        return invert(*found, free.ravel(), training)


class Classes(Family):
    """For an outcome whose prediction is a risk of each class, whether or not they have an order."""

    label_link = "softmax"

    def labels(self, cohort: Cohort) -> Floats:
        return np.asarray(np.arange(len(cohort.target.classes))[:, None] == cohort.y, dtype=float)

    def losses(self, cohort: Cohort, predicted: Floats) -> Floats:
        return _log_loss(predicted[..., self.strata(cohort), np.arange(len(cohort))])


def _log_loss(chance: Floats) -> Floats:
    """From the chance that was given to what happened."""
    return np.asarray(-np.log(np.clip(chance, LOSS_FLOOR, 1 - LOSS_FLOOR)))


def _derivatives(likelihood: int, beta: Floats, z: Floats, y: Floats) -> Floats:
    parts = np.empty((PARTS, len(beta), z.shape[1]))
    differentiate(likelihood, beta @ z, y, parts)
    return parts


def hessian(likelihood: int, beta: Floats, z: Floats, y: Floats) -> Floats:
    output, term = np.divmod(np.arange(beta.size), len(z))
    return np.asarray(
        z.shape[1] * curvature(likelihood, z, _derivatives(likelihood, beta, z, y), output, term)
    )


def information_and_scores(
    likelihood: int, beta: Floats, z: Floats, y: Floats, free: Flags
) -> tuple[Floats, Floats]:
    """For the free coefficients, with a column of scores for each row."""
    parts = _derivatives(likelihood, beta, z, y)
    output, term = (np.ascontiguousarray(index) for index in np.nonzero(free))
    return z.shape[1] * curvature(likelihood, z, parts, output, term), parts[RESIDUAL, output] * z[term]


def invert(information: Floats, scores: Floats, free: Flags, training: Cohort) -> Floats:
    """The covariance of all coefficients, from the information and row scores of the free ones."""
    inverse = np.linalg.inv(information)
    if training.patients < len(training):
        influence = inverse @ np.array([np.bincount(training.patient, score) for score in scores])
        inverse = influence @ influence.T
    covariance = np.zeros((len(free), len(free)))
    covariance[np.ix_(free, free)] = inverse
    return covariance
