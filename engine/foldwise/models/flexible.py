"""The flexible regression: additive, in straight segments, under penalties that it learns from the data.

Each predictor has a trend and, if it is a number, bends. Each trend and each set of bends is a group of
coefficients with a normal prior, whose variance is estimated from the marginal likelihood. So a strong
predictor is hardly shrunk, a useless one nearly vanishes, and a line bends only as far as the data ask.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from foldwise import references
from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.models.family import Family
from foldwise.models.learner import UNTUNED_STEPS, Learner, Problem, Solution
from foldwise.models.model import with_ones
from foldwise.models.terms import NUMBER, Curve, segmented_curves
from foldwise.models.unpenalised import NO_PENALTY
from foldwise.prose import Cited
from foldwise.stopping import checkpoint

# These were set on the tuning cohorts of tests/benchmarks/skill. None of them is critical.
STRAIGHT_SHARE = 0.25  # a trend is this much the number itself, and otherwise its normal score
BEND_VARIANCE = 0.15  # expected of a predictor's bends, against that of its trend
BEND_DECAY = 0.5  # the prior SD of each further turn, against the one before
MOST_TURNS = 5
PRIOR_DF = 1.5  # the weight of the expected variance against a group's own estimate
USUAL_VARIANCE, USUAL_DF = 0.05, 1.0  # what a typical trend's variance is drawn towards, and how hard
FIRST_VARIANCE = 0.5  # of the whole score, where the search starts
LENIENCE = 1.3  # new patients are predicted best with variances this much below their estimates
ROUNDS, UPDATES = 2, 6  # fits of the model, and updates of the variances after each
MOST_COEFFICIENTS = 600  # the time grows with their cube
ROUGH, FINE = 1e-5, 1e-8  # tolerances of the solver

WOOD_2017 = (
    "Wood SN, Fasiolo M. A generalized Fellner-Schall method for smoothing parameter optimization with "
    "application to Tweedie location, scale and shape models. Biometrics 2017;73:1071–1081."
)


@dataclass(frozen=True, eq=False)
class Shapes:
    """The sums of terms that the prior is about. Before any data, their coefficients are independent."""

    weights: sparse.csr_array  # by shape and term
    owner: Ints  # the shapes of one predictor share a number, from 0 up
    is_bend: Ints

    def take(self, kept: Ints) -> "Shapes":
        return Shapes(self.weights[kept], self.owner[kept], self.is_bend[kept])


@cache
def _turns(segments: int) -> Floats:
    """Orthogonal polynomials for the rise of each segment: no turn, one turn, two turns and so on."""
    return np.asarray(np.linalg.qr(np.vander(np.linspace(-1, 1, segments), increasing=True))[0].T)


def _number_shapes(curve: Curve, z: Floats, gain: Floats) -> Floats:
    """The trend with an SD of 1, then the bends, which are made independent of it."""
    widths = np.diff(curve.breaks) if curve.breaks else np.ones(curve.width)
    rises, covariance = _turns(len(widths))[: 1 + MOST_TURNS].copy(), z @ z.T / z.shape[1]
    rises[0] = 1 - STRAIGHT_SHARE + STRAIGHT_SHARE * widths / widths.mean()
    shapes = np.divide(rises, widths * gain, out=np.zeros_like(rises), where=gain > 0)
    along_trend = shapes @ covariance @ shapes[0]
    shapes[1:] -= np.outer(along_trend[1:] / max(along_trend[0], 1e-12), shapes[0])
    shapes /= np.sqrt(np.vecdot(shapes @ covariance, shapes) + 1e-9)[:, None]
    shapes[1:] *= BEND_DECAY ** np.arange(len(shapes) - 1)[:, None]
    return np.asarray(shapes)


def _category_shapes(gain: Floats) -> Floats:
    """Every level has the same prior, the reference too. Two levels differ by as much as 2 SD of a number."""
    deviation = np.divide(1, gain, out=np.zeros_like(gain), where=gain > 0)
    root = np.linalg.cholesky(2 * (np.eye(len(gain)) + 1))
    return np.asarray(root.T * deviation)


def shapes_of(problem: Problem) -> Shapes:
    terms, z, gain = problem.recipe.terms, problem.z[1:], problem.recipe.gain
    curves = {curve.source: curve for curve in terms.curves}
    sources, starts, counts = np.unique(terms.source, return_index=True, return_counts=True)
    blocks, is_bend = [], []
    for source, start, count in zip(sources.tolist(), starts.tolist(), counts.tolist()):
        own = slice(start, start + count)
        if source in curves:
            blocks.append(_number_shapes(curves[source], z[own], gain[own]))
        elif terms.level[start] != NUMBER:
            blocks.append(_category_shapes(gain[own]))
        else:  # its lowest and highest values are like two levels
            blocks.append(np.array([[2 / (np.ptp(z[start]) or np.inf)]]))
        is_bend += [0] + [int(source in curves)] * (len(blocks[-1]) - 1)
    owner = np.repeat(np.arange(len(sources)), [len(block) for block in blocks])
    return Shapes(sparse.csr_array(sparse.block_diag(blocks)), owner, np.array(is_bend, dtype=np.int64))


def _with_common_factor(shapes: Shapes, z: Floats) -> Shapes:
    """Related predictors tend to act together, so the trends' first principal component is a shape too."""
    trends = shapes.weights.toarray()[shapes.is_bend == 0]
    values = trends @ z
    factor = np.linalg.eigh(values @ values.T)[1][:, -1] @ trends
    owner = np.append(shapes.owner, shapes.owner.max() + 1)
    return Shapes(
        sparse.csr_array(np.vstack([shapes.weights.toarray(), factor])), owner, np.append(shapes.is_bend, 0)
    )


def _principal_components(shapes: Shapes, z: Floats, most: int) -> Shapes:
    """As one group. With as many as there are patients, this is ridge regression on all the shapes."""
    from sklearn.utils.extmath import randomized_svd

    values = shapes.weights @ z
    iterations = 0 if min(values.shape) <= most else 2  # with none left out, it is exact at once
    directions = randomized_svd(values, min(most, *values.shape), n_iter=iterations, random_state=0)[0].T
    nothing = np.zeros(len(directions), dtype=np.int64)
    return Shapes(sparse.csr_array(directions @ shapes.weights), nothing, nothing)


def _affordable(shapes: Shapes, z: Floats, outputs: int) -> Shapes:
    """Very many predictors lose their bends first, and then their own penalties."""
    most = max(MOST_COEFFICIENTS // outputs, 1)
    if len(shapes.owner) > most:
        shapes = shapes.take(np.flatnonzero(shapes.is_bend == 0))
    if len(shapes.owner) > most:
        return _principal_components(shapes, z, max(most // 2, 1))
    return _with_common_factor(shapes, z)


def _design_effect(family: Family, values: Floats, training: Cohort) -> float:
    """How many rows it takes to tell as much as one new patient, where patients have several."""
    if training.patients == len(training):
        return 1.0
    scores = [residuals * values for residuals in family.residuals(training)]
    by_patient = sum(np.square(np.bincount(training.patient, row)).sum() for each in scores for row in each)
    return max(float(by_patient / max(np.square(scores).sum(), 1e-300)), 1.0)


class _Variances:
    """The prior variance of each shape's coefficient: the typical one, times its group's ratio."""

    def __init__(self, shapes: Shapes) -> None:
        self.owners = int(shapes.owner.max()) + 1
        self.group = shapes.owner + self.owners * shapes.is_bend
        self.typical = FIRST_VARIANCE / len(np.flatnonzero(shapes.is_bend == 0))
        self.ratio = np.repeat([1.0, BEND_VARIANCE], self.owners)

    def of_shapes(self) -> Floats:
        return np.asarray(self.typical * self.ratio[self.group])

    def update(self, squares: Floats, df: Floats) -> None:
        """Fellner and Schall's step, sum of squares / effective df, each drawn towards what is expected."""
        squares, df = np.array([np.bincount(self.group, each, 2 * self.owners) for each in (squares, df)])
        self.typical = ((squares / self.ratio).sum() + USUAL_DF * USUAL_VARIANCE) / (df.sum() + USUAL_DF)
        trend_squares, bend_squares = (squares / self.typical).reshape(2, -1)
        trend_df, bend_df = df.reshape(2, -1) + PRIOR_DF
        trends = (trend_squares + PRIOR_DF) / trend_df
        self.ratio = np.append(trends, (bend_squares + PRIOR_DF * BEND_VARIANCE * trends) / bend_df)


def _precision(variances: Floats, outputs: int) -> Floats:
    """Of the prior, by output and term. The intercept's is next to nothing."""
    return np.tile(np.append(1e-4, 1 / variances), outputs)


def _fit(family: Family, shapes: Shapes, z: Floats, training: Cohort) -> Floats:
    """The coefficients of the shapes, whose values are the rows of z after the ones."""
    variances, rows_a_patient = _Variances(shapes), _design_effect(family, z[1:], training)
    usable, ridge = np.ones(len(z), dtype=bool), np.array([rows_a_patient / len(training)])

    def posterior_mode(prior: Floats, tolerance: float) -> Floats:
        checkpoint()
        deviation = np.sqrt(np.append(1.0, prior))
        scaled = family.solve(z * deviation[:, None], training, usable, NO_PENALTY, ridge, tolerance)
        return np.asarray(scaled * deviation)

    for _ in range(ROUNDS):
        # About the mode the likelihood is taken as normal, so the updates need no pass over the patients.
        beta = posterior_mode(variances.of_shapes(), ROUGH)[0]
        information = family.information(beta, z, training) / rows_a_patient
        beta = beta[: (outputs := len(information) // len(z))]
        score = information @ beta.ravel() + _precision(variances.of_shapes(), outputs) * beta.ravel()
        for _ in range(UPDATES):
            precision = _precision(variances.of_shapes(), outputs)
            root = lapack.dtrtri(lapack.dpotrf(information + np.diag(precision))[0])[0]
            mode = (root @ (score @ root)).reshape(outputs, -1)
            df = (1 - precision * np.vecdot(root, root)).reshape(outputs, -1)[:, 1:].sum(axis=0)
            dispersion = family.dispersion(mode, z, training, 1 + df.sum() * rows_a_patient)
            variances.update(np.square(mode[:, 1:]).sum(axis=0) / dispersion, df)
    return posterior_mode(variances.of_shapes() / LENIENCE, FINE)


def flexible_coefficients(problem: Problem) -> Floats:
    """Of the problem's terms, on a grid of one value."""
    family, training, terms = problem.family, problem.training, problem.z[1:]
    if len(terms):
        shapes = _affordable(shapes_of(problem), terms, len(family.residuals(family.causes(training)[0])))
    else:
        shapes = Shapes(sparse.csr_array((1, 0)), np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int64))
    z = with_ones(shapes.weights @ terms)
    fitted = np.concatenate([_fit(family, shapes, z, cause) for cause in family.causes(training)], axis=1)
    return np.concatenate([fitted[..., :1], (fitted[0, :, 1:] @ shapes.weights)[None]], axis=-1)


def _solve(problem: Problem, grid: Floats) -> Solution:
    model = problem.family.model(flexible_coefficients(problem), problem.z, problem.training)
    return Solution(model, withheld="They are not valid after a penalty.")


def flexible_seconds(rows: int, terms: int) -> float:
    """A number has about three shapes. Each fit needs Hessians of them, and each update an inverse."""
    shapes = min(3 * terms, MOST_COEFFICIENTS)
    return 3e-3 + 1e-4 * terms + rows * shapes * (1.3e-7 + 5e-10 * shapes) + 5e-10 * shapes**3


def flexible(family: Family) -> Learner:
    return Learner(
        key="flexible",
        label="Flexible regression",
        sentence="Regression that bends where the data ask for it, and is not thrown by extreme values.",
        methods=Cited(
            "an additive regression in which each numeric predictor is piecewise linear between rounded "
            "quantiles and constant beyond the outermost, fitted by penalised "
            f"{family.fitted_by.text}. Each predictor's trend and its departures from that trend had ridge "
            "penalties of their own, estimated from the marginal likelihood and drawn towards a common value",
            (references.HOERL_1970, WOOD_2017),
        ),
        family=family,
        solve=_solve,
        seconds=flexible_seconds,
        steps=UNTUNED_STEPS - {"log", "splines", "interactions", "backward"},
        shaping=segmented_curves,
        preferred=True,
        published=False,
        default=True,
        effort=family.effort,
    )
