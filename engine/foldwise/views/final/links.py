"""The words for each way in which an equation's scores become a prediction."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wording:
    formula: str  # {label} is the outcome, {first} the first output
    ratio: str = ""  # what exp(coefficient) is; none where the coefficient is a plain difference
    constant: str = "Intercept"
    remark: str = ""
    against_first: bool = False  # the first output scores 0, and has no coefficients to show


WORDINGS = {
    "identity": Wording("Predicted “{label}” = score."),
    "logit": Wording("Risk of “{label}” = 1 / (1 + exp(−score)).", "Odds ratio"),
    "softmax": Wording(
        "Risk of a class = exp(its score) / the sum of exp(score) over all classes. The score of {first} "
        "is 0.",
        "Odds ratio",
        remark="Each class is compared with {first}.",
        against_first=True,
    ),
    "cloglog": Wording(
        "Risk of “{label}” = 1 − exp(−exp(score)).",
        "Hazard ratio",
        "Constant",
        "The constant is the logarithm of the baseline cumulative hazard at the horizon.",
    ),
    "incidence": Wording(
        "Risk of “{label}”: start with free = 1 and risk = 0. At each time in the table of hazard steps, "
        "each cause has the hazard step × exp(its score). Add free × the hazard of {first} to the risk, "
        "then multiply free by (1 − the sum of both hazards). If that sum is above 1, first divide both by "
        "it.",
        "Hazard ratio",
        "Constant",
        "The models are cause-specific. A constant is the logarithm of that cause's baseline cumulative "
        "hazard at the horizon.",
    ),
}
