"""The store in one SQLite file, with a write-ahead log so that no writer holds up a reader."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from despam.errors import StoreError, StoreUnavailableError
from despam.files import OWNER_ONLY
from despam.store.database import WRITER_WAIT_SECONDS, Transaction
from despam.store.pool import Pool
from despam.store.sqlite import NO_ACCESS, SqliteDatabase, connect, error_code

_READER_WAIT_SECONDS = 5  # Not for writers: for a process that is making or recovering the log.
_LARGEST_IDLE_LOG = 16 << 20
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class FileDatabase(SqliteDatabase):
    def __init__(self, location: str) -> None:
        super().__init__()
        self._path = Path(location).expanduser().absolute()
        self.location = str(self._path)
        self._readers = Pool[sqlite3.Connection]()
        self._inode = 0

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
                    self._verify_format(reader)
                    yield reader
            finally:
                if is_live:
                    self._readers.put(reader)
                else:
                    reader.close()

    def scrub(self) -> None:
        """Even if nothing was just erased, so that repeating a command finishes a failed one."""
        try:
            with self._write_lock, self._clear_errors():
                writer = self._connected_writer()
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
                if error_code(error) not in _NO_ROOM or (log.exists() and log.stat().st_size):
                    raise
        # With no right or no room to start a log, a store can still be read as it lies.
        return self._if_it_has_tables("immutable=1"), False

    def _if_it_has_tables(self, mode: str) -> sqlite3.Connection | None:
        reader = self._connect(mode, _READER_WAIT_SECONDS)
        if self._has_tables(reader):
            return reader
        reader.close()
        return None

    def _connect(self, mode: str, wait: float) -> sqlite3.Connection:
        if self._path.is_dir():
            raise StoreError(f"{self.location} is a folder; try --store {self._path / 'store.db'}")
        return connect(f"{self._path.as_uri()}?{mode}", wait)

    def _connected_writer(self) -> sqlite3.Connection:
        """SQLite would go on acknowledging lessons into a file that has been deleted."""
        if self._writer and not (self._path.exists() and self._path.stat().st_ino == self._inode):
            raise StoreError(f"the store {self.location} was moved or deleted; restart despam")
        return super()._connected_writer()

    def _open_writer(self) -> sqlite3.Connection:
        self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            _create(self._path.resolve())
        if not _is_writable(self._path.resolve()):  # SQLite would leave a read-only log behind.
            raise StoreError(f"the store {self.location} or its folder is read-only; {NO_ACCESS}")
        writer = self._connect("mode=rw", WRITER_WAIT_SECONDS)
        self._has_tables(writer)  # Refuses another program's file before anything changes it.
        writer.execute("PRAGMA page_size = 16384")  # Snapshots load faster from large pages.
        _start_log(writer)
        writer.execute("PRAGMA synchronous = FULL")
        writer.execute(f"PRAGMA journal_size_limit = {_LARGEST_IDLE_LOG}")
        self._inode = self._path.stat().st_ino
        return writer


def _create(path: Path) -> None:
    """In a server's private folder, a store that root begins must be the server's."""
    descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, OWNER_ONLY)
    try:
        folder = path.parent.stat()
        if os.name == "posix" and os.geteuid() == 0 and not folder.st_mode & 0o077:
            os.fchown(descriptor, folder.st_uid, folder.st_gid)
    finally:
        os.close(descriptor)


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
            if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
