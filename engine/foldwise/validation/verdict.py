"""The answer in plain words, about the model that is handed over. It claims only what the data support."""

import math
from dataclasses import replace

from foldwise.measures.intervals import ALPHA, estimate
from foldwise.measures.measure import Estimate, p_phrase
from foldwise.validation.aspects import SLOPE, aspects, centres_off, in_order_but_off, recalibration_needed
from foldwise.validation.association import association_p
from foldwise.validation.choice import Why, why_chosen
from foldwise.validation.entries import Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED
from foldwise.validation.notices import on_fits
from foldwise.validation.record import Finding, Verdict
from foldwise.validation.reliance import carriers
from foldwise.validation.results import Results
from foldwise.validation.rivals import better_rivals, comparisons, turned_round, winner
from foldwise.wording import listed

ASSOCIATION_LEVEL = 0.03  # under 5%, since the interval alone now and then rejects chance wrongly too
WORTH_HAVING = 0.05  # above chance: an interval that ends below it rules out a useful model
WIDE = 0.2  # of the leading measure's interval
PREDICTIVE = (Finding.BEATS_CHANCE, Finding.ASSOCIATED)  # which a leak could be the cause of
CORRECTED = "Its figures discount any luck in being picked."
REASONS = {
    Why.LOWEST_LOSS: "It was chosen for having the least error of the {count} models{where}.",
    Why.PREFERRED_KEPT: "It is the usual first choice, and no other model did clearly better{where}.",
    Why.PREFERRED_BEATEN: "It did clearly better than the usual first choice{where}.",
    Why.EQUATION_KEPT: "It was chosen for its equation, as no model without one did clearly better{where}.",
    Why.BLACK_BOX_AHEAD: "It has no equation, but did clearly better than the preferred equation{where}.",
}
AFRESH = "This model was judged afresh, by today's methods, because the saved study holds no verdict."


def verdict(results: Results) -> Verdict:
    if results.record and (kept := results.record.verdict_for(results.picked)):
        return kept
    found = _judge(results)
    return replace(found, cautions=(AFRESH, *found.cautions)) if results.revised else found


def _judge(results: Results) -> Verdict:
    model, lead = results.lineup[0], results.plan.outcome.lead
    if results.headline == APPARENT.key:
        return Verdict(
            headline=f"{model.label} has not been validated.",
            why=_why(results),
            cautions=(
                "The figures come from the patients it was fitted to, and are too optimistic to report.",
                *(
                    f"{score.label} is not measured. Choose a validation to compare it fairly."
                    for score in results.plan.contenders
                    if score not in results.plan.measured
                ),
            ),
        )
    found = results.estimate(model.key, results.headline, lead)
    if found.value is None:
        return Verdict(headline=f"{model.label} could not be validated.", cautions=(found.note,))
    finding, headline = _against_chance(results, model, found)
    beats_chance = finding is Finding.BEATS_CHANCE
    lines = aspects(results, model, beats_chance)
    fails_outside = beats_chance and _fails_outside(results, model)
    if fails_outside:
        but = "is far off" if in_order_but_off(results, model, EXTERNAL.key) else "not clearly"
        headline = f"{model.label} beats chance here, but {but} in the external file."
    faulty = any(line.tone == "warning" for line in lines) or bool(better_rivals(results))
    return Verdict(
        headline=headline,
        why=_why(results),
        aspects=lines,
        comparisons=comparisons(results),
        cautions=tuple(filter(None, _cautions(results, model, finding, fails_outside))),
        finding=finding,
        tone="warning" if fails_outside or not beats_chance else "neutral" if faulty else "good",
        winner=winner(results),
        relies_on=_relies_on(results) if finding in PREDICTIVE and not model.score else {},
    )


def _relies_on(results: Results) -> dict[str, str]:
    final = results.handed_over
    if final is None or final.spec.score:  # an update has only the published model to rely on
        return {}
    return {each.name: each.title for each in carriers(final.fitted, results.plan.cohort)}


def _why(results: Results) -> str:
    count, lead = len(results.plan.candidates), results.plan.outcome.lead
    if not count and len(results.lineup) > 1:
        return f"It has the highest {lead.label} of the {len(results.lineup)} scores."
    if count < 2 or results.chosen is None:
        return ""
    if results.picked:
        return f"It was picked by hand, in place of {results.chosen.label}."
    where = " on the validation set" if results.plan.has_selection_set else ""
    # A run of an earlier release followed that release's rule.
    why = None if results.revised else why_chosen(results.plan, results.folds)
    if not where and why in (None, Why.LOWEST_LOSS):  # the table's own figures may rank them otherwise
        where = " in a separate cross-validation"
    reason = REASONS[why or Why.LOWEST_LOSS].format(count=count, where=where)
    return reason if results.headline == APPARENT.key else f"{reason} {CORRECTED}"


def _against_chance(results: Results, model: Entry, found: Estimate) -> tuple[Finding, str]:
    """One test of one model, so that ticking more models costs no power."""
    chance = results.plan.outcome.lead.chance
    assert chance is not None
    if found.lower is not None and found.lower > chance and _survives_choice_of_score(results, model):
        return Finding.BEATS_CHANCE, f"{model.label} predicts better than chance."
    if results.falls_with_risk(model, results.headline):
        outcome = "a higher risk" if results.plan.outcome.has_event else "higher levels"
        return Finding.REVERSED, f"{model.label} runs the other way: lower values go with {outcome}."
    if in_order_but_off(results, model, results.headline):
        return Finding.ASSOCIATED, (
            f"{model.label} goes with the outcome, but is too far off to clearly beat a plain average."
        )
    across_centres = results.columns[results.headline].across_centres
    if found.lower is None and across_centres and _lower_limit(results, model, ALPHA) > chance:
        return Finding.BEATS_CHANCE, f"{model.label} predicts better than chance in these centres."
    useless = found.upper is not None and found.upper < chance + WORTH_HAVING
    weak = found.upper is not None and found.upper < chance + 2 * WORTH_HAVING  # more patients would not help
    too_few = f"too few {'centres or patients' if across_centres else 'patients'} to tell"
    if not model.score and results.headline == VALIDATED and (p := _association(results)) < ASSOCIATION_LEVEL:
        but = (
            f"{model.label} makes little of them"
            if weak
            else f"there are {too_few} how well {model.label} will do"
        )
        return Finding.ASSOCIATED, f"The predictors do better than chance ({p_phrase(p)}), but {but}."
    if useless:
        return Finding.USELESS, f"{model.label} does little or no better than chance."
    if weak:
        return Finding.UNCLEAR, f"{model.label} is not clearly better than chance, and is weak at best."
    return Finding.UNCLEAR, f"There are {too_few} whether {model.label} beats chance."


def _survives_choice_of_score(results: Results, model: Entry) -> bool:
    """The highest of several scores is chosen outside any validation, so Bonferroni's rule applies."""
    if not model.score or len(results.lineup) == 1:
        return True
    return _lower_limit(results, model, ALPHA / len(results.lineup)) > (results.plan.outcome.lead.chance or 0)


def _lower_limit(results: Results, model: Entry, alpha: float) -> float:
    """For patients like these, leaving aside how other centres may differ."""
    lead = results.plan.outcome.lead
    assessed = replace(results.assess(model.key, results.headline, lead), without_centre=None)
    lower = estimate(lead, assessed, alpha).lower
    return -math.inf if lower is None else lower


def _association(results: Results) -> float:
    if "association" not in results.cache.tests:
        results.cache.tests["association"] = association_p(results.plan)
    return results.cache.tests["association"]


def _fails_outside(results: Results, model: Entry) -> bool:
    if EXTERNAL.key not in results.columns:
        return False
    lead = results.plan.outcome.lead
    lower = results.estimate(model.key, EXTERNAL.key, lead).lower
    return lower is not None and lower <= (lead.chance or 0)


def _cautions(results: Results, model: Entry, finding: Finding, fails_outside: bool) -> list[str]:
    """The gravest first."""
    plan, lead, cautions = results.plan, results.plan.outcome.lead, []
    usable, found = finding is Finding.BEATS_CHANCE, results.estimate(model.key, results.headline, lead)
    failed_in = EXTERNAL.key if fails_outside else results.headline
    if finding is Finding.REVERSED:
        turned = turned_round(results, model, results.headline)
        cautions.append(f"Its high values are no warning. Turned round, it gives {lead.label} {turned}.")
    elif (fails_outside or not usable) and in_order_but_off(results, model, failed_in):
        cautions.append(recalibration_needed(results, model))
    elif not usable:
        cautions.append("Do not use it for patients on this evidence.")
    elif fails_outside:
        cautions.append("Do not use it for patients like those in the external file on this evidence.")
    elif not model.is_marker:
        cautions.append(recalibration_needed(results, model))
    if better := better_rivals(results):
        cautions.append(f"It is outdone by {listed(better)}.")
    if model.score and len(results.lineup) > 1:
        cautions.append("The highest of several scores is flattered, and so is its interval.")
    if results.picked:
        cautions.append("A model that is picked after seeing these figures is flattered by them.")
    if final := results.handed_over:
        cautions += [notice.text for notice in on_fits(results.evidence[final.key])]
    for score in (each for each in results.lineup if each.score and not each.is_marker):
        measure, neutral = (lead, lead.chance or 0) if lead.ranks_only else (plan.outcome.measure(SLOPE), 0)
        upper = results.estimate(score.key, results.headline, measure).upper
        if upper is not None and upper < neutral:
            cautions.append(f"{score.label} does worse than guessing: its scale may run the other way.")
    cautions.append(centres_off(results, model))
    if not usable:
        return cautions
    if found.lower is None or found.upper is None:
        cautions.append(found.note)
    elif found.upper - found.lower > WIDE:
        cautions.append(f"With so few patients or events, its {lead.label} is only roughly known.")
    if not model.score and plan.external is None and not results.columns[VALIDATED].across_centres:
        cautions.append("It has not been tested on patients from elsewhere, where it may do less well.")
    return cautions
