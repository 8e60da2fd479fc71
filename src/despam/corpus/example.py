"""A message as the reader hands it over."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from despam.verdict import Label


@dataclass(slots=True)
class Example:
    """A text (str) or a raw mail (bytes), and where it was found. Unpacks as (message, label)."""

    message: str | bytes
    label: Label | None
    source: str
    row: "Row | None" = None

    def __iter__(self) -> Iterator[Any]:
        return iter((self.message, self.label))


@dataclass(slots=True, eq=False)
class Row(Mapping[str, object]):
    """A table's row by column name. Few callers look at it, so no dict is built."""

    names: Sequence[str]  # One list for all the rows of a table.
    cells: Sequence[object]

    def __getitem__(self, name: str) -> object:
        if name not in self.names:
            raise KeyError(name)
        column = self.names.index(name)
        return self.cells[column] if column < len(self.cells) else None

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
