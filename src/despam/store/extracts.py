"""The form in which an example's message is kept."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import orjson
import zstandard

from despam.errors import StoreError
from despam.message import Message

_FIELDS = [field.name for field in fields(Message)]


def as_record(message: Message) -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := getattr(message, name)) or name == "text"}


def from_record(record: dict[str, Any]) -> Message:
    return Message(**{name: _with_tuples(value) for name, value in record.items()})


def pack_all(messages: Iterable[Message]) -> Iterator[bytes]:
    # Setting up a compressor takes longer than compressing one extract.
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return map(compressor.compress, map(orjson.dumps, messages))


def unpack(packed: bytes) -> Message:
    try:
        return from_record(orjson.loads(zstandard.decompress(packed)))
    except zstandard.ZstdError as error:
        raise StoreError("an example in the store is damaged; restore it from a backup") from error


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
