"""The calculator as a workbook of live formulas, with no macro. Users' text is only ever a cell's value.

Inside a formula a gap is an error, which spreads as NaN does. A cell shows it as text instead.
"""

import io
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from foldwise.errors import InputError
from foldwise.formulas.tree import Name, Node, Number
from foldwise.reporting.calculator.description import Calculator, Field, Result, Span
from foldwise.reporting.cells import printable

FORM, WORKINGS, LEVELS = "Calculator", "Workings", "Levels"
NOT_KNOWN = '"not known"'
DAY_OF_1970 = 25_569  # in a spreadsheet
LARGEST = 1e300
LONGEST_FORMULA = 8192  # characters, in Excel
FIRST_FIELD = 4  # row, from 0
HEADINGS = {"Patient": "left", "Value": "right", "Development data": "center", "Check": "left"}
WIDTHS = (40, 18, 22, 46)  # of the form's columns, in characters
LINE_HEIGHT = 15  # points


def _infix(sign: str, left: str, right: str) -> str:
    return f"({left}{sign}{right})"


def _compare(sign: str, left: str, right: str) -> str:
    return f"IF({left}{sign}{right},1,0)"


def _function(name: str, *arguments: str) -> str:
    return f"{name}({','.join(arguments)})"


def _switch(value: str, *pairs: str) -> str:
    kept = [(old, new.strip("()")) for old, new in zip(pairs[::2], pairs[1::2]) if "NA()" not in (old, new)]
    old, new = (",".join(pair[side].strip("()") for pair in kept) for side in (0, 1))
    return f"INDEX({{{new}}},1,MATCH({value},{{{old}}},0))" if kept else "NA()"


# The same as foldwise.formulas.operations.OPERATIONS.
OPERATIONS: dict[str, Callable[..., str]] = {
    **{sign: partial(_infix, sign) for sign in "+-*/^"},
    **{sign: partial(_compare, sign) for sign in ("<", "<=", ">", ">=")},
    **{
        name: partial(_function, name.upper())
        for name in ("min", "max", "log10", "exp", "sqrt", "abs", "round")
    },
    "==": partial(_compare, "="),
    "!=": partial(_compare, "<>"),
    "negative": "(0-{0})".format,
    "and": "IF(OR(IFERROR({0},1)=0,IFERROR({1},1)=0),0,{0}*{1})".format,
    "or": "IF(OR(IFERROR({0},0)=1,IFERROR({1},0)=1),1,{0}+{1})".format,
    "not": "(1-{0})".format,
    "if": "IF(ISERROR({0}),IF({1}={2},{1},NA()),IF({0}=1,{1},{2}))".format,
    "missing": "IF(ISERROR({0}),1,0)".format,
    "first": lambda *values: reduce(partial(_function, "IFERROR"), values),
    "log": "LN({0})".format,
    "log2": "LOG({0},2)".format,
    "floor": "INT({0})".format,
    "logistic": "(1/(1+EXP(MIN(0-{0},700))))".format,
    "year": f"YEAR({{0}}+{DAY_OF_1970})".format,
    "bands": lambda value, *cuts: f"({'+'.join(_compare('>=', value, cut) for cut in cuts)})",
    "switch": _switch,
    "within": "IF(AND({0}>={1},{0}<={2}),{0},NA())".format,
}


def _number(value: float) -> str:
    if math.isnan(value):
        return "NA()"
    text = repr(float(min(max(value, -LARGEST), LARGEST))).removesuffix(".0").upper()
    return f"({text})" if text.startswith("-") else text


def as_workbook(calculator: Calculator) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _Writer(book, calculator).write()
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, calculator: Calculator) -> None:
        self.book, self.calculator = book, calculator
        self.form, self.workings, self.levels = map(book.add_worksheet, (FORM, WORKINGS, LEVELS))
        names = [field.name for field in calculator.fields] + [step.name for step in calculator.steps]
        self.rows = {name: row for row, name in enumerate(names, 1)}  # of the workings, from 0
        self.gaps = {each.name for each in calculator.fields} | {
            each.name for each in calculator.steps if each.may_be_missing
        }

    def style(self, **looks: Any) -> Any:
        return self.book.add_format({"valign": "top", "text_wrap": True} | looks)

    def cell(self, name: str, sheet: str = "") -> str:
        return f"{sheet}!B{self.rows[name] + 1}" if sheet else f"B{self.rows[name] + 1}"

    def formula(self, node: Node) -> str:
        if isinstance(node, Number):
            return _number(node.value)
        if isinstance(node, Name):
            cell = self.cell(node.name)
            return f"IF(ISNUMBER({cell}),{cell},NA())" if node.name in self.gaps else cell
        return OPERATIONS[node.operation](*map(self.formula, node.arguments))

    def write(self) -> None:
        calculator, form, heading = self.calculator, self.form, self.style(bold=True, bottom=1)
        self.paragraph(0, calculator.title, bold=True, font_size=14)
        self.paragraph(1, "Fill in the shaded cells. Leave one empty if it is not known.")
        for column, (title, align) in enumerate(HEADINGS.items()):
            form.write_string(FIRST_FIELD - 1, column, title, self.style(bold=True, bottom=1, align=align))
        self.workings.write_row(0, 0, ("Step", "Value", "Refused"), heading)
        spans = {span.name: span for span in calculator.spans}
        for at, field in enumerate(calculator.fields):
            self.ask(at, field, spans.pop(field.name, None))
        row = FIRST_FIELD + len(calculator.fields)
        for span in spans.values():  # of computed predictors
            self.formula_in(
                form,
                row,
                1,
                f'IF({self.known()},{self.cell(span.name, WORKINGS)},"")',
                self.style(align="right", num_format="0.0##"),
            )
            self.label(row, span.title, span, '""')
            row += 1
        for step in calculator.steps:
            text = self.formula(step.formula)
            self.workings.write_string(self.rows[step.name], 0, printable(step.label))
            self.formula_in(
                self.workings,
                self.rows[step.name],
                1,
                f"IFERROR({text},{NOT_KNOWN})" if step.may_be_missing else text,
            )
        for row, result in enumerate(calculator.results, row + 1):  # noqa: B020
            self.answer(row, result)
        self.paragraph(row + 2, calculator.warning, bold=True)
        for below, text in enumerate(calculator.about, row + 3):
            self.paragraph(below, text, font_color="#5a6573")
        self.finish()

    def finish(self) -> None:
        for column, width in enumerate(WIDTHS):
            self.form.set_column(column, column, width)
        self.workings.set_column(0, 0, 60)
        self.workings.set_column(1, 1, 20)
        self.form.hide_gridlines(2)
        self.form.set_selection(FIRST_FIELD, 1, FIRST_FIELD, 1)
        self.form.fit_to_pages(1, 0)
        for sheet in (self.form, self.workings, self.levels):
            sheet.protect(options={"format_columns": True, "format_rows": True})  # against slips; no password

    @staticmethod
    def formula_in(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
        if len(text) >= LONGEST_FORMULA:
            raise InputError("This model has too many terms for a workbook. Write its calculator as .html.")
        # With no stored value, it is worked out on opening.
        sheet.write_formula(row, column, f"={text}", style, "")

    def paragraph(self, row: int, text: str, **looks: Any) -> None:
        style, size = self.style(**looks), looks.get("font_size", 11) / 11
        self.form.merge_range(row, 0, row, len(WIDTHS) - 1, "", style)
        self.form.write_string(row, 0, printable(text), style)
        self.form.set_row(row, LINE_HEIGHT * size * math.ceil(size * len(text) / sum(WIDTHS)) + 4)

    def known(self) -> str:
        return f"{self.cell(self.calculator.known, WORKINGS)}>0"

    def ask(self, at: int, field: Field, span: Span | None) -> None:
        row, own = FIRST_FIELD + at, self.rows[field.name]
        typed = f"{FORM}!B{row + 1}"
        low, high = map(_number, field.valid)
        looks = {
            "locked": False,
            "bg_color": "#e6effb",
            "border": 1,
            "border_color": "#b4bcc7",
            "align": "right",
        }
        if field.levels:
            for place, level in enumerate(field.levels):
                self.levels.write_string(place, at, printable(level))
            choices = f"{LEVELS}!{xl_range_abs(0, at, len(field.levels) - 1, at)}"
            # MATCH would take a level's * or ? for a wildcard.
            same = f'EXACT({choices},{typed}&"")'
            sound, value = f"SUMPRODUCT(1*{same})=1", f"SUMPRODUCT({same}*ROW({choices}))-1"
            rule: dict[str, Any] = {"validate": "list", "source": f"={choices}"}
            looks["num_format"] = "@"
        else:
            sound = f"IF(ISNUMBER({typed}),AND({typed}>={low},{typed}<={high}),FALSE)"
            value = f"{typed}-{DAY_OF_1970}" if field.is_date else typed
            least, most = (min(max(end, -LARGEST), LARGEST) for end in field.valid)
            rule = {"validate": "decimal", "criteria": "between", "minimum": least, "maximum": most}
            looks["num_format"] = "yyyy-mm-dd" if field.is_date else "General"
        empty = ",".join([f'TRIM({typed}&"")=""', *(f"{typed}={_number(code)}" for code in field.codes)])
        self.form.write_blank(row, 1, None, self.style(**looks))
        self.form.data_validation(row, 1, row, 1, rule | {"error_message": field.refusal})
        self.workings.write_string(own, 0, printable(field.title))
        self.formula_in(self.workings, own, 1, f"IF(OR({empty},C{own + 1}=1),{NOT_KNOWN},{value})")
        self.formula_in(self.workings, own, 2, f"IF(OR({empty},{sound}),0,1)")
        unknown = f"NOT(ISNUMBER({self.cell(field.name, WORKINGS)}))"
        filled = f'IF(AND({self.known()},{unknown}),"Not known, so filled in.","")'
        self.label(row, field.title, span, f'IF({WORKINGS}!C{own + 1}=1,"{field.refusal}",{filled})')

    def label(self, row: int, title: str, span: Span | None, check: str) -> None:
        self.form.write_string(row, 0, printable(title), self.style())
        if span:
            cell = self.cell(span.name, WORKINGS)
            outside = f"IF(ISNUMBER({cell}),OR({cell}<{_number(span.low)},{cell}>{_number(span.high)}),FALSE)"
            check = f'IF({outside},"Outside the range of the development data.",{check})'
            self.form.write_string(row, 2, span.text, self.style(font_color="#5a6573", align="center"))
        self.formula_in(self.form, row, 3, check, self.style(font_color="#9a4a00"))

    def answer(self, row: int, result: Result) -> None:
        refused = f"SUM({WORKINGS}!C2:C{len(self.calculator.fields) + 1})>0"
        value = f'IF(OR({refused},NOT({self.known()})),"–",{self.cell(result.name, WORKINGS)})'
        if result.decimals is None:
            shown = '[<0.001]"<0.1%";[>0.999]">99.9%";0.0%'
        else:
            shown = f"#,##0.{'0' * result.decimals}".removesuffix(".")
        self.form.write_string(row, 0, printable(result.title), self.style(bold=True))
        self.formula_in(
            self.form, row, 1, value, self.style(bold=True, font_size=14, align="right", num_format=shown)
        )
