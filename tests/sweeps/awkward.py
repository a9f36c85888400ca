"""Seeded synthetic tables with the awkwardness of real ones, for any kind of outcome."""

import numpy as np
import pandas as pd

SIZES = (30, 45, 70, 100, 130, 200)


def gaps(table, rng):
    for name in ("marker", "stage"):
        table.loc[rng.random(len(table)) < rng.choice([0.05, 0.3, 0.85]), name] = np.nan


def rare_level(table, rng):
    table.loc[rng.integers(len(table), size=2), "stage"] = "rare"


def almost_constant(table, rng):
    table["flag"] = (np.arange(len(table)) == rng.integers(len(table))).astype(int)


def twin(table, rng):
    table["twin"] = 2 * table.age + 1


def odd_scale(table, rng):
    table["marker"] *= rng.choice([1e-9, 1e9, -1])


def outlier(table, rng):
    table.loc[rng.integers(len(table)), "marker"] = rng.choice([1e4, 1e12, 0])


def ties(table, rng):
    table["age"], table["marker"] = table.age.round(-1), np.sign(table.marker - table.marker.median())


def wide(table, rng):
    for number in range(40):
        table[f"gene{number}"] = rng.normal(size=len(table)).round(2)


def markup(table, rng):
    table["<b>=1+1 & “ß”"] = rng.choice(["=SUM(A1)", "</script>", "a|b {0} %s"], len(table))


def visits(table, rng):
    table["patient"] = np.arange(len(table)) // 3


AWKWARDNESS = (gaps, gaps, rare_level, almost_constant, twin, odd_scale, outlier, ties, wide, markup, visits)


def awkward_study(outcome, rng, sizes=SIZES):
    """A table, another like it, and the choices that define their outcome `y`."""
    count, quirks = int(rng.choice(sizes)), rng.choice(AWKWARDNESS, rng.integers(4), replace=False)
    table = pd.DataFrame(
        {
            "age": rng.normal(62, 11, 2 * count).round(),
            "marker": rng.lognormal(1, 0.8, 2 * count).round(2),
            "sex": rng.choice(["F", "M"], 2 * count),
            "stage": rng.choice(["I", "II", "III"], 2 * count, p=[0.6, 0.3, 0.1]),
            "ward": rng.choice(list("ABCDEF")[: rng.integers(2, 7)], 2 * count),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=2 * count), "D"),
        }
    )
    signal = ((table.age - 62) / 11 + (table.sex == "M")).to_numpy()
    # From pure noise to complete separation.
    score = rng.choice([0, 1, 1, 3, 100]) * signal + rng.logistic(size=len(table))
    table["old risk"] = (1 / (1 + np.exp(1 - signal - rng.normal(size=len(table))))).round(3)
    choices = {"kind": outcome.key} | _add_outcome(
        table, outcome, score.argsort().argsort() / len(table), rng
    )
    for quirk in quirks:
        quirk(table, rng)
    if "patient" in table:
        choices["patient"] = "patient"
    here, there = (half.reset_index(drop=True) for half in (table[:count], table[count:]))
    return here, there, choices


def _add_outcome(table, outcome, rank, rng):
    """By the outcome's traits, so that a new kind needs nothing here."""
    if outcome.over_time:
        event, horizon = np.ceil(900 * (1 - rank)), float(rng.choice([200, 450]))
        censored = rng.choice([rng.uniform(1, 1500, len(rank)).round(), 0 * rank + horizon, 0 * rank + 999])
        other = rng.uniform(1, 3000, len(rank)).round() if rng.random() < 0.4 else 0 * rank + np.inf
        table["days"] = np.minimum.reduce([event, censored, other])
        table["y"] = np.select([table.days == event, table.days == other], [1, 2], 0)
        return {"time": "days", "horizon": horizon, "event": "1"}
    if outcome.has_event:
        table["y"] = np.where(rank > rng.choice([0.5, 0.5, 0.7, 0.88]), "Yes", "No")
        return {"prevalence": 0.05} if rng.random() < 0.1 else {}
    if outcome.per_class:
        table["y"] = np.digitize(rank, [[0.33, 0.66], [0.5, 0.85], [0.25, 0.5, 0.75]][rng.integers(3)])
    else:
        shapes = (np.round(12 * rank**3), np.round(np.exp(7 * rank)), np.round(40 * rank), rank * 1e-4 - 7)
        table["y"] = shapes[rng.integers(len(shapes))]
    return {}
