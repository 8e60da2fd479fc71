"""What a store in a SQLite file and one in memory have in common."""

import sqlite3
import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from despam.errors import StoreError, StoreUnavailableError
from despam.store.database import SCHEMA, Database, Transaction

NO_ACCESS = "run as its owner, or name another with --store"
_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some disk space",
    sqlite3.SQLITE_IOERR: "check the disk and its free space",
    sqlite3.SQLITE_READONLY: NO_ACCESS,
    sqlite3.SQLITE_CANTOPEN: NO_ACCESS,
    sqlite3.SQLITE_NOTADB: "name a despam store, or a new file, with --store",
    sqlite3.SQLITE_CORRUPT: "move it away, and import a backup or learn again",
}


class SqliteDatabase(Database):
    """Writes through one connection, at which the threads queue."""

    def __init__(self) -> None:
        self._writer: sqlite3.Connection | None = None
        self._write_lock = threading.RLock()

    @contextmanager
    def writing(self, layer: str | None) -> Iterator[Transaction]:
        with self._write_lock, self._clear_errors():
            writer = self._connected_writer()
            writer.execute("BEGIN IMMEDIATE")
            with writer:
                self._verify_format(writer)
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

    def _connected_writer(self) -> sqlite3.Connection:
        self._writer = self._writer or self._with_tables(self._open_writer())
        return self._writer

    @abstractmethod
    def _open_writer(self) -> sqlite3.Connection: ...

    def _with_tables(self, writer: sqlite3.Connection) -> sqlite3.Connection:
        writer.execute("PRAGMA secure_delete = ON")
        writer.execute("BEGIN IMMEDIATE")
        with writer:
            for statement in () if self._has_tables(writer) else SCHEMA:
                writer.execute(statement)
        return writer

    def _has_tables(self, connection: sqlite3.Connection) -> bool:
        if tables := {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}:
            self._verify_tables(tables)
            self._verify_format(connection)
        return bool(tables)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = error_code(error)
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
            raise StoreError(f"the store {self.location}: {error.strerror}; {NO_ACCESS}") from error


def connect(uri: str, wait: float = 0) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, timeout=wait, uri=True, isolation_level=None, check_same_thread=False
    )


def error_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
