"""The words that clinical tables use, and how names and levels are compared, ordered and listed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

YES = frozenset(
    {"1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "checked"}
)
NO = frozenset(
    {"0", "no", "n", "false", "f", "nein", "nee", "nej", "non", "não", "falsch", "faux", "unchecked"}
)
YES |= {"j", "tak", "evet", "igen", "kyllä", "да", "是", "vero", "verdadero", "verdadeiro", "waar"}
NO |= {"nie", "hayır", "nem", "нет", "否", "falso", "onwaar", "nei", "nao"}
EVENT = YES | {"dead", "died", "death", "deceased", "expired", "event", "case", "positive", "pos", "present"}
EVENT |= {"malignant", "disease", "relapse", "recurrence", "+"}
EVENT |= {"verstorben", "tot", "décédé", "fallecido", "muerto", "deceduto", "overleden", "óbito"}
NO_EVENT = NO | {
    "alive",
    "survived",
    "living",
    "censored",
    "no event",
    "control",
    "negative",
    "neg",
    "absent",
}
NO_EVENT |= {"benign", "healthy", "none", "-", "lebend", "vivant", "vivo", "levend"}

# What programs write for an empty cell, and what people write, which among text may be a true level.
BLANKS = frozenset(
    {"n/a", "n.a.", "nan", "null", "<na>", ".", "?", "#n/a", "#na", "#null!", "#div/0!", "#value!"}
)
BLANKS |= {"#ref!", "#num!", "#name?", "#nv", "\\n", "nat"}
MISSING = BLANKS | {
    "na",
    "unknown",
    "unk",
    "missing",
    "nk",
    "-",
    "--",
    "–",
    "—",
    "k.a.",
}
MISSING |= {"not done", "not known", "not measured", "not recorded", "not available", "not applicable"}

# Invisible characters go, and full-width letters and digits become plain ones.
_TYPED = dict.fromkeys((0, 0x1A, 0xAD, 0x200B, 0x200E, 0x200F, 0xFEFF)) | {
    c: c - 0xFEE0 for c in range(0xFF01, 0xFF5F)
}

SCALES = (
    ("none", "no", "absent", "normal", "minimal", "mild", "moderate", "severe", "very severe", "critical"),
    ("none", "very low", "low", "normal", "medium", "intermediate", "moderate", "high", "very high"),
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("never", "rarely", "sometimes", "often", "always"),
    ("underweight", "normal", "overweight", "obese"),
)
ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
STAGE = re.compile(r"(?:(?:stage|grade|class|nyha|asa) ?)?(0|[ivx]+) ?([abc]?\d?)")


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


def tokens(name: str) -> str:
    """A name as lower-case words: "PatientID" and "patient_id" both give "patient id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def scale_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from low to high, if they belong to a well-known scale."""
    if not 3 <= len(levels) <= 30:
        return None
    for scale in SCALES:
        if all(level.casefold() in scale for level in levels):
            return sorted(levels, key=lambda level: scale.index(level.casefold()))
    stages = {level: STAGE.fullmatch(level.casefold()) for level in levels}
    ranks = {
        level: (ROMAN.index(stage[1]), stage[2])
        for level, stage in stages.items()
        if stage and stage[1] in ROMAN
    }
    return sorted(levels, key=ranks.__getitem__) if len(ranks) == len(levels) else None


def number_text(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e17 else f"{value:.12g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(part: float, whole: float) -> str:
    share = 100 * part / whole if whole else 0.0
    return f"{share:.1f}%" if 0 < share < 1 or 99 < share < 100 else f"{share:.0f}%"


def listed(items: Iterable[str], joiner: str = "and", most: int = 6) -> str:
    shown = [item if len(item) <= 60 else item[:59] + "…" for item in items]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(items: Iterable[str], joiner: str = "and") -> str:
    return listed((f"“{item}”" for item in items), joiner)
