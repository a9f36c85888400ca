"""What chance alone does to a calibration curve, where cases were over-sampled."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from foldwise.cohort import Target
from foldwise.measures.sample import Sample
from foldwise.outcomes.binary import sampling_weights
from foldwise.outcomes.binary.calibration import gap_if_calibrated, ici


def test_the_ici_of_perfect_risks_is_that_which_perfect_risks_give():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-3.3, 0.9, 200_000))
    event = rng.random(len(risk)) < risk
    target = Target("binary", "died", "died", ("No", "Yes"), prevalence=event.mean())
    cases, controls, found = np.flatnonzero(event), np.flatnonzero(~event), []
    for _ in range(60):
        rows = np.r_[rng.choice(cases, 200), rng.choice(controls, 200)]
        y = event[rows].astype(float)
        sample = replace(Sample.of(target, y, risk[rows]), sampling=sampling_weights(target, y))
        found.append((ici(sample).value, gap_if_calibrated(sample).value))
    seen, said = np.mean(found, axis=0)
    assert said == pytest.approx(seen, rel=0.3)
