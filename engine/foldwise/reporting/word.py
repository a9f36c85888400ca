"""The report as a Word document, with real styles so that a journal's template can take over."""

from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from foldwise.exhibits import Cell
from foldwise.reporting.cells import printable
from foldwise.reporting.document import (
    DOUBLE_COLUMN,
    Document,
    Heading,
    Images,
    NumberedFigure,
    NumberedTable,
    Paragraph,
)
from foldwise.reporting.typesetting import Setting, typeset

BODY_SIZE = 10
# Points: the lettering, the space before, the space after.
STYLES = {
    "Normal": (BODY_SIZE, 0, 6),
    "Title": (17, 0, 8),
    "Heading 1": (13, 16, 4),
    "Heading 2": (10.5, 10, 3),
    "Caption": (9, 4, 14),
    "List Bullet": (BODY_SIZE, 0, 3),
    "Formula": (9, 0, 4),
    "Table Title": (9, 18, 4),
    "Table Text": (8.5, 1.5, 1.5),
    "Note": (8.5, 3, 0),
    "Reference": (9, 0, 2),
}
PARAGRAPHS = {
    "body": "Normal",
    "author": "Normal",
    "bullet": "List Bullet",
    "note": "Note",
    "formula": "Formula",
    "reference": "Reference",
}
TONES = {"plain": "", "strong": "<w:b/>", "muted": '<w:color w:val="595959"/>'}
KEPT_WHOLE = 30  # rows; a longer table may run over a page
PAGE_TWIPS = Mm(DOUBLE_COLUMN).twips


def as_word(document: Document, images: Images) -> bytes:
    file = _blank(document.title)
    for block in document.blocks:
        match block:
            case Heading():
                heading = file.add_heading(printable(block.text), block.level)
                heading.paragraph_format.page_break_before = block.new_page or None
            case Paragraph():
                run = file.add_paragraph(style=PARAGRAPHS[block.style]).add_run(printable(block.text))
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW if block.style == "author" else None
            case NumberedTable():
                _add_table(file, block)
            case NumberedFigure():
                _add_figure(file, block, images(block))
    file.save(content := BytesIO())
    return content.getvalue()


def _blank(title: str) -> WordFile:
    file = docx.Document()
    properties, page = file.core_properties, file.sections[0]
    properties.title, properties.author, properties.comments = printable(title)[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(
        (210 - DOUBLE_COLUMN) / 2
    )
    page.footer_distance = Mm(10)
    for name, (size, before, after) in STYLES.items():
        style: Any = (
            file.styles[name] if name in file.styles else file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        )
        for inherited in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        font, layout = style.font, style.paragraph_format
        font.name, font.size, font.color.rgb = "Arial", Pt(size), RGBColor(0, 0, 0)
        font.bold = name.startswith(("Title", "Heading"))
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.line_spacing = 1.15 if size == BODY_SIZE else 1.0
        layout.keep_together = size < BODY_SIZE
    file.styles["Formula"].paragraph_format.left_indent = Mm(6)
    for language in file.styles.element.xpath(".//w:lang"):
        language.set(f"{{{language.nsmap['w']}}}val", "en-GB")
    footer = page.footer.paragraphs[0]
    footer.style, footer.alignment = file.styles["Note"], WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    )
    return file


def _add_figure(file: WordFile, block: NumberedFigure, image: bytes) -> None:
    holder, title = file.add_paragraph(), printable(block.figure.title)
    holder.alignment, holder.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    holder.paragraph_format.space_before, holder.paragraph_format.space_after = Pt(18), Pt(2)
    holder.paragraph_format.line_spacing = 1.0
    picture = holder.add_run().add_picture(BytesIO(image), width=Mm(block.width_mm))
    picture._inline.docPr.set("descr", title)
    caption = file.add_paragraph(style="Caption")
    caption.add_run(f"{block.label}. {title}.").bold = True
    caption.add_run(f" {printable(block.figure.caption)}")


def _add_table(file: WordFile, block: NumberedTable) -> None:
    setting, title = typeset(block.table), file.add_paragraph(style="Table Title")
    title.add_run(f"{block.label}. {printable(block.table.title)}").bold = True
    title.paragraph_format.keep_with_next = True
    title._p.addnext(parse_xml(_table_xml(setting)))
    notes = [file.add_paragraph(printable(note), "Note") for note in setting.notes]
    for note, _ in pairwise(notes[:6]):
        note.paragraph_format.keep_with_next = True


def _table_xml(setting: Setting) -> str:
    """Written out whole, since python-docx takes time in the square of the cells to fill one."""
    widths, last = [round(share * PAGE_TWIPS) for share in setting.shares], len(setting.rows)

    def cell(entry: Cell, width: int, number: int) -> str:
        rule = '<w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>'
        kept = (last <= KEPT_WHOLE or number < 3 or number >= last - 1) and (
            number < last or bool(setting.notes)
        )
        text = escape(printable(entry.text)).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
        borders, keep = rule if number == 0 else "", "<w:keepNext/>" if kept else ""
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{borders}</w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="TableText"/>{keep}</w:pPr>'
            f"<w:r><w:rPr>{TONES[entry.tone if number else 'strong']}</w:rPr>"
            f'<w:t xml:space="preserve">{text}</w:t></w:r></w:p></w:tc>'
        )

    rows = "".join(
        f"<w:tr><w:trPr><w:cantSplit/>{'' if number else '<w:tblHeader/>'}</w:trPr>"
        f"{''.join(cell(entry, width, number) for entry, width in zip(row, widths))}</w:tr>"
        for number, row in enumerate((setting.header, *setting.rows))
    )
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        '<w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>'
        '<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="0" w:type="dxa"/>'
        f'<w:right w:w="110" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>"
    )
