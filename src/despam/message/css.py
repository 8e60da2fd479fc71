"""The styles that keep text from a reader's eyes."""

import re
from functools import lru_cache
from typing import NamedTuple

WHITE = ("white", "#fff", "#ffffff", "ffffff", "rgb(255,255,255)")

_ZERO = re.compile(r"0*\.?0+(?:[a-z]{2,3}|%)?")
_UNREADABLE_SIZE = re.compile(rf"{_ZERO.pattern}|[0-2](?:\.\d+)?p[xt]")
_OFF_SCREEN = re.compile(r"(?:left|top|indent):-\d{3}")
_MAY_HIDE = re.compile(
    r":(?:(?<=display:)none|hidden|transparent|white|#fff|fff|rgb\(255|-\d{3}"
    r"|(?<=ity:)[.0]|(?<=size:)[.0-2](?![1-9]|(?<=[12])0))"
)
_HIDING_IN_SHEET = re.compile(r"[yY]\s*+:\s*+(?i:none|hidden|0(?!\.0*[1-9]))")
_RULE = re.compile(r"\}([.#][A-Za-z][\w-]{0,60}+)\{([^{}]{1,300}+)(?=\})")
_MEDIA_QUERY = re.compile(r"@media[^{@]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_MAX_SELECTORS = 20


class Style(NamedTuple):
    hides_all: bool = False
    hides_text: bool = False  # Unless an inner element sets a size or a colour of its own.
    colour: str = ""


PLAIN = Style()


@lru_cache(4096)
def read_style(declarations: str) -> Style:
    compact = _compact(declarations)
    if not _MAY_HIDE.search(compact):
        return PLAIN
    value = _by_property(compact).get
    is_clipped = value("overflow") == "hidden" and any(
        _ZERO.fullmatch(value(side, "")) for side in ("height", "max-height", "width", "max-width")
    )
    return Style(
        hides_all=is_clipped
        or value("display") == "none"
        or value("visibility") == "hidden"
        or bool(_ZERO.fullmatch(value("opacity", "")) or _OFF_SCREEN.search(compact)),
        hides_text=value("color") == "transparent"
        or bool(_UNREADABLE_SIZE.fullmatch(value("font-size", ""))),
        colour=value("color", ""),
    )


def background_of(declarations: str) -> str:
    values = _by_property(_compact(declarations))
    return values.get("background-color") or values.get("background", "")


def hiding_selectors(sheet: str) -> str:
    """A selector for the classes and ids that a style sheet hides on every screen."""
    if not _HIDING_IN_SHEET.search(sheet):
        return ""
    rules = _RULE.findall(_MEDIA_QUERY.sub("", "}" + "".join(sheet.split())))
    hiding = [
        name
        for name, style in rules
        if _HIDING_IN_SHEET.search(style) and read_style(style).hides_all
    ]
    return ",".join(hiding[:_MAX_SELECTORS])


def _compact(declarations: str) -> str:
    return "".join(declarations[:1000].lower().split()).replace("!important", "")


def _by_property(compact: str) -> dict[str, str]:
    return dict(declaration.partition(":")[::2] for declaration in compact.split(";"))
