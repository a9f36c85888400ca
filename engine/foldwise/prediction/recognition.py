"""Recognising the patients that a model has learnt from, without keeping anything of a single one.

Each patient's values are hashed to one of a few bins and to a sign, and only the bins' totals are kept:
a count sketch. Two files that share patients have correlated totals.
"""

import hashlib
from dataclasses import dataclass

import numpy as np

from foldwise.arrays import Floats, Ints

ROWS_A_BIN = 5
MOST_BINS = 2000
ALL_DIFFERENT = 0.98  # with fewer distinct rows, strangers often have equal values
BEYOND_CHANCE = 3.7  # standard errors: one false alarm in 10,000
WORTH_TELLING = 0.1  # the least correlation of the totals


@dataclass(frozen=True, eq=False)
class Learnt:
    """The patients of one step in a model's making."""

    step: str  # completes "the model was ..."
    digest: str  # of all the rows together, in any order
    totals: Ints  # empty if the rows are too alike to tell patients apart

    @classmethod
    def of(cls, step: str, x: Floats, y: Floats) -> "Learnt":
        hashes = _hashes(x, y)
        distinct = len(np.unique(hashes)) >= ALL_DIFFERENT * len(hashes)
        bins = min(len(hashes) // ROWS_A_BIN, MOST_BINS) if distinct else 0
        return cls(step, _digest(hashes), _totals(hashes, bins))

    def among(self, x: Floats, y: Floats) -> str:
        """How many of them these rows hold: "all", "many of", or no word for none that can be told."""
        hashes = _hashes(x, y)
        if _digest(hashes) == self.digest:
            return "all"
        theirs = _totals(np.unique(hashes), len(self.totals))
        size = float(np.linalg.norm(self.totals) * np.linalg.norm(theirs))
        correlation = self.totals @ theirs / size if size else 0.0
        beyond_chance = correlation * np.sqrt(len(theirs)) > BEYOND_CHANCE
        return "many of" if beyond_chance and correlation > WORTH_TELLING else ""


def _hashes(x: Floats, y: Floats) -> Ints:
    """In single precision, which a trip through another file format leaves unchanged."""
    values = np.nan_to_num(np.column_stack([x, y]), nan=-np.pi).clip(-1e30, 1e30) + 0.0
    rows = np.ascontiguousarray(values, dtype="<f4")
    digests = b"".join(hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in rows)
    return np.frombuffer(digests, dtype="<i8")


def _digest(hashes: Ints) -> str:
    return hashlib.sha256(np.sort(hashes).tobytes()).hexdigest()


def _totals(hashes: Ints, bins: int) -> Ints:
    if not bins:
        return np.zeros(0, dtype=np.int64)
    return np.bincount(hashes % bins, np.sign(hashes), bins).astype(np.int64)
