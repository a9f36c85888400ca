"""How soon each view starts drawing, with the default models. Add --large for 200 x 2,000 and 5,000 x 40."""

import sys
import time
from dataclasses import replace

import numpy as np

from foldwise.study import Study, Validation
from foldwise.validation.plan import plan_for
from foldwise.validation.running import finish
from foldwise.views import offered
from foldwise.workers import Workers
from tests.simulations.populations import Population

TARGET = 1.0  # seconds to the first figure or table, at 500 x 15
PATIENCE = 20  # seconds; a view is then stopped


def timed(view, results, settings):
    """Seconds to the first exhibit and to the end, of the clock and of the processor, and the share done."""
    clock, processor, first = time.perf_counter(), time.process_time(), None
    for panel in view.panels(results, settings, Workers()):
        spent = time.perf_counter() - clock, time.process_time() - processor
        first = first or (spent if panel.exhibits else None)
        if spent[0] > PATIENCE:
            break
    return first or spent, spent, panel.progress


def measure(kind, patients, predictors):
    """Returns the longest wait. A view with a choice of model is timed for the slowest to start."""
    cohort = Population(kind, predictors, "strong").draw(patients, np.random.default_rng(1))
    results = finish(plan_for(cohort, Study(validation=Validation(repeats=1))), Workers())
    print(f"\n{kind}, {patients:,} x {predictors:,}: seconds (of the processor)")
    print(f"{'':24}{'controls':>9}{'first drawn':>16}{'finished':>16}")
    waits = []
    for key, view in offered(results).items():
        started = time.perf_counter()
        controls, defaults = (
            {control.key: control for control in view.controls(results)},
            view.defaults(results),
        )
        listing = (time.perf_counter() - started) / 2
        models = controls["model"].options if view.refits and "model" in controls else ()
        choices = [defaults | {"model": model} for model in models] or [defaults]
        first, end, done = max(timed(view, replace(results), settings) for settings in choices)
        times = "".join(f"{clock:8.2f} ({processor:5.2f})" for clock, processor in (first, end))
        print(f"{key:24}{listing:9.3f}{times}" + (f"  stopped at {done:.0%}" if done < 1 else ""))
        waits.append(listing + first[0])
    return max(waits)


def main():
    if "--large" in sys.argv:
        measure("binary", 200, 2_000)
        measure("binary", 5_000, 40)
        return
    wait = max(measure(kind, 500, 15) for kind in ("binary", "survival"))
    print(f"\nThe longest wait was {wait:.2f} s; the target is {TARGET:.0f} s.")
    sys.exit(wait > TARGET)


if __name__ == "__main__":
    main()
