"""Tables that name their own columns: JSON, fastText's lines and Parquet."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from despam.corpus.limits import MAX_JSON_ARRAY
from despam.corpus.reading import Stream
from despam.corpus.spool import spooled
from despam.corpus.tables.rows import NumberedRow, Rows
from despam.errors import CorpusError
from despam.extras import needs_extra

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is an empty cell.
_KEY_SAMPLE = 100
_MAX_KEYS = 1000
_PARQUET_BATCH = 1024


def json_rows(lines: Iterator[str], source: str) -> Rows:
    """A key that first appears far down is a column from there on."""
    names: list[str] = []
    known: set[str] = set()

    def add_names(record: dict[str, object]) -> None:
        names.extend(islice((key for key in record if key not in known), _MAX_KEYS - len(names)))
        known.update(names)

    def rows() -> Iterator[NumberedRow]:
        for number, record in chain(sample, records):
            if not known.issuperset(record):
                add_names(record)
            yield number, list(map(record.get, names))

    records = _json_objects(lines, source)
    sample = list(islice(records, _KEY_SAMPLE))
    for _, record in sample:
        add_names(record)
    return Rows(rows(), names)


def _json_objects(lines: Iterator[str], source: str) -> Iterator[tuple[int, dict[str, object]]]:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    for number, line in numbered:
        is_array = line.lstrip().startswith("[")
        if is_array:
            line = _whole(chain([line], lines), source)
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            number += getattr(error, "lineno", 1) - 1 if is_array else 0
            reason = getattr(error, "msg", "too deep or too long")
            raise CorpusError(
                f"{source}:{number}: not valid JSON ({reason}); "
                "write an object a line, or use --format lines"
            ) from None
        for position, record in enumerate(value, 1) if is_array else [(number, value)]:
            if not isinstance(record, dict):
                raise CorpusError(
                    f'{source}:{position}: not a JSON object; write {{"text": …, "label": …}}'
                )
            yield position, record


def _whole(lines: Iterator[str], source: str) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size > MAX_JSON_ARRAY:
            raise CorpusError(
                f"{source}: the array has over {MAX_JSON_ARRAY:,} characters; save it as JSON Lines"
            )
    return "".join(parts)


def fasttext_rows(lines: Iterator[str]) -> Rows:
    rows = (
        (number, [" ".join(parts[1::2]), "".join(parts[::2]).strip()])
        for number, parts in enumerate(map(_FASTTEXT_LABEL.split, lines), 1)
    )
    return Rows(rows, ["label", "text"])


def parquet_rows(stream: Stream, source: str) -> Rows:
    with needs_extra("parquet"):
        import pyarrow
        import pyarrow.parquet
    names: list[str] = []

    def rows() -> Iterator[tuple[object, ...]]:
        try:
            with spooled(stream) as file:
                table = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
                names.extend(table.schema_arrow.names)
                for batch in table.iter_batches(_PARQUET_BATCH, use_threads=False):
                    yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise CorpusError(f"{source} is damaged ({reason}); save it again") from error

    return Rows(enumerate(map(list, rows()), 1), names)
