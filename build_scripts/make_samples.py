"""Writes the self-test's synthetic table in every format. Needs LibreOffice and Debian's `readstat`."""

import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from foldwise_gui.self_test.formats import SAMPLES

ROWS = 30
RELATION = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship '
    'Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/>'
    "</Relationships>"
)


def patients() -> pd.DataFrame:
    random = np.random.default_rng(1)
    bmi = random.normal(27, 4, ROWS).round(1)
    bmi[3] = np.nan
    age, died = random.normal(65, 10, ROWS).round(), random.choice(["No", "Yes"], ROWS)
    return pd.DataFrame({"age": age, "bmi": bmi, "died": died})


def record(kind: int, body: bytes = b"") -> bytes:
    """Of an Excel binary workbook. No body here is long enough to need a second byte for its length."""
    return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body


def wide(text: str) -> bytes:
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def write_xlsb(table: pd.DataFrame, file: Path) -> None:
    """No free program writes this format, so these are the fewest records that make one."""
    sheet = record(129) + record(148, struct.pack("<4I", 0, len(table), 0, table.shape[1] - 1)) + record(145)
    for row, values in enumerate([table.columns, *table.to_numpy()]):
        sheet += record(0, struct.pack("<I21x", row))
        for column, value in enumerate(values):
            place = struct.pack("<I4x", column)
            if isinstance(value, str):
                sheet += record(6, place + wide(value))
            elif not np.isnan(value):
                sheet += record(5, place + struct.pack("<d", value))
    listing = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Patients"))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", RELATION.format("officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", RELATION.format("worksheet", "worksheets/sheet1.bin"))
        book.writestr("xl/workbook.bin", record(131) + record(143) + listing + record(144) + record(132))
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))


def main() -> None:
    table, file = patients(), SAMPLES / "synthetic"
    named = file.with_suffix
    SAMPLES.mkdir(exist_ok=True)
    table.to_csv(named(".csv"), index=False)
    table.to_csv(named(".tsv"), index=False, sep="\t", encoding="utf-16")
    european = table.rename(columns={"age": "âge"})
    european.to_csv(named(".txt"), index=False, sep=";", decimal=",", encoding="cp1252")
    table.to_excel(named(".xlsx"), index=False, engine="xlsxwriter")
    write_xlsb(table, named(".xlsb"))
    for kind in ("xls", "ods"):
        convert = ["soffice", "--headless", "--convert-to", kind, "--outdir", str(SAMPLES)]
        subprocess.run([*convert, named(".xlsx")], check=True)
    pyreadstat.write_sav(table, named(".sav"))
    pyreadstat.write_sav(table, named(".zsav"), compress=True)
    pyreadstat.write_por(table, named(".por"))
    pyreadstat.write_dta(table, named(".dta"))
    pyreadstat.write_xport(table, named(".xpt"))
    subprocess.run(["readstat", "-f", named(".sav"), named(".sas7bdat")], check=True)


if __name__ == "__main__":
    main()
