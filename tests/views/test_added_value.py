import numpy as np
import pandas as pd

import foldwise


def test_a_missing_ratio_is_explained():
    rng = np.random.default_rng(1)
    marker = rng.normal(size=200).round(2)
    died = rng.random(200) < 1 / (1 + np.exp(-marker))
    coma = died & (rng.random(200) < 0.1)  # all who are in a coma die
    table = pd.DataFrame({"marker": marker, "coma": coma.astype(int), "died": died.astype(int)})
    comparison = foldwise.compare(table, "died", models="logistic", added_value="marker", folds=3, repeats=1)
    [test] = [each for each in comparison.view("added-value").exhibits if each.key == "added-value-test"]
    assert "The odds ratio and its interval are withheld. Under separation" in test.notes[0]
