"""The models of a yes/no outcome, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.generative import generative
from foldwise.models.learner import by_key
from foldwise.models.neighbours import neighbours
from foldwise.models.penalised import penalised
from foldwise.models.points import points
from foldwise.models.regression import baseline, regression
from foldwise.models.support_vectors import support_vectors
from foldwise.outcomes.binary.family import Binomial
from foldwise.outcomes.binary.firth import firth

FAMILY = Binomial()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the average risk."),
    regression(
        FAMILY,
        key="logistic",
        label="Logistic regression",
        sentence="The standard model: each predictor has an odds ratio.",
    ),
    firth(FAMILY),
    flexible(FAMILY),
    *penalised(FAMILY),
    points(FAMILY),
    neighbours(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
    support_vectors(FAMILY),
    *generative(FAMILY),
)
