"""What a paper says about a count."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Target
from foldwise.measures.measure import number
from foldwise.outcomes.continuous.methods import RANGES
from foldwise.outcomes.count.family import LAWLESS_1987
from foldwise.prose import Cited
from foldwise.wording import number_text


def methods(target: Target) -> tuple[Cited, ...]:
    models = Cited(
        "It was a count. Regression models were negative binomial, with a log link; along any path of "
        "penalties, the dispersion was held at that of the model without predictors.",
        (LAWLESS_1987,),
    )
    if target.time_column is None:
        return models, RANGES
    exposure = Cited(
        f"The logarithm of each patient's exposure time (“{target.time_title}”) was an offset, and any "
        "tree-based model weighted each patient's rate by that time. Errors and the coverage of ranges "
        "are for the counts in each patient's own exposure time."
    )
    carried = Cited(
        "The ranges for new patients were learnt from counts carried to the time that a prediction covers, "
        "by binomial thinning or by draws from the negative binomial model."
    )
    return models, exposure, RANGES, carried


def observed(target: Target, y: Floats) -> str:
    count, exposure = y.T
    low, median, high = np.quantile(count, [0.25, 0.5, 0.75])
    spread = f"the median count was {median:,g} (interquartile range {low:,g} to {high:,g})"
    if target.time_column is None:
        return f"{spread} and the mean {number(float(count.mean()))}"
    usual = number_text(float(f"{np.median(exposure) * (target.horizon or 1):.3g}"))
    return (
        f"{spread} in their own “{target.time_title}” (median {usual}), to which the errors also refer. The "
        f"mean was {number(float(count.sum() / exposure.sum()))} for “{target.label}”"
    )
