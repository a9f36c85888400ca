"""Times each model, scheme and kind of outcome on small, large and wide data, as Markdown tables.

Public data from ../shared/reference is used where it is present, and otherwise synthetic data of its size.
Name the parts to run: models, schemes and doors by default, and on request
  cores     the default run on one core and on two
  scaling   the default run on 10,000 to 100,000 patients, with its peak memory (not on Windows; ten minutes)
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import foldwise
from foldwise.choices import DataChoices
from foldwise.data import read_table
from foldwise.errors import InputError
from foldwise.intake import prepare
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec, Study, Validation
from foldwise.validation.plan import make_plan
from foldwise.validation.running import finish, run, warm_up
from foldwise.validation.schemes import SCHEMES
from foldwise.views.overview import overview
from foldwise.workers import Workers
from tests.shared import REFERENCE
from tests.simulations.populations import Population

RESAMPLES = 50
PATIENCE = 12  # seconds on one core; work that is expected to take longer is not run
COMMAND_LINE = "import sys; from foldwise.cli import main; sys.exit(main())"
NEEDS = {"groups": "centre", "temporal": "date"}


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    choices: dict
    exclude: tuple = ()
    roles: dict = field(default_factory=dict)  # the centre and date columns, for the schemes that need one

    @cached_property
    def table(self):
        return read_table(self.path)

    def keywords(self, scheme):
        role = {role: column for role, column in self.roles.items() if role == NEEDS.get(scheme)}
        unused = tuple(column for column in self.roles.values() if column not in role.values())
        return {**self.choices, **role, "exclude": self.exclude + unused}

    def plan(self, models=None, scheme="cv", learning_curve=False):
        choices = DataChoices(**self.keywords(scheme))
        specs = models and tuple(map(ModelSpec, models))
        study = Study(choices, specs, Validation(scheme, resamples=RESAMPLES, learning_curve=learning_curve))
        return make_plan(prepare(self.table, choices), study)

    def through_api(self, models, scheme):
        settings = {"models": models, "validation": scheme, "resamples": RESAMPLES}
        return foldwise.compare(self.path, **settings, **self.keywords(scheme)).table()

    def through_command_line(self, scheme):
        given = self.keywords(scheme) | {"validation": scheme}
        flags = [f"--{k}={','.join(v) if isinstance(v, tuple) else v}" for k, v in given.items()]
        command = [sys.executable, "-c", COMMAND_LINE, "compare", self.path, *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def synthetic(folder, kind, patients, predictors):
    rng = np.random.default_rng(patients)
    cohort = Population(kind, predictors, "strong").draw(patients, rng)
    columns, choices = {"y": cohort.y}, {"outcome": "y", "kind": kind}
    if kind == "survival":
        columns = {"time": cohort.y[:, 0], "y": cohort.y[:, 1]}
        choices |= {"time": "time", "horizon": 1}
    columns |= {"site": rng.choice(list("ABCDE"), patients), "year": rng.integers(2000, 2020, patients)}
    path = folder / f"{kind}-{patients}-{predictors}.csv"
    pd.concat([pd.DataFrame(cohort.x.round(4)).add_prefix("x"), pd.DataFrame(columns)], axis=1).to_csv(
        path, index=False
    )
    name = f"{kind} {patients:,} x {predictors:,}"
    return Case(name, path, choices, roles={"centre": "site", "date": "year"})


def cases(folder):
    small = [synthetic(folder, kind, 500, 15) for kind in OUTCOMES]
    if not REFERENCE.is_dir():
        sizes = (("binary", 20_000, 15), ("survival", 3_000, 10), ("binary", 60, 2_000))
        return small + [synthetic(folder, *size) for size in sizes]
    data, leaks = REFERENCE / "data", ("pid", "recur", "death", "rtime", "dtime", "size")
    recurrence = {"outcome": "status", "time": "rfstime", "horizon": 1826}
    return [
        *small,
        Case("ist", data / "ist.csv", {"outcome": "dead6m"}, ("dead14", "HOSPNUM"), {"centre": "COUNTRY"}),
        Case("rotterdam", data / "rotterdam.csv", recurrence, leaks, {"date": "year"}),
        Case("colon_genes", data / "colon_genes.csv", {"outcome": "tumour"}),
    ]


def seconds(work, *arguments):
    """Of the clock, and of the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - clock, time.process_time() - processor


def show(title, heads, rows):
    print(f"\n## {title}\n\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def cell(case, model, scheme):
    try:
        expected = case.plan([model], scheme).seconds(1)
    except InputError:
        return ""
    if expected > PATIENCE:
        return f"not run ({expected:,.0f} expected)"
    return "{:.2f} ({:.2f})".format(*seconds(case.through_api, [model], scheme))


def models(folder):
    every = cases(folder)
    keys = dict.fromkeys(
        key for outcome in OUTCOMES.values() for key in outcome.learners if key != "baseline"
    )
    show(
        "Each model from file to table, with a split sample: seconds (of the processor)",
        ["Model", *(case.name for case in every)],
        ([key, *(cell(case, key, "split") for case in every)] for key in keys),
    )


def schemes(folder):
    every = cases(folder)
    show(
        f"Each scheme with the lasso and {RESAMPLES} resamples: seconds (of the processor)",
        ["Scheme", *(case.name for case in every)],
        ([key, *(cell(case, "lasso", key) for case in every)] for key in SCHEMES),
    )


def doors(folder):
    def row(case):
        times = seconds(case.through_api, None, "split"), seconds(case.through_command_line, "split")
        return [case.name, *(f"{clock:.2f}" for clock, _ in times)]

    title = "The default models with a split sample: seconds"
    show(title, ["Data", "API", "Command line, with its start"], map(row, cases(folder)))


def cores(folder):
    def row(size):
        case = synthetic(folder, "binary", *size)
        plan = case.plan(learning_curve=True)
        one, two = (seconds(finish, plan, Workers(jobs))[0] for jobs in (1, 2))
        return [case.name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}x"]

    heads = ["Data", "One core, s", "Two cores, s", "Ratio (target 1.7x)"]
    show("The default run", heads, map(row, [(500, 15), (5_000, 40)]))


def default_run(case):
    """As the window does it, in a process of its own so that the peak memory is its own."""
    import resource

    warm_up()
    plan, first = case.plan(learning_curve=True), None
    started = time.perf_counter()
    for results in run(plan, Workers()):
        if any(figure.marks for figure in overview(results).figures):
            first = first or time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    times = first, time.perf_counter() - started, plan.seconds(Workers().jobs)
    return [case.name, *(f"{each:.1f}" for each in times), f"{peak:,.0f}"]


def scaling(folder):
    heads = ["Data", "First curve, s", "Whole run, s", "Expected, s", "Peak memory, MB"]
    large = (synthetic(folder, "binary", patients, 50) for patients in (10_000, 30_000, 100_000))
    fresh = multiprocessing.get_context("forkserver")  # a spawned process inherits its parent's peak
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        show("The default run as patients are added", heads, pool.map(default_run, large))


def main(arguments):
    usual = [models, schemes, doors]
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        for part in [part for part in (*usual, cores, scaling) if part.__name__ in arguments] or usual:
            part(Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
