"""A mail as it lies in a folder."""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from despam.headers import header_length
from despam.message import Message, parse
from despam.message.identity import identity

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
        return blake2b(self.identity + self.message.header.encode(), digest_size=16).digest()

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
