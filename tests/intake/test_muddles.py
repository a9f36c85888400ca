"""Seeded tables of awkward cells, under random choices and answers."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np

from foldwise.choices import ColumnChoices, Cutoff, DataChoices, Filter
from foldwise.data import table_from_text
from foldwise.errors import InputError
from foldwise.intake import (
    characteristics,
    distribution,
    grouping,
    histogram_by_outcome,
    missingness,
    outcome_figure,
    review,
)

POOLS = [
    ["0", "1"],
    ["Yes", "No", "no ", "NA", "", "unknown"],
    ["1", "2", "3", "9", ""],
    ["1,234", "2,500", "7"],
    ["<0.5", "3", "", "-", "high"],
    ["01/02/2024", "03/04/2024", "", "soon"],
    ["I", "II", "III", "n/a"],
    [""],
    ["x"],
    [str(number) for number in range(-1, 60)] + ["999", "<1", "?", "lost"],
    [str(number / 7) for number in range(200)],
]
TITLES = ["id", "died", "time", "centre", "race", "date", "a", "b", "redcap_event_name", "c___1"]


def muddle(rng, pools):
    rows = [[rng.choice(pool) for pool in pools.values()] for _ in range(rng.choice([1, 3, 70, 70, 70]))]
    return table_from_text("\n".join(";".join(row) for row in [list(pools), *rows]))


def muddled_choices(rng, titles):
    def some(options, share=0.12):
        return rng.choice(options) if rng.random() < share else None

    time, types = some(titles), ["number", "category", "ordered", "date"]
    return DataChoices(
        rng.choice(titles),
        kind=some(["binary", "continuous", "multiclass", "survival"]),
        cutoff=some([Cutoff(">", 2)]),
        time=time,
        horizon=time and 15,
        include=some([tuple(titles)]) or (),
        scores=some([(titles[0],)]) or (),
        filters=some([(Filter(titles[0], rng.choice(["is", ">", "present"]), ("1",)),)]) or (),
        columns={
            title: ColumnChoices(some(types, 1), some([("1",)])) for title in titles if rng.random() < 0.15
        },
        **{role: some(titles, 0.08) for role in ("patient", "centre", "date", "fold_column")},
    )


def settle_a_muddle(seed):
    rng = random.Random(seed)
    pools = {title: rng.choice(POOLS) for title in rng.sample(TITLES, rng.randint(2, 6))}
    other = {title: pool if rng.random() < 0.8 else rng.choice(POOLS) for title, pool in pools.items()}
    table, external = muddle(rng, pools), muddle(rng, other) if rng.random() < 0.4 else None
    result = review(table, muddled_choices(rng, list(pools)), external)
    for _ in range(6):
        answers = {question.id: rng.choice(list(question.choices)) for question in result.questions}
        if answers:
            result = review(
                table, replace(result.choices, answers=result.choices.answers | answers), external
            )
    assert result.refusal or not result.questions
    if result.prepared:
        for cohort in filter(None, [result.prepared.cohort, result.prepared.external]):
            assert cohort.x.shape == (len(cohort), len(result.prepared.cohort.predictors))
            assert np.isfinite(cohort.y).all()
        for exhibit in (characteristics, missingness, outcome_figure):
            exhibit(result.prepared)
        for role in result.columns:
            histogram_by_outcome(result.prepared, role.column)
            grouping(result.prepared, role.name)
            if role.role == "predictor":
                distribution(result.prepared, role.name)
    return result.prepared is not None


def test_any_muddle_ends_in_a_cohort_or_a_refusal():
    settled = 0
    for seed in range(150):
        with suppress(InputError):
            settled += settle_a_muddle(seed)
    assert settled > 15
