"""What despam remembers of a mailbox. Changes last from the next `commit`, all or none."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from despam.imap.session import Folder
from despam.verdict import Explanation


class Cursor(NamedTuple):
    next_uid: int  # Mail below it has been dealt with, unless it is postponed.
    first_new: int  # Mail below it was there when despam first looked.


class Entry(NamedTuple):
    """A mail that is to be moved."""

    uid: int
    delivery: bytes
    probability: float | None
    sender: str
    subject: str
    explanation: Explanation | None = None  # It is not kept in the journal.


class State:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.commit, self.roll_back = database.commit, database.rollback

    def fact(self, name: str) -> Any:
        values = self._column("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(values[0]) if values else None

    def set_fact(self, name: str, value: object) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def cursor(self, folder: Folder) -> Cursor | None:
        """None for a folder that is new, or renumbered."""
        query = "SELECT next_uid, first_new FROM cursors WHERE folder = ? AND validity = ?"
        row = self._database.execute(query, [folder.name, folder.validity]).fetchone()
        return Cursor(*row) if row else None

    def start(self, folder: Folder) -> Cursor:
        cursor = Cursor(1, folder.next_uid)
        row = [folder.name, folder.validity, *cursor]
        self._database.execute("REPLACE INTO cursors VALUES (?, ?, ?, ?)", row)
        self._database.execute("DELETE FROM postponed WHERE folder = ?", [folder.name])
        return cursor

    def advance(self, folder: Folder, next_uid: int) -> None:
        self._database.execute(
            "UPDATE cursors SET next_uid = ? WHERE folder = ? AND next_uid < ?",
            [next_uid, folder.name, next_uid],
        )

    def postponed(self, folder: Folder) -> list[int]:
        return self._column("SELECT uid FROM postponed WHERE folder = ? ORDER BY uid", folder.name)

    def postpone(self, folder: Folder, unfinished: Iterable[int], tried: Iterable[int]) -> None:
        for statement, uids in (
            ("DELETE FROM postponed WHERE folder = ? AND uid = ?", tried),
            ("INSERT INTO postponed VALUES (?, ?)", unfinished),
        ):
            self._database.executemany(statement, [(folder.name, uid) for uid in uids])

    def note_in_junk(self, delivery: bytes, uid: int | None, run: int | None = None) -> None:
        if self._column("SELECT 1 FROM junked WHERE uid = ?", uid):
            return
        found_again = self._database.execute(
            "UPDATE junked SET uid = ?, run = coalesce(?, run) WHERE rowid = "
            "(SELECT rowid FROM junked WHERE delivery = ? AND uid IS NULL)",
            [uid, run, delivery],
        )
        if not found_again.rowcount:
            self._database.execute("INSERT INTO junked VALUES (?, ?, ?)", [delivery, uid, run])

    def forget_junk_uids(self) -> None:
        self._database.execute("UPDATE junked SET uid = NULL")

    def junk_uids(self, delivery: bytes) -> list[int | None]:
        """Where copies of the mail were last seen in Junk. Empty if it never was there."""
        return self._column("SELECT uid FROM junked WHERE delivery = ?", delivery)

    def noted_in_junk(self, first_uid: int) -> set[int]:
        return set(self._column("SELECT uid FROM junked WHERE uid >= ?", first_uid))

    def moved_by(self, last_run: int, runs: int) -> list[int]:
        return self._column(
            "SELECT uid FROM junked WHERE uid AND run IN "
            "(SELECT DISTINCT run FROM junked WHERE run <= ? ORDER BY run DESC LIMIT ?) "
            "ORDER BY uid",
            last_run,
            runs,
        )

    def was_moved(self, delivery: bytes) -> bool:
        return bool(self._column("SELECT 1 FROM junked WHERE delivery = ? AND run", delivery))

    def is_kept(self, delivery: bytes) -> bool:
        return bool(self._column("SELECT 1 FROM kept WHERE delivery = ?", delivery))

    def keep(self, delivery: bytes) -> None:
        self._database.execute("REPLACE INTO kept VALUES (?)", [delivery])

    def release(self, delivery: bytes) -> None:
        self._database.execute("DELETE FROM kept WHERE delivery = ?", [delivery])

    def journal(self) -> list[Entry]:
        return [Entry(*row) for row in self._database.execute("SELECT * FROM journal")]

    def set_journal(self, entries: Iterable[Entry]) -> None:
        self._database.execute("DELETE FROM journal")
        rows = (entry[:-1] for entry in entries)
        self._database.executemany("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", rows)

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self._database.execute(query, parameters)]
