"""What one random split into training and test sets might have shown, beside the validated figure."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from foldwise.cohort import Cohort
from foldwise.exhibits import Axis, Figure, Ink, Mark, Panel, Points, Settings, Topic
from foldwise.measures.measure import Measure
from foldwise.measures.score import Undefined
from foldwise.outcomes import OUTCOMES
from foldwise.study import ModelSpec
from foldwise.validation.estimators import VALIDATED
from foldwise.validation.evidence import sample_of
from foldwise.validation.final import Final
from foldwise.validation.results import Results
from foldwise.validation.splits import Split, SplitRole, queue_position
from foldwise.views.caveats import with_caveat
from foldwise.views.choosing import measure_picker
from foldwise.views.refitting import LARGE, Refits, as_they_end, finite, random_for, refit
from foldwise.views.view import View

SPLITS, SPLITS_IF_LARGE = 100, 20
TEST_SHARE = 0.3
GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread dots evenly, and a dot stays put as others arrive

Task = tuple[int, str]  # the split and the model
Scores = dict[str, float]  # by measure; an undefined one is absent


@dataclass(frozen=True, eq=False)
class SplitInputs:
    cohort: Cohort
    specs: dict[str, ModelSpec]
    seed: int


def single_split(cohort: Cohort, seed: int, number: int) -> Split:
    strata, rng = OUTCOMES[cohort.target.kind].strata(cohort), random_for(seed, "single split", number)
    return Split(
        SplitRole.TEST, number, np.flatnonzero(queue_position(strata, cohort.patient, rng) < TEST_SHARE)
    )


def _score(inputs: SplitInputs, task: Task) -> Scores:
    cohort, split = inputs.cohort, single_split(inputs.cohort, inputs.seed, task[0])
    predicted = finite(refit(cohort, inputs.specs[task[1]], split, inputs.seed).predict(cohort.x[split.test]))
    sample, scores = sample_of(cohort, [(split.test, predicted)]), {}
    for measure in OUTCOMES[cohort.target.kind].main:
        try:
            scores[measure.key] = measure.score(sample).value
        except Undefined:
            continue
    return scores


def _draw(results: Results, models: list[Final], measure: Measure, done: dict[Task, Scores]) -> Panel:
    values = {task: scores[measure.key] for task, scores in done.items() if measure.key in scores}
    if not values:
        raise Undefined(f"{measure.label} is undefined in every split.")
    validated = f"{results.columns[VALIDATED].label}, with 95% interval"
    marks: list[Mark] = []
    for line, model in enumerate(models):
        own = {number: value for (number, key), value in values.items() if key == model.key}
        height = line - 0.3 + 0.32 * (np.array(list(own)) * GOLDEN % 1)
        found = results.estimate(model.key, VALIDATED, measure)
        value, lower, upper = np.array([[found.value], [found.lower], [found.upper]], dtype=float)
        marks += [
            Points(np.array(list(own.values())), height, model.ink, small=True),
            Points(value, np.array([line + 0.2]), Ink(), validated, x_interval=(lower, upper)),
        ]
    ticks = tuple((float(line), model.label) for line, model in enumerate(models))
    splits = len({number for number, _ in done})
    figure = Figure(
        key="single-splits",
        title=f"{measure.label} in single splits",
        x=Axis(measure.label),
        y=Axis("", (-0.6, len(models) - 0.4), ticks, reverse=True),
        marks=tuple(marks),
        caption=f"Each dot is {measure.label} in the test set of one of {splits} random, "
        f"stratified splits ({1 - TEST_SHARE:.0%} training, {TEST_SHARE:.0%} test). Beneath is the figure "
        f"from {results.plan.design.description}.",
    )
    panel = Panel((figure,), _finding(models, measure, values))
    undefined = len(done) - len(values)
    caveat = f"{measure.label} is undefined for {undefined} of {len(done)} fits, which are left out."
    return with_caveat(panel, caveat) if undefined else panel


def _finding(models: list[Final], measure: Measure, values: dict[Task, float]) -> str:
    labels, first = {model.key: model.label for model in models}, next(iter(values))[1]
    own = [value for (_, key), value in values.items() if key == first]
    finding = (
        f"By the luck of the split, {measure.label} runs from {measure.number(min(own))} to "
        f"{measure.number(max(own))} for {labels[first]}."
    )
    contests = {number for number, _ in values if all((number, key) in values for key in labels)}
    if len(models) < 2 or measure.better == "ideal" or not contests:
        return finding
    best = max if measure.better == "higher" else min
    wins = Counter(best(labels, key=lambda key: values[number, key]) for number in sorted(contests))
    winner, times = wins.most_common(1)[0]
    return f"{finding} {labels[winner]} came first most often: in {times} of {len(contests)} splits."


def _refits(results: Results, settings: Settings) -> Refits[Task, Scores]:
    plan, models = results.plan, list(results.finals.values())
    inputs = SplitInputs(plan.cohort, {model.key: model.spec for model in models}, plan.study.seed)
    splits = range(SPLITS_IF_LARGE if len(plan.cohort) > LARGE else SPLITS)
    tasks = [(number, model.key) for number in splits for model in models]
    draw = partial(_draw, results, models, plan.outcome.measure(str(settings["measure"])))
    return Refits(None, _score, inputs, tasks, draw)


SINGLE_SPLITS = View(
    key="single-splits",
    topic=Topic.TEACHING,
    title="Luck of a single split",
    how_to_read="Each dot is what a study with one training set and one test set might have reported from "
    "these same patients. Their spread is why validation averages over many.",
    panels=as_they_end(_refits),
    controls=lambda results: (
        measure_picker([each for each in results.plan.outcome.main if each.correctable]),
    ),
    offered=lambda results: VALIDATED in results.columns and bool(results.finals),
    refits=True,
)
