import numpy as np
import pytest

from foldwise.data import Column


@pytest.mark.parametrize("rows", [50, 30_000])
@pytest.mark.parametrize("decimals", [0, 2, 9])
def test_the_tally_counts_each_value_that_occurs(rows, decimals):
    rng = np.random.default_rng(decimals)
    values = rng.normal(0, 5, rows).round(decimals)
    values[::7] = np.nan
    column = Column("x", "number", values)
    for found, expected in zip(column.tally, np.unique(values[~np.isnan(values)], return_counts=True)):
        np.testing.assert_array_equal(found, expected)
    assert column.missing == len(values[::7])
