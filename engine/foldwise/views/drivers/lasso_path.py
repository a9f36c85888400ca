"""The coefficients along the penalty, to explore. Nothing here feeds back into the validated figures."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort
from foldwise.exhibits import (
    Axis,
    Cell,
    Control,
    Figure,
    Ink,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Settings,
    Slider,
    Tabulation,
    Topic,
)
from foldwise.measures.measure import DASH, number
from foldwise.measures.score import Undefined
from foldwise.models.fitting import fit_path
from foldwise.models.terms import Term
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.views.choosing import model_picker
from foldwise.views.drivers.selection import MOST_LISTED, Kept, has_folds, kept_across_folds
from foldwise.views.overfitting.complexity import complexity_axis
from foldwise.views.predicted import brief
from foldwise.views.refitting import Refits, as_they_end
from foldwise.views.view import View
from foldwise.wording import counted

SPARSE = ("lasso", "elastic-net")
AROUND_FIXED = 1.25 ** np.arange(15.0, -16, -1)
MOST_COLOURED, MOST_LINES = 6, 60


@dataclass(frozen=True, eq=False)
class Coefficients:
    terms: tuple[Term, ...]  # those that ever enter, in that order
    values: Floats  # by penalty, output and term

    def staying(self, step: int, titles: dict[str, str]) -> dict[str, float]:
        """The largest coefficient of each predictor that has any, by its title."""
        largest: dict[str, float] = {}
        for term, values in zip(self.terms, self.values[step].T):
            for name in map(titles.__getitem__, term.predictors) if values.any() else ():
                largest[name] = max(largest.get(name, 0.0), *values.tolist(), key=abs)
        return largest


def _sparse(results: Results) -> list[Final]:
    return [model for model in results.finals.values() if model.learner.key in SPARSE]


def _penalties(model: Final) -> tuple[Floats, float]:
    """The grid, and the final model's place on it."""
    if tuning := model.fitted.tuning:
        return tuning.grid, tuning.value
    assert model.spec.fixed is not None
    return model.spec.fixed * AROUND_FIXED, model.spec.fixed


def _fit(job: tuple[Cohort, ModelSpec, Floats], seed: int) -> Coefficients:
    cohort, spec, grid = job
    learner = OUTCOMES[cohort.target.kind].learners[spec.learner]
    path = fit_path(learner, replace(spec, recalibrate=False), cohort, seed, grid)
    beta, terms = path.coefficients(standardised=True), path.terms
    assert beta is not None
    size = np.abs(beta[..., 1:]).max(axis=1)
    order = np.lexsort((-size[-1], (size > 0).argmax(axis=0)))
    order = order[size.any(axis=0)[order]]
    return Coefficients(tuple(terms[j] for j in order), beta[..., 1 + order])


def _figure(model: Final, path: Coefficients, step: int) -> Figure:
    (grid, chosen), marks = _penalties(model), list[Mark]()
    drawn = path.values[..., :MOST_LINES]
    for j in reversed(range(drawn.shape[2])):
        ink = Ink(j, line="solid") if j < MOST_COLOURED else Ink(faint=True)
        marks += [Line(grid, values, ink) for values in drawn[..., j].T]
        staying = drawn[step, :, j][drawn[step, :, j] != 0]
        marks.append(Points(np.full(len(staying), grid[step]), staying, ink, small=j >= MOST_COLOURED))
    legend = [Line(grid[:0], grid[:0], Ink(j, line="solid"), term.name) for j, term in enumerate(path.terms)]
    marks += [*legend[:MOST_COLOURED], Rule(x=chosen, label="Final model")]
    if grid[step] != chosen:
        marks.append(Rule(x=grid[step], label="Slider", ink=Ink(line="solid")))
    caption = (
        f"Coefficients of {model.label} for one standard deviation of each term, fitted to all patients, "
        "against the penalty. The first terms to enter are coloured."
    )
    if drawn.shape[1] > 1:
        caption += " A term has a line for each class or cause."
    if len(path.terms) > MOST_LINES:
        caption += f" Only the first {MOST_LINES} of {len(path.terms):,} are drawn."
    axis, title = complexity_axis("Penalty", grid), f"Coefficient path: {model.label}"
    return Figure(
        key="lasso-path",
        title=title,
        x=axis,
        y=Axis("Standardised coefficient"),
        marks=tuple(marks),
        caption=caption,
    )


def _table(
    path: Coefficients, staying: dict[str, float], penalty: float, kept: Kept | str, titles: dict[str, str]
) -> Tabulation:
    """`kept` may be the reason why that is not known."""
    shares = kept.shares if isinstance(kept, Kept) else {}
    entering = dict.fromkeys([*(titles[name] for term in path.terms for name in term.predictors), *shares])
    # The order does not depend on the slider, so that rows hold still as it moves.
    names = sorted(entering, key=lambda name: -shares.get(name, 0))

    def row(name: str) -> tuple[str | Cell, ...]:
        value, share = staying.get(name), shares.get(name, 0.0)
        coefficient = Cell("dropped", tone="muted") if value is None else Cell(number(value), value)
        return (
            name,
            coefficient,
            Cell(f"{share:.0%}", share) if isinstance(kept, Kept) else Cell(DASH, hint=kept),
        )

    rows = [row(name) for place, name in enumerate(names) if place < MOST_LISTED or name in staying]
    return Tabulation(
        "lasso-kept",
        f"Predictors at a penalty of {brief(penalty)}",
        ("Predictor", "Coefficient", Cell("Kept in folds", hint="Each fold chose its own penalty.")),
        tuple(rows),
        (
            "A predictor with several coefficients shows its largest. Those not listed are dropped here.",
            "Folds share most of their training patients, so a new study would agree less than they do.",
        ),
    )


def _kept(results: Results, model: Final) -> Kept | str:
    try:
        return kept_across_folds(results, model) if has_folds(results) else "This validation has no folds."
    except Undefined as reason:
        return str(reason)


def _draw(results: Results, model: Final, penalty: float, done: dict[int, Coefficients]) -> Panel:
    (path,), (grid, chosen), kept = done.values(), _penalties(model), _kept(results, model)
    step = int(np.abs(np.log(grid / penalty)).argmin())
    staying = path.staying(step, results.plan.cohort.titles)
    finding = f"{model.label} keeps {len(model.fitted.kept):,} of "
    finding += f"{counted(len(model.fitted.recipe.predictors), 'predictor')}"
    finding += "." if grid[step] == chosen else f"; this penalty would keep {len(staying):,}."
    return Panel(
        (_figure(model, path, step), _table(path, staying, grid[step], kept, results.plan.cohort.titles)),
        f"{finding} {kept.sentence}" if isinstance(kept, Kept) else finding,
    )


def _refits(results: Results, settings: Settings) -> Refits[int, Coefficients]:
    model, plan = results.final(str(settings["model"])), results.plan
    draw = partial(_draw, results, model, float(settings["penalty"]))
    return Refits(model.key, _fit, (plan.cohort, model.spec, _penalties(model)[0]), [plan.study.seed], draw)


def _controls(results: Results) -> tuple[Control, ...]:
    models = _sparse(results)
    values = tuple(sorted({float(value) for model in models for value in _penalties(model)[0]}, reverse=True))
    slider = Slider("penalty", "Penalty", values, tuple(map(brief, values)), _penalties(models[0])[1])
    return model_picker(models), slider


LASSO_PATH = View(
    key="lasso-path",
    topic=Topic.DRIVERS,
    title="Lasso path",
    how_to_read="As the penalty eases, predictors enter one by one. The slider only explores: it changes "
    "neither the final model nor any validated figure.",
    panels=as_they_end(_refits),
    controls=_controls,
    offered=lambda results: bool(_sparse(results)),
)
