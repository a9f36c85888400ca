"""Patients followed to the horizon stand in for those censored before it. Are there enough of them?"""

import numpy as np

from foldwise.arrays import Floats
from foldwise.cohort import Cohort, Target
from foldwise.errors import InputError
from foldwise.outcomes.survival.censoring import horizon_of
from foldwise.outcomes.survival.estimators import censoring_curve
from foldwise.wording import number_text

HEAVY, TOO_HEAVY = 5, 20  # how many patients each one stands for
PLENTY = 100  # so many give a usable figure, however heavy their weights


def _stand_ins(target: Target, y: Floats) -> tuple[int, float, str]:
    """Their number, their weight, and both in words with the remedy."""
    horizon, followed = horizon_of(target), censoring_curve(y[:, 0], y[:, 1])
    count, weight = int(np.count_nonzero(y[:, 0] > horizon)), 1 / float(followed.at(horizon))
    usable = followed.times[followed.before(followed.times) >= 1 / HEAVY].max()
    text = (
        f"Only {count:,} patients were followed to the horizon of {number_text(horizon)} without the event, "
        f"and they have to stand in for about {count * weight:,.0f}. "
        f"Far more were followed to {number_text(float(usable))}: choose that horizon or an earlier one."
    )
    return count, weight, text


def check_stand_ins(target: Target, y: Floats) -> None:
    count, weight, text = _stand_ins(target, y)
    if weight > TOO_HEAVY and count < PLENTY:
        raise InputError(text)


def cautions(cohort: Cohort) -> tuple[str, ...]:
    if not np.any(cohort.y[:, 0] > horizon_of(cohort.target)):
        return ()
    _, weight, text = _stand_ins(cohort.target, cohort.y)
    return (text,) if weight > HEAVY else ()
