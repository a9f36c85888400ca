import pytest

from foldwise.exhibits import Axis, Figure, Tabulation
from foldwise.reporting.document import Document, NumberedTable, Paragraph
from foldwise_drawing import fonts, printing

NO_FONT = "\U00010fe0"  # Elymaic


@pytest.fixture
def written(app, monkeypatch):
    if not fonts._lacks_font(NO_FONT):
        pytest.skip("This computer has a font for every script tried.")
    blocks, add = [], printing._Pages.add
    monkeypatch.setattr(
        printing._Pages, "add", lambda pages, block: (blocks.append(block), add(pages, block))
    )
    return blocks


def test_letters_without_a_font_are_announced_and_leave_a_mark(written, caplog):
    table = NumberedTable("Table 1", Tabulation("t", "Âge ≥ 65", (f"a{NO_FONT}",), (("1",),)))
    printing.as_pdf(Document("Report", (table,)), lambda _: b"")
    assert "no font for some letters (ELYMAIC)" in written[0].text
    assert caplog.messages == [written[0].text]
    assert (written[1].table.title, written[1].table.header) == ("Âge ≥ 65", ("a□",))
    assert fonts.with_boxes(Figure("f", "", Axis(NO_FONT), Axis(), ())).x.label == "□"


def test_ordinary_text_is_left_alone(written, caplog):
    printing.as_pdf(Document("Report", (paragraph := Paragraph("Zürich, −0.5 × β²†"),)), lambda _: b"")
    assert (written, caplog.messages) == ([paragraph], [])
