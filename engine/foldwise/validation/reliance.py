"""The few predictors that carry a model."""

import numpy as np

from foldwise.cohort import Cohort, Predictor
from foldwise.models.fitted import Fitted

ROWS = 200
CANDIDATES = 24  # predictors that are tried; among more, those that go most closely with the predictions
MOST_NAMED = 4
CARRIED = 0.8  # the share of all the change that the named predictors make between them


def carriers(fitted: Fitted, cohort: Cohort) -> tuple[Predictor, ...]:
    """Ranked by how far the predictions move when a predictor is swapped for another patient's."""
    random, kept = np.random.default_rng(0), set(fitted.kept)
    x = cohort.x[random.permutation(len(cohort))[:ROWS]]
    columns = np.flatnonzero([predictor.name in kept for predictor in cohort.predictors])
    if not len(columns):
        return ()
    predicted = fitted.predict(x).reshape(len(x), -1)
    if len(columns) > CANDIDATES:
        gaps = np.isnan(x[:, columns])
        filled = np.where(gaps, 0, x[:, columns])
        centred = np.where(gaps, 0, filled - filled.sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1))
        closeness = np.abs(centred.T @ predicted).sum(axis=1) / (np.linalg.norm(centred, axis=0) + 1e-300)
        columns = columns[np.argsort(-closeness, kind="stable")[:CANDIDATES]]
    swapped = np.tile(x, (len(columns), 1, 1))
    for place, column in enumerate(columns):
        swapped[place, :, column] = np.roll(x[:, column], 1)
    moved = fitted.predict(swapped.reshape(-1, x.shape[1])).reshape(len(columns), *predicted.shape)
    change = np.nan_to_num(((moved - predicted) ** 2).sum(axis=(1, 2)))
    order = np.argsort(-change, kind="stable")
    count = min(int(np.searchsorted(np.cumsum(change[order]), CARRIED * change.sum())) + 1, MOST_NAMED)
    return tuple(cohort.predictors[at] for at in columns[order[:count]]) if change.any() else ()
