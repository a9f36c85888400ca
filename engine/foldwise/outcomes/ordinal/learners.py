"""The models of ordered levels, in display order."""

from dataclasses import replace

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.learner import by_key
from foldwise.models.penalised import penalised
from foldwise.models.points import points
from foldwise.models.regression import baseline, regression
from foldwise.outcomes.ordinal.family import MeanLevel, ProportionalOdds

FAMILY = ProportionalOdds()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient each level's overall share."),
    regression(
        FAMILY,
        key="ordinal",
        label="Ordinal regression",
        sentence="The standard model (proportional odds): each predictor has one odds ratio for all levels.",
    ),
    flexible(FAMILY),
    *penalised(FAMILY),
    points(FAMILY),
    *(replace(trees(MeanLevel()), needs_calibration=True) for trees in (tree, forest, boosting)),
)
