"""Using a calculator as its readers do: the page in Chromium, and the workbook in LibreOffice."""

import html
import json
import re
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFICE = shutil.which("soffice")
needs_browser = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed.")
needs_office = pytest.mark.skipif(not OFFICE, reason="LibreOffice is not installed.")

TYPIST = """<script>
const seen = PATIENTS.map((patient) => {
  for (const control of document.querySelectorAll("input, select")) {
    control.value = patient[control.name];
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const outputs = [...document.querySelectorAll("output")];
  return {
    values: outputs.map((output) => parseFloat(output.dataset.value)),
    shown: outputs.map((output) => output.textContent),
    cautions: document.getElementById("cautions").textContent,
  };
});
document.documentElement.dataset.seen = JSON.stringify(seen);
</script></body>"""


def in_browser(path, patients):
    """For each patient, the page's values, what it shows and its cautions."""
    typed = (
        patients.astype(str).fillna("").replace("nan", "").to_json(orient="records").replace("<", "\\u003c")
    )
    driven = path.with_name(f"driven-{path.name}")
    driven.write_text(path.read_text("utf-8").replace("</body>", TYPIST.replace("PATIENTS", typed)), "utf-8")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [BROWSER, *options, f"--user-data-dir={path.parent / 'browser'}", driven.as_uri()]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True).stdout
    return pd.DataFrame(json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', page)[1])))


def in_office(path, patients):
    """For each patient, the recalculated form's rows by their titles: the value, and the check beside it."""
    folder, book = path.with_suffix(""), openpyxl.load_workbook(path)
    folder.mkdir()
    for number, patient in enumerate(patients.to_dict("records")):
        for title, cell, *_ in book["Calculator"].iter_rows():
            if not cell.protection.locked:
                cell.value = None if pd.isna(patient[title.value]) else patient[title.value]
                if isinstance(cell.value, str):
                    cell.data_type = "s"
        book.save(folder / f"{number}.xlsx")
    profile = f"-env:UserInstallation={(path.parent / 'office').as_uri()}"
    command = [OFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], capture_output=True, timeout=600, check=True)
    forms = []
    for number in range(len(patients)):
        book = openpyxl.load_workbook(folder / "out" / f"{number}.xlsx", data_only=True)
        assert not any(cell.data_type == "e" for sheet in book for row in sheet for cell in row)
        forms.append({title: (value, check or "") for title, value, _, check in book["Calculator"].values})
    return forms
