"""What one pass over a corpus understood and skipped."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Table:
    """A table that was read. `missing` counts the empty cells of each column."""

    source: str
    columns: list[str]
    rows: int = 0
    missing: dict[str, int] = field(default_factory=dict)
    schema: Any = None  # A Parquet file's pyarrow.Schema.
    is_from_spreadsheet: bool = field(default=False, compare=False)
    text_column: str | None = field(default=None, compare=False)

    def as_dict(self) -> dict[str, Any]:
        keys = ("source", "columns", "text_column", "rows", "missing")
        return {key: getattr(self, key) for key in keys}


class Notes:
    """Gathers like remarks, so that a thousand files make one line."""

    def __init__(self) -> None:
        self.tables: list[Table] = []
        self.unread = 0  # Files that were skipped though they may hold messages.
        self.last_unread = ""
        self._remarks: dict[str, tuple[int, str]] = {}

    def add(self, remark: str, source: str) -> None:
        count, first = self._remarks.get(remark, (0, source))
        self._remarks[remark] = count + 1, first

    def skip(self, what: str, source: str) -> None:
        self.add(f"skipped {what}", source)

    def give_up(self, what: str, source: str) -> None:
        self.unread += 1
        self.last_unread = f"it has only {what}"
        self.skip(what, source)

    def lines(self) -> list[str]:
        return [
            f"{first}{f' and {count - 1:,} more' if count > 1 else ''}: {remark}"
            for remark, (count, first) in self._remarks.items()
        ]


def quoted(value: object) -> str:
    """A value from a file, fit for one line of an error."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def listed(values: Sequence[object]) -> str:
    return ", ".join(map(quoted, values[:12])) + (", …" if len(values) > 12 else "")
