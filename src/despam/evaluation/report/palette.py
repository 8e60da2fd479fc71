"""The colours of a report. Charts are drawn in the light ones, and the page swaps in the dark."""

from typing import NamedTuple


class Colour(NamedTuple):
    light: str
    dark: str


PALETTE = {
    "page": Colour("#f5f6f8", "#111419"),
    "card": Colour("#ffffff", "#1a1e26"),
    "ink": Colour("#1c2330", "#e7eaf0"),
    "muted": Colour("#626c7d", "#9aa4b5"),
    "line": Colour("#e2e5eb", "#2d3440"),
    "ham": Colour("#1d72b8", "#62adf0"),
    "spam": Colour("#cf4a1f", "#ff8f66"),
    "green": Colour("#12805c", "#4ccb9c"),
    "purple": Colour("#7a4fd0", "#b294f5"),
    "amber": Colour("#b57d00", "#ecc04f"),
    "pink": Colour("#c93d8a", "#f585c0"),
    "cyan": Colour("#0aa2b8", "#5fdbec"),
}
INK, MUTED, LINE, CARD, HAM, SPAM, GREEN, PURPLE = (
    PALETTE[name].light
    for name in ("ink", "muted", "line", "card", "ham", "spam", "green", "purple")
)
SERIES = [
    PALETTE[name].light for name in ("ham", "spam", "green", "purple", "amber", "pink", "cyan")
]
