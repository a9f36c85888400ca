"""Firth's logistic regression: the likelihood times Jeffreys' prior, finite even under separation."""

import numpy as np
from scipy.special import expit

from foldwise import references
from foldwise.arrays import Floats
from foldwise.models.family import Family
from foldwise.models.learner import Learner, Problem, Solution
from foldwise.models.model import Linear
from foldwise.models.regression import aliasing_warnings
from foldwise.models.unpenalised import estimable
from foldwise.prose import Cited
from foldwise.stopping import checkpoint

STEPS = 200


def _solve(problem: Problem, grid: Floats) -> Solution:
    family, training = problem.family, problem.training
    usable = estimable(family, problem.z, training)
    z = problem.z[usable]

    def evaluate(beta: Floats) -> tuple[float, Floats, Floats]:
        eta = beta @ z
        risk = expit(eta)
        root = z * np.sqrt(risk * expit(-eta))
        penalty = float(np.linalg.slogdet(root @ root.T).logabsdet)
        return family.deviance(eta[None], training) - penalty, risk, root

    beta = np.zeros(len(z))
    deviance, risk, root = evaluate(beta)
    for _ in range(STEPS):
        checkpoint()
        leverage = (np.linalg.inv(root @ root.T) @ root * root).sum(axis=0)
        score = z @ (training.y - risk + leverage * (0.5 - risk))
        step = np.linalg.solve((root * (1 + leverage)) @ root.T, score)
        if step @ score < 1e-15:
            break
        while not (trial := evaluate(beta + step))[0] <= deviance + 1e-9 * (1 + abs(deviance)):
            step /= 2
        beta += step
        deviance, risk, root = trial
    full = np.zeros((1, 1, len(usable)))
    full[..., usable] = beta
    withheld = "They are not valid after a penalty."
    return Solution(Linear(family.link, full), aliasing_warnings(problem, usable), withheld=withheld)


def _seconds(rows: int, terms: int) -> float:
    """Each step needs the Hessian, and every row's leverage."""
    return 1e-3 + rows * terms * (5e-8 + 1e-9 * terms)


def firth(family: Family) -> Learner:
    return Learner(
        key="firth",
        eponym=True,
        methods=Cited("fitted by Firth's penalised likelihood", (references.FIRTH_1993,)),
        label="Firth's logistic regression",
        sentence="Logistic regression corrected for few events and rare categories.",
        family=family,
        solve=_solve,
        seconds=_seconds,
    )
