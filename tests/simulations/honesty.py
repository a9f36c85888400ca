"""Do the default estimates and intervals hold? Each is set against the final model's performance on a large
new sample from the same synthetic population.

    honesty.py [estimates|winners|noise] [--scale 0.1] [--models lasso,forest] [--jobs N]

It prints the tables of docs/simulation.md. At scale 1 all three parts take about 40 minutes on two cores.
"""

import argparse
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from foldwise.measures.intervals import measured
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec, Study, Validation
from foldwise.validation.evidence import whole_sample
from foldwise.validation.folds import Patients, fit_fold
from foldwise.validation.plan import plan_for
from foldwise.validation.results import Results
from foldwise.validation.schemes import SCHEMES
from foldwise.validation.verdict import verdict
from tests.simulations.populations import Population, with_centres_and_dates

SEED = 20270106
REGRESSION = {"binary": "logistic", "multiclass": "logistic", "continuous": "linear", "survival": "cox"}
RANK = {"binary": "auc", "multiclass": "auc", "survival": "c_index"}

# Patients, their population, and the number of data sets for regression, lasso, neighbours and forest.
SCENARIOS = (
    (100, Population("binary", 10, "none"), (500, 200, 200, 100)),
    (100, Population("binary", 10, "weak", 0.5), (500, 200, 200, 100)),
    (100, Population("binary", 10, "strong"), (500, 200, 200, 100)),
    (300, Population("binary", 15, "none"), (500, 0, 0, 0)),
    (300, Population("binary", 15, "weak", 0.2), (500, 200, 150, 80)),
    (300, Population("binary", 15, "strong", 0.05), (500, 200, 150, 0)),
    (300, Population("binary", 15, "strong", 0.5), (500, 200, 150, 80)),
    (1000, Population("binary", 15, "weak", 0.1), (500, 200, 100, 0)),
    (2000, Population("binary", 15, "strong", 0.05), (400, 150, 0, 0)),
    (100, Population("binary", 150, "strong", 0.4), (0, 200, 100, 60)),
    (150, Population("binary", 10, "strong", rows_each=3), (500, 200, 100, 60)),
    (40, Population("binary", 10, "strong", rows_each=10, shared_luck=False), (500, 100, 0, 0)),
    (120, Population("binary", 10, "strong", skewed="predictors"), (500, 200, 100, 0)),
    (400, Population("binary", 10, "strong", skewed="predictors"), (500, 200, 0, 0)),
    (100, Population("continuous", 10, "none"), (500, 0, 0, 0)),
    (100, Population("continuous", 10, "weak"), (500, 200, 200, 80)),
    (300, Population("continuous", 15, "strong"), (500, 200, 100, 0)),
    (300, Population("continuous", 10, "strong", skewed="predictors"), (500, 200, 0, 0)),
    (150, Population("continuous", 10, "strong", skewed="outcome"), (500, 200, 100, 0)),
    (100, Population("survival", 10, "none"), (300, 0, 0, 0)),
    (100, Population("survival", 10, "strong"), (300, 100, 0, 0)),
    (300, Population("survival", 10, "weak"), (300, 100, 0, 0)),
    (300, Population("survival", 10, "strong", skewed="predictors"), (300, 0, 0, 0)),
    (150, Population("multiclass", 10, "none"), (300, 0, 0, 0)),
    (300, Population("multiclass", 10, "strong"), (300, 100, 100, 0)),
    (300, Population("multiclass", 10, "strong", skewed="predictors"), (300, 0, 0, 0)),
)
LEARNERS = ("regression", "lasso", "knn", "forest")


def one_run(patients, population, specs, number, scheme="cv", **settings):
    """Data sets that Foldwise would refuse, with under 10 events, are drawn again."""
    rng = np.random.default_rng([SEED, patients, population.predictors, number])
    while OUTCOMES[population.kind].scarcest(cohort := population.draw(patients, rng)) < 10:
        pass
    study = Study(models=specs, validation=Validation(scheme, learning_curve=False, **settings), seed=number)
    plan = plan_for(with_centres_and_dates(cohort), study)
    shared = Patients(plan.cohort, None, number)
    return Results(plan, tuple(fit_fold(shared, task) for task in plan.tasks)), rng


def errors(patients, population, learner, number):
    """For each measure: estimate minus truth, and whether the interval holds the truth."""
    key = REGRESSION[population.kind] if learner == "regression" else learner
    results, rng = one_run(patients, population, (ModelSpec(key),), number)
    new = population.draw(max(6000, 30 * patients) // population.rows_each, rng)
    sample, outcome, found = (
        whole_sample(new, results.final(key).fitted.predict(new.x)),
        results.plan.outcome,
        {},
    )
    loss = "mse" if population.kind == "continuous" else "brier"
    for name, measure in {
        "rank": RANK.get(population.kind),
        "loss": loss,
        "slope": "calibration_slope",
    }.items():
        if measure:
            estimate = results.estimate(key, "validated", measure)
            truth = measured(outcome.measure(measure), sample).value
            if truth is not None and estimate.lower is not None:
                found[name] = estimate.value - truth, estimate.lower <= truth <= estimate.upper
    return found


def with_error(values, digits=3):
    return f"{np.mean(values):+.{digits}f} ± {np.std(values) / np.sqrt(len(values)):.{digits}f}"


def described(patients, population):
    events = f", {population.events:.0%} events" * (population.kind in ("binary", "survival"))
    rows = f", {population.rows_each} rows each" * (population.rows_each > 1)
    skewed = f", skewed {population.skewed}" * bool(population.skewed)
    size = f"{patients:,} x {population.predictors}"
    return f"{population.kind}, {size}{events}{rows}{skewed} | {population.signal}"


def heading(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def estimates(spread, options):
    heading(
        *("Model", "Data", "Signal", "Data sets", "AUC or C bias", "Slope bias", "Slope, median error"),
        *("AUC or C covered", "Brier or MSE covered", "Slope covered"),
    )
    coverage = defaultdict(list)
    for learner in options.models:
        for patients, population, counts in SCENARIOS:
            if not counts[LEARNERS.index(learner)]:
                continue
            runs = spread(partial(errors, patients, population, learner), counts[LEARNERS.index(learner)])
            found = {
                name: np.array([r[name] for r in runs if name in r]).T for name in ("rank", "loss", "slope")
            }
            covered = {name: 100 * values[1].mean() for name, values in found.items() if len(values)}
            has_slope = population.signal != "none" and "slope" in covered
            cells = [
                with_error(found["rank"][0]) if "rank" in covered else "",
                with_error(found["slope"][0], 2) if has_slope else "",
                f"{np.median(found['slope'][0]):+.2f}" if has_slope else "",
                *(f"{covered[name]:.1f}" if name in covered else "" for name in found),
            ]
            print(
                f"| {learner} | {described(patients, population)} | {len(runs)} | {' | '.join(cells)} |",
                flush=True,
            )
            for name, share in covered.items():
                coverage[name].append(share)
    print()
    for name, shares in coverage.items():
        print(
            f"Coverage, {name}: mean {np.mean(shares):.1f}%, lowest {min(shares):.1f}%, of {len(shares)} rows"
        )


def claims(patients, population, specs, number):
    found = verdict(one_run(patients, population, specs, number)[0])
    return found.winner is not None, found.suggested is not None


def winners(spread, options):
    """The odd and the even predictors are equally good; on noise, so is every model."""

    def halves(learner):
        return tuple(ModelSpec(learner, predictors=tuple(f"x{j}" for j in range(k, 10, 2))) for k in (0, 1))

    heading("Models", "Data", "Signal", "Data sets", "Winner named, %", "Beats chance, %")
    for name, specs, patients, population, count in (
        ("logistic on either half", halves("logistic"), 100, Population("binary", 10, "weak"), 500),
        ("logistic on either half", halves("logistic"), 300, Population("binary", 10, "strong"), 500),
        ("logistic on either half", halves("logistic"), 2000, Population("binary", 10, "strong"), 300),
        ("lasso on either half", halves("lasso"), 300, Population("binary", 10, "weak"), 400),
        ("linear on either half", halves("linear"), 100, Population("continuous", 10, "strong"), 500),
        ("Cox on either half", halves("cox"), 200, Population("survival", 10, "strong"), 150),
        (
            "logistic, lasso, knn",
            tuple(map(ModelSpec, ("logistic", "lasso", "knn"))),
            100,
            Population("binary", 10, "none"),
            200,
        ),
    ):
        shares = np.mean(runs := spread(partial(claims, patients, population, specs), count), axis=0)
        cells = (
            f"{100 * share:.1f} ± {100 * np.sqrt(share * (1 - share) / len(runs)):.1f}" for share in shares
        )
        print(
            f"| {name} | {described(patients, population)} | {len(runs)} | {' | '.join(cells)} |", flush=True
        )


def headline_auc(spec, scheme, number):
    results, _ = one_run(
        100, Population("binary", 10, "none"), (spec,), number, scheme, repeats=1, resamples=20
    )
    return results.estimate(spec.learner, "validated", "auc").value


def noise(spread, options):
    """With one repeat and 20 resamples, which leaves the mean as it is."""
    specs = {"logistic": 300, "lasso": 100, "1 neighbour": 300, "forest": 50}
    heading("Scheme", *specs)
    for scheme in (key for key in SCHEMES if key != "apparent"):
        cells = []
        for name, count in specs.items():
            spec = ModelSpec("knn", fixed=1) if name == "1 neighbour" else ModelSpec(name)
            fits = {"loo": 1 if name == "forest" else 0.5, "split": 3, "temporal": 3}.get(scheme, 1)
            aucs = spread(partial(headline_auc, spec, scheme), count * fits)
            cells.append(with_error([auc for auc in aucs if auc is not None]).lstrip("+"))
        print(f"| {scheme} | {' | '.join(cells)} |", flush=True)


def main():
    parts = {part.__name__: part for part in (estimates, winners, noise)}
    parser = argparse.ArgumentParser()
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--scale", type=float, default=1, help="times the number of data sets")
    parser.add_argument("--models", type=lambda text: text.split(","), default=LEARNERS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, initializer=threadpool_limits, initargs=(1,)) as pool:

        def spread(work, count):
            return list(pool.map(work, range(max(2, round(count * options.scale))), chunksize=5))

        for part in [parts[options.part]] if options.part else parts.values():
            part(spread, options)


if __name__ == "__main__":
    main()
