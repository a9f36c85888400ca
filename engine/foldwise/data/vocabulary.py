"""The words that clinical tables use for yes and no, for a gap, and for the steps of a scale."""

import re
from collections.abc import Sequence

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
BLANKS |= {"#ref!", "#num!", "#name?", "#nv", "#spill!", "#calc!", "#wert!", "#valeur!", "\\n", "nat"}
BLANKS |= {"nask", "asku", "navu"}  # those of REDCap's codes for a gap that can mean nothing else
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
# REDCap's standard codes for a gap. Most are abbreviations of other things too, so they count only beside
# numbers or yes and no, or after their label, as in "No information (NI)".
GAP_CODE = re.compile(r"NI|INV|UNK|NASK|ASKU|NAV|NAVU|MSK|NA|NP")
LABELLED_GAP = re.compile(
    r"(?:No information|Invalid|Unknown|Not asked|Asked but unknown|Temporarily unavailable|Not available"
    rf"|Masked|Not applicable|Not present|Missing) \((?:{GAP_CODE.pattern})\)"
)

SCALES = (
    ("none", "no", "absent", "normal", "minimal", "mild", "moderate", "severe", "very severe", "critical"),
    ("none", "very low", "low", "normal", "medium", "intermediate", "moderate", "high", "very high"),
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("never", "rarely", "sometimes", "often", "always"),
    ("underweight", "normal", "overweight", "obese"),
)
ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
STAGE = re.compile(r"(?:(?:stage|grade|class|nyha|asa) ?)?(0|[ivx]+) ?([abc]?\d?)")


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
