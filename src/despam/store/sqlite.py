"""The store in one SQLite file, or in memory."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from despam.errors import StoreError, StoreUnavailableError
from despam.files import OWNER_ONLY
from despam.store.database import SCHEMA, Database, Transaction, refuse_newer

MEMORY = ":memory:"

_WAIT_SECONDS = 120  # For another writer, which may be learning a whole corpus.
_LARGEST_IDLE_LOG = 16 << 20
_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some disk space",
    sqlite3.SQLITE_IOERR: "check the disk and its free space",
    sqlite3.SQLITE_READONLY: "run as its owner, or name another with --store",
    sqlite3.SQLITE_CANTOPEN: "run as its owner, or name another with --store",
    sqlite3.SQLITE_NOTADB: "name a despam store, or a new file, with --store",
    sqlite3.SQLITE_CORRUPT: "move it away, and import a backup or learn again",
}


class SqliteDatabase(Database):
    def __init__(self, location: str) -> None:
        self._path = None if location == MEMORY else Path(location).expanduser().absolute()
        self.location = str(self._path or MEMORY)
        self._reader: sqlite3.Connection | None = None
        self._writer: sqlite3.Connection | None = None
        self._write_lock = threading.RLock()
        # A database in memory has only the one connection.
        self.read_lock = threading.RLock() if self._path else self._write_lock
        self._commits = 0

    @contextmanager
    def reading(self) -> Iterator[Transaction | None]:
        with self.read_lock, self._clear_errors():
            reader = self._open_reader()
            if reader is None or reader.in_transaction:
                yield reader
                return
            reader.execute("BEGIN")
            with reader:
                yield reader

    @contextmanager
    def writing(self, layer: str | None) -> Iterator[Transaction]:
        with self._write_lock, self._clear_errors():
            writer = self._open_writer()
            writer.execute("BEGIN IMMEDIATE")
            with writer:
                yield writer
            self._commits += 1

    def version(self) -> object:
        with self.read_lock, self._clear_errors():
            reader = self._open_reader()
            return reader and (reader.execute("PRAGMA data_version").fetchone(), self._commits)

    def scrub(self) -> None:
        with self._write_lock, self._clear_errors():
            self._open_writer().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def size(self) -> int:
        with self.reading() as reader:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return sum(size for (size,) in reader.execute(query)) if reader else 0

    def close(self) -> None:
        with self._write_lock, self.read_lock:
            for connection in filter(None, (self._reader, self._writer)):
                connection.close()
            self._reader = self._writer = None

    def _open_reader(self) -> sqlite3.Connection | None:
        if self._path is None:
            return self._writer
        if self._reader is None and self._path.exists():
            reader = self._connect()
            if self._has_tables(reader):
                self._reader = reader
            else:
                reader.close()
        return self._reader

    def _open_writer(self) -> sqlite3.Connection:
        if self._writer is None:
            if self._path:
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    self._path.touch(OWNER_ONLY, exist_ok=False)
            writer = self._connect()
            if not self._has_tables(writer):
                self._make_tables(writer)
            writer.execute("PRAGMA synchronous = FULL")
            writer.execute("PRAGMA secure_delete = ON")
            writer.execute(f"PRAGMA journal_size_limit = {_LARGEST_IDLE_LOG}")
            self._writer = writer
        return self._writer

    def _connect(self) -> sqlite3.Connection:
        uri = MEMORY
        if path := self._path:
            # With no log beside it and no way to make one, a store can still be read as it lies.
            is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
            uri = path.as_uri() + ("?immutable=1" if is_frozen else "?mode=rw")
        return sqlite3.connect(
            uri, _WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if tables and "despam" not in tables:
            raise StoreError(f"{self.location} is not a despam store; name another with --store")
        if tables:
            (version,) = connection.execute("SELECT format_version FROM despam").fetchone()
            refuse_newer(f"the store {self.location}", version)
        return bool(tables)

    def _make_tables(self, writer: sqlite3.Connection) -> None:
        writer.execute("PRAGMA page_size = 16384")  # Snapshots load faster from large pages.
        # SQLite does not wait here for another process that is making the same store.
        for _ in range(100):
            with suppress(sqlite3.OperationalError):
                writer.execute("PRAGMA journal_mode = WAL")
                break
            time.sleep(0.01)
        writer.execute("BEGIN IMMEDIATE")
        with writer:
            if not self._has_tables(writer):
                for statement in SCHEMA:
                    writer.execute(statement)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise StoreUnavailableError(
                    f"another process is still writing to the store {self.location}; try again"
                ) from error
            if code not in _REMEDIES:
                raise
            raise StoreError(f"the store {self.location}: {error}; {_REMEDIES[code]}") from error
        except OSError as error:
            if self._path is None or not self.location.startswith(str(error.filename)):
                raise
            raise StoreError(
                f"the store {self.location}: {error.strerror}; {_REMEDIES[sqlite3.SQLITE_CANTOPEN]}"
            ) from error
