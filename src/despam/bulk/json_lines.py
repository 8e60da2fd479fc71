"""JSON Lines, built a column at a time: `json.dumps` for each row takes as long as checking it."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from json.encoder import encode_basestring, encode_basestring_ascii

from despam.bulk.batches import Column
from despam.bulk.checking import Judged


def json_lines(
    fields: Mapping[str, str], judged: Judged, own: Sequence[tuple[str, Column]] = ()
) -> bytes:
    """An object for each message, with the `own` columns, and the verdict's fields as named."""
    slots = [f"{_key(name)}%s" for name, _ in own]
    columns = [_encoded(column) for _, column in own]
    for field, name in fields.items():
        column = judged.column(field)
        if field == "rule":  # As in Verdict.as_dict, it is there only where a rule applied.
            slots[-1] += "%s"
            columns.append([f', "{name}": {json_text(rule)}' if rule else "" for rule in column])
        else:
            slots.append(f"{_key(name)}%s")
            columns.append(_encoded(column))
    line = "{" + ", ".join(slots) + "}\n"
    return "".join(map(line.__mod__, zip(*columns, strict=True))).encode()


def json_text(value: object) -> str:
    """Valid JSON for any cell, with nothing in it that a terminal would obey."""
    text = json.dumps(plain := _plain(value), ensure_ascii=False)
    return text if text.isprintable() else json.dumps(plain)


def _key(name: str) -> str:
    return json_text(name).replace("%", "%%") + ": "


def _encoded(column: Column) -> Iterable[str]:
    types = set(map(type, column))
    if types == {int} or (types == {float} and math.isfinite(sum(column))):
        return map(repr, column)
    return [
        (encode_basestring if cell.isprintable() else encode_basestring_ascii)(cell)
        if type(cell) is str
        else "null"
        if cell is None
        else json_text(cell)
        for cell in column
    ]


def _plain(value: object) -> object:
    match value:
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
        case bytes():
            return value.decode(errors="backslashreplace")
    return str(value)
