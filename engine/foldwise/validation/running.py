"""Carrying out a plan."""

from collections.abc import Iterator
from time import perf_counter

from foldwise import models
from foldwise.outcomes.warming import rehearse_measures
from foldwise.validation.folds import Fold, Patients, fit_fold
from foldwise.validation.plan import Plan
from foldwise.validation.recording import ended
from foldwise.validation.results import Results
from foldwise.workers import Workers

UPDATE_INTERVAL = 0.25  # seconds
FITTING_PER_UPDATE = 6  # whoever draws the results gets at most a seventh of the time


def run(plan: Plan, workers: Workers) -> Iterator[Results]:
    """Ever fuller Results, a few a second; the last is complete."""
    started = due = perf_counter()
    finished: list[Fold] = []
    rank = {model.key: position for position, model in enumerate(plan.models)}

    def so_far() -> Results:
        ordered = sorted(finished, key=lambda fold: (fold.split, rank[fold.model]))
        return Results(plan, tuple(ordered), perf_counter() - started)

    for _, fold in workers.each(fit_fold, Patients(plan.cohort, plan.external, plan.study.seed), plan.tasks):
        finished.append(fold)
        if (paused := perf_counter()) >= due and len(finished) < len(plan.tasks):
            yield so_far()
            due = perf_counter() + max(UPDATE_INTERVAL, FITTING_PER_UPDATE * (perf_counter() - paused))
    yield ended(so_far())


def finish(plan: Plan, workers: Workers) -> Results:
    for results in run(plan, workers):
        last = results
    return last


def warm_up() -> None:
    """Loads, or on the very first start compiles, the kernels that a run needs."""
    models.warm_up()
    rehearse_measures()
