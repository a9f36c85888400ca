"""The Methods of a run, put together from what each definition says of itself.

They are kept in the run's record, since a later release may define things differently.
"""

from collections.abc import Iterator, Sequence

from foldwise import references
from foldwise.models.learner import INNER_FOLDS
from foldwise.models.regression import SEPARATION
from foldwise.models.unpenalised import PRIOR_SD
from foldwise.prose import Cited, Methods, in_sentence
from foldwise.study import ModelSpec
from foldwise.validation.choice import CLEAR_LEAD, least_inner_loss, rule_for
from foldwise.validation.entries import Entry
from foldwise.validation.folds import Fold
from foldwise.validation.missing_methods import describe_missing
from foldwise.validation.own_methods import own_methods
from foldwise.validation.plan import ENOUGH_PATIENTS, Plan
from foldwise.validation.schemes import WIDENED
from foldwise.validation.splits import SplitRole
from foldwise.wording import counted, listed

MOST_NAMES = 25
STEYERBERG_2004 = (
    "Steyerberg EW, Borsboom GJ, van Houwelingen HC, Eijkemans MJ, Habbema JD. Validation and updating of "
    "predictive logistic regression models: a study on sample size and shrinkage. Stat Med 2004;23:2567–2586."
)


def describe(plan: Plan, folds: Sequence[Fold]) -> Methods:
    ranks_only = all(model.is_marker for model in plan.models)
    return Methods(
        outcome=plan.outcome.methods(plan.cohort.target),
        missing=tuple(describe_missing(plan, folds)),
        models=tuple(
            tuple(_model(plan, model, [fold for fold in folds if fold.model == model.key]))
            for model in plan.measured
        ),
        validation=tuple(_validation(plan)) if plan.candidates else (),
        measures=tuple(each.cited for each in plan.outcome.main if each.ranks_only or not ranks_only),
        intervals=tuple(_intervals(plan)),
        own=tuple(own_methods(plan)),
    )


def _model(plan: Plan, model: Entry, folds: Sequence[Fold]) -> Iterator[Cited]:
    learner, spec = model.learner, model.spec
    if learner is None or spec is None:
        use = "to rank patients only" if model.is_marker else "as given, without refitting"
        yield Cited(f"{model.label}: an existing score or model, used {use}.")
        return
    kind = "" if model.label == learner.label else f"{learner.name}, "
    if spec.how == "intercept" and len(plan.outcome.family.causes(plan.cohort)) > 1:
        yield Cited(
            f"{model.label}: shifted so that the mean risk equalled the observed cumulative incidence."
        )
    else:
        yield Cited(f"{model.label}: {kind}{learner.methods.text}.", learner.methods.references)
    if not learner.published:
        yield Cited("This model is Foldwise's own, and has not been published.")
    fits = [fold for fold in folds if plan.splits[fold.split].role is not SplitRole.LEARNING]
    if separated := [fold for fold in fits if SEPARATION in fold.warnings]:
        final = any(plan.splits[fold.split].role is SplitRole.FINAL for fold in separated)
        yield Cited(
            f"In {len(separated):,} of its {counted(len(fits), 'fit')}, "
            f"{'including' if final else 'but not'} the final one, the likelihood had no maximum "
            "(separation). There it was penalised by a normal prior with a standard deviation of "
            f"{PRIOR_SD:g} on the standardised coefficients."
        )
    yield from _steps(spec, plan.cohort.titles)
    if spec.recalibrate or learner.needs_calibration:
        yield Cited("Its predictions were recalibrated on held-out patients within the training set.")
    if tuning := _tuning(plan, model, folds):
        yield Cited(tuning)


def _names(names: Sequence[str]) -> str:
    return listed(names, most=MOST_NAMES)


def _steps(spec: ModelSpec, titles: dict[str, str]) -> Iterator[Cited]:
    if spec.score and spec.predictors:
        changed = (
            "intercept and slope were"
            if spec.how == "slope"
            else "slope was held at 1, and the intercept was"
        )
        yield Cited(
            f"It updates the published model: its only predictor was the {titles[spec.predictors[0]]}, whose "
            f"{changed} estimated afresh.",
            (STEYERBERG_2004,),
        )
    elif spec.predictors:
        yield Cited(f"It was given only {_names([titles[name] for name in spec.predictors])}.")
    if spec.log:
        yield Cited(f"Logarithms were taken of {_names([titles[name] for name in spec.log])}.")
    if spec.splines:
        splines = _names([f"{titles[name]} ({knots} knots)" for name, knots in spec.splines.items()])
        yield Cited(f"Restricted cubic splines were used for {splines}.", (references.HARRELL_2015,))
    if spec.interactions:
        products = _names([f"{titles[one]} × {titles[other]}" for one, other in spec.interactions])
        yield Cited(f"It included the products {products}.")
    if spec.screen:
        yield Cited(f"Univariate score tests kept the strongest {counted(spec.screen, 'predictor')}.")
    if spec.backward:
        yield Cited("Predictors were removed by backward selection on Akaike's criterion.")


def _tuning(plan: Plan, model: Entry, folds: Sequence[Fold]) -> str:
    assert model.learner and model.spec
    spec, hyperparameter = model.spec, model.learner.hyperparameter
    if hyperparameter is None:
        return ""
    name = in_sentence(hyperparameter.label)
    if spec.fixed is not None:
        return f"Its setting “{name}” was fixed at {spec.fixed:g}."
    final = next((fold.fitted for fold in folds if plan.splits[fold.split].role is SplitRole.FINAL), None)
    if final is None or final.tuning is None:
        return "It could not be fitted to all patients."
    bagged = model.learner.has_bags and not spec.selects
    how = "out of bag" if bagged else f"in inner {INNER_FOLDS}-fold cross-validation"
    rule = "the simplest within one standard error of" if spec.rule == "1se" else "the one with"
    apart = "" if final.tuning.rival_penalty is None else ", for the event and the competing event apart"
    return (
        f"Of {len(final.tuning.grid)} values of “{name}”, {rule} the lowest "
        f"{in_sentence(final.tuning.loss_label)} {how} was chosen{apart}."
    )


def _fewest_scored_folds(plan: Plan) -> int:
    """Among the validation's fits that compare or tune anything."""
    tuned = {model.key for model in plan.candidates if model.learner and model.learner.tuned}
    tasks = (task for task in plan.tasks if task.split.role is not SplitRole.LEARNING)
    scored = [task.scored_folds for task in tasks if task.inner_loss or task.model in tuned]
    return min(filter(None, scored), default=INNER_FOLDS)


def _validation(plan: Plan) -> Iterator[Cited]:
    scheme = plan.scheme
    if not plan.design.splits:
        yield Cited("There was no internal validation.")
    else:
        yield Cited(
            f"Performance in new patients was estimated by {plan.design.description}.", scheme.references
        )
        yield Cited(
            "Every model was given the same splits. Imputation, scaling, and any selection, tuning or "
            "recalibration were repeated from the start within each training set.",
            (references.VARMA_2006,),
        )
        if (scored := _fewest_scored_folds(plan)) < INNER_FOLDS:
            yield Cited(
                f"There, tuning and the choice of model used only as many of the {INNER_FOLDS} inner folds "
                f"as held about {ENOUGH_PATIENTS:,} patients or more (at least {scored}). The final models "
                "used all."
            )
        yield from scheme.methods
    if len(plan.candidates) > 1:
        yield from _choice(plan)
    yield Cited("Each final model was then fitted to all development patients.")
    if plan.external is not None:
        yield Cited("The final models were applied unchanged to the external patients.")


def _choice(plan: Plan) -> Iterator[Cited]:
    if not plan.design.splits:
        yield Cited(
            f"The models' losses were compared on held-out patients ({INNER_FOLDS}-fold or out of bag)."
        )
    elif not plan.has_selection_set:
        yield Cited(
            "Because the best of several scores is optimistic, the choice of model was validated too: "
            "“Best of these” chose a model within each training set, by its loss on patients held out inside "
            f"that set ({INNER_FOLDS}-fold or out of bag)."
        )
    if rule_for(plan) is least_inner_loss:
        yield Cited("The model with the lowest loss was chosen.")
        return
    learners = [model.learner for model in plan.candidates if model.learner]
    first = next((f"The {each.name}" for each in learners if each.preferred), None)
    rival = "another model" if first else "a model without an equation"
    yield Cited(
        f"{first or 'The equation with the lowest loss, if there was one,'} was chosen unless {rival} had a "
        f"loss that was lower by more than {CLEAR_LEAD:g} standard errors of the paired difference."
    )


def _intervals(plan: Plan) -> Iterator[Cited]:
    yield Cited(
        "The 95% confidence intervals come from each patient's influence on the measure (the delta method), "
        "as in DeLong's method for an AUC.",
        (references.DELONG_1988,),
    )
    if adjustments := plan.scheme.adjustments:
        yield from adjustments
        yield Cited("These adjustments are Foldwise's own, set by simulation, and not a published method.")
    if len(plan.contenders) > 1 and (plan.design.splits or plan.external is not None or not plan.candidates):
        resampled = WIDENED in adjustments
        widened = ", and widened by how much it varied between training sets" if resampled else ""
        yield Cited(
            f"Each difference between two models was paired by patient{widened}. It was called clear only if "
            "its 95% interval excluded zero, without adjustment for the number of models."
        )
