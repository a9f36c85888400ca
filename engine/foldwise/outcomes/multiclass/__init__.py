from foldwise.outcomes.multiclass.learners import LEARNERS
from foldwise.outcomes.multiclass.target import READER
from foldwise.outcomes.outcome import Outcome

OUTCOME = Outcome("multiclass", "Several classes", READER, LEARNERS, (), None, (), strata=lambda y: y.astype(int))
