"""One synthetic table must read the same from every format. `build_scripts/make_samples.py` writes them."""

import csv
import shutil
from importlib.resources import files
from itertools import chain
from pathlib import Path

from foldwise.data import FORMATS, read_table
from foldwise_gui.self_test.checks import expect

SAMPLES = Path(str(files("foldwise_resources") / "samples"))
OTHER_NAMES = {".tab": ".tsv", ".dat": ".txt", ".xlsm": ".xlsx"}
WESTERN = "âge;créatinine (µmol/L)\n61;88,5\n74;102,0\n58;71,5\n"


def every_format(folder: Path) -> dict[str, int]:
    _, *written = csv.reader((SAMPLES / "synthetic.csv").read_text("utf-8").splitlines())
    expected = [[cell.removesuffix(".0") for cell in row] for row in written]
    rows = {}
    for suffix in chain(*FORMATS.values()):
        sample = SAMPLES / f"synthetic{OTHER_NAMES.get(suffix, suffix)}"
        table = read_table(shutil.copyfile(sample, folder / f"sample{suffix}"))
        cells = [[column.text(row) for column in table.columns] for row in range(len(table))]
        expect(cells == expected, f"the {suffix} sample holds the same values as the others")
        rows[suffix] = len(table)
    (folder / "western.csv").write_bytes(WESTERN.encode("cp1252"))
    names = list(read_table(folder / "western.csv").names)
    expect(names == ["âge", "créatinine (µmol/L)"], "a file from a French Excel keeps its accents")
    return rows
