"""How far each column alone gives a signal away. A signal is a yes/no flag or an amount."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma

import numpy as np

from foldwise.arrays import Flags, Floats, Ints
from foldwise.data.column import Column
from foldwise.stopping import checkpoint

SAMPLE = 4000  # rows that are enough to see a leak
BLOCK = 100  # columns ranked at a time
FEW_VALUES = 10
SMALLEST_LEVEL = 5
EXPECTED = 14  # a group that lacks this many expected exceptions does so by chance once in a million (e^-14)
PURE = 0.02  # share of the expected exceptions that a group may have and still fix the flag
LARGE_GROUP = 0.1  # share of the rows with that value of the flag, which is worth an AUC of 0.05
SEVERAL, MAIN_GROUP = 4, 0.4  # from so many values on, a group without the flag must be this large
SMALLEST_SIDE = 10  # rows on each side of a cut-off
OFTEN_EQUAL = 0.3  # share of rows in which a copy equals the outcome
VARIED = 30  # different values among those rows, so that it is no coincidence


@dataclass(frozen=True, kw_only=True)
class Association:
    strength: float  # the AUC for a flag, the rank correlation for an amount
    z: float  # how far beyond chance that is, with its direction
    flag: bool
    telling: str = ""  # a way in which the column betrays the signal though its strength is modest
    always: float | None = None  # the column's value at which the flag is always set, if that is the way

    @property
    def separates(self) -> bool:
        """The flag's two groups do not overlap."""
        return self.flag and self.strength > 1 - 1e-9


def is_flag(signal: Floats) -> bool:
    return bool(np.isin(signal, (0, 1)).all())


def associations(
    columns: Sequence[Column], rows: Ints, signal: Floats, name: str, timed: bool = False
) -> list[Association]:
    """`timed` says that the signal is the follow-up time."""
    flag = is_flag(signal)
    sample = enough_rows(signal)
    rows, signal, found = rows[sample], signal[sample], []
    events = float(signal.sum())
    signal_ranks = ranked(signal[None])[0]
    for start in range(0, len(columns), BLOCK):
        checkpoint()
        block = columns[start : start + BLOCK]
        cells = [column.values[rows] for column in block]
        scored = [
            _level_means(v, signal_ranks) if c.storage == "category" else v for c, v in zip(block, cells)
        ]
        ranks = ranked(np.array(scored))
        for column, values, strength, z in zip(
            block, cells, *_strengths(ranks, signal if flag else signal_ranks, flag)
        ):
            telling, always = (
                _pure_level(column, values, signal, events, name)
                if flag
                else (_derived(column, values, signal, name), None)
            )
            if timed and not telling:
                telling = _during_follow_up(column, values, signal, name)
            found.append(
                Association(strength=float(strength), z=float(z), flag=flag, telling=telling, always=always)
            )
    return found


def association(values: Floats, flag: Flags) -> tuple[float, float]:
    """The AUC of one column for a flag, from 0.5 up, and its signed z."""
    auc, z = _strengths(ranked(values[None]), flag.astype(float), flag=True)
    return float(auc[0]), float(z[0])


def enough_rows(signal: Floats) -> Ints:
    """Evenly spaced rows, and as many of a rare flag as there are."""
    parts = (
        [np.flatnonzero(signal == value) for value in (0, 1)] if is_flag(signal) else [np.arange(len(signal))]
    )
    return np.concatenate([part[:: len(part) * len(parts) // SAMPLE + 1] for part in parts])


def ranked(x: Floats) -> Floats:
    """Each row's ranks from 1, with the mean for ties and none for gaps. pandas takes three times as long."""
    gaps = np.isnan(x)
    filled = np.where(gaps, np.inf, x)  # which sorts much faster
    order = (np.argsort(filled) + x.shape[1] * np.arange(len(x))[:, None]).ravel()
    rising = filled.ravel()[order].reshape(x.shape)
    new = np.ones(x.shape, dtype=bool)
    new[:, 1:] = rising[:, 1:] != rising[:, :-1]
    starts = np.flatnonzero(new)
    ties = np.diff(starts, append=x.size)
    ranks = np.empty(x.size)
    ranks[order] = np.repeat(starts + (ties + 1) / 2, ties)
    return np.where(gaps, np.nan, ranks.reshape(x.shape) - x.shape[1] * np.arange(len(x))[:, None])


def _level_means(values: Floats, signal: Floats) -> Floats:
    index = np.fmax(values, -1).astype(np.int64) + 1
    counts = np.bincount(index)
    means = np.where(
        counts >= SMALLEST_LEVEL, np.bincount(index, signal) / np.maximum(counts, 1), signal.mean()
    )
    return np.where(index > 0, means[index], np.nan)


def _strengths(ranks: Floats, signal: Floats, flag: bool) -> tuple[Floats, Floats]:
    known = ~np.isnan(ranks)
    count = np.maximum(known.sum(axis=1), 1)
    centred = np.where(known, ranks - (count[:, None] + 1) / 2, 0)
    (total, squares), product = np.array([signal, signal**2]) @ known.T, centred @ signal
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) * np.maximum(squares - total**2 / count, 0))
    correlation = np.abs(product) / np.maximum(spread, 1e-9)
    auc = 0.5 + np.abs(product) / np.maximum(total * (count - total), 1)
    return auc if flag else correlation, np.sign(product) * correlation * np.sqrt(count - 1)


def _pure_level(
    column: Column, values: Floats, signal: Floats, events: float, name: str
) -> tuple[str, float | None]:
    """A large group in which the flag is always or never set, as with an early death for a late one.

    Among many values, the groups are the missing, the recorded and the commonest, such as a cost of 0.
    """
    levels, counts = column.tally
    rows = len(signal)
    if column.storage != "category" and column.distinct > FEW_VALUES:
        commonest = counts.argmax()
        levels = levels[commonest : commonest + 1]
        # Every group that counts must be large or, for the recorded, leave a large one missing.
        if max(counts[commonest], column.missing) < LARGE_GROUP * min(events, rows - events):
            return "", None
        groups = values == levels[0], np.isnan(values)
        sizes = [int(np.count_nonzero(group)) for group in groups]
        flagged = [float(signal @ group) for group in groups]
    else:
        index = np.searchsorted(levels, values)
        sizes = np.bincount(index, minlength=len(levels) + 1).tolist()
        flagged = np.bincount(index, signal, minlength=len(levels) + 1).tolist()
    sizes.append(rows - sizes[-1])
    flagged.append(events - flagged[-1])
    for always, alike in ((True, events), (False, rows - events)):
        for at, size in enumerate(sizes):
            agreeing = flagged[at] if always else size - flagged[at]
            # At the low end of an honest scale, nobody may have the event.
            graded = not always and at < len(levels) >= SEVERAL
            if (
                size - agreeing <= PURE * size * (1 - alike / rows)
                and size >= (MAIN_GROUP if graded else LARGE_GROUP) * alike
                and _surprise(agreeing, alike, rows) >= EXPECTED
            ):
                level = float(levels[at]) if at < len(levels) else None
                value = (
                    ("missing", "recorded")[at - len(levels)] if level is None else f"“{column.show(level)}”"
                )
                how = "always" if always else "never"
                text = f"Where {column.title} is {value}, it is almost {how} the case that {name}."
                return text, level if always else None
    return "", None


def _surprise(drawn: float, alike: float, rows: int) -> float:
    """Minus the log of the chance that so many rows, drawn at random, all come from those that are alike."""
    return lgamma(rows + 1) - lgamma(rows - drawn + 1) - lgamma(alike + 1) + lgamma(alike - drawn + 1)


def exceeded_by_chance(values: Floats, limits: Floats) -> float:
    """How many of the values would exceed their limit, if the limits were dealt out at random."""
    return float(np.searchsorted(np.sort(limits), values).sum() / max(len(limits), 1))


def _during_follow_up(column: Column, values: Floats, time: Floats, name: str) -> str:
    """Such as the time to a relapse, which cannot come after the last visit."""
    known = values > 0
    if column.storage != "number" or (values[known] > time[known]).any():
        return ""
    text = f"{column.title} never exceeds {name}, like the time of something that happens during follow-up."
    return text if exceeded_by_chance(values[known], time) >= EXPECTED else ""


def _derived(column: Column, values: Floats, signal: Floats, name: str) -> str:
    if column.distinct == 2:
        low, high = sorted(
            (signal[values == value] for value in column.tally[0]),
            key=lambda part: part.sum() / max(len(part), 1),
        )
        if min(len(low), len(high)) >= SMALLEST_SIDE and low.max() <= high.min():
            return f"{column.title} is exactly a cut-off of {name}."
    equal = values == signal
    if column.storage == "number" and equal.mean() > OFTEN_EQUAL and len(np.unique(values[equal])) > VARIED:
        return f"{column.title} equals {name} in {equal.mean():.0%} of rows."
    return ""
