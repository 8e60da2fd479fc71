"""The store in a schema of its own in PostgreSQL, which any number of machines share."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from despam.errors import StoreError, StoreUnavailableError
from despam.store.database import SCHEMA, WRITER_WAIT_SECONDS, Database, Transaction
from despam.store.pool import Pool
from despam.store.postgres_connection import Connection, PostgresTransaction, SilenceError
from despam.store.postgres_url import read_url, shown_url

_URGENT_SECONDS, _USUAL_SECONDS = 2, 30  # How long the server may stay silent.
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": _URGENT_SECONDS,
    "fallback_application_name": "despam",
}
_ALL_LAYERS, _ONE_LAYER = 0x64657370, 0x64657371  # Classes of advisory locks.

# Settings last for one transaction only, so that a connection pooler may stand in between.
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = despam"
_READ_URGENTLY = f"{_READ}; SET LOCAL lock_timeout = '1s'"
_WRITE = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;  -- To see all that the lock's last holder wrote.
    SET LOCAL search_path = despam;
    SET LOCAL lock_timeout = '{WRITER_WAIT_SECONDS}s';
    SET LOCAL idle_in_transaction_session_timeout = '5min';  -- A lost node's locks come free.
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        self._parameters = {**_DEFAULTS, **read_url(url), "client_encoding": "utf8"}
        self.location = shown_url(self._parameters)
        self._pool = Pool[Connection]()

    @contextmanager
    def reading(self, is_urgent: bool = False) -> Iterator[Transaction | None]:
        with self._transaction(_READ_URGENTLY if is_urgent else _READ) as connection:
            connection.patience = _URGENT_SECONDS if is_urgent else _USUAL_SECONDS
            database = PostgresTransaction(connection)
            yield database if self._has_tables(database) else None

    @contextmanager
    def writing(self, layer: str | None) -> Iterator[Transaction]:
        with self._transaction(_WRITE) as connection:
            connection.patience = WRITER_WAIT_SECONDS + _USUAL_SECONDS
            database = PostgresTransaction(connection)
            exists = self._has_tables(database)
            if layer is None or not exists:
                database.execute(f"SELECT pg_advisory_xact_lock({_ALL_LAYERS}, 0)")
            else:
                database.execute(
                    f"SELECT pg_advisory_xact_lock_shared({_ALL_LAYERS}, 0), "
                    f"pg_advisory_xact_lock({_ONE_LAYER}, {zlib.crc32(layer.encode()) >> 1})"
                )
            connection.patience = _USUAL_SECONDS
            if not exists and not self._has_tables(database):
                _make_tables(database)
            yield database

    def scrub(self) -> None:
        """Only the server's administrator can clear its dead rows, its log and its backups."""

    def size(self, database: Transaction) -> int:
        [(size,)] = database.execute(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
            "WHERE relnamespace = 'despam'::regnamespace AND relkind = 'r'"
        )
        return int(size)

    def close(self) -> None:
        self._pool.close()

    def _has_tables(self, database: Transaction) -> bool:
        query = "SELECT tablename FROM pg_tables WHERE schemaname = 'despam'"
        if tables := {name for (name,) in database.execute(query)}:
            self._verify_tables(tables)
            # A role that may not use the schema gets a clear refusal only by its full name.
            self._verify_format(database, "despam.despam")
        return bool(tables)

    @contextmanager
    def _transaction(self, beginning: str) -> Iterator[Connection]:
        try:
            connection = self._begin(beginning)
            try:
                yield connection
                connection.execute("COMMIT")
            except BaseException:
                connection.close()  # Which rolls back, even if the server is gone.
                raise
            self._pool.put(connection)
        except psycopg.Error as error:
            raise self._clear(error) from None  # psycopg's frames hold the password.

    def _begin(self, beginning: str) -> Connection:
        if connection := self._pool.take():
            try:
                return _begun(connection, beginning)
            except psycopg.Error as error:  # The server may have been restarted since.
                self._pool.close()
                if isinstance(error, SilenceError):
                    raise
        # A plan prepared while the tables were empty would be slow once they are not.
        connection = Connection.connect(autocommit=True, prepare_threshold=None, **self._parameters)
        return _begun(connection, beginning)

    def _clear(self, error: psycopg.Error) -> StoreError:
        cause = f"the store {self.location}: " + str(error).partition("\n")[0]
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            return StoreError(f"{cause}; connect as the database's owner")
        if isinstance(error, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
            return StoreError(f"{cause}; PostgreSQL cannot hold that value")
        return StoreUnavailableError(f"{cause}; check the server and the URL, and try again")


def _begun(connection: Connection, beginning: str) -> Connection:
    connection.patience = _URGENT_SECONDS
    try:
        connection.execute(beginning)
    except psycopg.Error:
        connection.close()
        raise
    return connection


def _make_tables(database: Transaction) -> None:
    if not list(database.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'despam'")):
        database.execute("CREATE SCHEMA despam")
    for statement in SCHEMA:
        database.execute(statement.replace("BLOB", "BYTEA"))
    # Compressing a snapshot would take longer than the rest of a lesson.
    database.execute("ALTER TABLE changes ALTER tensors SET STORAGE EXTERNAL")
