import numpy as np
import pandas as pd
import pytest

import foldwise


@pytest.mark.parametrize(("model", "noise"), [("logistic", 4), ("lasso", 60), ("forest", 4)])
def test_the_verdict_names_what_carries_the_model(model, noise):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(size=(400, noise + 2)), columns=["late", "age", *map("x{}".format, range(noise))]
    )
    frame["died"] = 2 * frame.late + 1.5 * frame.age + rng.logistic(size=400) > 0
    result = foldwise.compare(frame, "died", models=[model], folds=3, repeats=1)
    assert "relies most on late and age. Was each known at the time of prediction?" in result.verdict
