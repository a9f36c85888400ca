"""Numbers and lists, as they read in a sentence."""

from collections.abc import Iterable

WHOLE_FROM = 1000  # larger numbers are shown without decimals
LONGEST_ITEM = 60  # characters


def number_text(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e17 else f"{value:.12g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(part: float, whole: float) -> str:
    share = 100 * part / whole if whole else 0.0
    return f"{share:.1f}%" if 0 < share < 1 or 99 < share < 100 else f"{share:.0f}%"


def listed(items: Iterable[str], joiner: str = "and", most: int = 6, *, whole: bool = False) -> str:
    """Long items are shortened, unless each must stay `whole` to make sense, as "Smoking = never" must."""
    shown = [item if whole or len(item) <= LONGEST_ITEM else item[: LONGEST_ITEM - 1] + "…" for item in items]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(items: Iterable[str], joiner: str = "and") -> str:
    return listed((f"“{item}”" for item in items), joiner)


def brief(value: float) -> str:
    """A number to about four figures, for reading only."""
    return (f"{value:.0f}" if abs(value) >= WHOLE_FROM else f"{value:.4g}").replace("-", "−")


def titled(name: str, label: str, unit: str) -> str:
    """How a column is shown: "Age (years)"."""
    words = label or name
    return f"{words} ({unit})" if unit and f"({unit})" not in words else words
