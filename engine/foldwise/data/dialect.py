"""How a text file is written: its encoding and its separator."""

import codecs
import locale
from collections.abc import Sequence

from foldwise.data.layout import COMMENT
from foldwise.errors import InputError

SEPARATORS = (",", ";", "\t", "|", " ")
SAMPLE_LINES = 25
SAMPLE_WIDTH = 400
USUAL_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def find_encoding(raw: bytes) -> str:
    import chardet

    # Unrestricted, the library takes Western text with a few accents for some other code page.
    likely = [*USUAL_ENCODINGS, locale.getencoding()]
    found = chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=likely, compat_names=False, no_match_encoding=None
    )["encoding"]
    if found is None:
        raise InputError(
            "The file is damaged, or is not text in a usual encoding. Choose its encoding, "
            "or save it as CSV UTF-8."
        )
    return codecs.lookup(found).name.removesuffix("-sig").replace("-", "_")


def find_separator(lines: Sequence[str]) -> str:
    filled = [line[:SAMPLE_WIDTH].rstrip("\r\n").replace("\0", "") for line in lines if line.strip()]
    filled = [line for line in filled if not line.startswith(COMMENT)] or filled
    marks = [mark for mark in SEPARATORS if mark != " " or all(" " in line for line in filled)]
    sample = "\n".join(filled[:SAMPLE_LINES])
    if not any(mark in sample for mark in marks if mark != ","):  # nothing to choose between
        return ","
    from clevercsv import Detector  # slow to import

    dialect = Detector().detect(sample, delimiters=marks)
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","
