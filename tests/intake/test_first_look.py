import numpy as np
import pytest

from foldwise.intake import (
    characteristics,
    development_and_external,
    distribution,
    flow_table,
    histogram_by_outcome,
    missingness,
)
from tests.data.tables import clean_frame, prepared

FRAME, NEW = clean_frame(), clean_frame("external_clean.csv")
RESULT = prepared(FRAME, NEW)


@pytest.mark.parametrize(
    ("draw", "parts"),
    [
        (
            characteristics,
            {"All": FRAME, "died = No": FRAME[FRAME.died == "No"], "died = Yes": FRAME[FRAME.died == "Yes"]},
        ),
        (development_and_external, {"Development": FRAME, "External": NEW}),
    ],
)
def test_characteristics_agree_with_pandas(draw, parts):
    table = draw(RESULT)
    rows = {getattr(row[0], "text", row[0]).strip(): row[1:] for row in table.rows}
    assert table.header[1:] == (*(f"{name} (n = {len(part)})" for name, part in parts.items()), "SMD")
    for at, part in enumerate(parts.values()):
        cell = rows["ferritin, median (IQR)"][at]
        assert [cell.value, cell.lower, cell.upper] == pytest.approx(
            part.ferritin.quantile([0.5, 0.25, 0.75]).tolist()
        )
        assert rows["age, mean (SD)"][at].text == f"{part.age.mean():.1f} ({part.age.std():.1f})"
        assert rows["Missing"][at].value == part.ferritin.isna().sum()
        assert rows["Male"][at].text == f"{(part.sex == 'Male').sum()} ({(part.sex == 'Male').mean():.0%})"
    *_, a, b = parts.values()
    assert rows["age, mean (SD)"][-1].value == pytest.approx(
        abs(a.age.mean() - b.age.mean()) / np.sqrt((a.age.var() + b.age.var()) / 2)
    )
    p, q = ((part.sex == "Male").mean() for part in (a, b))
    assert rows["sex"][-1].value == pytest.approx(abs(p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2))


def test_the_rows_follow_the_file_and_not_the_list_of_predictors():
    wanted = [name for name in FRAME if name in ("age", "sex", "ferritin")]
    table = characteristics(prepared(FRAME, predictors=tuple(reversed(wanted))))
    names = [row[0].split(",")[0] for row in table.rows if isinstance(row[0], str)]
    assert [name for name in names if name in wanted] == wanted


@pytest.mark.parametrize("copies", [1, 9])
def test_the_missing_area_is_the_number_of_missing_cells(copies):
    rng = np.random.default_rng(0)
    frame = FRAME.sample(150 * copies, replace=True, random_state=0).assign(id=range(150 * copies))
    frame["age"] = np.where(rng.random(len(frame)) < 0.3, np.nan, rng.normal(size=len(frame)))
    bars = missingness(prepared(frame)).marks[1]
    line = np.rint((bars.top + bars.bottom) / 2).astype(int)
    area = np.bincount(line, (bars.right - bars.left) * (bars.top - bars.bottom) / 0.7)
    assert area == pytest.approx([frame.age.isna().sum(), frame.ferritin.isna().sum()])


def test_nothing_missing_is_said_in_words():
    assert "No predictor has missing" in missingness(prepared(FRAME, exclude=("ferritin",))).marks[0].text


def test_distributions_are_shares_of_each_file():
    development, external = distribution(RESULT, "stage").marks
    assert development.right == pytest.approx(100 * np.array([44, 55, 31, 20]) / 150)
    assert external.right == pytest.approx(NEW.stage.value_counts().sort_index())
    assert [bars.top.sum() for bars in distribution(RESULT, "ferritin").marks] == pytest.approx([100, 100])


def test_thumbnails_count_every_recorded_row():
    column = RESULT.table.column("ferritin")
    assert (
        histogram_by_outcome(RESULT, column).sum(axis=1).tolist()
        == FRAME.groupby("died").ferritin.count().tolist()
    )
    assert histogram_by_outcome(None, RESULT.table.column("sex")).tolist() == [[84, 66]]


def test_the_flow_of_rows():
    rows = flow_table(prepared(FRAME, scores=("ferritin",))).rows
    assert [(row[0], row[2].value) for row in rows] == [
        ("Rows read", 150),
        ("Left out: rows without ferritin", 138),
        ("Analysed", 138),
    ]
