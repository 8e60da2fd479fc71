"""The store in memory, which one filter has to itself."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from despam.store.database import Transaction
from despam.store.sqlite import SqliteDatabase, connect

MEMORY = ":memory:"


class MemoryDatabase(SqliteDatabase):
    location = MEMORY

    @contextmanager
    def reading(self, is_urgent: bool = False) -> Iterator[Transaction | None]:
        with self._write_lock:
            yield self._writer

    def scrub(self) -> None:
        pass

    def _open_writer(self) -> sqlite3.Connection:
        return connect(MEMORY)
