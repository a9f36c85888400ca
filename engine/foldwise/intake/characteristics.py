"""The tables that describe the patients: their characteristics by outcome, and how many were left out."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Predictor
from foldwise.data.bands import rounded
from foldwise.exhibits import Cell, Tabulation
from foldwise.intake.prepared import Prepared
from foldwise.outcomes import OUTCOMES
from foldwise.wording import counted, number_text, percent

MOST_PREDICTORS = 100
Row = tuple[str | Cell, ...]


def characteristics(prepared: Prepared) -> Tabulation:
    """Without p values, which reporting guidelines advise against in this table."""
    cohort, external = prepared.cohort, prepared.external
    reader = OUTCOMES[cohort.target.kind].reader
    group, labels = reader.groups(cohort.target, cohort.y)
    x = cohort.x[:, :MOST_PREDICTORS]
    parts = [
        ("Development" if external else "All", x),
        *((name, x[group == at]) for at, name in enumerate(labels)),
    ]
    notes = ["Numbers are median (lower to upper quartile). Categories are count (% of those recorded)."]
    if external is not None:
        parts.append(("External", external.x[:, :MOST_PREDICTORS]))
        notes.append(f"External: {reader.sentence(external.target, external.y)}.")
        if any(predictor.levels for predictor in cohort.predictors):
            notes.append("A level that only the external file has counts as missing.")
    if cohort.patients < len(cohort):
        notes.append(f"Rows are counted: {len(cohort):,} rows of {counted(cohort.patients, 'patient')}.")
    if len(cohort.predictors) > MOST_PREDICTORS:
        notes.append(f"The first {MOST_PREDICTORS} of {len(cohort.predictors):,} predictors are shown.")
    rows = [
        row
        for at, predictor in enumerate(cohort.predictors[:MOST_PREDICTORS])
        for row in _rows(predictor, [part[:, at] for _, part in parts])
    ]
    header = ("Characteristic", *(f"{name} (n = {len(part):,})" for name, part in parts))
    return Tabulation("characteristics", "Patient characteristics", header, tuple(rows), tuple(notes))


def _rows(predictor: Predictor, parts: list[Floats]) -> list[Row]:
    known = [part[~np.isnan(part)] for part in parts]
    values, rows = np.unique(np.concatenate(known)), list[Row]()

    def shares(value: float) -> list[Cell]:
        return [_count(np.count_nonzero(part == value), len(part)) for part in known]

    if predictor.levels:
        rows.append((predictor.name, *[""] * len(parts)))
        rows += [(f"\u2003{level}", *shares(at)) for at, level in enumerate(predictor.levels)]
    elif len(values) == 2:
        rows.append((f"{predictor.name} = {number_text(values[1])}", *shares(values[1])))
    else:
        spread = float(np.ptp(np.quantile(known[0], [0.25, 0.75])) or np.ptp(values))
        whole = bool(np.all(values == np.rint(values)))
        rows.append((predictor.name, *(_quartiles(part, spread, whole) for part in known)))
    if any(len(some) < len(part) for some, part in zip(known, parts)):
        gaps = (_count(len(part) - len(some), len(part)) for some, part in zip(known, parts))
        rows.append((Cell("\u2003Missing", tone="muted"), *gaps))
    return rows


def _count(count: int | np.intp, total: int) -> Cell:
    return (
        Cell(f"{count:,} ({percent(int(count), total)})", float(count))
        if total
        else Cell("–", hint="Never recorded.")
    )


def _quartiles(values: Floats, spread: float, whole: bool) -> Cell:
    if not len(values):
        return Cell("–", hint="Never recorded.")
    quartiles = np.quantile(values, [0.5, 0.25, 0.75]).tolist()
    median, lower, upper = (
        (f"{value:,.10g}" for value in quartiles) if whole and spread < 10 else rounded(quartiles, spread)
    )
    return Cell(f"{median} ({lower} to {upper})", quartiles[0], quartiles[1], quartiles[2])


def flow_table(prepared: Prepared) -> Tabulation:
    rows: list[Row] = []
    for name, steps in (("Development", prepared.flow), ("External", prepared.external_flow)):
        if steps and prepared.external_flow:
            rows.append((Cell(name, tone="strong"), "", ""))
        for step in steps:
            removed = Cell(f"{step.removed:,}", step.removed) if step not in (steps[0], steps[-1]) else ""
            rows.append((step.label, removed, Cell(f"{step.rows:,}", step.rows)))
    return Tabulation("flow", "Rows analysed", ("Step", "Left out", "Remaining"), tuple(rows))
