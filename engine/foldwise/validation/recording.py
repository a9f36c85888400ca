"""Making a run's record, and taking a run up again from it."""

import math
from dataclasses import replace
from itertools import permutations

from foldwise.prose import Cited
from foldwise.validation.added_value import added_value
from foldwise.validation.choice import best_by_split, least_inner_loss
from foldwise.validation.entries import MARKER_MODELS
from foldwise.validation.estimators import APPARENT
from foldwise.validation.folds import Fold
from foldwise.validation.methods import describe
from foldwise.validation.plan import Plan
from foldwise.validation.record import Differences, Estimates, Record, software
from foldwise.validation.results import Results
from foldwise.validation.verdict import verdict

ROUNDING = 1e-5  # in a fingerprint: computers differ in the last digits


def ended(results: Results, instead: Estimates | None = None, how: str = "") -> Results:
    """With its record. `instead` holds estimates that the user asked to have made another way: `how`."""
    if results.record:
        results = replace(results, record=None)
    methods = describe(results.plan, results.folds)
    record = Record(
        software=software(),
        fingerprint=_fingerprint(results),
        estimates=_main_estimates(results) | (instead or {}),
        differences=_main_differences(results),
        best=results.best,
        notices=results.notices,
        methods=replace(methods, intervals=(*methods.intervals, Cited(how))) if how else methods,
    )
    return _judged(results.recorded(record) if instead else results, record)


def _judged(results: Results, record: Record) -> Results:
    if not results.complete:
        return results.recorded(record)
    found = verdict(results.picking(None))
    record = replace(
        record,
        estimates=results.cache.estimates | record.estimates,
        differences=results.cache.differences | record.differences,
        verdict=found,
        added_value=added_value(results),
    )
    return results.recorded(record)


def to_save(results: Results) -> Record:
    """With every figure and verdict on offer, for as long as the methods are the run's own."""
    if results.record is None:
        results = ended(results)
    assert results.record is not None
    if results.revised or not results.complete:
        return results.record
    estimates = {
        (model.key, column, measure.key): results.estimate(model.key, column, measure)
        for model in results.plan.models
        for measure in results.plan.outcome.measures
        for column in results.columns
    }
    others = [key for key in results.finals if results.chosen and key != results.chosen.key]
    if_picked = {key: verdict(results.picking(key)) for key in others}
    differences = results.cache.differences | results.record.differences
    return replace(results.record, estimates=estimates, differences=differences, if_picked=if_picked)


def reopened(plan: Plan, folds: tuple[Fold, ...], seconds: float, record: Record) -> Results:
    same_methods = (
        record.fingerprint is not None
        and record.software == software()
        and abs(record.fingerprint - _fingerprint(Results(plan, folds))) < ROUNDING
    )
    return Results(plan, folds, seconds, record=record, revised=not same_methods)


def reconstructed(
    plan: Plan, folds: tuple[Fold, ...], seconds: float, made_by: str, estimates: Estimates
) -> Results:
    """A run of format 1, which kept only estimates. The rest of its record is made afresh, and says so."""
    record = Record(software=made_by, estimates=estimates, best=best_by_split(plan, folds, least_inner_loss))
    results = Results(plan, folds, seconds, record=record, revised=True)
    record = replace(record, differences=_main_differences(results), notices=results.notices_from_folds())
    return _judged(results, record)


def _main_estimates(results: Results) -> Estimates:
    return {
        (model.key, column.key, measure.key): results.estimate(model.key, column.key, measure)
        for model in results.plan.models
        for column in results.main_columns
        for measure in results.plan.outcome.main
    }


def _main_differences(results: Results) -> Differences:
    """In the leading measure."""
    plan, lead = results.plan, results.plan.outcome.lead
    return {
        (model.key, other.key, column.key, lead.key): results.difference(
            model.key, other.key, column.key, lead
        )
        for model, other in permutations(plan.models, 2)
        if (model.key in MARKER_MODELS) == (other.key in MARKER_MODELS)
        for column in results.main_columns
        if column is not APPARENT or results.headline == APPARENT.key
    }


def _fingerprint(results: Results) -> float:
    """One number from the main figures and the widths of their intervals, by the methods of today."""
    figures = [*_main_estimates(results).values(), *_main_differences(results).values()]
    sizes = [abs(each.value) for each in figures if each.value is not None]
    sizes += [
        each.upper - each.lower for each in figures if each.lower is not None and each.upper is not None
    ]
    return math.fsum(math.asinh(size) for size in sizes if math.isfinite(size))
