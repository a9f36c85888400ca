"""The models of the time to an event, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.learner import by_key
from foldwise.models.likelihoods import BRESLOW, EFRON
from foldwise.models.penalised import penalised
from foldwise.models.points import points
from foldwise.models.regression import baseline, regression
from foldwise.outcomes.survival.family import Cox

FAMILY = Cox(EFRON)

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient the overall risk by the horizon, allowing for censoring."),
    regression(
        FAMILY,
        key="cox",
        eponym=True,
        label="Cox regression",
        sentence="The standard model: each predictor has a hazard ratio.",
    ),
    flexible(FAMILY),
    *penalised(Cox(BRESLOW)),
    points(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
)
