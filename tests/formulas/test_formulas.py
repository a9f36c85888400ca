"""Formulas against pandas and against values worked out by hand, and what is said about mistakes."""

import numpy as np
import pandas as pd
import pytest

from foldwise.data import table_from_frame
from foldwise.formulas import FormulaError, bind, evaluate, parse, parse_definition, written_name

NAN = np.nan
PATIENTS = table_from_frame(
    pd.DataFrame(
        {
            "Weight (kg)": [80, 60.5, NAN, 90],
            "height": [200, 160, 170, 0],
            "born": pd.to_datetime(["1950-01-01", "2000-02-29", None, "1980-06-01"]),
            "admitted": pd.to_datetime(["1950-01-31", "2001-02-28", "2020-01-01", "1980-05-31"]),
            "died": ["Yes", "No", None, None],
            "mi": [None, "No", "Yes", "No"],
            "smoker": ["Yes", "No", "Unknown", "No"],
            "diabetes": [1, 0, 1, NAN],
            "stage": ["I", "III", "II", "IV"],
            "ward": ["North", "South", "East", "North"],
        }
    )
)


def worked_out(formula, table=PATIENTS):
    bound = bind(parse(formula), table.column)
    values = evaluate(bound.tree, {each.name: each.values for each in table.columns}, len(table))
    return bound.column("new", values)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("[Weight (kg)] / (height / 100) ^ 2", [20, 60.5 / 1.6**2, NAN, NAN]),
        ("admitted - born", [30, 365, NAN, -1]),
        ('admitted - "1950-01-01" < 31', [1, 0, 0, 0]),
        ("year(born + 365)", [1951, 2001, NAN, 1981]),
        ("first(born, admitted) - min(admitted, admitted + 1)", [-30, -365, 0, 1]),
        ('died == "Yes" or mi == "Yes"', [1, 0, 1, NAN]),
        ("died AND mi", [NAN, 0, NAN, 0]),
        ("not diabetes", [0, 1, 0, NAN]),
        ('smoker = "yes"', [1, 0, NAN, 0]),
        ('smoker == "Unknown"', [0, 0, 1, 0]),
        ("2 * smoker + diabetes", [3, 0, NAN, NAN]),
        ('stage >= "III"', [0, 1, 0, 1]),
        ("died == mi", [NAN, 1, NAN, NAN]),
        ("if(diabetes, 5, height + 5)", [5, 165, 5, 5]),
        ("if(died, 1, 2)", [1, 2, NAN, NAN]),
        ("-2 ^ 2 + 2 ^ 3 ^ 2 + 2 ** -1 − 8 ÷ 4 × 2", [504.5] * 4),
        ("round(2.5) + round(-0.5) + round(1.005, 2)", [3.01] * 4),
        ("logistic(ln(3)) + log10(100) + log2(8)", [5.75] * 4),
        ("1 / height > 5", [0, 0, 0, NAN]),
        ("missing(died) + present(born)", [1, 1, 1, 2]),
    ],
)
def test_values_worked_out_by_hand(formula, expected):
    np.testing.assert_allclose(worked_out(formula).values, expected, rtol=1e-14)


def test_bands_include_their_lower_end_and_text_makes_a_category():
    bands = worked_out("bands([Weight (kg)], 60.5, 90)")
    assert [bands.text(row) for row in range(4)] == ["60.5 to < 90", "60.5 to < 90", "", "≥ 90"]
    assert bands.ordered and bands.levels[0] == "< 60.5"
    text = worked_out('if(height > 165, "Tall", if(height > 0, "Short", ward))')
    assert [text.text(row) for row in range(4)] == ["Tall", "Short", "Tall", "North"]


def random_number(rng, frame, depth):
    """A formula, and the same in pandas, whose nullable types follow three-valued logic."""
    if depth == 0:
        name = str(rng.choice(frame.columns))
        value = round(rng.uniform(0.5, 3), 2)
        return (
            (written_name(name), frame[name])
            if rng.random() < 0.7
            else (f"{value}", pd.Series(value, frame.index))
        )
    (a, x), (b, y) = (random_number(rng, frame, depth - 1) for _ in range(2))
    c, flag = random_condition(rng, frame, depth - 1)
    options = {
        f"({a} + {b})": lambda: x + y,
        f"({a} - {b})": lambda: x - y,
        f"({a} * {b})": lambda: x * y,
        f"({a} / {b})": lambda: x / y,
        f"({a} ^ 2)": lambda: x**2,
        f"(-{a})": lambda: -x,
        f"log({a})": lambda: np.log(x),
        f"sqrt(abs({a}))": lambda: np.sqrt(x.abs()),
        f"max({a}, {b})": lambda: pd.concat([x, y], axis=1).max(axis=1, skipna=False),
        f"first({a}, {b})": lambda: x.fillna(y),
        f"({a} * {c})": lambda: x * flag.astype(float),
        f"if({c}, {a}, {b})": lambda: x.where(flag.fillna(False), y).mask(flag.isna() & (x != y)),
    }
    text = str(rng.choice(list(options)))
    with np.errstate(all="ignore"):
        return text, options[text]().replace([np.inf, -np.inf], NAN)


def random_condition(rng, frame, depth):
    if depth == 0:
        (a, x), (b, y) = (random_number(rng, frame, 0) for _ in range(2))
        sign, test = [("<", "lt"), (">=", "ge"), ("==", "eq"), ("!=", "ne")][rng.integers(4)]
        return f"({a} {sign} {b})", getattr(x.astype("Float64"), test)(y.astype("Float64"))
    (a, x), (b, y) = (random_condition(rng, frame, depth - 1) for _ in range(2))
    return [(f"({a} and {b})", x & y), (f"({a} or {b})", x | y), (f"(not {a})", ~x)][rng.integers(3)]


@pytest.mark.parametrize("seed", range(4))
def test_random_formulas_give_the_digits_of_pandas(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((60, 3)) < 0.15, NAN, rng.integers(-4, 9, (60, 3)) / 2)
    frame = pd.DataFrame(values, columns=["a", "Weight [kg]", "or"])
    table = table_from_frame(frame)
    for _ in range(15):
        for formula, expected in (random_number(rng, frame, 3), random_condition(rng, frame, 3)):
            np.testing.assert_array_equal(worked_out(formula, table).values, expected.astype(float), formula)


@pytest.mark.parametrize(
    ("formula", "at_fault", "words"),
    [
        ("hieght * 2", "hieght", "Did you mean “height”"),
        ("(height + 1", "(", "never closed"),
        ("height + 1)", ")", "never opened"),
        ("[Weight (kg) / 2", "[", "never closed"),
        ("height * ", "*", "stops too soon"),
        ("height * / 2", "/", "missing before"),
        ("Heart rate + 1", "rate", "square brackets"),
        ("Weight (kg) / 2", "Weight (kg)", "square ones"),
        ("1,5 * height", ",", "with a point"),
        ("1 < height < 3", "<", "two things at a time"),
        ("died & mi", "&", "Write and"),
        ('died == "Yess"', '"Yess"', "Choose “No” or “Yes”"),
        ("ward + 1", "ward", "not numbers"),
        ('ward > "North"', 'ward > "North"', "no order"),
        ("height or died", "height", "not a yes or no"),
        ("born * 2", "born", "is a date"),
        ("born > 1950", "1950", "not a date"),
        ('born > "03/04/2020"', '"03/04/2020"', "not a date"),
        ("bands(height, 3, 2)", "bands(height, 3, 2)", "lowest to the highest"),
        ("if(died, 1)", "if(died, 1)", "Write it like"),
        ("1e999", "1e999", "too large"),
        ('__import__("os")', '__import__("os")', "no function"),
        ("height.__class__", "height.__class__", "no column"),
        ("(" * 31 + "1" + ")" * 31, "(", "deep"),
        ("-" * 500 + "1", "-" * 101 + "1", "steps"),
        ("1" * 4001, "1", "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_pointed_at(formula, at_fault, words):
    with pytest.raises(FormulaError) as caught:
        worked_out(formula)
    assert formula[caught.value.start : caught.value.end] == at_fault
    assert words in str(caught.value)


def test_any_jumble_gives_values_or_a_plain_mistake():
    rng, values = np.random.default_rng(0), 0
    atoms = ["height", "born", "died", "stage", "ward", "2", '"Yes"', '"2020-01-01"', "(-1e300)"]
    shapes = [
        "{} + {}",
        "{} - {}",
        "{} ^ {}",
        "{} < {}",
        "{} == {}",
        "{} or {}",
        "min({}, {})",
        "first({}, {})",
    ]
    shapes += ["if(died, {}, {})", "round({}, {})", "year({}) * {}", "bands({}, {})", "{} {}", "{}, {}"]
    for _ in range(2500):
        inner = f"({rng.choice(shapes).format(*rng.choice(atoms, 2))})"
        try:
            column = worked_out(rng.choice(shapes).format(*rng.permutation([inner, rng.choice(atoms)])))
        except FormulaError:
            continue
        values += bool([column.text(row) for row in range(4)])
    assert values > 100


def test_a_definition_is_split_at_its_first_equals_sign():
    found = parse_definition('Died or MI = died == "Yes" or mi = "Yes"')
    assert (found.name, found.formula) == ("Died or MI", 'died == "Yes" or mi = "Yes"')
    assert parse_definition("[age >= 65] = age >= 65").name == "age >= 65"
