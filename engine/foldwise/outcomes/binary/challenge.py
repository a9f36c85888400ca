"""The score of the HHS paediatric data challenge."""

from dataclasses import replace

import numpy as np

from foldwise.measures.sample import Sample
from foldwise.measures.score import Score, Undefined
from foldwise.outcomes.binary.discrimination import auc, aucs_by_group, bootstrap_aucs
from foldwise.outcomes.binary.thresholds import average_precision, max_f2

RESAMPLES = 200


def challenge_score(sample: Sample) -> Score:
    """(max F2^2 + AUPR^2 + (mean AUROC - variance of AUROC)^2) / 3."""
    f2, area = max_f2(sample), average_precision(sample)
    if sample.centre is not None and np.ptp(sample.centre) > 0:
        over, aucs = "centres", aucs_by_group(sample, sample.centre)
    elif sample.folds > 1:
        over, aucs = "folds or resamples", aucs_by_group(sample, sample.fold)
    else:
        over, aucs = "bootstrap resamples", bootstrap_aucs(sample, RESAMPLES, np.random.default_rng(0))
    if len(aucs) < 2:
        raise Undefined(f"Fewer than two {over} have patients both with and without the event.")
    steady = replace(auc(sample), value=float(aucs.mean() - aucs.var(ddof=1)))
    note = f"The mean and variance of the AUC run over {len(aucs)} {over}."
    return replace((f2 * f2 + area * area + steady * steady) / 3, note=note)
