"""Several classes seen as yes/no outcomes: one against the rest, or one against another."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from foldwise.arrays import Floats, Ints
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score


def indicators(sample: Sample) -> Floats:
    return np.asarray(sample.y[:, None] == np.arange(sample.p.shape[1]), dtype=float)


def present(sample: Sample) -> Ints:
    return np.flatnonzero(np.bincount(sample.y.astype(np.int64)))


def against_rest(sample: Sample, member: int) -> Sample:
    return replace(sample, y=(sample.y == member).astype(float), p=np.ascontiguousarray(sample.p[:, member]))


def for_class(score: Callable[[Sample], Score], member: int) -> Callable[[Sample], Score]:
    return lambda sample: score(against_rest(sample, member))


def pairs(sample: Sample) -> Iterator[tuple[Ints, Sample]]:
    """Each class against each other one that it shares a fold with: their rows, and those as a sample."""
    counts = np.array([np.bincount(sample.fold, column) for column in indicators(sample).T])
    for member, other in permutations(present(sample), 2):
        if counts[member] @ counts[other]:
            rows = np.flatnonzero((sample.y == member) | (sample.y == other))
            yield rows, replace(against_rest(sample.take(rows), member), equal_folds=sample.equal_folds)


def stacked(sample: Sample) -> Sample:
    """Every class against the rest, a row's classes together. Each class of a fold is a fold of its own."""
    classes = sample.p.shape[1]
    repeated = replace(sample, p=sample.y).take(np.repeat(np.arange(len(sample)), classes))
    fold = (sample.fold[:, None] * classes + np.arange(classes)).ravel()
    return replace(repeated, y=indicators(sample).ravel(), p=sample.p.ravel(), fold=fold)
