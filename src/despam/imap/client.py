"""IMAPClient, with the three commands that need more than it offers.

Only this file reaches under IMAPClient, to its imaplib connection.
"""

import re
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from imapclient import IMAPClient

from despam.imap.mail import Mail
from despam.message.mail import MAX_MAIL

# PEEK leaves a mail unread. The parser reads no further than this into a mail.
_ITEMS = f"(UID FLAGS BODY.PEEK[]<0.{3 * MAX_MAIL}>)"
_UID = re.compile(rb"[( ]UID (\d+)", re.IGNORECASE)
_FLAGS = re.compile(rb"FLAGS \(([^)]*)\)", re.IGNORECASE)
_NO_BODY = re.compile(rb'BODY\[\](?:<0>)? ""', re.IGNORECASE)


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._imap.debug = 0  # Its debug log would hold the secret, and is slow to write.
        # A command goes out in pieces, each of which would wait 40 ms for an acknowledgement.
        self.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def download(self, uids: Iterable[int]) -> list[Mail]:
        """Takes half the processor time of `fetch`, which reads a reply byte by byte."""
        status, replies = self._imap.uid("FETCH", uid_set(uids), _ITEMS)
        self._checkok("fetch", status, replies)
        mails = []
        parts = iter(filter(None, replies))
        for part in parts:
            if isinstance(part, tuple):
                items, raw = part[0] + next(parts), part[1]
            elif _NO_BODY.search(part):
                items, raw = part, b""
            else:
                continue  # Another client changed a flag, or the mail has just gone.
            uid, flags = _UID.search(items), _FLAGS.search(items)
            if uid:
                names = flags[1].decode("latin-1").lower().split() if flags else ()
                mails.append(Mail(int(uid[1]), frozenset(names), raw))
        return mails

    def transfer(self, uids: Iterable[int], folder: str, by_copy: bool) -> dict[int, int]:
        """Move or copy. Returns the new UID of each, if the server tells (RFC 4315)."""
        self._imap.response("COPYUID")  # Drop what a refused command left.
        (self.copy if by_copy else self.move)(uid_set(uids), folder)
        new_uids: dict[int, int] = {}
        for reply in filter(None, self._imap.response("COPYUID")[1]):
            _, old, new = reply.decode().split()
            new_uids.update(zip(_expanded(old), _expanded(new), strict=False))
        return new_uids

    def wait_for_news(self, seconds: float) -> None:
        """Unlike `idle`, it expects news ahead of the server's consent, or in the same packet."""
        self._idle_tag = self._imap._command("IDLE")
        has_news = False
        while self._imap._get_response() is not None:
            if self._imap.tagged_commands[self._idle_tag]:  # Refused, so poll.
                del self._imap.tagged_commands[self._idle_tag]
                time.sleep(seconds)
                return
            has_news = True
        if not has_news and not self._has_buffered_line():
            self.idle_check(seconds)
        self.idle_done()  # This fails on a dead connection, which `idle_check` takes for quiet.

    def _has_buffered_line(self) -> bool:
        self.socket().setblocking(False)
        try:
            with suppress(OSError, self.AbortError):
                return bool(self._imap._get_line())
            return False
        finally:
            self._set_read_timeout()


def uid_set(uids: Iterable[int]) -> str:
    """As short as it can be written.

    >>> uid_set([7, 1, 2, 3])
    '1:3,7'
    """
    groups = groupby(enumerate(sorted(set(uids))), lambda pair: pair[1] - pair[0])
    runs = ([uid for _, uid in group] for _, group in groups)
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _expanded(written: str) -> Iterator[int]:
    for run in written.split(","):
        ends = list(map(int, run.split(":")))
        yield from range(min(ends), max(ends) + 1)
