"""The answer in plain words. It claims only what an interval supports."""

from dataclasses import replace
from math import comb
from typing import Literal

import numpy as np

from foldwise.measures.intervals import ALPHA, estimate
from foldwise.measures.measure import Estimate, Measure
from foldwise.measures.picture import slope_fault
from foldwise.validation.entries import BEST, Entry
from foldwise.validation.estimators import ACROSS_CENTRES, APPARENT, EXTERNAL, SELECTION_SET, VALIDATED
from foldwise.validation.record import Verdict
from foldwise.validation.results import Results
from foldwise.wording import listed

SLOPE = "calibration_slope"
CENTRES_OFF_BY_CHANCE = 0.15
PROMISING = 0.1  # above chance: an estimate that, though not proven, is no reason to give up


def verdict(results: Results) -> Verdict:
    if results.record and results.record.verdict:
        return results.record.verdict
    column, lead = results.headline, results.plan.outcome.lead
    if column == APPARENT.key:
        return Verdict(
            "These models have not been validated.",
            ("The figures come from the patients they were fitted to, and are too optimistic to report.",),
            "warning",
        )
    values = {model: results.estimate(model.key, column, lead) for model in results.plan.contenders}
    scored = {model: found.value for model, found in values.items() if found.value is not None}
    if not scored:
        return Verdict("No model could be validated.", (next(iter(values.values())).note,), "warning")
    if not any(_beats_chance(results, model, len(scored)) for model in scored):
        return _no_better_than_chance(results, scored)
    top = max(scored, key=scored.__getitem__)
    behind = [model for model in scored if _clearly_better(results, top, model, comb(len(scored), 2))]
    level = [model for model in scored if model not in behind]
    simple_first = sorted(level, key=lambda model: _complexity(results, model))
    suggested = next(model for model in simple_first if model is top or _beats_chance(results, model, 1))
    sentences = _expectation(results, suggested)
    if len(scored) == 1 and SELECTION_SET.key in results.columns and len(results.plan.candidates) > 1:
        headline = f"{top.label} did best on the validation set, and beats chance on the test set."
    elif len(scored) == 1:
        headline = f"{top.label} predicts better than chance."
    elif len(level) == 1:
        headline = f"{top.label} has clearly the highest {lead.label}."
    else:
        headline = f"{_named(level, everyone=len(level) == len(values))} cannot be told apart."
        if behind:
            does = "does" if len(behind) == 1 else "do"
            sentences.append(f"{_named(behind)} {does} clearly worse than {top.label}.")
        own = lead.text(values[suggested])
        sentences.append(f"With no clear winner, the simplest is a fair choice: {suggested.label}, at {own}.")
    if len(level) == 1 and top.score and len(results.plan.candidates) > 1:
        sentences.insert(0, f"{top.label} gives {lead.label} {lead.text(values[top])}.")
    cautions = _cautions(results, suggested)
    tone: Literal["good", "neutral", "warning"] = "neutral" if cautions else "good"
    if _fails_outside(results, suggested):
        headline, tone = (
            f"{suggested.label} beats chance here, but not clearly in the external file.",
            "warning",
        )
    winner = top.key if len(level) == 1 and len(scored) > 1 else None
    return Verdict(headline, (*sentences, *cautions), tone, winner, suggested.key)


def _fails_outside(results: Results, model: Entry) -> bool:
    if EXTERNAL.key not in results.columns:
        return False
    lead = results.plan.outcome.lead
    lower = results.estimate(model.key, EXTERNAL.key, lead).lower
    return lower is not None and lower <= (lead.chance or 0)


def _named(models: list[Entry], everyone: bool = False) -> str:
    fitted = [model.label for model in models if not model.score]
    if everyone and len(fitted) > 2:
        fitted = [f"These {len(fitted)} models"]
    return listed([*fitted, *(model.label for model in models if model.score)])


def _complexity(results: Results, model: Entry) -> tuple[int, ...]:
    """Existing scores, then equations before black boxes, then by number of terms, then as offered."""
    if model.spec is None or model.learner is None:
        return (-1,)
    spec, opaque = model.spec, model.learner.memorises or model.learner.needs_calibration
    terms = (
        len(spec.predictors or results.plan.cohort.predictors) + len(spec.splines) + len(spec.interactions)
    )
    return opaque, terms, list(results.plan.outcome.learners).index(spec.learner)


def _no_better_than_chance(results: Results, scored: dict[Entry, float]) -> Verdict:
    lead, first = results.plan.outcome.lead, next(iter(scored))
    sentences = [*_expectation(results, first, gloss=False), f"Guessing scores {lead.chance:g}."]
    for model in scored:
        upper = results.estimate(model.key, results.headline, lead).upper
        if model.score and upper is not None and lead.chance is not None and upper < lead.chance:
            sentences.append(f"{model.label} does worse than guessing: its scale may run the other way.")
    promising = max(scored.values()) > (lead.chance or 0) + PROMISING
    if any(_beats_chance(results, model, 1) for model in scored):
        promising = True
        sentences.append(
            f"An interval that just excludes it is not enough when {len(scored)} models were tried."
        )
    elif promising:
        sentences.append("There are too few patients or events to rule chance out.")
    clearly = "clearly " if promising else ""
    headline = (
        f"No model {clearly}beats chance."
        if len(scored) > 1
        else f"{first.label} does not {clearly}beat chance."
    )
    return Verdict(headline, tuple(sentences), "warning")


def _beats_chance(results: Results, model: Entry, comparisons: int) -> bool:
    """Among these patients: a few centres say little about all centres, but that is another question."""
    lead = results.plan.outcome.lead
    assessed = replace(results.assess(model.key, results.headline, lead), without_centre=None)
    lower = estimate(lead, assessed, ALPHA / comparisons).lower
    return lower is not None and lead.chance is not None and lower > lead.chance


def _clearly_better(results: Results, model: Entry, other: Entry, comparisons: int) -> bool:
    if model is other:
        return False
    lower = results.difference(
        model.key, other.key, results.headline, results.plan.outcome.lead, comparisons
    ).lower
    return lower is not None and lower > 0


def _expectation(results: Results, suggested: Entry, gloss: bool = True) -> list[str]:
    """The best of several scores is optimistic, so it is "Best of these" that is quoted."""
    lead, candidates = results.plan.outcome.lead, len(results.plan.candidates)
    several = candidates > 1
    quoted = BEST if several else suggested.key
    subject = f"Picking the best of the {candidates} fitted models" if several else suggested.label
    sentences = []
    if VALIDATED in results.columns:
        found = results.estimate(quoted, VALIDATED, lead)
        where = (
            "in these patients" if quoted == suggested.key and suggested.score else "in new, similar patients"
        )
        if results.columns[VALIDATED] is ACROSS_CENTRES:
            where = "on average in centres left out"
        words = (
            f": {lead.gloss.format(round(100 * found.value))}"
            if gloss and found.value and found.value > 0
            else ""
        )
        sentences.append(f"{subject} gives {lead.label} {lead.text(found)} {where}{words}.")
    if (
        EXTERNAL.key in results.columns
        and (found := results.estimate(quoted, EXTERNAL.key, lead)).value is not None
    ):
        picked = f" (it picked {results.chosen.label})" if several and results.chosen else ""
        sentences.append(
            f"In the external file{picked}, {lead.label} is {lead.text(found)}."
            if sentences
            else f"{subject}{picked} gives {lead.label} {lead.text(found)} in the external file."
        )
    return sentences


def _cautions(results: Results, model: Entry) -> list[str]:
    """Separating patients well is not enough: say so where the predictions themselves are clearly off."""
    measures = {measure.key: measure for measure in results.plan.outcome.main}
    column = EXTERNAL.key if EXTERNAL.key in results.columns else VALIDATED
    where, sentences = " in the external file" if column == EXTERNAL.key else "", []
    if SLOPE in measures and (fault := slope_fault(slope := results.estimate(model.key, column, SLOPE))):
        sentences.append(
            f"Predictions by {model.label} are {fault}{where}: calibration slope "
            f"{measures[SLOPE].text(slope)}."
        )
    level, cohort = results.plan.outcome.level, results.plan.cohort
    if level is None:
        return sentences
    if direction := _off(results.estimate(model.key, column, level), level):
        sentences.append(f"On the whole, predictions by {model.label} are too {direction}{where}.")
    if results.columns.get(VALIDATED) is ACROSS_CENTRES and cohort.centre is not None:
        centres = np.unique(cohort.centre)
        off = sum(
            bool(_off(results.estimate(model.key, VALIDATED, level, cohort.centre == k), level))
            for k in centres
        )
        if off > CENTRES_OFF_BY_CHANCE * len(centres):
            sentences.append(
                f"In {off} of the {len(centres)} centres, its predictions are clearly too high or too low."
            )
    return sentences


def _off(found: Estimate, level: Measure) -> str:
    ideal = level.ideal or 0
    if found.lower is None or found.upper is None or found.lower <= ideal <= found.upper:
        return ""
    return "low" if found.lower > ideal else "high"
