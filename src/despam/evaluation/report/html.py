"""A report as one self-contained page. Every string is escaped unless `_tag` itself made it."""

from html import escape
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from despam.evaluation.report.blocks import (
    Block,
    Cell,
    Chart,
    Note,
    Quote,
    Quotes,
    Report,
    Table,
    Tiles,
)
from despam.evaluation.report.images import inline_svg
from despam.evaluation.report.palette import PALETTE
from despam.files import replacing

_HEAD = """<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_QUOTES = (
    "This page quotes messages, which may be private. To share it, make it again with --no-quotes."
)
_NO_QUOTES = "Messages and their words were left out of this page."
_WIDE_CHART = 8  # Inches.


class _Markup(str):
    """HTML that is safe as it stands."""


def save_html(report: Report, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(_page(report), "utf-8", errors="replace")  # A file name may not encode.


def _page(report: Report) -> str:
    sections = list(enumerate(report.sections))
    header = _tag(
        "header",
        _tag("p", f"despam · {report.kind}", class_="kind"),
        _tag("h1", report.title),
        _tag("p", report.summary, class_="summary"),
        _tag("p", _QUOTES if report.quotes_messages else _NO_QUOTES, class_="privacy"),
    )
    links = (_tag("a", section.title, href=f"#section-{at}") for at, section in sections)
    main = (
        _tag("section", _tag("h2", section.title), *map(_block, section.blocks), id=f"section-{at}")
        for at, section in sections
    )
    head = (_Markup(_HEAD), _tag("title", f"{report.kind}: {report.title}"), _tag("style", _css()))
    footer = _tag("footer", f"Made by despam {version('despam')}.")
    body = _tag("body", header, _tag("nav", *links), _tag("main", *main), footer)
    return "<!doctype html>\n" + _tag("html", _tag("head", *head), body, lang="en") + "\n"


def _tag(name: str, *children: str, **attributes: str) -> _Markup:
    pairs = (f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    inner = (child if isinstance(child, _Markup) else escape(child) for child in children)
    return _Markup(f"<{name}{''.join(pairs)}>{''.join(inner)}</{name}>")


def _css() -> _Markup:
    light = "".join(f"--{name}:{colour.light};" for name, colour in PALETTE.items())
    dark = "".join(f"--{name}:{colour.dark};" for name, colour in PALETTE.items())
    rules = files(__package__).joinpath("style.css").read_text("utf-8")
    return _Markup(f":root{{{light}}}@media (prefers-color-scheme:dark){{:root{{{dark}}}}}{rules}")


def _block(block: Block) -> _Markup:
    match block:
        case Note(text, is_warning):
            return _tag("p", text, class_="note warning" if is_warning else "note")
        case Tiles(tiles):
            parts = (map(_tag, ("span", "strong", "small"), tile) for tile in tiles)
            return _tag("div", *(_tag("div", *tile) for tile in parts), class_="tiles")
        case Table():
            caption = [_tag("figcaption", block.caption)] if block.caption else []
            return _card(block.title, _table(block), *caption, is_wide=block.is_wide)
        case Quotes(title, quotes):
            return _card(title, *(map(_quote, quotes) if quotes else [_tag("small", "None.")]))
        case Chart():
            image = _tag("div", _Markup(inline_svg(block)), class_="scroll")
            return _card(block.title, image, is_wide=block.size[0] >= _WIDE_CHART)


def _card(title: str, *children: str, is_wide: bool = False) -> _Markup:
    return _tag("figure", _tag("h3", title), *children, class_="wide" if is_wide else "")


def _table(table: Table) -> _Markup:
    def row(name: str, cells: list[Cell]) -> _Markup:
        return _tag(
            "tr", *(_cell(name, cell, at >= table.text_columns) for at, cell in enumerate(cells))
        )

    head = _tag("thead", row("th", list(map(Cell, table.columns))))
    body = _tag("tbody", *(row("td", cells) for cells in table.cells()))
    return _tag("div", _tag("table", head, body), class_="scroll")


def _cell(name: str, cell: Cell, is_number: bool) -> _Markup:
    classes = {
        "number": is_number,
        "best": cell.is_best,
        "muted": cell.is_muted,
        "bar spam": cell.bar > 0,
        "bar ham": cell.bar < 0,
    }
    return _tag(
        name,
        cell.text,
        _tag("small", cell.detail) if cell.detail else "",
        class_=" ".join(kind for kind, applies in classes.items() if applies),
        style=f"--length:{abs(cell.bar):.0%}" if cell.bar else "",
    )


def _quote(quote: Quote) -> _Markup:
    clues = (
        _tag(
            "li",
            _tag("bdi", clue.text),
            _tag("small", f"{clue.weight:+.2f}"),
            class_="spam" if clue.weight > 0 else "ham",
        )
        for clue in quote.clues
    )
    return _tag(
        "article",
        _tag("p", _tag("b", quote.label, class_=quote.label), _tag("small", quote.detail)),
        _tag("blockquote", quote.text, dir="auto"),
        _tag("ul", *clues) if quote.clues else "",
    )
