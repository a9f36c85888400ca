"""How the time-to-event measures grow with the number of patients, and the memory of a whole run."""

import sys
import time
import tracemalloc

import foldwise
from foldwise.outcomes import OUTCOMES
from tests.outcomes.survival.patients import HORIZON, follow_up, sample_of

SIZES = (10_000, 100_000, 1_000_000)
MOST_GROWTH = 30  # for ten times the patients: n log n gives 12 before the cache runs out, and n² gives 100
MOST_BYTES = 2e9


def seconds(measure, table):
    spent = []
    for _ in range(3):
        sample, started = sample_of(table), time.process_time()
        measure.score(sample)
        spent.append(time.process_time() - started)
    return min(spent)


def main():
    tables, met = [follow_up(size, grain=1e-9) for size in SIZES], True
    print(f"{'CPU milliseconds':30}", *(f"{size:>10,}" for size in SIZES))
    for measure in OUTCOMES["survival"].measures:
        spent = [seconds(measure, table) for table in tables]
        met &= spent[-1] / spent[-2] < MOST_GROWTH
        print(f"{measure.key:30}", *(f"{1000 * each:10.1f}" for each in spent))
    tracemalloc.start()
    foldwise.compare(
        tables[1],
        "status",
        time="time",
        horizon=HORIZON,
        predictors=["a", "b", "group"],
        models="cox",
        jobs=1,
    ).to_dict()
    peak = tracemalloc.get_traced_memory()[1]
    print(f"Cross-validating Cox regression on {SIZES[1]:,} patients allocates at most {peak / 1e6:,.0f} MB")
    return not (met and peak < MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
