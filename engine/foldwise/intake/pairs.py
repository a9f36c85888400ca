"""Finds two columns whose difference or ratio gives the event away, as a fall in a score does a response."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise.arrays import Flags, Ints
from foldwise.data.column import Column
from foldwise.intake.association import association
from foldwise.intake.follow_up import FEWEST_ROWS, Findings, numbers
from foldwise.names import tokens

DEFINING_AUC = 0.99
DEFINING_Z = 5  # which chance does not reach among thousands of pairs
TRIED = 5  # the most promising pairs
BASELINE = re.compile(r"\b(?:baseline|pre|preop|before|initial)\b")


def defining_pairs(columns: Sequence[Column], rows: Ints, event: Flags) -> Findings:
    """The values do not say which of the pair is the later one, so both count unless a name does."""
    frame = numbers(columns, rows)
    if frame.shape[1] < 2:
        return {}
    for word, scale in (("less", frame), ("divided by", frame.where(frame > 0).apply(np.log))):
        for one, other in _promising(scale, event):
            auc, z = association((scale[one] - scale[other]).to_numpy(), event)
            if auc >= DEFINING_AUC and abs(z) > DEFINING_Z:
                text = f"{one} {word} {other} gives AUC {auc:.2f}, as if that defined the outcome."
                later = [name for name in (one, other) if not BASELINE.search(tokens(name))]
                return dict.fromkeys(later or (one, other), text)
    return {}


def _promising(frame: pd.DataFrame, event: Flags) -> list[tuple[str, str]]:
    """The pairs whose difference correlates best with the event."""
    first, second = np.triu_indices(frame.shape[1], 1)
    covariance = pd.DataFrame(np.column_stack([frame, event])).cov(min_periods=FEWEST_ROWS).to_numpy()
    with np.errstate(all="ignore"):
        variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
        explained = (covariance[first, -1] - covariance[second, -1]) ** 2 / variance
    return [(frame.columns[first[at]], frame.columns[second[at]]) for at in np.argsort(-explained)[:TRIED]]
