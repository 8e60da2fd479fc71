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
from despam.store.database import SCHEMA, WRITER_WAIT_SECONDS, Database, Transaction
from despam.store.pool import Pool

MEMORY = ":memory:"

_READER_WAIT_SECONDS = 5  # Not for writers: for a process that is making or recovering the log.
_LARGEST_IDLE_LOG = 16 << 20
_NO_ACCESS = "run as its owner, or name another with --store"
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some disk space",
    sqlite3.SQLITE_IOERR: "check the disk and its free space",
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_NOTADB: "name a despam store, or a new file, with --store",
    sqlite3.SQLITE_CORRUPT: "move it away, and import a backup or learn again",
}


class _Sqlite(Database):
    """Writes through one connection, at which the threads queue."""

    def __init__(self) -> None:
        self._writer: sqlite3.Connection | None = None
        self._write_lock = threading.RLock()

    @contextmanager
    def writing(self, layer: str | None) -> Iterator[Transaction]:
        with self._write_lock, self._clear_errors():
            writer = self._writer = self._writer or self._open_writer()
            writer.execute("BEGIN IMMEDIATE")
            with writer:
                yield writer

    def size(self, database: Transaction) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        [(size,)] = database.execute(query)
        return int(size)

    def close(self) -> None:
        with self._write_lock:
            if self._writer:
                self._writer.close()
            self._writer = None

    def _open_writer(self) -> sqlite3.Connection:
        return self._with_tables(_connect(MEMORY))

    def _with_tables(self, writer: sqlite3.Connection) -> sqlite3.Connection:
        writer.execute("PRAGMA secure_delete = ON")
        writer.execute("BEGIN IMMEDIATE")
        with writer:
            for statement in () if self._has_tables(writer) else SCHEMA:
                writer.execute(statement)
        return writer

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        if tables := {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}:
            self._verify(connection, tables)
        return bool(tables)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = _code(error)
            if code == sqlite3.SQLITE_BUSY:
                raise StoreUnavailableError(
                    f"another process is still writing to the store {self.location}; try again"
                ) from error
            if code not in _REMEDIES:
                raise
            raise StoreError(f"the store {self.location}: {error}; {_REMEDIES[code]}") from error
        except OSError as error:
            if not self.location.startswith(str(error.filename)):
                raise
            raise StoreError(
                f"the store {self.location}: {error.strerror}; {_NO_ACCESS}"
            ) from error


class MemoryDatabase(_Sqlite):
    location = MEMORY

    @contextmanager
    def reading(self, is_urgent: bool = False) -> Iterator[Transaction | None]:
        with self._write_lock:
            yield self._writer

    def scrub(self) -> None:
        pass


class SqliteDatabase(_Sqlite):
    def __init__(self, location: str) -> None:
        super().__init__()
        self._path = Path(location).expanduser().absolute()
        self.location = str(self._path)
        self._readers = Pool[sqlite3.Connection]()

    @contextmanager
    def reading(self, is_urgent: bool = False) -> Iterator[Transaction | None]:
        with self._clear_errors():
            reader, is_live = self._readers.take(), True
            if reader is None:
                reader, is_live = self._open_reader()
            if reader is None:
                yield None
                return
            try:
                reader.execute("BEGIN")
                with reader:
                    yield reader
            finally:
                self._readers.put(reader) if is_live else reader.close()

    def scrub(self) -> None:
        try:
            with self._write_lock, self._clear_errors():
                writer = self._writer = self._writer or self._open_writer()
                # secure_delete misses the copies that rows leave when they move between pages.
                writer.execute("VACUUM")
                if not _empty_log(writer):
                    raise StoreUnavailableError(f"another process is reading {self.location}")
        except StoreError as error:
            raise type(error)(
                f"that is done, but a copy may remain in the file until it is run again: {error}"
            ) from error

    def close(self) -> None:
        self._readers.close()
        super().close()

    def _open_reader(self) -> tuple[sqlite3.Connection | None, bool]:
        """A connection, if there is a store, and whether it will see later writes."""
        try:
            path = self._path.resolve(strict=True)
        except FileNotFoundError:
            return None, False
        log = Path(f"{path}-wal")
        if _is_writable(path) or log.exists():
            try:
                return self._if_it_has_tables("mode=rw"), True
            except sqlite3.OperationalError as error:
                if _code(error) not in _NO_ROOM or (log.exists() and log.stat().st_size):
                    raise
        # With no right or no room to start a log, a store can still be read as it lies.
        return self._if_it_has_tables("immutable=1"), False

    def _if_it_has_tables(self, mode: str) -> sqlite3.Connection | None:
        reader = _connect(f"{self._path.as_uri()}?{mode}", _READER_WAIT_SECONDS)
        if self._has_tables(reader):
            return reader
        reader.close()
        return None

    def _open_writer(self) -> sqlite3.Connection:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            self._path.resolve().touch(OWNER_ONLY, exist_ok=False)
        if not _is_writable(self._path.resolve()):  # SQLite would leave a read-only log behind.
            raise StoreError(f"the store {self.location} or its folder is read-only; {_NO_ACCESS}")
        writer = _connect(f"{self._path.as_uri()}?mode=rw", WRITER_WAIT_SECONDS)
        self._has_tables(writer)  # Refuses another program's file before anything changes it.
        writer.execute("PRAGMA page_size = 16384")  # Snapshots load faster from large pages.
        _start_log(writer)
        writer.execute("PRAGMA synchronous = FULL")
        writer.execute(f"PRAGMA journal_size_limit = {_LARGEST_IDLE_LOG}")
        return self._with_tables(writer)


def _connect(uri: str, wait: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(uri, wait, uri=True, isolation_level=None, check_same_thread=False)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _empty_log(writer: sqlite3.Connection) -> bool:
    """SQLite waits here for readers, but not for another process that is doing the same."""
    deadline = time.monotonic() + WRITER_WAIT_SECONDS
    while writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def _start_log(writer: sqlite3.Connection) -> None:
    """SQLite does not wait here for another process that is making the same store."""
    deadline = time.monotonic() + _READER_WAIT_SECONDS
    while True:
        try:
            writer.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
