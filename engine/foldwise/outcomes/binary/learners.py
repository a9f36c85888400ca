"""The models of a yes/no outcome, in display order."""

from foldwise.models.forest import forest, tree
from foldwise.models.learner import by_key
from foldwise.models.neighbours import neighbours
from foldwise.models.penalised import penalised
from foldwise.models.regression import baseline, regression
from foldwise.outcomes.binary.family import Binomial

FAMILY = Binomial()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the average risk."),
    regression(
        FAMILY, "logistic", "Logistic regression", "The standard model: each predictor has an odds ratio."
    ),
    *penalised(FAMILY),
    neighbours(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
)
