"""Formulas against the same in pandas, and the matching of rows after an update. Times are processor time."""

import time
import timeit

import numpy as np
from scipy.special import expit

from foldwise.choices import DataChoices
from foldwise.data import table_from_frame
from foldwise.data.interview import Interview
from foldwise.formulas import bind, evaluate, names_in, parse, parse_definition
from foldwise.intake.computing import compute
from foldwise.intake.settling import Settler
from foldwise.intake.updating import update
from tests.intake.clinic import clinic

IN_PANDAS = {
    "bmi = [Weight (kg)] / (height / 100) ^ 2": lambda f: f["Weight (kg)"] / (f["height"] / 100) ** 2,
    "age = (admitted - born) / 365.25": lambda f: (f["admitted"] - f["born"]).dt.days / 365.25,
    'mace = died == "Yes" or mi == "Yes"': lambda f: (f["died"] == "Yes") | (f["mi"] == "Yes"),
    'risk = logistic(-6 + 0.03 * height + 0.3 * (sex == "M"))': lambda f: expit(
        -6 + 0.03 * f["height"] + 0.3 * (f["sex"] == "M")
    ),
    "points = 2 * (height > 180) + if([Weight (kg)] >= 90, 3, 0)": lambda f: (
        2 * (f["height"] > 180) + (3.0 * (f["Weight (kg)"] >= 90)).where(f["Weight (kg)"].notna())
    ),
}


def milliseconds(work, *arguments, repeat=15):
    return 1000 * min(
        timeit.repeat(lambda: work(*arguments), timer=time.process_time, number=1, repeat=repeat)
    )


def from_text(table, formula):
    phrase = parse.__wrapped__(formula)
    tree = bind(phrase, table.column).tree
    return evaluate(tree, {name: table.column(name).values for name in names_in(tree)}, len(table))


def with_checks(table, computed):
    return compute(Settler(table, DataChoices(), Interview({})), [computed])


def main():
    for rows in (1_000, 100_000):
        frame = clinic(rows=rows)
        table = table_from_frame(frame)
        print(f"{rows:,} rows: ours, pandas, ratio; and ours with the checks of the columns, in ms")
        for definition, in_pandas in IN_PANDAS.items():
            computed = parse_definition(definition)
            np.testing.assert_array_equal(from_text(table, computed.formula), in_pandas(frame))
            ours, theirs = milliseconds(from_text, table, computed.formula), milliseconds(in_pandas, frame)
            checked = milliseconds(with_checks, table, computed)
            print(f"  {computed.name:<8} {ours:6.2f} {theirs:6.2f} {ours / theirs:5.2f} {checked:7.2f}")
        newer = table_from_frame(frame.sample(frac=0.99, random_state=0))
        print(f"  update   {milliseconds(update, table, newer, DataChoices('died'), repeat=2):6.0f}")


if __name__ == "__main__":
    main()
