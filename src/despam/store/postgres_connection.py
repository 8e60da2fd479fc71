"""A connection that speaks the store's SQL, and gives up on a server that has fallen silent."""

import time
from collections.abc import Generator, Iterable, Sequence
from typing import Any, TypeVar

import psycopg

T = TypeVar("T")


class SilenceError(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    """TCP's own timeouts miss a server that is frozen, or lost behind a proxy."""

    patience = 2.0  # Seconds.

    def wait(self, gen: Generator[Any, Any, T], *arguments: Any, **options: Any) -> T:
        try:
            return super().wait(self._impatient(gen), *arguments, **options)
        except SilenceError:
            self.close()
            raise

    def _impatient(self, exchange: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        """psycopg sends in what the socket is ready for: nothing, at intervals, while it waits."""
        ready, heard_at = None, time.monotonic()
        while True:
            try:
                awaited = exchange.send(ready)
            except StopIteration as end:
                result: T = end.value
                return result
            if ready := (yield awaited):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > self.patience:
                raise SilenceError(f"no answer for {self.patience:g} seconds")


class PostgresTransaction:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> Iterable[Any]:
        cursor = self._connection.execute(sql.replace("?", "%s"), parameters, binary=True)
        return cursor.fetchall() if cursor.description else []

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._connection.cursor().executemany(sql.replace("?", "%s"), rows)
