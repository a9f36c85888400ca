import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pytest
from openpyxl.utils.escape import unescape
from PIL import Image

import foldwise
from foldwise.errors import InputError
from foldwise.exhibits import Cell, Tabulation
from foldwise.measures.measure import p_phrase
from foldwise.reporting.cells import as_cell
from foldwise.reporting.document import Document, Heading, NumberedTable, Paragraph
from foldwise.reporting.report import write_report
from foldwise.reporting.typesetting import in_parts
from foldwise.validation.recording import reopened
from foldwise.validation.results import Results
from foldwise_drawing import printing
from foldwise_drawing.printing import renderer
from tests.project.synthetic import KINDS, REGRESSION, compare, patients, usual

MARKUP, FORMULA = "<b>crp</b> & <img src=x>", "=1+1"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.rows, self.tags, self.text, self._in_cell = [], [], "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, text):
        self.text += text
        if self._in_cell:
            self.rows[-1][-1] += text


def prose(document):
    return " ".join(block.text for block in document.blocks if isinstance(block, Paragraph))


@pytest.fixture(scope="module")
def study():
    """With markup and a formula in its names and values."""
    here, there = (
        patients(seed).rename(columns={"crp": MARKUP, "sex": FORMULA}).replace({"stage": {"late": "=2+2"}})
        for seed in (0, 1)
    )
    models = ["logistic", foldwise.ModelSpec("lasso", name="<i>Mine</i>\x0b")]
    return compare("binary", models, here, external=there, predictors=["age", MARKUP, FORMULA, "stage"])


@pytest.fixture(scope="module")
def folder(study, qapp, tmp_path_factory):
    study.report(path := tmp_path_factory.mktemp("paper") / "all")
    return path


@pytest.mark.parametrize("view", ["performance", "coefficients", "equation"])
def test_word_html_and_excel_have_the_numbers_on_screen(study, folder, view):
    table = next(exhibit for exhibit in study.view(view).exhibits if isinstance(exhibit, Tabulation))
    word = [
        [cell.text.replace("\n", " ") for cell in row.cells]
        for each in docx.Document(folder / "report.docx").tables
        for row in each.rows
    ]
    html, book = (
        Page(folder / "report.html").rows,
        openpyxl.load_workbook(folder / "tables.xlsx", read_only=True),
    )
    [sheet] = [
        book[name] for name, title, *_ in list(book["Contents"].values)[3:] if unescape(title) == table.title
    ]
    for row, in_excel in zip(table.rows, list(sheet.values)[3:]):
        cells = [as_cell(entry) for entry in row]
        assert [cell.text.replace("\x0b", " ") for cell in cells] in word
        assert [cell.text.replace("\x0b", " ") for cell in cells] in html
        wanted = [n for cell in cells for n in (cell.value, cell.lower, cell.upper) if n is not None]
        assert [n for n in in_excel if isinstance(n, int | float)] == pytest.approx(wanted, rel=1e-12)


def test_names_stay_text_and_the_page_needs_nothing_else(folder):
    page = Page(folder / "report.html")
    assert MARKUP in page.text
    assert not {"i", "script", "link", "a"} & {tag for tag, _ in page.tags}
    assert all(own["src"].startswith("data:image/png") for tag, own in page.tags if tag == "img")
    assert any(
        MARKUP in each.text and FORMULA in each.text
        for each in docx.Document(folder / "report.docx").paragraphs
    )
    book = openpyxl.load_workbook(folder / "tables.xlsx", read_only=True)
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert FORMULA in {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_every_figure_comes_in_four_formats_at_a_journal_width(study, folder):
    figures = write_report(study.results).figures
    assert len(list((folder / "figures").iterdir())) == 4 * len(figures) > 30
    for block, shape in zip(figures, docx.Document(folder / "report.docx").inline_shapes, strict=True):
        files = {
            file.suffix: file for file in folder.glob(f"figures/{block.label.lower().replace(' ', '-')}-*")
        }
        assert block.width_mm in (85, 170)
        for suffix in (".png", ".tiff"):
            with Image.open(files[suffix]) as image:
                assert image.info["dpi"][0] == pytest.approx(300, abs=0.1)
                assert image.width == round(block.width_mm / 25.4 * 300)
                aspect = image.height / image.width
        page = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", files[".pdf"].read_bytes())
        drawing = ElementTree.parse(files[".svg"]).getroot()
        for width, height in (
            (float(page[1]) * 25.4 / 72, float(page[2]) * 25.4 / 72),
            (float(drawing.get("width").removesuffix("mm")), float(drawing.get("height").removesuffix("mm"))),
            (shape.width.mm, shape.height.mm),
        ):
            assert (width, height) == pytest.approx((block.width_mm, aspect * block.width_mm), abs=0.7)


def test_a_long_table_runs_over_pages_in_the_pdf(qapp):
    def pages(rows):
        table = Tabulation("t", "Long", ("Row",), tuple((f"row {n}",) for n in range(rows)))
        pdf = renderer().pdf(Document("", (NumberedTable("Table 1", table),)), None)
        return len(re.findall(rb"/Type /Page\b", pdf))

    assert pages(10) == 1
    assert pages(120) in (3, 4)


def test_no_page_of_the_pdf_ends_with_a_heading(qapp, monkeypatch):
    pages, set_text = {}, printing._Pages._set

    def noting(self, text, before):
        set_text(self, text, before)
        pages[text.toPlainText().split()[0]] = self._number

    monkeypatch.setattr(printing._Pages, "_set", noting)
    for lines in range(20, 45, 4):
        blocks = (*[Paragraph("Line")] * lines, Heading("Head"), Heading("Sub", 2), Paragraph("Body " * 300))
        renderer().pdf(Document("", blocks), None)
        assert pages["Head"] == pages["Sub"] == pages["Body"]


def test_a_wide_table_is_divided_and_loses_no_cell():
    cells = tuple(Cell(f"0.{n}00 (0.100 to 0.900)", n / 10, 0.1, 0.9) for n in range(9))
    first, second = in_parts(Tabulation("t", "Wide", ("Model", *"ABCDEFGHI"), (("Lasso", *cells),)))
    assert (first.header, first.rows) == (("Model", *"ABCDE"), (("Lasso", *cells[:5]),))
    assert (second.header, second.rows) == (("Model", *"FGHI"), (("Lasso", *cells[5:]),))


def test_patients_leave_only_on_request(folder, qapp, tmp_path):
    assert {file.name for file in folder.iterdir()} == {
        "figures",
        "report.docx",
        "report.html",
        "report.pdf",
        "tables.xlsx",
    }
    study = compare("continuous", ["linear"], predictors=["age"])
    study.report(tmp_path, patient_predictions=True, dpi=600)
    own = list(openpyxl.load_workbook(tmp_path / "patient-predictions.xlsx").active.values)
    assert own[0] == (
        "Row of the table",
        "weight",
        "Linear regression (held out)",
        "Linear regression (fitted to)",
    )
    assert [row[1] for row in own[1:]] == patients().weight.tolist()
    assert [row[3] for row in own[1:]] == pytest.approx(study.predict(patients()).iloc[:, 0].tolist())
    book = openpyxl.load_workbook(tmp_path / "tables.xlsx")
    points = {row[3:5] for sheet in book for row in sheet.values}
    assert len(points) > 100
    assert not points & {(held_out, weight) for _, weight, held_out, _ in own[1:]}


@pytest.mark.parametrize("kind", KINDS)
def test_the_text_is_written_from_the_run(kind):
    results = usual(kind).results
    document, lead = write_report(results), results.plan.outcome.lead
    text = prose(document)
    for words in (
        "the data of 180 patients",
        "A separate set of 150 patients",
        "stratified 2-fold cross-validation",
        "missing in 12 rows (7%)",
        "seed was 2027",
        f"NumPy {np.__version__}",
        lead.text(results.estimate(REGRESSION[kind], "external", lead)),
    ):
        assert words in text.replace("95% CI ", "")
    assert text.count("not a certified medical device") == 1
    assert ("was a competing event" in text) == (kind == "competing")
    assert "Breiman" not in text
    listing = [block.text for block in document.blocks if getattr(block, "style", "") == "reference"]
    cited = {int(n) for group in re.findall(r"\[([\d,]+)\]", text) for n in group.split(",")}
    assert cited == set(range(1, len(listing) + 1))


@pytest.mark.parametrize(
    ("scheme", "words"),
    [
        ("apparent", "There was no validation"),
        ("split", "one split of the patients"),
        ("bootstrap", "bootstrap with 20 resamples"),
        ("loo", "leave-one-out"),
    ],
)
def test_each_scheme_is_described(scheme, words):
    data = patients(count=90)
    data.loc[:2, "died"] = None
    adults = (foldwise.Filter("age", ">=", ("50",)),)
    study = compare("binary", ["logistic", "firth"], data, validation=scheme, resamples=20, filters=adults)
    text = prose(write_report(study.results))
    assert words in text
    assert (
        f"Of 90 rows in the data, {len(data.query('age >= 50').dropna(subset='died'))} were analysed" in text
    )
    assert "no external validation" in text
    assert ("not a published method" in text) == (scheme != "apparent")


def test_it_says_how_many_runs_were_tried_and_refuses_a_stopped_one():
    reported = usual("binary").results
    stopped = Results(reported.plan, reported.folds[:1])
    assert "analysis 2 of 3" in prose(write_report(reported, (stopped, reported, replace(reported))))
    with pytest.raises(InputError, match="stopped before it finished"):
        write_report(stopped)


@pytest.mark.parametrize("kind", KINDS)
def test_a_validation_elsewhere_is_reported_too(kind):
    document = write_report(usual(kind).model().validate(patients(1)).results)
    assert document.title.startswith("Evaluation of a model")
    assert "without refitting" in prose(document)
    assert len(document.figures) >= 3


def test_a_model_that_failed_is_a_limitation():
    wide = patients(count=60).join(
        patients(count=60)[[]].assign(
            **{f"g{n}": np.random.default_rng(n).normal(size=60) for n in range(70)}
        )
    )
    study = compare("binary", ["logistic", "ridge"], wide, predictors=[f"g{n}" for n in range(70)])
    assert "Logistic regression failed in" in prose(write_report(study.results))


def test_a_reopened_study_reports_the_methods_that_ran(monkeypatch):
    ran = compare("binary", ["lasso"], predictors=["age", "crp"]).results
    monkeypatch.setattr("foldwise.validation.methods.INNER_FOLDS", 7)
    assert "inner 5-fold" in prose(write_report(reopened(ran.plan, ran.folds, 0, ran.record)))
    assert "inner 7-fold" in prose(write_report(compare("binary", ["lasso"], predictors=["age"]).results))


@pytest.mark.parametrize(
    ("p", "text"), [(1e-9, "P < 0.001"), (0.0012, "P = 0.001"), (0.234, "P = 0.23"), (0.999, "P > 0.99")]
)
def test_p_values_are_written_one_way(p, text):
    assert p_phrase(p) == text
