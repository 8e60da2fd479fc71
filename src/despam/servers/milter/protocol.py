"""The milter protocol, version 6, without I/O.

A frame is a length of four bytes, a command of one, and its data. Several mails share a connection.
"""

import struct
from dataclasses import dataclass, field

from despam.headers import FIELD_NAMES
from despam.message.header import MAX_HEADER
from despam.message.mail import MAX_MAIL

_HEAD = struct.Struct("!Ic")
_MAX_FRAME = 2 << 20  # Twice the largest that a mail server can negotiate.
_MAX_KEPT = 2 * (MAX_HEADER + MAX_MAIL)  # All that the filter reads, even with CRLF line ends.
_ACTIONS = 0x01 | 0x10  # Add and change header fields.
# Connect, HELO, RCPT, end of header and unknown commands. DATA is no use either, but Postfix would
# still send its macros, and with no reply to carry the ACK, TCP would hold each mail for 40 ms.
_SKIP_STEPS = 0x01 | 0x02 | 0x08 | 0x40 | 0x100
_NO_REPLY = {b"L": 0x80, b"B": 0x80000}
_KEEP_SPACE = 0x100000  # A field's value comes, and goes, with the space after its colon.
_WISHES = _SKIP_STEPS | sum(_NO_REPLY.values()) | _KEEP_SPACE
_OUR_FIELDS = {name.lower().encode() for name in FIELD_NAMES}


class ProtocolError(Exception):
    """The client is not speaking milter, so there is no way to answer it."""


def frame(command: bytes, data: bytes = b"") -> bytes:
    return _HEAD.pack(len(data) + 1, command) + data


@dataclass(slots=True)
class Mail:
    """A mail as it arrives. The mail server awaits `tagged` or `rejected` at its end."""

    space: bytes  # What goes before a value that we add.
    content: bytearray = field(default_factory=bytearray)
    forged: dict[bytes, int] = field(default_factory=dict)  # Copies of each of our fields.
    has_body: bool = False

    def add_field(self, name: bytes, value: bytes) -> None:
        if (known := name.strip().lower()) in _OUR_FIELDS:
            self.forged[known] = self.forged.get(known, 0) + 1
        elif len(self.content) < 2 * MAX_HEADER:
            folded = value.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
            self.content += b"%b:%b%b\r\n" % (name, b"" if self.space else b" ", folded)

    def add_body(self, chunk: bytes) -> None:
        if not self.has_body:
            self.has_body = True
            self.content += b"\r\n"
        if len(self.content) < _MAX_KEPT:
            self.content += chunk

    def tagged(self, fields: list[tuple[str, str]]) -> bytes:
        # Copies are deleted from the last, since each deletion renumbers those after it.
        deletions = [
            frame(b"m", b"%b%b\0\0" % (number.to_bytes(4), name))
            for name, copies in self.forged.items()
            for number in range(copies, 0, -1)
        ]
        insertions = [
            frame(b"i", b"\0\0\0\0%b\0%b%b\0" % (name.encode(), self.space, value.encode()))
            for name, value in reversed(fields)
        ]
        return b"".join([*deletions, *insertions, frame(b"c")])

    def rejected(self) -> bytes:
        return frame(b"y", b"550 5.7.1 This mail was taken for spam\0")


class Parser:
    """Turns a mail server's bytes into replies to send as they are, and mails to judge."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._agreed = 0
        self._is_authenticated = False
        self._mail: Mail | None = None

    @property
    def is_between_mails(self) -> bool:
        return self._mail is None and not self._buffer

    @property
    def held(self) -> int:
        return len(self._buffer) + (len(self._mail.content) if self._mail else 0)

    def feed(self, data: bytes) -> list[bytes | Mail]:
        buffer, events, start = self._buffer, [], 0
        buffer += data
        while len(buffer) >= start + _HEAD.size:
            length, command = _HEAD.unpack_from(buffer, start)
            if not 0 < length <= _MAX_FRAME:
                raise ProtocolError("a frame's length is impossible")
            if (end := start + 4 + length) > len(buffer):
                break
            if event := self._step(command, bytes(buffer[start + _HEAD.size : end])):
                events.append(event)
            start = end
        del buffer[:start]
        return events

    def _step(self, command: bytes, data: bytes) -> bytes | Mail | None:
        match command:
            case b"L":  # Most frames are header fields.
                name, _, value = data.removesuffix(b"\0").partition(b"\0")
                self._current().add_field(name, value)
            case b"O":
                return self._negotiate(data)
            case b"D":
                if data.startswith(b"M"):
                    words = data[1:].split(b"\0")
                    macros = dict(zip(words[::2], words[1::2], strict=False))
                    self._is_authenticated = bool(macros.get(b"{auth_authen}"))
                return None
            case b"M":
                self._mail = None
                if self._is_authenticated:
                    self._is_authenticated = False
                    return frame(b"a")
                self._current()
            case b"B":
                self._current().add_body(data)
            case b"E":
                mail, self._mail = self._current(), None
                mail.add_body(data)
                return mail
            case b"A" | b"Q" | b"K":
                self._mail, self._is_authenticated = None, False
                return None
            case _ if command not in b"CHRTNU":
                raise ProtocolError("a command is unknown")
        return None if self._agreed & _NO_REPLY.get(command, 0) else frame(b"c")

    def _negotiate(self, data: bytes) -> bytes:
        if len(data) < 12:
            raise ProtocolError("the negotiation is cut short")
        version, actions, offered = struct.unpack_from("!III", data)
        if actions & _ACTIONS != _ACTIONS:
            raise ProtocolError("the mail server does not let a milter change the header")
        self._agreed = offered & _WISHES
        return frame(b"O", struct.pack("!III", min(version, 6), _ACTIONS, self._agreed))

    def _current(self) -> Mail:
        if self._mail is None:
            self._mail = Mail(space=b" " if self._agreed & _KEEP_SPACE else b"")
        return self._mail
