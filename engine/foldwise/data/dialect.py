"""How a text file is written: its encoding and its separator."""

import locale
from collections.abc import Sequence

from foldwise.errors import InputError

SEPARATORS = (",", ";", "\t", "|", " ")
SAMPLE_LINES = 25
SAMPLE_WIDTH = 400


def find_encoding(raw: bytes) -> str:
    from charset_normalizer import from_bytes

    # Unrestricted, the library takes Western text with a few accents for some other code page.
    likely = ["utf_8", "utf_16", "utf_32", "cp1252", locale.getencoding()]
    match = from_bytes(raw, cp_isolation=likely, threshold=1.0).best()
    if match is None:
        raise InputError(
            "The file is damaged, or is not text in a usual encoding. Choose its encoding, "
            "or save it as CSV UTF-8."
        )
    return match.encoding


def find_separator(lines: Sequence[str]) -> str:
    from clevercsv import Detector

    filled = [line[:SAMPLE_WIDTH].rstrip("\r\n").replace("\0", "") for line in lines if line.strip()]
    marks = [mark for mark in SEPARATORS if mark != " " or all(" " in line for line in filled)]
    dialect = Detector().detect("\n".join(filled[:SAMPLE_LINES]) or ",", delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","
