"""C indices: of two patients, does the one who has the event first have the higher risk?"""

import math

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.compiled import kernel
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined
from foldwise.outcomes.survival.censoring import Censoring, horizon_of

NO_PAIRS = "It needs a patient with the event and another who was followed for longer."


def harrell_c(sample: Sample) -> Score:
    """Harrell et al. (1982), over all follow-up."""
    return _concordance(sample, math.inf, np.ones(len(sample)))


def harrell_c_to_horizon(sample: Sample) -> Score:
    return _concordance(sample, horizon_of(sample.target), np.ones(len(sample)))


def uno_c(sample: Sample) -> Score:
    """Uno et al. (2011), and with competing events Wolbers et al. (2014)."""
    return _concordance(sample, horizon_of(sample.target), Censoring.of(sample).inverse)


def _concordance(sample: Sample, until: float, inverse: Floats) -> Score:
    """A patient with the event is compared with those of the same fold who outlast it or never can have it.

    `inverse` is each row's censoring weight at its own time. For one fold the influences give the
    infinitesimal jackknife's variance.
    """
    # Whoever leaves on the day of an event without having it has outlasted it.
    turn = np.nextafter(sample.y[:, 0], np.inf, where=sample.y[:, 1] != 1, out=sample.y[:, 0].copy())
    order = np.argsort(turn)
    turn, fold = turn[order], sample.fold[order]
    groupings = [
        (group[order], *_rank_within_folds(sample.p, group, sample.order))
        for group in (sample.fold, sample.visits)
        if group is not None
    ]

    def tally(weight: Floats, sequence: Ints) -> Floats:
        found = [
            _tally(weight, sequence, turn, rank[order], group, start) for group, rank, start in groupings
        ]
        return found[0] - sum(found[1:])

    sampling, inverse = sample.sampling[order], inverse[order]
    status, earliest_first = sample.y[order, 1], np.arange(len(order))
    latest_first = earliest_first[::-1].copy()
    # Dividing by a fold's size makes it count by its patients, not by their square.
    event = ((status == 1) & (turn <= until)) * sampling * inverse / np.bincount(fold, sampling)[fold]
    rivals = [(event * inverse, sampling, latest_first, earliest_first)]
    if (status == 2).any():
        rivals.append((event, (status == 2) * sampling * inverse, earliest_first, latest_first))
    lead, pairs = np.zeros((2, len(sample)))  # concordant less discordant, and all, that a row is in
    for cases, controls, controls_first, cases_first in rivals:
        as_case = cases * tally(controls, controls_first)
        as_control = controls * tally(cases, cases_first)
        lead += as_case[0] - as_control[0]
        pairs += as_case[1] + as_control[1]
    total = float(pairs.sum())
    if total < 1e-12:
        raise Undefined(NO_PAIRS)
    somers_d = float(lead.sum()) / total
    influence = np.empty(len(sample))
    influence[order] = (lead - somers_d * pairs) / total
    events = float(sample.share[order] @ (event > 0)) * sample.patients / float(sample.share.sum())
    return Score(0.5 + somers_d / 2, influence, events)


@kernel
def _rank_within_folds(p: Floats, fold: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Ranks from 1, equal for equal predictions, and where each fold's ranks start in a list of them all."""
    folds = fold.max() + 1
    rank, start = np.empty(len(p), dtype=np.int64), np.zeros(folds + 1, dtype=np.int64)
    last = np.full(folds, np.nan)
    for i in order:
        if p[i] != last[fold[i]]:
            start[fold[i] + 1] += 1
            last[fold[i]] = p[i]
        rank[i] = start[fold[i] + 1]
    return rank, np.cumsum(start)


@kernel
def _tally(weight: Floats, order: Ints, turn: Floats, rank: Ints, fold: Ints, start: Ints) -> Floats:
    """Of the rows of its fold whose turn came before a row's: the weight ranked below less above, and all.

    A Fenwick tree for each fold makes this n log n.
    """
    n, found = len(order), np.zeros((2, len(order)))
    tree, level, seen = np.zeros(start[-1] + 1), np.zeros(start[-1] + 1), np.zeros(len(start))
    first = 0
    while first < n:
        end = first + 1
        while end < n and turn[order[end]] == turn[order[first]]:
            end += 1
        for i in order[first:end]:
            offset, node, below = start[fold[i]], rank[i] - 1, 0.0
            while node > 0:
                below += tree[offset + node]
                node -= node & -node
            found[0, i] = 2 * below + level[offset + rank[i]] - seen[fold[i]]
            found[1, i] = seen[fold[i]]
        for i in order[first:end]:
            offset, node = start[fold[i]], rank[i]
            level[offset + node] += weight[i]
            seen[fold[i]] += weight[i]
            while weight[i] > 0 and offset + node <= start[fold[i] + 1]:
                tree[offset + node] += weight[i]
                node += node & -node
        first = end
    return found
