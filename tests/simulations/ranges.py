"""Do the 90% ranges hold 90% of new patients, on skewed real data, and is that what the run reports?"""

import numpy as np

from foldwise.validation.estimators import VALIDATED
from foldwise.validation.results import Results
from tests.simulations import real
from tests.simulations.studies import REGRESSION, Scenario, fitted, planned

POPULATIONS = (real.CHARGES, real.FREE_CHAINS, real.STAY_AS_AMOUNT, real.STAY, real.VISITS)
PATIENTS, STUDIES = 300, 20


def coverages(scenario, number):
    """By model: among the other patients, and as validated."""
    plan, rng = planned(scenario, number)
    results, new = Results(plan, fitted(plan)), scenario.population.others(plan.cohort, rng)
    observed, found = plan.outcome.family.labels(new)[0], {}
    for key, final in results.finals.items():
        lower, upper = final.fitted.range.limits(final.fitted.predict(new.x)).T
        quoted = results.estimate(key, VALIDATED, "range_coverage").value
        found[key] = np.mean((lower <= observed) & (observed <= upper)), quoted
    return found


def main():
    print("| Data | Model | New patients inside | Validated coverage |\n|---|---|---|---|")
    for population in POPULATIONS:
        models = (REGRESSION, "flexible", "forest")
        scenario = Scenario(PATIENTS, population, STUDIES, models, folds=5, repeats=1)
        studies = [coverages(scenario, number) for number in range(STUDIES)]
        for model in studies[0]:
            true, quoted = 100 * np.array([study[model] for study in studies]).T
            error = true.std(ddof=1) / np.sqrt(STUDIES)
            print(f"| {scenario.data} | {model} | {true.mean():.1f} ± {error:.1f} | {quoted.mean():.1f} |")


if __name__ == "__main__":
    main()
