"""The form in which an example's message is kept."""

import json
import zlib
from dataclasses import fields
from typing import Any

from despam.message import Message

_FIELDS = [field.name for field in fields(Message)]
_WORTH_COMPRESSING = 1000  # Bytes.
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def as_record(message: Message) -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := getattr(message, name)) or name == "text"}


def from_record(record: dict[str, Any]) -> Message:
    return Message(**{name: _with_tuples(value) for name, value in record.items()})


def pack(message: Message) -> bytes:
    record = _to_json(as_record(message)).encode()
    return zlib.compress(record, 1 if len(record) > _WORTH_COMPRESSING else 0)


def unpack(packed: bytes) -> Message:
    return from_record(json.loads(zlib.decompress(packed)))


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
