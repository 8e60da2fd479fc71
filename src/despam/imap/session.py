"""One mailbox on a server, with one folder open at a time.

A UID means something only under its folder's UIDVALIDITY. So every call takes the `Folder` that
its UIDs came from, and is interrupted if the server has renumbered that folder since.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from despam.groups import in_groups
from despam.imap.client import Client, uid_set
from despam.imap.mail import MOVED, Mail
from despam.imap.sign_in import INTERRUPTIONS, hang_up

INBOX = "INBOX"
T = TypeVar("T")

_MAILS_AT_ONCE = 500  # Their UIDs fit in a command of 8 KB, as RFC 7162 advises.
_SEARCHED_AT_ONCE = 50_000  # imaplib refuses a line of more than a megabyte.


class Folder(NamedTuple):
    """A folder at one moment. Mail that comes later has a UID from `next_uid` up."""

    name: str
    validity: int
    next_uid: int


def in_batches(items: Iterable[T]) -> Iterator[list[T]]:
    return in_groups(items, _MAILS_AT_ONCE)


class Session:
    def __init__(self, connect: Callable[[], Client], say: Callable[[str], None]) -> None:
        self._connect, self._say = connect, say
        self.client = connect()
        self._opened: Folder | None = None
        self._is_writable = self._takes_keyword = self._has_keyword = False
        self._size = 0

    def close(self) -> None:
        hang_up(self.client)

    def look(self, name: str) -> Folder:
        if self._opened and self._opened.name == name:  # STATUS may be stale here (RFC 3501).
            return self._select(name)
        # This leaves the open folder open.
        facts = self.client.folder_status(name, ["UIDVALIDITY", "UIDNEXT"])
        return Folder(name, facts[b"UIDVALIDITY"], facts[b"UIDNEXT"])

    def search(self, folder: Folder, criteria: str = "", first_uid: int = 1) -> list[int]:
        """The mail that was there at the folder's moment, oldest first."""
        if first_uid >= folder.next_uid:
            return []
        self._open(folder)
        criteria = f"UID {first_uid}:{folder.next_uid - 1} UNDELETED {criteria}"
        windows = [""]
        if min(self._size, folder.next_uid - first_uid) > _SEARCHED_AT_ONCE:
            # From the top down, so that mail which goes meanwhile makes the windows overlap.
            tops = range(self._size, 0, -_SEARCHED_AT_ONCE)
            windows = [f"{max(top - _SEARCHED_AT_ONCE, 1)}:{top}" for top in tops]
        found = (self.client.search(f"{window} {criteria}".split()) for window in windows)
        return sorted({uid for uids in found for uid in uids})

    def search_unmoved(self, folder: Folder, criteria: str) -> list[int]:
        self._open(folder)
        # Merely to search for a keyword makes Dovecot add it to the folder.
        return self.search(folder, f"UNKEYWORD {MOVED} " * self._has_keyword + criteria)

    def among(self, folder: Folder, uids: Collection[int], criteria: str = "") -> set[int]:
        """Those that are still there, are not marked as deleted, and fit the criteria now."""
        if not uids:
            return set()
        self._open(folder)
        self.client.noop()  # Until then, a server may hide what other clients have changed.
        return set(self.client.search(["UID", uid_set(uids), "UNDELETED", *criteria.split()]))

    def arrival_times(self, folder: Folder, uids: Sequence[int]) -> dict[int, float]:
        self._open(folder)
        replies = self.client.fetch(uids, ["INTERNALDATE"])
        dates = {uid: items.get(b"INTERNALDATE") for uid, items in replies.items()}
        return {uid: date.timestamp() for uid, date in dates.items() if date}

    def download(self, folder: Folder, uids: Sequence[int]) -> Iterator[Mail]:
        """Leaves out mail that has gone, and mail that the server cannot send."""
        for some in in_batches(uids):
            with suppress(*INTERRUPTIONS):
                self._open(folder)
                yield from self.client.download(some)
                continue
            # One damaged mail spoils the whole reply, and Dovecot even hangs up over it.
            self._reconnect()
            for uid in some:
                yield from self._download_one(folder, uid)

    def transfer(
        self, folder: Folder, uids: Collection[int], target: str, by_copy: bool
    ) -> dict[int, int]:
        """Move or copy as many as the server allows. Returns the new UIDs that it tells."""
        self._open(folder, to_write=True)
        new_uids: dict[int, int] = {}
        refusals = []
        groups = [uids]
        for group in groups:
            try:
                new_uids |= self.client.transfer(group, target, by_copy)
            except IMAPClientAbortError:
                raise
            except IMAPClientError as error:
                if len(group) > 1:
                    groups += ([uid] for uid in group)
                elif self.among(folder, group):
                    refusals.append(error)
        if refusals:
            self._say(
                f"{target} did not take {len(refusals):,} from {folder.name} ({refusals[0]}); "
                "they stay where they are, so make room there"
            )
        return new_uids

    def mark_as_moved(self, folder: Folder, uids: Collection[int]) -> None:
        self._open(folder, to_write=True)
        if uids and self._takes_keyword:
            try:
                self.client.add_flags(uid_set(uids), [MOVED], silent=True)
            except IMAPClientAbortError:
                raise
            except IMAPClientError:
                self._takes_keyword = False  # The state remembers these moves all the same.

    def remove_copied(self, folder: Folder, uids: Collection[int]) -> None:
        """Never a plain EXPUNGE, which would also destroy what the user has marked as deleted."""
        if uids:
            self._open(folder, to_write=True)
            self.client.add_flags(uid_set(uids), ["\\Deleted"], silent=True)
            if self.client.has_capability("UIDPLUS"):
                self.client.uid_expunge(uid_set(uids))

    def wait_for_mail(self, known: Folder, seconds: float) -> None:
        if not self.client.has_capability("IDLE"):
            time.sleep(seconds)
        elif self._select(known.name) == known:
            self.client.wait_for_news(seconds)

    def _open(self, folder: Folder, to_write: bool = False) -> None:
        opened = self._opened
        if not opened or opened.name != folder.name or (to_write and not self._is_writable):
            opened = self._select(folder.name, to_write)
        if opened.validity != folder.validity:
            raise IMAPClientAbortError(f"the server renumbered {folder.name}")

    def _select(self, name: str, to_write: bool = False) -> Folder:
        self._opened = None
        facts = self.client.select_folder(name, readonly=not to_write)
        next_uid = facts.get(b"UIDNEXT") or self.client.folder_status(name)[b"UIDNEXT"]
        allowed = {flag.decode("latin-1") for flag in facts.get(b"PERMANENTFLAGS", ())}
        self._is_writable, self._takes_keyword = to_write, bool(allowed & {"\\*", MOVED})
        self._has_keyword = MOVED.encode() in facts.get(b"FLAGS", ())
        self._size = facts[b"EXISTS"]
        self._opened = Folder(name, facts[b"UIDVALIDITY"], next_uid)
        return self._opened

    def _reconnect(self) -> None:
        self.close()
        self.client, self._opened = self._connect(), None

    def _download_one(self, folder: Folder, uid: int) -> list[Mail]:
        self._open(folder)
        try:
            return self.client.download([uid])
        except INTERRUPTIONS as error:
            self._reconnect()
            if self.among(folder, [uid]):
                self._say(
                    f"Skipped mail {uid} in {folder.name}: the server cannot send it ({error})"
                )
            return []
