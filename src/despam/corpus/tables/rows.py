"""A table as its format gives it, before anything is known about its columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Cells = list[Any]
NumberedRow = tuple[int, Cells]


@dataclass(slots=True)
class Rows:
    """Each row with its line number. Without `names`, a header may be among the rows."""

    numbered: Iterator[NumberedRow]
    names: list[str] | None = None
    delimiter: str = ","  # What stood between the parts of a text that spills over its column.
    has_padding: bool = True  # Whether an empty row is mere layout, or a record.
    schema: Any = None
    is_from_spreadsheet: bool = False


def text_of(cell: object) -> str:
    """A cell as a spreadsheet shows it, where every number is a float and NaN means empty."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell)


def filled(cells: Cells) -> list[str]:
    return [text for cell in cells if (text := text_of(cell).strip())]


def filled_column(rows: Sequence[Cells], column: int) -> list[str]:
    return filled([row[column] for row in rows if column < len(row)])


def mostly(values: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(value)) for value in values) >= len(values) > 0


def used_width(cells: Cells) -> int:
    """The number of cells up to the last that holds something."""
    width = len(cells)
    while width and cells[width - 1] in ("", None):
        width -= 1
    return width
