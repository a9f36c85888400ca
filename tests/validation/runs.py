"""Small synthetic runs."""

from dataclasses import replace

import numpy as np

from foldwise.study import ModelSpec, Study, Validation
from foldwise.validation.plan import plan_for
from foldwise.validation.running import finish
from foldwise.workers import Workers
from tests.simulations.populations import Population


def cohort(patients=90, signal="strong", seed=0, kind="binary", predictors=6, rows_each=1):
    """With three centres and a date, so that every scheme applies."""
    drawn = Population(kind, predictors, signal, 0.4, rows_each).draw(patients, np.random.default_rng(seed))
    return replace(drawn, centre=drawn.patient % 3, centre_names=("A", "B", "C"), date=drawn.patient * 1.0)


def planned(patients, models=("logistic",), scheme="cv", seed=1, external=None, **settings):
    specs = tuple(ModelSpec(model) if isinstance(model, str) else model for model in models)
    settings = {"repeats": 1, "resamples": 20, "learning_curve": False} | settings
    return plan_for(
        patients, Study(models=specs, validation=Validation(scheme, **settings), seed=seed), external
    )


def ran(*arguments, jobs=1, **options):
    return finish(planned(*arguments, **options), Workers(jobs))
