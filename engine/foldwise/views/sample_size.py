"""Whether there are enough patients for these predictors, by Riley's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.cohort import Cohort
from foldwise.errors import InputError
from foldwise.exhibits import Cell, Control, Panel, Passage, Section, Settings, Slider, Tabulation, Topic
from foldwise.measures.measure import count_cell
from foldwise.names import folded
from foldwise.outcomes import OUTCOMES
from foldwise.outcomes.riley import Criterion
from foldwise.prose import Cited
from foldwise.study import ModelSpec
from foldwise.validation.entries import BASELINE
from foldwise.validation.plan import Plan
from foldwise.validation.results import Results
from foldwise.views.view import View, at_once, in_supplement
from foldwise.wording import counted

CAUTIOUS_SHARE = 0.15  # of the largest possible R², for want of an earlier study
LEAST_R2 = 0.0001


@dataclass(frozen=True, kw_only=True)
class Advice:
    patients: int
    parameters: int  # of the largest model
    r2_label: str
    r2: float
    max_r2: float
    criteria: tuple[Criterion, ...]
    left_out: str
    references: tuple[str, ...]

    @property
    def needed(self) -> int:
        return max(criterion.patients for criterion in self.criteria if criterion.counted)

    @property
    def enough(self) -> bool:
        return self.patients >= self.needed

    @property
    def sentence(self) -> str:
        model = f"A regression with {counted(self.parameters, 'parameter')}"
        needs = f"{model} needs about {self.needed:,} patients"
        if self.enough:
            return f"{needs}, and you have {self.patients:,}: enough."
        return f"{needs}, and you have {self.patients:,}: prefer fewer predictors or a penalised model."

    @property
    def table(self) -> Tabulation:
        rows = [
            (
                c.aim if c.counted else f"{c.aim} (not counted)",
                count_cell(c.patients),
                "Yes" if self.patients >= c.patients else Cell("No", tone="strong"),
            )
            for c in self.criteria
        ]
        return Tabulation(
            "sample-size",
            "Sample size by Riley's criteria",
            ("Aim", "Patients needed", f"Met by {self.patients:,}"),
            tuple(rows),
            (
                f"For {self.parameters:,} candidate parameters, counting each indicator, spline term and "
                f"interaction, and an anticipated {self.r2_label} of {self.r2:.3f} (the most possible is "
                f"{self.max_r2:.3f}). Forests, boosting and neighbours need more patients than a regression.",
                *filter(None, [self.left_out]),
            ),
        )


def parameters(cohort: Cohort, spec: ModelSpec) -> int:
    """The candidates, before any screening, selection or penalty: choosing among them uses data too."""
    if spec.score:
        return 1
    straight = {
        folded(predictor.name): len(np.unique(column[~np.isnan(column)])[1:]) if predictor.levels else 1
        for predictor, column in zip(cohort.predictors, cohort.x.T)
    }
    if spec.predictors is not None:
        straight = {name: straight.get(name, 0) for name in map(folded, spec.predictors)}
    bends = sum(knots - 2 for name, knots in spec.splines.items() if folded(name) in straight)
    pairs = {tuple(sorted(map(folded, pair))) for pair in spec.interactions}
    return sum(straight.values()) + bends + sum(straight.get(a, 0) * straight.get(b, 0) for a, b in pairs)


def advice(
    cohort: Cohort, specs: Sequence[ModelSpec] | None, anticipated_r2: float | None = None
) -> Advice | None:
    """For the largest of `specs`; None stands for the default models. Raises InputError for an impossible R².

    There is no advice for an outcome without a method, or if nothing is to be fitted.
    """
    method = OUTCOMES[cohort.target.kind].sample_size
    fitted = [ModelSpec("")] if specs is None else [spec for spec in specs if spec.learner != BASELINE]
    count = max((parameters(cohort, spec) for spec in fitted), default=0)
    if method is None or not count or not (max_r2 := method.max_r2(cohort)):
        return None
    if anticipated_r2 is not None and not LEAST_R2 <= anticipated_r2 < max_r2:
        raise InputError(
            f"The anticipated {method.r2_label} cannot be {anticipated_r2:g} for this outcome. "
            f"Give a value of at least {LEAST_R2:g} and below {max_r2:.3f}."
        )
    r2 = CAUTIOUS_SHARE * max_r2 if anticipated_r2 is None else anticipated_r2
    return Advice(
        patients=cohort.patients,
        parameters=count,
        r2_label=method.r2_label,
        r2=r2,
        max_r2=max_r2,
        criteria=method.criteria(cohort, count, r2),
        left_out=method.left_out(cohort, count),
        references=method.references,
    )


def advice_for(plan: Plan, r2: float | None = None) -> Advice | None:
    """At `r2`, or else at the study's own, unless that is impossible for these patients."""
    specs = [model.spec for model in plan.candidates if model.spec]
    try:
        return advice(plan.cohort, specs, r2 or plan.study.anticipated_r2)
    except InputError:
        return advice(plan.cohort, specs)


def _draw(results: Results, settings: Settings) -> Panel:
    found = advice_for(results.plan, float(settings["r2"]))
    assert found is not None
    return Panel((found.table,), found.sentence, passage=_passage(found))


def _passage(found: Advice) -> Passage:
    basis = (
        f"We took the {found.r2_label} to be {found.r2:.3f}, which is {found.r2 / found.max_r2:.0%} of the "
        f"largest possible, and {counted(found.parameters, 'candidate parameter')}, as in an ordinary "
        f"regression; a more flexible model may need more patients. {found.left_out}"
    )
    methods = (
        Cited("The sample size was assessed by the criteria of Riley and colleagues.", found.references),
        Cited(basis.strip()),
    )
    met = "met" if found.enough else "fell short of"
    result = (
        f"The {found.patients:,} patients {met} the {found.needed:,} that the criteria for sample size "
        "require."
    )
    too_small = (
        f"The sample of {found.patients:,} patients was smaller than the {found.needed:,} that Riley's "
        "criteria require, so the models may be overfitted and their predictions unstable."
    )
    return Passage(Section.SAMPLE_SIZE, methods, (result,), () if found.enough else (too_small,))


def _controls(results: Results) -> tuple[Control, ...]:
    found = advice_for(results.plan)
    assert found is not None
    values = tuple(sorted({found.r2, *(percent / 100 * found.max_r2 for percent in range(1, 96))}))
    labels = tuple(f"{value:.3f}" for value in values)
    return (Slider("r2", f"Anticipated {found.r2_label}", values, labels, found.r2),)


SAMPLE_SIZE = View(
    key="sample-size",
    topic=Topic.OVERFITTING,
    title="Sample size",
    how_to_read="Take the anticipated R² from an earlier study, never from this one. Without one, 15% of the "
    "largest possible value is a cautious guess.",
    panels=at_once(_draw),
    controls=_controls,
    offered=lambda results: advice_for(results.plan) is not None,
    place=in_supplement,
)
