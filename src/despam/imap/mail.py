"""A mail as it lies in a folder."""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from despam.headers import header_length
from despam.message import Message, parse
from despam.message.header import read_header
from despam.message.identity import identity
from despam.message.mail import header_and_body

MOVED = "$DespamMoved"  # The keyword on mail that despam filed, which no person has labelled.

_OWN_VERDICT = re.compile(rb"^X-Spam-Status: Yes,.* verdict=spam ", re.MULTILINE)


@dataclass
class Mail:
    uid: int
    flags: frozenset[str]  # In lower case.
    raw: bytes

    @cached_property
    def message(self) -> Message:
        return parse(self.raw)

    @cached_property
    def identity(self) -> bytes:
        return identity(self.message)

    @cached_property
    def delivery(self) -> bytes:
        """Follows a mail from folder to folder. Sent again, it has other Received fields."""
        header, body = header_and_body(self.raw)
        fields = read_header(header)  # The body is not parsed, since most of Junk is only noted.
        body = body.translate(None, b" \t\n>")  # An mbox pads and escapes lines.
        return sha256(identity(fields) + fields.header.encode() + body).digest()[:16]

    @property
    def was_moved(self) -> bool:
        return MOVED.lower() in self.flags

    @property
    def is_own_verdict(self) -> bool:
        """Whether despam alone put it in Junk: by a move, or by its header at delivery."""
        return self.was_moved or (
            "\\seen" not in self.flags
            and bool(_OWN_VERDICT.search(self.raw, 0, header_length(self.raw)))
        )
