"""Prints a report in a terminal. Its charts are left to the page and the PNG files."""

from collections.abc import Iterator

import click
from rich import box, table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from despam.cli.terminal import printable
from despam.evaluation.report.blocks import Block, Cell, Note, Quote, Quotes, Report, Table, Tiles

_PIPED_WIDTH = 100
_COLOURS = {"ham": "blue", "spam": "red"}


def print_report(report: Report) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    with console.capture() as capture:
        console.print(_text(report.title, "bold"))
        console.print(_text(report.summary))
        for section in report.sections:
            console.print()
            console.rule(_text(section.title, "bold"), align="left", style="dim")
            for block in section.blocks:
                for part in _block(block):
                    console.print(part)
    click.echo("\n".join(line.rstrip() for line in capture.get().split("\n")), nl=False)


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Note(text, is_warning):
            yield Text.assemble(("Warning: " if is_warning else "", "bold yellow"), _text(text))
        case Tiles(tiles):
            cells = [Cell(tile.value, tile.detail) for tile in tiles]
            yield ""
            yield _table(Table("", [tile.label for tile in tiles], [cells], text_columns=0))
        case Table():
            yield _heading(block.title)
            yield _table(block)
            if block.caption:
                yield _text(block.caption, "dim")
        case Quotes(title, quotes):
            yield _heading(title)
            for quote in quotes:
                yield from _quote(quote)


def _table(block: Table) -> table.Table:
    grid = table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style=""
    )
    for at, heading in enumerate(block.columns):
        is_text = at < block.text_columns
        grid.add_column(_text(heading), justify="left" if is_text else "right", overflow="fold")
    for cells in block.cells():
        grid.add_row(*map(_cell, cells))
    return grid


def _cell(cell: Cell) -> Text:
    text = _text(cell.text, "bold green" if cell.is_best else "dim" if cell.is_muted else "")
    return Text.assemble(text, "\n", _text(cell.detail, "dim")) if cell.detail else text


def _quote(quote: Quote) -> Iterator[RenderableType]:
    label = (f"{quote.label:<5}", _COLOURS.get(quote.label, "yellow"))
    yield Text.assemble(label, " ", _text(quote.detail, "dim"))
    lines = [_text(quote.text)]
    if quote.clues:
        clues = (
            _text(f"{clue.text} {clue.weight:+.2f}", _COLOURS["spam" if clue.weight > 0 else "ham"])
            for clue in quote.clues
        )
        lines.append(Text(", ").join(clues))
    yield Padding(Text("\n").join(lines), (0, 0, 0, 6), expand=False)


def _heading(title: str) -> Text:
    return Text("\n") + _text(title, "bold")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
