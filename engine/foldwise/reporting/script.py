"""A folder in which R refits the regressions and recomputes the main figures. It holds patient data.

Users' names reach only string literals of the script. The tables have plain column names and numbers.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.arrays import Floats, Ints
from foldwise.cohort import Cohort
from foldwise.errors import InputError
from foldwise.measures.measure import Measure
from foldwise.measures.sample import Sample
from foldwise.measures.score import Undefined
from foldwise.project.writing import check_target, make_folder, write_file
from foldwise.reporting.published import by_published_methods
from foldwise.reporting.r_code import r_list, r_number, r_string, r_strings
from foldwise.stopping import checkpoint
from foldwise.validation import bootstrap
from foldwise.validation.entries import BASELINE, Entry
from foldwise.validation.estimators import APPARENT, EXTERNAL, VALIDATED, needs_rebalancing
from foldwise.validation.evidence import sample_of
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.validation.splits import SplitRole
from foldwise.validation.standard import CORRECTIONS, correction_for, pass_of
from foldwise.views.performance import every_row
from foldwise.views.voice import outcome_words

HOLDS_PATIENTS = "It holds patient data: keep and share it as you would the original file."
MOST_REFITS = 10  # training sets in which the script refits a regression
SETS = {SplitRole.TEST: "held out", SplitRole.BALANCED: "held out, rebalanced"}
LONGEST_NAME = 40
CELLS_AT_A_TIME = 10_000  # pandas keeps the interpreter lock while it writes them, and the window waits


def write_script(folder: Path, results: Results, inputs: Sequence[Path] = ()) -> list[Path]:
    if not results.complete:
        raise InputError("This run was stopped before it finished, so it has no script. Run it again.")
    contents = {folder / name: text.encode() for name, text in _files(by_published_methods(results))}
    make_folder(folder)
    for path in contents:
        check_target(path, inputs)
    for path, content in contents.items():
        write_file(path, content, inputs)
    return list(contents)


def _files(results: Results) -> Iterator[tuple[str, str]]:
    plan = results.plan
    models = [model for model in every_row(results) if model.key != BASELINE]
    refitted = {at: final for at, model in enumerate(models, 1) if (final := _refittable(results, model))}
    names = _column_names(plan.cohort, plan.outcome.y_names)
    tables = {
        "patients": _patients(results, plan.cohort, names),
        "splits": _splits(results),
        "predictions": pd.concat(
            [part for at, m in enumerate(models, 1) for part in _predictions(results, at, m)]
        ),
        "reported": pd.DataFrame(
            [row for at, m in enumerate(models, 1) for row in _reported(results, at, m)]
        ),
        "coefficients": pd.DataFrame(
            [row for at, final in refitted.items() for row in _coefficients(at, final)],
            columns=["model", "output", "term", "coefficient"],
        ),
        **{f"terms-{at}": _terms(final, plan.cohort) for at, final in refitted.items()},
    }
    if plan.external is not None:
        tables["external"] = _patients(results, plan.external, names)
    for name, table in tables.items():
        checkpoint()
        rows = CELLS_AT_A_TIME // len(table.columns) + 1
        yield f"{name}.csv", table.to_csv(index=False, lineterminator="\n", chunksize=rows)
    settings = "\n".join(_settings(results, models, refitted, names))
    head, tail = (
        _text("analysis").replace("{{ outcome }}", _text(plan.outcome.key).strip()).split("{{ settings }}")
    )
    yield "analysis.R", head + settings + tail
    yield (
        "README.txt",
        f"Run analysis.R in R to check a Foldwise analysis.\n\nAbout this folder. {HOLDS_PATIENTS}\n",
    )


def _text(name: str) -> str:
    return (resources.files("foldwise_resources") / "script" / f"{name}.R").read_text(encoding="utf-8")


def _refittable(results: Results, model: Entry) -> Final | None:
    """A regression that is one plain fit to one table."""
    final = results.finals.get(model.key)
    if final is None or not final.learner.in_r or final.fitted.equation is None:
        return None
    if final.spec.recalibrate or final.spec.how == "intercept":
        return None
    averaged = results.plan.cohort.missing == "multiple" and np.isnan(results.plan.cohort.x).any()
    return None if averaged or not final.fitted.equation.terms else final


def _column_names(cohort: Cohort, y_names: Sequence[str]) -> list[str]:
    """For the predictors: as near to their own as R and a spreadsheet can safely take."""
    taken, names = {"row", "patient", "centre", "weight", *y_names}, []
    for at, predictor in enumerate(cohort.predictors, 1):
        name = re.sub("[^A-Za-z0-9]+", "_", predictor.name).strip("_")[:LONGEST_NAME]
        while name in taken or not name[:1].isalpha():
            name = f"x{at}_{name}"
        taken.add(name)
        names.append(name)
    return names


def _patients(results: Results, cohort: Cohort, names: list[str]) -> pd.DataFrame:
    outcome = results.plan.outcome
    columns: dict[str, Floats | Ints] = {"row": np.arange(len(cohort)) + 1, "patient": cohort.patient + 1}
    if cohort.centre is not None:
        columns["centre"] = cohort.centre + 1
    columns["weight"] = outcome.sampling(cohort.target, cohort.y)
    columns |= zip(outcome.y_names, cohort.y.reshape(len(cohort), -1).T)
    for name, predictor, values in zip(names, cohort.predictors, cohort.x.T):
        columns[name] = values + 1 if predictor.levels else values
    return pd.DataFrame(columns)


def _splits(results: Results) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"split": at, "pass": pass_of(split) + 1, "part": part, "row": rows + 1})
        for at, split in enumerate(results.plan.splits, 1)
        if split.role in SETS
        for part, rows in (("held out", split.test), ("unused", split.unused), ("training", split.train))
        if rows is not None and len(rows)
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=["split", "pass", "part", "row"])


def _predicted(
    number: int, name: str, sample: Sample, splits: Sequence[int] = (0,), passes: Sequence[int] = (0,)
) -> pd.DataFrame:
    """`splits` and `passes` are those of the sample's folds."""
    columns = {
        "split": np.take(splits, sample.fold),
        "pass": np.take(passes, sample.fold) + 1,
        "row": sample.rows + 1,
    }
    columns |= {f"predicted{k}": own for k, own in enumerate(sample.p.reshape(len(sample), -1).T, 1)}
    if sample.scores is not None:
        columns["score"] = sample.scores
    if sample.limits is not None:
        columns |= zip(("lower", "upper"), sample.limits.T)
    return pd.DataFrame({"model": number, "set": name} | columns)


def _predictions(results: Results, number: int, model: Entry) -> Iterator[pd.DataFrame]:
    plan, evidence = results.plan, results.evidence[model.key]
    with suppress(Undefined):
        yield _predicted(
            number, *(("given", evidence.held_out()) if model.score else (APPARENT.key, evidence.apparent))
        )
    with suppress(Undefined):
        if plan.external is not None:
            yield _predicted(number, EXTERNAL.key, evidence.external)
    for role, name in SETS.items():
        with suppress(Undefined):
            folds = evidence.folds(role)
            splits, passes = (
                [fold.split + 1 for fold in folds],
                [pass_of(plan.splits[f.split]) for f in folds],
            )
            yield _predicted(number, name, evidence.held_out(role), splits, passes)
            if len(folds[0].in_sample):
                within = sample_of(plan.cohort, [(plan.splits[f.split].probe, f.in_sample) for f in folds])
                yield _predicted(number, "training", within, splits, passes)


def _source(results: Results, model: Entry, column: str, measure: Measure) -> dict[str, object]:
    """Which predictions a figure comes from, and how."""
    scheme, evidence = results.plan.scheme, results.evidence[model.key]
    if model.score and column != EXTERNAL.key:
        return {"set": "given"}
    if column != VALIDATED:
        return {"set": column}
    if scheme.key not in CORRECTIONS:
        rebalanced = any(split.role is SplitRole.BALANCED for split in results.plan.splits)
        return {
            "set": SETS[SplitRole.BALANCED if rebalanced and needs_rebalancing(measure) else SplitRole.TEST]
        }
    chance = None if measure.better == "ideal" else bootstrap.no_information(evidence, measure)
    return {
        "set": "resamples",
        "method": correction_for(scheme.key, evidence, measure).key,
        "no_information": chance,
    }


def _reported(results: Results, number: int, model: Entry) -> Iterator[dict[str, object]]:
    for column in filter(results.columns.__contains__, (APPARENT.key, VALIDATED, EXTERNAL.key)):
        for measure in results.plan.outcome.main:
            found = results.estimate(model.key, column, measure)
            if found.value is not None:
                yield {
                    "model": number,
                    "column": column,
                    "measure": measure.key,
                    "estimate": found.value,
                    "lower": found.lower,
                    "upper": found.upper,
                    "log_scale": (measure.fixed_scale or measure.scale) == "log",
                    "least": measure.bounds[0],
                    "most": measure.bounds[1],
                    "method": "plain",
                    "no_information": None,
                } | _source(results, model, column, measure)


def _terms(final: Final, cohort: Cohort) -> pd.DataFrame:
    recipe = final.fitted.recipe
    varies = recipe.gain > 0
    values = recipe.apply(cohort.x)[1:][varies].T / recipe.gain[varies] + recipe.centre[varies]
    return pd.DataFrame(values.round(12), columns=[f"term{at + 1}" for at in range(values.shape[1])])


def _term_names(final: Final) -> list[str]:
    recipe = final.fitted.recipe
    return [term.name for term, gain in zip(recipe.describe(), recipe.gain) if gain > 0]


def _coefficients(number: int, final: Final) -> Iterator[tuple[int, int, int, float]]:
    equation = final.fitted.equation
    assert equation is not None
    for output, own in enumerate(equation.coefficients, 1):
        kept = {term.name: float(value) for term, value in zip(equation.terms, own[1:])}
        yield from (
            (number, output, at, kept.get(name, 0.0)) for at, name in enumerate(_term_names(final), 1)
        )


def _model(results: Results, model: Entry, final: Final | None) -> str:
    entries = {"label": r_string(model.label)}
    if final and final.fitted.equation:
        cohort, spec, tuning = results.plan.cohort, final.spec, final.fitted.tuning
        penalty = r_number(tuning.value if tuning else spec.fixed or 0)
        if tuning and tuning.rival_penalty is not None:
            penalty = f"c({penalty}, {r_number(tuning.rival_penalty)})"
        call = final.learner.in_r.format(penalty)
        # Elsewhere each training set has terms or a penalty of its own.
        learnt = tuning or spec.selects or spec.splines or np.isnan(cohort.x).any()
        entries |= {
            "refit": f"function(x, y) {call}",
            "in_splits": str(
                not (learnt or cohort.target.prevalence) and bool(results.plan.design.splits)
            ).upper(),
            "outputs": r_strings(final.fitted.equation.outputs),
            "terms": r_strings(_term_names(final)),
        }
    return r_list(entries.items(), indent=2)


def _settings(
    results: Results, models: list[Entry], refitted: dict[int, Final], names: list[str]
) -> Iterable[str]:
    plan = results.plan
    cohorts = [cohort for cohort in (plan.cohort, plan.external) if cohort is not None]
    independent = all(each.patients == len(each) and each.target.prevalence is None for each in cohorts)
    pairs = list(zip(names, plan.cohort.predictors))
    yield f"made_by <- {r_string(results.software)}"
    yield f"outcome <- {r_string(outcome_words(plan.cohort.target))}"
    yield f"validation <- {r_string(plan.design.description or 'none')}"
    if plan.cohort.target.horizon is not None:
        yield f"horizon <- {r_number(plan.cohort.target.horizon)}"
    yield f"independent_rows <- {str(independent).upper()}  # else R's standard errors would not hold"
    yield f"most_refits <- {MOST_REFITS}"
    yield "\n# The columns of patients.csv, with their names in the original file."
    yield f"predictors <- {r_list((r_string(name), r_string(each.name)) for name, each in pairs)}"
    yield (
        "categories <- "
        f"{r_list((r_string(name), r_strings(each.levels)) for name, each in pairs if each.levels)}"
    )
    yield "\n# A model without `refit` is checked from its predictions alone."
    each = (("", _model(results, model, refitted.get(at))) for at, model in enumerate(models, 1))
    yield f"models <- {r_list(each)}"
