"""What the calibration slopes of all outcomes share when the predictions come from several fits.

Both steps were chosen by simulation (docs/methods.md). Neither changes the slope of one model's predictions.
"""

import numpy as np

from foldwise.arrays import Floats
from foldwise.measures.sample import Sample
from foldwise.measures.score import Score

LARGEST_CORRECTION = 0.1


def _of_resampled_fits(sample: Sample) -> bool:
    return sample.equal_folds and sample.folds > 1


def within_folds(values: Floats, sample: Sample) -> Floats:
    """Less the mean of each one's fold."""
    totals = np.maximum(np.bincount(sample.fold, sample.weight), 1e-300)
    return np.asarray(values - (np.bincount(sample.fold, values * sample.weight) / totals)[sample.fold])


def evened(scores: Floats, sample: Sample) -> Floats:
    """Centred within folds, and given the same spread in each.

    Otherwise the folds whose model came out most extreme, and so has the lowest slope, would count the most.
    """
    centred = within_folds(scores, sample)
    if not _of_resampled_fits(sample):
        return centred
    totals = np.maximum(np.bincount(sample.fold, sample.weight), 1e-300)
    spread = np.sqrt(np.bincount(sample.fold, centred**2 * sample.weight) / totals)
    varies = spread > 1e-10 * np.abs(scores).max()
    if not varies.any():
        return np.zeros_like(centred)
    return np.asarray(centred * (varies * spread[varies].mean() / np.where(varies, spread, 1))[sample.fold])


def less_biased(slope: Score, sample: Sample) -> Score:
    """A cross-validated slope runs low by about twice its variance (the James-Stein p against p - 2)."""
    if not _of_resampled_fits(sample) or not isinstance(slope.influence, np.ndarray):
        return slope
    by_patient = np.bincount(sample.patient, slope.influence)
    step = min(2 * float(by_patient @ by_patient), LARGEST_CORRECTION, max(0, 1 - slope.value))
    return Score(slope.value + step, slope.influence, note=slope.note)
