"""The parts of a report. All their strings are plain text, which each renderer makes safe."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from despam.verdict import Clue

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Note(NamedTuple):
    text: str
    is_warning: bool = False


class Tile(NamedTuple):
    label: str
    value: str
    detail: str = ""


class Tiles(NamedTuple):
    tiles: Sequence[Tile]


class Cell(NamedTuple):
    text: str
    detail: str = ""
    is_best: bool = False
    is_muted: bool = False
    bar: float = 0.0  # From -1 (a full bar for ham) to 1 (for spam).


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    caption: str = ""
    text_columns: int = 1  # The columns after these hold numbers.
    is_wide: bool = False

    def cells(self) -> Iterator[list[Cell]]:
        for row in self.rows:
            yield [Cell(cell) if isinstance(cell, str) else cell for cell in row]


class Quote(NamedTuple):
    label: str
    detail: str
    text: str
    clues: Sequence[Clue] = ()


class Quotes(NamedTuple):
    title: str
    quotes: Sequence[Quote]


class Chart(NamedTuple):
    """A figure that is drawn only if it is shown. `name` is its file's, and `size` is in inches."""

    name: str
    title: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (5.2, 3.3)


Block = Note | Tiles | Table | Quotes | Chart


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


class Report(NamedTuple):
    kind: str
    title: str
    summary: str
    sections: Sequence[Section]
    quotes_messages: bool

    def charts(self) -> list[Chart]:
        return [block for block in self._blocks() if isinstance(block, Chart)]

    def warnings(self) -> list[str]:
        return [note.text for note in self._blocks() if isinstance(note, Note) and note.is_warning]

    def _blocks(self) -> Iterator[Block]:
        return (block for section in self.sections for block in section.blocks)


def percent(share: float, digits: int = 1) -> str:
    """A share in per cent. One that is not quite 0 or 1 is never rounded to look so."""
    step = 10**-digits
    if 0 < 100 * share < step / 2:
        return f"<{step}%"
    if 0 < 100 - 100 * share <= step / 2:
        return f">{100 - step}%"
    return f"{share:.{digits}%}"
