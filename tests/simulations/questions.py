"""Counts silent leaks and needless questions on public data: python -m tests.simulations.questions [SET]

SET is `unseen` or `seen`. docs/checks.md lists the packages that hold the data.
The labels in questions.csv are model-labelled. For each data set
they give the outcome, the columns that are known only `later`, and the other questions that are `fair`. Any
further question is needless. A later column that is used without a question is silent, and its harm is the
AUC that it adds to a regression.
"""

import csv
import re
import sys
from pathlib import Path

import foldwise
from foldwise.choices import Cutoff, DataChoices
from foldwise.intake import review
from foldwise.validation.verdict import verdict
from tests.simulations.public_tables import load

HARMFUL = 0.05
OF_THE_OUTCOME = ("event", "kind", "status", "unknown")


def chosen(case):
    choices = {"time": case["time"], "horizon": float(case["horizon"])} if case["time"] else {}
    if cut := re.fullmatch(r"([<>]=?)(.+)", case["event"]):
        return choices | {"cutoff": Cutoff(cut[1], float(cut[2]))}
    return choices | {"event": (case["event"],)}


def interviewed(table, case):
    """The questions that a user meets who gives the first answer to each, and the data that result."""
    answers, met = {}, {}
    while True:
        found = review(table, DataChoices(case["outcome"], answers=answers, **chosen(case)))
        if not found.questions:
            return met, found
        met |= {question.id: question for question in found.questions}
        answers = found.choices.answers | {each.id: next(iter(each.choices)) for each in found.questions}


def auc(table, case, predictors, answers, model=None):
    """With the predictors that the verdict then asks about."""
    if not predictors:
        return 0.5, set()
    model = model or ("cox" if case["time"] else "logistic")
    answers = {id: choice for id, choice in answers.items() if not id.startswith("leak")}
    # A review drops the answers that were about columns which are now left out.
    choices = DataChoices(case["outcome"], predictors=tuple(predictors), answers=answers, **chosen(case))
    answers = review(table, choices).choices.answers
    result = foldwise.compare(
        table,
        case["outcome"],
        predictors=predictors,
        answers=answers,
        models=[model],
        repeats=1,
        **chosen(case),
    )
    value = result.estimate(model, "auc").value
    if value is None and model == "logistic":  # with more predictors than it can fit
        return auc(table, case, predictors, answers, "lasso")
    return value, set(verdict(result.results).relies_on)


def harm(table, case, used, answers):
    """The AUC that silent leaks add: at first, and after leaving out each that a verdict names."""
    later = set(case["later"].split())
    honest, _ = auc(table, case, [name for name in used if name not in later], answers)
    gains = []
    while silent := later.intersection(used):
        flattered, named = auc(table, case, used, answers)
        gains.append(flattered - honest)
        print(
            f"{case['data']}: silent {' '.join(sorted(silent))}: AUC {flattered:.3f} for {honest:.3f}; "
            f"the verdict names {' '.join(sorted(named)) or 'nothing'}"
        )
        if gains[-1] < HARMFUL or not named & silent:
            return gains[0], gains[-1]
        used = [name for name in used if name not in named & silent]
    return gains[0], 0.0


def judge(case):
    table, later = load(case["data"]), case["later"].split()
    met, found = interviewed(table, case)
    fair = {*case["fair"].split(), *(f"leak:{name}" for name in later), *(["leaks"] if later else [])}
    needless = [each for id, each in met.items() if id not in fair and each.topic not in OF_THE_OUTCOME]
    used = [each.name for each in found.prepared.cohort.predictors] if found.prepared else []
    before, after = harm(table, case, used, found.choices.answers) if set(used) & set(later) else (0, 0)
    for question in needless:
        print(f"{case['data']}: needless {question.id}: {question.text}")
    if found.refusal:
        print(f"{case['data']}: refused: {found.refusal}")
    return bool(later), before >= HARMFUL, after >= HARMFUL, bool(needless)


def main(wanted="unseen"):
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        counts = [judge(case) for case in csv.DictReader(file) if case["set"] == wanted]
    leaky, harmed, unnamed, pestered = map(sum, zip(*counts))
    print(f"\n{len(counts)} data sets, {leaky} with a column that is known only later.")
    print(f"A silent leak adds {HARMFUL} or more to the AUC in {harmed}.")
    print(f"In {unnamed}, that much is left once the user has left out the leaks that the verdicts name.")
    print(f"{pestered} get a needless question.")


if __name__ == "__main__":
    main(*sys.argv[1:])
