"""What a paper says about a count."""

from foldwise.cohort import Target
from foldwise.outcomes.continuous.methods import RANGES
from foldwise.outcomes.count.family import LAWLESS_1987
from foldwise.prose import Cited


def methods(target: Target) -> tuple[Cited, ...]:
    models = Cited(
        "The outcome was a count. Regression models were negative binomial, with a log link; any penalised "
        "one held the dispersion at that of the model without predictors.",
        (LAWLESS_1987,),
    )
    if target.time_column is None:
        return models, RANGES
    exposure = Cited(
        f"The logarithm of each patient's exposure time (“{target.time_title}”) was an offset, and any "
        "tree-based model weighted each patient's rate by that time."
    )
    return models, exposure, RANGES
