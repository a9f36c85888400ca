"""The models of several classes, in display order."""

from foldwise.models.boosting import boosting
from foldwise.models.flexible import flexible
from foldwise.models.forest import forest, tree
from foldwise.models.generative import generative
from foldwise.models.learner import by_key
from foldwise.models.neighbours import neighbours
from foldwise.models.penalised import penalised
from foldwise.models.regression import baseline, regression
from foldwise.models.support_vectors import support_vectors
from foldwise.outcomes.multiclass.family import Multinomial

FAMILY = Multinomial()

LEARNERS = by_key(
    baseline(FAMILY, "Gives every patient each class's overall share."),
    regression(
        FAMILY,
        key="logistic",
        label="Multinomial regression",
        sentence="Logistic regression for more than two classes.",
    ),
    flexible(FAMILY),
    *penalised(FAMILY),
    neighbours(FAMILY),
    tree(FAMILY),
    forest(FAMILY),
    boosting(FAMILY),
    support_vectors(FAMILY),
    *generative(FAMILY),
)
