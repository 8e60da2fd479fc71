"""Splits a mail into its parts.

The standard library takes longer over this than a whole check may, and faster parsers drop text
from the broken mail that spammers send. Here a broken structure leaves its bytes as text.
"""

import binascii
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from despam.message.charsets import decode_base64, decode_field, decode_text

MAX_DEPTH = 20
MAX_PARTS = 200
_MAX_CONTENT_FIELDS = 6

# A stray line ends the header unless a field follows it, as happens when a value was wrapped.
_FIELD_START = rb"[!-9;-~]++[ \t]*+:"
_HEADER = re.compile(
    rb"(?:%b.*+\n(?:(?:[ \t]|%b).*+\n|.++\n(?=[A-Z][\w-]++: ))*+)?" % (_FIELD_START, _FIELD_START)
)
_CONTENT_FIELD = re.compile(
    rb"\n[Cc](?i:ontent-(type|transfer-encoding|disposition))[ \t]*:"
    rb"(.{0,1000}+(?:\n[ \t].{0,1000}+){0,20}+)"
)
_PARAMETER = re.compile(rb'[;\s]([A-Za-z]++)(\*\d*\*?)?\s*+=\s*+(?:"([^"]*)"?|([^;\s]*))')
_MEDIA_TYPE = re.compile(rb"[\w.+-]++/[\w.+-]+")


class Part(NamedTuple):
    """A leaf of the MIME tree, with its body still encoded."""

    media_type: str
    charset: str
    file_name: str
    is_attached: bool
    transfer_encoding: bytes
    body: bytes

    def content(self) -> bytes:
        if b"base64" in self.transfer_encoding:
            return decode_base64(self.body)
        if b"quoted-printable" in self.transfer_encoding:
            return binascii.a2b_qp(self.body)
        return self.body

    def text(self) -> str:
        return decode_text(self.content(), self.charset)


def split_header(entity: bytes) -> tuple[bytes, bytes]:
    """Return the header, with a line break before each field, and the body."""
    header = _HEADER.match(entity)
    end = header.end() if header else 0
    return b"\n" + entity[:end], entity[end + entity.startswith(b"\n", end) :]


def leaves(header: bytes, body: bytes, depth: int = 0) -> Iterator[Part]:
    kind = _kind(*_CONTENT_FIELD.findall(header)[:_MAX_CONTENT_FIELDS])
    part = Part(*kind[1:], body)
    if part.media_type.startswith("multipart/"):
        children = _children(body, boundary=kind[0])
    elif part.media_type == "message/rfc822":
        children = [part.content()]
    else:
        yield part
        return
    if not children or depth == MAX_DEPTH:
        yield part._replace(media_type="text/plain", is_attached=False)
        return
    for child in children:
        yield from leaves(*split_header(child), depth + 1)


@lru_cache(256)
def _kind(*content_fields: tuple[bytes, bytes]) -> tuple[bytes, str, str, str, bool, bytes]:
    """The boundary, then all of a `Part` but its body."""
    fields = {name.lower(): value for name, value in reversed(content_fields)}
    content_type, disposition = fields.get(b"type", b""), fields.get(b"disposition", b"")
    parameters = _parameters(content_type) | _parameters(disposition)
    declared = _MEDIA_TYPE.match(content_type.lstrip()[:100])
    file_name = parameters.get(b"filename") or parameters.get(b"name")
    return (
        parameters.get(b"boundary", b""),
        declared[0].decode().lower() if declared else "text/plain",
        parameters.get(b"charset", b"")[:40].decode("latin-1"),
        decode_field(decode_text(file_name)) if file_name else "",
        b"attachment" in disposition.lower(),
        fields.get(b"transfer-encoding", b"").lower(),
    )


def _children(body: bytes, boundary: bytes) -> list[bytes]:
    if not boundary:
        return []
    children: list[bytes] = []
    for piece in (b"\n" + body).split(b"\n--" + boundary, MAX_PARTS)[1:]:
        rest_of_line, _, child = piece.partition(b"\n")
        if rest_of_line.strip() == b"--":
            break
        if not rest_of_line.strip():
            children.append(child)
        elif children:  # An inner boundary that begins with this one.
            children[-1] += b"\n--" + boundary + piece
    return children


def _parameters(value: bytes) -> dict[bytes, bytes]:
    parameters: dict[bytes, bytes] = {}
    for name, section, quoted, bare in _PARAMETER.findall(value):
        name, piece = name.lower(), quoted or bare
        if section.endswith(b"*"):  # RFC 2231: charset'language'percent-encoded
            piece = unquote_to_bytes(piece.rpartition(b"'")[2])
        parameters[name] = parameters.get(name, b"") + piece if section.strip(b"*0") else piece
    return parameters
