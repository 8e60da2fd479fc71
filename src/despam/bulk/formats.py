"""The formats of --output. Workers render batches, and one writer joins them."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from despam.bulk.batches import Column
from despam.bulk.checking import Judged
from despam.bulk.json_lines import json_lines, json_text
from despam.bulk.layout import Layout, own_columns, own_names
from despam.corpus.tables.rows import text_of

# A spreadsheet takes a negative number for a number, so it stays as it is.
_FORMULA = re.compile(r"(?!-\d*\.?\d+(?:[eE][-+]?\d+)?\Z)\s*[-=+@＝＋－＠]")
_FORMULA_STARTS = frozenset("-=+@＝＋－＠ \t\r\n")


class Format(ABC):
    may_grow = False  # Whether a row may have columns that the first rows lack.
    header = b""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    @abstractmethod
    def render(self, judged: Judged) -> Any: ...

    @contextmanager
    def writer(self, path: Path) -> Iterator[Callable[[Any], object]]:
        with path.open("wb") as file:
            file.write(self.header)
            yield file.write


class JsonLines(Format):
    may_grow = True

    def render(self, judged: Judged) -> bytes:
        own = list(zip(own_names(judged.batch), own_columns(judged), strict=True))
        return json_lines(self.layout.fields, judged, own)


class Csv(Format):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        # Excel needs the mark to read UTF-8, but many programs take it for part of the first name.
        mark = codecs.BOM_UTF8 if layout.is_for_spreadsheet else b""
        self.header = mark + _csv([_csv_cells(layout.names)])

    def render(self, judged: Judged) -> bytes:
        layout, rows = self.layout, len(judged.verdicts)
        own = layout.arranged(own_names(judged.batch), own_columns(judged), rows)
        found = [
            map(repr, column) if type(column[0]) is float else _csv_cells(column)
            for column in map(judged.column, layout.fields)
        ]
        return _csv(zip(*map(_csv_cells, own), *found, strict=True))


def as_texts(column: Column) -> list[Any]:
    """Each cell as text, or None. Lists and objects become JSON."""
    return [
        cell
        if type(cell) is str or cell is None
        else (json_text if isinstance(cell, list | dict) else text_of)(cell)
        for cell in column
    ]


def _csv_cells(column: Column) -> list[str]:
    """Quoted here, since csv.writer takes half as long as checking a text does."""
    # An apostrophe tells a spreadsheet that what follows is text.
    texts = [
        "'" + text if text and text[0] in _FORMULA_STARTS and _FORMULA.match(text) else text or ""
        for text in as_texts(column)
    ]
    return [
        '"' + text.replace('"', '""') + '"'
        if "," in text or '"' in text or "\n" in text or "\r" in text or ";" in text
        else text
        for text in texts
    ]


def _csv(rows: Iterable[Iterable[str]]) -> bytes:
    return ("\r\n".join(map(",".join, rows)) + "\r\n").encode(errors="replace")
