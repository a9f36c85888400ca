"""The models of a number, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.learner import by_key
from foldwise.models.neighbours import neighbours
from foldwise.models.penalised import penalised
from foldwise.models.points import points
from foldwise.models.regression import baseline, regression
from foldwise.models.support_vectors import support_vectors
from foldwise.outcomes.continuous.family import Gaussian

FAMILY = Gaussian()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the average value."),
    regression(
        FAMILY,
        key="linear",
        label="Linear regression",
        sentence="The standard model: each predictor adds a fixed amount.",
    ),
    flexible(FAMILY),
    *penalised(FAMILY),
    points(FAMILY),
    neighbours(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
    support_vectors(FAMILY),
)
