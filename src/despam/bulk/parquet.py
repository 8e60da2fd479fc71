"""Parquet output. Columns that come from Parquet never leave Arrow, so keep their exact types."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from despam.bulk.batches import Column
from despam.bulk.checking import Judged
from despam.bulk.formats import Format, as_texts
from despam.bulk.layout import Layout, own_columns, own_names
from despam.errors import DespamError
from despam.extras import needs_extra

with needs_extra("parquet"):
    import pyarrow
    import pyarrow.parquet

_NUMBERS = ("probability", "confidence", "score")
_ROW_GROUP_BYTES = 1 << 23


class Parquet(Format):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        schema = layout.schema or pyarrow.schema((name, pyarrow.string()) for name in layout.own)
        for field, name in layout.fields.items():
            kind = pyarrow.float64() if field in _NUMBERS else pyarrow.string()
            schema = schema.append(pyarrow.field(name, kind))
        self._schema = schema

    def render(self, judged: Judged) -> Any:
        batch, layout = judged.batch, self.layout
        own = own_columns(judged) if batch.arrow is None else batch.arrow.columns
        own = layout.arranged(own_names(batch), own, len(batch.sources))
        columns = [*own, *map(judged.column, layout.fields)]
        arrays = []
        for column, field in zip(columns, self._schema, strict=True):
            try:
                arrays.append(_array(column, field))
            except (pyarrow.ArrowException, ValueError) as error:
                raise DespamError(
                    f"{batch.sources[-1]}: column {field.name!r} is not of the first rows' type, "
                    f"{field.type}; give each kind of table its own --output, or write .jsonl"
                ) from error
        return pyarrow.RecordBatch.from_arrays(arrays, schema=self._schema)

    @contextmanager
    def writer(self, path: Path) -> Iterator[Callable[[Any], object]]:
        held: list[Any] = []
        size = 0

        def flush() -> None:
            file.write_table(pyarrow.Table.from_batches(held, self._schema))
            held.clear()

        def write(batch: Any) -> None:
            nonlocal size
            held.append(batch)
            size += batch.get_total_buffer_size()
            if size >= _ROW_GROUP_BYTES:
                size = 0
                flush()

        with path.open("wb") as sink, pyarrow.parquet.ParquetWriter(sink, self._schema) as file:
            yield write
            if held:
                flush()


def arrow_rows(rows: Sequence[Any]) -> Any:
    """Consecutive ParquetCells as one RecordBatch: a copy, since a slice pickles its whole."""
    runs = (list(run) for _, run in groupby(rows, lambda cells: id(cells.batch)))
    return pyarrow.concat_batches([run[0].batch.slice(run[0].position, len(run)) for run in runs])


def _array(column: Column, field: Any) -> Any:
    array: Any = column
    if not isinstance(array, pyarrow.Array):
        if type(column[0]) is float and field.type == pyarrow.float64():
            return pyarrow.array(column, field.type)
        array = _strings(as_texts(column))
    if array.null_count and not field.nullable:
        raise ValueError("empty cells in a required column")
    if array.type == field.type:
        return array
    if array.null_count == len(array):
        return pyarrow.nulls(len(array), field.type)
    cast = array.cast(field.type)
    if not cast.cast(array.type).equals(array):  # "007" is not 7.
        raise ValueError("the cast changes values")
    return cast


def _strings(texts: list[Any]) -> Any:
    try:
        return pyarrow.array(texts, pyarrow.string())
    except UnicodeEncodeError:  # JSON and file names can hold lone surrogates.
        encoded = [text and text.encode(errors="replace") for text in texts]
        return pyarrow.array(encoded, pyarrow.string())
