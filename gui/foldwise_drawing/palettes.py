"""The colours of the light and dark window, and of paper."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    hover: str
    border: str
    outline: str  # of controls
    grid: str
    text: str
    muted: str
    disabled: str
    accent: str  # as a fill under white text
    accent_hover: str
    accent_text: str
    tint: str  # the accent, pale enough to lie under ordinary text
    warning_tint: str
    error_tint: str
    neutral: str  # marks that belong to no model
    series: tuple[str, ...]  # after Okabe and Ito, so that colour-blind readers can tell them apart
    heat: tuple[str, ...]  # from low to high


LIGHT = Colours(
    window="#f4f5f7",
    card="#ffffff",
    hover="#eaedf1",
    border="#dfe3e8",
    outline="#b4bcc7",
    grid="#edf0f3",
    text="#1b2430",
    muted="#5a6573",
    disabled="#a2aab5",
    accent="#1f66c1",
    accent_hover="#1856a6",
    accent_text="#1a5cb0",
    tint="#e6effb",
    warning_tint="#fdf3dc",
    error_tint="#fdeae8",
    neutral="#737d8a",
    series=("#0072b2", "#d55e00", "#009e73", "#c2649a", "#d99400", "#43a5dc", "#4b3a96", "#7a5230"),
    heat=("#8fbfe0", "#f7f7f5", "#efac7c"),
)

DARK = Colours(
    window="#16191e",
    card="#1f232a",
    hover="#2b313a",
    border="#313741",
    outline="#515a68",
    grid="#2a2f38",
    text="#e6e9ee",
    muted="#a0aab8",
    disabled="#646d7a",
    accent="#2c70cc",
    accent_hover="#3a7fdc",
    accent_text="#84b6f7",
    tint="#1e304b",
    warning_tint="#382e17",
    error_tint="#3f2322",
    neutral="#929caa",
    series=("#4a9fe0", "#f08136", "#2cc198", "#e093bf", "#ecbb3f", "#98dbf7", "#a797f0", "#c29a74"),
    heat=("#1f5580", "#262a31", "#8a4a1c"),
)

PAPER = replace(LIGHT, text="#000000", muted="#222222", outline="#444444", grid="#eeeeee")
# Line styles and symbols tell the models apart where colour cannot.
GREY_PAPER = replace(
    PAPER,
    neutral="#787878",
    series=("#000000", "#555555", "#2b2b2b", "#6e6e6e"),
    heat=("#8c8c8c", "#d0d0d0", "#ffffff"),
)
