"""How the names of columns and levels are tidied, compared and sorted."""

import re
import unicodedata
from functools import lru_cache

# Invisible characters go, and full-width letters and digits become plain ones.
_TYPED = dict.fromkeys((0, 0x1A, 0xAD, 0x200B, 0x200E, 0x200F, 0xFEFF)) | {
    c: c - 0xFEE0 for c in range(0xFF01, 0xFF5F)
}


def tidy(text: str) -> str:
    """Without outer, doubled or invisible spaces, and with accents composed one way."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text).translate(_TYPED)
    return " ".join(text.split())


@lru_cache(maxsize=100_000)
def folded(text: str) -> str:
    return tidy(text).casefold()


@lru_cache(maxsize=100_000)
def natural(name: str) -> tuple[str | int, ...]:
    """A sort key that ignores case and puts g2 before g10."""
    return tuple(int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold())))


@lru_cache(maxsize=100_000)
def tokens(name: str) -> str:
    """A name as lower-case words: "PatientID" and "patient_id" both give "patient id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
