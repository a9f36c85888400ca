"""Reading a table, which needs none of the models and so starts sooner."""

from argparse import Namespace
from typing import Any

from foldwise.choices import DataChoices
from foldwise.cli.text import notices_text, print_json, print_parts, table_text
from foldwise.data import ReadOptions, Table, describe, read_table
from foldwise.exhibits import Tabulation
from foldwise.wording import listed


def inspect(arguments: Namespace) -> None:
    table = read_data(arguments)
    if arguments.compute or arguments.correct:
        from foldwise.intake import written  # slow to import

        choices = written.with_formulas(DataChoices(), arguments.compute)
        table = written.extended(table, written.with_corrections(choices, table, arguments.correct))
    found = describe(table)
    if arguments.json:
        print_json(found)
        return
    rows = tuple(
        (column["name"], column["type"], column["role"], f"{column['missing']:,}", _contents(column))
        for column in found["columns"]
    )
    columns = Tabulation(
        "columns", f"{table.name}: {table.summary}", ("Column", "Type", "Role", "Missing", ""), rows
    )
    print_parts(table_text(columns), notices_text(table.notices))


def _contents(column: dict[str, Any]) -> str:
    if column["reason"] or "min" not in column:
        return str(column["reason"] or listed(column["levels"]))
    return " to ".join(end if isinstance(end, str) else f"{end:g}" for end in (column["min"], column["max"]))


def read_data(arguments: Namespace) -> Table:
    separator = "\t" if arguments.separator in ("tab", "\\t") else arguments.separator
    options = ReadOptions(
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        separator=separator,
        decimal=arguments.decimal,
        header_row=arguments.header_row,
    )
    return read_table(arguments.data, options)
