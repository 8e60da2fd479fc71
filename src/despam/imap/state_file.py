"""The SQLite file that holds one mailbox's state, and is also its lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

from despam.errors import DespamError
from despam.files import OWNER_ONLY
from despam.imap.account import Account
from despam.store.locations import data_folder

FORMAT_VERSION = 1

# A `delivery` is a digest: see Mail.delivery.
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value);
    CREATE TABLE cursors (
        folder TEXT PRIMARY KEY, validity INTEGER, next_uid INTEGER, first_new INTEGER
    );
    CREATE TABLE postponed (folder TEXT, uid INTEGER, PRIMARY KEY (folder, uid));
    -- Mail that is or was in Junk, with the run that moved it there, if one did.
    CREATE TABLE junked (delivery BLOB NOT NULL, uid INTEGER UNIQUE, run INTEGER);
    CREATE INDEX junked_by_delivery ON junked (delivery);
    -- Mail that came back from Junk, and is never moved again.
    CREATE TABLE kept (delivery BLOB PRIMARY KEY);
    -- The moves that have begun, and are not known to have ended.
    CREATE TABLE journal (
        uid INTEGER PRIMARY KEY, delivery BLOB, probability REAL, sender TEXT, subject TEXT
    );
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


def state_path(account: Account, store_location: str) -> Path:
    store = Path(store_location)  # Not absolute if it is a URL or in memory.
    folder = store.parent if store.is_absolute() else data_folder()
    return folder / f"imap-{blake2b(str(account).lower().encode(), digest_size=8).hexdigest()}.db"


@contextmanager
def open_state_file(path: Path, as_copy: bool) -> Iterator[sqlite3.Connection]:
    """No other run can open it until this process ends. Changes to a copy do not last."""
    if not as_copy:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(OWNER_ONLY)
    try:
        with closing(sqlite3.connect(path if path.exists() else ":memory:", timeout=1)) as database:
            _lock(database, path)
            if as_copy:
                with closing(sqlite3.connect(":memory:")) as copy:
                    database.backup(copy)
                    yield copy
            else:
                yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise DespamError("another despam is at work on this mailbox; stop it first") from None
        raise DespamError(
            f"{path}: {error}; check its owner and the disk, or move it away to start afresh"
        ) from error


def _lock(database: sqlite3.Connection, path: Path) -> None:
    # Holding on only once the lock is won, two runs that start together cannot both lose.
    database.execute("BEGIN EXCLUSIVE")
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    database.commit()
    if version > FORMAT_VERSION:
        raise DespamError(
            f"{path} has format {version}, and this despam reads up to {FORMAT_VERSION}; "
            "upgrade despam"
        )
    database.execute("PRAGMA secure_delete = ON")
    if not version:
        database.executescript(_SCHEMA)
