"""The splits of the learning curve: the same test folds, with ever more of their training patients."""

import numpy as np

from foldwise.arrays import Ints
from foldwise.cohort import Cohort
from foldwise.outcomes.outcome import Outcome
from foldwise.validation.designs import FOLDS
from foldwise.validation.splits import Split, SplitRole, k_fold, queue_position

SHARES = (0.15, 0.3, 0.5, 0.75, 1.0)  # of the patients outside the test fold
FEWEST_EVENTS = 6
ENOUGH_TEST_ROWS = 1_500  # with this many, further folds would barely move the curve
MOST_PROBED = 2_000


def learning_splits(
    whole: Cohort, rows: Ints, outcome: Outcome, folds: int | None, rng: np.random.Generator
) -> list[Split]:
    """Among `rows`. The last step trains on as many patients as the chosen K does, up to K = 10."""
    cohort = whole if len(rows) == len(whole) else whole.take(rows)
    scarcest, strata = outcome.scarcest(cohort), outcome.strata(cohort)
    folds = max(2, min(folds or FOLDS, FOLDS, scarcest))
    shares = [share for share in SHARES if share == 1 or share * scarcest * (1 - 1 / folds) >= FEWEST_EVENTS]
    splits: list[Split] = []
    tested = 0
    for fold in k_fold(strata, cohort.patient, folds, 1, rng):
        available = fold.training(len(cohort))
        position = queue_position(strata[available], cohort.patient[available], rng)
        for step, share in enumerate(shares):
            train = rows[available[position < share]]
            probe = np.sort(rng.permutation(train)[:MOST_PROBED])
            splits.append(
                Split(SplitRole.LEARNING, len(splits), rows[fold.test], train, probe=probe, level=step)
            )
        tested += len(fold.test)
        if tested >= ENOUGH_TEST_ROWS:
            break
    return splits
