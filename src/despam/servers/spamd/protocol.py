"""spamd's requests and replies, without I/O. A connection carries one request."""

import re
import zlib
from dataclasses import dataclass
from enum import IntEnum

from despam.servers.limits import MAX_BODY, MAX_HEAD

SCANS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS")
_BODILESS = ("PING", "SKIP")
_VERBS = "|".join([*SCANS, *_BODILESS, "TELL"])
_FIRST_LINE = re.compile(rf"({_VERBS}) SPAMC/1\.([0-9]{{1,2}})\r?".encode())
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(r"[0-9]{1,18}")


class Code(IntEnum):
    """As in sysexits.h."""

    EX_DATAERR = 65
    EX_NOUSER = 67
    EX_UNAVAILABLE = 69
    EX_TEMPFAIL = 75
    EX_PROTOCOL = 76


class RefusalError(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(code, reason)
        self.reply = f"SPAMD/1.0 {code.value} {code.name}: {reason}\r\n".encode()


@dataclass(slots=True)
class Request:
    verb: str
    minor_version: int
    headers: dict[str, str]  # By name, in lower case.
    body: bytes = b""

    @property
    def is_compressed(self) -> bool:
        return "compress" in self.headers

    def mail(self) -> bytes:
        if not self.is_compressed:
            return self.body
        inflater = zlib.decompressobj()
        try:
            mail = inflater.decompress(self.body, MAX_BODY + 1)
        except zlib.error as error:
            raise RefusalError(Code.EX_DATAERR, "the body is not zlib data") from error
        _refuse_if_large(len(mail))
        if not inflater.eof:
            raise RefusalError(Code.EX_DATAERR, "the zlib data is cut short")
        return mail

    def reply(self, headers: str, body: bytes | None = None) -> bytes:
        # Exim, which speaks 1.2, defers the mail unless Spam directly follows the first line.
        if body is not None and self.minor_version >= 3:
            headers = f"Content-length: {len(body)}\r\n{headers}"
        return f"SPAMD/1.1 0 EX_OK\r\n{headers}\r\n".encode() + (body or b"")


class Parser:
    """Takes bytes until it returns the request, or raises RefusalError."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._searched = 0
        self._request: Request | None = None
        self._has_head = False
        self._length: int | None = None  # With none given, the body ends when the client does.

    def feed(self, data: bytes) -> Request | None:
        self._buffer += data
        if not self._has_head:
            self._read_head()
        if not (self._request and self._has_head):
            return None
        if self._length is None:
            _refuse_if_large(len(self._buffer))
            return None
        return self.end() if len(self._buffer) >= self._length else None

    def end(self) -> Request:
        """The client has sent all that it will."""
        if not (self._request and self._has_head) or len(self._buffer) < (self._length or 0):
            raise RefusalError(Code.EX_PROTOCOL, "the request is cut short")
        self._request.body = bytes(memoryview(self._buffer)[: self._length])
        self._buffer.clear()
        return self._request

    def _read_head(self) -> None:
        buffer, start, self._searched = self._buffer, max(self._searched - 2, 0), len(self._buffer)
        if self._request is None and (end := buffer.find(b"\n", start, MAX_HEAD)) >= 0:
            if not (found := _FIRST_LINE.fullmatch(buffer, 0, end)):
                raise RefusalError(Code.EX_PROTOCOL, "a request starts like: CHECK SPAMC/1.5")
            self._request = Request(found[1].decode(), int(found[2]), {})
        if self._request and self._request.verb in _BODILESS:
            self._has_head, self._length = True, 0
        elif self._request and (blank := _END_OF_HEAD.search(buffer, start, MAX_HEAD)):
            self._request.headers = _headers(buffer[: blank.start()].decode(errors="replace"))
            self._has_head, self._length = True, _length(self._request.headers)
            del buffer[: blank.end()]
        elif len(buffer) >= MAX_HEAD:
            raise RefusalError(Code.EX_PROTOCOL, "the request's head is too long")


def _headers(head: str) -> dict[str, str]:
    headers = {}
    for line in head.split("\n")[1:]:
        name, colon, value = line.partition(":")
        if not colon:
            raise RefusalError(Code.EX_PROTOCOL, "a header has no colon")
        headers[name.lower()] = value.strip()
    if headers.get("compress", "zlib").lower() != "zlib":
        raise RefusalError(Code.EX_PROTOCOL, "the only compression is zlib")
    return headers


def _length(headers: dict[str, str]) -> int | None:
    if (written := headers.get("content-length")) is None:
        return None
    if not _LENGTH.fullmatch(written):
        raise RefusalError(Code.EX_PROTOCOL, "Content-length is not a number")
    _refuse_if_large(int(written))
    return int(written)


def _refuse_if_large(size: int) -> None:
    if size > MAX_BODY:
        raise RefusalError(Code.EX_DATAERR, f"a mail is at most {MAX_BODY >> 20} MB")
