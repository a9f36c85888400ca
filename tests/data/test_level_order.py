import random

import pandas as pd
import pytest

from foldwise.data import table_from_frame


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        (["<=20", "20-50", ">50"], True),
        (["under 5", "5 to 9", "10 to 14 years", "15 and over"], True),
        (["0", "1-2", "3–10", "11+"], True),
        (["(-inf, 2.5]", "(2.5, 10]", "(10, inf]"], True),
        (["< 18.5", "18.5 to < 25", "≥ 25"], True),
        (["0-9g/day", "10-19", "20-29", "120+"], True),
        (["1-2 beds", "3 beds", "4+ beds"], True),
        (["<65", ">=65"], False),
        (["<=20", "20-50", ">50", "Not asked"], False),
        (["arm 2", "Arm 9", "arm 10"], False),
        (["mild", "moderate", "severe"], True),
    ],
    ids=str,
)
def test_levels_sort_as_a_person_would(levels, ordered):
    cells = levels * 3
    random.Random(0).shuffle(cells)
    column = table_from_frame(pd.DataFrame({"x": cells})).column("x")
    assert (list(column.levels), column.ordered) == (levels, ordered)
