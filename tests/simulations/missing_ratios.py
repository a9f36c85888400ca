"""Bias and coverage of the printed ratios when a predictor has gaps, on synthetic patients.

python -m tests.simulations.missing_ratios [STUDIES [SCENARIO ...]]

`gappy` is 30% missing, `related` correlates 0.6 with it, and `idle` correlates with both but has no effect.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, stdtrit
from threadpoolctl import threadpool_limits

from foldwise.cohort import Predictor
from tests.models.cohorts import cohort_of, fitted

CORRELATIONS = np.array([[1, 0.6, 0.4], [0.6, 1, 0.3], [0.4, 0.3, 1]])
TRUTH = np.array([1.0, 0.4, 0.0])


@dataclass(frozen=True)
class Scenario:
    kind: str
    on_outcome: bool = False  # gaps depend on the outcome as well as on `related`
    category: bool = False
    patients: int = 500


SCENARIOS = {
    "logistic-predictor": Scenario("binary"),
    "logistic-outcome": Scenario("binary", on_outcome=True),
    "logistic-category": Scenario("binary", on_outcome=True, category=True),
    "cox-predictor": Scenario("survival"),
    "cox-outcome": Scenario("survival", on_outcome=True),
    "cox-category": Scenario("survival", on_outcome=True, category=True),
    "linear-outcome": Scenario("continuous", on_outcome=True),
}


def study(scenario, seed):
    """The cohort before and after its gaps are made."""
    rng, n = np.random.default_rng(seed), scenario.patients
    x = rng.multivariate_normal(np.zeros(3), CORRELATIONS, n)
    if scenario.category:
        x[:, 0] = x[:, 0] > 0.25
    score = x @ TRUTH
    if scenario.kind == "survival":
        time, censored = rng.exponential(np.exp(1 - score)), rng.uniform(0, 3, n)
        y, bad = np.c_[np.minimum(time, censored), time < censored], time < censored
    elif scenario.kind == "binary":
        y = bad = score + rng.logistic(size=n) > 0.8
    else:
        y = score + rng.normal(scale=1.5, size=n)
        bad = y > 0.8
    leaning = 0.6 * x[:, 1] + 1.3 * bad - 1.5 if scenario.on_outcome else x[:, 1] - 1
    names = [
        Predictor("gappy", ("no", "yes") if scenario.category else ()),
        *map(Predictor, ("related", "idle")),
    ]
    whole = cohort_of(scenario.kind, x, y, names)
    x[rng.random(n) < expit(leaning), 0] = np.nan
    return whole, replace(whole, x=x)


def ratios(cohort, seed):
    """The log ratios, and whether each interval covers the truth."""
    equation = fitted(cohort, seed=seed).inference
    df = np.inf if equation.df is None else equation.df[0, 1:]
    beta = equation.coefficients[0, 1:]
    return beta, np.abs(beta - TRUTH) <= stdtrit(df, 0.975) * equation.standard_errors[0, 1:]


def main(studies=800, *names):
    print("| Scenario | Gaps | Gappy | Related | Idle |\n|---|---|---|---|---|")
    for name in names or SCENARIOS:
        found = {"none": [], "default": [], "median": []}
        for seed in range(int(studies)):
            whole, gappy = study(SCENARIOS[name], seed)
            for way, cohort in zip(found, (whole, gappy, replace(gappy, missing="median"))):
                found[way].append(ratios(cohort, seed))
        for way, each in found.items():
            beta, covered = np.mean(each, axis=0)
            shown = beta if SCENARIOS[name].kind == "continuous" else np.exp(beta)
            cells = " | ".join(f"{ratio:.2f} ({share:.1%})" for ratio, share in zip(shown, covered))
            print(f"| {name} | {way} | {cells} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
