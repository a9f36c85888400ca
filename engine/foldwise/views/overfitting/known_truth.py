"""A lesson on simulated patients: the truth is known, so noise, bias and variance can all be shown."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort, Predictor, Target
from foldwise.exhibits import (
    Axis,
    Cell,
    Figure,
    Ink,
    Line,
    Panel,
    Picker,
    Points,
    Rule,
    Settings,
    Slider,
    Tabulation,
    Topic,
)
from foldwise.measures.measure import number
from foldwise.measures.score import Undefined
from foldwise.models.fitting import fit_path
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.results import Results
from foldwise.views.overfitting.bias_variance import part_lines
from foldwise.views.overfitting.complexity import complexity_axis
from foldwise.views.refitting import Refits, as_they_end, random_for
from foldwise.views.view import View

STUDIES, STUDIES_DRAWN = 200, 8
AGES = np.linspace(20, 80, 181)
NOISE_SD = 6.0
NEIGHBOURS = np.array([50.0, 35, 25, 15, 10, 7, 5, 3, 2, 1])
LINEAR = len(NEIGHBOURS)  # where linear regression stands, after the neighbours
SYNTHETIC = "Synthetic data, not yours"


def truth(age: Floats) -> Floats:
    return np.asarray(50 + 0.25 * (age - 50) + 9 * np.sin((age - 20) / 9))


@dataclass(frozen=True, eq=False)
class Simulated:
    """One imaginary study. Its arrays have a row for each number of neighbours, then the linear model's."""

    cohort: Cohort
    curves: Floats  # at AGES
    training_error: Floats
    test_error: Floats  # on new patients, with noise of their own


@dataclass(frozen=True, eq=False)
class Parts:
    training_error: Floats
    squared_bias: Floats
    variance: Floats
    test_error: Floats

    @classmethod
    def of(cls, studies: list[Simulated]) -> "Parts":
        if len(studies) < 2:
            raise Undefined("Variance takes at least two studies.")
        curves = np.array([study.curves for study in studies])
        variance = curves.var(axis=0, ddof=1).mean(axis=1)
        # The average of finitely many curves still holds a little of their variance.
        bias = np.square(curves.mean(axis=0) - truth(AGES)).mean(axis=1) - variance / len(studies)
        training, test = np.mean([(study.training_error, study.test_error) for study in studies], axis=0)
        return cls(training, bias.clip(0), variance, test)


def simulate(design: tuple[int, int], study: int) -> Simulated:
    patients, seed = design
    rng, rows = random_for(seed, "known truth", study), np.arange(patients)
    age = rng.uniform(AGES[0], AGES[-1], patients)
    marker, new_marker = (rng.normal(truth(ages), NOISE_SD) for ages in (age, AGES))
    cohort = Cohort(
        target=Target("continuous", "", ""),
        predictors=(Predictor("Age"),),
        x=age[:, None],
        y=marker,
        patient=rows,
        rows=rows,
    )
    learners = OUTCOMES[cohort.target.kind].learners
    paths = [fit_path(learners[key], ModelSpec(key), cohort, seed, NEIGHBOURS) for key in ("knn", "linear")]
    own, curves = (np.concatenate([path.predict(ages[:, None]) for path in paths]) for ages in (age, AGES))
    return Simulated(
        cohort, curves, np.square(own - marker).mean(axis=1), np.square(curves - new_marker).mean(axis=1)
    )


def _name(at: int) -> str:
    return "Linear regression" if at == LINEAR else f"Neighbours, k = {NEIGHBOURS[at]:.0f}"


def _fits(studies: list[Simulated], at: int) -> Figure:
    first, pale = studies[0].cohort, Ink(0, faint=True, line="solid")
    return Figure(
        key="known-truth-fits",
        title=f"{_name(at)}, in repeated studies",
        x=Axis("Age (synthetic patients)"),
        y=Axis("Blood marker", (25, 80)),
        marks=(
            Points(first.x[:, 0], first.y, Ink(), "One study's patients", small=True),
            Line(AGES, studies[0].curves[at], pale, "Each study's fit"),
            *(Line(AGES, study.curves[at], pale) for study in studies[1:STUDIES_DRAWN]),
            Line(AGES, np.mean([s.curves[at] for s in studies], axis=0), Ink(0, line="solid"), "Average fit"),
            Line(AGES, truth(AGES), Ink(1, line="dashed"), "Truth"),
        ),
        caption=f"{SYNTHETIC}: studies of {len(first)} patients drawn from one known curve. The distance "
        "from the average fit to the truth is bias; the scatter of the fits is variance.",
    )


def _trade_off(parts: Parts, studies: int, at: int) -> Figure:
    lines = {"Test error": parts.test_error, "Variance": parts.variance, "Squared bias": parts.squared_bias}
    return Figure(
        key="known-truth-errors",
        title="Noise, bias and variance",
        x=complexity_axis("Neighbours (k)", NEIGHBOURS),
        y=Axis("Mean squared error", (0, 1.1 * float(parts.test_error.max()))),
        marks=(
            *part_lines(NEIGHBOURS, Ink(0), {label: values[:LINEAR] for label, values in lines.items()}),
            Line(NEIGHBOURS, np.full(LINEAR, NOISE_SD**2), Ink(), "Noise"),
            Line(NEIGHBOURS, parts.training_error[:LINEAR], Ink(1, line="solid"), "Training error"),
            Rule(x=NEIGHBOURS[at], label=f"k = {NEIGHBOURS[at]:.0f}"),
        ),
        caption=f"{SYNTHETIC}: the error of nearest neighbours, averaged over {studies} simulated studies.",
    )


def _table(parts: Parts, shown: list[int]) -> Tabulation:
    noise = np.full(LINEAR + 1, NOISE_SD**2)
    columns = {
        "Training error": parts.training_error,
        "Noise": noise,
        "Squared bias": parts.squared_bias,
        "Variance": parts.variance,
        "Their sum": noise + parts.squared_bias + parts.variance,
        "Test error": parts.test_error,
    }
    return Tabulation(
        "known-truth-table",
        "Where the error comes from",
        ("Model", *columns),
        tuple(
            (_name(at), *(Cell(number(values[at], 1), float(values[at])) for values in columns.values()))
            for at in shown
        ),
        (f"{SYNTHETIC}. Test error is measured on new patients, apart from the sum that it should match.",),
    )


def _draw(neighbours: float, done: dict[int, Simulated]) -> Panel:
    studies, at = list(done.values()), int(np.abs(NEIGHBOURS - neighbours).argmin())
    parts, one = Parts.of(studies), LINEAR - 1
    best = int(parts.test_error[:LINEAR].argmin())
    return Panel(
        (
            _fits(studies, at),
            _trade_off(parts, len(studies), at),
            _table(parts, sorted({LINEAR, best, at, one}, key=lambda row: (row != LINEAR, row))),
        ),
        f"{SYNTHETIC}: one neighbour has a training error of {parts.training_error[one]:.0f} but a test "
        f"error of {parts.test_error[one]:.0f}, and {NEIGHBOURS[best]:.0f} neighbours do best, with "
        f"{parts.test_error[best]:.0f}.",
    )


def _refits(results: Results, settings: Settings) -> Refits[int, Simulated]:
    design = int(settings["patients"]), results.plan.study.seed
    return Refits(design, simulate, design, range(STUDIES), partial(_draw, float(settings["neighbours"])))


KNOWN_TRUTH = View(
    key="known-truth",
    topic=Topic.TEACHING,
    title="Simulated example",
    how_to_read="A lesson on imaginary patients. With many neighbours the fits agree but miss the truth "
    "(bias); with few they are right on average but scatter (variance).",
    panels=as_they_end(_refits),
    controls=lambda results: (
        Slider(
            "neighbours",
            "Neighbours (k)",
            tuple(NEIGHBOURS.tolist()),
            tuple(map("{:.0f}".format, NEIGHBOURS)),
            10.0,
        ),
        Picker("patients", "Patients a study", {size: size for size in ("60", "100", "400")}, "100"),
    ),
    offered=lambda results: bool(results.plan.candidates),
    refits=True,
)
