"""Do validated figures hold when predictors have gaps? The new patients have gaps too.

python -m tests.simulations.missing_validation [STUDIES]
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from tests.simulations import real
from tests.simulations.honesty import HEADING, cells
from tests.simulations.populations import Population
from tests.simulations.studies import Scenario, errors


@dataclass(frozen=True)
class WithGaps:
    """The first three predictors are each about 25% missing, by the fourth and by the outcome."""

    population: Population | real.Real
    missing: str
    centres = 0

    def described(self, patients):
        return self.population.described(patients)

    def stream(self, patients):
        return self.population.stream(patients)

    def draw(self, patients, rng):
        return self._with_gaps(self.population.draw(patients, rng), rng)

    def others(self, study, rng):
        return self._with_gaps(self.population.others(study, rng), rng)

    def _with_gaps(self, cohort, rng):
        event, x = cohort.y.reshape(len(cohort), -1)[:, -1] == 1, cohort.x.copy()
        chance = expit(2 * rankdata(np.nan_to_num(x[:, 3])) / len(x) + 0.8 * event - 2.4)
        x[:, :3][rng.random((len(x), 3)) < chance[:, None]] = np.nan
        return replace(cohort, x=x, missing=self.missing, imputations=2)


def main(studies=200):
    print(f"| {' | '.join(('Gaps', *HEADING[2:]))} |\n{'|---' * (len(HEADING) - 1)}|")
    for missing, count in (("regression", int(studies)), ("multiple", int(studies) // 2)):
        for population in (Population("binary", 10, "strong"), real.DEATH, real.BREAST_CANCER):
            scenario = Scenario(300, WithGaps(population, missing), count, repeats=1)
            found = [errors(scenario, None, number) for number in range(count)]
            model, _ = next(iter(found[0]))
            row = (missing, scenario.data, str(count), *cells(found, model, defaultdict(list)))
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
