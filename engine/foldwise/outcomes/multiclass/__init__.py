"""An outcome that is one of several classes."""

from foldwise.outcomes.multiclass.learners import FAMILY, LEARNERS
from foldwise.outcomes.multiclass.measures import LOG_LOSS, MEASURES
from foldwise.outcomes.multiclass.pictures import PICTURES
from foldwise.outcomes.multiclass.sample_size import SAMPLE_SIZE
from foldwise.outcomes.multiclass.target import READER
from foldwise.outcomes.outcome import Outcome

OUTCOME = Outcome(
    key="multiclass",
    label="Several classes",
    reader=READER,
    learners=LEARNERS,
    measures=MEASURES,
    loss=LOG_LOSS,
    pictures=PICTURES,
    per_class=True,
    strata=FAMILY.strata,
    is_prediction=None,
    sample_size=SAMPLE_SIZE,
)
