"""The models of a yes/no outcome, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.forest import forest, tree
from foldwise.models.generative import generative
from foldwise.models.learner import Learner, by_key
from foldwise.models.neighbours import neighbours
from foldwise.models.penalised import penalised
from foldwise.models.regression import baseline, regression
from foldwise.models.support_vectors import support_vectors
from foldwise.outcomes.binary.family import Binomial
from foldwise.outcomes.binary.firth import solve_firth

FAMILY = Binomial()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the average risk."),
    regression(
        FAMILY, "logistic", "Logistic regression", "The standard model: each predictor has an odds ratio."
    ),
    Learner(
        "firth",
        "Firth's logistic regression",
        "Logistic regression corrected for few events and rare categories.",
        FAMILY,
        solve_firth,
        lambda n, p: 1e-3 + n * p * (5e-8 + 1e-9 * p),
    ),
    *penalised(FAMILY),
    neighbours(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
    support_vectors(FAMILY),
    *generative(FAMILY),
)
