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
            "The file is damaged, or is not text in a usual encoding. Choose its encoding, or save it as CSV UTF-8."
        )
    return match.encoding


def find_separator(lines: Sequence[str]) -> str:
    from clevercsv import Detector

    filled = [line.rstrip("\r\n")[:SAMPLE_WIDTH] for line in lines if line.strip()]
    # A separator stands in nearly every line, the header included, which a decimal comma does not.
    counts = {mark: sum(mark in line for line in filled) for mark in SEPARATORS}
    most = max(counts[mark] for mark in SEPARATORS[:-1])
    likely = [mark for mark in SEPARATORS[:-1] if counts[mark] == most > len(filled) / 2]
    if len(likely) == 1:
        return likely[0]
    sample = "\n".join(filled[:SAMPLE_LINES])
    dialect = Detector().detect(sample, delimiters=likely or list(SEPARATORS)) if sample else None
    return str(dialect.delimiter) if dialect and dialect.delimiter else (likely or [","])[0]
