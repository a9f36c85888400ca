"""What a paper says about an amount."""

from foldwise.cohort import Target
from foldwise.models.ranges import COVERAGE
from foldwise.prose import Cited

LEI_2018 = (
    "Lei J, G'Sell M, Rinaldo A, Tibshirani RJ, Wasserman L. Distribution-free predictive inference for "
    "regression. J Am Stat Assoc 2018;113:1094–1111."
)
RANGES = Cited(
    f"Each prediction came with a {COVERAGE:.0%} range, from the quantiles of the errors held out inside the "
    "training set, each divided by the absolute error expected at its prediction.",
    (LEI_2018,),
)


def methods(target: Target) -> tuple[Cited, ...]:
    return RANGES, Cited("Where no training patient had a negative outcome, no prediction was below 0.")
