"""Pictures of the data before any model is fitted."""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Predictor
from foldwise.data.column import Column
from foldwise.data.pictures import bin_edges
from foldwise.errors import InputError
from foldwise.exhibits import Axis, Bars, Figure, Ink, Mark, Text
from foldwise.intake.prepared import Prepared
from foldwise.names import folded
from foldwise.outcomes import OUTCOMES
from foldwise.wording import counted, percent

MOST_LINES = 20  # predictors or levels that fit in one picture
STRIPES = 400


def outcome_figure(prepared: Prepared) -> Figure:
    """For a time to an event, the Kaplan-Meier curve or, with competing events, the cumulative incidence."""
    return OUTCOMES[prepared.cohort.target.kind].reader.figure(prepared.cohort.target, prepared.cohort.y)


def missingness(prepared: Prepared) -> Figure:
    """One line a predictor. Rows with the same gaps stand together, so that patterns show as blocks."""
    cohort = prepared.everyone
    gaps = np.isnan(cohort.x)
    counts, complete = gaps.sum(axis=0), int(np.count_nonzero(~gaps.any(axis=1)))
    shown = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_LINES)]
    caption = (
        f"{complete:,} of {counted(len(cohort), 'row')} "
        f"({percent(complete, len(cohort))}) have every predictor."
    )
    if not len(shown):
        nothing, blank = Text(0.5, 0.5, "No predictor has missing values"), Axis(limits=(0, 1), hidden=True)
        return Figure(
            key="missing", title="What is missing", x=blank, y=blank, marks=(nothing,), caption=caption
        )
    if (rest := np.count_nonzero(counts) - len(shown)) > 0:
        caption += f" Not shown: {counted(int(rest), 'predictor')} with fewer gaps."
    pattern = gaps[:, shown][np.lexsort(~gaps[:, shown[::-1]].T)]
    edges = np.unique(np.linspace(0, len(cohort), STRIPES + 1).astype(int))
    # In a long table, a stripe is as high as the share of its rows that are missing.
    shares = (np.add.reduceat(pattern, edges[:-1], axis=0, dtype=float) / np.diff(edges)[:, None]).T
    line, start = np.nonzero(np.diff(shares, prepend=-1))
    end = np.where(np.append(line[1:] == line[:-1], False), np.roll(start, -1), len(edges) - 1)
    line, start, end = (index[shares[line, start] > 0] for index in (line, start, end))
    half, at = 0.35 * shares[line, start], np.arange(len(shown), dtype=float)
    marks = (
        Bars(0 * at, 0 * at + len(cohort), at - 0.35, at + 0.35, ink=Ink(faint=True), label="Recorded"),
        Bars(
            edges[start].astype(float),
            edges[end].astype(float),
            line - half,
            line + half,
            ink=Ink(1),
            label="Missing",
        ),
    )
    rows = Axis("Rows, grouped by what they lack", (0, len(cohort)))
    names = [f"{cohort.predictors[each].title} ({percent(counts[each], len(cohort))})" for each in shown]
    return Figure(
        key="missing", title="What is missing", x=rows, y=_lines(names), marks=marks, caption=caption
    )


def _lines(names: list[str]) -> Axis:
    return Axis(limits=(-0.5, len(names) - 0.5), ticks=tuple(enumerate(names)), reverse=True)


def distribution(prepared: Prepared, name: str) -> Figure:
    """One predictor in the development and the external file side by side or, without one, by outcome."""
    cohort = prepared.cohort
    at = next((at for at, each in enumerate(cohort.predictors) if folded(each.name) == folded(name)), None)
    if at is None:
        raise InputError(f"{name} is not a predictor. Choose a column that is in use.")
    predictor, values = cohort.predictors[at], cohort.x[:, at]
    if prepared.external is not None:
        parts = {"Development": values, "External": prepared.external.x[:, at]}
    else:
        group, labels = OUTCOMES[cohort.target.kind].reader.groups(cohort.target, cohort.y)
        parts = {label: values[group == each] for each, label in enumerate(labels)}
    return histograms(predictor, parts, "% of those recorded")


def histograms(predictor: Predictor, parts: dict[str, Floats], axis: str) -> Figure:
    """Side by side, each as percentages of its own part."""
    values = np.concatenate(list(parts.values()))
    edges = _edges(values, len(predictor.levels))
    marks: list[Mark] = []
    for series, (label, part) in enumerate(parts.items()):
        counts = _histogram(part, edges)
        share, width = 100 * counts / max(counts.sum(), 1), 0.86 * np.diff(edges) / len(parts)
        start = edges[:-1] + 0.07 * np.diff(edges) + series * width
        across, along = (start, start + width), (0 * share, share)
        (left, right), (bottom, top) = (along, across) if predictor.levels else (across, along)
        marks.append(Bars(left, right, bottom, top, ink=Ink(series), label=label))
    shares = Axis(axis)
    if predictor.levels:
        names = (
            list(predictor.levels)
            if len(predictor.levels) <= MOST_LINES
            else [*predictor.levels[: MOST_LINES - 1], "Others"]
        )
        return Figure("distribution", predictor.title, shares, _lines(names), tuple(marks))
    beyond = np.nanmin(values) < edges[0] or np.nanmax(values) > edges[-1]
    caption = "The outer bars include the most extreme values." if beyond else ""
    return Figure(
        key="distribution",
        title=predictor.title,
        x=Axis(predictor.title),
        y=shares,
        marks=tuple(marks),
        caption=caption,
    )


def histogram_by_outcome(prepared: Prepared | None, column: Column, bins: int = 12) -> Floats:
    """Counts for a thumbnail: one row an outcome group, or a single row before there is an outcome."""
    if prepared is None:
        values, group, groups = column.values, np.zeros(len(column), dtype=np.int64), 1
    else:
        group, labels = OUTCOMES[prepared.cohort.target.kind].reader.groups(
            prepared.cohort.target, prepared.cohort.y
        )
        values, groups = column.values[prepared.cohort.rows], len(labels)
    edges = _edges(values, min(len(column.levels), bins), bins)
    return np.array([_histogram(values[group == each], edges) for each in range(groups)])


def _edges(values: Floats, levels: int, bins: int = 20) -> Floats:
    known = values[~np.isnan(values)]
    if levels or not len(known):
        return np.arange(-0.5, min(max(levels, 1), MOST_LINES), dtype=np.float64)
    # A few extreme laboratory values would otherwise squeeze everybody else into one bar.
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    return bin_edges(np.clip(known, low, high) if 0 < 1.5 * (high - low) < np.ptp(known) else known, bins)


def _histogram(values: Floats, edges: Floats) -> Floats:
    return np.histogram(np.clip(values[~np.isnan(values)], edges[0], edges[-1]), edges)[0].astype(float)
