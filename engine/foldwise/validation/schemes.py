"""The ways to validate: how each divides the patients, and how its folds are combined."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from foldwise.cohort import Cohort
from foldwise.errors import InputError
from foldwise.exhibits import Figure
from foldwise.outcomes.outcome import Outcome
from foldwise.study import Validation
from foldwise.validation import bootstrap, designs, estimators
from foldwise.validation.diagrams import diagram
from foldwise.validation.estimators import Estimator
from foldwise.validation.splits import Design

MOST_FOR_LEAVE_ONE_OUT = 5_000
MOST_CENTRES = 500
CENTRES_TO_RECOMMEND = 5
EVENTS_PER_CENTRE = 100


@dataclass(frozen=True, eq=False)
class Scheme:
    key: str
    label: str
    when: str
    diagram: Figure
    design: Callable[[Cohort, Outcome, Validation, np.random.Generator], Design]
    estimators: tuple[Estimator, ...]  # the first is the headline
    settings: tuple[str, ...] = ()  # the fields of Validation that it reads
    unavailable: Callable[[Cohort], str] = lambda cohort: ""  # the reason, if it cannot be used


def _too_many_patients(cohort: Cohort) -> str:
    if cohort.patients <= MOST_FOR_LEAVE_ONE_OUT:
        return ""
    return (
        f"Leave-one-out is limited to {MOST_FOR_LEAVE_ONE_OUT:,} patients, and there are "
        f"{cohort.patients:,}. "
        "Cross-validation gives the same answer far sooner."
    )


def _no_centres(cohort: Cohort) -> str:
    if cohort.centre is None:
        return (
            "Leaving out one centre at a time needs a centre column. "
            "Choose one on the Data tab, or with --centre."
        )
    centres = len(np.unique(cohort.centre))
    if 2 <= centres <= MOST_CENTRES:
        return ""
    return f"Leaving out one centre at a time needs 2 to {MOST_CENTRES} centres, and there are {centres:,}."


def _no_dates(cohort: Cohort) -> str:
    needs = "Temporal validation needs a date column. Choose one on the Data tab, or with --date."
    return needs if cohort.date is None else ""


_BOOTSTRAP = Scheme(
    "bootstrap",
    "Bootstrap, corrected for optimism",
    "For a regression model with predictors fixed in advance, where reviewers expect Harrell's method.",
    diagram("f2tftf2t2f", "tff22tft2f", "2tf2fft2tf", "ft2tf2f2ft"),
    designs.bootstrap,
    (bootstrap.headline(bootstrap.OPTIMISM), *bootstrap.TEXTBOOK),
    ("resamples",),
)
SCHEMES = {
    scheme.key: scheme
    for scheme in (
        Scheme(
            "cv",
            "Cross-validation",
            "Right for most studies. Every patient is predicted by models that never saw them, "
            "and all tuning is nested inside the folds.",
            diagram("ttffffffff", "ffttffffff", "ffffttffff", "ffffffttff", "fffffffftt"),
            designs.cross_validation,
            (estimators.CROSS_VALIDATED, estimators.POOLED),
            ("folds", "repeats"),
        ),
        Scheme(
            "loo",
            "Leave one out",
            "For very small studies, where every patient is needed for fitting. It is slow.",
            diagram(*("f" * k + "t" + "f" * (19 - k) for k in range(5))),
            designs.leave_one_out,
            (estimators.LEFT_OUT, estimators.POOLED),
            unavailable=_too_many_patients,
        ),
        Scheme(
            "split",
            "Training, validation and test sets",
            "For very large studies only: it wastes patients, and the result depends on the luck of the "
            "split.",
            diagram("ffffffvv  ", "fffffffftt"),
            designs.three_way_split,
            (estimators.TEST_SET, estimators.SELECTION_SET),
        ),
        _BOOTSTRAP,
        replace(
            _BOOTSTRAP,
            key="632",
            label="Bootstrap .632",
            when="Blends the apparent figure with that of the patients left out of each resample.",
            estimators=(bootstrap.headline(bootstrap.E632), *bootstrap.TEXTBOOK),
        ),
        replace(
            _BOOTSTRAP,
            key="632plus",
            label="Bootstrap .632+",
            when="Like .632, but trusts the apparent figure less the more a model overfits.",
            estimators=(bootstrap.headline(bootstrap.E632_PLUS), *bootstrap.TEXTBOOK),
        ),
        Scheme(
            "groups",
            "Leave one centre out",
            "For several hospitals or countries: shows how a model does in a centre that it has never seen.",
            diagram("ttt ff ffff ff", "fff tt ffff ff", "fff ff tttt ff", "fff ff ffff tt"),
            designs.leave_centre_out,
            (estimators.ACROSS_CENTRES, estimators.POOLED),
            unavailable=_no_centres,
        ),
        Scheme(
            "temporal",
            "Earlier against later patients",
            "For data gathered over years: fits to the earlier patients and tests on the later ones.",
            diagram("fffffffttt"),
            designs.temporal,
            (estimators.LATER_PATIENTS,),
            unavailable=_no_dates,
        ),
        Scheme(
            "apparent",
            "No validation",
            "Scores each model on the patients it was fitted to, which is too optimistic. "
            "Of use only beside an external file.",
            diagram("bbbbbbbbbb"),
            designs.no_validation,
            (),
        ),
    )
}

# Existing scores alone: nothing is fitted, so every patient is a new patient.
SCORES_ONLY = replace(
    SCHEMES["apparent"], key="scores", label="Existing scores", estimators=(estimators.AS_GIVEN,)
)


def scheme_for(key: str, cohort: Cohort) -> Scheme:
    if key not in SCHEMES:
        raise InputError(f"There is no validation called '{key}'. Choose from {', '.join(SCHEMES)}.")
    if reason := SCHEMES[key].unavailable(cohort):
        raise InputError(reason)
    return SCHEMES[key]


def recommend(cohort: Cohort, outcome: Outcome) -> tuple[str, str]:
    """The key of the scheme that suits these data, and why."""
    if cohort.centre is not None and not _no_centres(cohort):
        centres = len(np.unique(cohort.centre))
        if centres >= CENTRES_TO_RECOMMEND and outcome.scarcest(cohort) >= EVENTS_PER_CENTRE * centres:
            return (
                "groups",
                f"With {centres} sizeable centres you can test each model in centres it never saw.",
            )
    return "cv", f"It uses all {cohort.patients:,} patients both to fit and to test, and suits every model."
