"""Cuts a stream of examples into batches, each small enough to hold and to send."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from operator import length_hint
from typing import Any, NamedTuple

from despam.corpus import Example
from despam.corpus.example import Row

Column = Sequence[Any]

MAX_MESSAGES = 8192
_MAX_EXPLAINED = 128  # Explaining takes far longer than checking.
MAX_SIZE = 1 << 20  # Bytes or characters. The message that passes this ends its batch.


class Batch(NamedTuple):
    """Messages and, if they are rows of a table and these are wanted, that table's own columns."""

    sources: list[str]
    messages: list[str | bytes]
    names: list[str] | None = None
    columns: Sequence[Column] = ()
    arrow: Any = None  # In place of `columns`, the pyarrow.RecordBatch of rows from Parquet.


def in_batches(examples: Iterable[Example], with_columns: bool, explain: bool) -> Iterator[Batch]:
    most = min(MAX_MESSAGES, _MAX_EXPLAINED) if explain else MAX_MESSAGES
    held: list[Example] = []
    size, names = 0, None
    for example in examples:
        if with_columns:
            row = example.row
            if (None if row is None else row.names) is not names:
                if held:
                    yield _batch(held)
                held, size, names = [], 0, None if row is None else row.names
            if row is not None:
                size += sum(map(length_hint, row.cells), len(row.cells))
        else:
            example.row = None  # Its other cells may be large.
        held.append(example)
        size += len(example.message)
        if size >= MAX_SIZE or len(held) == most:
            yield _batch(held)
            held, size = [], 0
    if held:
        yield _batch(held)


def _batch(examples: list[Example]) -> Batch:
    sources = [example.source for example in examples]
    messages = [example.message for example in examples]
    rows: list[Row] = [example.row for example in examples if example.row is not None]
    if not rows:
        return Batch(sources, messages)
    from despam.corpus.tables.parquet import ParquetCells

    names, cells = list(rows[0].names), [row.cells for row in rows]
    if isinstance(cells[0], ParquetCells):
        from despam.bulk.parquet import arrow_rows

        return Batch(sources, messages, names, arrow=arrow_rows(cells))
    # Rows above a JSON key's first appearance are shorter than the names.
    return Batch(sources, messages, names, [column[1:] for column in zip_longest(names, *cells)])
