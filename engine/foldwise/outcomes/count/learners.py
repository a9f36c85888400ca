"""The models of a count, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.learner import by_key
from foldwise.models.penalised import penalised
from foldwise.models.points import points
from foldwise.models.regression import baseline, regression
from foldwise.outcomes.count.family import NegativeBinomial

FAMILY = NegativeBinomial()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the average rate."),
    regression(
        FAMILY,
        key="negative-binomial",
        label="Negative binomial regression",
        sentence="The standard model: each predictor multiplies the expected count by a rate ratio.",
    ),
    flexible(FAMILY),
    *penalised(FAMILY),
    points(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
)
