"""An outcome whose levels have an order, such as the modified Rankin scale."""

from foldwise.outcomes.ordinal.learners import FAMILY, LEARNERS
from foldwise.outcomes.ordinal.measures import MEAN_LEVEL_ERROR, MEASURES, RPS
from foldwise.outcomes.ordinal.methods import methods
from foldwise.outcomes.ordinal.pictures import PICTURES
from foldwise.outcomes.ordinal.proportionality import PROPORTIONAL_ODDS
from foldwise.outcomes.ordinal.target import READER, smaller_half
from foldwise.outcomes.outcome import Outcome

OUTCOME = Outcome(
    key="ordinal",
    label="Ordered levels",
    reader=READER,
    learners=LEARNERS,
    measures=MEASURES,
    loss=RPS,
    pictures=PICTURES,
    per_class=True,
    strata=FAMILY.strata,
    scarcest=lambda cohort: smaller_half(cohort.y, cohort.patient),
    scarcest_phrase="were on the emptier side of the scale's most even cut",
    is_prediction=lambda values, cohort: False,
    level=MEAN_LEVEL_ERROR,
    assumption=PROPORTIONAL_ODDS,
    methods=methods,
)
