"""Reading, typing and checking a CSV file, against a bare pandas.read_csv. Add --large for a million rows."""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.choices import DataChoices
from foldwise.data import read_table
from foldwise.intake import prepare

TARGET = 3.0  # times the bare read, at 100,000 x 50
BLOCK = 100_000


def write(path, rows, columns, missing):
    """An identifier, a date, a tenth text, and numbers of which 3% are missing."""
    rng = np.random.default_rng(1)
    for start in range(0, rows, BLOCK):
        count = min(BLOCK, rows - start)
        numbers = rng.normal(50, 10, (count, columns - 3 - columns // 10)).round(2)
        died = rng.random(count) < 1 / (1 + np.exp(6 - 0.1 * numbers[:, 0]))
        numbers[rng.random(numbers.shape) < 0.03] = np.nan
        others = {f"c{at}": rng.choice(["Never", "Former", "Current"], count) for at in range(columns // 10)}
        others |= {
            "id": start + np.arange(count),
            "admitted": np.datetime64("2020-01-01") + rng.integers(0, 1500, count),
            "died": np.where(died, "Yes", "No"),
        }
        frame = pd.concat([pd.DataFrame(numbers).add_prefix("x"), pd.DataFrame(others)], axis=1)
        frame.to_csv(path, mode="a", header=not start, index=False, na_rep=missing)


def seconds(work, repeats):
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def measure(rows, columns, missing):
    choices, repeats = DataChoices("died"), 3 if rows * columns < 6e6 else 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write(path, rows, columns, missing)
        bare = seconds(lambda: pd.read_csv(path), repeats)
        ours = seconds(lambda: prepare(read_table(path), choices), repeats)
        tracemalloc.start()
        table = prepare(read_table(path), choices).table
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    again = seconds(lambda: prepare(table, DataChoices("died", exclude=("x1",))), repeats)
    print(
        f"{rows:>9,} x {columns:<6,} gaps as {missing or 'blank':<5}  pandas "
        f"{bare:5.2f} s  Foldwise {ours:5.2f} s "
        f"({ours / bare:.1f}x)  after a click {again:.2f} s  peak {peak / 1e6:,.0f} MB",
        flush=True,
    )
    return ours / bare


def main():
    ratios = [measure(100_000, 50, missing) for missing in ("", "NA")]
    measure(500, 20_000, "")
    if "--large" in sys.argv:
        measure(1_000_000, 50, "")
    sys.exit(f"Slower than {TARGET:g} times pandas." if max(ratios) > TARGET else 0)


if __name__ == "__main__":
    main()
