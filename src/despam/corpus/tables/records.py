"""Tables that name their own columns: JSON and fastText's lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from despam.corpus.limits import MAX_JSON_ARRAY
from despam.corpus.tables.rows import NumberedRow, Rows
from despam.errors import CorpusError

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S*)")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)  # NaN is an empty cell.
_KEY_SAMPLE = 100
_MAX_KEYS = 1000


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
    return Rows(rows(), names, has_padding=False)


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
