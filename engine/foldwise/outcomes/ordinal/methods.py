"""What a paper says about ordered levels."""

from foldwise.cohort import Target
from foldwise.outcomes.ordinal.family import MCCULLAGH_1980
from foldwise.prose import Cited, joined


def methods(target: Target) -> tuple[Cited, ...]:
    return (
        Cited(
            f"It was ordinal, with the levels {joined(list(target.classes))}, from lowest to "
            "highest. Regression models assumed proportional odds, so that an odds ratio above 1 means a "
            "shift towards higher levels. Any tree-based model predicted the mean level, which a "
            "proportional-odds model of its held-out predictions turned into the risk of each level.",
            (MCCULLAGH_1980,),
        ),
    )
