from foldwise.outcomes.survival.learners import LEARNERS
from foldwise.outcomes.survival.sample_size import SAMPLE_SIZE
from foldwise.outcomes.survival.target import READER
from foldwise.outcomes.outcome import Outcome

OUTCOME = Outcome("survival", "Time to an event", READER, LEARNERS, (), None, (), strata=lambda y: y[:, 1].astype(int), sample_size=SAMPLE_SIZE)
