"""Parquet files, read a few rows at a time."""

from collections.abc import Iterator
from typing import Any

from despam.corpus.reading import Stream
from despam.corpus.spool import spooled
from despam.corpus.tables.rows import Rows
from despam.errors import CorpusError
from despam.extras import needs_extra

_BATCH_ROWS = 1024
_BATCH_BYTES = 1 << 22


class ParquetCells(list[Any]):
    """A row's values, and its place in a pyarrow.RecordBatch, which alone has the exact types."""

    __slots__ = ("batch", "position")
    batch: Any
    position: int


def parquet_rows(stream: Stream, source: str) -> Rows:
    with needs_extra("parquet"):
        import pyarrow
        import pyarrow.parquet

    def read() -> Iterator[ParquetCells]:
        try:
            with spooled(stream) as file:
                table = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
                rows.schema, rows.names = table.schema_arrow, table.schema_arrow.names
                for batch in _batches(table):
                    values = zip(*map(python_values, batch.columns), strict=True)
                    for position, cells in enumerate(map(ParquetCells, values)):
                        cells.batch, cells.position = batch, position
                        yield cells
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = str(error).partition("\n")[0]
            raise CorpusError(f"{source} is damaged ({reason}); save it again") from error

    rows = Rows(enumerate(read(), 1), has_padding=False)
    return rows


def python_values(column: Any) -> list[Any]:
    """Times become text, since Python's own have no nanoseconds and end with the year 9999."""
    import pyarrow

    is_time = pyarrow.types.is_temporal(column.type)
    values: list[Any] = (column.cast(pyarrow.string()) if is_time else column).to_pylist()
    return values


def _batches(table: Any) -> Iterator[Any]:
    for number in range(table.num_row_groups):
        group = table.metadata.row_group(number)
        fitting = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
        yield from table.iter_batches(min(fitting + 1, _BATCH_ROWS), [number], use_threads=False)
